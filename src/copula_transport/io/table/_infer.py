"""Completing a table's schema from its contents: the time, then keys, labels and values."""

import re

import numpy as np
import pandas as pd

from ..._errors import InputError
from ...data._checks import check_not_matrix
from ...data._schema import option
from .._part import NoTable
from ._hints import named
from ._keys import Keys, find_keys, joint_codes
from ._numbers import choose_decimal
from ._roles import class_column, skipped_columns, value_columns
from ._rows import keep_data_rows, keep_first_table
from ._table import Column, Table, clean
from ._times import holds_dates, time_columns

_DECLARES = re.compile(r"missing|no.?data|fill.?value|null|not available|fehl", re.IGNORECASE)
_CODE = re.compile(
    r"(?<![\w.-])(?:-\d+(?:[.,]\d+)?(?:e\+?\d+)?|(?:99+|888+|777+)(?:\.9+)?)(?![\w-]|\.\d)"
)


def infer(table: Table) -> list[Column]:
    """Settle what the schema leaves open, and return the value columns that it then names.

    The keys depend on the times, so this leaves the table with its axis and only its data rows.
    """
    if not len(table):
        raise NoTable("It has no rows of data.")
    if skipped := skipped_columns(table):
        titles = ", ".join(column.title for column in skipped)
        table.notes.add("skipped", f"Skipped column {titles}: listed as such.")
    _declared_codes(table)
    keys, label = Keys([], []), table.find(table.schema.label_column)
    if table.schema.layout == "rows":
        time, keys = [], Keys(table.find(table.schema.series_column) or _row_names(table), [])
        if table.schema.label_column is None:
            label = class_column(table, table.others(keys.series, skipped))
    elif not in_blocks(time := _time(table)):
        keep_data_rows(table, time)
        keys = find_keys(table, table.others(time, label, skipped))
        if not any(keys) and table.schema.time_column is None and _stamps_batches(table, time):
            table.notes.add("time", f"The rows share their times in {time[0].title}; all are kept.")
            time, skipped, table.axis = [], [*skipped, *time], None
            table.settle(skip_column=skipped)
        if keys.series and table.schema.label_column is None:
            label = _plain_label(table, table.others(time, skipped, *keys), keys)
        if not time:
            table.notes.add("time", "The rows are taken in the order of the file.")
    spare = table.others(time, label, skipped, table.find(table.schema.group_column), *keys)
    values = value_columns(table, spare, Keys([], []) if table.schema.layout == "rows" else keys)
    if not any(keys) and not table.schema.as_written and not any(map(holds_dates, time)):
        _check_orientation(table, values, time)
    texts = [text for column in values if column.typed == "O" for text in column.texts]
    long = any(keys) and table.schema.layout != "rows"
    counted = table.in_rows and table.names_row is not None
    table.settle(
        header_row=(table.names_row or 0) + 1 if counted else table.schema.header_row,
        time_column=time,
        series_column=keys.series,
        channel_column=keys.channels,
        label_column=label,
        value_column=values if long else table.schema.value_column or ["*"],
        decimal=table.schema.decimal or choose_decimal(texts, table.schema.separator),
    )
    return values


def in_blocks(time: list[Column]) -> bool:
    """Whether these time columns are each the dates of a block of their own."""
    return len(time) > 1 and all(map(holds_dates, time))


def _time(table: Table) -> list[Column]:
    if not any(map(holds_dates, table.columns[:1])):
        keep_first_table(table)
    time = time_columns(table, skipped_columns(table))
    if time and not in_blocks(time):
        # The name above a column of dates often belongs to its row, as "Code" or "years:" does.
        titles = (c.title if named(c.name, "date", "time", "counter") else c.place for c in time)
        table.notes.add("time", f"The time is in column {' and '.join(titles)}.")
    return time


def _declared_codes(table: Table) -> None:
    """Believe a line above or below the data such as "Missing values are -99.99"."""
    lines = [" ".join(row) for i, row in enumerate(table.header) if i != table.names_row]
    lines += [clean(cell) for cell in table.columns[0].cells.iloc[-5:]]
    codes = [code for line in lines if _DECLARES.search(line) for code in _CODE.findall(line)]
    if codes and not table.schema.as_written:
        table.settle(missing=list(dict.fromkeys([*table.schema.missing, *codes])))
        table.notes.add("missing_code", f"Took {' and '.join(codes)} as missing, as the file says.")


def _stamps_batches(table: Table, time: list[Column]) -> bool:
    """Whether different samples share a stamp: that of their packet, or a counter that wraps."""
    if not table.axis or table.schema.duplicates != "error":
        return False
    times, codes = table.axis
    if len(times) > 0.9 * len(codes) or (times.dtype.kind == "M" and times.is_normalized):
        return False
    wraps = times.dtype.kind == "i" and times[-1] in (127, 128, 255, 256, 65_535)
    rows = pd.DataFrame({c.position: c.cells.iloc[:1000] for c in table.columns})
    in_order = (np.diff(codes) >= 0).all() or (wraps and named(time[0].name, "counter"))
    return bool(in_order) and len(rows.drop_duplicates()) > 1.05 * len(set(codes[:1000]))


def _plain_label(table: Table, columns: list[Column], keys: Keys) -> list[Column]:
    """A column that is called a label and has one value in each series."""
    for column in (c for c in columns if named(c.name, "label")):
        groups = (keys.series, [*keys.series, column])
        if len({len(joint_codes(group, len(table))[1]) for group in groups}) == 1:
            return [column]
    return []


def _row_names(table: Table) -> list[Column]:
    first = table.columns[0]
    return [first] if not table.holds_numbers(first) and len(first.texts) == len(table) else []


def _check_orientation(table: Table, values: list[Column], time: list[Column]) -> None:
    """Stop at an undated table that is a matrix, or in which time may run along the rows."""
    names = [column.name for column in values]
    if len(values) == len(table):
        same = table.columns[0] not in values and table.columns[0].texts == names
        check_not_matrix(np.array([table.floats(column) for column in values]), same and not time)
    if time or table.schema.layout != "auto":
        return
    rows, width = len(table), len(table.columns)
    numbered = all(not name or name[-1].isdigit() for name in names)
    wider = width > rows and (not any(names) or (numbered and _row_names(table)))
    nameless = width > 10 and all(map(str.isdigit, filter(None, names)))
    if wider or (nameless and class_column(table, table.columns)):
        raise InputError(
            f"It has {rows} rows, {width} columns and no times, so either could be the series. "
            f"Pass {option('layout', 'rows')} if each row is one, or else --layout wide."
        )
