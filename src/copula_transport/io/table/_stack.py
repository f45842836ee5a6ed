"""Files that are slices of one table, such as a file for each date or for each partition."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..._errors import InputError
from ..._memory import check_memory
from .._part import Notes
from ._hints import named
from ._keys import joint_codes
from ._names import note_skipped_rows
from ._table import BYTES_PER_CELL, Column, Table, clean
from ._times import holds_dates, time_columns

PERIOD = re.compile(
    r"(?<!\d)(?:\d\d[-_.]\d\d[-_.](?:19|20)\d\d"
    r"|(?:\d\d[-_ ]?)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[-_ ]?(?:19|20)\d\d"
    r"|(?:19|20)\d\d(?:[-_./]?(?:[QHWM]\d\d?|\d\d(?:[-_./]?\d\d(?:[T_ -]?\d{2,6})?)?))?)(?!\d)",
    re.IGNORECASE,
)


def stacked(tables: list[Table], partitions: list[dict[str, str]]) -> list[Table]:
    """One table in place of several that are its slices; otherwise the same tables."""
    extras, rest = partitions, []
    if not all(partitions):
        if not (dates := slice_dates(tables)):
            return tables
        rest = [table for table, date in zip(tables, dates, strict=True) if not date]
        tables = [table for table, date in zip(tables, dates, strict=True) if date]
        extras = [{"date": date} if isinstance(date, str) else {} for date in dates if date]
    if any(len({column.heading for column in t.columns}) < len(t.columns) for t in tables):
        return tables + rest
    size = BYTES_PER_CELL * sum(len(table) * len(table.columns) for table in tables)
    remedy = "Save the table as files that each hold whole series, which are read one at a time."
    check_memory(size, f"Joining the {len(tables):,} slices of one table", remedy)
    first, notes, frames = tables[0], Notes(), []
    decimal = next(filter(None, (table.schema.decimal for table in tables)), None)
    for table, extra in zip(tables, extras, strict=True):
        frame = pd.DataFrame({c.name or c.position: c.cells for c in table.columns})
        frames.append(frame.assign(**{k: v for k, v in extra.items() if k not in frame}))
        note_skipped_rows(table, [table.names_row])
        notes += [note for note in table.notes if note not in notes and len(notes) < 9]
    columns: list[Column] = []
    for name, cells in pd.concat(frames, ignore_index=True).items():
        if decimal == "," and cells.dtype == object:  # some files' cells are numbers already
            cells = cells.map(lambda c: clean(c).replace(".", ",") if isinstance(c, float) else c)
        columns.append(Column(len(columns), cells, name if isinstance(name, str) else ""))
    starts = np.cumsum([0, *map(len, tables)])

    def locate(row: int) -> str:
        i = int(np.searchsorted(starts, row, "right")) - 1
        return f"{tables[i].locate(row - starts[i])} of {tables[i].sheet or tables[i].file}"

    notes.add("joined", f"Read {len(tables)} files or sheets as the slices of one table.")
    folder = next((f for f in first.file.parents if "=" not in f.name), Path())
    header, schema = [[c.name for c in columns]], replace(first.schema, decimal=decimal)
    whole = Table(header, columns, locate, schema, notes, 0, day_zero=first.day_zero, file=folder)
    return [whole, *rest]


def slice_dates(tables: list[Table]) -> list[list[str] | str | None]:
    """The date of each table, if most are the slices of one table on a date each; else empty."""
    dates = [_one_date(table) if len(tables) > 1 else None for table in tables]
    few = 2 * dates.count(None) >= len(tables) or len({str(date) for date in dates if date}) < 2
    return [] if few else dates


def _one_date(table: Table) -> list[str] | str | None:
    """The cells that give a whole table one time, or else the date in the name of its file."""
    time: list[Column] = []
    with suppress(InputError):
        time = time_columns(table, [])
        if time and (holds_dates(time[0]) or named(time[0].name, "date", "time")):
            cells = [[text for text in c.texts[:9] if re.search(r"\d", text)] for c in time]
            one = all(len(c.coded[1]) < 9 for c in time) and {*map(len, cells)} == {1}
            return [each[0] for each in cells] if one else None
    if not (found := PERIOD.findall(table.sheet or "/".join(table.file.parts[-3:]))):
        return None
    # Unless each row has a name, the rows are the samples of a recording made on that date.
    words = [c for c in table.columns if not table.holds_numbers(c) and c not in time]
    names = [c for c in table.columns if c in words or named(c.name, "series", "channel")]
    keyed = names and len(joint_codes(names, len(table))[1]) > 0.9 * len(table)
    return found[-1].replace("_", "-") if keyed else None
