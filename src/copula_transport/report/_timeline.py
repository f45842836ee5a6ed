"""Regimes and change points on a timeline."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..temporal._regimes import Regimes
from ..temporal._review import RollingMeans
from ..temporal._rolling import RollingTDC
from ._drawing import axes_or_new
from ._style import colour

_MOST_TEXT_TICKS = 6


def plot_regimes(
    result: Regimes, *, rolling: RollingTDC | RollingMeans | None = None, ax: Axes | None = None
) -> Axes:
    """Draw regimes as bands of colour, change points as dashes, and each window's correlation.

    Parameters
    ----------
    result : the result of `regimes`
    rolling : the result of `rolling_tdc`, optional
        Adds its mean over the pairs, at the end of each window.
    ax : matplotlib.axes.Axes, optional
        By default, a new figure.

    Examples
    --------
    >>> import copula_transport as ct
    >>> found = ct.regimes(ct.simulate_cds().select(channels="5Y"), window=100)
    >>> ct.plot_regimes(found).get_title()
    'One regime in 10 windows of 100 rows'
    """
    ax = axes_or_new(ax, 10, 4)
    place = draw_spells(ax, result)
    starts, ends = place(result.windows["start"]), place(result.windows["end"])
    ax.plot(
        starts + (ends - starts) / 2,
        result.windows["correlation"],
        ".-",
        color="0.1",
        lw=1.2,
        ms=4,
        label="rank correlation",
    )
    if rolling is not None:
        ax.plot(place(rolling.mean.index), rolling.mean, color="0.45", lw=1, label="trailing TDC")
    for time in place(result.changes.table["time"]):
        ax.axvline(time, color="0.1", ls="--", lw=0.9, label="change point")
    handles, labels = ax.get_legend_handles_labels()
    once = dict(zip(labels, handles, strict=True))
    ax.legend(once.values(), once, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    ax.set(title=result.headline, ylabel="mean over pairs")
    # A fixed foot keeps the noise of a steady series from looking like a story.
    ax.set_ylim(min(ax.get_ylim()[0], 0), 1)
    return ax


def draw_spells(ax: Axes, result: Regimes) -> Callable[[Any], Any]:
    """A band of colour for each spell. Returns what turns times into places on the axis."""
    place, unit = _axis(result.time, ax)
    for regime, spells in result.periods.groupby("regime"):
        label = f"regime {regime} ({result.table['share'][regime]:.0%})"
        # A spell lasts until the next row, so that a weekend leaves no white stripe.
        following = (result.time.get_indexer(spells["end"]) + 1).clip(max=len(result.time) - 1)
        for start, end in zip(place(spells["start"]), place(result.time[following]), strict=True):
            ax.axvspan(start, end, color=colour(regime), alpha=0.3, lw=0, label=label)
    ax.set(xlabel=unit, xmargin=0)
    ax.spines[["top", "right"]].set_visible(False)
    return place


def _axis(time: pd.Index, ax: Axes) -> tuple[Callable[[Any], Any], str]:
    """How to turn times into what Matplotlib draws, and the name of that axis."""
    if isinstance(time, pd.PeriodIndex):
        return lambda times: pd.PeriodIndex(times, dtype=time.dtype).to_timestamp(), ""
    if time.dtype.kind == "m":
        return lambda times: pd.TimedeltaIndex(times).total_seconds(), "seconds"
    if isinstance(time, pd.RangeIndex):
        return pd.Index, "row"
    if time.dtype.kind in "Miuf":
        return pd.Index, "" if time.dtype.kind == "M" else "time"
    ticks = np.linspace(0, len(time) - 1, _MOST_TEXT_TICKS).astype(int)
    ax.set_xticks(ticks, time[ticks].map(str), parse_math=False)
    return time.get_indexer, ""
