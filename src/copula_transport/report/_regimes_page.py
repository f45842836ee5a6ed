"""What the page of regimes and change points shows."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from .._errors import titled
from ..data._panel import Panel
from ..temporal._regimes import Regimes
from ..temporal._review import RegimeReview, RollingMeans
from ._cluster_page import MOST_CLUSTERS, centres
from ._drawing import name_ticks
from ._figures import NARROW, WIDE, Picture, chart, is_narrow
from ._finder import MOST_PORTRAYED, entry
from ._html import write_page
from ._pictures import extremes, shares, trace
from ._style import INK, shortened
from ._tables import crossed, table
from ._timeline import draw_spells, plot_regimes

_PARTNERS, _LANES, _POINTS = 8, 6, 1_200
_NUMBER: dict[str, Any] = {"ha": "center", "va": "bottom"}
_NUMBER_WIDTH = 8  # Points.
# The summary lists this many spells itself.
_LISTED_SPELLS = 12


def write_regimes_page(path: Path, review: RegimeReview, settings: Mapping[str, Any]) -> None:
    """Write ``report.html``; ``settings`` are the command's options by name."""
    found, moves, explained = review.found, review.moves, review.explained()
    # Of two regimes, each differs from the other in the same copulas.
    two = len(explained) == 2
    described = explained[: 1 if two else MOST_CLUSTERS]
    content: dict[str, Any] = {
        "timeline": found and _timeline(review, found),
        "activities": found and found.model is None,
        "by_row": found and isinstance(found.time, pd.RangeIndex),
        "findable": "channel" if len(review.panel) == 1 else "series",
        "regimes": [(one, centres(one, len(explained))) for one in described],
        "sides": ["regime 0", "regime 1"] if two else ["this regime", "the others"],
        "changes": found and table(found.changes.pairs),
        "spells": found and len(found.periods) > _LISTED_SPELLS and table(found.periods),
        "flows": moves and crossed(moves.flows, "Cluster before"),
        "finder": _finder(review.rolling) if review.rolling else [],
    }
    if moves:
        members = moves.members.sort_values("moved", ascending=False, kind="stable")
        content["table"] = table(members.reset_index().astype({"series": object}), ["series"])
    write_page(path, "regimes", review.panel, review.summary, settings, content)


def _finder(rolling: RollingMeans) -> list[Any]:
    entries = []
    for i, name in enumerate(rolling.pairs.index[:MOST_PORTRAYED]):
        partners = rolling.pairs.iloc[i].dropna().nlargest(_PARTNERS)
        closest = [(_name(other), f"mean TDC {value:.2f}") for other, value in partners.items()]
        caption = "Its mean dependence (TDC) with the others, window by window"
        entries.append(entry(_name(name), closest, trace(rolling.series.iloc[:, i], caption)))
    return entries


def _name(name: object) -> str:
    return " ".join(map(str, name)) if isinstance(name, tuple) else str(name)


def _timeline(review: RegimeReview, found: Regimes) -> Picture:
    def draw(figure: Figure) -> Axes:
        ax = figure.subplots()
        if found.model is None:
            _draw_channels(ax, found, review.panel)
        else:
            plot_regimes(found, rolling=review.rolling, ax=ax).set_title("")
        handles, labels = ax.get_legend_handles_labels()
        once = dict(zip(labels, handles, strict=True))
        ax.legend([], []).remove()
        columns = 2 if is_narrow(figure) else 4
        figure.legend(
            once.values(), once, loc="outside lower center", ncols=columns, handlelength=1.2
        )
        if isinstance(ax.xaxis.get_major_locator(), AutoDateLocator):
            dates = AutoDateLocator(minticks=3, maxticks=6 if is_narrow(figure) else 10)
            ax.xaxis.set(major_locator=dates, major_formatter=ConciseDateFormatter(dates))
        return ax

    keys = found.n_regimes + 3
    sizes = (NARROW, 2.6 + 0.1 * keys), (WIDE, 3.2 + 0.05 * keys)
    return chart("Regimes and change points over time", draw, *sizes)


def _draw_channels(ax: Axes, found: Regimes, panel: Panel) -> None:
    """Activities differ in level and scale, so they are shown over the recording itself."""
    place, n_channels = draw_spells(ax, found), len(panel.channels)
    count = len(panel) * n_channels
    names = []
    for lane, one in enumerate(np.linspace(0, count - 1, min(count, _LANES)).round().astype(int)):
        position, channel = divmod(one, n_channels)
        values = panel.values[position][channel]
        rows = extremes(values, _POINTS)
        times = panel.time(position)[rows]
        # The first rows may have gone into changes, and then have no place on the timeline.
        known = times.isin(found.time)
        ax.plot(place(times[known]), 0.9 * shares(values[rows])[known] - lane, color=INK, lw=0.5)
        name = [panel.names[position]] * (len(panel) > 1)
        name += [titled("channel", panel.channels[channel])] * (n_channels > 1)
        names.append(shortened(" ".join(map(str, name)), 12))
    name_ticks(ax, "y", [0.45 - lane for lane in range(len(names))], names)
    for spell in found.periods.itertuples():
        if spell.n_rows > len(found.time) * _NUMBER_WIDTH / ax.bbox.width:
            middle = found.time.get_loc(spell.start) + spell.n_rows // 2
            at = place(found.time[[middle]])[0]
            ax.text(at, 1.01, spell.regime, transform=ax.get_xaxis_transform(), **_NUMBER)
