"""A table to series: the role of each column, and then the long or the wide reading."""

from collections.abc import Callable, Hashable
from dataclasses import replace

import numpy as np
import pandas as pd

from .._errors import InputError, listing
from .._types import Array, Floats
from ..panel._convert import check_distinct
from ..panel._panel import Panel
from ..panel._prepare import pick
from ._header import NoTable
from ._hints import named
from ._keys import JOINER, Keys, count_distinct, infer_keys, joint_codes
from ._names import name_columns, note_skipped_rows
from ._options import Names, Options, option
from ._part import Part
from ._pivot import pivot
from ._table import Column, Table
from ._times import Axis, read_axis, time_columns
from ._values import data_rows, holds_numbers, read_values
from ._wide import wide_part


def to_part(table: Table, options: Options) -> Part:
    """Read a table, and note what was inferred."""
    if not table.columns or not len(table.columns[0].cells):
        raise NoTable("It has no rows of data.")
    header = name_columns(table, options)
    if header is None:
        table.notes.append("Found no header, so columns are named by their number.")
    groups = time_columns(table, options)
    if len(groups) > 1:
        return _blocks(table, [group[0] for group in groups], header, options)
    axis = _trimmed_axis(table, groups[0] if groups else [], options)
    time = [column.position for group in groups for column in group]
    rest = [column for column in table.columns if column.position not in time]
    if axis is None:
        table.notes.append("Found no time column, so rows are taken in the order of the file.")
    else:
        titles = " and ".join(table.columns[position].title for position in time)
        table.notes.append(f"The time is in column {titles}.")
    label = _chosen(options.label_column, rest)
    keys = _keys([column for column in rest if column not in label], axis, options)
    used = [*keys.series, *keys.channels]
    if keys.series and not label:
        label = _plain_label([column for column in rest if column not in used], keys)
    spare = [column for column in rest if column not in used and column not in label]
    values = _value_columns(spare, keys, table, options)
    if used:
        note_skipped_rows(table, [header])
        part = _long_part(table, keys, values, axis, options)
    else:
        part = wide_part(table, values, *_one_block(table, values, axis, options), header)
    labels = _labels(label[0], keys, part.panel.names, table) if label else None
    part.panel = replace(part.panel, labels=labels, notes=tuple(dict.fromkeys(table.notes)))
    return part


def _trimmed_axis(table: Table, group: list[Column], options: Options) -> Axis | None:
    axis = read_axis(group, table, options) if group else None
    keep = data_rows(table, group, axis, options)
    if not keep.any():
        raise NoTable("It holds no rows of numbers.")
    if keep.all():
        return axis
    table.keep_rows(keep)
    return None if axis is None else Axis(axis.times, axis.codes[keep])


def _chosen(names: Names, columns: list[Column]) -> list[Column]:
    if names is None:
        return []
    known = [column.name or str(column.position + 1) for column in columns]
    return [columns[i] for i in pick(names, known, "column")]


def _keys(columns: list[Column], axis: Axis | None, options: Options) -> Keys:
    given = Keys(_chosen(options.series_column, columns), _chosen(options.channel_column, columns))
    if options.layout == "wide" and not any(given):
        return given
    values = _chosen(options.value_column, columns)
    columns = [column for column in columns if column not in values and not column.empty.all()]
    rows = len(columns[0].cells) if columns else 0
    repeats = axis is not None and len(axis.times) <= 0.75 * rows
    numeric = [column for column in columns if holds_numbers(column, options)]
    candidates = [column for column in columns if column not in numeric]
    candidates += [
        c for c in numeric if _numeric_key(c, repeats) and len(numeric) + len(values) > 1
    ]
    keys = infer_keys(sorted(candidates, key=lambda c: c.position), given, axis, rows)
    if axis is not None and repeats and len(numeric) + len(values) > 1:
        used = [*keys.series, *keys.channels]
        # Numbers under an unfamiliar name are a key only if nothing else tells the rows apart.
        spare = [c for c in numeric if c not in candidates and c not in used]
        if len(spare) + len(values) > 1 and count_distinct(used, axis) <= 0.75 * rows:
            for column in spare:
                if 5 * len(column.coded[1]) <= rows == count_distinct([*used, column], axis):
                    return infer_keys([*used, column], given, axis, rows)
    if options.layout == "long" and not any(keys):
        raise InputError(f"No column names the series. Choose one with {option('series_column')}.")
    return keys


def _numeric_key(column: Column, times_repeat: bool) -> bool:
    """Whether a column of numbers names things. CASE and KEY are also tickers with prices."""
    if not named(column.name, "series", "channel"):
        return False
    codes, distinct = column.coded
    in_runs = np.count_nonzero(np.diff(codes)) < len(distinct) <= len(codes) / 5
    return times_repeat or (in_runs and not any("." in text for text in column.texts))


