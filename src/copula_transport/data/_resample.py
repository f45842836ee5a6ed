"""The step that keeps one row for each period."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from .._errors import InputError, check_choice, listing
from ._collection import C, Collection
from ._filters import at_rate
from ._notes import Note
from ._rates import in_seconds
from ._times import distinct_times, in_one_zone, to_duration

PERIODS = {"daily": "D", "weekly": "W-FRI", "monthly": "M", "quarterly": "Q", "yearly": "Y"}
AGGREGATES = ("auto", "filter", "last", "mean", "sum")
_HERTZ = re.compile(r"(\d+\.?\d*) ?hz", re.IGNORECASE)
_PERIOD_LETTERS = {"D": "daily", "W": "weekly", "M": "monthly", "Q": "quarterly", "Y": "yearly"}


@dataclass(frozen=True)
class Resampling:
    """See `Panel.resample`."""

    every: str
    aggregate: str

    @classmethod
    def of(cls, panel: Collection, every: str, aggregate: str) -> Self:
        """Settle "auto": signals are filtered, and all else keeps its last value."""
        if check_choice("aggregate", aggregate, AGGREGATES) == "auto":
            fast = every not in (*PERIODS, *_PERIOD_LETTERS) and _is_signal(in_seconds(panel))
            aggregate = "filter" if fast or _HERTZ.fullmatch(str(every).strip()) else "last"
        return cls(every, aggregate)

    def __str__(self) -> str:
        if self.aggregate == "filter":
            return f"Resampled to {self.every}, after filtering out what that rate cannot hold."
        every = _PERIOD_LETTERS.get(self.every, self.every)
        return f"Resampled to {every}, taking the {self.aggregate} of the values in each period."

    def apply(self, panel: C) -> C:
        aggregate = self.aggregate
        if aggregate == "filter":
            found = _HERTZ.fullmatch(str(self.every).strip())
            rate = float(found[1]) if found else 0
            rate = rate or pd.Timedelta("1s") / _duration(self.every)
            return at_rate(panel, rate).noting(Note("resampled", str(self)))
        panel = panel if self.every in (*PERIODS, *_PERIOD_LETTERS) else in_seconds(panel)
        values, times = [], []
        every = _PERIOD_LETTERS.get(self.every, self.every)
        # Days are local, but shorter periods must begin at the same instants everywhere.
        own = [panel.time(position) for position in range(len(panel))]
        distinct = distinct_times(own)
        clocks = distinct if every in PERIODS else in_one_zone(distinct)
        keys = {id(t): _periods(clock, every) for t, clock in zip(distinct, clocks, strict=True)}
        labels = {key: periods.unique() for key, periods in keys.items()}
        for time, series in zip(own, panel.values, strict=True):
            groups = pd.DataFrame(series.T).groupby(keys[id(time)].asi8, sort=False)
            table = groups.sum(min_count=1) if aggregate == "sum" else groups.agg(aggregate)
            values.append(np.ascontiguousarray(table.to_numpy().T))
            times.append(labels[id(time)])
        return replace(panel, values=values, times=times).noting(Note("resampled", str(self)))

    def replay(self, panel: C) -> C:
        timed = isinstance(panel.time(0), pd.DatetimeIndex | pd.TimedeltaIndex | pd.PeriodIndex)
        if timed or panel.rates[0] > 0:
            return panel.after(self)
        text = f"The new series have no times, so their rows are taken to be {self.every} already."
        return panel.noting(Note("not_replayed", text))


def _is_signal(panel: Collection) -> bool:
    """Faster than 1 Hz; but positive values on the clock's own time are taken for prices."""
    if not (panel.rates > 1).all():
        return False
    clock = panel.time(0).dtype.kind == "M" or panel.time(0)[0] >= pd.Timedelta("1h")
    return not clock or any((series <= 0).any() for series in panel.values)


def _periods(time: pd.Index, every: str) -> pd.Index:
    """Each row's period: its last day, or for a fixed duration its start."""
    if isinstance(time, pd.PeriodIndex):
        time = time.to_timestamp()
    if time.dtype.kind not in ("M" if every in PERIODS else "Mm"):
        raise InputError(f"Resampling to {every!r} needs dates, which these series do not have.")
    if every in PERIODS:
        return time.tz_localize(None).to_period(PERIODS[every]).end_time.normalize()
    duration = _duration(every)
    if getattr(time, "tz", None) is None:
        return time.floor(duration)
    wall = time.tz_localize(None)
    if duration <= pd.Timedelta(hours=1):  # The hour that the clocks repeat counts twice.
        return time - (wall - wall.floor(duration))
    earlier = np.ones(len(time), bool)
    return wall.floor(duration).tz_localize(time.tz, earlier, nonexistent="shift_forward")


def _duration(every: str) -> pd.Timedelta:
    found = _HERTZ.fullmatch(str(every).strip())
    try:
        duration = pd.Timedelta("1s") / float(found[1]) if found else to_duration(every)
        if duration <= pd.Timedelta(0):
            raise ValueError("not positive")
    except (ValueError, ZeroDivisionError) as error:
        raise InputError(
            f"Resample to {listing(PERIODS)}, to a duration such as '5min', or to a rate such as "
            f"'100Hz'; got {every!r}."
        ) from error
    return duration
