"""Which column of a table is its time, and the time of each row."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._errors import InputError, listing
from ..._types import Array, Floats
from ...data._names import pick
from ...data._notes import Note
from .._hints import named, time_unit
from .._options import Options, option
from ._calendar import calendar_columns, from_parts, hour_columns, part_of
from ._dates import is_clock, is_date, numbers_as_dates, to_clock, to_dates, without_zone
from ._numbers import is_missing, is_number, to_numbers
from ._table import Column, Table

_SAMPLE = 200


class Axis(NamedTuple):
    """Ascending distinct times, and each row's position among them (-1 for none)."""

    times: pd.Index
    codes: Array


def _mostly(column: Column, test: Callable[[str], bool]) -> bool:
    if column.typed != "O":
        return False
    texts = [text for text in column.texts[:_SAMPLE] if not is_missing(text)]
    hits = [test(text) for text in texts]
    return sum(hits) > len(hits) / 2 or (any(hits[:1]) and len(column.cells) > 5 * len(hits))


def _dated(column: Column) -> bool:
    return column.typed == "M" or _mostly(column, is_date)


def time_columns(table: Table, options: Options) -> list[list[Column]]:
    """The columns that make up the time; several such groups if blocks have their own dates."""
    columns = table.columns
    if options.time_column == "none":
        return []
    if options.time_column is not None:
        names = [column.name or str(column.position + 1) for column in columns]
        return [[columns[i] for i in pick(options.time_column, names, "column")]]
    dates = [column for column in columns if _dated(column)]
    clocks = [column for column in columns if column.typed == "m" or _mostly(column, is_clock)]
    if len(dates) > 1 and _in_blocks(dates, columns):
        return [[column] for column in dates]
    if dates:
        date = _main_date(dates)
        return [[date, *(clocks[:1] or hour_columns(date, columns))]]
    if parts := calendar_columns(columns):
        return [parts]
    for role in ("date", "time"):
        for column in columns:
            if not named(column.name, role) or column in clocks or column.empty.all():
                continue
            # "Time" may also be a measurement, or a ticker.
            if role == "date" or column.position == 0 or _counts(column, table):
                return [[column, *clocks[:1]]]
    if clocks:
        return [clocks[:1]]
    for column in columns if len(columns) > 1 else []:
        unnamed = column.position == 0 and not column.name and bool(columns[1].name)
        if (unnamed or named(column.name, "counter")) and _counts(column, table):
            return [[column]]
    return [columns[:1]] if len(columns) > 1 and _evenly_spaced(columns[0], table) else []


def _in_blocks(dates: list[Column], columns: list[Column]) -> bool:
    """Whether dates and values alternate, as in downloads from market terminals."""
    steps = np.diff([column.position for column in dates])
    alike = len({column.name for column in dates}) == 1 or len(dates) > 2
    alike = (
        alike
        or dates[1].name.startswith(dates[0].name)
        or dates[1].position * 2 in (len(columns), len(columns) + 1)
    )
    last_has_values = dates[-1].position < len(columns) - 1
    texts = any(
        c not in dates and c.typed == "O" and not c.empty.all() and not _mostly(c, is_number)
        for c in columns
    )
    return bool(alike and last_has_values and not texts and steps.min() == steps.max() > 1)


def _main_date(dates: list[Column]) -> Column:
    most = max(len(column.coded[1]) for column in dates)
    varied = [column for column in dates if len(column.coded[1]) > most / 2]
    plain = [c for c in varied if c.name.casefold() in ("date", "time", "datetime", "timestamp")]
    if len(varied) == 1 or len(plain) == 1:
        return (plain or varied)[0]
    if all(np.array_equal(column.coded[0], varied[0].coded[0]) for column in varied):
        return varied[0]
    raise InputError(
        f"Columns {listing(column.name for column in varied)} all hold dates. Choose one with "
        f"{option('time_column', varied[0].name)}."
    )


def _distinct_numbers(column: Column, table: Table, options: Options | None = None) -> Floats:
    if column.typed == "f":
        return column.coded[1].to_numpy(dtype=float, na_value=np.nan)
    return to_numbers(column.texts, table.decimal or ".", options.missing if options else ())[0]


