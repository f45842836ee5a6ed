"""A pair is joined on its shared dates, then turned into changes, then ranked.

In that order, a change never spans different periods in the two series, and no third series
affects the result. A date is shared when both series have a value on it in some channel. A gap
in only some channels stays in place, as the code -1.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from .._chunks import chunks
from .._jit import plain
from .._types import Array, Floats
from ..data._ranks import MISSING, kept_rows, known_rows, rank_codes
from ..prepare._changes import changes, rows_lost
from ..prepare._holidays import beyond_chance, standstills
from ..prepare._recipe import Prepared
from ._spans import merge, spanning, spanning_changes

SECONDS_PER_JOINED_VALUE = 3e-8
# So many pairs with the same two calendars are worth joining as a block, each series once.
_LEAST_BLOCK = 24


class RankedPairs(NamedTuple):
    """Pairs ``x[i]`` with ``y[j]``, as ``(series, channels, rows)`` codes on their shared dates."""

    x: Array
    y: Array
    i: Array
    j: Array

    @classmethod
    def matched(cls, x: Array, y: Array) -> "RankedPairs":
        """Each of ``x`` with the same one of ``y``."""
        return cls(x, y, np.arange(len(x)), np.arange(len(x)))

    @property
    def lengths(self) -> Array:
        """The rows of each pair, if it is gapless."""
        return known_rows(self.x[:, 0])[self.i]

    def only(self, wanted: Array) -> "RankedPairs":
        """Some of the pairs, without the series that they do not need."""
        if wanted.all():
            return self
        (left, i), (right, j) = _distinct(self.i[wanted]), _distinct(self.j[wanted])
        return RankedPairs(self.x[left], self.y[right], i, j)


class Aligned(NamedTuple):
    """Series on the union of their dates, each sorted once; slices of it go to the tiles."""

    codes: Array  # (series, channels, dates): of the changes on each series' own dates
    present: Array  # (series, dates)
    calendar: Array  # (series,): equal for series with the same dates
    kinds: Array  # (series, channels): the changes that were taken
    levels: Floats  # (series, channels, dates), with no dates if no changes are taken
    ordered: Floats  # (series, channels, dates): the changes, sorted; likewise
    largest: Floats  # (series, channels, 1): the size of the largest level
    still: Array  # (series, dates): where no channel moved; likewise
    stillness: Floats  # (series, 2): the log chance of that, and the holidays already dropped

    def cut(self, some: slice) -> "Aligned":
        """Some of the series."""
        return Aligned(*(part[some] for part in self))


def align(series: Prepared) -> Aligned:
    """Rank each series on its own dates."""
    table = series.panel.joined()[1]
    if series.recipe.sorted_rows:  # Any order without a trend will do.
        table = table[..., np.random.default_rng(0).permutation(table.shape[2])]
    aligned = align_table(table, series.kinds)
    if not (series.recipe.cleans and series.kinds.any()):
        return aligned
    still, stillness = standstills(table, series.kinds, len(series.recipe.holidays))
    return aligned._replace(still=still, stillness=stillness)


def align_table(levels: Floats, kinds: Array) -> Aligned:
    """`align` for ``(series, channels, dates)`` levels."""
    present = np.asarray(~np.isnan(levels).all(axis=1))
    codes = np.full(levels.shape, MISSING, np.int32)
    calendar, held = _numbered(present), levels if kinds.any() else levels[..., :0].copy()
    ordered = np.full(held.shape, np.nan)
    for members in _groups(calendar):
        dates = np.flatnonzero(present[members[0]])
        for some in chunks(members, levels[0].size):
            moves = changes(levels[some].take(dates, axis=2), kinds[some])
            codes[some[:, None], :, dates] = rank_codes(moves).swapaxes(1, 2)
            if ordered.size:
                ordered[some, :, : len(dates)] = np.sort(moves)
    stillness = np.empty((len(kinds), 0))
    largest = np.fmax.reduce(np.abs(held), axis=2, keepdims=True, initial=0)
    return Aligned(
        codes, present, calendar, kinds, held, ordered, largest, present[:, :0], stillness
    )


def map_pairs(
    function: Callable[[Iterable[RankedPairs]], Array], x: Aligned, y: Aligned, i: Array, j: Array
) -> Array:
    """The rows that ``function`` gives for batches of the pairs ``x[i]``, ``y[j]``, in that order.

    The shorter pairs of a batch are padded at the end with missing rows.
    """
    places: list[Array] = []

    def batches() -> Iterator[RankedPairs]:
        for pairs, batch in _joined(x, y, i, j):
            places.append(pairs)
            yield batch

    return function(batches())[np.argsort(np.concatenate(places))]


def without_gaps(function: Callable[[RankedPairs], Array], batches: Iterable[RankedPairs]) -> Array:
    """The rows that ``function`` gives once each pair keeps only its rows with every channel."""

    def each(parts: Iterable[RankedPairs]) -> Array:
        return np.concatenate([*map(function, parts)])

    def closed_up(batch: RankedPairs) -> Array:
        x, y, i, j = batch
        left, right = _complete(x), _complete(y)
        # With one channel, the join has as a rule dropped every gap, and left only padding.
        padded = x.shape[1] == 1 and (left[:, :-1] >= left[:, 1:]).all()
        if padded and np.array_equal(left[i], right[j]):
            return function(batch)
        return map_pairs(each, _as_aligned(x, left), _as_aligned(y, right), i, j)

    return np.concatenate([*map(closed_up, batches)])


def by_length(function: Callable[[RankedPairs], Array], batch: RankedPairs) -> Array:
    """The rows that a function which allows no padding gives for a gapless batch."""
    lengths, found = batch.lengths, []
    for n in np.unique(lengths):
        x, y, i, j = batch.only(lengths == n)
        found.append(function(RankedPairs(plain(x[..., :n]), plain(y[..., :n]), i, j)))
    return np.concatenate(found)[np.argsort(np.argsort(lengths, kind="stable"))]


def one_pair(series: Prepared, *, gapless: bool = False) -> RankedPairs:
    """The first series with the second."""
    both, first = align(series), np.zeros(1, int)
    lost, own = int(rows_lost(both.kinds).max()), _own_holidays(both, both, first, first + 1)
    x, y = _codes_on(both, np.arange(2), _shared(both, both, first, first + 1, own), lost)[:, None]
    if gapless:
        kept = _complete(x[0]) & _complete(y[0])
        x, y = x[..., kept], y[..., kept]
    return RankedPairs(x, y, first, first)


def joining_seconds(*blocks: Aligned) -> float:
    """The rough cost of joining a pair, given how many of the calendars differ."""
    calendars = np.concatenate([block.calendar for block in blocks])
    apart = 1 - ((np.bincount(calendars) / len(calendars)) ** 2).sum()
    return apart * SECONDS_PER_JOINED_VALUE * blocks[0].codes[0].size


def _joined(x: Aligned, y: Aligned, i: Array, j: Array) -> Iterator[tuple[Array, RankedPairs]]:
    """Join ``x[i]`` with ``y[j]`` in batches; yield each after the places of its pairs in ``i``."""
    lost = np.maximum(rows_lost(x.kinds)[i], rows_lost(y.kinds)[j])
    keys = (x.calendar[i] * (y.calendar.max() + 1) + y.calendar[j]) * (lost.max() + 1) + lost
    _, keys, counts = np.unique(keys, return_inverse=True, return_counts=True)
    own = _own_holidays(x, y, i, j)
    in_block = (counts[keys] >= min(_LEAST_BLOCK, len(i))) & ~own
    for pairs in _groups(keys, np.flatnonzero(in_block)):
        (left, a), (right, b) = _distinct(i[pairs]), _distinct(j[pairs])
        rows = x.present[left[:1]] & y.present[right[:1]], lost[pairs[0]]
        yield pairs, RankedPairs(_codes_on(x, left, *rows), _codes_on(y, right, *rows), a, b)
    n_dates = np.zeros(len(i), int)
    for rest in _groups(lost, np.flatnonzero(~in_block)):
        for pairs in chunks(rest, x.present.shape[1]):
            n_dates[pairs] = _shared(x, y, i[pairs], j[pairs], own[pairs]).sum(1, np.int32)
        # Pairs of like lengths need little padding.
        for pairs in chunks(rest[np.argsort(n_dates[rest], kind="stable")], x.codes[0].size):
            rows = _shared(x, y, i[pairs], j[pairs], own[pairs]), lost[pairs[0]]
            codes = _codes_on(x, i[pairs], *rows), _codes_on(y, j[pairs], *rows)
            yield pairs, RankedPairs.matched(*codes)


def _own_holidays(x: Aligned, y: Aligned, i: Array, j: Array) -> Array:
    """Which pairs, taken alone, would drop as holidays some rows on which others did move."""
    if not (x.still.any() and y.still.any()):
        return np.zeros(len(i), bool)

    def both(left: Array, right: Array) -> Array:
        return np.bitwise_count(np.packbits(left, 1)[i] & np.packbits(right, 1)[j]).sum(1, int)

    count, dropped = both(x.still, y.still), x.stillness[i, 1]
    chance = np.exp(x.stillness[i, 0] + y.stillness[j, 0])
    found = beyond_chance(count + dropped, (both(x.present, y.present) - 1 + dropped) * chance)
    return found & (count > 0)


def _shared(x: Aligned, y: Aligned, i: Array, j: Array, own_holidays: Array) -> Array:
    shared = x.present[i] & y.present[j]
    if own_holidays.any():
        shared[own_holidays] &= ~(x.still[i[own_holidays]] & y.still[j[own_holidays]])
    return shared


def _as_aligned(codes: Array, present: Array) -> Aligned:
    kinds = np.zeros(codes.shape[:2], np.int8)
    return Aligned(codes, present, _numbered(present), kinds, *[present[:, :0]] * 5)


def _complete(codes: Array) -> Array:
    return np.all(codes != MISSING, axis=-2)


def _numbered(masks: Array) -> Array:
    """A number for each row, which equal rows share."""
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(own.tobytes(), len(numbers)) for own in masks])


def _distinct(positions: Array) -> tuple[Array, Array]:
    """``np.unique`` with its inverse, by counting."""
    used = np.bincount(positions) > 0
    return np.flatnonzero(used), (used.cumsum() - 1)[positions]


def _groups(keys: Array, positions: Array | None = None) -> list[Array]:
    """The positions, by default all, that hold each key."""
    positions = np.arange(len(keys)) if positions is None else positions
    ordered = positions[np.argsort(keys[positions], kind="stable")]
    return np.split(ordered, np.flatnonzero(np.diff(keys[ordered])) + 1) if len(ordered) else []


def _codes_on(block: Aligned, members: Array, shared: Array, lost: int) -> Array:
    """The members' codes on the dates of ``shared``, less the first ``lost`` of them.

    There is one mask for each member, or one for all.
    """
    if shared.all():
        return np.ascontiguousarray(block.codes[members, :, lost:])
    shared = np.broadcast_to(shared, (len(members), shared.shape[1]))
    codes = kept_rows(block.codes[members], shared)
    if block.kinds[members].any():
        rows, dates = spanning(block.present[members], plain(shared), lost)
        if rows.size:
            moves = spanning_changes(block.levels, block.largest, block.kinds, members, dates)
            merge(codes, rows, moves, block.ordered, members)
    return np.ascontiguousarray(codes[..., lost:])
