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
    if not channels or np.median([_persistence_margin(each, calendar) for each in channels]) < 0:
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
    return [values for values in present if len(values) >= _ROWS_TO_JUDGE and np.ptp(values) > 0]


def _persistence_margin(values: Floats, calendar: bool) -> float:
    """How far the ranks' autocorrelation is above the least that a walk shows."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (counts.cumsum() - counts / 2)[codes]
    autocorrelation = 1 - np.mean(np.diff(ranks) ** 2) / (2 * ranks.var())
    # A walk of a dozen rows shows only about 0.55, which noise still seldom reaches.
    floor = np.clip(1 - _SHORT_SCALE / len(values), 0.4, 0.7) if calendar else 0.7
    return float(autocorrelation - np.clip(1 - _UNIT_ROOT_SCALE / len(values), floor, 0.97))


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
