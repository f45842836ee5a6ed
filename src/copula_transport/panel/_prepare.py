"""Choosing series, channels and periods, and resampling."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, check_choice, listing
from ._panel import Panel

PERIODS = {"daily": "D", "weekly": "W-FRI", "monthly": "M", "quarterly": "Q", "yearly": "Y"}
AGGREGATES = ("last", "mean", "sum")
_PERIOD_LETTERS = {"D": "daily", "W": "weekly", "M": "monthly", "Q": "quarterly", "Y": "yearly"}


def pick(wanted: Any, names: Sequence[Hashable], what: str) -> list[int]:
    """The positions of the names wanted: as typed, in any case, by pattern, or between commas."""
    exact = {str(name): position for position, name in enumerate(names)}

    def find(text: str) -> list[int]:
        if text in exact:
            return [exact[text]]
        folded = " ".join(text.split()).casefold()
        found = [i for name, i in exact.items() if name.casefold() == folded]
        found = found or [i for name, i in exact.items() if fnmatchcase(name.casefold(), folded)]
        if not found and "," in text:
            return [i for piece in text.split(",") for i in find(piece.strip())]
        if not found:
            raise InputError(f"No {what} is called {text!r}. There are {listing(names, 20)}.")
        return found

    several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
    positions = [i for each in (wanted if several else [wanted]) for i in find(str(each))]
    if not positions:
        raise InputError(f"Choose at least one {what}.")
    return list(dict.fromkeys(positions))


def select(panel: Panel, series: Any, channels: Any, start: Any, end: Any) -> Panel:
    """See `Panel.select`."""
    if series is not None:
        kept = pick(series, panel.names, "series")
        panel = panel.take(kept).noting(f"Kept {len(kept)} of {len(panel)} series.")
    if channels is not None:
        hint = "channel" if len(panel.channels) > 1 else "channel (each column is a series here)"
        rows = pick(channels, panel.channels, hint)
        names = [panel.channels[row] for row in rows]
        panel = replace(panel, channels=names, values=[values[rows] for values in panel.values])
        panel = panel.noting(f"Kept the channels {listing(names)}.")
    return panel if start is None and end is None else _between(panel, start, end)


def _between(panel: Panel, start: Any, end: Any) -> Panel:
    cuts: dict[int, tuple[slice, pd.Index]] = {}
    times = [panel.time(position) for position in range(len(panel))]
    for time in times:
        if id(time) not in cuts:
            try:
                rows = time.slice_indexer(_bound(start, time), _bound(end, time))
            except (TypeError, KeyError, ValueError) as error:
                like = {"M": "dates such as 2020-01-31", "m": "durations such as 10s"}
                raise InputError(
                    f"The start and end must be {like.get(time.dtype.kind, 'numbers')} for these "
                    f"series; got {listing(b for b in (start, end) if b is not None)}."
                ) from error
            cuts[id(time)] = rows, time[rows]
    kept = [cuts[id(time)] for time in times]
    span = f"from {'the start' if start is None else start} to {'the end' if end is None else end}"
    if not any(len(time) for _, time in kept):
        known = " to ".join(show_time(t) for t in times[0][[0, -1]]) if len(times[0]) else "none"
        raise InputError(f"There are no rows {span}. The first series' rows are {known}.")
    return replace(
        panel,
        values=[v[:, rows].copy() for v, (rows, _) in zip(panel.values, kept, strict=True)],
        times=None if panel.times is None else [time for _, time in kept],
    ).noting(f"Kept the rows {span}.")


def _bound(value: Any, time: pd.Index) -> Any:
    if value is None:
        return None
    if time.dtype.kind == "m":
        return to_duration(value)
    if time.dtype.kind in "iuf":
        return float(value)
    if isinstance(value, str | Real):
        if not re.match(r"\d{4}", str(value)):
            raise ValueError("the year comes first, so that day and month are not in doubt")
        return str(value)
    return pd.Timestamp(value)


def to_duration(value: Any) -> pd.Timedelta:
    """A duration such as ``"10s"``. A bare number has no unit, and raises ValueError."""
    text = str(value).strip()
    if text != "0" and not re.search("[a-zA-Z:]", text):
        raise ValueError("a duration needs a unit")
    duration = pd.Timedelta(re.sub(r"(?<=\d) ?[dw]$", lambda unit: unit[0].upper(), text))
    if duration is pd.NaT:
        raise ValueError("not a duration")
    return duration


def show_time(time: Any) -> str:
    """A time without its empty parts."""
    if isinstance(time, pd.Timedelta):
        return f"{time / pd.Timedelta('1s'):.12g}s"
    return str(time).removesuffix(" 00:00:00")


def resample(panel: Panel, every: str, aggregate: str) -> Panel:
    """See `Panel.resample`."""
    check_choice("aggregate", aggregate, AGGREGATES)
    every = _PERIOD_LETTERS.get(every, every)
    keys: dict[int, tuple[pd.Index, pd.Index]] = {}
    values, times = [], []
    for position, series in enumerate(panel.values):
        time = panel.time(position)
        if panel.times is None or id(time) not in keys:
            periods = _periods(time, every)
            keys[id(time)] = periods, periods.unique()
        periods, distinct = keys[id(time)]
        groups = pd.DataFrame(series.T).groupby(periods.to_numpy(), sort=False)
        table = groups.sum(min_count=1) if aggregate == "sum" else groups.agg(aggregate)
        values.append(np.ascontiguousarray(table.to_numpy().T))
        times.append(distinct)
    return replace(panel, values=values, times=times).noting(
        f"Resampled to {every}, taking the {aggregate} of the values in each period."
    )


def _periods(time: pd.Index, every: str) -> pd.Index:
    """Each row's period: its last day, or for a fixed duration its start."""
    if isinstance(time, pd.PeriodIndex):
        time = time.to_timestamp()
    if time.dtype.kind not in ("M" if every in PERIODS else "Mm"):
        raise InputError(f"Resampling to {every!r} needs dates, which these series do not have.")
    if every in PERIODS:
        return time.tz_localize(None).to_period(PERIODS[every]).end_time.normalize()
    try:
        duration = to_duration(every)
        if duration <= pd.Timedelta(0):
            raise ValueError("not positive")
    except ValueError as error:
        raise InputError(
            f"Resample to {listing(PERIODS)}, or to a duration such as '5min'; got {every!r}."
        ) from error
    return time.floor(duration)
