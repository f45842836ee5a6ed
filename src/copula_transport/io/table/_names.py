"""Which of the rows above the data name the columns, and how names split into two parts."""

import re
from collections.abc import Sequence

import numpy as np

from ..._errors import InputError, listing
from ...data._notes import Note
from .._hints import like_channels, named
from .._options import Options, option
from ._header import NUMBER, kind
from ._table import Table

Pairs = list[tuple[str, str]]
_JOINERS = ("__", "::", "|", ":", "_", ".", " - ", "-", " ")


def name_columns(table: Table, options: Options) -> int | None:
    """Name the columns after the best row of the header, and return its position."""
    width = len(table.columns)
    if not any(map(any, table.header)):
        return None
    if options.header_row:
        best = options.header_row - 1
    else:
        used = [column.position for column in table.columns if not column.empty.all()]
        # Among equals, the first row of the block that is nearest to the data.
        block = np.cumsum([not any(row) for row in table.header])
        best = max(range(len(block)), key=lambda i: (_merit(table.header[i], used), block[i]))
    row = table.header[best]
    if row and row[0].startswith("# "):  # as numpy.savetxt writes it
        row = table.header[best] = [row[0][2:], *row[1:]]
    elif row[:1] == ["#"] and table.separator == " ":
        row = table.header[best] = row[1:]
    if len(row) < width and table.separator:
        if len(row) == 1 and width > 2:
            return None  # a title
        _mend_short_header(table, row)
    table.header = [[*each, *[""] * (width - len(each))] for each in table.header]
    for column in table.columns:
        column.name = table.header[best][column.position]
    return best


def _merit(row: Sequence[str], used: list[int]) -> tuple[bool, bool, int, bool]:
    """A header fills the columns, with distinct names, some of them familiar."""
    cells = [row[j] if j < len(row) else "" for j in used]
    rest = cells[1:] or cells
    familiar = any(named(cell, "date", "time", "series", "channel") for cell in cells)
    remark = bool(row) and (row[0].startswith("#") or row[0].lower().startswith("sep="))
    return all(rest), not remark, len(set(rest) - {""}), familiar


def _mend_short_header(table: Table, row: list[str]) -> None:
    """R leaves the first column out of the header; otherwise extra fields are a fault."""
    extra = [column for column in table.columns[len(row) :] if not column.empty.all()]
    if not extra:
        return
    first = table.columns[0]
    counts = first.texts == [str(i + 1) for i in range(len(first.cells))]
    row_names = counts or any(kind(text) != NUMBER for text in first.texts[:1])
    if len(table.columns) == len(row) + 1 and row_names and extra[0].empty.mean() < 0.5:
        row.insert(0, "")
        return
    # Commas in a remark push only words past the last column.
    for column in extra:
        numbers = np.array([kind(text) >= NUMBER for text in column.texts])[column.coded[0]]
        if numbers.any():
            raise InputError(
                f"{table.locate(int(numbers.argmax())).capitalize()} has more fields than the "
                f"header ({listing(row)}). Quote text that holds the separator, or pass "
                f"{option('separator')} or --header-row."
            )


def note_skipped_rows(table: Table, used: Sequence[int | None]) -> None:
    """Say which rows above the data were not used."""
    firsts = [
        next(filter(None, row))[:40]
        for i, row in enumerate(table.header)
        if i not in used and any(row)
    ]
    if firsts:
        rows = "1 row" if len(firsts) == 1 else f"{len(firsts)} rows"
        table.notes.append(
            Note("skipped", f"Skipped {rows} of titles or units, starting {listing(firsts)}.")
        )


def two_levels(table: Table, positions: list[int]) -> tuple[Pairs, list[int]] | None:
    """(series, channel) of each column and the rows that say so, if it takes two rows."""
    filled = {}
    for i, row in enumerate(table.header):
        # A merged cell leaves its name in the first of its columns only.
        spread = list(row)
        for j in range(1, len(row)):
            spread[j] = row[j] or spread[j - 1]
        names = [spread[j] for j in positions]
        if all(names) and len(set(names)) == len(names):
            return ([(name, "") for name in names], [i]) if spread != row else None
        if all(names) and len(set(names)) > 1:
            filled[i] = names
    for upper in filled:
        for lower in (i for i in filled if i > upper):
            pairs = list(zip(filled[upper], filled[lower], strict=True))
            if len(set(pairs)) == len(pairs):
                swap = named(table.header[lower][0], "series")
                return _series_first([p[::-1] for p in pairs] if swap else pairs), [upper, lower]
    return None


def split_names(names: list[str], joiner: str | None) -> Pairs | None:
    """Split names like ``IBM_5Y``: at the joiner given, or where that makes a full grid."""
    if joiner:
        if lacking := [name for name in names if joiner not in name]:
            raise InputError(f"Column {listing(lacking)} cannot be split at {joiner!r}.")
        return _series_first([name.rpartition(joiner)[::2] for name in names])
    for each in _JOINERS:
        for split in (str.rpartition, str.partition):
            pairs = [
                (left.strip(), right.strip())
                for left, _, right in (split(name, each) for name in names)
            ]
            lefts, rights = ({pair[side] for pair in pairs} for side in (0, 1))
            full = min(len(lefts), len(rights)) > 1 and len(lefts) * len(rights) == len(names)
            if full and "" not in lefts | rights and not any(kind(s) == NUMBER for s in lefts):
                # In a_1, a_2, b_1, b_2 the numbers more likely count series than name channels.
                counted = all(right.isdigit() for right in rights)
                return None if counted else _series_first(pairs)
    return None


def _series_first(pairs: Pairs) -> Pairs:
    firsts, seconds = ([pair[side] for pair in pairs] for side in (0, 1))
    swap = like_channels(firsts) and not like_channels(seconds)
    return [(second, first) for first, second in pairs] if swap else pairs


def without_own_name(names: list[str]) -> tuple[list[str], str]:
    """The names less the words that begin and end them all, and those opening words."""
    words = [re.split(r"(?<=[ _.:|/-])|(?=[ _.:|/-])", name) for name in names]
    shortest = min(map(len, words))
    head = next((i for i in range(shortest) if len({w[i] for w in words}) > 1), shortest)
    tail = next((i for i in range(shortest) if len({w[-1 - i] for w in words}) > 1), 0)
    cores = ["".join(w[head : len(w) - tail]) for w in words]
    if not all(cores) or len(set(cores)) < len(names):
        return names, ""
    return cores, "".join(words[0][:head]).strip(" _.:|/-")
