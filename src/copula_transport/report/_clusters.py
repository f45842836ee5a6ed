"""A clustering's result files and summary."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..cluster._estimator import CopulaClustering
from ..cluster._explain import Explanation
from ..cluster._stability import UNSTABLE, Stability
from ..cluster._summary import as_text, describe, finding
from ..data._panel import Panel
from ._files import write_csv, write_run


def cluster_results(
    model: CopulaClustering,
    panel: Panel,
    explanation: Explanation | None = None,
    stability: Stability | None = None,
) -> dict[str, Any]:
    """What was found, as plain values for ``run.json`` and the summary."""
    results = describe(model)
    explained = (explanation or model.explain()).clusters
    for cluster, one in zip(results["clusters"], explained, strict=True):
        cluster["summary"] = one.summary
        cluster["features"] = [
            {
                key: getattr(feature, key)
                for key in ("name", "view", "effect", "measure", "inside", "outside")
            }
            for feature in one.features
        ]
    results["agreement"] = model.agreement().to_dict("index")
    results["stability"] = stability and {
        "overall": stability.overall,
        "between_halves": stability.between_halves,
        "clusters": stability.clusters.join(stability.verdicts).reset_index().to_dict("records"),
        "wavering": list(stability.series.index[stability.series["resampling"] < UNSTABLE]),
        "notes": stability.notes,
    }
    return {"finding": finding(results), **results, "left_out": panel.left_out}


def write_clusters(
    folder: Path,
    model: CopulaClustering,
    panel: Panel,
    settings: Mapping[str, Any],
    results: Mapping[str, Any],
    explanation: Explanation,
    stability: Stability | None,
) -> None:
    """Write ``labels.csv``, ``distances.csv``, ``run.json``, ``model.npz`` and ``report.html``."""
    from ._page import write_cluster_report

    table = model.members_.copy()
    if stability is not None:
        table = table.join(stability.series.add_prefix("stays_"))
    if panel.labels is not None:
        table["label"] = panel.labels.reindex(table.index)
    if panel.origins is not None:
        table = table.join(panel.origins)
    write_csv(table.reset_index(), folder / "labels.csv")
    write_csv(model.distances_, folder / "distances.csv", index=True)
    write_run(folder, "cluster", settings, replace(panel, notes=model.notes_), results)
    model.save(folder / "model.npz")
    write_cluster_report(
        folder / "report.html",
        model,
        panel,
        settings=settings,
        results=results,
        explanation=explanation,
        stability=stability,
    )


def summary(results: Mapping[str, Any], out: Path | None) -> str:
    """The results in a few lines of text, with what to do next."""
    lines = [as_text(results)]
    if results["n_clusters"] > 1 and results["stability"] is None:
        lines.append("- Stability was not tested; add --stability.")
    return "\n".join(lines + [f"\nResults are in {out}"] * bool(out))
