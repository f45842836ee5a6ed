"""Group series by how they move.

  --by inter   series that move together, such as banks of one region or stocks of one sector
  --by intra   series whose own channels move alike, such as recordings of one activity

Prices and spreads are turned into changes first, and the summary says so. Only ranks are used,
so units and sensor gains do not matter.

examples:
  copula-transport example curves.csv
  copula-transport cluster curves.csv --by inter --out out
  copula-transport cluster curves.csv --by inter --last 500 --previous out --out out
  copula-transport cluster recordings/ --window 10s -k 4 --stability --out out

--out receives labels.csv, distances.csv, run.json, report.html and model.npz, and levels.csv if
the series also divide well into fewer or more clusters.
"""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import TYPE_CHECKING

from .._errors import InputError
from ._input import add_given_option, add_input_options, load_given, load_panel
from ._options import TRANSFORM, add_run_options, count_or_auto, emit, job, names

if TYPE_CHECKING:
    from ..cluster._estimator import CopulaClustering

SUMMARY = "group series by how they move"


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of the command."""
    group = parser.add_argument_group("clustering")
    add = group.add_argument
    add(
        "--by",
        choices=["auto", "intra", "inter"],
        default="auto",
        help="auto (the default) is inter for a table of one-channel series, otherwise intra",
    )
    add(
        "-k",
        type=count_or_auto,
        default="auto",
        metavar="N|auto",
        help="number of clusters (default: auto, which gives one if there is no clear structure)",
    )
    add("--transform", **TRANSFORM)
    add(
        "--views",
        type=names,
        metavar="A,B",
        help="for intra, what to compare: pairs, slopes, moves, turns, momentum, timing, shape and "
        "pace (together: default), lags, time, joint (the paper's), gaussian, margins",
    )
    add(
        "--amplitude",
        action="store_true",
        help="for intra, also compare level and scale; for sensors that are calibrated alike",
    )
    add("--bins", type=int, metavar="N", help="cells along each axis of a copula (default: 10)")
    add(
        "--method",
        choices=["auto", "exact", "embedding", "sinkhorn"],
        default="auto",
        help="for intra, how to compare copulas (default: auto, which is the embedding)",
    )
    add(
        "--algorithm",
        default="auto",
        metavar="NAME",
        help="auto (the default), spectral, ward, average, complete, single, kmedoids or kmeans",
    )
    add(
        "--align",
        action="store_true",
        help="for intra, remove what is particular to each subject (see --groups), to find the "
        "states that they share",
    )
    add_given_option(add)
    add("--remove-market", action="store_true", help="the same as --given market")
    add("--unsigned", action="store_true", help="for inter, put opposite movers together")
    add(
        "--stability",
        action=BooleanOptionalAction,
        help="test whether the clusters survive resampling, halves of the period and dropped "
        "series. It costs about 20 fits (default: a few seconds' worth, on a sample if need be)",
    )
    add(
        "--previous",
        metavar="DIR",
        help="continue the run in this folder: keep its cluster numbers, move a series only on "
        "evidence, and write changes.csv. It may be the same as --out",
    )
    add(
        "--signal-moves", action="store_true", help="with --previous, exit with 3 if a series moved"
    )
    add_input_options(parser)
    add_run_options(parser)


def run(args: Namespace) -> int:
    """Read, cluster, and write the results."""
    if args.signal_moves and args.previous is None:
        raise InputError("--signal-moves needs an earlier run to compare with. Add --previous DIR.")
    with job(args) as folder:
        from ..cluster._estimator import load_model
        from ..cluster._review import Review
        from ..cluster._summary import as_text
        from ..report._clusters import write_clusters

        previous = None if args.previous is None else load_model(args.previous)
        panel, model = load_panel(args), _model(args)
        model.set_params(given=load_given(args, panel))
        # Blame an unusable series only if it alone keeps k out of reach.
        least = 2 if args.k == "auto" or args.k > len(panel) else args.k
        panel = model.fit_panel(panel, model.given, least)
        changes = None if previous is None else model.follow(previous)
        review = Review.of(model, panel, args.stability, changes)
        if folder:
            write_clusters(folder, review, vars(args))
    emit(args, as_text(review.results), review.results)
    return 3 * (changes is not None and args.signal_moves and "moved" in {*changes["change"]})


def _model(args: Namespace) -> "CopulaClustering":
    from ..cluster._estimator import CopulaClustering
    from ..copulas._views import DEFAULT_VIEWS

    groups = [DEFAULT_VIEWS if name == "default" else [name] for name in args.views or []]
    return CopulaClustering(
        args.k,
        by=args.by,
        views=[name for group in groups for name in group] or None,
        amplitude=args.amplitude,
        bins=args.bins,
        transform=args.transform,
        method=args.method,
        algorithm=args.algorithm,
        align=args.align,
        remove_market=args.remove_market,
        signed=not args.unsigned,
        n_jobs=args.jobs,
    )
