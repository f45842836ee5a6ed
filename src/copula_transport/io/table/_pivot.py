"""Rows that each carry a series, a time and a channel, to one array per series."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from ..._errors import InputError
from ..._types import Array, Floats
from ...data._collection import check_cells
from ...data._notes import Note
from .._options import option
from ._times import Axis


def compress(codes: Array, size: int) -> tuple[Array, Array]:
    """The ascending distinct codes below ``size``, and each code's place among them."""
    if size > 8 * len(codes):
        return np.unique(codes, return_inverse=True)
    seen = np.zeros(size, bool)
    seen[codes] = True
    if seen.all():
        return np.arange(size), codes
    return np.flatnonzero(seen), (np.cumsum(seen) - 1)[codes]


def pivot(
    series: Array,
    channel: Array,
    axis: Axis,
    columns: Sequence[Floats],
    duplicates: str,
    describe: Callable[[int], str],
    notes: list[Note],
) -> tuple[list[Floats], list[pd.Index]]:
    """Each series' values and own times. Every channel code spreads into all the columns."""
    n_series, n_channels, n_times = int(series.max()) + 1, int(channel.max()) + 1, len(axis.times)
    slots, slot = compress(series * n_times + axis.codes, n_series * n_times)
    check_cells((len(slots), n_channels * len(columns)), "Giving each channel a column")
    cell = channel * len(slots) + slot
    seen = np.zeros(n_channels * len(slots), bool)
    seen[cell] = True
    keep: Array | slice = slice(None)
    if np.count_nonzero(seen) < len(cell):
        keep = _settle(cell, duplicates, describe, notes)
    table = np.full((len(columns), len(seen)), np.nan)
    for row, values in zip(table, columns, strict=True):
        row[cell[keep]] = values[keep]
    cube = table.reshape(len(columns), n_channels, -1).swapaxes(0, 1)
    bounds = np.searchsorted(slots, np.arange(n_series + 1) * n_times)
    arrays, times = [], []
    for i, (low, high) in enumerate(pairwise(bounds)):
        arrays.append(np.ascontiguousarray(cube[..., low:high]).reshape(-1, high - low))
        complete = high - low == n_times
        times.append(axis.times if complete else axis.times[slots[low:high] - i * n_times])
    return arrays, times


def _settle(
    cell: Array, duplicates: str, describe: Callable[[int], str], notes: list[Note]
) -> Array:
    extra = pd.Index(cell).duplicated(keep="last" if duplicates == "last" else "first")
    if duplicates != "error":
        notes.append(
            Note(
                "repeats",
                f"Dropped {extra.sum():,} repeated rows, keeping the {duplicates} of each.",
            )
        )
        return ~extra
    examples = "; ".join(describe(int(row)) for row in np.flatnonzero(extra)[:3])
    raise InputError(
        f"{extra.sum():,} rows repeat an earlier one: {examples}. Remove them, keep one of each "
        f"with {option('duplicates', 'last')}, or name the column that tells them apart with "
        "--series-column or --channel-column."
    )
