"""The test of a Gaussian copula on batches of pairs, with channels and ties."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr, ndtri

from .._jit import plain
from .._types import Array, Floats
from ..data._ranks import MISSING, own_generator, rank_codes
from ..inter._ranked_pairs import RankedPairs
from ._gaussian import Departure, Scored, departure

_SWEEPS, FEWEST_ROWS = 25, 16
# A tie matters once it is this wide, in spreads of one score given the other.
_WIDE = 0.3


def departures(pairs: RankedPairs, seed: int = 0) -> Departure:
    """For gapless pairs: the channel that departs most, with Bonferroni's correction."""
    channels = [
        _of_channel(plain(pairs.x[:, c]), plain(pairs.y[:, c]), pairs.i, pairs.j, seed)
        for c in range(pairs.x.shape[1])
    ]
    pvalue, shape, correlation = np.array(channels).swapaxes(0, 1)
    best = pvalue.argmin(axis=0), np.arange(len(pairs.i))
    return Departure(
        (len(channels) * pvalue[best]).clip(max=1), shape[best].astype(int), correlation.mean(0)
    )


def _of_channel(x: Array, y: Array, i: Array, j: Array, seed: int) -> Floats:
    found = np.array(departure(Scored.of(x), Scored.of(y), i, j))
    widths = np.maximum(_widest_tie(x)[i], _widest_tie(y)[j])
    heavy = widths > _WIDE * np.sqrt(1 - found[2].clip(-0.99, 0.99) ** 2)
    left, right = _stale(x), _stale(y)
    if (own := (left.max(axis=1)[i] | right.max(axis=1)[j]) & (found[0] < 0.5) & ~heavy).any():
        sides = (Scored.of(np.where(*each)) for each in ((left, MISSING, x), (right, MISSING, y)))
        fresh = np.array(departure(next(sides), next(sides), i[own], j[own]))
        found[:, own] = np.where(fresh[0] > found[0, own], fresh, found[:, own])
    first = np.zeros(1, int)
    for k in np.flatnonzero(heavy):
        each = [
            np.ravel(departure(Scored.of(codes[:1]), Scored.of(codes[1:]), first, first))
            for codes in _untied(np.array([x[i[k]], y[j[k]]]), seed)
        ]
        found[:, k] = max(each, key=lambda one: one[0])
    return found


def _stale(codes: Array) -> Array:
    """The rows of each series that hold a value far commoner than any other."""
    counts = [np.bincount(one, minlength=2) for one in codes]
    modes = [own.argmax() if own.max() > 3 * np.sort(own)[-2] else MISSING for own in counts]
    return codes == np.array(modes)[:, None]


def _widest_tie(codes: Array) -> Floats:
    """The width in normal scores that the commonest value would have at the median."""
    return np.array([np.bincount(one).max() - 1 for one in codes]) / codes.shape[1] * 2.5


def _untied(codes: Array, seed: int) -> Iterator[Array]:
    """The pair as each account of its ties would have it. It departs only if it does under all.

    Ties come from rounding, or the commonest value marks rows on which a quote was stale.
    """
    yield _unrounded(codes, seed)
    fresh = codes[:, ~_stale(codes).any(axis=0)]
    if FEWEST_ROWS <= fresh.shape[1] < codes.shape[1] and np.ptp(fresh, axis=1).all():
        yield _unrounded(rank_codes(fresh.astype(float)), seed)


def _unrounded(codes: Array, seed: int) -> Array:
    """Break ties by Gibbs sampling from the Gaussian copula, within each value's ranks."""
    n, codes = codes.shape[1], rank_codes(codes.astype(float))
    counts = np.array([np.bincount(one)[one] for one in codes])
    low, high = ndtri(codes / n), ndtri((codes + counts) / n)
    generators = [
        np.random.default_rng([int(own_generator(one).integers(2**63)), seed]) for one in codes
    ]
    latent, rho = np.zeros(codes.shape), 0.0
    sides = (0, 1) if codes[0].tobytes() <= codes[1].tobytes() else (1, 0)
    for _ in range(_SWEEPS):
        for side in sides:
            mean, spread = rho * latent[1 - side], np.sqrt(1 - rho**2)
            start, stop = (ndtr((edge[side] - mean) / spread) for edge in (low, high))
            share = (start + generators[side].random(n) * (stop - start)).clip(1e-12, 1 - 1e-12)
            latent[side] = (mean + spread * ndtri(share)).clip(low[side], high[side])
        rho = 0.999 * np.corrcoef(latent).min()
    return rank_codes(latent)
