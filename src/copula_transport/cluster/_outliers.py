"""Series that are far from all others, or the same as another."""

import numpy as np

from .._types import Array, Floats

NEIGHBOURS = 5
_FEWEST_SERIES = 5
_LEAST_RATIO = 1.3
_DEVIATIONS = 4
# By inter, the root of a rounding error.
SAME = 1e-6


def isolation(neighbours: Array, gaps: Floats, usual: Floats) -> Floats:
    """Each series' distance to its nearest other, over what is usual around it.

    ``neighbours`` and ``gaps`` are each series' nearest among some reference series, and
    ``usual`` is the distance from each of those to its own nearest.
    """
    apart = usual[usual > 0]
    if len(usual) < _FEWEST_SERIES or 2 * len(apart) < len(usual):
        return np.ones(len(gaps))
    return gaps[:, 0] / np.maximum(np.median(usual[neighbours], axis=1), np.median(apart))


def are_outliers(scores: Floats) -> Array:
    """Whether each `isolation` is beyond both a fixed ratio and the collection's own spread."""
    middle = np.median(scores)
    spread = 1.4826 * np.median(np.abs(scores - middle))
    return scores > max(_LEAST_RATIO, middle + _DEVIATIONS * spread)


def are_copies(distances: Floats) -> Array:
    """Whether each series repeats an earlier one. If most do, the repeats are the data: none."""
    copies = np.tril(distances <= SAME, -1).any(axis=1)
    return copies & (2 * copies.sum() <= len(distances))
