"""Direct links as a network."""

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ._charts import MOST_NAMED, bare_plane, name_points, spots
from ._figures import NARROW, WIDE, Picture, chart
from ._style import BLUE, GREY, INK, RED

MOST_LINKS = 3_000
_KINDS = {
    "together": (RED, "solid"),
    "opposite": (BLUE, "dashed"),
    "no direction": (GREY, "dotted"),
}


def network_chart(links: pd.DataFrame) -> Picture:
    """A point for each linked series, and a line for each row of a table of pairs."""
    codes, found = pd.factorize(links[["x", "y"]].to_numpy().ravel())
    ends, names = codes.reshape(-1, 2), [str(name) for name in found]
    strength = links["calibrated"].to_numpy().clip(0.01)
    strength /= strength.max()
    graph = nx.Graph()
    graph.add_weighted_edges_from(zip(*ends.T.tolist(), np.sqrt(strength), strict=True))
    # A tie to one hidden point keeps separate groups from drifting to the edges.
    graph.add_edges_from(
        [(-1, node) for node in range(len(names))], weight=max(4 / len(names), 0.1)
    )
    places = nx.spring_layout(graph, iterations=150, seed=0)
    points = np.array([places[node] for node in range(len(names))], float)
    kinds = links["pattern"].where(links["pattern"].isin(_KINDS), "no direction").to_numpy()

    def draw(figure: Figure) -> Axes:
        ax, few = bare_plane(figure, 0.3 / figure.get_figheight()), len(names) <= MOST_NAMED
        for kind, (shade, dashes) in _KINDS.items():
            if (own := kinds == kind).any():
                widths = (0.3 + 1.2 * strength[own]) * (2 if few else 1)
                style = {"color": shade, "linestyle": dashes, "linewidth": widths, "alpha": 0.7}
                ax.add_collection(LineCollection(list(points[ends[own]]), label=kind, **style))
        ax.scatter(points[:, 0], points[:, 1], s=30 if few else 4, color=INK, lw=0, zorder=3)
        figure.legend(loc="lower center", ncols=3, columnspacing=0.8, handletextpad=0.4)
        name_points(ax, points[:MOST_NAMED], names[:MOST_NAMED])
        return ax

    sizes = (NARROW, 3.8), (WIDE, 5 if len(names) <= MOST_NAMED else 7)
    return chart("Network of direct links", draw, *sizes, names=names, **spots(points))
