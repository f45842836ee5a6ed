"""Parquet files. A large one whose rows are grouped by series is read a piece at a time."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..._errors import InputError, require
from ..._memory import check_memory
from ...data import _stored
from ...data._collection import MIN_ROWS, check_cells
from ...data._panel import Panel
from ...data._schema import Schema
from .._combine import put_away, together
from .._part import Notes, Part
from ..table._apply import to_part
from ..table._infer import infer
from ..table._names import name_columns
from ..table._roles import skipped_columns, still_columns
from ..table._table import BYTES_PER_CELL, Column, Table, clean, from_frame

_PIECES_HELD = 4


class _NotInPieces(Exception):
    """The pieces cannot be read apart from each other."""


def read_parquet(path: Path, schema: Schema, alone: bool) -> Table | Part:
    """The file's table or, if it is large and stands ``alone``, the series in it."""
    parquet = require("pyarrow.parquet", "Reading Parquet", "pyarrow")
    about = parquet.read_metadata(path)
    cells = about.num_rows * about.num_columns
    if alone and cells > _stored.MOST_HELD:
        rows = max(_stored.MOST_HELD // _PIECES_HELD // about.num_columns, 1)
        try:
            with parquet.ParquetFile(path, pre_buffer=False) as file:
                found: Part | Schema = schema
                while isinstance(found, Schema):
                    found = _in_pieces(file, rows, found, schema)
                return found
        except _NotInPieces:
            pass
    remedy = "Sort its rows by series, and a table with a row for each time is read in pieces."
    check_memory(BYTES_PER_CELL * cells, "Reading it whole", remedy)
    check_cells((about.num_rows, about.num_columns), "Reading it")
    return _table(parquet.read_table(path), schema)


def _table(rows: Any, schema: Schema, before: int = 0) -> Table:
    frame = rows.to_pandas(strings_to_categorical=True, date_as_object=False)
    table = replace(from_frame(frame, schema), locate=lambda row: f"row {before + row + 1}")
    return name_columns(table)


def _in_pieces(file: Any, size: int, schema: Schema, given: Schema) -> Part | Schema:
    """The first piece settles the schema, and each piece's values go to disk.

    If a column that was still there has values later, returns the schema to start again with.
    """
    panels: list[Panel] = []
    notes, seen, before = Notes(), set[Any](), 0
    still: list[str] = []
    for rows in _whole_series(file, size, schema):
        part = to_part(table := _table(rows, schema, before))
        if not panels:
            still = [column.place for column in _still_and_unused(table, given)]
        elif late := _moving(table, table.find(still)):
            values = sorted([*table.find(schema.value_column), *late], key=table.columns.index)
            skipped = [column for column in skipped_columns(table) if column not in late]
            table.settle(value_column=values, skip_column=skipped)
            return table.schema
        panel, first = part.panel, panels[0] if panels else part.panel
        alike = set(panel.channels) == set(first.channels)
        if not (alike and panel.time(0).dtype == first.time(0).dtype and seen.isdisjoint(panel)):
            raise _NotInPieces
        # The first piece says why columns are skipped, and the others only follow its schema.
        for note in (n for n in panel.notes if not (panels and n.startswith("Skipped column"))):
            own = note.code == "repeats" or note not in first.notes
            notes.add(note.code, f"Rows {before + 1:,} to {before + len(rows):,}: " * own + note)
        panel = panel.with_channels([*map(panel.channels.index, first.channels)])
        panels.append(panel)
        if len(panels) % _PIECES_HELD == 0:
            panels = put_away(panels)
        seen.update(panel.names)
        schema, before = part.schema, before + len(rows)
    return Part(together(panels).noting(*notes), schema)


def _still_and_unused(table: Table, given: Schema) -> list[Column]:
    """The columns that were not ``given`` a role, and may be values in other rows."""
    if given.value_column is not None:
        return []
    own = table.schema
    roles = own.time_column, own.series_column, own.channel_column, own.value_column
    unused = table.others(*map(table.find, (*roles, own.label_column, own.group_column)))
    listed = skipped_columns(replace(table, schema=given))
    return still_columns(table, [column for column in unused if column not in listed])


def _moving(table: Table, columns: list[Column]) -> list[Column]:
    still = still_columns(table, columns)
    return [column for column in columns if column not in still and table.holds_numbers(column)]


def _whole_series(file: Any, size: int, schema: Schema) -> Iterator[Any]:
    """About ``size`` rows at a time, cut only where one series ends."""
    import pyarrow

    rows, keys = file.schema_arrow.empty_table(), list[str]()
    for batch in file.iter_batches(size):
        rows = pyarrow.concat_tables([rows, pyarrow.Table.from_batches([batch])])
        first, keys = not keys, keys or _series_columns(rows, schema)
        codes = [pd.factorize(rows[key].to_pandas(strings_to_categorical=True))[0] for key in keys]
        starts = np.flatnonzero(np.diff(codes).any(axis=0)) + 1
        if first and not 0 < len(starts) <= len(rows) / MIN_ROWS:
            raise _NotInPieces
        # The last series may go on. One more stays with it, so that no piece has a lone series.
        if len(starts) > 2:
            yield rows[: starts[-2]]
            rows = rows[starts[-2] :]
    yield rows
    pyarrow.default_memory_pool().release_unused()


def _series_columns(rows: Any, schema: Schema) -> list[str]:
    try:
        infer(table := _table(rows, schema))
    except InputError as error:  # The whole table may settle what its start leaves in doubt.
        raise _NotInPieces from error
    keys = [name for name in rows.column_names if clean(name) in (table.schema.series_column or ())]
    if not keys:
        raise _NotInPieces
    return keys
