"""Which columns of a table are its time, and the time of each row."""

import re
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd

from ..._errors import InputError, listing
from ...data._schema import option
from ...data._times import without_zone
from ._dates import is_clock, is_date, numbers_as_dates, to_clock, to_dates
from ._hints import named, time_unit
from ._names import has_failed
from ._numbers import is_missing, is_number, to_numbers
from ._table import Axis, Column, Table

_PARTS = ("year", "quarter", "month", "day", "doy", "hour", "minute")
# These are also tickers and measurements, so they count only if their values fit.
_SHORT_NAMES = {"qtr": "quarter", "mo": "month", "mon": "month", "dy": "day", "dd": "day"}
_LARGEST = {"quarter": 4, "month": 12, "day": 31, "hour": 24}
_PERIOD = re.compile(r"[MQ]\d\d?", re.IGNORECASE)


def _mostly(column: Column, test: Callable[[str], bool]) -> bool:
    if column.typed != "O":
        return False
    hits = [test(text) for text in column.texts[:200] if not is_missing(text)]
    return sum(hits) > len(hits) / 2 or (any(hits[:1]) and len(column.cells) > 5 * len(hits))


def holds_dates(column: Column) -> bool:
    """Whether the column is typed or spelled as dates."""
    return column.typed == "M" or _mostly(column, is_date)


def time_columns(table: Table, skipped: list[Column]) -> list[Column]:
    """The columns that make up the time, or the dates of each block where blocks have their own."""
    if table.schema.time_column is not None:
        return table.find(table.schema.time_column)
    columns = [c for c in table.others(skipped) if not c.empty.all() and not has_failed(c)]
    dates = [column for column in columns if holds_dates(column)]
    clocks = [column for column in columns if column.typed == "m" or _mostly(column, is_clock)]
    if table.schema.date_format and not dates:
        dates = [c for c in columns if c.typed == "O" and any(to_dates(c.texts[:9], table).notna())]
    if len(dates) > 1 and _in_blocks(dates, columns, table):
        return dates
    if dates:
        date = _main_date(dates)
        hours = [c for c in columns if c.name.casefold() == "hour" and _fits(c, "hour")]
        days = bool(hours) and not any(":" in t.removesuffix(" 00:00:00") for t in date.texts)
        return [date, *(clocks or hours * (days and len(date.texts) < len(table)))[:1]]
    if any(column.name.casefold() == "year" for column in columns):
        found = {_part_of(column): column for column in columns}
        for parts in (("month", "day"), ("doy",), ("month",), ("quarter",)):
            if all(part in found for part in parts):
                wanted = dict.fromkeys(("year", "quarter", *parts, "hour", "minute"))
                return [found[part] for part in wanted if part in found]
    for role in ("date", "time"):
        for column in (c for c in columns if named(c.name, role) and c not in clocks):
            # "Time" may also be a measurement, or a ticker.
            if role == "date" or column.position == 0 or _counts(column, table):
                return [column, *clocks[:1]]
    if clocks or len(columns) < 2:
        return clocks[:1]
    for column in columns:
        unnamed = column.position == 0 and not column.name and bool(table.columns[1].name)
        if (unnamed or named(column.name, "counter")) and _counts(column, table):
            return [column]
    return columns[:1] if _evenly_spaced(columns[0], table) else []


def _in_blocks(dates: list[Column], columns: list[Column], table: Table) -> bool:
    """Whether dates and values alternate, as in downloads from market terminals."""
    starts = [*map(columns.index, dates), len(columns)]
    even = len({after - before for before, after in pairwise(starts)}) == 1
    even = even or len({b.position - a.position for a, b in pairwise(dates)}) == 1
    halves = dates[1].position * 2 - len(table.columns) in (0, 1)
    alike = len(dates) > 2 or dates[1].name.startswith(dates[0].name) or halves
    numbers = all(c in dates or table.holds_numbers(c) for c in columns)
    return even and alike and numbers and np.diff(starts).min() > 1


def _main_date(dates: list[Column]) -> Column:
    dates = [column for column in dates if not named(column.name, "channel")] or dates
    most = max(len(column.coded[1]) for column in dates)
    varied = [column for column in dates if len(column.coded[1]) > most / 2]
    plain = [c for c in varied if c.name.casefold() in ("date", "time", "datetime", "timestamp")]
    if len(plain) == 1 or all(np.array_equal(c.coded[0], varied[0].coded[0]) for c in varied):
        return plain[0] if len(plain) == 1 else varied[0]
    remedy = f"Choose one with {option('time_column', varied[0].heading)}"
    raise InputError(f"Columns {listing(c.name for c in varied)} all hold dates. {remedy}.")


def _numbers(column: Column, table: Table) -> pd.Index:
    """The distinct cells as numbers: floats, or integers where floats would round them."""
    if column.typed == "f":
        values = column.coded[1].to_numpy(dtype=float, na_value=np.nan)
    else:
        values = to_numbers(column.texts, table.schema.decimal or ".", table.schema.missing)[0]
    values = np.where(np.isfinite(values), values, np.nan)
    if 2**53 <= np.fmax.reduce(values, initial=0) < 2**63:
        if column.cells.dtype.kind in "iu":
            return column.coded[1].astype("Int64")
        if all(t.isdecimal() or v != v for t, v in zip(column.texts, values, strict=True)):
            return pd.Index([int(t) if t.isdecimal() else None for t in column.texts], "Int64")
    return pd.Index(values)


