"""The step that drops holidays: rows filled forward, on which nothing moved."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import pdtrc

from .._types import Array, Floats
from ..data._panel import Panel
from ..data._stored import derived
from ..data._times import distinct_times
from ._changes import DIFF, own_changes

_TIMES_CHANCE = 4


def find_holidays(panel: Panel) -> pd.Index:
    """The times at which no series moved, if chance cannot explain them."""
    if not panel.joinable or _never_all_still(panel):
        return pd.RangeIndex(0)
    union, rows = panel.calendar()
    moved, seen = np.zeros((2, len(union)), bool)
    log_chance = np.zeros(len(union))
    for series, own_rows in zip(panel.values, rows, strict=True):
        steps = own_changes(series, np.full(len(series), DIFF))
        known, still = ~np.isnan(steps), steps == 0
        share_still = (still.sum(axis=1) + 0.5) / (known.sum(axis=1) + 0.5)
        moved[own_rows] |= (~np.isnan(series) & ~still).any(axis=0)
        seen[own_rows] |= known.any(axis=0)
        log_chance[own_rows] += np.log(share_still) @ known
    chance, frozen = np.exp(log_chance), seen & ~moved
    telling = seen & (_TIMES_CHANCE * chance < frozen.sum() / max(seen.sum(), 1))
    holidays = frozen & telling
    return (
        union[holidays]
        if beyond_chance(holidays.sum(), chance[telling].sum())
        else pd.RangeIndex(0)
    )


def beyond_chance(count: Array, expected: Floats) -> Array:
    """Whether standstills are significantly, and several times, more common than by chance."""
    return (count > _TIMES_CHANCE * expected) & (pdtrc(np.maximum(count - 1, 0), expected) <= 1e-3)


def without_rows(panel: Panel, times: pd.Index) -> Panel:
    """The panel without the rows at these times, or at these positions if it has no times."""
    if not (len(times) and panel.joinable):
        return panel
    own = panel.times or [panel.time(0)] * len(panel)
    kept = {id(time): ~time.isin(times) for time in distinct_times(own)}
    shortened = {id(time): time[kept[id(time)]] for time in distinct_times(own)}
    cuts = [partial(np.compress, kept[id(time)], axis=1) for time in own]
    later = [shortened[id(time)] for time in own]
    if panel.is_windows:
        values: Sequence[Floats] = derived(panel.values, cuts, len(panel.channels), map(len, later))
    else:
        values = [cut(series) for cut, series in zip(cuts, panel.values, strict=True)]
    return replace(panel, values=values, times=panel.times and later)


def _never_all_still(panel: Panel) -> bool:
    """Whether a series that is there on every row moves on each, which settles most tables."""
    first = panel.values[0]
    return len(distinct_times(panel.times or [])) <= 1 and bool(
        (np.abs(np.diff(first)) > 0).any(axis=0).all()
    )


def standstills(table: Floats, kinds: Array, dropped: int) -> tuple[Array, Floats]:
    """What lets a pair find the holidays that it would find alone, whatever the other series do.

    For ``(series, channels, dates)`` levels: where no channel moved, and for each series the log
    chance of that and the holidays that were ``dropped`` from all.
    """
    steps = np.array([own_changes(series, np.full(len(series), DIFF)) for series in table])
    known, still = ~np.isnan(steps), steps == 0
    shares = (still.sum(axis=2) + dropped + 0.5) / (known.sum(axis=2) + dropped + 0.5)
    stands = known.any(axis=1) & (np.isnan(table) | still).all(axis=1) & np.c_[kinds.any(axis=1)]
    return stands, np.c_[np.log(shares).sum(axis=1), np.full(len(table), dropped)]
