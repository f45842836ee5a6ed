"""Which columns hold numbers, and which rows hold no data."""

import numpy as np

from ..._errors import InputError, listing
from ..._types import Array, Floats
from ...data._notes import Note
from .._options import Options, option
from ._dates import is_date
from ._header import NUMBER, kind
from ._numbers import choose_decimal, is_missing, to_number, to_numbers
from ._table import Column, Table
from ._times import Axis

_SAMPLE = 2_000


def holds_numbers(column: Column, options: Options) -> bool:
    """Whether more of the distinct cells are numbers than are text, or all are missing."""
    if column.typed != "O":
        return column.typed == "f"
    texts = [t for t in column.texts[:_SAMPLE] if t not in options.missing and not is_missing(t)]
    return not texts or 2 * sum(kind(text) == NUMBER for text in texts[:200]) >= len(texts[:200])


def read_values(columns: list[Column], table: Table, options: Options) -> list[Floats]:
    """The numbers in these columns. A cell that is neither a number nor missing is an error."""
    texts = [text for column in columns if column.typed == "O" for text in column.texts]
    decimal = options.decimal or table.decimal or choose_decimal(texts, table.separator)
    if decimal == ",":
        table.notes.append(Note("numbers", "Read the comma as the decimal mark."))
    elif grouped := next((t for t in texts if "," in t and to_number(t, ".") is not None), None):
        table.notes.append(
            Note("numbers", f"Read the comma in {grouped!r} as a thousands separator.")
        )
    if percents := [c.name for c in columns if c.typed == "O" and "%" in "".join(c.texts[:99])]:
        table.notes.append(
            Note("numbers", f"Read the percentages in {listing(percents)} as written: 5% is 5.")
        )
    sentinels = [v for mark in options.missing if (v := to_number(mark, decimal)) is not None]
    found = [_numbers(column, table, decimal, options) for column in columns]
    return [np.where(np.isin(v, sentinels), np.nan, v) for v in found] if sentinels else found


def _numbers(column: Column, table: Table, decimal: str, options: Options) -> Floats:
    if column.typed == "f":
        return column.cells.to_numpy(dtype=float, na_value=np.nan)
    codes = column.coded[0]
    values, bad = to_numbers(column.texts, decimal, options.missing)
    if bad.any():
        row = int(np.argmax(bad[codes]))
        text = column.text(row)[:60]
        remedy = f"If it marks a missing value, pass {option('missing', text)}."
        if kind(text) == NUMBER:
            remedy = f"The table's decimal mark is {decimal!r}; see {option('decimal')}."
        raise InputError(
            f"{text!r} in {table.locate(row)}, column {column.title}, is not a number. {remedy}"
        )
    return values[codes]


def data_rows(table: Table, group: list[Column], axis: Axis | None, options: Options) -> Array:
    """Which rows are data. Remarks and totals are noted; a value without a time is an error."""
    rows = len(table.columns[0].cells)
    if axis is not None and axis.codes.min() >= 0:
        return np.ones(rows, bool)
    has_number, has_text = np.zeros((2, rows), bool)
    for column in table.columns:
        if column in group or not holds_numbers(column, options):
            has_text |= ~column.empty
        elif column.typed == "f":
            has_number |= ~column.empty
        else:
            kinds = np.array([kind(text) for text in column.texts])[column.coded[0]]
            has_number |= kinds == NUMBER
            has_text |= kinds > 0
    if axis is None:
        keep = np.arange(rows) <= np.flatnonzero(has_number).max(initial=-1)
    else:
        keep = axis.codes >= 0
        last = np.flatnonzero(keep).max(initial=-1)
        for row in np.flatnonzero(~keep & has_number).tolist():
            text = group[0].text(row)
            # Below the data, a word in place of the date starts a total or a remark.
            if row < last or last < 0 or text[:1].isdigit() or is_date(text):
                raise InputError(_no_time(table, group, row))
    skipped = np.flatnonzero(~keep & (has_number | has_text))
    if len(skipped):
        firsts = [
            next(filter(None, (c.text(row) for c in table.columns)))[:40] for row in skipped[:3]
        ]
        count = "1 row" if len(skipped) == 1 else f"{len(skipped):,} rows"
        table.notes.append(
            Note("skipped", f"Skipped {count} of remarks or totals, starting {listing(firsts)}.")
        )
    return keep


def _no_time(table: Table, group: list[Column], row: int) -> str:
    text = " ".join(column.text(row) for column in group).strip()[:60]
    place = f"{table.locate(row)}, column {group[0].title}"
    if not text:
        return f"There are values but no time in {place}. Fill in the time, or remove the row."
    return (
        f"{text!r} in {place}, is not a valid date or time. Correct it, describe it with "
        f"{option('date_format')} or --date-order, or pass --time-column none."
    )
