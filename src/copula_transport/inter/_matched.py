"""The TDC of many pairs of series, channel by matched channel, on the grid."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._types import Array, Floats
from ..copulas._counting import Counted, block_copulas
from ..copulas._ties import longest_tie, sides
from ..data._collection import MIN_ROWS
from ._null_level import null_levels
from ._scorer import Scorer, Scores
from ._shared_rows import Aligned, Joined, shared_codes


class Measured(NamedTuple):
    """Arrays of shape ``(pairs, parts)``. A part that cannot be scored has the value NaN."""

    scores: Scores
    n_rows: Array


@dataclass(frozen=True)
class Matched:
    """Scores each channel of x against the same channel of y: one part per channel.

    Each side must differ from its commonest value on ``least_moves`` rows, or a quarter of them.
    """

    scorer: Scorer
    least_moves: int = 1

    def seconds(self, n_channels: int, n_rows: int) -> float:
        """The rough cost of one pair."""
        return n_channels * (self.scorer.seconds + 3e-9 * n_rows)

    def measure(self, batches: Iterable[Joined]) -> Measured:
        """Score the pairs of all batches, in order."""
        counted, usable = self._observe(batches)
        found = self.scorer.score(counted.masses[usable], *sides(counted.ties[usable]))
        return Measured(Scores(*(_scatter(values, usable) for values in found)), counted.n_rows)

    def null_levels(self, batches: Iterable[Joined]) -> Floats:
        """The mean value of each part under independence."""
        counted, usable = self._observe(batches)
        return _scatter(null_levels(self.scorer, *sides(counted.ties[usable])), usable)

    def _observe(self, batches: Iterable[Joined]) -> tuple[Counted, Array]:
        """The copula of each pair in each channel, and which of them are usable."""
        bins, symmetric = self.scorer.bins, self.scorer.symmetric
        blocks = [matched_copulas(batch, bins, symmetric) for batch in batches]
        counted = Counted(*map(np.concatenate, zip(*blocks, strict=True)))
        n_rows = counted.n_rows
        moves = n_rows - longest_tie(counted.ties).max(axis=-1)
        return counted, (n_rows >= MIN_ROWS) & (moves >= np.minimum(self.least_moves, n_rows / 4))


def listed_masses(series: Aligned, i: Array, j: Array, kind: str, bins: int) -> Floats:
    """The `matched_copulas` of ``series[i]`` with ``series[j]``; NaN where the rows are too few."""
    masses = np.empty((len(i), series.codes.shape[1], bins, bins))
    for some, batch in shared_codes(series, series, i, j, kind):
        counted = matched_copulas(batch, bins)
        masses[some] = np.where(counted.n_rows[..., None, None] < MIN_ROWS, np.nan, counted.masses)
    return masses


def matched_copulas(batch: Joined, bins: int, either_way: bool = False) -> Counted:
    """The ``(pairs, channels)`` copulas of each channel of x with the same channel of y."""
    x, y = batch.x.swapaxes(0, 1), batch.y.swapaxes(0, 1)
    by_channel = block_copulas(x, y, np.c_[batch.i, batch.j], bins, either_way)
    return Counted(*(part.swapaxes(0, 1) for part in by_channel))


def _scatter(values: Array, usable: Array) -> Array:
    result = np.full(usable.shape, np.nan if values.dtype.kind == "f" else 0, values.dtype)
    result[usable] = values
    return result
