"""A pair is joined on its shared dates, then turned into changes, then ranked.

In that order, a change never spans different periods in the two series, and no third series
affects the result. A date is shared when both series have a value on it in some channel. A gap
in only some channels stays in place, as the code -1.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._errors import listing
from .._jit import kernel
from .._types import Array, Floats
from ..copulas._ranks import MISSING, kept_rows, rank_codes
from ..data._collection import MIN_ROWS
from ..data._panel import Panel
from ..prepare._changes import changes

SECONDS_PER_JOINED_VALUE = 5e-8
# So many pairs with the same two calendars are worth joining as a block, each series once.
_LEAST_BLOCK = 24
_VALUES_AT_ONCE = 2**16


class Aligned(NamedTuple):
    """Series on the union of their dates, each sorted once; slices of it go to the tiles."""

    levels: Floats  # (series, channels, dates), with no dates if no changes are taken
    codes: Array  # (series, channels, dates): of the changes on each series' own dates
    present: Array  # (series, dates)
    calendar: Array  # (series,): equal for series with the same dates


class Joined(NamedTuple):
    """Pairs ``x[i]`` with ``y[j]``, as ``(series, channels, rows)`` codes on their shared dates."""

    x: Array
    y: Array
    i: Array
    j: Array


def one_pair(x: Array, y: Array) -> Joined:
    """A batch of two series' ``(channels, rows)`` codes."""
    return Joined(x[None], y[None], np.zeros(1, int), np.zeros(1, int))


def align(panel: Panel, kind: str) -> Aligned:
    """Prepare a panel of levels, from `plan_changes`, for `shared_codes`."""
    return align_table(panel.joined()[1], kind)


def align_table(levels: Floats, kind: str) -> Aligned:
    """`align` for ``(series, channels, dates)`` levels."""
    present = np.asarray(~np.isnan(levels).all(axis=1))
    codes = np.full(levels.shape, MISSING, np.int32)
    calendar = _calendars(present)
    for members in _groups(calendar):
        dates = np.flatnonzero(present[members[0]])
        for some in chunks(members, levels[0].size):
            steps = changes(levels[some].take(dates, axis=2), kind)
            codes[some[:, None], :, dates[kind != "none" :]] = rank_codes(steps).swapaxes(1, 2)
    return Aligned(levels[..., :0].copy() if kind == "none" else levels, codes, present, calendar)


def shared_codes(
    x: Aligned, y: Aligned, i: Array, j: Array, kind: str, *, padded: bool = True
) -> Iterator[tuple[Array, Joined]]:
    """Join ``x[i]`` with ``y[j]`` in batches; yield each after the places of its pairs in ``i``.

    Unless ``padded`` with missing rows, the pairs of a batch have equally many dates.
    """
    kinds = x.calendar[i] * (y.calendar.max() + 1) + y.calendar[j]
    _, kinds, counts = np.unique(kinds, return_inverse=True, return_counts=True)
    in_block = counts[kinds] >= min(_LEAST_BLOCK, len(i))
    for pairs in _groups(kinds, np.flatnonzero(in_block)):
        (left, a), (right, b) = (np.unique(side[pairs], return_inverse=True) for side in (i, j))
        shared = x.present[left[:1]] & y.present[right[:1]]
        codes = _codes_on(x, left, shared, kind), _codes_on(y, right, shared, kind)
        yield pairs, Joined(*codes, a, b)
    rest = np.flatnonzero(~in_block)
    n_dates = np.zeros(len(i), int)
    n_dates[rest] = [np.count_nonzero(x.present[i[k]] & y.present[j[k]]) for k in rest]
    # Padded batches go by length too, so that `gapless_parts` has few lengths to part them by.
    by_length = _groups(n_dates, rest)
    for alike in [np.concatenate(by_length)] if padded and by_length else by_length:
        for pairs in chunks(alike, x.codes[0].size):
            shared, each = x.present[i[pairs]] & y.present[j[pairs]], np.arange(len(pairs))
            codes = _codes_on(x, i[pairs], shared, kind), _codes_on(y, j[pairs], shared, kind)
            yield pairs, Joined(*codes, each, each)


