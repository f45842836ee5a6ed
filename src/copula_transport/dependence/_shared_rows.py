"""A pair is joined on its shared dates, then turned into changes, then ranked.

In that order, a change never spans different periods in the two series, and no third series
affects the result. A date is shared when both series have a value on it in some channel. A gap
in only some channels stays in place, as the code -1.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._errors import listing
from .._types import Array, Floats
from ..copulas._ranks import MISSING, rank_codes
from ..panel._changes import changes
from ..panel._panel import MIN_ROWS, Panel


class Aligned(NamedTuple):
    """Series on the union of their dates, each sorted once; slices of it go to the tiles."""

    levels: Floats  # (series, channels, dates), with no dates if no changes are taken
    codes: Array  # (series, channels, dates): of the changes on each series' own dates
    present: Array  # (series, dates)
    calendar: Array  # (series,): equal for series with the same dates


def align(panel: Panel, kind: str) -> Aligned:
    """Prepare a panel of levels, from `plan_changes`, for `shared_codes`."""
    levels = panel.joined()[1]
    present = np.asarray(~np.isnan(levels).all(axis=1))
    codes = np.full(levels.shape, MISSING, np.int32)
    calendars: dict[bytes, int] = {}
    calendar = np.array([calendars.setdefault(own.tobytes(), len(calendars)) for own in present])
    for own_codes, own_levels, own in zip(codes, levels, present, strict=True):
        dates = np.flatnonzero(own)
        own_codes[:, _ends(dates, kind)] = rank_codes(changes(own_levels[:, dates], kind))
    return Aligned(levels[..., :0].copy() if kind == "none" else levels, codes, present, calendar)


def shared_codes(x: Aligned, y: Aligned, kind: str) -> Iterator[tuple[Array, Array, Array, Array]]:
    """For each pair of calendars: the positions in x and in y, and their codes on shared dates.

    Codes have the shape ``(series, channels, rows)``.
    """
    y_groups = _groups(y)
    for i in _groups(x):
        for j in y_groups:
            dates = np.flatnonzero(x.present[i[0]] & y.present[j[0]])
            yield i, j, _codes_on(x, i, dates, kind), _codes_on(y, j, dates, kind)


def pair_codes(panel: Panel, i: int, j: int, kind: str) -> tuple[Array, Array]:
    """The ``(channels, rows)`` rank codes of two series on their shared dates; -1 is missing.

    ``panel`` and ``kind`` come from `plan_changes`. Only the order of the codes has a meaning.
    """
    both = align(panel.take([i, j]), kind)
    dates = np.flatnonzero(both.present.all(axis=0))
    x, y = (_codes_on(both, np.array([side]), dates, kind)[0] for side in range(2))
    return x, y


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


def _groups(block: Aligned) -> list[Array]:
    return [np.flatnonzero(block.calendar == calendar) for calendar in np.unique(block.calendar)]


def _ends(dates: Array, kind: str) -> Array:
    return dates if kind == "none" else dates[1:]


def _codes_on(block: Aligned, members: Array, dates: Array, kind: str) -> Array:
    own = block.present[members[0]]
    # The series' own changes still hold unless the other one skips a date in between.
    if kind == "none" or len(dates) < 2 or own[dates[0] : dates[-1] + 1].sum() == len(dates):
        return block.codes[members].take(_ends(dates, kind), axis=2)
    return rank_codes(changes(block.levels[members].take(dates, axis=2), kind))
