"""A table to series: the role of each column, and then the long or the wide reading."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..._types import Floats
from ...data._notes import Note
from .._hints import named
from .._options import Options
from .._part import Part
from ._by_row import check_time_runs_down, rows_part
from ._header import NoTable
from ._long import describer, long_part, plain_label, series_labels
from ._names import name_columns, note_skipped_rows
from ._pivot import pivot
from ._roles import chosen, find_keys, value_columns
from ._table import Column, Table
from ._times import Axis, read_axis, time_columns
from ._values import data_rows, read_values
from ._wide import wide_part


def to_part(table: Table, options: Options) -> Part:
    """Read a table, and note what was inferred."""
    if not table.columns or not len(table.columns[0].cells):
        raise NoTable("It has no rows of data.")
    header = name_columns(table, options)
    if header is None:
        table.notes.append(Note("layout", "Found no header, so columns are named by their number."))
    if options.layout == "rows":
        note_skipped_rows(table, [header])
        return rows_part(table, options)
    groups = time_columns(table, options)
    if not groups and _keep_first_table(table):
        groups = time_columns(table, options)
    if len(groups) > 1:
        return _blocks(table, [group[0] for group in groups], header, options)
    axis = _trimmed_axis(table, groups[0] if groups else [], options)
    time = [column.position for group in groups for column in group]
    rest = [column for column in table.columns if column.position not in time]
    if axis is None:
        table.notes.append(
            Note("time", "Found no time column, so rows are taken in the order of the file.")
        )
    else:
        # The name above a column of dates often belongs to its row, as "Code" or "years:" does.
        titles = " and ".join(
            c.title if named(c.name, "date", "time", "counter") else f"number {c.position + 1}"
            for c in groups[0]
        )
        table.notes.append(Note("time", f"The time is in column {titles}."))
    label = chosen(options.label_column, rest)
    keys = find_keys([column for column in rest if column not in label], axis, options)
    used = [*keys.series, *keys.channels]
    if keys.series and not label:
        label = plain_label([column for column in rest if column not in used], keys)
    spare = [column for column in rest if column not in used and column not in label]
    values = value_columns(spare, keys, table, options)
    if used:
        note_skipped_rows(table, [header])
        part = long_part(table, keys, values, axis, options)
    else:
        if axis is None:
            check_time_runs_down(table, options)
        part = wide_part(table, values, *_one_block(table, values, axis, options), header)
    labels = series_labels(label[0], keys, part.panel.names, table) if label else None
    part.panel = replace(part.panel, labels=labels, notes=tuple(dict.fromkeys(table.notes)))
    return part


def _keep_first_table(table: Table) -> bool:
    """Cut off further tables, each under a title and the same header, such as yearly summaries."""
    first, *rest = table.columns
    if not rest or not all(c.typed == "O" and c.name and c.name in c.texts for c in rest):
        return False
    repeats = np.all([c.coded[0] == c.texts.index(c.name) for c in rest], axis=0)
    filled = np.flatnonzero(~np.all([c.empty for c in rest], axis=0)[: np.argmax(repeats)])
    end = int(filled.max(initial=-1)) + 1
    titles = [text for row in range(end, int(np.argmax(repeats))) if (text := first.text(row))]
    if not titles:
        return False
    table.notes.append(
        Note(
            "skipped",
            f"Read only the first table. Another starts at {titles[0][:60]!r}; save it as a "
            "file of its own to read it.",
        )
    )
    table.keep_rows(np.arange(len(first.cells)) < end)
    return True


def _trimmed_axis(table: Table, group: list[Column], options: Options) -> Axis | None:
    axis = read_axis(group, table, options) if group else None
    keep = data_rows(table, group, axis, options)
    if not keep.any():
        raise NoTable("It holds no rows of numbers.")
    if keep.all():
        return axis
    table.keep_rows(keep)
    return None if axis is None else Axis(axis.times, axis.codes[keep])


def _one_block(
    table: Table, columns: list[Column], axis: Axis | None, options: Options
) -> tuple[Floats, pd.Index | None]:
    values = read_values(columns, table, options)
    if axis is None:
        return np.array(values), None
    zeros = np.zeros(len(axis.codes), np.intp)
    describe = describer(table, axis, [])
    arrays, times = pivot(zeros, zeros, axis, values, options.duplicates, describe, table.notes)
    return arrays[0], times[0]


def _blocks(table: Table, dates: list[Column], header: int | None, options: Options) -> Part:
    """Blocks side by side, each with its own dates, joined on those dates."""
    frames, used = [], []
    ends = [*(column.position for column in dates[1:]), len(table.columns)]
    for date, end in zip(dates, ends, strict=True):
        block = replace(table, columns=table.columns[date.position : end])
        axis = _trimmed_axis(block, [date], options)
        columns = [column for column in block.columns[1:] if not column.empty.all()]
        if columns:
            values, times = _one_block(block, columns, axis, options)
            frames.append(pd.DataFrame(values.T, index=times))
            used += columns
    if not frames:
        raise NoTable("It has dates but no values.")
    joined = pd.concat(frames, axis=1, sort=True)
    table.notes.append(
        Note("joined", f"Joined {len(frames)} blocks of columns, each on its own dates.")
    )
    part = wide_part(table, used, joined.to_numpy().T.copy(), joined.index, header)
    part.panel = replace(part.panel, notes=tuple(dict.fromkeys(table.notes)))
    return part
