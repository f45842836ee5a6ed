"""The copulas of all pairs of variables, each pair on its own shared rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isqrt
from typing import Any

import numpy as np

from .._errors import InputError
from .._types import Array, Floats
from ..copulas._counting import block_copulas
from ..data._collection import MIN_ROWS
from ..data._convert import SINGLE_CHANNEL, as_panel
from ..data._panel import Panel
from ..parallel._tiles import fill_matrix
from ..transport._embedding import embed
from ._shapes import transposed
from ._shared_rows import Aligned, Joined, joining_seconds
from ._tile import Tile


@dataclass(frozen=True, eq=False)
class Pairs:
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

    def take(self, positions: Array) -> "Pairs":
        """Some of the pairs."""
        return Pairs(*(part[positions] for part in vars(self).values()))

    def turned(self, which: Array) -> "Pairs":
        """The same pairs, with x and y swapped where ``which`` is true."""
        x, y = np.where(which, [self.y, self.x], [self.x, self.y])
        vectors = np.where(which[:, None], transposed(self.vectors), self.vectors)
        return replace(self, x=x, y=y, vectors=vectors)


def as_variables(X: Any) -> Panel:
    """Every channel of every series, as a series of its own."""
    panel = as_panel(X)
    if len(panel.channels) == 1:
        return panel
    if len(panel) > 1 and not panel.shared_time:
        raise InputError(
            f"These {len(panel)} series are separate recordings, so only the channels of one can "
            "be paired. Pass one series, such as X[0] or panel[name]."
        )
    names = [(name, channel) for name in panel.names for channel in panel.channels]
    return Panel(
        list(names if len(panel) > 1 else panel.channels),
        [SINGLE_CHANNEL],
        [channel[None] for series in panel.values for channel in series],
        panel.times and [time for time in panel.times for _ in panel.channels],
        shared_time=True,
        notes=panel.notes,
    )


def all_pairs(variables: Aligned, kind: str, bins: int, n_jobs: int | None) -> Pairs:
    """Embed every pair's copula, in an order and orientation that the copulas alone decide."""
    seconds = 1e-5 + 3e-9 * variables.codes.shape[2] + 1e-8 * bins**2 + joining_seconds(variables)
    table = fill_matrix(
        _tile, variables, args=(kind, bins), seconds_per_pair=seconds, n_jobs=n_jobs, label="Pairs"
    )
    x, y = np.triu_indices(len(table), 1)
    vectors = table[x, y, :-4].astype(float)
    noise, skew_noise, n_rows, usable = table[x, y, -4:].T.astype(float)
    skew = vectors - transposed(vectors)
    pairs = Pairs(x, y, vectors, noise, skew_noise, n_rows.astype(int), usable > 0)
    pairs = pairs.turned(skew.argmax(axis=1) > skew.argmin(axis=1))
    return pairs.take(np.lexsort(pairs.vectors.T[2::-1]))


def _tile(a: Sequence[Array], b: Sequence[Array], upper_only: bool, kind: str, bins: int) -> Array:
    tile = Tile(a, b, upper_only, kind)
    return tile.arrange(np.vstack([_described(batch, bins) for batch in tile.without_gaps()]))


def _described(batch: Joined, bins: int) -> Array:
    """For each pair, its embedded copula followed by the last four fields of `Pairs`."""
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
