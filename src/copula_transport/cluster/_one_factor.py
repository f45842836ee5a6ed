"""The single population of inter-dependence: series that share one factor, some more than others.

Its distances bend more than `tightness` allows for, so those that follow it closely would pass for
a cluster. Here the loadings are drawn with one peak, and what the factor leaves is shuffled.
"""

import numpy as np
from scipy.cluster.hierarchy import linkage

from .._eigen import leading_eigen
from .._types import Array, Floats
from ._one_group import DRAWS, sample, scores_and_p_values

_ROUNDS = 20


def one_factor_p_values(distances: Floats, ks: Array) -> Floats:
    """For each k, as in `tightness`."""
    picked = sample(len(distances))
    n, pairs = len(picked), np.triu_indices(len(picked), 1)
    # The signed TDC of a Gaussian pair is close to its Kendall's tau.
    taus = 1 - 2 * distances[np.ix_(picked, picked)] ** 2
    correlations = np.sin(np.pi / 2 * taus)
    for _ in range(_ROUNDS):  # Principal-axis factoring
        (size,), axis = leading_eigen(correlations, 1)
        loadings = (axis[:, 0] * np.sqrt(max(size, 0))).clip(-1, 1)
        np.fill_diagonal(correlations, loadings**2)

    def explained(own: Floats) -> Floats:
        return 2 / np.pi * np.arcsin(np.outer(own, own)[pairs].clip(-1, 1))

    rng, rest, drawn = np.random.default_rng(0), taus[pairs] - explained(loadings), [taus[pairs]]
    loadings = loadings * np.sign(loadings.sum() or 1)
    drawn += [explained(own) + rng.permutation(rest) for own in _with_one_peak(loadings, rng)]
    scatter = np.cumsum(
        [linkage(np.sqrt(1 - one.clip(max=1)), "ward")[:, 2] ** 2 for one in drawn], 1
    )
    p_values, tested = np.full(len(ks), np.nan), ks <= n // 2
    left = scatter[:, n - 1 - ks[tested]] / scatter[:, -1:].clip(1e-300)
    p_values[tested] = scores_and_p_values(left)[1]
    return p_values


def _with_one_peak(loadings: Floats, rng: np.random.Generator) -> Floats:
    """Draws over the same range, from the beta law with one peak that is nearest in its moments."""
    low, width = loadings.min(), np.ptp(loadings) + 1e-12
    shares = (loadings - low) / width
    mean = shares.mean().clip(0.01, 0.99)
    size = max(mean * (1 - mean) / (shares.var() + 1e-12) - 1, min(2, 1 / min(mean, 1 - mean)))
    inner = rng.beta(mean * size, (1 - mean) * size, (DRAWS, len(loadings) - 2))
    return low + width * np.pad(inner, ((0, 0), (1, 1)), constant_values=(0, 1))
