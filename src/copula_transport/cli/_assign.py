"""Put new series into the clusters of an earlier run.

MODEL is the model.npz that `cluster` wrote, or its folder. The new series are treated as the
fitted ones were: the same changes, copulas and weights. Give the same --window, --resample and
--channels as then. For a model of how series move together (inter), they must share dates with
the fitted series.

examples:
  copula-transport example curves.csv
  copula-transport cluster curves.csv --by inter --out out
  copula-transport assign out/model.npz curves.csv --out assigned

--out receives labels.csv (series, cluster, silhouette, nearest, distance) and run.json.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._errors import listing
from ._input import add_input_options, load_panel
from ._options import add_run_options, emit, job

if TYPE_CHECKING:
    from ..cluster._estimator import CopulaClustering
    from ..data._panel import Panel

SUMMARY = "put new series into the clusters of a saved model"
_MOST_SHOWN = 30


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of the command."""
    parser.add_argument("model", type=Path, metavar="MODEL", help="a model.npz, or its folder")
    add_input_options(parser)
    add_run_options(parser)


def run(args: Namespace) -> None:
    """Open the model, read the series, and write where each belongs."""
    from ..cluster._store import load_model, model_file
    from ..report._files import write_csv, write_run

    # Named as a file, so that --out refuses to replace it.
    args.model = model_file(args.model)
    with job(args) as folder:
        model = load_model(args.model).set_params(n_jobs=args.jobs)
        panel = _suited(load_panel(args), model)
        table = model.assign(panel)
        if panel.labels is not None:
            table["label"] = panel.labels.reindex(table.index)
        if panel.origins is not None:
            table = table.join(panel.origins)
        table = table.reset_index()
        results = {
            "n_series": len(table),
            "n_clusters": model.n_clusters_,
            "by": model.by_,
            "transform": model.transform_,
            "series": table.to_dict("records"),
            "notes": panel.notes,
            "left_out": panel.left_out,
        }
        if folder:
            settings = {name: value for name, value in vars(args).items() if not callable(value)}
            write_csv(table, folder / "labels.csv")
            write_run(folder, "assign", settings, panel, results)
    emit(args, _summary(results, args.out), results)


def _suited(panel: "Panel", model: "CopulaClustering") -> "Panel":
    """The usable series on the model's channels, with a note of all that changes."""
    from dataclasses import replace

    from ..data._convert import with_channels
    from ..prepare._changes import DESCRIPTIONS
    from ..prepare._usable import check_usable, leave_out_unusable

    extra = [channel for channel in panel.channels if channel not in model.channels_]
    if extra and set(model.channels_) <= set(panel.channels) and not isinstance(extra[0], int):
        kept = [panel.channels.index(channel) for channel in model.channels_]
        panel = replace(panel, channels=model.channels_, values=[v[kept] for v in panel.values])
        panel = panel.noting(f"Ignored channel {listing(extra)}, which the model does not use.")
    panel = with_channels(panel, model.channels_)
    usable = leave_out_unusable(panel)
    if usable.channels != panel.channels:  # The model cannot do without a channel.
        check_usable(panel)
    if model.transform_ in DESCRIPTIONS:
        return usable.noting(f"Took {DESCRIPTIONS[model.transform_]}, as the model did.")
    return usable


def _summary(results: dict[str, Any], out: Path | None) -> str:
    rows, k = results["series"], results["n_clusters"]
    lines = [f"Assigned {len(rows):,} series to the model's {k} cluster{'s' * (k > 1)}.", ""]
    for row in rows[:_MOST_SHOWN]:
        fit = f", silhouette {row['silhouette']:.2f}" * (k > 1)
        lines.append(
            f"{listing([row['series']])}: cluster {row['cluster']}{fit}, nearest "
            f"{listing([row['nearest']])} at {row['distance']:.3f}"
        )
    if len(rows) > _MOST_SHOWN:
        lines.append(f"and {len(rows) - _MOST_SHOWN:,} more, which --out and --json list.")
    notes = [
        *results["notes"],
        *(f"Left out {str(name)!r}: {why}." for name, why in results["left_out"].items()),
    ]
    lines += [""] * bool(notes) + [f"- {note}" for note in notes]
    return "\n".join(lines + [f"Results are in {out}"] * bool(out))
