"""Where the data start in rows of cells, under titles, names and units."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ..._errors import InputError
from ..._types import Array
from ...data._collection import MIN_ROWS
from ...data._schema import Schema, option
from .._part import NoTable
from ._dates import is_clock, is_date
from ._hints import named
from ._numbers import is_missing, is_number
from ._table import Column, Table, clean

HEAD_ROWS = 300
EMPTY, TEXT, NUMBER, DATE = range(4)

Rows = Sequence[Sequence[Any]]


@lru_cache(maxsize=4096)
def kind(text: str) -> int:
    """What one cell looks like."""
    if is_number(text):
        return NUMBER
    if is_missing(text):
        return EMPTY
    return DATE if is_date(text) or is_clock(text) else TEXT


def kinds_of(rows: Rows, missing: Sequence[str] = ()) -> Array:
    """The kind of every cell, with short rows padded."""
    kinds = np.zeros((len(rows), max(map(len, rows), default=0)), np.int8)
    for slot, row in zip(kinds, rows, strict=True):
        slot[: len(row)] = [EMPTY if cell in missing else kind(cell) for cell in row]
    return kinds


def spread(row: Sequence[str]) -> list[str]:
    """A row with each name repeated over the blanks after it, which a merged cell leaves."""
    last = ""
    return [last := cell or last for cell in row]


def data_start(rows: Rows, kinds: Array, schema: Schema) -> int:
    """The position of the first row of data among the first rows of a table."""
    lively = np.asarray((kinds >= NUMBER).any(axis=1))
    if not lively.any():
        raise NoTable("It holds no rows of numbers.")
    if schema.header_row == 0:
        return 0
    below = schema.header_row or 0
    lively[:below] = False
    if not lively.any():
        raise InputError(f"There are no numbers below row {below}. Check {option('header_row')}.")
    counts = {each: (kinds[lively] == each).sum(axis=0) for each in (TEXT, NUMBER, DATE)}
    dated = counts[DATE] > lively.sum() / 2
    numeric = ~dated & (counts[NUMBER] > counts[TEXT])
    numbers = (kinds[:, numeric] == NUMBER).sum(axis=1)
    texts = np.isin(kinds[:, numeric], (TEXT, DATE)).sum(axis=1)
    if dated.any():
        # A row with a date is data, however dirty; metadata with a date has no number.
        body = (kinds[:, dated] == DATE).any(axis=1)
        sure = body & (numbers > 0)
    else:
        # Under a row of names, a row with any number is data, so that its text gets reported.
        body = (numbers > 0) & ((texts == 0) | (np.cumsum(texts == numeric.sum()) > 0))
        sure = (numbers > 0) & (texts == 0)
        # A few numbers above a row of names, such as a sampling rate, are metadata.
        for i in np.flatnonzero((2 * texts > numeric.sum()) & (numbers == 0)).tolist():
            few = (2 * numbers[:i] > numeric.sum()).sum() < min(MIN_ROWS, sure[i:].sum())
            if few and len(set(rows[i]) - {""}) > 1 and texts[i] > 1 and rows[i] not in rows[:i]:
                body[:i] = sure[:i] = False
    blank = (kinds == EMPTY).all(axis=1)
    sure = (sure if sure[below:].any() else body | (numbers > texts)) & lively
    if not sure.any():
        raise NoTable("It holds no columns of numbers.")
    start = int(np.argmax(sure))
    if not dated.any() and not below and _numbers_are_names(rows, kinds, start, numeric):
        return start + 1
    for above in range(start - 1, below - 1, -1):
        # A row without values that was written out, as separators or marks like NaN, is data.
        written = blank[above] and (len(rows[above]) > 1 or any(rows[above]))
        units = set(rows[above]) == {"-"} and not blank[:above].all()
        if body[above] or (written and not units and not dated.any()):
            start = above
        elif not blank[above]:
            break
    # Undated rows at the very top that hold any text are names, such as "t,1,2,5".
    return start + bool(not dated.any() and not below and blank[:start].all() and texts[start])


def _numbers_are_names(rows: Rows, kinds: Array, start: int, numeric: Array) -> bool:
    """Whether the first row of numbers, with nothing above it, is a header such as 0,1,2."""
    if (kinds[:start] != EMPTY).any() or start + 1 >= len(rows):
        return False
    row = rows[start]
    if any(named(cell, "series", "channel", "date", "time") for cell in row):
        return True
    if len(row) > 1 and not row[0] and (kinds[start + 1 :, 0] != EMPTY).all():
        return True
    cells = [cell for cell, wanted in zip(row, numeric, strict=False) if wanted]
    if not all(cell.isdigit() for cell in cells) or len(set(cells)) < max(len(cells), 2):
        return False
    fractional = any("." in cell for cell in rows[start + 1])
    return cells == [str(i) for i in range(len(cells))] or (fractional and len(cells) > 2)


def dates_across(rows: Rows, kinds: Array, schema: Schema) -> tuple[int, list[str]] | None:
    """The position of the row of dates and those dates, if time runs across the columns."""
    down = (kinds == DATE).sum(axis=0) > max((kinds >= NUMBER).any(axis=1).sum() / 2, 1)
    for position, row in enumerate([] if down.any() or schema.layout == "rows" else rows):
        numbers = [cell for cell in row if kind(cell) == NUMBER]
        if (kinds[position] == DATE).sum() >= max(MIN_ROWS, len(numbers)):
            return position, list(row)
        years = [int(cell) for cell in numbers if re.fullmatch(r"(1[7-9]|2[01])\d\d", cell)]
        # Each year stands beside its months or quarters, perhaps only beside the first.
        for other in (position - 1, position + 1) if 0 < len(years) == len(numbers) else ():
            parts = rows[other] if 0 <= other < len(rows) else []
            pairs = zip(spread([*row, *[""] * len(parts)]), parts, strict=False)
            dates = [f"{y}-{c}" if is_date(f"{y}-{c}") else c for y, c in pairs]
            if sum(map(is_date, dates)) >= max(MIN_ROWS, len(set(years)) + 1, len(parts) - 3):
                return max(position, other), dates
        if len(numbers) >= MIN_ROWS:
            counting = len(years) == len(numbers) and (np.diff(years) == 1).all()
            return (position, list(row)) if counting else None
    return None


def from_rows(rows: Rows, schema: Schema, unit: str = "row") -> Table:
    """A table from all its cells, which are text or, from a workbook, numbers and dates."""
    head = [[clean(cell) for cell in row] for row in rows[:HEAD_ROWS]]
    kinds = kinds_of(head, schema.missing)
    if unit != "column" and (across := dates_across(head, kinds, schema)):
        position, dates = across
        full = [row for row in rows[position + 1 :] if sum(cell != "" for cell in row) > 1]
        padded = [[*row, *[""] * len(dates)][: len(dates)] for row in [dates, *full]]
        table = from_rows([*zip(*padded, strict=True)], replace(schema, header_row=None), "column")
        table.header = [["date", *row[1:]] for row in table.header]
        table.notes.add("layout", "The dates run across, so each row was read as a column.")
        if skipped := sum(any(row) for row in rows) - len(padded):
            table.notes.add("skipped", f"Skipped {skipped} rows of titles or remarks.")
        return table
    start = data_start(head, kinds, schema)
    numbers = [i for i in range(start, len(rows)) if any(cell != "" for cell in rows[i])]
    frame = pd.DataFrame([rows[i] for i in numbers], dtype=object)
    columns = [Column(i, _typed(cells)) for i, (_, cells) in enumerate(frame.items())]
    if any(isinstance(c, float) and c % 1 for row in rows[start:HEAD_ROWS] for c in row):
        schema = replace(schema, decimal=schema.decimal or ".")
    for row, cells in zip(head[:start], rows, strict=False):
        # Formulas leave noise in numeric names, such as 4.9999998 for five years.
        row[:] = [f"{c:.6g}" if isinstance(c, float) and abs(c) < 1e5 else clean(c) for c in cells]
    table = Table(head[:start], columns, lambda row: f"{unit} {numbers[row] + 1}", schema)
    return replace(table, in_rows=unit == "row")


def _typed(cells: pd.Series) -> pd.Series:
    filled = cells.where(cells != "")
    numeric = pd.api.types.infer_dtype(filled) in ("floating", "integer", "mixed-integer-float")
    return filled.astype(float) if numeric else filled
