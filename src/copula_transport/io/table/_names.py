"""Which of the rows above the data name the columns, and how names split into two parts."""

import re
from collections.abc import Sequence
from itertools import combinations, product

import numpy as np

from ..._errors import InputError, listing
from ...data._schema import option
from ._header import DATE, EMPTY, NUMBER, kind, spread
from ._hints import like_channels, named
from ._numbers import to_numbers
from ._table import Column, Table

Pairs = list[tuple[str, str]]
_ERROR = re.compile(r"\$\$ER|#(ERROR|NAME\?|REF!|VALUE!|N/A (?!N/A))")
_LISTED = re.compile(r".*(?:label|column|channel|name|field)s ?[:=](.*)", re.IGNORECASE)
_JOINERS = ("__", "::", "|", ":", "_", ".", " - ", "-", " ")


def name_columns(table: Table) -> Table:
    """Name the columns after the best row of the header."""
    width, header = len(table.columns), table.header
    rows = [i for i, row in enumerate(header) if any(row) and not _is_data(row, table)]
    if table.schema.header_row and header:
        best = table.schema.header_row - 1
        if not any(header[best]) or (
            kind(header[best][0]) == DATE and NUMBER in map(kind, header[best])
        ):
            raise InputError(f"Row {best + 1} holds no names. Correct {option('header_row')}.")
    elif rows:
        used = [c.position for c in table.columns if not c.empty.all() and not has_failed(c)]
        # Among equals, the first row of the block that is nearest to the data.
        block = np.cumsum([not any(row) for row in header])
        best = max(rows, key=lambda i: (_merit(header[i], used), block[i]))
    else:
        return table
    row = header[best]
    if row and row[0].startswith("# "):  # as numpy.savetxt writes it
        row[0] = row[0][2:]
    elif row[:1] == ["#"] and table.schema.separator == " ":
        del row[0]
    lists = (_LISTED.match(cell) for each in header for cell in each)
    listed = next((words for m in lists if m and len(words := m[1].split()) == width), [])
    # A title or a row of key:value pairs is no header, but may list the names.
    pairs = 2 * sum(":" in cell or "=" in cell for cell in row) >= len(row)
    fits = 0 <= width - len(row) <= (not table.holds_numbers(table.columns[0])) and not listed
    if table.schema.separator and not fits and (pairs if len(row) > 1 else width > 2 or listed):
        for column, name in zip(table.columns, listed, strict=False):
            column.name = name
        return table
    if len(row) < width and table.schema.separator:
        _mend_short_header(table, row)
    table.header, table.names_row = [[*each, *[""] * (width - len(each))] for each in header], best
    for column in table.columns:
        # The time of a header in two rows may be named in either.
        above = table.header[max(best - 1, 0)][column.position]
        column.name = table.header[best][column.position]
        column.name = column.name or above * named(above, "time", "counter")
    return table


def has_failed(column: Column) -> bool:
    """Whether a message, such as a vendor's error, stands where the column's data would be."""
    if column.typed != "O" and not column.empty.all():
        return False
    errors = any(_ERROR.match(text) for text in (column.name, *column.texts[:2]))
    lone = len(column.cells) > 2 and column.empty[1:].all() and not column.empty[0]
    return bool(errors or lone) and all(kind(text) < NUMBER for text in column.texts)


def _is_data(row: list[str], table: Table) -> bool:
    """Whether a row above the first date holds values that lack their time, and not names."""
    if kind(row[0]) != EMPTY or {kind(cell) for cell in row} != {EMPTY, NUMBER}:
        return False
    values = to_numbers(row, table.schema.decimal or ".", ())[0]
    pairs = [(v, table.floats(c, slice(20))) for v, c in zip(values, table.columns, strict=False)]
    near = (np.fmin.reduce(abs(v - own)) <= np.ptp(own) for v, own in pairs if not np.isnan(v))
    return row[0].startswith("#") or (bool(np.nansum(values % 0.25)) and all(near))


def _merit(row: Sequence[str], used: list[int]) -> tuple[bool, bool, int, bool]:
    """A header fills the columns, with distinct names, some of them familiar."""
    cells = [row[j] if j < len(row) else "" for j in used]
    rest = cells[1:] or cells
    familiar = any(named(cell, "date", "time", "series", "channel") for cell in cells)
    remark = row[0].startswith("#") or row[0].lower().startswith("sep=")
    return all(rest), not remark, len(set(rest) - {""}), familiar


