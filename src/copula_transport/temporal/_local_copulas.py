"""Copulas of short stretches of one series, each ranked on its own, and their scores."""

from dataclasses import dataclass
from math import isqrt

import numpy as np

from .._types import Array, Floats
from ..copulas._batch import Batch
from ..copulas._counting import block_copulas
from ..copulas._empirical import DEFAULT_BINS
from ..copulas._measures import rank_correlation
from ..copulas._memory import persistence
from ..data._ranks import rank_codes
from ..transport._embedding import embed

# Pairs of cosine frequencies, from 0. The first is the strength of monotone dependence; the
# others are its shape: one tail against the other, and both tails against the middle. Ties
# distort the higher frequencies too much.
TERMS = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])
# Undoing more of the blur of ties than this would mostly magnify noise.
_LEAST_SHARPNESS = 0.5
# Ties shrink a term by the product of both channels' sharpness when dependence is weak, and by
# its square root when it is perfect. This lies midway.
_BLUR_POWER = 0.75


@dataclass(frozen=True, eq=False)
class LocalCopulas:
    """``(channels, rows)`` values, the ``(pairs, 2)`` channels to compare, and a block length."""

    values: Floats
    pairs: Array
    length: int

    def masses(self, start: int, pairs: Array) -> Floats:
        """The copulas of the block at ``start``; NaN for a pair that lacks half of its rows."""
        codes = rank_codes(self.values[None, :, start : start + self.length])
        # A constant channel has no ranks: all its codes are zero.
        usable = (codes[0].max(axis=1) > 0)[pairs].all(axis=1)
        counted = block_copulas(codes, codes, pairs, DEFAULT_BINS)
        counted.masses[0, ~usable | (2 * counted.n_rows[0] < self.length)] = np.nan
        return counted.masses[0]

    def scores(self, starts: Array) -> Array:
        """The embedded copulas of the blocks at ``starts``, as ``(blocks, pairs, terms)``.

        Ties blur a copula, and their share follows volatility when quotes are rounded. So each
        term is scaled up by the share of it that survives in each channel's copula with itself.
        """
        d = len(self.values)
        pairs = np.vstack([np.arange(d).repeat(2).reshape(d, 2), self.pairs])
        untied = _terms(np.eye(DEFAULT_BINS)[None] / DEFAULT_BINS)[0].diagonal()
        (left, right), (first, second) = TERMS.T, self.pairs.T
        scores = np.empty((len(starts), len(self.pairs), len(TERMS)), np.float32)
        for slot, start in zip(scores, starts, strict=True):
            terms = _terms(self.masses(start, pairs))
            sharp = np.maximum(terms[:d].diagonal(axis1=1, axis2=2) / untied, _LEAST_SHARPNESS)
            sharp **= _BLUR_POWER
            slot[:] = terms[d:, left, right] / (sharp[first][:, left] * sharp[second][:, right])
        return scores

    def tie_share(self, starts: Array) -> float:
        """The share of values in a run of blocks that repeat their channel's commonest."""
        values = self.values[:, starts[0] : starts[-1] + self.length]
        return float(Batch(values[None, ~np.isnan(values).all(axis=1)]).tie_shares()[0])


def every_pair(values: Floats, length: int) -> LocalCopulas:
    """Compare each channel with each other, or a lone one with its own previous row."""
    if len(values) == 1:
        values = np.vstack([values, np.append(np.nan, values[0, :-1])])
    return LocalCopulas(values, np.column_stack(np.triu_indices(len(values), 1)), length)


def mean_correlation(values: Floats) -> float:
    """The mean rank correlation of `every_pair` over all rows."""
    values = values[:, ~np.isnan(values).all(axis=0)]
    local = every_pair(values, values.shape[1])
    return float(known_mean(rank_correlation(local.masses(0, local.pairs))))


def memory(values: Floats, length: int) -> int:
    """The rows over which the channels' mean `persistence` falls to 1 / e.

    It is the median over pieces of ``length`` rows, so that a step in level does not count.
    """
    pieces = np.array_split(values, max(values.shape[1] // length, 1), axis=1)
    typical = np.median([np.abs(persistence(rank_codes(piece))).mean() for piece in pieces])
    return int(np.ceil(-1 / np.log(max(typical, 1e-9))))


def known_mean(values: Array) -> Array:
    """The mean along the first axis of what is not NaN; NaN, quietly, where nothing is."""
    counts = (~np.isnan(values)).sum(axis=0)
    return np.nansum(values, axis=0, dtype=float) / np.where(counts, counts, np.nan)


def _terms(masses: Floats) -> Array:
    vectors = embed(masses)
    return vectors.reshape(len(masses), isqrt(vectors.shape[1]), -1)
