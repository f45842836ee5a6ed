"""Vectors whose Euclidean distances rank like the exact EMD.

The cityblock EMD is the least L1 norm of a flow that turns one mass into the other. The least
L2 norm has a closed form: the cosine transform of their difference, with each coefficient
divided by the square root of the grid Laplacian's eigenvalue.
"""

from functools import cache, reduce
from operator import iadd

import numpy as np

from .._jit import kernel, plain
from .._types import Array, Floats
from ..copulas._checkerboard import TERMS

# Higher frequencies are damped by their eigenvalue, and hold mostly sampling noise.
FREQUENCIES = TERMS
# Coordinates are rounded to this step, which makes every sum below exact in float64. Distances
# then depend on neither the order of the series, nor the tiling, nor the BLAS.
_STEP = 2.0**-20
# Long vectors are compared in pieces that stay in the cache.
_VALUES_AT_ONCE, _FEWEST_AT_ONCE = 2**18, 2_048


def embed(masses: Floats, dimensions: int = 2) -> Array:
    """Embed the copulas held in the last ``dimensions`` axes of ``masses``."""
    basis = _basis(masses.shape[-1], dimensions)
    vectors = masses.reshape(-1, len(basis)) @ basis
    return vectors.astype(np.float32).reshape(*masses.shape[:-dimensions], -1)


def embedded_distances(
    a: Array, b: Array, gains: Floats | float = 1.0, stretches: Array | None = None
) -> Floats:
    """Root mean square, over matched copulas, of the distance between ``(n, K, F)`` embeddings.

    ``gains`` multiply the coordinates. Their products with each row of ``stretches`` then count as
    further coordinates.
    """
    scale = np.broadcast_to(np.asarray(gains, np.float64) / _STEP, a.shape[1:]).ravel()
    sides = [plain(x.reshape(len(x), -1)) for x in ((a,) if b is a else (a, b))]
    step = max(_VALUES_AT_ONCE // max(len(a), len(b)), _FEWEST_AT_ONCE)
    norms = [np.zeros(len(x)) for x in sides]
    stretches = np.empty((0, len(scale))) if stretches is None else stretches
    along = [np.zeros((len(x), len(stretches))) for x in sides]

    def product(start: int) -> Floats:
        some = scale[start : start + step].copy()
        whole = [_in_steps(x, start, some) for x in sides]
        axes = np.rint(stretches[:, start : start + step].astype(float) / _STEP).T
        for x, own, further in zip(whole, norms, along, strict=True):
            own += np.vecdot(x, x)
            further += x @ axes
        return whole[0] @ whole[-1].T

    products = reduce(iadd, map(product, range(0, len(scale), step)))
    if len(stretches):
        along = [np.rint(further * _STEP) for further in along]
        products += along[0] @ along[-1].T
        norms = [own + np.vecdot(x, x) for own, x in zip(norms, along, strict=True)]
    _to_distances(products, norms[0], norms[-1], _STEP / np.sqrt(a.shape[1]))
    return products


@kernel
def _in_steps(vectors: Array, start: int, scale: Floats) -> Floats:
    """The columns from ``start``, scaled and rounded."""
    whole = np.empty((len(vectors), len(scale)))
    for i in range(len(vectors)):
        for j in range(len(scale)):
            whole[i, j] = np.rint(vectors[i, np.uint64(start + j)] * scale[j])
    return whole


@kernel
def _to_distances(products: Floats, rows: Floats, columns: Floats, unit: float) -> None:
    for i in range(len(rows)):
        for j in range(len(columns)):
            square = -2 * products[i, j] + rows[i] + columns[j]
            products[i, j] = np.sqrt(0.0 if square < 0 else square) * unit


def pair_damping(bins: int) -> Floats:
    """What `embed` multiplies ``cosines(bins).T @ mass @ cosines(bins)`` by."""
    return _damping(bins, 2)[1].reshape(cosines(bins).shape[1], -1)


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
