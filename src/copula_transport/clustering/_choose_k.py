"""How many clusters there are, if any."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage
from scipy.linalg import eigh, eigvalsh

from .._types import Array, Floats
from ._algorithms import cut, silhouettes, tree
from ._graph import affinities

MAX_AUTOMATIC_K = 40
SIGNIFICANCE = 0.01
_ROTATIONS = 299
_MOST_TESTED, _MOST_AXES = 120, 30


def evidence_for_k(distances: Floats) -> pd.DataFrame:
    """For each candidate k: the eigengap, the silhouette, and a p-value against one group."""
    n = len(distances)
    ks = np.arange(2, min(MAX_AUTOMATIC_K, n // 2) + 1)
    columns: dict[str, Sequence[float] | Array] = {"eigengap": [], "silhouette": [], "p_value": []}
    if len(ks):
        merges = tree(distances, "ward")
        columns = {
            "eigengap": _eigengaps(distances, ks),
            "silhouette": [silhouettes(distances, cut(merges, k)).mean() for k in ks],
            "p_value": _rotation_p_values(distances, ks),
        }
    return pd.DataFrame(columns, pd.Index(ks, name="k"), dtype=float)


def best_k(evidence: pd.DataFrame) -> int:
    """One, unless some k is significant; then the k with the widest eigengap."""
    if not (evidence["p_value"] <= SIGNIFICANCE).any():
        return 1
    return int(evidence["eigengap"].idxmax())


def _eigengaps(distances: Floats, ks: Array) -> Floats:
    """k loosely linked groups give the graph's Laplacian k small eigenvalues, then a jump."""
    n = len(distances)
    sizes = 2.0 ** np.floor(np.log2(np.clip(n / ks, 4, 16)))
    gaps = np.empty(len(ks))
    for size in np.unique(sizes):
        laplacian = 1 - eigvalsh(affinities(distances, size))[::-1]
        own = ks[sizes == size]
        gaps[sizes == size] = (laplacian[own] - laplacian[own - 1]) / np.sqrt(laplacian[own])
    return gaps


def _rotation_p_values(distances: Floats, ks: Array) -> Floats:
    """Test for clusters against one Gaussian cloud of any shape, allowing for the search over k.

    Given their principal variances, the coordinates of such a cloud are a uniformly random
    orthogonal frame. So redrawing the frame gives an exact null, however few the series.
    """
    picked = np.unique(np.linspace(0, len(distances) - 1, _MOST_TESTED).astype(int))
    squares = distances[np.ix_(picked, picked)] ** 2
    means, n = squares.mean(axis=0), len(picked)
    axes = min(n - 1, _MOST_AXES)
    gram = (means + means[:, None] - means.mean() - squares) / 2
    variances, frame = eigh(gram, subset_by_index=[n - axes, n - 1])
    if variances[-1] <= 1e-18:
        return np.ones(len(ks))
    lengths = np.sqrt(np.maximum(variances, 1e-12 * variances[-1]))
    draws = np.random.default_rng(0).standard_normal((_ROTATIONS, n, axes))
    frames = np.linalg.qr(draws - draws.mean(axis=1, keepdims=True))[0]
    heights = np.array([linkage(one * lengths, "ward")[:, 2] for one in (frame, *frames)])
    scatter = np.log(np.cumsum(heights**2, axis=1)[:, n - 1 - ks] + 1e-300)
    tightness = (scatter.mean(axis=0) - scatter) / np.maximum(scatter.std(axis=0), 1e-12)
    return (tightness.max(axis=1)[:, None] >= tightness[0]).mean(axis=0)
