"""Series of similar length, ranked together, as the views consume them."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from .._types import Array, Floats
from ..data._ranks import rank_codes, trimmed, twice_ranks
from ..data._stored import Stored, derived


class Batch:
    """``(series, channels, rows)`` values, padded with NaN, with `twice_ranks`.

    ``kept`` is a ``(series, rows)`` mask. It chooses the rows at which a copula's observations
    *start*, so a half or a resample of a series keeps its lags intact. ``places`` are the values'
    ranks in the whole collection, if any view needs them.
    """

    def __init__(
        self, values: Floats, kept: Array | None = None, places: Array | None = None
    ) -> None:
        self.values = values
        self.kept = kept
        self.places = places
        self.ranks, self._repeats = twice_ranks(rank_codes(values))

    @cached_property
    def present(self) -> Array:
        """The number of values in each series."""
        return np.count_nonzero(self.ranks >= 0, axis=(1, 2))

    @cached_property
    def lengths(self) -> Array:
        """The rows of each series, less its padding."""
        return self.values.shape[2] - (self.ranks.max(axis=1)[:, ::-1] >= 0).argmax(axis=1)

    @cached_property
    def reach(self) -> int:
        """The longest lag that every series has."""
        return reach(self.lengths.min())

    def kept_mask(self) -> Array:
        """``kept``, or else every row."""
        return np.ones(self.values.shape[::2], bool) if self.kept is None else self.kept

    def kept_values(self) -> Floats:
        """The values, with NaN in the rows that are not kept."""
        return (
            self.values if self.kept is None else np.where(self.kept[:, None], self.values, np.nan)
        )

    def tie_shares(self) -> Floats:
        """For each series, the share of values that repeat their channel's commonest."""
        return self._repeats.sum(axis=1) / self.present

    def fingerprints(self) -> Array:
        """A hash of each series' ranks: an order that ignores names, position and scale."""
        _, channels, rows = self.ranks.shape
        place = (
            np.arange(rows, dtype=np.uint64) * channels
            + np.arange(channels, dtype=np.uint64)[:, None]
        )
        mixed = (place + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
        mixed *= mixed
        codes = self.ranks + 1 if self.places is None else self.ranks + (self.places + np.int64(2))
        return np.einsum("sct,ct->s", codes, mixed, dtype=np.uint64, casting="unsafe")


def reach(length: int) -> int:
    """The longest lag, a power of two, that leaves two successive changes to compare twice."""
    return 2 ** max(int(length - 2).bit_length() - 2, 0)


def all_trimmed(values: Sequence[Floats]) -> tuple[Sequence[Floats], Array]:
    """Each series `trimmed`, and its rows. Those that are not in memory stay so."""
    if not isinstance(values, Stored):
        series = [trimmed(one) for one in values]
        return series, np.array([one.shape[1] for one in series])
    rows = np.array([trimmed(one).shape[1] for one in values])
    return derived(values, [trimmed] * len(rows), len(values[0]), rows), rows


def padded(series: Sequence[Floats]) -> Floats:
    """Stack series of any lengths, padded with NaN."""
    series = list(series)
    table = np.full((len(series), len(series[0]), max(one.shape[1] for one in series)), np.nan)
    for slot, one in zip(table, series, strict=True):
        slot[:, : one.shape[1]] = one
    return table


def similar_lengths(lengths: Array, cost: Array) -> Iterator[Array]:
    """Groups of positions whose lengths are within a factor of two, with a total cost near 1."""
    octaves = np.log2(lengths - 2).astype(int)
    for octave in np.unique(octaves):
        members = np.flatnonzero(octaves == octave)
        count = int(cost[members].sum()) + 1
        count += count % 2 * (count > 1)  # An odd one would leave a core idle.
        yield from np.array_split(members, min(len(members), count))