def _mend_short_header(table: Table, row: list[str]) -> None:
    """R leaves the first column out of the header; otherwise extra fields are a fault."""
    extra = [column for column in table.columns[len(row) :] if not column.empty.all()]
    if not extra:
        return
    first = table.columns[0]
    counts = first.texts == [str(i + 1) for i in range(len(table))]
    row_names = counts or any(kind(text) != NUMBER for text in first.texts[:1])
    if len(table.columns) == len(row) + 1 and row_names and extra[0].empty.mean() < 0.5:
        row.insert(0, "")
        return
    # Commas in a remark push only words past the last column.
    for column in extra:
        if (numbers := column.where(lambda text: kind(text) >= NUMBER)).any():
            raise InputError(
                f"{table.locate(int(numbers.argmax())).capitalize()} has more fields than the "
                f"header ({listing(row)}). Complete the header, quote text that holds the "
                f"separator, or pass {option('separator')} or --header-row."
            )


def note_skipped_rows(table: Table, used: Sequence[int | None]) -> None:
    """Say which rows above the data were not used."""
    rows = [row for i, row in enumerate(table.header) if i not in used and any(row)]
    if rows:
        firsts = listing(next(filter(None, row))[:40] for row in rows)
        count = "1 row" if len(rows) == 1 else f"{len(rows)} rows"
        table.notes.add("skipped", f"Skipped {count} above the data, starting {firsts}.")


def two_levels(table: Table, columns: list[Column]) -> tuple[Pairs, list[int]] | None:
    """(series, channel) of each column and the rows that say so, if it takes two rows."""
    own = [column.name for column in columns]
    enough = all(own) and len(set(own)) == len(own)
    filled = {}
    for i, row in enumerate(table.header):
        whole = spread(row)
        names = [whole[column.position] for column in columns]
        if not enough and all(names) and len(set(names)) == len(names):
            return ([(name, "") for name in names], [i]) if whole != row else None
        if all(names) and len(set(names)) > 1:
            filled[i] = names
    for upper, lower in combinations(filled, 2):
        # X1, Y1, X2, Y2 under two names only number the series again.
        numbered = [re.fullmatch(r"(\D+?)[ _]?(\d+)", name) for name in filled[lower]]
        numbers = set(zip(filled[upper], (each and each[2] for each in numbered), strict=True))
        again = all(numbered) and len(numbers) == len(set(filled[upper])) < len(columns)
        under = [each[1] for each in numbered if each] if again else filled[lower]
        pairs = list(zip(filled[upper], under, strict=True))
        if len(set(pairs)) == len(pairs) and (not enough or (again and _is_grid(pairs))):
            swap = named(table.header[lower][0], "series")
            return _series_first([p[::-1] for p in pairs] if swap else pairs), [upper, lower]
    return None


def split_names(names: list[str], joiner: str | None) -> Pairs | None:
    """Split names like ``IBM_5Y``: at the joiner given, or where that makes a full grid."""
    if joiner:
        if lacking := [name for name in names if joiner not in name]:
            raise InputError(f"Column {listing(lacking)} cannot be split at {joiner!r}.")
        return _series_first([name.rpartition(joiner)[::2] for name in names])
    for each, split in product(_JOINERS, (str.rpartition, str.partition)):
        pairs = [(a.strip(), b.strip()) for a, _, b in (split(name, each) for name in names)]
        if _is_grid(pairs) and all(a and b and kind(a) != NUMBER for a, b in pairs):
            # In a_1, a_2, b_1, b_2 the numbers more likely count series than name channels.
            return None if all(b.isdigit() for _, b in pairs) else _series_first(pairs)
    return None


def _is_grid(pairs: Pairs) -> bool:
    lefts, rights = (len(set(side)) for side in zip(*pairs, strict=True))
    return min(lefts, rights) > 1 and lefts * rights == len(pairs)


def _series_first(pairs: Pairs) -> Pairs:
    firsts, seconds = ([pair[side] for pair in pairs] for side in (0, 1))
    swap = like_channels(firsts) and not like_channels(seconds)
    return [(second, first) for first, second in pairs] if swap else pairs
