"""Times and durations, as users type them and as messages show them."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._types import Array, Floats

_SECONDS = re.compile(r"t|time|timestamp|elapsed|secs?|seconds|time[ _]?[(\[]?s(ec)?[)\]]?", re.I)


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


def show_roughly(time: Any) -> str:
    """`show_time`, with durations to the millisecond."""
    return show_time(time.round("ms") if isinstance(time, pd.Timedelta) else time)


def distinct_times(times: Sequence[pd.Index]) -> list[pd.Index]:
    """Each index object once. Series on one calendar share theirs, so it is handled once."""
    return list({id(time): time for time in times}.values())


def elapsed(rows: Array, rate: float) -> pd.TimedeltaIndex:
    """The times of these rows of a signal."""
    return pd.to_timedelta(np.round(rows * (1e9 / rate)).astype(np.int64), unit="ns")


def is_seconds(time: pd.Index) -> bool:
    """Whether an index of fractions is called a time, and does not count years."""
    called = _SECONDS.fullmatch(str(time.name).strip())
    return bool(called and time.dtype.kind == "f" and len(time) and abs(time[0]) < 1000)


def seconds(time: pd.Index) -> Floats:
    """The seconds since the first row, of dates, durations or `is_seconds`."""
    values = time.tz_convert(None).to_numpy() if getattr(time, "tz", None) else time.to_numpy()
    since = values - values[0]
    return since if time.dtype.kind == "f" else since / np.timedelta64(1, "s")


def rate_of(time: pd.Index) -> float:
    """The sampling rate in Hz, allowing for jitter and gaps; NaN if the times are no signal's.

    Dated rows count only if they are less than a second apart, as bars of prices are regular too.
    """
    if len(time) < 2 or not (time.dtype.kind in "Mm" or is_seconds(time)):
        return np.nan
    steps = np.diff(seconds(time))
    usual = np.partition(steps, len(steps) // 2)[len(steps) // 2]
    regular = steps[np.abs(steps - usual) <= usual / 2]
    if usual >= (1 if time.dtype.kind == "M" else 60) or len(regular) < 0.9 * len(steps):
        return np.nan
    rate = 1 / regular.mean()
    # Rounded time stamps blur a whole rate by up to one tick over the recording.
    blur = max(np.ptp(regular) / regular.sum(), 1e-7) * rate
    return float(round(rate) if abs(rate - round(rate)) <= 2 * blur < 0.5 else f"{rate:.7g}")


def show_rows(rows: int, rate: float) -> str:
    """So many rows of a signal, as a time."""
    return f"{1000 * rows / rate:.3g} ms" if rows < rate else f"{rows / rate:.3g} s"


def in_one_zone(times: list[pd.Index]) -> list[pd.Index]:
    """The same instants in UTC if they all have a time zone, but not the same one."""
    zones = {str(getattr(time, "tz", None)) for time in times}
    return times if len(zones) < 2 or "None" in zones else [t.tz_convert("UTC") for t in times]


def without_zone(time: pd.Index) -> pd.Index:
    """Local days if every time is midnight, since days must meet across zones; otherwise UTC."""
    if getattr(time, "tz", None) is None:
        return time
    local = time.tz_localize(None)
    return local if local.dropna().is_normalized else time.tz_convert(None)
