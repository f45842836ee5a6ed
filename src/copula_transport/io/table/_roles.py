"""Which columns are values, and which only look it: clocks, counters, classes and constants."""

import numpy as np
import pandas as pd

from ..._errors import InputError, listing
from ..._types import Array, Floats
from ...data._collection import MIN_ROWS
from .._part import NoTable
from ._dates import numbers_as_dates
from ._hints import named
from ._keys import Keys, joint_codes
from ._names import has_failed
from ._table import Axis, Column, Table

_TIMES = ("date", "time", "clock", "counter", "tally")
_EMPTY, _FAILED = "empty", "an error in place of data"
_KEEP = " (--value-column keeps it)"
_SAMPLE = 2_000


def value_columns(table: Table, spare: list[Column], keys: Keys) -> list[Column]:
    """The columns of measurements. The others enter the schema, and are noted with the reason."""
    given = table.schema.value_column
    if given is None or given == ("*",):
        reasons = {column: _unreadable(table, column, keys) for column in spare}
    else:
        wanted = set(table.find(given, spare))
        reasons = {c: "" if c in wanted else "not among the value columns" for c in spare}
    if given is None:
        reasons |= _doubts(table, [column for column in spare if not reasons[column]], keys)
    for reason in dict.fromkeys(filter(None, reasons.values())):
        columns = [column for column in spare if reasons[column] == reason]
        titles = [c.title + f" ({c.text(0)[:60]!r})" * (reason == _FAILED) for c in columns[:99]]
        more = f" and {len(columns) - 99} more" if len(columns) > 99 else ""
        table.notes.add("skipped", f"Skipped column {', '.join(titles)}{more}: {reason}.")
    values = [column for column in spare if not reasons[column]]
    if all(column.empty.all() for column in values):
        raise NoTable(f"None of its columns ({listing(c.name for c in table.columns)}) has values.")
    # What is empty or has failed today may hold data tomorrow.
    lasting = [column for column in spare if reasons[column] not in ("", _EMPTY, _FAILED)]
    table.settle(skip_column=[*skipped_columns(table), *lasting])
    return values if given in (None, ("*",)) else table.find(given, spare)


def skipped_columns(table: Table) -> list[Column]:
    """The columns to skip. One that this file lacks needs no skipping."""
    found: list[Column] = []
    for name in table.schema.skip_column or ():
        try:
            found += table.find([name])
        except InputError:
            table.notes.add("skipped", f"There is no column {name!r} to skip.")
    return found


def still_columns(table: Table, columns: list[Column]) -> list[Column]:
    """Those of a settled table's columns that are empty, or constant within each series."""
    if not columns:
        return []
    owner = joint_codes(table.find(table.schema.series_column), len(table))[0]
    return [column for column in columns if column.empty.all() or _constant_within(column, owner)]


def _unreadable(table: Table, column: Column, keys: Keys) -> str:
    if has_failed(column):
        return _FAILED
    if column.empty.all():
        # In a wide table, an empty series is still a series, which the jobs will name.
        return _EMPTY * (any(keys) or not column.name or named(column.name, "remark", *_TIMES))
    numbers = table.holds_numbers(column)
    return "" if numbers else "not numbers (--series-column makes a column name the series)"


def _doubts(table: Table, columns: list[Column], keys: Keys) -> dict[Column, str]:
    """Why some columns of numbers are no measurements. A table always keeps one."""
    if len(columns) < 2 or table.schema.layout == "rows":
        return {c: "row numbers" for c in columns[:1] if columns[1:] and _is_index(c, table)}
    owner = joint_codes(keys.series, len(table))[0] if any(keys) else None
    first = joint_codes([*keys.series, *keys.channels], len(table))[0] == 0
    rows = np.flatnonzero(first)[:_SAMPLE]
    reasons = {}
    for column in columns:
        if _is_index(column, table):
            reasons[column] = "row numbers"
        elif named(column.name, "label") and len(column.coded[1]) < 100:
            reasons[column] = "classes, not measurements" + _KEEP
        elif owner is not None and _constant_within(column, owner):
            reasons[column] = "constant within each series"
    rest = [column for column in columns if column not in reasons]
    clocks = [c for c in rest if _is_clock(c.name, table.floats(c, rows), table.axis, rows)]
    if len(clocks) == len(rest):
        clocks = [column for column in clocks[:-1] if named(column.name, *_TIMES)]
    reasons |= dict.fromkeys(clocks, "a clock or a counter" + _KEEP)
    plain = [column for column in rest if named(column.name, "value") and column not in clocks]
    if keys.channels and len(plain) == 1:
        return dict.fromkeys(set(rest) - set(plain), "not the value" + _KEEP) | reasons
    return reasons


