"""Put new series into the clusters of an earlier run.

MODEL is the model.npz that `cluster` wrote, or its folder. The new series are treated as the
fitted ones were: the same channels, resampling, windows, changes, copulas and weights. For a model
of how series move together (inter), they must share dates with the fitted series.

examples:
  copula-transport example curves.csv
  copula-transport cluster curves.csv --by inter --out out
  copula-transport assign out/model.npz curves.csv --out assigned

--out receives labels.csv (series, cluster, silhouette, nearest, distance), report.html and
run.json.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from .._errors import listing
from ._input import add_input_options, load_panel
from ._options import add_run_options, emit, job

SUMMARY = "put new series into the clusters of a saved model"
_MOST_SHOWN = 30


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of the command."""
    parser.add_argument("model", type=Path, metavar="MODEL", help="a model.npz, or its folder")
    add_input_options(parser)
    add_run_options(parser)


def run(args: Namespace) -> None:
    """Open the model, read the series, and write where each belongs."""
    from dataclasses import replace

    from ..cluster._estimator import load_model
    from ..cluster._placement import Placement
    from ..cluster._store import model_file
    from ..data._sensors import is_recording
    from ..prepare._usable import check_usable, leave_out_unusable
    from ..report._files import with_known, write_csv, write_run

    # Named as a file, so that --out refuses to replace it.
    args.model = model_file(args.model)
    with job(args) as folder:
        model = load_model(args.model).set_params(n_jobs=args.jobs)
        # The steps made a table of sensors one recording, and here they are only replayed.
        sensors = model.recipe_.steps and is_recording(model.channels_)
        if sensors and not (args.layout or args.schema or args.split):
            args.layout = "one-series"
        shaped = model.recipe_.shaped(load_panel(args))
        panel = leave_out_unusable(shaped, stuck_allowed=(intra := model.by_ == "intra"))
        if panel.channels != shaped.channels:  # The model cannot do without a channel.
            panel = check_usable(shaped, stuck_allowed=intra)
        table = model.assign_shaped(panel)
        panel = replace(panel, notes=table.attrs["notes"])
        placed = Placement(model, panel, table)
        results = {
            "n_series": len(table),
            "n_clusters": model.n_clusters_,
            "by": model.by_,
            "transform": model.transform_,
            "series": with_known(table, panel).to_dict("records"),
            "notes": panel.notes,
            "warnings": placed.summary.warnings,
            "left_out": panel.left_out,
        }
        if folder:
            from ..report._assign_page import write_assign_page

            write_csv(with_known(table, panel), folder / "labels.csv")
            write_run(folder, "assign", vars(args), panel, results)
            write_assign_page(folder / "report.html", placed, vars(args))
    emit(args, placed.summary.text(_listed(results)), results)


def _listed(results: dict[str, Any]) -> list[str]:
    rows, lines = results["series"], []
    for row in rows[:_MOST_SHOWN]:
        fit = f", silhouette {row['silhouette']:.2f}" * (results["n_clusters"] > 1)
        lines.append(
            f"{listing([row['series']])}: cluster {row['cluster']}{fit}, nearest "
            f"{listing([row['nearest']])} at {row['distance']:.3f}"
        )
    if len(rows) > _MOST_SHOWN:
        lines.append(f"and {len(rows) - _MOST_SHOWN:,} more, which --out and --json list.")
    return lines
