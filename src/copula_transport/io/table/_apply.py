"""A table and its settled schema to series: long, wide, in blocks, or a row per series."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
import pandas as pd

from ..._errors import InputError, listing
from ..._types import Array, Floats
from ...data._collection import check_cells
from ...data._convert import SINGLE_CHANNEL, check_distinct
from ...data._events import from_row_labels
from ...data._panel import Panel
from ...data._schema import option
from .._part import Part
from ._infer import in_blocks, infer
from ._keys import JOINER, joint_codes
from ._names import Pairs, note_skipped_rows, two_levels
from ._numbers import is_number, to_number, to_numbers
from ._pivot import pivot
from ._rows import keep_data_rows
from ._table import Axis, Column, Table


def to_part(table: Table) -> Part:
    """Infer the table's schema, and apply it."""
    values, schema = infer(table), table.schema
    series, channels = table.find(schema.series_column), table.find(schema.channel_column)
    owner = joint_codes(series, len(table))[0]
    if schema.layout == "rows":
        part, owner = _by_row(table, series, values), np.arange(len(table))
    elif series or channels:
        part = _long(table, series, channels, values)
    else:
        part = _wide(table, values)
    panel = part.panel
    for column in table.find(schema.group_column)[:1]:
        panel = replace(panel, groups=_one_each(table, column, owner, panel.names, "Groups"))
    for column in table.find(schema.label_column)[:1]:
        if _changes(column, owner).size:
            panel = replace(panel, events=_events(table, column, owner, channels, panel))
        else:
            panel = replace(
                panel, labels=_one_each(table, column, owner, panel.names, "Known labels")
            )
    panel = replace(panel, notes=tuple(table.notes))
    return replace(part, panel=panel, schema=table.schema, file=table.file, sheet=table.sheet)


def _long(table: Table, naming: list[Column], dividing: list[Column], values: list[Column]) -> Part:
    """Pivot the value columns. Without a time, rows count from 0 in each series and channel."""
    for key in (key for key in naming + dividing if key.empty.any()):
        place = f"{table.locate(int(key.empty.argmax()))}, column {key.title}"
        raise InputError(f"There is no name in {place}. Fill it in, or remove the row.")
    note_skipped_rows(table, [table.names_row])
    headers = [column.heading for column in values]
    check_distinct(headers, "Column names")
    (series, names), (channel, keys) = (joint_codes(c, len(table)) for c in (naming, dividing))
    pairs = [(key, header) for key in keys for header in headers]
    channels = [JOINER.join(p) for p in pairs] if values[1:] else keys
    channels = channels if dividing else headers
    axis = table.axis
    if axis is None:
        codes = pd.Series(series).groupby(series * len(keys) + channel).cumcount().to_numpy()
        axis = Axis(pd.RangeIndex(codes.max() + 1), codes)
    arrays, times = pivot(series, channel, axis, _numbers(table, values), table)
    roles = {"series": naming, "channels": dividing, "values": values}
    said = [f"{role} in {listing(c.name for c in its)}" for role, its in roles.items() if its]
    table.notes.add("layout", f"Read a long table: {'; '.join(said)}.")
    overlap = len(pairs) == 1 and sum(map(len, times)) > 1.5 * len(axis.times)
    shared = table.axis is not None and (axis.times.dtype.kind == "M" or overlap)
    panel = Panel([*names], [*channels], arrays, table.axis and times, shared)
    return Part(panel, table.schema, not naming, pairs=pairs if values[1:] and not naming else None)


def _wide(table: Table, columns: list[Column]) -> Part:
    """A channel per column, or a series and a channel if two rows of the header say so."""
    dates = table.find(table.schema.time_column)
    values, times = _blocks(table, dates, columns) if in_blocks(dates) else _block(table, columns)
    names, rows, pairs = [column.heading for column in columns], [table.names_row], None
    if table.names_row is not None and (found := two_levels(table, columns)):
        names, rows = [" ".join(pair).strip() for pair in found[0]], [*found[1]]
        pairs = found[0] if len(rows) > 1 else None
    check_distinct(names, "Column names")
    note_skipped_rows(table, rows)
    dated = times is not None and times.dtype.kind == "M"
    panel = Panel([""], [*names], [values], None if times is None else [times], dated)
    if pairs:
        table.notes.add("layout", "Read two rows of the header as the series and the channels.")
        return Part(gridded(panel, pairs), table.schema)
    header = table.header if table.names_row is not None and columns[0].position else []
    lines = [(row[0].casefold(), [row[c.position] for c in columns]) for row in header]
    corners = {key: cells for key, cells in lines if len(set(cells) - {""}) == len(cells)}
    return Part(panel, table.schema, loose=True, rows=corners)


def _block(table: Table, columns: list[Column]) -> tuple[Floats, pd.Index | None]:
    if table.axis is None:
        return np.array(_numbers(table, columns)), None
    zeros = np.zeros(len(table), np.intp)
    arrays, times = pivot(zeros, zeros, table.axis, _numbers(table, columns), table)
    return arrays[0], times[0]


