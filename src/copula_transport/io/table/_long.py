"""Long tables: key columns say which series and channel each row belongs to."""

from collections.abc import Callable, Hashable

import pandas as pd

from ..._errors import InputError, listing
from ..._types import Array
from ...data._convert import check_distinct
from ...data._notes import Note
from ...data._panel import Panel
from .._hints import named
from .._options import Options, option
from .._part import Part
from ._keys import JOINER, Keys, joint_codes
from ._pivot import pivot
from ._table import Column, Table
from ._times import Axis
from ._values import read_values


def long_part(
    table: Table, keys: Keys, columns: list[Column], axis: Axis | None, options: Options
) -> Part:
    """Pivot the value columns. Without a time, rows count from 0 in each series and channel."""
    used, rows = [*keys.series, *keys.channels], len(columns[0].cells)
    for key in used:
        if key.empty.any():
            raise InputError(
                f"There is no name in {table.locate(int(key.empty.argmax()))}, column "
                f"{key.title}. Fill it in, or remove the row."
            )
    headers = [column.name or str(column.position + 1) for column in columns]
    check_distinct(headers, "Column names")
    series, names = joint_codes(keys.series, rows)
    channel, channels = joint_codes(keys.channels, rows)
    if not keys.channels:
        channels = headers
    elif len(columns) > 1:
        channels = [name + JOINER + header for name in channels for header in headers]
    order = axis or _positions(series * len(channels) + channel)
    values = read_values(columns, table, options)
    describe = describer(table, order, used)
    arrays, times = pivot(series, channel, order, values, options.duplicates, describe, table.notes)
    roles = {"series": keys.series, "channels": keys.channels, "values": columns}
    said = [f"{role} in {listing(c.name for c in its)}" for role, its in roles.items() if its]
    table.notes.append(Note("layout", f"Read a long table: {'; '.join(said)}."))
    overlap = axis is not None and sum(map(len, times)) > 1.5 * len(axis.times)
    shared = axis is not None and (axis.times.dtype.kind == "M" or (overlap and len(channels) == 1))
    panel = Panel([*names], [*channels], arrays, None if axis is None else times, shared)
    if not keys.series and len(columns) > 1:
        pairs = [
            (name.removesuffix(JOINER + header), header)
            for name, header in zip(channels, headers * len(channels), strict=False)
        ]
        return Part(panel, loose=True, pairs=pairs)
    return Part(panel, loose=not keys.series)


def _positions(groups: Array) -> Axis:
    codes = pd.Series(groups).groupby(groups).cumcount().to_numpy()
    return Axis(pd.RangeIndex(codes.max() + 1), codes)


def plain_label(columns: list[Column], keys: Keys) -> list[Column]:
    """A column that is called a label and has one value in each series."""
    for column in columns:
        if named(column.name, "label"):
            rows = len(column.cells)
            counts = [len(joint_codes(c, rows)[1]) for c in (keys.series, [*keys.series, column])]
            if counts[0] == counts[1]:
                return [column]
    return []


def series_labels(column: Column, keys: Keys, names: list[Hashable], table: Table) -> pd.Series:
    """The one label of each series."""
    series = joint_codes(keys.series, len(column.cells))[0]
    found = pd.DataFrame({"series": series, "code": column.coded[0]})[~column.empty]
    found = found.drop_duplicates()
    if (second := found[found["series"].duplicated()]).size:
        raise InputError(
            f"The label in column {column.title} changes within one series, in "
            f"{table.locate(second.index[0])}. To make each label a series of its own, add "
            f"{option('series_column', column.name)}."
        )
    table.notes.append(Note("labels", f"Known labels are in column {column.title}."))
    labels = {names[series]: column.texts[code] for series, code in found.to_numpy()}
    return pd.Series(labels, dtype=object).reindex(names)


def describer(table: Table, axis: Axis, keys: list[Column]) -> Callable[[int], str]:
    """How a message names a row: its place in the file, its time and its keys."""

    def describe(row: int) -> str:
        time = str(axis.times[axis.codes[row]]).removesuffix(" 00:00:00")
        return f"{table.locate(row)} ({', '.join([time, *(key.text(row) for key in keys)])})"

    return describe
