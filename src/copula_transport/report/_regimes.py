"""The results of the regimes command: as data, as a summary and as files."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..data._panel import Panel
from ..temporal._periods import PeriodComparison
from ..temporal._regimes import Regimes
from ..temporal._rolling import RollingTDC
from ._files import write_csv, write_run


def regime_results(
    panel: Panel, found: Regimes | None, moves: PeriodComparison | None
) -> dict[str, Any]:
    """What --json prints and run.json records."""
    parts = [part for part in (found, moves) if part]
    return {
        "summary": "\n\n".join(part.summary() for part in parts),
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
        "notes": tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        "left_out": panel.left_out,
    }


def summary(results: Mapping[str, Any], out: Path | None) -> str:
    """The findings, then what was done to the data."""
    lines = [results["summary"], "", *results["notes"]]
    lines += [f"Left out {name}: {why}." for name, why in results["left_out"].items()]
    return "\n".join([*lines, f"Wrote {out}." if out else "Add --out DIR to write the results."])


def write_regimes(
    folder: Path,
    panel: Panel,
    settings: Mapping[str, Any],
    results: Mapping[str, Any],
    found: Regimes | None,
    rolling: RollingTDC | None,
    moves: PeriodComparison | None,
) -> None:
    """Write the tables, the timeline and run.json."""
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
        _write(rolling.to_frame(), folder / "rolling_tdc.csv")
    if moves:
        write_csv(moves.members, folder / "moves.csv", index=True)
    write_run(folder, "regimes", settings, replace(panel, notes=results["notes"]), results)


def _write(table: pd.DataFrame, path: Path) -> None:
    """Times within a recording are written in seconds, which a spreadsheet can use."""
    seconds = {name: table[name].dt.total_seconds() for name in table.select_dtypes("timedelta")}
    write_csv(table.assign(**seconds), path)
