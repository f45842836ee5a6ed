"""Measures of dependence, pooled over all pairs within a group of series or across two.

Sums over pairs are squares of sums over series, so the cost is linear in the series.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri, owens_t

from .._jit import kernel
from .._types import Array, Floats
from ..data._ranks import MISSING

TAIL = 0.1
HALVES = 48


def pooled_products(own: Floats, others: Floats | None = None) -> float:
    """The mean over rows and pairs of products of ``(series, rows)`` scores; NaN is missing."""
    sums, counts = np.nansum(own, axis=0), (~np.isnan(own)).sum(axis=0)
    if others is None:
        total, n = sums @ sums - np.nansum(own**2), counts @ (counts - 1)
    else:
        total, n = sums @ np.nansum(others, axis=0), counts @ (~np.isnan(others)).sum(axis=0)
    return float(total / n) if n else np.nan


def pooled_tails(own: Array, others: Array | None = None) -> Floats:
    """The chance that one series is in its lowest, or highest, `TAIL` when the other is."""
    left, right = tail_shares(own), (None, None) if others is None else tail_shares(others)
    return np.array([pooled_products(*sides) / TAIL for sides in zip(left, right, strict=True)])


def gaussian_tail(correlation: Floats | np.floating) -> Floats:
    """What `pooled_tails` is for a Gaussian copula."""
    return (
        1 - 2 * owens_t(ndtri(TAIL), np.sqrt((1 - correlation).clip(0) / (1 + correlation))) / TAIL
    )


def tail_draws(own: Array, others: Array | None = None) -> Floats:
    """`pooled_tails` on random halves of the rows, which vary as a new sample would.

    The halves are made of blocks, and are the same for all series, so that their spread allows
    for memory and for the dependence between the pairs.
    """
    return np.array(
        [
            pooled_tails(own[:, kept], None if others is None else others[:, kept])
            for kept in _halves(own.shape[1])
        ]
    )


def _halves(n: int) -> Iterator[Array]:
    generator, length = np.random.default_rng(0), max(int(n**0.5 / 2), 1)
    for _ in range(HALVES // 2):
        blocks = (np.arange(n) + generator.integers(length)) // length
        first = generator.permutation(blocks[-1] + 1)[blocks] % 2 == 0
        yield from (np.flatnonzero(first), np.flatnonzero(~first))


def tail_shares(codes: Array) -> Floats:
    """How much of each value lies in the lower tail, and in the upper: ``(2, series, rows)``."""
    return _shares(np.ascontiguousarray(codes), TAIL)


@kernel
def _shares(codes: Array, tail: float) -> Floats:
    """The share of each value's rank interval that lies in the lower tail, and in the upper."""
    shares = np.full((2, *codes.shape), np.nan)
    for s in range(len(codes)):
        below = np.zeros(codes[s].max() + 2, np.int64)
        for code in codes[s]:
            below[code + 1] += code != MISSING
        below = np.cumsum(below)
        edge = tail * below[-1]
        for t, code in enumerate(codes[s]):
            if code != MISSING:
                low, high = below[code], below[code + 1]
                shares[0, s, t] = min(max((edge - low) / (high - low), 0), 1)
                shares[1, s, t] = min(max((high - below[-1] + edge) / (high - low), 0), 1)
    return shares
