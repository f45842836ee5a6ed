"""A clustering's result files and summary."""

import textwrap
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from .._errors import listing
from ..clustering._estimator import CopulaClustering
from ..panel._panel import Panel
from ._files import write_csv, write_run

_MEANINGS = {"inter": "how they move together", "intra": "how their own channels move"}


def cluster_results(model: CopulaClustering, panel: Panel) -> dict[str, Any]:
    """What was found, as plain values for ``run.json`` and the summary."""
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
        "by": model.by_,
        "transform": model.transform_,
        "method": model.method_,
        "algorithm": model.algorithm_,
        "weights": model.weights_,
        "silhouette": members["silhouette"].mean(),
        "clusters": clusters,
        "outliers": model.outliers_,
        "notes": model.notes_,
        "left_out": panel.left_out,
    }


def write_clusters(
    folder: Path,
    model: CopulaClustering,
    panel: Panel,
    settings: Mapping[str, Any],
    results: Mapping[str, Any],
) -> None:
    """Write ``labels.csv``, ``distances.csv`` and ``run.json``."""
    table = model.members_.copy()
    if panel.labels is not None:
        table["label"] = panel.labels.reindex(table.index)
    if panel.origins is not None:
        table = table.join(panel.origins)
    write_csv(table.reset_index(), folder / "labels.csv")
    write_csv(model.distances_, folder / "distances.csv", index=True)
    write_run(folder, "cluster", settings, replace(panel, notes=model.notes_), results)


def summary(results: Mapping[str, Any], out: Path | None) -> str:
    """The results in a few lines of text."""
    k, by = results["n_clusters"], results["by"]
    lines = [
        f"{k} cluster{'s' * (k > 1)} of {results['n_series']:,} series, by {_MEANINGS[by]} ({by}).",
        "",
    ]
    for cluster in results["clusters"]:
        fit = f", silhouette {cluster['silhouette']:.2f}" * (k > 1)
        lines.append(
            f"Cluster {cluster['cluster']}: {cluster['size']:,} series, most typical "
            f"{listing([cluster['medoid']])}{fit}"
        )
        lines.append(_wrapped(listing(cluster["members"], 12)))
    weights = ", ".join(f"{view} {share:.2f}" for view, share in results["weights"].items())
    lines += ["", f"Distances: {results['method']}. Algorithm: {results['algorithm']}."]
    lines += [f"Views: {weights}."] * bool(weights)
    lines += [_wrapped(note, "- ") for note in results["notes"]]
    lines += [
        _wrapped(f"Left out {str(name)!r}: {reason}.", "- ")
        for name, reason in results["left_out"].items()
    ]
    return "\n".join(lines + [f"Results are in {out}"] * bool(out))


def _wrapped(text: str, first: str = "  ") -> str:
    return textwrap.fill(text, 100, initial_indent=first, subsequent_indent="  ")
