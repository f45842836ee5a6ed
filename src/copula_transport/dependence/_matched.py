"""The TDC of many pairs of series, channel by matched channel, on the grid."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._types import Array, Floats
from ..copulas._checkerboard import bin_classes, count_pair
from ..copulas._ties import tie_pattern
from ..panel._panel import MIN_ROWS
from ._null_level import null_levels
from ._scorer import Scorer, Scores

# Codes of shape (series, channels, rows) for x and for y, and the positions to pair in each.
Batch = tuple[Array, Array, Array, Array]


class Measured(NamedTuple):
    """Arrays of shape ``(pairs, parts)``. A part that cannot be scored has the value NaN."""

    scores: Scores
    n_rows: Array


class _Margin(NamedTuple):
    classes: Array
    spread: Floats
    ties: bytes
    order: tuple[bytes, bytes]


@dataclass(frozen=True)
class Matched:
    """Scores each channel of x against the same channel of y: one part per channel."""

    scorer: Scorer

    def seconds(self, n_channels: int, n_rows: int) -> float:
        """The rough cost of one pair."""
        return n_channels * (self.scorer.seconds + 3e-9 * n_rows)

    def measure(self, batches: Iterable[Batch]) -> Measured:
        """Score the pairs of all batches, in order."""
        margins, ties, usable = self._observe(batches)
        masses = np.empty((len(margins), self.scorer.bins, self.scorer.bins))
        for (x, y), mass in zip(margins, masses, strict=True):
            count_pair(x.classes, x.spread, y.classes, y.spread, mass)
        found = self.scorer.score(masses, ties[usable, 0], ties[usable, 1])
        scores = Scores(*(_scatter(values, usable) for values in found))
        return Measured(scores, ties[..., 0, 1, -1])

    def null_levels(self, batches: Iterable[Batch]) -> Floats:
        """The mean value of each part under independence."""
        _, ties, usable = self._observe(batches)
        return _scatter(null_levels(self.scorer, ties[usable, 0], ties[usable, 1]), usable)

    def _observe(self, batches: Iterable[Batch]) -> tuple[list[list[_Margin]], Array, Array]:
        """The margins of the usable parts; the ties of every part; and which are usable."""
        bins, symmetric = self.scorer.bins, self.scorer.symmetric
        margins = []
        for x_codes, y_codes, rows, columns in batches:
            n_channels = x_codes.shape[1]
            x_whole, y_whole = _gapless_margins(x_codes, bins), _gapless_margins(y_codes, bins)
            for i, j in zip(rows.tolist(), columns.tolist(), strict=True):
                for channel, (x, y) in enumerate(zip(x_whole[i], y_whole[j], strict=True)):
                    if x is None or y is None:
                        both = np.array([x_codes[i, channel], y_codes[j, channel]])
                        shared = both.compress((both >= 0).all(axis=0), axis=1)
                        x, y = _margin(shared[0], bins), _margin(shared[1], bins)
                    # One orientation for both orders makes the result symmetric to the last bit.
                    margins.append([y, x] if symmetric and y.order < x.order else [x, y])
        packed = b"".join([side.ties for pair in margins for side in pair])
        ties = np.frombuffer(packed, np.int64).reshape(-1, n_channels, 2, 2, bins + 1)
        n_rows = ties[..., 1, -1]
        varies = ties[..., 1, 1] - ties[..., 0, 1] < n_rows
        usable = np.asarray((varies & (n_rows >= MIN_ROWS)).all(axis=-1))
        return [margins[k] for k in np.flatnonzero(usable).tolist()], ties, usable


def _margin(codes: Array, bins: int) -> _Margin:
    classes, spread = bin_classes(codes, bins)
    ties = tie_pattern(codes, bins).tobytes()
    return _Margin(classes, spread, ties, (classes.tobytes(), ties))


def _gapless_margins(codes: Array, bins: int) -> list[list[_Margin | None]]:
    """A channel with no gap has the same ranks in all its pairs, so it is prepared once."""
    return [[None if (row < 0).any() else _margin(row, bins) for row in series] for series in codes]


def _scatter(values: Array, usable: Array) -> Array:
    result = np.full(usable.shape, np.nan if values.dtype.kind == "f" else 0, values.dtype)
    result[usable] = values
    return result
