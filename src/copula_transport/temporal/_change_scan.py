"""Scan a sequence of blocks' scores for a change, against the same blocks in random orders."""

from typing import NamedTuple

import numpy as np

from .._jit import kernel
from .._types import Array, Floats
from ._local_copulas import known_mean

# The fewest blocks on each side of a change.
MARGIN = 2
# A pair that is absent for long would be noisier in one period than in another.
_LEAST_COVERAGE = 0.9
# So many columns stay in the cache through all the orders.
_COLUMNS_AT_ONCE = 512


class Scan(NamedTuple):
    """The p-value of a stretch, and the first block after its clearest change."""

    p_value: float
    cut: int


def well_covered(scores: Array) -> Array:
    """Which pairs have a score in nearly as many blocks as any pair has."""
    counts = (~np.isnan(scores[..., 0])).sum(axis=0)
    return counts >= max(_LEAST_COVERAGE * counts.max(), 1)


def standardised(scores: Array) -> Floats:
    """Each score less its mean over the blocks, in standard deviations; 0 where it is missing."""
    centred = scores - known_mean(scores)
    spread = np.sqrt(known_mean(centred**2))
    centred /= np.where(spread > 1e-7, spread, np.inf)
    centred[np.isnan(centred)] = 0
    return centred


def scan(scores: Array, n_resamples: int, rng: np.random.Generator) -> Scan:
    """Test ``(blocks, pairs, terms)`` scores for any change.

    CUSUM statistics look for a step, a passing episode or a succession of spells, in the
    strength or in the shape of all pairs, and for a step in the strength of any one pair. The
    largest, once each is standardised, is compared with the largest in each random order. So
    the p-value allows for the search over dates, pairs and kinds of change.
    """
    scores = scores.compress(well_covered(scores), axis=1)
    blocks = np.flatnonzero(~np.isnan(scores[..., 0]).all(axis=1))
    n = len(blocks)
    if n < 2 * MARGIN:
        return Scan(1.0, 0)
    z = standardised(scores[blocks])
    strength, shape = np.ascontiguousarray(z[..., 0]), z[..., 1:].reshape(n, -1)
    orders = np.tile(np.arange(n), (n_resamples + 1, 1))
    orders[1:] = rng.permuted(orders[1:], axis=1)
    grams = [_between_blocks(part) for part in (strength, shape)]
    # A few orders at a time, so that Ctrl-C is heard.
    batches = np.array_split(orders, 1 + len(orders) * n * (n + z.shape[1]) // 10**8)
    found = [
        [*(_joint_cusums(gram, batch) for gram in grams), _single_cusum(strength, batch)]
        for batch in batches
    ]
    heights, cuts = np.concatenate([np.concatenate(parts, axis=2) for parts in found], axis=1)
    spread = heights.std(axis=0)
    heights = (heights - heights.mean(axis=0)) / np.where(spread > 1e-9, spread, np.inf)
    largest = heights.max(axis=1)
    cut = int(cuts[0, heights[0].argmax()])
    return Scan(float(np.mean(largest >= largest[0] - 1e-9)), int(blocks[cut]))


def _between_blocks(scores: Floats) -> Floats:
    """The Gram matrix with a zero diagonal, centred so that its rows sum to zero.

    Without a block's product with itself, a wild or merely noisier block is no evidence.
    """
    n = len(scores)
    gram = scores @ scores.T
    np.fill_diagonal(gram, 0)
    sums = gram.sum(axis=0) / (n - 2)
    gram += sums.sum() / (n - 1) - sums - sums[:, None]
    np.fill_diagonal(gram, 0)
    return gram


@kernel
def _joint_cusums(gram: Floats, orders: Array) -> Floats:
    """Heights and cuts, ``(2, orders, 3)``, of the best step, episode and partition.

    The rows of ``gram`` sum to zero, so the contrast of a run of blocks with the rest is the
    sum of its own square of that matrix, whatever the number of pairs.
    """
    n = len(gram)
    found = np.zeros((2, len(orders), 3))
    # Each cut of a partition costs log(n) variances, as in Schwarz's criterion.
    penalty = np.log(n) * np.sqrt(np.mean(gram * gram))
    gains = np.full(n + 1, -np.inf)
    sums = np.zeros((n + 1, n + 1))
    for r, order in enumerate(orders):
        for i in range(n):
            row = 0.0
            for j in range(n):
                row += gram[order[i], order[j]]
                sums[i + 1, j + 1] = sums[i, j + 1] + row
        for i in range(MARGIN, n - MARGIN + 1):
            step = sums[i, i] / (i * (n - i))
            if step > found[0, r, 0]:
                found[0, r, 0], found[1, r, 0] = step, i
            for j in range(i + MARGIN, n - MARGIN + 1):
                episode = (sums[i, i] + sums[j, j] - 2 * sums[i, j]) / ((j - i) * (n - j + i))
                if episode > found[0, r, 1]:
                    # Cut on the side with more blocks; the other end is found in what remains.
                    found[0, r, 1], found[1, r, 1] = episode, i if i > n - j else j
        for j in range(MARGIN, n + 1):
            gains[j], last = sums[j, j] / j, 0
            for i in range(MARGIN, j - MARGIN + 1):
                gain = gains[i] + (sums[i, i] + sums[j, j] - 2 * sums[j, i]) / (j - i) - penalty
                if gain > gains[j]:
                    gains[j], last = gain, i
        found[0, r, 2], found[1, r, 2] = gains[n], last
    return found


@kernel
def _single_cusum(scores: Floats, orders: Array) -> Floats:
    """The height and cut, ``(2, orders, 1)``, of the best step in any one column."""
    n = len(scores)
    found = np.zeros((2, len(orders), 1))
    for first in range(0, scores.shape[1], _COLUMNS_AT_ONCE):
        some = scores[:, first : first + _COLUMNS_AT_ONCE].copy()
        sums = np.empty(some.shape[1])
        for r in range(len(orders)):
            sums[:] = 0.0
            for i in range(1, n - MARGIN + 1):
                # Squares are in the order of their bits, and a maximum of integers is vectorised.
                top, block = np.int64(0), np.uint64(orders[r, i - 1])
                for column in range(len(sums)):
                    sums[column] += some[block, column]
                    top = max(top, np.float64(sums[column] ** 2).view(np.int64))
                height = np.int64(top).view(np.float64) / (i * (n - i))
                if i >= MARGIN and height > found[0, r, 0]:
                    found[0, r, 0], found[1, r, 0] = height, i
    return found
