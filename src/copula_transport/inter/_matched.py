"""The TDC of many pairs of series, channel by matched channel, on the grid."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from .._types import Array, Floats
from ..copulas._counting import Counted, block_copulas
from ..copulas._memory import joint_persistence
from ..copulas._ties import longest_tie, sides
from ..data._collection import MIN_ROWS
from ..prepare._recipe import Prepared
from ._null_level import null_levels
from ._ranked_pairs import Aligned, RankedPairs, align, map_pairs
from ._scorer import Scorer, Scores


@dataclass(frozen=True)
class Matched:
    """Scores each channel of x against the same channel of y: one part per channel.

    Each side must differ from its commonest value on ``least_moves`` rows, or a quarter of them.
    """

    scorer: Scorer
    least_moves: int = 1
    by_channel: ClassVar[bool] = True

    def seconds(self, n_channels: int, n_rows: int) -> float:
        """The rough cost of one pair."""
        return n_channels * (self.scorer.seconds + 3e-9 * n_rows)

    def measure(self, batches: Iterable[RankedPairs]) -> Scores:
        """The ``(pairs, channels)`` scores of all batches, in order."""
        return self._scores(*self._observe(batches))

    def null_levels(self, batches: Iterable[RankedPairs]) -> Floats:
        """The mean value of each part under independence."""
        batches = list(batches)
        return self._levels(batches, *self._observe(batches))

    def measure_with_levels(self, batches: list[RankedPairs]) -> tuple[Scores, Floats]:
        """Both of those, from one count of the copulas."""
        observed = self._observe(batches)
        return self._scores(*observed), self._levels(batches, *observed)

    def _scores(self, counted: Counted, usable: Array) -> Scores:
        every = (part.reshape(-1, *part.shape[2:]) for part in counted)
        masses, ties = every if usable.all() else (part[usable] for part in counted)
        found = self.scorer.score(masses, *sides(ties))
        return Scores(*(_scatter(values, usable) for values in found))._replace(
            n_rows=counted.n_rows
        )

    def _levels(self, batches: list[RankedPairs], counted: Counted, usable: Array) -> Floats:
        memory = np.vstack([joint_persistence(*batch) for batch in batches])
        ties = sides(counted.ties[usable])
        return _scatter(null_levels(self.scorer, *ties, memory[usable]), usable)

    def _observe(self, batches: Iterable[RankedPairs]) -> tuple[Counted, Array]:
        """The copula of each pair in each channel, and which of them are usable."""
        counted = matched_copulas(batches, self.scorer.bins, self.scorer.symmetric)
        n_rows = counted.n_rows
        moves = n_rows - longest_tie(counted.ties).max(axis=-1)
        return counted, (n_rows >= MIN_ROWS) & (moves >= np.minimum(self.least_moves, n_rows / 4))


def listed_masses(series: Aligned, i: Array, j: Array, bins: int) -> Floats:
    """The `matched_copulas` of ``series[i]`` with ``series[j]``; NaN where the rows are too few."""

    def masses(batches: Iterable[RankedPairs]) -> Floats:
        counted = matched_copulas(batches, bins)
        return np.where(counted.n_rows[..., None, None] < MIN_ROWS, np.nan, counted.masses)

    if not len(i):
        return np.empty((0, series.codes.shape[1], bins, bins))
    return map_pairs(masses, series, series, i, j)


def mean_masses(series: Prepared, i: Array, j: Array, bins: int) -> Floats:
    """The `listed_masses` of prepared series, averaged over the channels that have any."""
    if not len(i):
        return np.empty((0, bins, bins))
    series, x, y = series.paired(i, j)
    masses = listed_masses(align(series), x, y, bins)
    return np.ma.masked_invalid(masses).mean(axis=1).filled(np.nan)


def matched_copulas(batches: Iterable[RankedPairs], bins: int, either_way: bool = False) -> Counted:
    """The ``(pairs, channels)`` copulas of each channel of x with the same channel of y."""
    blocks = [
        block_copulas(x.swapaxes(0, 1), y.swapaxes(0, 1), np.c_[i, j], bins, either_way)
        for x, y, i, j in batches
    ]
    parts = ([part.swapaxes(0, 1) for part in each] for each in zip(*blocks, strict=True))
    return Counted(*map(np.concatenate, parts))


def _scatter(values: Array, usable: Array) -> Array:
    result = np.full(usable.shape, np.nan if values.dtype.kind == "f" else 0, values.dtype)
    result[usable] = values
    return result
