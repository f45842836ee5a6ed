"""``report.html``: one file that opens offline and asks nothing of the network."""

import os
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..cluster._estimator import CopulaClustering
from ..data._panel import Panel
from ._cluster_page import cluster_content
from ._html import write_page
from ._pairs_page import pairs_content


def write_cluster_report(
    path: str | os.PathLike[str],
    model: CopulaClustering,
    panel: Panel,
    *,
    settings: Mapping[str, Any],
    results: Mapping[str, Any],
    explanation: Any,
    stability: Any,
) -> None:
    """Write the page of a ``model`` that was fitted on ``panel``.

    ``settings`` are the command's options by name, and ``results`` come from `cluster_results`.
    ``stability`` is None if it was not measured.
    """
    content = cluster_content(model, panel, results, explanation, stability)
    notes = [*results["notes"], *(stability.notes if stability else ())]
    write_page(path, "cluster", panel, notes, settings, content)


def write_pairs_report(
    path: str | os.PathLike[str], table: pd.DataFrame, panel: Panel, *, settings: Mapping[str, Any]
) -> None:
    """Write the page of the `pair_table` of ``panel``, given the command's options by name."""
    content = pairs_content(table, panel, settings.get("alpha", 0.05), settings.get("bins"))
    write_page(path, "pairs", panel, table.attrs["notes"], settings, content)