def _is_clock(name: str, values: Floats, axis: Axis | None, rows: Array) -> bool:
    """Whether one series' values only count its rows or keep its time.

    A running total also rises, so without a telling name the steps must be exact.
    """
    rows, values = rows[np.isfinite(values)], values[np.isfinite(values)]
    steps = np.diff(values)
    if len(steps) > 9 and 0.1 < (steps < 0).mean() < 0.9 and not named(name, *_TIMES):
        return False
    whole = bool((values % 1 == 0).all())
    moves, timely = steps[steps != 0], named(name, "date", "time", "clock")
    hinted = timely or named(name, "counter", "tally")
    if len(values) < (MIN_ROWS if hinted else 20):
        return False
    usual = np.sort(moves)[len(moves) // 2] if len(moves) > 3 else 1
    regular = np.isclose(steps, usual, rtol=1e-3 * timely, atol=0)
    # Under such a name it may rest between ticks and wrap around, but a flag does that too.
    if hinted and (np.ptp(values) > 1 or steps.all() or (steps >= 0).all()):
        regular = (regular | (steps == -np.ptp(values)))[steps != 0]
    if (whole or timely) and regular.sum() >= (0.8 if hinted else 0.97) * len(regular):
        return True
    if len(moves) < 4 or (moves * usual < 0).any() or axis is None:
        return timely and len(moves) > 3 and bool((moves * usual > 0).all())
    dates = numbers_as_dates(pd.Index(values), "1899-12-30")
    own = _elapsed(dates[0] if dates else pd.Index(values))
    elapsed = _elapsed(axis.times[axis.codes[rows]])
    slope = own[-1] / (elapsed[-1] or np.inf)
    in_unit = axis.times.dtype.kind != "i" and np.isclose(slope, [1, 1e3, 1e6, 1e9], 0.01).any()
    return bool(np.ptp(own - slope * elapsed) < (0.03 if in_unit else 0.005 * timely) * np.ptp(own))


def _elapsed(times: pd.Index) -> Floats:
    since = times - times[0]
    return np.asarray(since.total_seconds() if since.dtype.kind == "m" else since, float)


def _constant_within(column: Column, owner: Array) -> bool:
    cells = column.numbers if column.typed == "f" else column.coded[0]
    last = np.empty(owner.max() + 1)
    last[owner] = cells
    return np.array_equal(cells, last[owner], equal_nan=True)


def _is_index(column: Column, table: Table) -> bool:
    """Row numbers as pandas and R write them, perhaps of a table that was filtered or sorted."""
    unnamed = not column.name or column.name.startswith("Unnamed: ")
    hinted = unnamed or named(column.name, "counter") or column.name.lower() in ("id", "#")
    if table.names_row is None or not hinted or not all(text.isdigit() for text in column.texts):
        return False
    counting = column.texts == [str(int(column.texts[0]) + i) for i in range(len(table))]
    return counting or (unnamed and column.position == 0)


def class_column(table: Table, columns: list[Column]) -> list[Column]:
    """The first or last column of a row per series, if it holds classes and not a sample."""
    middle = columns[1:-1][:: max(len(columns) // 5, 1)]
    for column in [columns[0], columns[-1]] if middle else []:
        count = len(column.coded[1])
        constant = count < 2 and (table.schema.layout != "rows" or column.texts == ["0"])
        if constant or column.empty.any() or _is_index(column, table):
            continue
        whole = not (table.floats(column) % 1).any()
        fractions = all(np.nansum(table.floats(each) % 1) for each in middle)
        few = 2 * count <= min(len(each.coded[1]) for each in middle)
        words = named(column.name, "label") or not table.holds_numbers(column)
        if words or (whole and (fractions or (few and count > 1))):
            return [column]
    return []
