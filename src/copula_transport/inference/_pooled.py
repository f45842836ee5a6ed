"""Measures of dependence, pooled over all pairs within a group of series or across two.

Sums over pairs are squares of sums over series, so the cost is linear in the series.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import ndtri, owens_t

from .._jit import kernel
from .._types import Array, Floats
from ..data._ranks import MISSING

TAIL = 0.1
HALVES = 48
# Positions of two groups, for the pairs across them; or of one twice, for those within it.
Links = Sequence[tuple[int, int]]


def pooled_products(groups: Sequence[Floats], links: Links) -> Floats:
    """For each link, the mean over rows and pairs of the products of ``(series, rows)`` scores.

    NaN is missing.
    """
    sums = [np.nansum(group, axis=0) for group in groups]
    counts = [(~np.isnan(group)).sum(axis=0) for group in groups]
    means = []
    for a, b in links:
        total, n = sums[a] @ sums[b], counts[a] @ (counts[b] - (a == b))
        means.append((total - (np.nansum(groups[a] ** 2) if a == b else 0)) / n if n else np.nan)
    return np.array(means)


def pooled_tails(groups: Sequence[Array], links: Links) -> Floats:
    """The chance that one series is in its lowest, or highest, `TAIL` when the other is.

    It is ``(links, 2)``: the mean over the channels of ``(series, channels, rows)`` codes.
    """
    shares = ([tail_shares(group[:, c]) for group in groups] for c in range(groups[0].shape[1]))
    each = [[pooled_products(tail, links) for tail in zip(*own, strict=True)] for own in shares]
    return np.mean(each, axis=0).T / TAIL


def gaussian_tail(correlation: Floats | np.floating) -> Floats:
    """What `pooled_tails` is for a Gaussian copula."""
    return (
        1 - 2 * owens_t(ndtri(TAIL), np.sqrt((1 - correlation).clip(0) / (1 + correlation))) / TAIL
    )


def tail_draws(groups: Sequence[Array], links: Links) -> Floats:
    """`pooled_tails` on random halves of the rows, which vary as a new sample would.

    The halves are made of blocks, and are the same for all series, so that their spread allows
    for memory and for the dependence between the pairs.
    """
    halves = _halves(groups[0].shape[2])
    return np.array([pooled_tails([one.compress(on, 2) for one in groups], links) for on in halves])


def _halves(n: int) -> Iterator[Array]:
    """Any half of the blocks. One of every two neighbours would vary too little under memory."""
    generator, length = np.random.default_rng(0), max(int(n**0.5 / 2), 1)
    for _ in range(HALVES // 2):
        blocks = (np.arange(n) + generator.integers(length)) // length
        first = generator.permutation(blocks[-1] + 1)[blocks] % 2 == 0
        yield from (first, ~first)


def tail_intervals(groups: Sequence[Array], links: Links, draws: Floats) -> Floats:
    """`pooled_tails` and the ends of their 95% intervals from `tail_draws`, along a last axis."""
    pairs = np.array([[len(groups[a]) * len(groups[b])] for a, b in links])
    # With no joint extreme in the sample, the halves all agree; one row's worth is the least doubt.
    margins = ndtri(0.975) * np.maximum(draws.std(axis=0), 1 / (TAIL * groups[0].shape[2] * pairs))
    return (pooled_tails(groups, links)[..., None] + margins[..., None] * [0, -1, 1]).clip(0, 1)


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