def gapless_parts(batch: Joined) -> Iterator[tuple[Array, Joined]]:
    """A batch of `shared_codes` in parts, each pair cut to the rows that have every channel."""
    sides = []
    for codes in batch[:2]:
        present = complete(codes)
        sides.append(Aligned(np.empty(0), codes, present, _calendars(present)))
    return shared_codes(sides[0], sides[1], batch.i, batch.j, "none", padded=False)


def pair_codes(panel: Panel, i: int, j: int, kind: str) -> tuple[Array, Array]:
    """The ``(channels, rows)`` rank codes of two series on their shared dates; -1 is missing.

    ``panel`` and ``kind`` come from `plan_changes`. Only the order of the codes has a meaning.
    """
    both = align(panel.take([i, j]), kind)
    x, y = _codes_on(both, np.arange(2), both.present[:1] & both.present[1:], kind)
    return x, y


def complete(codes: Array) -> Array:
    """Which rows of ``(..., channels, rows)`` codes have every channel."""
    return np.all(codes != MISSING, axis=-2)


def joining_seconds(*blocks: Aligned) -> float:
    """The rough cost of joining a pair, given how many of the calendars differ."""
    calendars = np.concatenate([block.calendar for block in blocks])
    apart = 1 - ((np.bincount(calendars) / len(calendars)) ** 2).sum()
    return apart * SECONDS_PER_JOINED_VALUE * blocks[0].codes[0].size


def pair_fault(panel: Panel, i: int, j: int, channel: int | None, n_rows: int) -> str:
    """Say why a pair cannot be scored: too few shared rows, or else no variation on them."""
    pair = f"Series {listing([panel.names[i]])} and {listing([panel.names[j]])}"
    named = channel is not None and len(panel.channels) > 1
    place = f" in channel {listing([panel.channels[channel or 0]])}" if named else ""
    if i == j:
        fault = "too few" if n_rows < MIN_ROWS else "constant"
        return f"Series {listing([panel.names[i]])} has {n_rows} rows{place}, which are {fault}."
    if n_rows < MIN_ROWS:
        zones = {str(getattr(panel.time(side), "tz", None)) for side in (i, j)}
        hint = " Their time zones differ; for daily data, drop both with tz_localize(None)."
        fault = f"{pair} share {n_rows} rows{place}, and at least {MIN_ROWS} are needed."
        return fault + hint * (len(zones) > 1)
    return f"{pair} share {n_rows} rows{place}, on which one of them is constant."


def _calendars(present: Array) -> Array:
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(own.tobytes(), len(numbers)) for own in present])


def _groups(keys: Array, positions: Array | None = None) -> list[Array]:
    """The positions, by default all, that hold each key."""
    positions = np.arange(len(keys)) if positions is None else positions
    ordered = positions[np.argsort(keys[positions], kind="stable")]
    return np.split(ordered, np.flatnonzero(np.diff(keys[ordered])) + 1) if len(ordered) else []


def chunks(positions: Array, values_each: int) -> list[Array]:
    """The positions, a few at a time, so that their values stay in the cache."""
    step = max(1, _VALUES_AT_ONCE // max(values_each, 1))
    return [positions[start : start + step] for start in range(0, len(positions), step)]


def _codes_on(block: Aligned, members: Array, shared: Array, kind: str) -> Array:
    """The members' codes on the dates of ``shared``: one mask for each, or one for all."""
    shared = np.broadcast_to(shared, (len(members), shared.shape[1]))
    if kind == "none":
        return kept_rows(block.codes[members], shared)
    ends, holed = _ends_and_holes(block.present[members], shared.copy())
    codes = kept_rows(block.codes[members], ends)
    # A series' own changes still hold unless the other one skips a date in between.
    if holed.any():
        levels = kept_rows(block.levels[members[holed]], shared[holed], np.nan)
        anew = rank_codes(changes(levels, kind))
        codes[holed, :, : anew.shape[2]] = anew
    return codes


@kernel
def _ends_and_holes(own: Array, shared: Array) -> tuple[Array, Array]:
    """Clear the first shared date, where no change ends; and find own dates between shared ones."""
    holed = np.zeros(len(own), np.bool_)
    for s in range(len(own)):
        first, last = 0, own.shape[1] - 1
        while first <= last and not shared[s, first]:
            first += 1
        while first <= last and not shared[s, last]:
            last -= 1
        if first <= last:
            holed[s] = (own[s, first:last] != shared[s, first:last]).any()
            shared[s, first] = False
    return shared, holed
