"""A test of whether series form one group."""

from functools import lru_cache

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.linalg import eigh

from .._types import Array, Floats

_ROTATIONS = 299
_MOST_TESTED, _MOST_AXES = 120, 30


def tightness(distances: Floats, ks: Array, rotations: int = _ROTATIONS) -> tuple[Floats, Floats]:
    """For each k, how much tighter Ward's clusters are than in one Gaussian cloud of any shape.

    Returns standard scores, and p-values that allow for the search over ``ks``. Given its
    principal variances, such a cloud's coordinates are a uniformly random orthogonal frame. So
    redrawing the frame gives the null, however few the series.
    """
    picked = np.unique(np.linspace(0, len(distances) - 1, _MOST_TESTED).astype(int))
    squares = distances[np.ix_(picked, picked)] ** 2
    n = len(picked)
    # A series that is noisier than the rest is far from them all, which is no sign of clusters.
    remoteness = np.sort(squares)[:, 1 : max(2, n // 4) + 1].mean(axis=1)
    remoteness -= remoteness.mean()
    squares = np.maximum(squares - remoteness - remoteness[:, None], 0)
    np.fill_diagonal(squares, 0)
    means = squares.mean(axis=0)
    axes = min(n - 1, _MOST_AXES)
    gram = (means + means[:, None] - means.mean() - squares) / 2
    variances, frame = eigh(gram, subset_by_index=[n - axes, n - 1])
    if variances[-1] <= 1e-18:
        return np.zeros(len(ks)), np.ones(len(ks))
    lengths = np.sqrt(np.maximum(variances, 1e-12 * variances[-1]))
    frames = (frame, *_random_frames(n, axes, rotations))
    heights = np.array([linkage(one * lengths, "ward")[:, 2] for one in frames])
    scatter = np.log(np.cumsum(heights**2, axis=1)[:, n - 1 - ks] + 1e-300)
    null = scatter[1:]
    scores = (null.mean(axis=0) - scatter) / np.maximum(null.std(axis=0), 1e-12)
    return scores[0], (scores.max(axis=1)[:, None] >= scores[0]).mean(axis=0)


@lru_cache(maxsize=4)
def _random_frames(n: int, axes: int, count: int) -> Floats:
    draws = np.random.default_rng(0).standard_normal((count, n, axes))
    return np.linalg.qr(draws - draws.mean(axis=1, keepdims=True))[0]
