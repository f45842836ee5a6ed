"""The rows on which a pair is tested: shared, complete, and changes where levels would mislead."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError, LimitError, listing
from .._types import Array
from ..data._collection import MIN_ROWS
from ..data._convert import as_pair, from_series, in_one_order
from ..data._panel import Panel
from ..inter._shared_rows import complete, pair_codes, pair_fault
from ..prepare._changes import plan_changes
from ..prepare._usable import check_usable
from ._memory import wanders

MAX_VALUES = 5_000_000


class Rows(NamedTuple):
    """Rank codes of shape ``(channels, rows)`` with no gaps, and the changes taken."""

    x: Array
    y: Array
    transform: str
    on_grid: bool = False  # One series only counts time, so it has no changes to test.


def matched_rows(x: Any, y: Any, transform: str | None) -> Rows:
    """Prepare two series with the same channels."""
    return _rows(check_usable(as_pair(x, y)), transform)


def unmatched_rows(x: Any, y: Any, transform: str | None) -> Rows:
    """Prepare two series, each with its own channels."""
    x, y = in_one_order(["x", "y"], [x, y])
    sides = [check_usable(from_series([name], [item])) for name, item in (("x", x), ("y", y))]
    widths = [len(side.channels) for side in sides]
    # A panel's series share their channels, so the narrower one repeats its own for the join.
    values = [np.resize(side.values[0], (max(widths), side.lengths[0])) for side in sides]
    panel = Panel(["x", "y"], list(range(max(widths))), values)
    if all(side.times for side in sides):
        panel = replace(panel, times=[side.time(0) for side in sides])
    rows = _rows(panel, transform)
    return rows._replace(x=rows.x[: widths[0]], y=rows.y[: widths[1]])


def varies(codes: Array) -> Array:
    """Whether ``(..., channels, rows)`` codes are long enough, with no constant channel."""
    if codes.shape[-1] < MIN_ROWS:
        return np.zeros(codes.shape[:-2], bool)
    return np.ptp(codes, axis=-1).all(axis=-1)


def kind_of_changes(panel: Panel) -> str:
    """The changes that suit these levels: of logarithms if every value is positive."""
    return "diff" if any((series <= 0).any() for series in panel.values) else "log"


def _rows(panel: Panel, transform: str | None) -> Rows:
    size = len(panel.channels) * int(panel.lengths.max())
    if size > MAX_VALUES:
        raise LimitError(
            f"A test on {size:,} values per series needs about {size * 1e-6:.0f} GB; the limit is "
            f"{MAX_VALUES:,} values. Choose a shorter period or fewer channels."
        )
    levels, kind = plan_changes(panel, transform)
    if transform != "auto":
        return _checked(panel, _joined(levels, kind))
    given = _checked(panel, _joined(panel, "none"))
    if kind == "none":
        if not (wanders(given.x) and wanders(given.y)):
            return given
        levels, kind = plan_changes(panel, kind_of_changes(panel))
    changed = _joined(levels, kind)
    steps = _joined(panel, "diff") if kind == "log" else changed
    if changed.x.shape[1] < MIN_ROWS:
        return given
    moving = all(np.ptp(codes, axis=1).any() for codes in (*changed[:2], *steps[:2]))
    return changed if moving else given._replace(on_grid=True)


def _joined(panel: Panel, kind: str) -> Rows:
    x, y = pair_codes(panel, 0, 1, kind)
    kept = complete(x) & complete(y)
    return Rows(x[:, kept], y[:, kept], kind)


def _checked(panel: Panel, rows: Rows) -> Rows:
    if varies(rows.x) and varies(rows.y):
        return rows
    fault = pair_fault(panel, 0, 1, None, rows.x.shape[1])
    if len(panel.channels) == 1:
        raise InputError(f"{fault} Give series that overlap for longer, and vary there.")
    raise InputError(
        f"{fault} A test uses the rows on which every channel of {listing(panel.names)} is "
        "present; leave out the channels with the most gaps."
    )
