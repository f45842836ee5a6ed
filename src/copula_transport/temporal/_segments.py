"""From a sequence of points to states: cut it, group the pieces, and settle the boundaries.

The cuts are those of least squares with a penalty for each (PELT: Killick, Fearnhead and Eckley
2012). Pieces are grouped by average linkage. The states' centres and boundaries are then refitted
in turn, with the same penalty for each change of state (a jump model: Bemporad et al. 2018).
"""

import numpy as np
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import cdist

from .._errors import InputError
from .._types import Array, Floats
from ..cluster._algorithms import cut, tree
from ._blocks import WINDOW, window_means

# Pieces are one state if they are nearer than this many standard deviations of all the pieces.
_SAME_STATE = 0.8
_REFITS = 3
_MOST_LEAVES = 1_500


def find_states(points: Floats, count: int | None) -> Array:
    """A state for each point: ``count`` states, or as many as there are."""
    # Mallows' penalty: twice what noise alone gains from one more mean.
    penalty = 2 * float(_noise(points).sum())
    pieces = _pieces(points, penalty)
    noise = _noise(points - _means(points, pieces)[pieces])
    # What noise can gain at the best of all places, by the bound of Laurent and Massart.
    places = np.log(len(points))
    bound = noise.sum() + 2 * np.sqrt(places * (noise**2).sum()) + 2 * places * noise.max()
    certain = _pieces(points, bound)
    if count == 1 or (count is None and not certain.any()):
        return np.zeros(len(points), int)
    if bound < penalty:
        penalty, pieces = bound, certain
    while count is not None and pieces.max() + 1 < count:
        if penalty < 1e-9:
            raise InputError(
                f"The recording holds {pieces.max() + 1} spells, too few for {count} regimes. Ask "
                "for fewer, or use a shorter window."
            )
        pieces = _pieces(points, penalty := penalty / 2)
    states = _grouped(points, pieces, float(noise.sum()), count)
    states = _distinct(points, states, bound) if count is None else states
    for _ in range(_REFITS):
        moved = _cheapest_path(cdist(points, _means(points, states), "sqeuclidean"), penalty)
        used, moved = np.unique(moved, return_inverse=True)
        if len(used) < (count or 1):
            break
        states = moved
    return states


def _noise(points: Floats) -> Floats:
    """The eigenvalues of the long-run covariance, from the steps between adjacent windows."""
    means = window_means(points)
    steps = means[WINDOW:] - means[:-WINDOW]
    return np.linalg.eigvalsh(steps.T @ steps * WINDOW / (2 * len(steps))).clip(1e-12)


def _means(points: Floats, labels: Array) -> Floats:
    sums = np.zeros((labels.max() + 1, points.shape[1]))
    np.add.at(sums, labels, points)
    return sums / np.bincount(labels)[:, None]


def _pieces(points: Floats, penalty: float) -> Array:
    """The number of each point's piece, in the best division into pieces of a window or more."""
    sums = np.vstack([np.zeros(points.shape[1]), points.cumsum(axis=0)])
    best, previous = np.zeros(len(sums)), np.zeros(len(sums), int)
    starts, expiry = np.zeros(1, int), np.full(len(sums), len(sums))
    for end in range(WINDOW, len(sums)):
        if end >= 2 * WINDOW:
            starts = np.append(starts[expiry[starts] > end], end - WINDOW)
        totals = sums[end] - sums[starts]
        costs = best[starts] - np.vecdot(totals, totals) / (end - starts)
        best[end], previous[end] = costs.min() + penalty, starts[costs.argmin()]
        # A start that loses to a cut here can never win, once that cut is a window behind.
        beaten = starts[costs > best[end]]
        expiry[beaten] = np.minimum(expiry[beaten], end + WINDOW)
    opens, end = np.zeros(len(points), int), len(points)
    while end := int(previous[end]):
        opens[end] = 1
    return opens.cumsum()


def _grouped(points: Floats, pieces: Array, noise: float, count: int | None) -> Array:
    """Join the pieces into states. A piece weighs as much as it is long."""
    sizes, means = np.bincount(pieces), _means(points, pieces)
    if len(sizes) == (count or 1):
        return pieces
    squares = cdist(means, means, "sqeuclidean")
    copies = np.maximum(sizes // max(len(points) // _MOST_LEAVES, 2), 1)
    leaves = np.ix_(*[np.arange(len(sizes)).repeat(copies)] * 2)
    if count is None:
        # Less what sampling adds, which would keep short pieces apart from everything.
        squares = np.maximum(squares - noise * np.add.outer(1 / sizes, 1 / sizes), 0)
        spread = np.sqrt(sizes @ squares @ sizes / 2) / len(points)
        merges = tree(np.sqrt(squares)[leaves], "average")
        found = fcluster(merges, _SAME_STATE * spread, "distance")
    else:  # Average linkage would spend some of the states on brief oddities.
        found = cut(tree(np.sqrt(squares)[leaves], "ward"), count)
    return np.unique(found[copies.cumsum() - 1], return_inverse=True)[1][pieces]


def _distinct(points: Floats, states: Array, bound: float) -> Array:
    """Merge the two most alike states, for as long as noise could have made their difference."""
    while states.max() > 1:
        sizes, means = np.bincount(states), _means(points, states)
        gains = cdist(means, means, "sqeuclidean") / np.add.outer(1 / sizes, 1 / sizes)
        np.fill_diagonal(gains, np.inf)
        if gains.min() > bound:
            break
        one, other = np.unravel_index(gains.argmin(), gains.shape)
        states = np.unique(np.where(states == other, one, states), return_inverse=True)[1]
    return states


def _cheapest_path(costs: Floats, penalty: float) -> Array:
    """Viterbi's path through ``(points, states)`` costs."""
    totals = costs.copy()
    for step in range(1, len(costs)):
        totals[step] += np.minimum(totals[step - 1], totals[step - 1].min() + penalty)
    path = totals.argmin(axis=1)
    for step in range(len(costs) - 2, -1, -1):
        if totals[step, path[step + 1]] <= totals[step, path[step]] + penalty:
            path[step] = path[step + 1]
    return path
