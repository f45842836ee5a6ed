"""The copulas of all pairs of variables, each pair on its own shared rows."""

from dataclasses import dataclass, replace
from functools import partial
from math import isqrt

import numpy as np

from .._types import Array, Floats
from ..copulas._counting import block_copulas
from ..data._collection import MIN_ROWS
from ..transport._embedding import embed
from ._pair_tiles import pair_matrix
from ._ranked_pairs import Aligned, RankedPairs, by_length, without_gaps
from ._shapes import transposed


@dataclass(frozen=True, eq=False)
class EmbeddedPairs:
    """One entry per pair. ``noise`` and ``skew_noise`` are squared sampling errors.

    The former is that of the embedded copula, the latter that of its asymmetric part. A pair
    that is too short, or constant on its shared rows, is not ``usable``.
    """

    x: Array
    y: Array
    vectors: Floats
    noise: Floats
    skew_noise: Floats
    n_rows: Array
    usable: Array

    def take(self, positions: Array) -> "EmbeddedPairs":
        """Some of the pairs."""
        return EmbeddedPairs(*(part[positions] for part in vars(self).values()))

    def turned(self, which: Array) -> "EmbeddedPairs":
        """The same pairs, with x and y swapped where ``which`` is true."""
        x, y = np.where(which, [self.y, self.x], [self.x, self.y])
        vectors = np.where(which[:, None], transposed(self.vectors), self.vectors)
        return replace(self, x=x, y=y, vectors=vectors)


def all_pairs(variables: Aligned, bins: int, n_jobs: int | None) -> EmbeddedPairs:
    """Embed every pair's copula, in an order and orientation that the copulas alone decide."""
    seconds = 1e-5 + 3e-9 * variables.codes.shape[2] + 1e-8 * bins**2
    table = pair_matrix(
        partial(without_gaps, partial(by_length, partial(_described, bins))),
        variables,
        seconds=seconds,
        n_jobs=n_jobs,
        label="Pairs",
    )
    x, y = np.triu_indices(len(table), 1)
    vectors = table[x, y, :-4].astype(float)
    noise, skew_noise, n_rows, usable = table[x, y, -4:].T.astype(float)
    skew = vectors - transposed(vectors)
    pairs = EmbeddedPairs(x, y, vectors, noise, skew_noise, n_rows.astype(int), usable > 0)
    pairs = pairs.turned(skew.argmax(axis=1) > skew.argmin(axis=1))
    return pairs.take(np.lexsort(pairs.vectors.T[2::-1]))


def _described(bins: int, batch: RankedPairs) -> Array:
    """For each pair, its embedded copula followed by the last four fields of `EmbeddedPairs`."""
    x, y, rows = batch.x[:, 0], batch.y[:, 0], batch.x.shape[2]
    pairs = np.c_[batch.i, batch.j]
    table = np.zeros((len(pairs), embed(np.zeros((bins, bins))).size + 4), np.float32)
    table[:, -2] = rows
    if rows < MIN_ROWS:
        return table
    # Parts made of blocks show the noise even where rows depend on their neighbours.
    n_parts = 4 if rows >= 4 * MIN_ROWS else 2
    part_of = np.arange(rows) // isqrt(rows // n_parts) % n_parts
    table[:, :-4], *others = (
        embed(block_copulas(x[None, :, on], y[None, :, on], pairs, bins).masses[0])
        for on in (slice(None), *(part_of == part for part in range(n_parts)))
    )
    parts = np.array(others)
    for column, each in ((-4, parts), (-3, (parts - transposed(parts)) / 2)):
        table[:, column] = each.var(axis=0, ddof=1).sum(axis=1) / n_parts
    table[:, -1] = (np.ptp(x, axis=1) > 0)[batch.i] & (np.ptp(y, axis=1) > 0)[batch.j]
    return table
