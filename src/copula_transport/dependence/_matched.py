"""The TDC of many pairs of series, channel by matched channel, on the grid."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._types import Array, Floats
from ..copulas._counting import Counted, block_copulas
from ..copulas._ties import sides
from ..panel._panel import MIN_ROWS
from ._null_level import null_levels
from ._scorer import Scorer, Scores

# Codes of shape (series, channels, rows) for x and for y, and the positions to pair in each.
Batch = tuple[Array, Array, Array, Array]


class Measured(NamedTuple):
    """Arrays of shape ``(pairs, parts)``. A part that cannot be scored has the value NaN."""

    scores: Scores
    n_rows: Array


@dataclass(frozen=True)
class Matched:
    """Scores each channel of x against the same channel of y: one part per channel."""

    scorer: Scorer

    def seconds(self, n_channels: int, n_rows: int) -> float:
        """The rough cost of one pair."""
        return n_channels * (self.scorer.seconds + 3e-9 * n_rows)

    def measure(self, batches: Iterable[Batch]) -> Measured:
        """Score the pairs of all batches, in order."""
        counted, usable = self._observe(batches)
        found = self.scorer.score(counted.masses[usable], *sides(counted.ties[usable]))
        return Measured(Scores(*(_scatter(values, usable) for values in found)), counted.n_rows)

    def null_levels(self, batches: Iterable[Batch]) -> Floats:
        """The mean value of each part under independence."""
        counted, usable = self._observe(batches)
        return _scatter(null_levels(self.scorer, *sides(counted.ties[usable])), usable)

    def _observe(self, batches: Iterable[Batch]) -> tuple[Counted, Array]:
        """The copula of each pair in each channel, and which of them are usable."""
        bins, symmetric = self.scorer.bins, self.scorer.symmetric
        blocks = [
            block_copulas(x.swapaxes(0, 1), y.swapaxes(0, 1), np.c_[i, j], bins, symmetric)
            for x, y, i, j in batches
        ]
        masses, ties = (np.hstack(parts).swapaxes(0, 1) for parts in zip(*blocks, strict=True))
        n_rows = ties[..., 1, -1]
        varies = ties[..., 1, 1] - ties[..., 0, 1] < n_rows
        return Counted(masses, ties), np.asarray((varies & (n_rows >= MIN_ROWS)).all(axis=-1))


def _scatter(values: Array, usable: Array) -> Array:
    result = np.full(usable.shape, np.nan if values.dtype.kind == "f" else 0, values.dtype)
    result[usable] = values
    return result
