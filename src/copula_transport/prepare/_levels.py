"""Which change "auto" takes of each series and channel."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._types import Array, Floats
from ..data._panel import Panel
from ..data._ranks import sample_order
from ..data._stored import extremes
from ._changes import DIFF, LOG, NONE, TWICE, steps
from ._sorted import is_sorted
from ._unit_root import FEWEST_ROWS, unit_root_evidence

# A log Bayes factor past this decides for itself. Short of it, the other series count too.
_DECISIVE = 4.0
_CHANNELS_JUDGED, _FEWEST_SERIES, _MOST_SERIES = 768, 8, 64
_CHANCE_GAIN = 0.04
_HORIZONS = (1, 2, 4, 8, 16)
# The correlation of successive moves that still passes for a walk; that of noise is -0.5.
_MOMENTUM = 0.25


def kinds_by_series(panel: Panel, usual: Array | None = None) -> Array | None:
    """The ``(series, channels)`` kinds that leave each one stationary; None for sorted rows.

    A series that wanders is differenced, and again if its changes are a walk themselves. If those
    wander as well it is a smooth curve, and is left as it is. Where its own rows leave that open,
    it follows the other series, or the ``usual`` kinds of a model's channels.
    """
    shape = len(panel), len(panel.channels)
    levels = [_known(values) for series in panel.values for values in series]
    everything = np.ones(len(levels), bool)
    dated = isinstance(panel.time(0), pd.DatetimeIndex | pd.PeriodIndex)
    if usual is None and not dated and is_sorted(levels):
        return None
    evidence = unit_root_evidence(levels)
    if usual is None:
        wanders = _borrowed(evidence, everything, shape)
    else:
        wanders = evidence + np.tile(np.where(usual, _DECISIVE, -_DECISIVE), len(panel)) > 0
    kinds = np.where(wanders, DIFF, NONE).astype(np.int8)
    if not wanders.any():
        return kinds.reshape(shape)
    kinds[wanders] = _diff_or_log([levels[i] for i in np.flatnonzero(wanders)], shared=False)
    moves = [steps(values, kind) for values, kind in zip(levels, kinds.tolist(), strict=True)]
    kinds[[np.ptp(values) == 0 if len(values) else False for values in moves]] = NONE  # A clock.
    for kind in (TWICE, NONE):
        evidence = np.zeros(len(levels))
        wanders &= [np.count_nonzero(values) >= FEWEST_ROWS for values in moves]
        evidence[wanders] = unit_root_evidence([moves[i] for i in np.flatnonzero(wanders)])
        # Changes are seldom a walk, so the odds start against it.
        wanders = _borrowed(evidence - _DECISIVE / 4, wanders, shape)
        if not wanders.any():
            break
        kinds[wanders] = kind
        moves = [steps(x, TWICE) if more else x for x, more in zip(levels, wanders, strict=True)]
    return kinds.reshape(shape)


def kinds_by_channel(panel: Panel) -> Array:
    """One kind for each channel, from all series, so that their copulas can be compared.

    A sensor's signal wanders too within a short recording, and its shape is what tells recordings
    apart. So unless rows are days apart, half of the channels must wander decisively, and
    with the moves of a walk. A lone recording whose changes are walks too is taken as series are.
    """
    own = kinds_by_series(panel) if len(panel) == 1 else None
    if own is not None and np.mean(own == TWICE) > 0.5:
        return own[0]
    count = np.clip(_CHANNELS_JUDGED // len(panel.channels), _FEWEST_SERIES, _MOST_SERIES)
    picked = [panel.values[i] for i in sample_order(panel.values)[:count]]
    table = [[_known(series[c]) for series in picked] for c in range(len(panel.channels))]
    evidence = unit_root_evidence([values for channel in table for values in channel])
    evidence = evidence.clip(-_DECISIVE, _DECISIVE).reshape(len(table), -1)
    wanders = _borrowed(evidence.sum(axis=1), np.ones(len(table), bool), (len(table), 1))
    kinds, chosen = np.zeros(len(table), np.int8), np.flatnonzero(wanders)
    walks = [values for c in chosen for values in table[c]]
    typical = np.mean(np.median(evidence, axis=1) >= _DECISIVE) >= 0.5
    if not walks or not (
        _is_slow(panel.time(0)) or (typical and _moves_like_a_walk(walks, len(picked)))
    ):
        return kinds
    signed = np.any(extremes(panel.values)[0] <= 0, axis=0)
    for c in chosen:
        kinds[c] = DIFF if signed[c] else _diff_or_log(table[c], shared=True)[0]
    return kinds


def _known(values: Floats) -> Floats:
    missing = np.isnan(values)
    return values[~missing] if missing.any() else values


def _borrowed(evidence: Floats, judged: Array, shape: tuple[int, int]) -> Array:
    """Whether each wanders, with the evidence of the same channel elsewhere as its prior odds."""
    own = (evidence.clip(-_DECISIVE, _DECISIVE) * judged).reshape(shape)
    prior = (own.sum(axis=0) - own).clip(-_DECISIVE, _DECISIVE).ravel()
    return judged & (evidence + prior > 0)


def _diff_or_log(channels: Sequence[Floats], shared: bool) -> Array:
    """Logs, unless differences are decisively more alike over time. If ``shared``, one answer."""
    gains = np.array([_gain_of_differences(values) for values in channels])
    return np.where((gains.sum(keepdims=True) if shared else gains) > _DECISIVE, DIFF, LOG)


def _gain_of_differences(values: Floats) -> float:
    """Box and Cox's log likelihood ratio against log changes, with Laplace errors."""
    if len(values) and values.min() <= 0:
        return np.inf
    moves = np.diff(values)
    moved = moves != 0
    if moved.sum() < 2:
        return 0.0
    moves, logs = moves[moved], np.log1p(moves[moved] / values[:-1][moved])
    plain, of_logs = (np.abs(each - each.mean()).mean() + 1e-300 for each in (moves, logs))
    gain = np.log(moves / logs).mean() + np.log(of_logs) - np.log(plain)
    # Volatility drifts by itself, and may follow the level by chance. A mean does not.
    return len(moves) * (gain - _CHANCE_GAIN * plain / (plain + abs(moves.mean())))


def _is_slow(time: pd.Index) -> bool:
    if isinstance(time, pd.PeriodIndex):
        time = time.to_timestamp()
    return isinstance(time, pd.DatetimeIndex) and time.diff().median() >= pd.Timedelta(days=1)


def _moves_like_a_walk(channels: Sequence[Floats], n_series: int) -> bool:
    """Whether the direction of a move says little about the next, over any horizon.

    This is the variance-ratio test on signs (Wright), net of a common drift.
    """
    channels = channels[:: -(-len(channels) // (4 * _MOST_SERIES))]
    # A series' channels may all move as one, so they do not count as more evidence.
    rows = n_series * np.median([len(values) for values in channels])
    for horizon in _HORIZONS:
        signs = [np.sign(x[horizon:] - x[:-horizon]) for x in channels if len(x) >= 5 * horizon]
        earlier = np.concatenate([[], *(moves[:-horizon] for moves in signs)])
        later = np.concatenate([[], *(moves[horizon:] for moves in signs)])
        if (moved := earlier * later != 0).any():
            agreement = (
                np.mean((earlier * later)[moved]) - earlier[moved].mean() * later[moved].mean()
            )
            noise = np.pi / 2 * np.sqrt(horizon / rows)
            if abs(np.sin(np.pi / 2 * agreement)) > max(_MOMENTUM, 3 * noise):
                return False
    return True
