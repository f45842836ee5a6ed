"""Where the data start in rows of text, under titles, names and units."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..._errors import InputError
from ..._types import Array
from ...data._collection import MIN_ROWS
from .._hints import named
from .._options import Options, option
from ._dates import is_clock, is_date
from ._numbers import is_missing, is_number

HEAD_ROWS = 300
EMPTY, TEXT, NUMBER, DATE = range(4)

Rows = Sequence[Sequence[str]]


class NoTable(InputError):
    """The file or sheet holds no table of numbers, so among others it can be skipped."""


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


def data_start(rows: Rows, kinds: Array, options: Options) -> int:
    """The position of the first row of data among the first rows of a table."""
    lively = np.asarray((kinds >= NUMBER).any(axis=1))
    if not lively.any():
        raise NoTable("It holds no rows of numbers.")
    if options.header_row == 0:
        return 0
    below = options.header_row or 0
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
        sure = (numbers > 0) & (texts == 0)
        # Below a row of names, a row with any number is data, so that its text gets reported.
        below_names = np.cumsum(texts == numeric.sum()) > 0
        body = sure | ((numbers > 0) & below_names)
    blank = (kinds == EMPTY).all(axis=1)
    sure = (sure if sure[below:].any() else body | (numbers > texts)) & lively
    if not sure.any():
        raise NoTable("It holds no columns of numbers.")
    start = int(np.argmax(sure))
    if not dated.any() and not below and _numbers_are_names(rows, kinds, start, numeric):
        return start + 1
    for above in range(start - 1, below - 1, -1):
        if body[above] or (not dated.any() and blank[above] and _marked(rows[above])):
            start = above
        elif not blank[above]:
            break
    # Undated rows at the very top that hold any text are names, such as "t,1,2,5".
    if not dated.any() and not below and blank[:start].all() and texts[start]:
        return start + 1
    return start


def _marked(row: Sequence[str]) -> bool:
    """Whether a row without values was written out as data: separators, or marks like NaN."""
    return len(row) > 1 or any(row)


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


def dates_across(rows: Rows, kinds: Array) -> int | None:
    """The row that holds the dates, if time runs across the columns."""
    if ((kinds == DATE).sum(axis=0) > max((kinds >= NUMBER).any(axis=1).sum() / 2, 1)).any():
        return None
    for position, row in enumerate(rows):
        numbers = [cell for cell in row if kind(cell) == NUMBER]
        if (kinds[position] == DATE).sum() >= max(MIN_ROWS, len(numbers)):
            return position
        if len(numbers) >= MIN_ROWS:
            years = [str(year) for year in range(1700, 2200)]
            first = years.index(numbers[0]) if numbers[0] in years else len(years)
            return position if numbers == years[first : first + len(numbers)] else None
    return None
