"""A clustering's results as plain values, and as a few lines of text."""

import textwrap
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._errors import listing

_MEANINGS = {"inter": "how they move together", "intra": "how their own channels move"}
_RIVALS = {"correlation": "a clustering of Pearson correlations", "labels": "the known labels"}
_MOST_CLUSTERS, _MOST_LEFT_OUT = 30, 10


def describe(model: Any) -> dict[str, Any]:
    """What a fitted `CopulaClustering` found, with its other levels and advice on amplitude."""
    members = model.members_
    clusters = [
        {
            "cluster": cluster,
            "size": len(group),
            "medoid": medoid,
            "silhouette": group["silhouette"].mean(),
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
        "levels": model.levels().columns.tolist(),
        "outliers": model.outliers_,
        "notes": (*model.notes_, *model.advice()),
    }


def finding(results: Mapping[str, Any]) -> str:
    """How many clusters there are and, if that was tested, how stable."""
    k, by, tested = results["n_clusters"], results["by"], results.get("stability")
    text = (
        f"{k} cluster{'s' * (k > 1)} of {results['n_series']:,} series, by {_MEANINGS[by]} ({by})."
    )
    if k == 1:
        return text + " No clear structure." * results["automatic"]
    if not tested:
        return text
    counts = Counter(cluster["verdict"] for cluster in tested["clusters"])
    if len(counts) == 1:
        text += f" {'Both' if k == 2 else 'All'} are {next(iter(counts))}."
    else:
        parts = [f"{n} {'is' if n == 1 else 'are'} {word}" for word, n in counts.most_common()]
        text += f" {', '.join(parts[:-1])} and {parts[-1]}."
    if np.isfinite(tested["between_halves"]) and not tested["halves_agree"]:
        text += " The two halves of the period give different clusters."
    return text


def as_text(results: Mapping[str, Any]) -> str:
    """The finding first, then each cluster, the checks, and what was done to the data.

    ``results`` are those of `describe`, with whichever of the command's additions are known.
    """
    k, tested = results["n_clusters"], results.get("stability")
    lines = [_wrapped(finding(results), ""), ""]
    for cluster in results["clusters"][:_MOST_CLUSTERS]:
        facts = [f"{cluster['size']:,} series", f"most typical {listing([cluster['medoid']])}"]
        facts += [f"silhouette {cluster['silhouette']:.2f}"] * (k > 1)
        if tested:
            facts.append(tested["clusters"][cluster["cluster"]]["verdict"])
        lines.append(_wrapped(f"Cluster {cluster['cluster']}: {', '.join(facts)}", ""))
        lines.append(_wrapped(listing(cluster["members"], 12)))
        if "summary" in cluster:
            lines.append(_wrapped(cluster["summary"]))
    lines += [f"... and {k - _MOST_CLUSTERS:,} smaller clusters."] * (k > _MOST_CLUSTERS)
    if others := [str(level) for level in results["levels"] if level != k]:
        choices = " or ".join(filter(None, [", ".join(others[:-1]), others[-1]]))
        lines.append(f"The series also divide well into {choices} clusters.")
    weights = ", ".join(f"{view} {share:.2f}" for view, share in results["weights"].items())
    method = f"Distances: {results['method']}. Algorithm: {results['algorithm']}."
    lines += ["", *(_wrapped(line, "") for line in _checks(results))]
    lines.append(_wrapped(method + f" Views: {weights}." * bool(weights), ""))
    left_out = [f"Left out {str(n)!r}: {why}." for n, why in results.get("left_out", {}).items()]
    if len(left_out) > _MOST_LEFT_OUT:
        left_out[_MOST_LEFT_OUT:] = [f"Left out {len(left_out) - _MOST_LEFT_OUT:,} more series."]
    notes = [*results["notes"], *(tested["notes"] if tested else ()), *left_out]
    return "\n".join(lines + [_wrapped(note, "- ") for note in notes])


def _checks(results: Mapping[str, Any]) -> list[str]:
    lines, tested = [], results.get("stability")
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


def _wrapped(text: str, first: str = "  ") -> str:
    return textwrap.fill(
        text, 100, initial_indent=first, subsequent_indent="  ", break_on_hyphens=False
    )