def _counts(column: Column, table: Table) -> bool:
    """Whether the distinct values run in one direction, or are whole numbers without gaps."""
    values = _numbers(column, table).dropna()
    stacked = len(values) < len(table) and any(named(c.name, "series") for c in table.columns)
    complete = stacked and (np.diff(np.sort(values)) == 1).all()
    ordered = values.is_monotonic_increasing or values.is_monotonic_decreasing
    return len(values) > 2 and bool(ordered or complete)


def _evenly_spaced(column: Column, table: Table) -> bool:
    values = _numbers(column, table)
    if len(values) < max(len(table), 5) or values.hasnans or not _counts(column, table):
        return False
    dates = numbers_as_dates(values, None) if values.min() > 1.7e7 else None
    steps = np.diff(dates[0].asi8 if dates else values.to_numpy(float))
    # Dates skip weekends and outages, but a running total has no usual step.
    if dates and (values.max() < 2.2e7 or np.mean(steps == np.median(steps)) > 0.5):
        return True
    return bool(steps[0] > 0 and np.allclose(steps, steps[0], rtol=1e-6, atol=0))


def read_axis(group: list[Column], table: Table) -> Axis:
    """The times that one group of columns spells."""
    if len(group) > 1:
        codes, times = pd.factorize(_combined(group, table), use_na_sentinel=False)
    else:
        codes, times = group[0].coded[0], _distinct_times(group[0], table)
    if times.dtype.kind == "m" and len(times) == len(codes):
        # Times of day that start again from zero belong to the next day.
        day, steps = pd.Timedelta(days=1), np.diff(times)
        back = np.flatnonzero(steps < pd.Timedelta(0))
        if len(back) == 1 and times[-1] < times[0] < day and steps[back[0]] <= -day / 2:
            table.notes.add("time", "The times pass midnight, and go on into the next day.")
            times = times.where(np.arange(len(times)) <= back[0], times + day)
    ranks, ascending = pd.factorize(times, sort=True)
    if len(ascending) > 1 and (np.diff(ranks[ranks >= 0]) < 0).all():
        table.notes.add("time", "The newest row came first, so the rows were reversed.")
    return Axis(ascending.astype("int64") if times.dtype == "Int64" else ascending, ranks[codes])


def _distinct_times(column: Column, table: Table) -> pd.Index:
    if column.typed in "Mm":
        return without_zone(column.coded[1])
    if _mostly(column, is_clock) and not table.schema.date_format:
        return to_clock(column.texts)
    numeric = column.typed == "f" or _mostly(column, is_number)
    if table.schema.date_format or holds_dates(column) or not numeric:
        return to_dates(column.texts, table)
    values, unit = _numbers(column, table), time_unit(column.name)
    found = numbers_as_dates(values, table.day_zero if named(column.name, "date") else None)
    if found and (not unit or found[1].endswith("1970")):
        table.notes.add("time", f"Read the numbers in column {column.title} as {found[1]}.")
        return found[0]
    if unit:
        return pd.to_timedelta(values, unit=unit)
    whole = values.dtype.kind == "f" and (values % 1 == 0).all() and abs(values).max() < 2**62
    return values.astype(np.int64) if whole else values


def _combined(group: list[Column], table: Table) -> pd.Index:
    """A date with a time of day, or calendar parts. A quarter or month is dated at its start."""
    parts = [_part_of(column) for column in group]
    if "year" in parts and all(parts):
        numbers = {part: _part_numbers(c, table) for part, c in zip(parts, group, strict=True)}
        if "quarter" in numbers:
            numbers.setdefault("month", 3 * numbers.pop("quarter") - 2)
        frame = pd.DataFrame({"month": 1, "day": 1, "doy": 1, **numbers})
        frame = frame.where((frame.abs() < 10_000) & (frame.clip(0, 10_000) % 1 == 0))
        later = pd.to_timedelta(frame.pop("doy") - 1, unit="D")
        return pd.Index(pd.to_datetime(frame, errors="coerce") + later)
    days, clock = (_distinct_times(c, table)[c.coded[0]] for c in group[:2])
    if parts[1] == "hour" and clock.dtype.kind in "if":
        clock = pd.to_timedelta(clock, unit="h")
    if len(group) > 2 or days.dtype.kind != "M" or clock.dtype.kind != "m":
        said = f"Columns {listing(c.name for c in group)} are not a date and a time of day"
        raise InputError(f"{said}. Choose the time with {option('time_column')}.")
    return days.normalize() + clock


def _part_of(column: Column) -> str | None:
    name = column.name.casefold()
    if name == "period" and all(_PERIOD.fullmatch(text) for text in column.texts if text):
        return "quarter" if "Q" in "".join(column.texts).upper() else "month"
    part = _SHORT_NAMES.get(name)
    return name if name in _PARTS else part if part and _fits(column, part) else None


def _fits(column: Column, part: str) -> bool:
    return all(t.isdecimal() and int(t[:9]) <= _LARGEST[part] for t in column.texts if t)


def _part_numbers(column: Column, table: Table) -> np.ndarray:
    texts = [text[1:] if _PERIOD.fullmatch(text) else text for text in column.texts]
    if _part_of(column) == "month" and not any(map(is_number, texts)):
        months = to_dates([f"{text} 2000" for text in texts], table).month
        return np.asarray(months, float)[column.coded[0]]
    return to_numbers(texts, ".", ())[0][column.coded[0]]
