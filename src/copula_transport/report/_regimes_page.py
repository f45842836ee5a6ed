"""What the page of regimes and change points shows."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from ..temporal._regimes import Regimes
from ..temporal._review import RegimeReview
from ..temporal._rolling import RollingTDC
from ._cluster_page import MOST_CLUSTERS, centres
from ._figures import NARROW, WIDE, Picture, chart, is_narrow
from ._finder import MOST_PORTRAYED, entry
from ._html import write_page
from ._pictures import trace
from ._tables import crossed, table
from ._timeline import plot_regimes

_PARTNERS = 8


def write_regimes_page(path: Path, review: RegimeReview, settings: Mapping[str, Any]) -> None:
    """Write ``report.html``; ``settings`` are the command's options by name."""
    found, moves, explained = review.found, review.moves, review.explained()
    by_series = zip(review.means.items(), review.partners(_PARTNERS), strict=True)
    content: dict[str, Any] = {
        "timeline": found and _timeline(found, review.rolling),
        "regimes": [(one, centres(one, len(explained))) for one in explained[:MOST_CLUSTERS]],
        "changes": found and table(found.changes.pairs),
        "spells": found and table(found.periods),
        "flows": moves and crossed(moves.flows, "Cluster before"),
        "finder": [
            entry(
                _name(name),
                [(_name(other), f"mean TDC {value:.2f}") for other, value in partners.items()],
                trace(means, "Its mean dependence (TDC) with the others, window by window"),
            )
            for (name, means), partners in islice(by_series, MOST_PORTRAYED)
        ],
    }
    if moves:
        members = moves.members.sort_values("moved", ascending=False, kind="stable")
        content["table"] = table(members.reset_index().astype({"series": object}), ["series"])
    write_page(path, "regimes", review.panel, review.summary, settings, content)


def _name(name: object) -> str:
    return " ".join(map(str, name)) if isinstance(name, tuple) else str(name)


def _timeline(found: Regimes, rolling: RollingTDC | None) -> Picture:
    def draw(figure: Figure) -> Axes:
        ax = plot_regimes(found, rolling=rolling, ax=figure.subplots())
        handles, labels = ax.get_legend_handles_labels()
        once = dict(zip(labels, handles, strict=True))
        ax.legend([], []).remove()
        columns = 2 if is_narrow(figure) else 4
        figure.legend(
            once.values(), once, loc="outside lower center", ncols=columns, handlelength=1.2
        )
        ax.set_title("")
        if isinstance(ax.xaxis.get_major_locator(), AutoDateLocator):
            dates = AutoDateLocator(minticks=3, maxticks=6 if is_narrow(figure) else 10)
            ax.xaxis.set(major_locator=dates, major_formatter=ConciseDateFormatter(dates))
        return ax

    keys = found.n_regimes + 3
    sizes = (NARROW, 2.6 + 0.1 * keys), (WIDE, 3.2 + 0.05 * keys)
    return chart("Regimes and change points over time", draw, *sizes)