def _counts(column: Column, table: Table) -> bool:
    """Whether the distinct values run in one direction, or are whole numbers without gaps."""
    values = _distinct_numbers(column, table)
    values = values[~np.isnan(values)]
    steps = np.diff(values)
    if len(steps) < 2:
        return False
    stacked = len(values) < len(column.cells) and any(
        named(c.name, "series") for c in table.columns
    )
    complete = stacked and (np.diff(np.sort(values)) == 1).all()
    return bool((steps > 0).all() or (steps < 0).all() or complete)


def _evenly_spaced(column: Column, table: Table) -> bool:
    values = _distinct_numbers(column, table)
    if len(values) < max(len(column.cells), 5) or not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    compact = values.min() > 1.7e7 and values.max() < 2.2e7 and _counts(column, table)
    # Unix times skip weekends and outages, but a running total has no usual step.
    if not compact and values.min() >= 3e8 and _counts(column, table):
        usual = np.mean(steps == np.median(steps)) > 0.5
        compact = usual and numbers_as_dates(values, False) is not None
    return bool(compact or (steps[0] > 0 and np.allclose(steps, steps[0], rtol=1e-6, atol=0)))


def read_axis(group: list[Column], table: Table, options: Options) -> Axis:
    """The times that one group of columns spells."""
    first = group[0]
    if len(group) == 1:
        codes, times = first.coded[0], _distinct_times(first, table, options)
        if times.dtype.kind == "m" and len(times) == len(codes):
            times = _past_midnight(times, table.notes)
    else:
        codes, times = pd.factorize(_combined(group, table, options), use_na_sentinel=False)
    ranks, ascending = pd.factorize(times, sort=True)
    if len(ascending) > 1 and (np.diff(ranks[ranks >= 0]) < 0).all():
        table.notes.append(Note("time", "The newest row came first, so the rows were reversed."))
    return Axis(pd.Index(ascending), ranks[codes])


def _past_midnight(clock: pd.Index, notes: list[Note]) -> pd.Index:
    """Times of day that start again from zero belong to the next day, not before the others."""
    day, steps = pd.Timedelta(days=1), np.diff(clock)
    back = np.flatnonzero(steps < pd.Timedelta(0))
    if len(back) != 1 or not clock[-1] < clock[0] < day or steps[back[0]] > -day / 2:
        return clock
    notes.append(
        Note("time", "The times of day pass midnight, so the later rows were put on the next day.")
    )
    return clock.where(np.arange(len(clock)) <= back[0], clock + day)


def _combined(group: list[Column], table: Table, options: Options) -> pd.Index:
    parts = [part_of(column) for column in group]
    if "year" in parts and all(parts):
        return from_parts(group, options)
    days, clock = (_distinct_times(c, table, options)[c.coded[0]] for c in group[:2])
    if parts[1] == "hour" and clock.dtype.kind in "if":
        clock = pd.to_timedelta(clock, unit="h")
    if len(group) > 2 or days.dtype.kind != "M" or clock.dtype.kind != "m":
        raise InputError(
            f"Columns {listing(c.name for c in group)} are not a date and a time of day. "
            f"Choose the time with {option('time_column')}."
        )
    return days.normalize() + clock


def _distinct_times(column: Column, table: Table, options: Options) -> pd.Index:
    if column.typed == "M":
        return without_zone(pd.DatetimeIndex(column.coded[1]))
    if column.typed == "m":
        return column.coded[1]
    if _mostly(column, is_clock) and not options.date_format:
        return to_clock(column.texts)
    if (
        options.date_format
        or _dated(column)
        or not (column.typed == "f" or _mostly(column, is_number))
    ):
        return to_dates(column.texts, options, table.notes)
    values = _distinct_numbers(column, table, options)
    values = np.where(np.isfinite(values), values, np.nan)
    unit = time_unit(column.name)
    found = numbers_as_dates(values, named(column.name, "date"))
    if found and (not unit or "1970" in found[1]):
        table.notes.append(
            Note("time", f"Read the numbers in column {column.title} as {found[1]}.")
        )
        return found[0]
    if unit:
        return pd.to_timedelta(values, unit=unit)
    whole = (values == np.round(values)).all() and np.abs(values).max() < 2**62
    return pd.Index(values.astype(np.int64) if whole else values)
