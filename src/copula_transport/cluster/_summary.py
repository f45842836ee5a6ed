"""A clustering's results as plain values, and as a few lines of text."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._errors import listing
from ..data._notes import Note
from ..data._summary import Summary
from ._findings import FINDINGS

_MEANINGS = {"inter": "how they move together", "intra": "how their own channels move"}
_RIVALS = {"correlation": "a clustering of Pearson correlations", "labels": "the known labels"}
_WARNINGS = (*FINDINGS, "artefacts", "not_brain")
_MOST_CLUSTERS, _WIDTH = 30, 100


def describe(model: Any) -> dict[str, Any]:
    """What a fitted `CopulaClustering` found, with its other levels and advice on amplitude."""
    members = model.members_
    # The verdict itself says when there is no structure.
    findings = [n for n in model.notes_ if n.code in _WARNINGS and n.code != "no_structure"]
    clusters = [
        {
            "cluster": cluster,
            "size": len(group),
            "medoid": medoid,
            "silhouette": group["silhouette"].mean(),
            "misplaced": int((group["silhouette"] < 0).sum()),
            "members": list(group.index),
        }
        for (cluster, group), medoid in zip(members.groupby("cluster"), model.medoids_, strict=True)
    ]
    return {
        "n_series": len(members),
        "n_clusters": model.n_clusters_,
        "automatic": model.n_clusters == "auto",
        "by": model.by_,
        "transform": model.transform_,
        "method": model.method_,
        "algorithm": model.algorithm_,
        "weights": model.weights_,
        "silhouette": members["silhouette"].mean(),
        "clusters": clusters,
        # Once aligned, finer levels tend to be single subjects.
        "levels": [model.n_clusters_] if model.align else model.levels().columns.tolist(),
        "outliers": model.outliers_,
        "notes": (*model.notes_, *model.advice()),
        "warnings": (*_loose(clusters), *findings, *model.advice()),
    }


def is_loose(cluster: Mapping[str, Any]) -> bool:
    """Whether most of a cluster's members have a negative silhouette."""
    return bool(2 * cluster["misplaced"] > cluster["size"])


def _loose(clusters: list[dict[str, Any]]) -> list[Note]:
    if not (loose := [one for one in clusters if is_loose(one)]):
        return []
    members = [name for one in loose for name in one["members"]]
    which, their = f"Cluster {loose[0]['cluster']} is loose", "its"
    if len(loose) > 1:
        numbers = _joined([one["cluster"] for one in loose], "and")
        which, their = f"Clusters {numbers} are loose", "their"
    text = (
        f"{which}: {sum(one['misplaced'] for one in loose):,} of {their} {len(members):,} members "
        "are nearer on average to another cluster than to their own. Such a cluster may hold "
        "only leftovers."
    )
    return [Note("loose", text, members)]


def _joined(items: Sequence[object], word: str) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} {word} {last}" if others else last


def summarise(results: Mapping[str, Any]) -> Summary:
    """``results`` are those of `describe`, with whichever of the command's additions are known."""
    k, by, tested = results["n_clusters"], results["by"], results.get("stability")
    weights = ", ".join(f"{view} {share:.2f}" for view, share in results["weights"].items())
    method = f"Distances: {results['method']}. Algorithm: {results['algorithm']}."
    notes = [*results["notes"], *(tested["notes"] if tested else ())]
    since = [note for note in notes if note.code in ("continued", "held")]
    return Summary(
        f"{k} cluster{'s' * (k > 1)} of {results['n_series']:,} series, by {_MEANINGS[by]} ({by})",
        "No clear structure." * results["automatic"] if k == 1 else _verdict(tested),
        [*since, *_checks(results)],
        results["warnings"],
        [note for note in notes if note not in (*since, *results["warnings"])]
        + [Note("method", method + f" Views: {weights}." * bool(weights))],
        results.get("left_out", {}),
    )


def _verdict(tested: Mapping[str, Any] | None) -> str:
    if not tested:
        return ""
    counts = Counter(cluster["verdict"] for cluster in tested["clusters"])
    if len(counts) == 1:
        text = f"{'Both' if counts.total() == 2 else 'All'} are {next(iter(counts))}."
    else:
        parts = [f"{n} {'is' if n == 1 else 'are'} {word}" for word, n in counts.most_common()]
        text = f"{_joined(parts, 'and')}."
    if np.isfinite(tested["between_halves"]) and not tested["halves_agree"]:
        text += " The two halves of the period give different clusters."
    return text


def as_text(results: Mapping[str, Any]) -> str:
    """The finding first, then any warnings, each cluster, the checks, and what was done."""
    k, tested, lines = results["n_clusters"], results.get("stability"), []
    for cluster in results["clusters"][:_MOST_CLUSTERS]:
        facts = [f"{cluster['size']:,} series", f"most typical {listing([cluster['medoid']])}"]
        facts += [f"silhouette {cluster['silhouette']:.2f}"] * (k > 1)
        if tested:
            facts.append(tested["clusters"][cluster["cluster"]]["verdict"])
        lines.append(f"Cluster {cluster['cluster']}: {', '.join(facts)}")
        lines.append(f"  {listing(cluster['members'], 12)}")
        if "summary" in cluster:
            lines.append(f"  {cluster['summary']}")
    lines += [f"... and {k - _MOST_CLUSTERS:,} smaller clusters."] * (k > _MOST_CLUSTERS)
    return summarise(results).text(lines, _WIDTH)


def _checks(results: Mapping[str, Any]) -> list[str]:
    lines, tested = [], results.get("stability")
    if others := [level for level in results["levels"] if level != results["n_clusters"]]:
        lines.append(f"The series also divide well into {_joined(others, 'or')} clusters.")
    if tested:
        figures = {**tested["overall"], "one half against the other": tested["between_halves"]}
        known = [f"{test} {ari:z.2f}" for test, ari in figures.items() if np.isfinite(ari)]
        lines += [f"Stability (ARI): {', '.join(known)}."] * bool(known)
        if tested["wavering"]:
            lines.append(f"Often in another cluster: {listing(tested['wavering'])}.")
    scores = [
        f"{row['ari']:z.2f} with {_RIVALS[rival]}"
        for rival, row in results.get("agreement", {}).items()
        if np.isfinite(row["ari"])
    ]
    return lines + [f"Agreement (ARI): {', '.join(scores)}."] * bool(scores)
