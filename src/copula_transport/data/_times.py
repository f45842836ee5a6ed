"""Times and durations, as users type them and as messages show them."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd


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


def distinct_times(times: Sequence[pd.Index]) -> list[pd.Index]:
    """Each index object once. Series on one calendar share theirs, so it is handled once."""
    return list({id(time): time for time in times}.values())
