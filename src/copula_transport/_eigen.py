"""The largest eigenvalues of a symmetric matrix."""

from contextlib import suppress

import numpy as np
from scipy.linalg import eigh

from ._types import Array, Floats

_SPARE_AXES, _ITERATIONS = 12, 4


def leading_eigen(matrix: Array, count: int) -> tuple[Floats, Floats]:
    """Up to ``count`` eigenvalues, largest first, and their vectors in columns."""
    n, count = len(matrix), min(count, len(matrix))
    # LAPACK's quick way to a few of them can fail, or return too few, when many are equal.
    with suppress(np.linalg.LinAlgError):
        values, vectors = eigh(matrix, subset_by_index=[n - count, n - 1])
        if len(values) == count and np.isfinite(vectors).all():
            return values[::-1], vectors[:, ::-1]
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def approximate_eigen(matrix: Array, count: int) -> tuple[Floats, Floats]:
    """`leading_eigen` of a matrix with none below zero, by subspace iteration (Halko et al.).

    Those that stand clear of the rest are accurate. The others are blends of nearly equal ones.
    """
    width = count + _SPARE_AXES
    if len(matrix) <= 3 * width:
        return leading_eigen(matrix.astype(float), count)
    frame = np.random.default_rng(0).standard_normal((len(matrix), width))
    for _ in range(_ITERATIONS):
        frame = np.linalg.qr(matrix @ frame.astype(matrix.dtype))[0]
    values, turn = leading_eigen((frame.T @ (matrix @ frame)).astype(float), count)
    return values, frame @ turn
