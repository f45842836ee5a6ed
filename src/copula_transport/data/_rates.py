"""Giving series a sampling rate, and asking for it."""

from dataclasses import replace
from numbers import Real

import numpy as np
import pandas as pd

from .._errors import InputError
from .._types import Floats
from ._collection import SAME_RATE, C, Collection
from ._notes import Note
from ._schema import option
from ._times import distinct_times, elapsed


def with_rate(panel: C, rate: object) -> C:
    """Time the rows from 0 at ``rate``. Series that have a rate already must agree with it."""
    rate = rate.item() if isinstance(rate, np.ndarray) and rate.size == 1 else rate
    if isinstance(rate, bool) or not isinstance(rate, Real) or not 1 / 60 < float(rate) < 1e8:
        raise InputError(f"rate is the number of rows a second, such as 256; got {rate!r}.")
    hertz = float(rate)
    if (wrong := np.abs(panel.rates / hertz - 1) > SAME_RATE).any():
        raise InputError(
            f"The times of series {str(panel.names[wrong.argmax()])!r} say "
            f"{panel.rates[wrong.argmax()]:g} Hz, not {hertz:g}. To change a rate, resample to "
            f"'{hertz:g}Hz'."
        )
    if not np.isnan(panel.rates).any():
        return panel
    clocks = {rows: elapsed(np.arange(rows), hertz) for rows in set(panel.lengths.tolist())}
    timed = _retimed(panel, [clocks[rows] for rows in panel.lengths])
    return timed.noting(Note("rate", f"Took the rows as sampled at {hertz:g} Hz."))


def in_seconds(panel: C) -> C:
    """Fractional times as durations, for a step that was asked for in seconds or Hz."""
    if not panel.times or any(time.dtype.kind != "f" for time in panel.times):
        return panel
    clocks = {
        id(t): pd.to_timedelta(t, unit="s").as_unit("ns") for t in distinct_times(panel.times)
    }
    timed = _retimed(panel, [clocks[id(time)] for time in panel.times])
    return timed.noting(Note("time", "Took the times to be in seconds."))


def _retimed(panel: C, times: list[pd.Index]) -> C:
    """The same rows at other times, with each event still on its rows."""
    if panel.events is None:
        return replace(panel, times=times)
    moved = []
    for name, events in panel.events.groupby("series", sort=False):
        if name in panel:
            old, new = panel.time(panel.position(name)), times[panel.position(name)]
            new = new.append(new[-1:] + (new[-1] - new[-2]))
            ends = {end: new[old.searchsorted(events[end])] for end in ("start", "end")}
            moved.append(events.assign(**ends))
    return replace(panel, times=times, events=pd.concat(moved) if moved else None)


def known_rates(panel: Collection, purpose: str) -> Floats:
    """The rate of every series, or an error that names one without."""
    if (unknown := np.isnan(panel.rates)).any():
        raise InputError(
            f"{purpose} needs a sampling rate, and series {str(panel.names[unknown.argmax()])!r} "
            f"has no regular times in seconds. Give it with {option('rate')}."
        )
    return panel.rates
