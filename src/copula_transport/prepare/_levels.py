"""Whether series look like levels: persistent values whose changes are not.

Only the order of the values is used, so an increasing map never changes the answer.
"""

from collections.abc import Sequence

import numpy as np

from .._types import Floats

_HORIZONS = (1, 2, 4, 8, 16)
_MOST_CHANNELS = 64
_ROWS_TO_JUDGE = 12
# T * (1 - autocorrelation) of a random walk's ranks is below this in most draws, at any T.
_UNIT_ROOT_SCALE = 20
_SHORT_SCALE = 10


def looks_like_levels(
    series: Sequence[Floats], tolerance: float = 0.25, *, calendar: bool = False
) -> bool:
    """Whether the typical channel of these ``(d, T)`` arrays behaves like a random walk.

    A walk is persistent, and the direction of one move says nothing about the next, over any
    horizon. A smooth signal is persistent too, but keeps its direction or turns back on a
    cycle. ``tolerance`` is the correlation of successive moves that still passes for a walk.
    ``calendar`` says that rows are days or more apart, so that a short series is no snippet
    of a sensor signal, and a series that seldom moves is a quote or a rate.
    """
    channels = _sample_channels(series)
    if not channels or np.median(_persistence_margins(channels, calendar)) < 0:
        return False
    # A series' channels may all move as one, so they do not count as more evidence.
    rows = min(len(series), len(channels)) * np.median([len(values) for values in channels])
    for horizon in _HORIZONS:
        long_enough = [values for values in channels if len(values) >= 6 * horizon]
        momentum, share_moved = _momentum(long_enough, horizon)
        noise = np.pi / 2 * np.sqrt(horizon / (rows * share_moved if calendar else rows))
        if abs(momentum) > max(tolerance, 3 * noise):
            return False
    return True


def _sample_channels(series: Sequence[Floats]) -> list[Floats]:
    width = len(series[0])
    count = min(len(series), _MOST_CHANNELS)
    each = min(width, _MOST_CHANNELS // count)
    picked = (
        series[i * len(series) // count][(i + j * width // each) % width]
        for i in range(count)
        for j in range(each)
    )
    present = (values[~np.isnan(values)] for values in picked)
    return [
        values
        for values in present
        if len(values) >= _ROWS_TO_JUDGE and (values != values[0]).any()
    ]


def _persistence_margins(channels: list[Floats], calendar: bool) -> Floats:
    """How far each channel's rank autocorrelation is above the least that a walk shows."""
    rows = np.array([len(values) for values in channels])
    # A walk of a dozen rows shows only about 0.55, which noise still seldom reaches.
    floor = np.clip(1 - _SHORT_SCALE / rows, 0.4, 0.7) if calendar else 0.7
    least = np.clip(1 - _UNIT_ROOT_SCALE / rows, floor, 0.97)
    return np.array([_rank_autocorrelation(values) for values in channels]) - least


def _rank_autocorrelation(values: Floats) -> float:
    n, order = len(values), values.argsort()
    ranks, ordered = np.empty(n), values[order]
    ranks[order] = ordered.searchsorted(ordered) + ordered.searchsorted(ordered, "right") - n
    steps = ranks[1:] - ranks[:-1]
    return 1 - (steps * steps).sum() / (n - 1) / (2 * (ranks * ranks).sum() / n)


def _momentum(channels: list[Floats], horizon: int) -> tuple[float, float]:
    """The correlation of successive moves, and the share of rows that had two moves to compare.

    It is estimated from their signs, net of a common drift.
    """
    if not channels:
        return 0.0, 1.0
    signs = [np.sign(values[horizon:] - values[:-horizon]) for values in channels]
    earlier = np.concatenate([moves[:-horizon] for moves in signs])
    later = np.concatenate([moves[horizon:] for moves in signs])
    moved = (earlier != 0) & (later != 0)
    if not moved.any():
        return 0.0, 1.0
    earlier, later = earlier[moved], later[moved]
    agreement = np.mean(earlier * later) - earlier.mean() * later.mean()
    return float(np.sin(np.pi / 2 * agreement)), float(moved.mean())