def _blocks(table: Table, dates: list[Column], columns: list[Column]) -> tuple[Floats, pd.Index]:
    """Blocks side by side, each with its own dates, joined on those dates."""
    frames = []
    owners = np.searchsorted([d.position for d in dates[1:]], [c.position for c in columns])
    for number in np.unique(owners):
        own = [columns[i] for i in np.flatnonzero(owners == number)]
        block = replace(table, columns=[dates[number], *own])
        keep_data_rows(block, block.columns[:1])
        values, times = _block(block, block.columns[1:])
        frames.append(pd.DataFrame(values.T, index=times))
    joined = pd.concat(frames, axis=1, sort=True)
    table.notes.add("joined", f"Joined {len(frames)} blocks of columns, each on its own dates.")
    return joined.to_numpy().T.copy(), joined.index


def _by_row(table: Table, naming: list[Column], columns: list[Column]) -> Part:
    """Each row is a series of one channel, named by a column of text or by its position."""
    note_skipped_rows(table, [table.names_row])
    table.notes.add("layout", "Read each row as one series.")
    codes, texts = joint_codes(naming, len(table))
    names: list[Hashable] = [texts[code] if naming else str(i) for i, code in enumerate(codes)]
    check_distinct(names, "Series names")
    values = np.column_stack(_numbers(table, columns))
    return Part(Panel(names, [SINGLE_CHANNEL], list(values[:, None])), table.schema)


def gridded(panel: Panel, pairs: Pairs) -> Panel:
    """One series with a channel per column, as the series and channels that name the columns."""
    check_distinct([" ".join(pair) for pair in pairs], "Column names")
    sides = (pd.factorize(np.array(side, object)) for side in zip(*pairs, strict=True))
    (series, names), (channel, channels) = sides
    shape = (len(names), len(channels), panel.values[0].shape[1])
    check_cells(shape, "Giving every series every channel")
    cube = np.full(shape, np.nan)
    cube[series, channel] = panel.values[0]
    times = panel.times and panel.times * len(names)
    return Panel([*names], [*channels], list(cube), times, True, notes=panel.notes)


def _pairs(column: Column, owner: Array) -> pd.DataFrame:
    """The distinct pairs of a series and a cell of the column."""
    return pd.DataFrame({"owner": owner, "code": column.coded[0]})[~column.empty].drop_duplicates()


def _changes(column: Column, owner: Array) -> pd.Index:
    """The rows at which a series first has another cell in the column."""
    found = _pairs(column, owner)
    return found.index[found["owner"].duplicated()]


def _one_each(
    table: Table, column: Column, owner: Array, names: list[Hashable], what: str
) -> pd.Series:
    """The one cell of each series."""
    if (second := _changes(column, owner)).size:
        keys = ",".join([*(table.schema.series_column or ()), column.heading])
        raise InputError(
            f"Column {column.title} changes within one series, in {table.locate(second[0])}. "
            f"For a series each, pass {option('series_column', keys)}."
        )
    table.notes.add("labels", f"{what} are in column {column.title}.")
    found = {names[series]: column.texts[code] for series, code in _pairs(column, owner).to_numpy()}
    return pd.Series(found, dtype=object).reindex(names)


def _events(
    table: Table, column: Column, owner: Array, dividing: list[Column], panel: Panel
) -> pd.DataFrame:
    """Labels that vary over time, as an event for each run."""
    cells = pd.Series(np.array(column.texts, object)[column.coded[0]]).mask(column.empty)
    if table.axis is None:
        times = pd.Index(cells.groupby([owner, joint_codes(dividing, len(table))[0]]).cumcount())
    else:
        times = table.axis.times[table.axis.codes]
    events = []
    for position, own in cells.set_axis(times).groupby(owner):
        time = panel.time(position)
        labels = own[~own.index.duplicated()].reindex(time)
        events.append(from_row_labels(panel.names[position], time, labels))
    table.notes.add("labels", f"Labels that vary over time are in column {column.title}.")
    return pd.concat(events, ignore_index=True)


def _numbers(table: Table, columns: list[Column]) -> list[Floats]:
    """The numbers in these columns. A cell that is neither a number nor missing is an error."""
    decimal, marks = table.schema.decimal or ".", table.schema.missing
    written = [column for column in columns if column.typed == "O"]
    commas = (text for column in written for text in column.texts if "," in text)
    if decimal == ",":
        table.notes.add("numbers", "Read the comma as the decimal mark.")
    elif grouped := next(filter(is_number, commas), None):
        table.notes.add("numbers", f"Read the comma in {grouped!r} as a thousands separator.")
    if percents := [c.name for c in written if "%" in "".join(c.texts[:99])]:
        table.notes.add("numbers", f"Read percentages as written in {listing(percents)}: 5% is 5.")
    found = [_parsed(table, c, decimal) if c.typed != "f" else table.floats(c) for c in columns]
    codes = [v for mark in marks if (v := to_number(mark.replace(decimal, "."), ".")) is not None]
    return [np.where(np.isin(v, codes), np.nan, v) for v in found] if codes else found


def _parsed(table: Table, column: Column, decimal: str) -> Floats:
    values, bad = to_numbers(column.texts, decimal, table.schema.missing)
    if not bad.any():
        return values[column.coded[0]]
    row = int(np.argmax(bad[column.coded[0]]))
    text = column.text(row)[:60]
    remedy = f"If it marks a missing value, pass {option('missing', text)}."
    if is_number(text):
        remedy = f"The table's decimal mark is {decimal!r}; see {option('decimal')}."
    place = f"{table.locate(row)}, column {column.title}"
    raise InputError(f"{text!r} in {place}, is not a number. {remedy}")
