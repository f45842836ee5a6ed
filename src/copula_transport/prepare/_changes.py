"""Levels to changes: prices and spreads move together in their changes, not their levels."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import pdtrc

from .._errors import InputError, check_choice
from .._types import Floats
from ..data._convert import as_panel
from ..data._panel import Panel
from ..data._times import distinct_times
from ._levels import looks_like_levels

TRANSFORMS = ("auto", "none", "diff", "log")
DESCRIPTIONS = {"diff": "differences", "log": "log changes"}
_FEW_CHANNELS = 16


class Resolved(str):
    """A kind of change that a whole collection has settled, filled holidays included.

    Parts of that collection, or newcomers to it, must not look for holidays of their own.
    """


def take_changes(X: Any, transform: str | None = "auto") -> Panel:
    """Turn each series into its changes, and record that in the panel's notes.

    Parameters
    ----------
    X : collection of series
    transform : {"auto", "none", "diff", "log"}
        Differences, or differences of logarithms. ``"auto"`` decides once for the whole
        collection: changes if the series look like random walks (log changes if every value
        is positive), else nothing.
    """
    return with_changes(*plan_changes(as_panel(X), transform))


def plan_changes(panel: Panel, transform: str | None) -> tuple[Panel, str]:
    """Resolve ``transform``; return the levels, less filled holidays, and the kind of change.

    The changes themselves are left to the caller, since a pair of series is joined first.
    """
    kind = check_choice("transform", "none" if transform is None else transform, TRANSFORMS)
    reason = ""
    if kind == "auto":
        if not holds_levels(panel):
            return panel, "none"
        kind = "diff" if any((series <= 0).any() for series in panel.values) else "log"
        reason = ", because the series look like levels (prices, spreads or rates)"
    if kind == "none":
        return panel, kind
    if kind == "log":
        _check_positive(panel)
    if isinstance(transform, Resolved):
        return panel, kind
    return _drop_filled_holidays(panel.noting(f"Took {DESCRIPTIONS[kind]}{reason}.")), kind


def with_changes(panel: Panel, kind: str) -> Panel:
    """Each series' changes on its own calendar, dated at their end."""
    if kind == "none":
        return panel
    later = {id(time): time[1:] for time in distinct_times(panel.times or [])}
    return replace(
        panel,
        values=[_own_changes(series, kind) for series in panel.values],
        times=None if panel.times is None else [later[id(time)] for time in panel.times],
    )


def changes(values: Floats, kind: str) -> Floats:
    """Changes between neighbouring rows along the last axis.

    Equal steps must stay tied, but 1.3 - 1.2 and 2.3 - 2.2 differ in floating point, and that
    noise follows the level. So changes are rounded a little above the noise of their row.
    """
    if kind == "none":
        return values
    if kind == "log":
        steps, size = np.log(values[..., 1:] / values[..., :-1]), np.ones(1)
    else:
        steps = np.diff(values)
        size = np.fmax.reduce(np.abs(values), axis=-1, keepdims=True, initial=1e-290)
    quantum = 10.0 ** (np.ceil(np.log10(size)) - 13)
    rounded = np.round(steps / quantum) * quantum
    # A step that is small because its own level is small is not noise.
    return np.where(np.abs(steps) > 1e4 * quantum, rounded, steps)


def holds_levels(panel: Panel) -> bool:
    """Whether the transform ``"auto"`` takes changes of this panel."""
    time = panel.time(0)
    if isinstance(time, pd.PeriodIndex):
        time = time.to_timestamp()
    if not (isinstance(time, pd.DatetimeIndex) and time.diff().median() >= pd.Timedelta(days=1)):
        return looks_like_levels(panel.values, 0.35 if panel.shared_time else 0.25)
    # Stale quotes and monthly averages give real prices momentum; sensors are not so slow.
    judge = partial(looks_like_levels, tolerance=0.6, calendar=True)
    if judge(panel.values):
        return True
    # A price beside its volume has no typical channel, and its level would pass for dependence.
    width = len(panel.channels)
    votes = (judge([series[c : c + 1] for series in panel.values]) for c in range(width))
    return 1 < width <= _FEW_CHANNELS and 2 * sum(votes) >= width


def _own_changes(series: Floats, kind: str) -> Floats:
    """A row with no value at all is a day off, which the next change spans."""
    open_rows = np.flatnonzero(~np.isnan(series).all(axis=0))
    result = np.full((len(series), max(series.shape[1] - 1, 0)), np.nan)
    result[:, open_rows[1:] - 1] = changes(series[:, open_rows], kind)
    return result


def _check_positive(panel: Panel) -> None:
    for position, series in enumerate(panel.values):
        if (series <= 0).any():
            channel, row = np.argwhere(series <= 0)[0]
            raise InputError(
                f"Log changes need positive values, but {panel.where(position, channel, row)} is "
                f"{series[channel, row]:g}. Use the transform 'diff', or mark it as missing."
            )


def _drop_filled_holidays(panel: Panel) -> Panel:
    """Drop the rows on which nothing moved, if chance cannot explain them."""
    if not panel.joinable:
        return panel
    union, rows = panel.calendar()
    moved, seen = np.zeros((2, len(union)), bool)
    log_chance = np.zeros(len(union))
    for series, own_rows in zip(panel.values, rows, strict=True):
        steps = np.pad(_own_changes(series, "diff"), ((0, 0), (1, 0)), constant_values=np.nan)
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
        return panel
    return without_rows(panel, union[holidays]).noting(
        f"Dropped {holidays.sum()} rows on which no series moved (holidays filled forward)."
    )


def without_rows(panel: Panel, times: pd.Index) -> Panel:
    """The panel without the rows at these times, or at these positions if it has no times."""
    if not len(times):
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
