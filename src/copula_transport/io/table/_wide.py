"""Wide tables: a column per series, per channel, or per series and channel."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
import pandas as pd

from ..._errors import listing
from ..._types import Floats
from ...data._collection import check_cells
from ...data._convert import SINGLE_CHANNEL, check_distinct
from ...data._notes import Note
from ...data._panel import Panel
from .._options import Options
from .._part import Part
from ._names import Pairs, note_skipped_rows, split_names, two_levels
from ._table import Column, Table


def wide_part(
    table: Table, columns: list[Column], values: Floats, times: pd.Index | None, header: int | None
) -> Part:
    """Name the columns of a wide table, from one or two rows of its header."""
    names = [column.name or str(column.position + 1) for column in columns]
    positions = [column.position for column in columns]
    rows: list[int | None] = [header]
    pairs = None
    named = all(column.name for column in columns) and len(set(names)) == len(names)
    if not named and header is not None and (found := two_levels(table, positions)):
        rows = [*found[1]]
        names = [" ".join(pair).strip() for pair in found[0]]
        pairs = found[0] if len(rows) > 1 else None
    check_distinct(names, "Column names")
    note_skipped_rows(table, rows)
    dated = times is not None and times.dtype.kind == "M"
    panel = Panel([""], [*names], [values], None if times is None else [times], dated)
    if pairs:
        table.notes.append(
            Note("layout", "Read two rows of the header as the series and the channels.")
        )
        return Part(_gridded(panel, pairs))
    corners = {}
    for row in table.header if header is not None and positions[0] else []:
        cells = [row[j] for j in positions]
        if all(cells) and len(set(cells)) == len(cells):
            corners[row[0].casefold()] = cells
    return Part(panel, loose=True, rows=corners)


def by_column(part: Part, options: Options) -> Panel:
    """A loose table as one series per column, or per first part of the columns' names."""
    panel, names = part.panel, [str(name) for name in part.panel.channels]
    if part.pairs:
        return _gridded(panel, part.pairs)
    if (options.split or options.layout == "auto") and (pairs := split_names(names, options.split)):
        return _gridded(panel, pairs).noting(
            Note(
                "layout",
                f"Split column names into series and channel: {names[0]!r} is {listing(pairs[0])} "
                "(--layout wide keeps one series per column).",
            )
        )
    hint = " (--layout one-series makes them the channels of one)" * (options.layout == "auto")
    spread = _gridded(panel, [(name, SINGLE_CHANNEL) for name in names])
    return (
        spread.noting(Note("layout", f"Read {len(names)} columns as one series each{hint}."))
        if names[1:]
        else spread
    )


def _gridded(panel: Panel, pairs: Pairs) -> Panel:
    check_distinct([" ".join(pair) for pair in pairs], "Column names")
    (series, names), (channel, channels) = (
        pd.factorize(np.array(side, object)) for side in zip(*pairs, strict=True)
    )
    shape = (len(names), len(channels), panel.values[0].shape[1])
    check_cells(shape, "Giving every series every channel")
    cube = np.full(shape, np.nan)
    cube[series, channel] = panel.values[0]
    return replace(
        panel,
        names=list[Hashable](names),
        channels=list[Hashable](channels),
        values=list(cube),
        times=panel.times and panel.times * len(names),
        shared_time=True,
        labels=None,
    )
