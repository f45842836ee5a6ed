"""Rows that each carry a series, a time and a channel, to one array per series."""

from itertools import pairwise

import numpy as np
import pandas as pd

from ..._errors import InputError
from ..._types import Array, Floats
from ...data._collection import check_cells
from ...data._schema import option
from ...data._times import show_time
from ._table import Axis, Table

Pivoted = tuple[list[Floats], list[pd.Index]]


def compress(codes: Array, size: int) -> tuple[Array, Array]:
    """The ascending distinct codes below ``size``, and each code's place among them."""
    if size > 8 * len(codes):
        return np.unique(codes, return_inverse=True)
    seen = np.zeros(size, bool)
    seen[codes] = True
    if seen.all():
        return np.arange(size), codes
    return np.flatnonzero(seen), (np.cumsum(seen) - 1)[codes]


def pivot(series: Array, channel: Array, axis: Axis, columns: list[Array], table: Table) -> Pivoted:
    """Each series' values and own times. Every channel code spreads into all the columns."""
    n_series, n_channels, n_times = int(series.max()) + 1, int(channel.max()) + 1, len(axis.times)
    slots, slot = compress(series * n_times + axis.codes, n_series * n_times)
    check_cells((len(slots), n_channels * len(columns)), "Giving each channel a column")
    cell = channel * len(slots) + slot
    seen = np.zeros(n_channels * len(slots), bool)
    seen[cell] = True
    keep: Array | slice = slice(None)
    if np.count_nonzero(seen) < len(cell):
        keep = _without_repeats(cell, axis, columns, table)
    flat = np.full((len(columns), len(seen)), np.nan)
    for row, values in zip(flat, columns, strict=True):
        row[cell[keep]] = values[keep]
    cube = flat.reshape(len(columns), n_channels, -1).swapaxes(0, 1)
    bounds = np.searchsorted(slots, np.arange(n_series + 1) * n_times)
    arrays, times = [], []
    for i, (low, high) in enumerate(pairwise(bounds)):
        arrays.append(np.ascontiguousarray(cube[..., low:high]).reshape(-1, high - low))
        complete = high - low == n_times
        times.append(axis.times if complete else axis.times[slots[low:high] - i * n_times])
    return arrays, times


def _without_repeats(cell: Array, axis: Axis, columns: list[Floats], table: Table) -> Array:
    keep = table.schema.duplicates
    extra = pd.Index(cell).duplicated(keep="last" if keep == "last" else "first")
    if keep != "error":
        table.notes.add("repeats", f"Dropped {extra.sum():,} repeated rows, keeping the {keep}.")
        return ~extra
    keys = table.find([*(table.schema.series_column or ()), *(table.schema.channel_column or ())])
    rows = np.flatnonzero(extra)[:3].tolist()
    cells = {i: [show_time(axis.times[axis.codes[i]]), *(k.text(i) for k in keys)] for i in rows}
    examples = "; ".join(f"{table.locate(i)} ({', '.join(own)})" for i, own in cells.items())
    # Keeping one of each suits copies and a few corrections. Otherwise it would lose the data.
    lost = extra.sum() - pd.DataFrame(dict(enumerate([cell, *columns]))).duplicated().sum()
    one = f"one of each with {option('duplicates', 'last')}"
    every = "every row, in the order of the file, with --time-column none"
    remedy = every if lost > max(len(cell) / 10, 1) else f"{one}, or {every}" if lost else one
    raise InputError(
        f"{extra.sum():,} rows repeat the time of an earlier one: {examples}. Name the column that "
        f"tells them apart with --series-column or --channel-column, or keep {remedy}."
    )
