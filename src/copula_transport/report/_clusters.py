"""A clustering's result files."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..cluster._review import Review
from ._files import with_known, write_csv, write_run


def write_clusters(folder: Path, review: Review, settings: Mapping[str, Any]) -> None:
    """Write ``labels.csv``, ``distances.csv``, ``run.json``, ``model.npz`` and ``report.html``.

    ``levels.csv`` is added if the series divide well at more than one k.
    """
    from ._cluster_page import write_cluster_page

    model, table = review.model, review.model.members_
    if review.stability is not None:
        table = table.join(review.stability.series.add_prefix("stays_"))
    write_csv(with_known(table, review.panel), folder / "labels.csv")
    if (levels := model.levels()).shape[1] > 1:
        write_csv(levels.add_prefix("k").reset_index(), folder / "levels.csv")
    if review.changes is not None:
        write_csv(review.changes, folder / "changes.csv")
    write_csv(model.distances_, folder / "distances.csv", index=True)
    write_run(
        folder, "cluster", settings, replace(review.panel, notes=model.notes_), review.results
    )
    model.save(folder / "model.npz")
    write_cluster_page(folder / "report.html", review, settings)