def _value_columns(spare: list[Column], keys: Keys, table: Table, options: Options) -> list[Column]:
    if options.value_column is not None:
        return _chosen(options.value_column, spare)
    reasons: dict[str, list[Column]] = {}
    named_ones = any(column.name for column in table.columns)
    for column in spare:
        if column.empty.all() and (any(keys) or not column.name or named(column.name, "remark")):
            reason = "empty"
        elif not holds_numbers(column, options):
            reason = "not numbers (--series-column makes a column name the series)"
        elif named_ones and _is_index(column):
            reason = "row numbers"
        elif named(column.name, "label") and len(spare) > 1 and len(column.coded[1]) < 100:
            reason = "classes, not measurements (--value-column keeps it)"
        elif any(keys) and len(spare) > 1 and len(column.coded[1]) == 1:
            reason = "the same number in every row"
        else:
            reason = ""
        reasons.setdefault(reason, []).append(column)
    values = reasons.pop("", [])
    plain = [column for column in values if named(column.name, "value")]
    if keys.channels and len(plain) == 1 and len(values) > 1:
        reasons["not the value (see --value-column)"] = [c for c in values if c not in plain]
        values = plain
    for reason, columns in reasons.items():
        titles = ", ".join(column.title for column in columns[:8])
        more = f" and {len(columns) - 8} more" if len(columns) > 8 else ""
        table.notes.append(f"Skipped column {titles}{more}: {reason}.")
    if not values or all(column.empty.all() for column in values):
        raise NoTable(f"None of its columns ({listing(c.name for c in table.columns)}) has values.")
    return values


def _is_index(column: Column) -> bool:
    """Row numbers as pandas and R write them, perhaps of a table that was filtered or sorted."""
    unnamed = not column.name or column.name.startswith("Unnamed: ")
    if not unnamed and not named(column.name, "counter") and column.name.lower() not in ("id", "#"):
        return False
    if not all(text.isdigit() for text in column.texts):
        return False
    counting = column.texts == [str(int(column.texts[0]) + i) for i in range(len(column.cells))]
    return counting or (unnamed and column.position == 0)


def _describer(table: Table, axis: Axis, keys: list[Column]) -> Callable[[int], str]:
    def describe(row: int) -> str:
        time = str(axis.times[axis.codes[row]]).removesuffix(" 00:00:00")
        return f"{table.locate(row)} ({', '.join([time, *(key.text(row) for key in keys)])})"

    return describe


def _one_block(
    table: Table, columns: list[Column], axis: Axis | None, options: Options
) -> tuple[Floats, pd.Index | None]:
    values = read_values(columns, table, options)
    if axis is None:
        return np.array(values), None
    zeros = np.zeros(len(axis.codes), np.intp)
    describe = _describer(table, axis, [])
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
    table.notes.append(f"Joined {len(frames)} blocks of columns, each on its own dates.")
    part = wide_part(table, used, joined.to_numpy().T.copy(), joined.index, header)
    part.panel = replace(part.panel, notes=tuple(dict.fromkeys(table.notes)))
    return part


def _long_part(
    table: Table, keys: Keys, columns: list[Column], axis: Axis | None, options: Options
) -> Part:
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
    describe = _describer(table, order, used)
    arrays, times = pivot(series, channel, order, values, options.duplicates, describe, table.notes)
    roles = {"series": keys.series, "channels": keys.channels, "values": columns}
    said = [f"{role} in {listing(c.name for c in its)}" for role, its in roles.items() if its]
    table.notes.append(f"Read a long table: {'; '.join(said)}.")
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


def _plain_label(columns: list[Column], keys: Keys) -> list[Column]:
    """A column that is called a label and has one value in each series."""
    for column in columns:
        if named(column.name, "label"):
            rows = len(column.cells)
            counts = [len(joint_codes(c, rows)[1]) for c in (keys.series, [*keys.series, column])]
            if counts[0] == counts[1]:
                return [column]
    return []


def _labels(column: Column, keys: Keys, names: list[Hashable], table: Table) -> pd.Series:
    series = joint_codes(keys.series, len(column.cells))[0]
    found = pd.DataFrame({"series": series, "code": column.coded[0]})[~column.empty]
    found = found.drop_duplicates()
    if (second := found[found["series"].duplicated()]).size:
        raise InputError(
            f"The label in column {column.title} changes within one series, in "
            f"{table.locate(second.index[0])}. To make each label a series of its own, add "
            f"{option('series_column', column.name)}."
        )
    table.notes.append(f"Known labels are in column {column.title}.")
    labels = {names[series]: column.texts[code] for series, code in found.to_numpy()}
    return pd.Series(labels, dtype=object).reindex(names)
