"""The largest eigenvalues of a symmetric matrix."""

from contextlib import suppress

import numpy as np
from scipy.linalg import eigh

from ._types import Floats


def leading_eigen(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """Up to ``count`` eigenvalues, largest first, and their vectors in columns."""
    n, count = len(matrix), min(count, len(matrix))
    # LAPACK's quick way to a few of them can fail, or return too few, when many are equal.
    with suppress(np.linalg.LinAlgError):
        values, vectors = eigh(matrix, subset_by_index=[n - count, n - 1])
        if len(values) == count and np.isfinite(vectors).all():
            return values[::-1], vectors[:, ::-1]
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:count], vectors[:, ::-1][:, :count]
