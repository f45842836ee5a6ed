"""What the page of a clustering shows."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._errors import titled
from ..cluster._choose_k import best_k
from ..cluster._explain import ClusterExplanation
from ..cluster._layout import arrange, fidelity, plane, spread_sample
from ..cluster._one_group import SIGNIFICANCE
from ..cluster._review import Review
from ..cluster._summary import is_loose
from ..data._panel import Panel
from ._charts import MOST_IN_MATRIX, evidence_charts, map_chart, matrix_chart
from ._cluster_plots import Ordered
from ._figures import Picture
from ._finder import entry, trace_points
from ._html import write_page
from ._pictures import channel_trace, copulas
from ._scalp import is_eeg, scalp_chart
from ._style import NEARNESS, distance_stops
from ._tables import crossed, table

MOST_CLUSTERS = 40
_MOST_LISTED, _MOST_TRACES, _MOST_HEADS = 60, 4, 6
# Each costs two barycentres, so the more clusters there are, the fewer each one shows.
_FEATURES_IN_ALL = 32
# The work of a barycentre grows with the cube of the bins.
_CENTRE_BINS = 16
# A division whose p-value is at most this is worth a look, though it fails the test.
_NEAR_MISS = 0.1


def write_cluster_page(path: Path, review: Review, settings: Mapping[str, Any]) -> None:
    """Write ``report.html``; ``settings`` are the command's options by name."""
    model, panel = review.model, review.panel
    # The evidence counts pairs within a subject, which the choice of k for aligned series does not.
    evidence = pd.DataFrame() if model.align else review.evidence
    cleanest = evidence["quality"].idxmax() if len(evidence) else None
    known = {"Known label": panel.labels, "Subject": panel.groups}
    content = {
        "results": review.results,
        "k": model.n_clusters_,
        "best": best_k(evidence) if len(evidence) else None,
        "near_miss": cleanest if cleanest and evidence["p_value"][cleanest] <= _NEAR_MISS else None,
        "aligned": model.align,
        "levels": len(review.results["levels"]) > 1 and review.nesting(),
        "significance": SIGNIFICANCE,
        "evidence": evidence_charts(evidence, model.n_clusters_) if len(evidence) else [],
        "clusters": [_cluster(review, one) for one in review.explanation.clusters[:MOST_CLUSTERS]],
        "crossed": [
            crossed(review.against(classes), title)
            for title, classes in known.items()
            if classes is not None and classes.count() and model.n_clusters_ > 1
        ],
        "changes": None if review.changes is None else table(review.changes),
        "heads": _heads(review),
        "finder": _entries(review),
        "table": table(_members(review), names=["series"]),
        **(_overviews(review) if len(panel) > 1 else {}),
    }
    write_page(path, "cluster", panel, review.summary, settings, content)


def _overviews(review: Review) -> dict[str, Any]:
    model = review.model
    distances, labels = model.distances_.to_numpy(), model.labels_[model.landmarks_]
    names = [str(name) for name in model.distances_.index]
    central = np.flatnonzero(model.members_["medoid"].to_numpy()[model.landmarks_])
    shown, points = spread_sample(labels, MOST_IN_MATRIX), plane(distances)
    among = distances[np.ix_(shown, shown)]
    tree = arrange(among, labels[shown], model.algorithm_)
    ordered = Ordered.by(tree, among, [names[i] for i in shown], labels[shown])
    return {
        "matrix": matrix_chart(ordered, NEARNESS, distance_stops(among), "Distance"),
        "linkage": tree.method,
        "map": map_chart(points, labels, names, central[labels[central] < MOST_CLUSTERS]),
        "fit": fidelity(points, distances),
    }


