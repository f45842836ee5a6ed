"""The step that keeps one row for each period."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .._errors import InputError, check_choice, listing
from ._collection import C
from ._notes import Note
from ._times import to_duration

PERIODS = {"daily": "D", "weekly": "W-FRI", "monthly": "M", "quarterly": "Q", "yearly": "Y"}
AGGREGATES = ("last", "mean", "sum")
_PERIOD_LETTERS = {"D": "daily", "W": "weekly", "M": "monthly", "Q": "quarterly", "Y": "yearly"}


@dataclass(frozen=True)
class Resampling:
    """See `Panel.resample`."""

    every: str
    aggregate: str

    def __str__(self) -> str:
        every = _PERIOD_LETTERS.get(self.every, self.every)
        return f"Resampled to {every}, taking the {self.aggregate} of the values in each period."

    def apply(self, panel: C) -> C:
        aggregate = check_choice("aggregate", self.aggregate, AGGREGATES)
        keys: dict[int, tuple[pd.Index, pd.Index]] = {}
        values, times = [], []
        for position, series in enumerate(panel.values):
            time = panel.time(position)
            if panel.times is None or id(time) not in keys:
                periods = _periods(time, _PERIOD_LETTERS.get(self.every, self.every))
                keys[id(time)] = periods, periods.unique()
            periods, distinct = keys[id(time)]
            groups = pd.DataFrame(series.T).groupby(periods.to_numpy(), sort=False)
            table = groups.sum(min_count=1) if aggregate == "sum" else groups.agg(aggregate)
            values.append(np.ascontiguousarray(table.to_numpy().T))
            times.append(distinct)
        return replace(panel, values=values, times=times).noting(Note("resampled", str(self)))

    def replay(self, panel: C) -> C:
        if isinstance(panel.time(0), pd.DatetimeIndex | pd.TimedeltaIndex | pd.PeriodIndex):
            return panel.after(self)
        text = f"The new series have no times, so their rows are taken to be {self.every} already."
        return panel.noting(Note("not_replayed", text))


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
