"""Times spread over columns of calendar parts, such as a year and a quarter."""

import re

import numpy as np
import pandas as pd

from ..._types import Floats
from .._options import Options
from ._dates import to_dates
from ._numbers import is_number, to_numbers
from ._table import Column

_PARTS = ("year", "quarter", "month", "day", "doy", "hour", "minute")
# These are also tickers and measurements, so they count only if their values fit.
_SHORT_NAMES = {"qtr": "quarter", "mo": "month", "mon": "month", "dy": "day", "dd": "day"}
_LARGEST = {"quarter": 4, "month": 12, "day": 31, "hour": 24}
_PERIOD = re.compile(r"[MQ]\d\d?", re.IGNORECASE)


def part_of(column: Column) -> str | None:
    """Which part of a time this column holds, if any."""
    name = column.name.casefold()
    if name in _PARTS:
        return name
    if name == "period" and all(_PERIOD.fullmatch(text) for text in column.texts if text):
        return "quarter" if "Q" in "".join(column.texts).upper() else "month"
    part = _SHORT_NAMES.get(name)
    return part if part and _fits(column, part) else None


def calendar_columns(columns: list[Column]) -> list[Column]:
    """A year with the columns that divide it, or nothing."""
    if not any(column.name.casefold() == "year" for column in columns):
        return []
    found = {part_of(column): column for column in columns}
    for parts in (("month", "day"), ("doy",), ("month",), ("quarter",)):
        if all(part in found for part in parts):
            wanted = dict.fromkeys(("year", "quarter", *parts, "hour", "minute"))
            return [found[part] for part in wanted if part in found]
    return []


def hour_columns(date: Column, columns: list[Column]) -> list[Column]:
    """The column that numbers the hours, if the dates are whole days that recur."""
    hours = [c for c in columns if c.name.casefold() == "hour" and _fits(c, "hour")]
    if not hours or len(date.texts) == len(date.cells):
        return []
    return [] if any(":" in t.removesuffix(" 00:00:00") for t in date.texts) else hours[:1]


def from_parts(group: list[Column], options: Options) -> pd.Index:
    """The time of each row. A quarter or a month is dated at its start."""
    parts = {part_of(column): _numbers(column, options)[column.coded[0]] for column in group}
    if "quarter" in parts:
        parts.setdefault("month", 3 * parts.pop("quarter") - 2)
    frame = pd.DataFrame({"month": 1, "day": 1, "doy": 1, **parts})
    frame = frame.where((frame.abs() < 10_000) & (frame.clip(0, 10_000) % 1 == 0))
    days = pd.to_timedelta(frame.pop("doy") - 1, unit="D")
    return pd.Index(pd.to_datetime(frame, errors="coerce") + days)


def _fits(column: Column, part: str) -> bool:
    whole = (t.isdecimal() and int(t[:9]) <= _LARGEST[part] for t in column.texts if t)
    return not column.empty.all() and all(whole)


def _numbers(column: Column, options: Options) -> Floats:
    texts = [text[1:] if _PERIOD.fullmatch(text) else text for text in column.texts]
    if part_of(column) == "month" and not any(map(is_number, texts)):
        return np.asarray(to_dates([f"{text} 2000" for text in texts], options, []).month, float)
    return to_numbers(texts, ".", ())[0]
