"""The results of the regimes command: as data and as files."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..temporal._review import RegimeReview
from ._files import write_csv, write_run


def regime_results(review: RegimeReview) -> dict[str, Any]:
    """What --json prints and run.json records."""
    found, moves = review.found, review.moves
    return {
        "summary": review.text,
        "regimes": found
        and {
            "n_regimes": found.n_regimes,
            "window": str(found.window),
            "step": str(found.step),
            "transform": found.transform,
            "table": found.table,
            "periods": found.periods,
            "windows": found.windows,
        },
        "changes": found
        and {
            "p_value": found.changes.p_value,
            "block": found.changes.block,
            "table": found.changes.table,
            "pairs": found.changes.pairs,
        },
        "moves": moves
        and {
            "split": moves.split,
            "ari": moves.ari,
            "moved": moves.moved,
            "mergers": moves.mergers,
            "splits": moves.splits,
            "members": moves.members,
            "left_out": moves.left_out,
        },
        "notes": review.notes,
        "warnings": review.summary.warnings,
        "left_out": review.panel.left_out,
    }


def write_regimes(
    folder: Path, review: RegimeReview, settings: Mapping[str, Any], results: Mapping[str, Any]
) -> None:
    """Write the tables, the timeline, the page and run.json."""
    from ._regimes_page import write_regimes_page

    panel, found, rolling, moves = review.panel, review.found, review.rolling, review.moves
    if found:
        from matplotlib.figure import Figure

        from ._timeline import plot_regimes

        _write(found.periods, folder / "regimes.csv")
        _write(found.windows, folder / "windows.csv")
        _write(found.changes.table, folder / "changes.csv")
        _write(found.changes.pairs, folder / "changed_pairs.csv")
        figure = Figure(figsize=(10, 4), layout="constrained")
        plot_regimes(found, rolling=rolling, ax=figure.subplots())
        figure.savefig(folder / "timeline.png", dpi=150)
    if rolling:
        means = rolling.series
        keys = pd.merge(means.index.to_frame(), pd.DataFrame({"series": means.columns}), "cross")
        _write(keys.assign(value=means.to_numpy().ravel()), folder / "rolling_means.csv")
        if rolling.whole:
            _write(rolling.whole.to_frame(), folder / "rolling_tdc.csv")
    if moves:
        write_csv(moves.members, folder / "moves.csv", index=True)
    write_run(folder, "regimes", settings, replace(panel, notes=results["notes"]), results)
    write_regimes_page(folder / "report.html", review, settings)


def _write(table: pd.DataFrame, path: Path) -> None:
    """Times within a recording are written in seconds, which a spreadsheet can use."""
    seconds = {name: table[name].dt.total_seconds() for name in table.select_dtypes("timedelta")}
    write_csv(table.assign(**seconds), path)
