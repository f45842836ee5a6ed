"""What the page of a table of pairs shows."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..cluster._layout import arrange, spread_sample
from ..inference._pair_review import MEANINGS, WEAK_CORRELATION, PairReview
from ._charts import MOST_IN_MATRIX, correlation_chart, matrix_chart
from ._cluster_plots import Ordered
from ._figures import Picture
from ._finder import MOST_PORTRAYED, entry, trace_points
from ._html import write_page
from ._pictures import channel_trace, copulas
from ._style import DIVERGING
from ._tables import MOST_CELLS, table

MOST_PAIRS = 110_000
_STRONGEST, _MISSED, _PARTNERS, _COPULAS, _PRINTED = 10, 5, 8, 3, 500


def write_pairs_page(path: Path, review: PairReview, settings: Mapping[str, Any]) -> None:
    """Write ``report.html``; ``settings`` are the command's options by name."""
    panel, missed = review.panel, review.missed
    listed = review.readable(min(MOST_PAIRS, MOST_CELLS // review.table.shape[1]))
    # The nearest target is no finding; the pattern rests on a test.
    shown = listed.drop(columns="target")
    content = {
        "n_pairs": len(review.table),
        "n_series": len(panel),
        "n_channels": len(panel.channels),
        "n_missed": len(missed),
        "weak": WEAK_CORRELATION,
        "strongest": _with_copulas(review, review.strongest(_STRONGEST)),
        "missed": _with_copulas(review, missed.head(_MISSED)),
        "scatter": correlation_chart(listed, review.dependent[: len(listed)]),
        "finder": _entries(review),
        "table": table(shown.astype({"x": object, "y": object}), ["x", "y"], _PRINTED),
        **_matrix(review),
        **_network(review),
    }
    write_page(path, "pairs", panel, review.summary, settings, content)


def _titles(pairs: pd.DataFrame) -> list[str]:
    return [f"{x} with {y}" for x, y in zip(pairs["x"], pairs["y"], strict=True)]


def _remarks(review: PairReview, pairs: pd.DataFrame) -> list[str]:
    shapes = review.table.attrs["null"] == "gaussian"
    nothing = "no more than a correlation" if shapes else "no clear dependence"
    words = {**MEANINGS, "none": nothing, "": "not tested"}
    patterns = (words.get(name, f"in the pattern {name!r}") for name in pairs["pattern"].fillna(""))
    hints = np.where(review.hinted[pairs.index], " (second test only)", "")
    return [*map("{:z.2f}, {}{}".format, pairs["calibrated"], patterns, hints)]


def _with_copulas(review: PairReview, pairs: pd.DataFrame) -> list[tuple[Picture, str]]:
    pictures = copulas(review.copulas(pairs), _titles(pairs))
    return list(zip(pictures, _remarks(review, pairs), strict=True))


def _matrix(review: PairReview) -> dict[str, Any]:
    shown = spread_sample(np.zeros(len(review.series), int), MOST_IN_MATRIX)
    values, distances = review.signed(shown)
    apart = np.abs(np.nan_to_num(values[np.triu_indices(len(values), 1)]))
    reach, names, tree = max(apart.max(), 0.2), review.series.panel.names, arrange(distances)
    usual = np.clip(np.quantile(apart, 0.9), reach / 8, reach / 2)
    ordered = Ordered.by(tree, values, [names[i] for i in shown])
    stops = np.array([-reach, -usual, 0, usual, reach])
    return {"matrix": matrix_chart(ordered, DIVERGING, stops, "Dependence"), "linkage": tree.method}


def _network(review: PairReview) -> dict[str, Any]:
    if review.table.attrs.get("given") != "others" or not review.dependent.any():
        return {"network": None}
    from ._network import MOST_LINKS, network_chart

    links = review.table[review.dependent]
    drawn = links.head(MOST_LINKS)
    return {"network": network_chart(drawn), "n_links": len(links), "n_drawn": len(drawn)}


def _entries(review: PairReview) -> list[Picture]:
    panel = review.panel
    names = panel.names[:MOST_PORTRAYED]
    partners = review.partners(_PARTNERS)
    partners = partners[partners["x"].isin(names)]
    drawn = partners.groupby("x", sort=False).head(_COPULAS)
    near: dict[Any, list[Any]] = {name: [] for name in names}
    masses: dict[Any, list[Any]] = {name: [] for name in names}
    for x, y, remark in zip(partners["x"], partners["y"], _remarks(review, partners), strict=True):
        near[x].append((y, remark))
    for x, title, mass in zip(drawn["x"], _titles(drawn), review.copulas(drawn), strict=True):
        masses[x].append((title, mass))
    middle, points = len(panel.channels) // 2, trace_points(len(names))
    return [
        entry(name, near[name], channel_trace(panel, position, middle, points), masses[name])
        for position, name in enumerate(names)
    ]
