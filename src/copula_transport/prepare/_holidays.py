"""The step that drops holidays: rows filled forward, on which nothing moved."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import pdtrc

from ..data._panel import Panel
from ..data._times import distinct_times
from ._changes import DIFF, own_changes


def find_holidays(panel: Panel) -> pd.Index:
    """The times at which no series moved, if chance cannot explain them."""
    if not panel.joinable:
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
    # Only on rows where a standstill is several times more common than chance would make it.
    telling = seen & (4 * chance < frozen.sum() / max(seen.sum(), 1))
    holidays = frozen & telling
    if not holidays.any() or pdtrc(holidays.sum() - 1, chance[telling].sum()) > 1e-3:
        return pd.RangeIndex(0)
    return union[holidays]


def without_rows(panel: Panel, times: pd.Index) -> Panel:
    """The panel without the rows at these times, or at these positions if it has no times."""
    if not (len(times) and panel.joinable):
        return panel
    own = panel.times or [panel.time(0)] * len(panel)
    kept = {id(time): ~time.isin(times) for time in distinct_times(own)}
    shortened = {id(time): time[kept[id(time)]] for time in distinct_times(own)}
    values = zip(panel.values, own, strict=True)
    return replace(
        panel,
        values=[series.compress(kept[id(time)], axis=1) for series, time in values],
        times=panel.times and [shortened[id(time)] for time in own],
    )