def _cluster(review: Review, about: ClusterExplanation) -> dict[str, Any]:
    model, panel, tested = review.model, review.panel, review.results["stability"]
    found = review.results["clusters"][about.cluster]
    group = model.members_[model.labels_ == about.cluster]
    typical = group.sort_values(["medoid", "silhouette"], ascending=False, kind="stable").index
    # Where series are compared whole, some typical series; otherwise one's telling channels.
    wanted = [(name, _telling_channels(panel, about)[0]) for name in typical]
    if model.by_ == "intra" and len(panel.channels) > 1:
        wanted = [(typical[0], channel) for channel in _telling_channels(panel, about)]
    verdict = tested["clusters"][about.cluster]["verdict"] if tested else ""
    return {
        **found,
        "leaders": _fitting(typical[:5], 85),
        "members": _fitting(typical[:_MOST_LISTED], 400),
        "verdicts": [word for word in (verdict, "loose" * is_loose(found)) if word],
        "features": centres(about, model.n_clusters_),
        "traces": [
            channel_trace(panel, panel.position(n), c, hover=True) for n, c in wanted[:_MOST_TRACES]
        ],
    }


def centres(about: ClusterExplanation, k: int) -> list[Picture]:
    """The telling copulas of one of k clusters, each beside that of the rest."""
    features = []
    for feature in about.features[: max(_FEATURES_IN_ALL // k, 1)]:
        masses = feature.centres(_CENTRE_BINS)
        pictures = copulas(masses, [feature.name] * len(masses))
        features.append({"name": feature.name, "copulas": pictures})
    return features


def _fitting(names: Iterable[object], room: int) -> list[str]:
    """The first name, and as many more as fit in so many characters."""
    texts = [str(name) for name in names]
    return texts[: max(int((np.cumsum([len(text) for text in texts]) <= room).sum()), 1)]


def _telling_channels(panel: Panel, about: ClusterExplanation) -> list[int]:
    titles = [titled("channel", channel) for channel in panel.channels]
    words = [f" {feature.name} " for feature in about.features]
    telling = [c for name in words for c, title in enumerate(titles) if f" {title} " in name]
    spread = np.linspace(0, len(titles) - 1, _MOST_TRACES).round().astype(int).tolist()
    return list(dict.fromkeys(telling + spread))


def _heads(review: Review) -> list[Picture]:
    if not is_eeg(review.panel.channels):
        return []
    # Of two clusters, each differs from the other in the same places.
    two = review.model.n_clusters_ == 2
    effects = review.channel_effects(1 if two else _MOST_HEADS)
    return [
        scalp_chart(
            values,
            f"Cluster {cluster} against {'cluster 1' if two else 'the rest'}",
            "difference (standard deviations)",
            effects.to_numpy().max(),
        )
        for cluster, values in effects.items()
    ]


def _entries(review: Review) -> list[Picture]:
    model, panel, entries = review.model, review.panel, []
    channels = [_telling_channels(panel, one)[0] for one in review.explanation.clusters]
    points = trace_points(len(model.landmarks_))
    for position, neighbours, distances, masses in review.portraits():
        own, theirs = model.labels_[position], model.labels_[neighbours].tolist()
        near = [
            (panel.names[other], f"at {gap:.3f}" + f", in cluster {cluster}" * int(cluster != own))
            for other, gap, cluster in zip(neighbours, distances, theirs, strict=True)
        ]
        outline = channel_trace(panel, position, channels[own], points)
        entries.append(entry(panel.names[position], near, outline, masses))
    return entries


def _members(review: Review) -> pd.DataFrame:
    members, panel = review.model.members_, review.panel
    frame = members[["cluster", "silhouette"] if review.model.n_clusters_ > 1 else ["cluster"]]
    levels = review.model.levels()[review.results["levels"]].drop(columns=review.model.n_clusters_)
    extra = {
        **{f"cluster (of {k})": labels for k, labels in levels.items()},
        "stays": review.stability.series["resampling"] if review.stability else None,
        "label": panel.labels,
        "group": panel.groups,
    }
    frame = frame.assign(
        **{key: values.reindex(frame.index) for key, values in extra.items() if values is not None},
        note=np.select([members["outlier"], members["medoid"]], ["outlier", "most typical"], ""),
    )
    order = np.lexsort((-members["silhouette"], ~members["medoid"], members["cluster"]))
    return frame.iloc[order].reset_index().astype({"series": object})
