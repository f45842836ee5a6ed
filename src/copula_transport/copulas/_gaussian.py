"""Gaussian copulas: correlation matrices of normal scores, and distances between them."""

import numpy as np

from .._types import Array, Floats
from ..data._ranks import normal_scores

GAUSSIAN_METRICS = ("bures", "fisher-rao")
# With fewer rows than channels the matrix is singular, and Fisher-Rao distances are infinite.
_SMALLEST_EIGENVALUE = 1e-8


def score_correlation(values: Floats) -> Floats:
    """The correlation of normal scores, each pair of channels on its shared rows."""
    scores = normal_scores(values)
    present = np.isfinite(scores).astype(float)
    scores = np.nan_to_num(scores - np.nansum(scores, axis=1)[:, None] / present.sum(1)[:, None])
    energy = scores**2 @ present.T
    correlation = scores @ scores.T / np.maximum(np.sqrt(energy * energy.T), 1e-300)
    np.fill_diagonal(correlation, 1.0)
    return correlation


def gaussian_vectors(correlations: Floats, metric: str) -> Floats:
    """Square roots (Bures) or logarithms (Fisher-Rao), whose distances approximate the metric."""
    if metric == "bures":
        return _matrix_function(correlations, np.sqrt)
    return _matrix_function(correlations, np.log) / np.sqrt(2)


def gaussian_distances(a: Floats, b: Floats, metric: str) -> Array:
    """The distances between two stacks of correlation matrices."""
    a_roots, b_roots = _matrix_function(a, np.sqrt), _matrix_function(b, np.sqrt)
    distances = np.empty((len(a), len(b)))
    for i, root in enumerate(a_roots):
        if metric == "bures":
            # The Procrustes form does not cancel, as the trace formula does near zero.
            left, _, right = np.linalg.svd(b_roots @ root)
            distances[i] = np.linalg.norm(root - b_roots @ left @ right, axis=(1, 2))
        else:
            ratios = np.linalg.svd(np.linalg.solve(root, b_roots), compute_uv=False)
            distances[i] = np.sqrt(2) * np.linalg.norm(np.log(ratios), axis=1)
        distances[i, (b == a[i]).all(axis=(1, 2))] = 0.0
    return distances


def _matrix_function(matrices: Floats, function: np.ufunc) -> Floats:
    eigenvalues, vectors = np.linalg.eigh(matrices)
    scaled = vectors * function(np.maximum(eigenvalues, _SMALLEST_EIGENVALUE))[..., None, :]
    return scaled @ vectors.swapaxes(-1, -2)
