"""What the page of a comparison between conditions shows."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..data._panel import Panel
from ..data._summary import Summary
from ..inference._difference_result import DifferenceResult
from ._charts import conditions_chart
from ._html import write_page
from ._scalp import is_eeg, scalp_chart
from ._tables import table

_MOST_ROWS, _PRINTED, _CHARTED = 2_000, 100, 10


def write_difference_page(
    path: Path, found: DifferenceResult, panel: Panel, summary: Summary, settings: Mapping[str, Any]
) -> None:
    """Write ``report.html``; ``settings`` are the command's options by name."""
    counts, scalp = found.channels.reindex(panel.channels, fill_value=0), None
    if counts.any() and is_eeg(panel.channels):
        scalp = scalp_chart(counts, "Where they differ", "copulas that differ", counts.max())
    shown = found.table.drop(columns=["x", "y", "lag", "lag_ms", "statistic", "view"])
    means = found.significant.set_index("name")[[f"in {one}" for one in found.conditions]]
    means = means.set_axis(found.conditions, axis=1).dropna().head(_CHARTED)
    content = {
        "scalp": scalp,
        "conditions": len(means) and len(found.conditions) <= _CHARTED and conditions_chart(means),
        "table": table(shown.dropna(axis=1, how="all")[:_MOST_ROWS], listed=_PRINTED),
    }
    write_page(path, "difference", panel, summary, settings, content)
