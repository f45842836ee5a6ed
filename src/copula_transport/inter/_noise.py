"""How far sampling noise moves the copula of independent series, given their ties.

The noise is normal, with the product of the two sides' covariances. So is the electrical flow that
would undo it, and the cost of that flow is a nearly constant multiple of the transport cost.
"""

from functools import cache

import numpy as np
from scipy.fft import dct

from .._types import Array, Floats
from ..copulas._ties import through_ties

_SMALLEST_TERM = 0.01


def flow_noise(x_ties: Array, y_ties: Array) -> Floats:
    """For n pairs of ties, the sum of the flow's standard deviations over the edges, at one row."""
    bins = x_ties.shape[2] - 1
    x, y = _covariances(x_ties), _covariances(y_ties)
    total = np.zeros(len(x))
    for across, along in ((x, y), (y, x)):
        variances = across[:, bins:] @ along[:, :bins].swapaxes(1, 2)
        total += np.sqrt(variances.clip(0)).sum(axis=(1, 2))
    return total


def _covariances(ties: Array) -> Floats:
    """Of one side's `_factors` with each other, as ``(n, places, terms ** 2)``."""
    bins = ties.shape[2] - 1
    factors = _factors(bins)
    # The second moments of a value's spread over the bins are its copula with itself.
    moments = through_ties(np.zeros((2, 2)), 1, ties, ties)
    halfway = (factors.reshape(-1, bins) @ moments).reshape(len(ties), *factors.shape)
    return (halfway @ factors.swapaxes(1, 2)).reshape(len(ties), len(factors), -1)


@cache
def _factors(bins: int) -> Floats:
    """The grid's inverse Laplacian as a short sum of products of one matrix for each axis.

    The result is ``(places, terms, bins)``: their rows, followed by the differences of those.
    """
    cosines = dct(np.eye(bins), norm="ortho", axis=0)[1:]
    roots = 2 * np.sin(np.pi * np.arange(1, bins) / (2 * bins))
    sizes, terms = np.linalg.eigh(np.outer(roots, roots) / np.add.outer(roots**2, roots**2))
    kept = sizes > _SMALLEST_TERM * sizes[-1]
    gains = terms[:, kept] * np.sqrt(sizes[kept]) / roots[:, None]
    rows = np.einsum("ja,jq,jb->aqb", cosines, gains, cosines, optimize=True)
    return np.vstack([rows, np.diff(rows, axis=0)])
