"""Dates as people write them. The order of day and month is decided from the whole column."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..._errors import InputError
from ..._types import Floats
from ...data._schema import DATE_ORDERS, option
from ._table import Table

# English, German, French, Spanish and Italian.
_MONTHS = (
    *("jan(?:uary?|v|vier)?|jän|ene|gen", "feb(?:ruary?)?|févr?(?:ier)?", "mar(?:ch|s)?|märz?|mrz"),
    *("apr(?:il)?|avr(?:il)?|abr", "ma[yig]", "jun[ei]?|juin|giu", "jul[yi]?|juil(?:let)?|lug"),
    *("aug(?:ust)?|août|ago", "sep(?:t|tember|tembre)?|set", "o[ck]t(?:ober|obre)?|ott"),
    *("nov(?:ember|embre)?", "de[cz](?:ember)?|déc(?:embre)?|dic"),
)
_MONTH = f"(?:{'|'.join(_MONTHS)})"
_YEAR = r"[12]\d{3}"
_CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?(?: ?(?P<half>[ap])m)?"
    r" ?(?P<zone>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?"
)
_DAYS = (
    rf"(?P<y>{_YEAR})(?:[-/.年] ?| )(?P<m>\d\d?|{_MONTH})(?:[-/.月] ?| )(?P<d>\d\d?)[日.]?",
    rf"(?P<a>\d\d?)(?P<mark>[-/.]) ?(?P<b>\d\d?)(?P=mark) ?(?P<c>{_YEAR}|\d\d)",
    rf"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<m>{_MONTH})[.,]?[-/ ]?(?P<y>{_YEAR}|\d\d)",
    rf"(?P<m>{_MONTH})\.?[-/ ](?P<d>\d\d?)(?:st|nd|rd|th)?,?[-/ ](?P<y>{_YEAR}|\d\d)",
    rf"(?P<y>{_YEAR})(?P<m>\d\d)(?P<d>\d\d)(?=[t ])",
)
_PERIODS = (
    rf"(?P<y>{_YEAR})(?:[-/年]|[- ]?m)(?P<m>\d\d?)月?",
    rf"(?P<y>{_YEAR})[-/ ]?(?P<m>{_MONTH})",
    rf"(?P<m>\d\d?)[-/](?P<y>{_YEAR})",
    rf"(?P<m>{_MONTH})\.?[-/ ]?(?P<y>{_YEAR}|\d\d)",
    rf"(?P<y>{_YEAR})[-: ]?q(?P<q>[1-4])",
    rf"q(?P<q>[1-4])[-/ ]?(?P<y>{_YEAR})",
    rf"(?P<y>{_YEAR})-?w(?P<w>\d\d)",
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_PATTERNS = [
    *(re.compile(rf"{_WEEKDAY}{day}(?:(?:t|,? |_){_CLOCK})?") for day in _DAYS),
    *map(re.compile, _PERIODS),
]
# A stopwatch runs past 24 hours.
_CLOCK_ONLY = re.compile(_CLOCK.replace(r"\d\d?", r"\d{1,5}", 1))
_PLAIN_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?Z?)?", re.ASCII)
_ORDER_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_EPOCH_UNITS = ("seconds", "ms", "microseconds", "ns")

Fields = dict[str, str | None]


def _fields(text: str) -> Fields | None:
    lower = text.lower()
    return next((m.groupdict() for pattern in _PATTERNS if (m := pattern.fullmatch(lower))), None)


def is_date(text: str) -> bool:
    """Whether the text has the shape of a date, valid or not."""
    return len(text) < 60 and _fields(text) is not None


def is_clock(text: str) -> bool:
    """Whether the text is a time of day."""
    return _CLOCK_ONLY.fullmatch(text.lower()) is not None


def to_clock(texts: Sequence[str]) -> pd.TimedeltaIndex:
    """Times of day; NaT for anything else."""
    found = (_CLOCK_ONLY.fullmatch(text.lower()) for text in texts)
    return _durations([_seconds(match.groupdict()) if match else np.nan for match in found])


def to_dates(texts: Sequence[str], table: Table) -> pd.DatetimeIndex:
    """Parse a column's distinct texts, given in order of appearance; NaT where that fails.

    Midnight in any zone is a trading day, which must meet the same day of other markets. Other
    times with a zone become UTC.
    """
    plain = all(_PLAIN_ISO.fullmatch(text) for text in texts if text)
    if form := table.schema.date_format or "ISO8601" * plain:
        dates = pd.to_datetime(texts, format=form, errors="coerce", utc=True).tz_localize(None)
        if not (zoneless := re.split("%[zZ]", form)[:-1]):
            return dates
        local = pd.to_datetime(texts, format=zoneless[0], errors="coerce", exact=False)
        return local.where(dates.notna()) if local.dropna().is_normalized else dates
    rows = [_fields(text) or {} for text in texts]
    days, seconds = _days(rows, texts, table), np.array([_seconds(row) for row in rows])
    if np.nan_to_num(seconds).any() and any(row.get("zone") for row in rows):
        seconds -= [_offset(row.get("zone") or "") for row in rows]
        table.notes.add("time", "Converted times with a time zone to UTC.")
    return days + _durations(seconds)


def numbers_as_dates(numbers: pd.Index, day_zero: str | None) -> tuple[pd.Index, str] | None:
    """Dates that are written as numbers, and the name of that spelling.

    Years and spreadsheet dates count only under a name like "date", shown by ``day_zero``.
    """
    values = numbers.to_numpy(float, na_value=np.nan)
    known = values[~np.isnan(values)]
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    whole = (known == np.round(known)).all()
    forms = [("%Y%m%d", 8), ("%Y%m", 6), ("%Y%m%d%H%M%S", 14), ("%Y%m%d%H%M", 12)]
    for form, width in [*forms, ("%Y", 4)] if day_zero else forms:
        if whole and low >= 1700 * 10 ** (width - 4) and high < 2200 * 10 ** (width - 4):
            dates = pd.to_datetime([f"{v:.0f}" for v in values], format=form, errors="coerce")
            # One impossible day is a mistake to report; many mean that these are no dates.
            if dates.notna().sum() >= 0.9 * len(known):
                return dates, f"dates of the form {form}"
    if day_zero and low >= 10_000 and high < 80_000:
        return pd.Timestamp(day_zero) + _durations((values * 86_400).round(3)), "spreadsheet dates"
    # The size of each number tells its unit, since publishers change that part-way.
    power = np.digitize(np.nan_to_num(values, nan=low), [3e11, 3e14, 3e17])
    if low < 3e8 or np.nanmax(values / 1000.0**power) >= 4e9:
        return None
    units = " and ".join(_EPOCH_UNITS[each] for each in np.flatnonzero(np.bincount(power)))
    if high < 2**53:
        return pd.Timestamp(0) + _durations(values / 1000.0**power), f"{units} since 1970"
    exact = numbers.fillna(0).to_numpy(np.int64) * 1000 ** (3 - power)
    return pd.to_datetime(exact).where(numbers.notna()), f"{units} since 1970"


def _durations(seconds: Sequence[float] | Floats) -> pd.TimedeltaIndex:
    return pd.TimedeltaIndex(np.round(np.asarray(seconds) * 1e6).astype("timedelta64[us]"))


def _seconds(row: Fields) -> float:
    hour, minute = int(row.get("hour") or 0), int(row.get("minute") or 0)
    second = float((row.get("second") or "0").replace(",", "."))
    stopwatch = len(row) == _CLOCK_ONLY.groups and row["second"]
    if (hour > 24 and not stopwatch) or minute > 59 or second >= 61:
        return np.nan
    if row.get("half"):
        hour = hour % 12 + 12 * (row["half"] == "p")
    return 3600 * hour + 60 * minute + second


def _offset(zone: str) -> int:
    digits = "".join(filter(str.isdigit, zone)).ljust(4, "0")
    return (3600 * int(digits[:2]) + 60 * int(digits[2:])) * (-1 if "-" in zone else 1)


def _days(rows: list[Fields], texts: Sequence[str], table: Table) -> pd.DatetimeIndex:
    open_rows = [position for position, row in enumerate(rows) if "a" in row]
    if not open_rows:
        return _assemble(rows, "dmy")
    if (order := table.schema.date_order) is None:
        readings = {each: _assemble(rows, each) for each in DATE_ORDERS}
        orders = _plausible({each: days[open_rows] for each, days in readings.items()})
        # Nobody puts the month first between full stops.
        if len(orders) > 1 and "dmy" in orders and rows[open_rows[0]]["mark"] == ".":
            orders = ["dmy"]
        first, last = readings[orders[0]], readings[orders[-1]]
        if not first.equals(last):
            row = int(np.argmax((first != last) & first.notna()))
            raise InputError(
                f"No date settles whether {texts[row]!r} is {orders[0]} or {orders[-1]}. Pass "
                f"{option('date_order', orders[0])} or --date-order {orders[-1]}."
            )
        table.settle(date_order=(order := orders[0]))
    table.notes.add("time", f"Read dates {_ORDER_WORDS[order]}.")
    return _assemble(rows, order)


def _plausible(readings: dict[str, pd.DatetimeIndex]) -> list[str]:
    """The orders that give the most valid dates, then sorted ones, then even steps."""
    most = max(days.notna().sum() for days in readings.values())
    valid = {order: days.unique() for order, days in readings.items() if days.notna().sum() == most}
    # Of two impossible readings the first is as good as any: its bad date gets reported.
    if most < len(readings["dmy"]):
        return list(valid)[:1]
    steps = {order: np.diff(days.asi8) for order, days in valid.items()}
    orders = [order for order, own in steps.items() if len({*np.sign(own)}) < 2] or list(valid)
    gaps = {order: np.diff(np.sort(valid[order].asi8)) for order in orders}
    uneven = {order: own.max() / np.median(own) if len(own) else 1 for order, own in gaps.items()}
    orders = [order for order in orders if uneven[order] <= 30 * min(uneven.values())]
    return [order for order in orders if order != "ymd"] or orders


def _assemble(rows: list[Fields], order: str) -> pd.DatetimeIndex:
    year, month, day, week = np.array([_parts(row, order) for row in rows]).T
    if (short := (year >= 0) & (year < 100)).any():
        # Two-digit years go in the shortest span that holds them all and ends before 2050.
        seen = np.unique(year[short])
        last = seen[np.argmax(np.diff(seen, append=seen[0] + 100))]
        year[short] += (2000 if last < 50 else 1900) - 100 * (year[short] > last)
    parts = pd.DataFrame({"year": np.abs(year), "month": month, "day": day})
    # pandas glues the parts into one number, so a part out of range could pass for another day.
    parts[(year < 1678) | (year > 2261) | (month > 12) | (day > 31)] = 0
    days = pd.DatetimeIndex(pd.to_datetime(parts, errors="coerce"))
    to_monday = np.where(week > 0, 7 * (week - 1) - days.day_of_week.fillna(0), 0)
    return days + pd.to_timedelta(to_monday, unit="D")


def _parts(row: Fields, order: str) -> tuple[int, int, int, int]:
    if "a" in row:
        row = dict(zip(order, (row["a"], row["b"], row["c"]), strict=True))
    year, month = int(row.get("y") or -1), row.get("m") or "1"
    if "w" in row:
        return year, 1, 4, int(row["w"] or 0)  # ISO week 1 holds the 4th of January
    month = str(3 * int(row["q"] or 0) - 2) if "q" in row else month
    if not month.isdigit():
        month = next(str(i) for i, names in enumerate(_MONTHS, 1) if re.fullmatch(names, month))
    return year, int(month), int(row.get("d") or 1), 0
