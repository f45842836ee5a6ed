"""What the page of a clustering shows."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._errors import titled
from .._types import Array
from ..cluster._choose_k import best_k
from ..cluster._estimator import CopulaClustering
from ..cluster._layout import arrange, runs, spread_sample
from ..cluster._one_group import SIGNIFICANCE
from ..cluster._review import Review
from ..data._panel import Panel
from . import _pictures
from ._charts import evidence_charts, series_map
from ._html import column, write_page
from ._pictures import MOST_IN_MATRIX, Picture
from ._style import NEARNESS, colour, distance_range

MOST_CLUSTERS = 40
_MOST_LISTED, _MOST_TRACES = 12, 4
# Each costs two barycentres, so the more clusters there are, the fewer each one shows.
_FEATURES_IN_ALL = 32
# The work of a barycentre grows with the cube of the bins.
_CENTRE_BINS = 16


def write_cluster_page(path: Path, review: Review, settings: Mapping[str, Any]) -> None:
    """Write ``report.html``; ``settings`` are the command's options by name."""
    notes = [*review.model.notes_, *(review.stability.notes if review.stability else ())]
    write_page(path, "cluster", review.panel, notes, settings, _content(review))


def _content(review: Review) -> dict[str, Any]:
    model, panel, results, stability = review.model, review.panel, review.results, review.stability
    labels, landmarks = model.labels_[model.landmarks_], model.landmarks_
    names = [str(name) for name in model.distances_.index]
    central = np.flatnonzero(model.members_["medoid"].to_numpy()[landmarks])
    central = central[labels[central] < MOST_CLUSTERS]
    chart = series_map(model.distances_.to_numpy(), labels, names, central)
    evidence = review.evidence
    return {
        "warnings": review.warnings,
        "results": results,
        "k": model.n_clusters_,
        "automatic": model.n_clusters == "auto",
        "best": best_k(evidence) if len(evidence) else None,
        "levels": _levels(model),
        "significance": SIGNIFICANCE,
        "evidence": evidence_charts(evidence, model.n_clusters_) if len(evidence) else [],
        "stability": stability and _known({**stability.overall, "split": stability.between_halves}),
        "verdicts": stability and list(stability.verdicts.value_counts().items()),
        "agreement": _known({rival: row["ari"] for rival, row in results["agreement"].items()}),
        "clusters": [
            _cluster(model, panel, about, stability)
            for about in review.explanation.clusters[:MOST_CLUSTERS]
        ],
        "matrix": _matrix(model, labels, names),
        "map": {**chart, "rows": landmarks.tolist()},
        "table": _members(model, panel, stability),
    }


def _levels(model: CopulaClustering) -> list[dict[str, Any]]:
    """For each level, if there are several: its clusters' sizes, and their mix of fitted ones."""
    levels, rows = model.levels(), []
    if levels.shape[1] == 1:
        return []
    tables = {
        k: pd.crosstab(labels.to_numpy(), model.labels_).to_numpy() for k, labels in levels.items()
    }
    # Fitted clusters that share a coarser one stand together, so that the rows line up.
    order = np.lexsort([table.argmax(axis=0) for table in reversed(tables.values())])
    for k, table in tables.items():
        shared = table[:, order]
        centres = shared @ np.arange(len(order)) / shared.sum(axis=1)
        clusters = [
            {
                "number": number,
                "size": shared[number].sum(),
                "mix": [(colour(c), n) for c, n in zip(order, shared[number], strict=True) if n],
            }
            for number in np.argsort(centres, kind="stable").tolist()
        ]
        rows.append({"k": k, "clusters": clusters})
    return rows


def _known(figures: Mapping[str, float]) -> dict[str, float]:
    return {name: value for name, value in figures.items() if np.isfinite(value)}


def _matrix(model: CopulaClustering, labels: Array, names: list[str]) -> Picture:
    shown = spread_sample(labels, MOST_IN_MATRIX)
    distances = model.distances_.to_numpy()[np.ix_(shown, shown)]
    tree = arrange(distances, labels[shown], model.algorithm_)
    scale = distance_range(distances)
    ordered = labels[shown][tree.order]
    return {
        **_pictures.matrix(distances, [names[i] for i in shown], tree, NEARNESS, scale),
        "runs": runs(ordered),
        "clusters": ordered.tolist(),
    }


def _cluster(model: CopulaClustering, panel: Panel, about: Any, stability: Any) -> dict[str, Any]:
    group = model.members_[model.labels_ == about.cluster]
    typical = group.sort_values(["medoid", "silhouette"], ascending=False, kind="stable").index
    features = []
    for feature in about.features[: max(_FEATURES_IN_ALL // model.n_clusters_, 1)]:
        masses = feature.centres(_CENTRE_BINS)
        features.append({"name": feature.name, "copulas": _pictures.copulas(masses)})
    known = None if panel.labels is None else panel.labels.reindex(group.index).value_counts()
    return {
        "number": about.cluster,
        "size": len(group),
        "summary": about.summary,
        "leaders": _fitting(typical[:5], 85),
        "members": _fitting(typical[:_MOST_LISTED], 200),
        "silhouette": group["silhouette"].mean(),
        "stability": stability and _known(stability.clusters.loc[about.cluster]),
        "verdict": stability and stability.verdicts[about.cluster],
        "labels": [] if known is None else list(known[known > 0].head(3).items()),
        "features": features,
        "traces": _traces(model, panel, list(typical[:_MOST_TRACES]), about.features),
    }


def _fitting(names: Iterable[object], room: int) -> list[str]:
    """The first name, and as many more as fit in so many characters."""
    texts = [str(name) for name in names]
    return texts[: max(int((np.cumsum([len(text) for text in texts]) <= room).sum()), 1)]


def _traces(
    model: CopulaClustering, panel: Panel, typical: list[Any], features: Any
) -> list[Picture]:
    """The medoid's telling channels or, where series are compared whole, some typical series."""
    d = len(panel.channels)
    if model.by_ == "inter" or d == 1:
        wanted = [(name, d // 2) for name in typical]
    else:
        titles = [titled("channel", channel) for channel in panel.channels]
        telling = [c for one in features for c in range(d) if f" {titles[c]} " in f" {one.name} "]
        spread = np.linspace(0, d - 1, _MOST_TRACES).round().astype(int).tolist()
        channels = list(dict.fromkeys(telling + spread))[:_MOST_TRACES]
        wanted = [(typical[0], channel) for channel in channels]
    traces = [_pictures.trace(panel, panel.position(name), channel) for name, channel in wanted]
    return traces if d > 1 else [{**one, "channel": ""} for one in traces]


def _members(model: CopulaClustering, panel: Panel, stability: Any) -> dict[str, Any]:
    members = model.members_
    columns = [
        column("Series", [str(name) for name in members.index]),
        column("Cluster", members["cluster"], "cluster"),
    ]
    if model.n_clusters_ > 1:
        columns.append(column("Silhouette", members["silhouette"], "fixed"))
    for k, labels in model.levels().drop(columns=model.n_clusters_).items():
        columns.append(column(f"Of {k}", labels, "count"))
    if stability is not None:
        columns.append(column("Stays", stability.series["resampling"], "fixed"))
    if panel.labels is not None:
        columns.append(column("Known label", panel.labels.reindex(members.index)))
    role = np.select([members["outlier"], members["medoid"]], ["outlier", "most typical"], "")
    order = np.lexsort((-members["silhouette"], ~members["medoid"], members["cluster"]))
    return {
        "columns": [*columns, column("Note", role)],
        "order": order.tolist(),
        "colours": [colour(cluster) for cluster in range(model.n_clusters_)],
    }
