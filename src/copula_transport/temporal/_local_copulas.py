"""Copulas of short stretches of one series, each ranked on its own, and their scores."""

from dataclasses import dataclass
from math import prod

import numpy as np

from .._jit import kernel, plain
from .._types import Array, Floats
from ..copulas._batch import Batch
from ..copulas._counting import block_copulas, block_terms
from ..copulas._empirical import DEFAULT_BINS
from ..copulas._memory import persistence
from ..data._ranks import MISSING, rank_codes
from ..transport._embedding import cosines, pair_damping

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

    def masses(self, start: int) -> Floats:
        """The copulas of the block at ``start``; NaN for a pair that lacks half of its rows."""
        codes = self._codes(start)
        counted = block_copulas(codes[None], codes[None], self.pairs, DEFAULT_BINS)
        return self._blanked(counted.masses[0], codes, self.pairs, counted.n_rows[0])

    def correlations(self, start: int) -> Array:
        """The `rank_correlation` of each of those."""
        centres = np.arange(DEFAULT_BINS)[:, None] - (DEFAULT_BINS - 1) / 2
        unit = centres / centres.std()
        return self._terms(self._codes(start), self.pairs, unit, np.ones((1, 1)))[:, 0, 0]

    def scores(self, starts: Array) -> Array:
        """The embedded copulas of the blocks at ``starts``, as ``(blocks, pairs, terms)``.

        The terms are those of the two lowest cosines, since ties distort the higher ones too much.
        The first is the strength of monotone dependence; the others are its shape: one tail against
        the other, and both tails against the middle.

        Ties blur a copula, and their share follows volatility when quotes are rounded. So each
        term is scaled up by the share of it that survives in each channel's copula with itself.
        """
        selves, (first, second) = np.arange(len(self.values)).repeat(2).reshape(-1, 2), self.pairs.T
        basis, gains = cosines(DEFAULT_BINS)[:, :2], pair_damping(DEFAULT_BINS)[:2, :2].copy()
        scores = np.empty((len(starts), len(self.pairs), 2, 2), np.float32)
        for slot, start in zip(scores, starts, strict=True):
            codes = self._codes(start)
            own = self._terms(codes, selves, basis, np.ones((2, 2))).diagonal(axis1=1, axis2=2)
            sharp = np.maximum(own, _LEAST_SHARPNESS) ** _BLUR_POWER
            blur = sharp.take(first, 0)[:, :, None] * sharp.take(second, 0)[:, None]
            slot[:] = self._terms(codes, self.pairs, basis, gains) / blur
        return scores.reshape(*scores.shape[:2], -1)

    def _codes(self, start: int) -> Array:
        return rank_codes(self.values[:, start : start + self.length])

    def _terms(self, codes: Array, pairs: Array, basis: Floats, gains: Floats) -> Array:
        terms, n_rows = np.empty((len(pairs), *gains.shape), np.float32), np.empty(len(pairs))
        # Channels without gaps go much faster by themselves.
        whole = (codes != MISSING).all(axis=1)
        both = whole[pairs[:, 0]] & whole[pairs[:, 1]]
        for some, channels in ((both, whole), (~both, np.ones(len(codes), bool))):
            if len(at := np.flatnonzero(some)):
                own, numbered = codes[None, channels], (channels.cumsum() - 1)[pairs.take(at, 0)]
                (terms[at],), (n_rows[at],) = block_terms(own, own, numbered, basis, gains)
        return self._blanked(terms, codes, pairs, n_rows)

    def _blanked(self, found: Array, codes: Array, pairs: Array, n_rows: Array) -> Array:
        constant = codes.max(axis=1) <= 0
        found[constant[pairs[:, 0]] | constant[pairs[:, 1]] | (2 * n_rows < self.length)] = np.nan
        return found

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
    return float(known_mean(local.correlations(0)))


def memory(values: Floats, length: int) -> int:
    """The rows over which the channels' mean `persistence` falls to 1 / e.

    It is the median over pieces of ``length`` rows, so that a step in level does not count.
    """
    pieces = np.array_split(values, max(values.shape[1] // length, 1), axis=1)
    typical = np.median([np.abs(persistence(rank_codes(piece))).mean() for piece in pieces])
    return int(np.ceil(-1 / np.log(max(typical, 1e-9))))


def known_mean(values: Array) -> Array:
    """The mean along the first axis of what is not NaN; NaN, quietly, where nothing is."""
    rows = plain(values).reshape(len(values), prod(values.shape[1:]))
    return _known_means(rows).reshape(values.shape[1:])


@kernel
def _known_means(rows: Array) -> Floats:
    sums, counts = np.zeros(rows.shape[1]), np.zeros(rows.shape[1])
    for r in range(len(rows)):
        for column in range(len(sums)):
            known = not np.isnan(rows[r, column])
            sums[column] += rows[r, column] if known else 0.0
            counts[column] += known
    return sums / counts
