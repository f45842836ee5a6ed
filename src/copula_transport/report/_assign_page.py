"""What the page of newly assigned series shows."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..cluster._placement import Placement
from ._files import with_known
from ._finder import MOST_PORTRAYED, entry, trace_points
from ._html import write_page
from ._pictures import channel_trace
from ._tables import table

_MOST_CLUSTERS = 40


def write_assign_page(path: Path, placed: Placement, settings: Mapping[str, Any]) -> None:
    """Write ``report.html``; ``settings`` are the command's options by name."""
    panel, model, portrayed = placed.panel, placed.model, placed.table.head(MOST_PORTRAYED)
    middle, points = len(panel.channels) // 2, trace_points(len(portrayed))
    members = with_known(placed.table, panel).astype({"series": object, "nearest": object})
    content = {
        "aligned": model.align,
        "clusters": [
            {
                "cluster": cluster,
                "joined": [str(name) for name in group.index],
                "medoid": model.medoids_[cluster],
                "size": int((model.labels_ == cluster).sum()),
            }
            for cluster, group in list(placed.table.groupby("cluster"))[:_MOST_CLUSTERS]
        ],
        "finder": [
            entry(
                row.Index,
                [(row.nearest, f"distance {row.distance:.3f}, in the model")],
                channel_trace(panel, position, middle, points),
            )
            for position, row in enumerate(portrayed.itertuples())
        ],
        "table": table(members, names=["series"]),
    }
    write_page(path, "assign", panel, placed.summary, settings, content)
