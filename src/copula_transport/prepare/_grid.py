"""Rows placed on an even grid of working time, on which a cycle keeps its period."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._types import Array

_DAY, _WEEK = pd.Timedelta(days=1), pd.Timedelta(days=7)


class Grid(NamedTuple):
    """Each row's place; what a step is called; and the names of some numbers of steps."""

    places: Array
    unit: str = "row"
    names: tuple[tuple[float, str], ...] = ()

    def in_words(self, period: float) -> str:
        """Such as "7 days (the week)"."""
        name = {f"{steps:.3g}": name for steps, name in self.names}.get(f"{period:.3g}")
        return f"{period:.3g} {self.unit}s" + (f" (the {name})" if name else "")


def even_grid(time: pd.Index) -> Grid:
    """A holiday leaves a gap. Times of the week that never have a row, like weekends, do not."""
    if isinstance(time, pd.PeriodIndex):
        time = time.to_timestamp()
    if not isinstance(time, pd.DatetimeIndex):
        return Grid(np.arange(len(time)))
    time = time.tz_localize(None)  # Habits follow the clock on the wall.
    step = pd.Timedelta(np.median(np.diff(time.to_numpy())))
    if step >= 28 * _DAY:
        months, every = (time.year * 12 + time.month).to_numpy(), round(step / _DAY / 30.4)
        unit = {1: "month", 3: "quarter"}.get(every, "row")
        return Grid((months - months[0]) // every, unit, ((12 / every, "year"),))
    if not step or _WEEK % step:
        return Grid(np.arange(len(time)))
    steps = np.maximum.accumulate(np.round((time - time[0]) / step).to_numpy().astype(int))
    weeks, within = np.divmod(steps, _WEEK // step)
    slots, within = np.unique(within, return_inverse=True)
    places = weeks * len(slots) + within
    if places[-1] > 2 * len(time):
        return Grid(np.arange(len(time)))
    unit = {_WEEK: "week", _DAY: "day", _DAY / 24: "hour"}.get(step, "row")
    days = len(np.unique(time.day_of_week))
    return Grid(
        places, unit, ((len(slots) / days, "day"), (len(slots), "week"), (52 * len(slots), "year"))
    )
