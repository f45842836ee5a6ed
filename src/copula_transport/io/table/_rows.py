"""Which rows under the header are no data: remarks, totals and further tables."""

import numpy as np

from ..._errors import InputError, listing
from ..._types import Array
from ...data._collection import MIN_ROWS
from ...data._schema import option
from .._part import NoTable
from ._dates import is_date
from ._hints import named
from ._numbers import is_missing, is_number
from ._table import Column, Table
from ._times import read_axis


def keep_first_table(table: Table) -> None:
    """Cut off further tables, each under a title and the same header, such as yearly summaries."""
    first, *rest = table.columns
    if not rest or not all(c.typed == "O" and c.name and c.name in c.texts for c in rest):
        return
    again = int(np.all([c.coded[0] == c.texts.index(c.name) for c in rest], axis=0).argmax())
    end = np.flatnonzero(~np.all([c.empty for c in rest], axis=0)[:again]).max(initial=-1) + 1
    if title := next(filter(None, map(first.text, range(end, again))), "")[:60]:
        said = f"Another starts at {title!r}; save it as a file of its own to read it."
        table.notes.add("skipped", f"Read only the first table. {said}")
        table.keep_rows(np.arange(len(table)) < end)


def keep_data_rows(table: Table, time: list[Column]) -> None:
    """Give the rows their times. Remarks and totals are noted; a value without one is an error."""
    table.axis = read_axis(time, table) if time else None
    if table.axis and table.axis.codes.min() >= 0:
        return
    has_number, has_text = np.zeros((2, len(table)), bool)
    for column in table.columns:
        if column in time or not table.holds_numbers(column):
            has_text |= ~column.empty
        elif column.typed == "f":
            has_number |= ~column.empty
        else:
            has_number |= column.where(is_number)
            has_text |= ~column.where(is_missing)
    if table.axis is None:
        rows = np.flatnonzero(has_number)
        keep = np.arange(len(table)) <= rows.max(initial=-1)
        if len(rows) > MIN_ROWS and not table.schema.as_written:
            _drop_totals(table, rows, keep)
    else:
        keep = table.axis.codes >= 0
        last = np.flatnonzero(keep).max(initial=-1)
        for row in np.flatnonzero(~keep & has_number).tolist():
            text = time[0].text(row)
            # Below the data, a word in place of the date starts a total or a remark.
            if row < last or last < 0 or text[:1].isdigit() or is_date(text):
                raise InputError(_no_time(table, time, row))
    if not keep.any():
        raise NoTable("It holds no rows of numbers.")
    if len(skipped := np.flatnonzero(~keep & (has_number | has_text))):
        firsts = [next(filter(None, (c.text(i) for c in table.columns)))[:40] for i in skipped[:3]]
        count = "1 row" if len(skipped) == 1 else f"{len(skipped):,} rows"
        table.notes.add("skipped", f"Skipped {count} of remarks or totals, from {listing(firsts)}.")
    if not keep.all():
        table.keep_rows(keep)


def _drop_totals(table: Table, rows: Array, keep: Array) -> None:
    """Drop the closing rows of an undated table from a total on, or a total that opens it."""
    words = [column for column in table.columns if column.typed == "O"]
    values = np.array([table.floats(c) for c in table.columns if table.holds_numbers(c)])
    known = np.where(np.isfinite(values), values, 0)
    for row in [*rows[MIN_ROWS:][-5:].tolist(), int(rows[0])]:
        data = slice(row + 1, int(np.flatnonzero(keep)[-1]) + 1) if row == rows[0] else slice(row)
        totals = (c.coded[0] for c in words if named(c.text(row), "total"))
        # A sum of one or two values, or of zeros, may be met by chance.
        telling = ~np.isnan(values[:, row]) & (np.count_nonzero(known[:, data], axis=1) > 2)
        sums = telling & np.isclose(known[:, data].sum(axis=1), values[:, row], rtol=1e-3, atol=0)
        if any(own[row] not in own[data] for own in totals) or 2 * sums.sum() > telling.sum():
            keep[row : row + 1 if row == rows[0] else None] = False


def _no_time(table: Table, time: list[Column], row: int) -> str:
    text = " ".join(column.text(row) for column in time).strip()[:60]
    place = f"{table.locate(row)}, column {time[0].title}"
    if not text:
        return f"There are values but no time in {place}. Fill in the time, or remove the row."
    return (
        f"{text!r} in {place}, is not a valid date or time. Correct it, describe it with "
        f"{option('date_format')} or --date-order, or pass --time-column none."
    )
