"""Vectors whose Euclidean distances rank like the exact EMD.

The cityblock EMD is the least L1 norm of a flow that turns one mass into the other. The least
L2 norm has a closed form: the cosine transform of their difference, with each coefficient
divided by the square root of the grid Laplacian's eigenvalue.
"""

from functools import cache, reduce

import numpy as np

from .._types import Array, Floats

# Higher frequencies are damped by their eigenvalue, and hold mostly sampling noise.
FREQUENCIES = 4
# Coordinates are rounded to this step, which makes every sum below exact in float64. Distances
# then depend on neither the order of the series, nor the tiling, nor the BLAS.
_STEP = 2.0**-20


def embed(masses: Floats, dimensions: int = 2) -> Array:
    """Embed the copulas held in the last ``dimensions`` axes of ``masses``."""
    basis = _basis(masses.shape[-1], dimensions)
    vectors = masses.reshape(-1, len(basis)) @ basis
    return vectors.astype(np.float32).reshape(*masses.shape[:-dimensions], -1)


def embedded_distances(a: Array, b: Array, gains: Floats | float = 1.0) -> Floats:
    """Root mean square, over matched copulas, of the distance between ``(n, K, F)`` embeddings.

    ``gains`` multiply the coordinates.
    """
    scale = np.asarray(gains, np.float64) / _STEP
    left = np.rint(a * scale).reshape(len(a), -1)
    right = left if b is a else np.rint(b * scale).reshape(len(b), -1)
    squares = left @ right.T
    squares *= -2
    squares += np.einsum("ij,ij->i", left, left)[:, None]
    squares += np.einsum("ij,ij->i", right, right)
    np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
    squares *= _STEP / np.sqrt(a.shape[1])
    return squares


def embed_projections(terms: Floats, bins: int) -> Array:
    """`embed` for pair copulas given as ``cosines(bins).T @ mass @ cosines(bins)``."""
    scaled = terms.reshape(*terms.shape[:-2], -1) * _damping(bins, 2)[1]
    return scaled.astype(np.float32)


@cache
def cosines(bins: int) -> Floats:
    """The ``(bins, frequencies)`` low cosines on the cells, each with mean square 1."""
    angles = np.pi * np.outer(np.arange(bins) + 0.5, np.arange(1, min(FREQUENCIES + 1, bins)))
    return np.sqrt(2) * np.cos(angles / bins)


@cache
def _damping(bins: int, dimensions: int) -> tuple[Array, Floats]:
    """Which products of a constant and the cosines are kept, and their multipliers."""
    frequencies = np.arange(cosines(bins).shape[1] + 1)
    eigenvalues = (2 * bins * np.sin(np.pi * frequencies / (2 * bins))) ** 2
    # A copula's margins are uniform, so a term must vary along at least two axes.
    kept = reduce(np.add.outer, [np.sign(frequencies)] * dimensions).ravel() >= 2
    return kept, reduce(np.add.outer, [eigenvalues] * dimensions).ravel()[kept] ** -0.5


@cache
def _basis(bins: int, dimensions: int) -> Floats:
    kept, multipliers = _damping(bins, dimensions)
    axis = np.column_stack([np.ones(bins), cosines(bins)])
    return reduce(np.kron, [axis] * dimensions)[:, kept] * multipliers
