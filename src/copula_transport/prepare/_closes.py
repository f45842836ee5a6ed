"""The step that lengthens changes where markets close at different times.

News that comes between two closes moves one market today and the other tomorrow, so daily changes
group series by the clock. A mean over several rows takes in both days.
"""

from dataclasses import replace

import numpy as np
from scipy.ndimage import convolve1d
from scipy.special import chdtrc

from .._types import Floats
from ..data._panel import Panel
from ..data._ranks import normal_scores

_MOST_SERIES = 200
# At least this share of pairs must have this share of their dependence a row apart.
_LEAST_PAIRS, _LEAST_SPILL = 0.1, 0.25
_LEVEL = 1e-3
# Series that remember more of their own past are no returns, and their lags are their dynamics.
_MOST_MEMORY = 0.3


def needed_span(moves: Panel) -> int:
    """The fewest rows over which the dependence that is still missed is within its own noise."""
    if len(moves) < 2 or moves.rate:
        return 1
    if len(moves) > _MOST_SERIES:
        keys = [
            np.nansum(np.sign(np.diff(one[0])) * np.arange(1, one.shape[1])) for one in moves.values
        ]
        moves = moves.take(np.argsort(keys)[:: -(-len(moves) // _MOST_SERIES)])
    table = moves.joined()[1]
    scores = normal_scores(table.reshape(-1, table.shape[2])).reshape(table.shape)
    known, scores = (~np.isnan(scores)).astype(float), np.nan_to_num(scores)
    same, later = (_products(scores, lag) / _products(known, lag).clip(1) for lag in (0, 1))
    if abs(np.median(later.diagonal())) > _MOST_MEMORY:
        return 1
    pairs = np.triu_indices(len(moves), 1)
    spill, same = np.abs(later - later.T)[pairs], np.abs(same)[pairs]
    # The terms' own squares give the noise, which shared volatility raises.
    squares = _products(scores**2, 1) / _products(known, 1).clip(1) ** 2
    variance = (squares + squares.T)[pairs] * table.shape[1] * (1 - same.clip(max=0.95) ** 2)
    z2 = spill**2 / variance.clip(1e-12)
    # Pairs share their series' noise, so they count for no more than the series do.
    significant = chdtrc(len(moves) - 1, z2.mean() * (len(moves) - 1)) < _LEVEL
    apart = spill - 1.645 * np.sqrt(variance) > _LEAST_SPILL * same
    if not significant or apart.mean() < _LEAST_PAIRS:
        return 1
    rows, whole = table.shape[2], min(np.median((same + spill)[apart]), 0.9)
    for span in range(2, max(rows // 15, 3)):
        missed = np.quantile(spill[apart], 0.9) * (1 - np.cos(np.pi / (span + 1)))
        if missed < (1 - whole**2) * np.sqrt(span / 2 / rows) / 2:
            break
    return span


def over_span(moves: Panel, span: int) -> Panel:
    """Moving means of normal scores, under the sine window: the least changed by a shift."""
    weights = np.sin(np.pi * np.arange(1, span + 1) / (span + 1))

    def smoothed(values: Floats) -> Floats:
        sums = convolve1d(np.nan_to_num(normal_scores(values)), weights, mode="constant")
        return np.where(np.isnan(values), np.nan, sums)

    return replace(moves, values=[*map(smoothed, moves.values)])


def _products(values: Floats, lag: int) -> Floats:
    """Sums over channels and rows of each series times each, ``lag`` rows later."""
    early, late = values[..., : values.shape[2] - lag], values[..., lag:]
    return early.reshape(len(values), -1) @ late.reshape(len(values), -1).T
