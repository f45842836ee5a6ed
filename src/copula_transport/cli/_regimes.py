"""Follow dependence through time: its regimes, its change points and the rolling TDC.

The input is one series of several channels (a curve, a recording), or series that share dates.
Each window is ranked on its own, so a change of level or volatility alone is not a regime, and
steady data gives one regime and no change point.

examples:
  copula-transport example curves.csv
  copula-transport regimes curves.csv --channels 5Y --window 3M --out out
  copula-transport regimes curves.csv --series SIM_BANK_1 --window 120 --step 20
  copula-transport regimes curves.csv --split 2022-01-01 --by inter

--out receives report.html, timeline.png, regimes.csv, windows.csv, changes.csv,
changed_pairs.csv, rolling_means.csv and run.json. For up to 100 series, or with --all-pairs, it
also receives rolling_tdc.csv; with --split, moves.csv.
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from .._errors import InputError
from ._input import add_given_option, add_input_options, load_given, load_panel
from ._options import add_run_options, count_or_auto, emit, job

if TYPE_CHECKING:
    from ..data._panel import Panel
    from ..temporal._periods import PeriodComparison
    from ..temporal._regimes import Regimes
    from ..temporal._review import RollingMeans

SUMMARY = "find regimes and change points of dependence over time"
_VALUES_AT_ONCE = 5_000_000


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of the command."""
    # --window, --step and --split are reading options elsewhere; these replace them.
    group = parser.add_argument_group("regimes", conflict_handler="resolve")
    add_input_options(parser)
    add = group.add_argument
    add(
        "--window",
        dest="regime_window",
        metavar="LENGTH",
        help="a number of rows, or a duration like 10s or 6M (default: two blocks)",
    )
    add(
        "--step",
        dest="regime_step",
        metavar="LENGTH",
        help="distance between windows (default: their length)",
    )
    add(
        "-k",
        type=count_or_auto,
        default="auto",
        metavar="N|auto",
        help="number of regimes (default: auto, which gives one for steady data)",
    )
    add(
        "--amplitude",
        action="store_true",
        help="find activities: let level and scale count, and fit the boundaries. --window is "
        "then the shortest spell",
    )
    add_given_option(add)
    add(
        "--alpha",
        type=float,
        default=0.05,
        metavar="P",
        help="chance of reporting a change point when there is none (default: 0.05)",
    )
    add(
        "--block",
        type=int,
        metavar="ROWS",
        help="rows ranked together in the search for changes (default: the root of their number)",
    )
    add(
        "--transform",
        choices=["auto", "none", "diff", "log"],
        default="auto",
        help="changes to take first, decided once for all windows (default: auto)",
    )
    add(
        "--all-pairs",
        action="store_true",
        help="with --out, write every pair's rolling TDC even past 100 series; the file is large",
    )
    add(
        "--split",
        dest="split_at",
        metavar="DATE",
        help="also cluster the series before this date, time or row and from it on, and list "
        "those that changed cluster",
    )
    add(
        "--by",
        choices=["auto", "intra", "inter"],
        default="auto",
        help="with --split: as in the cluster command",
    )
    add(
        "--clusters",
        type=count_or_auto,
        default="auto",
        metavar="N|auto",
        help="with --split: the number of clusters in each period (default: auto)",
    )
    add(
        "--name-split",
        dest="split",
        metavar="TEXT",
        help="what joins series and channel in names like IBM_5Y (--split in other commands)",
    )
    parser.set_defaults(window=None, step=None)
    add_run_options(parser)


def run(args: Namespace) -> None:
    """Read, follow the dependence through time, and write the results."""
    if args.split_at is None and (args.by, args.clusters) != ("auto", "auto"):
        raise InputError("--by and --clusters apply to --split DATE. For regimes, use -k.")
    if args.all_pairs and args.out is None:
        raise InputError("--all-pairs writes rolling_tdc.csv. Add --out DIR.")
    with job(args) as folder:
        from ..prepare._usable import leave_out_unusable
        from ..report._regimes import regime_results, write_regimes
        from ..temporal._regimes import regimes
        from ..temporal._review import RegimeReview

        panel = leave_out_unusable(load_panel(args))
        given = load_given(args, panel)
        moves = _moves(args, panel, given)
        found = rolling = None
        # Separate recordings have no common timeline, but each has a before and an after.
        if moves is None or len(panel) == 1 or panel.shared_time:
            found = regimes(
                panel,
                window=args.regime_window,
                step=args.regime_step,
                n_regimes=args.k,
                given=given,
                amplitude=args.amplitude,
                transform=args.transform,
                alpha=args.alpha,
                block=args.block,
                n_jobs=args.jobs,
            )
        if folder and found and len(panel) * len(panel.channels) > 1:
            rolling = _rolling(args, panel, given, found)
        review = RegimeReview(panel, found, rolling, moves)
        results = regime_results(review)
        if folder:
            write_regimes(folder, review, vars(args), results)
    emit(args, review.summary.text(), results)


def _rolling(args: Namespace, panel: "Panel", given: Any, found: "Regimes") -> "RollingMeans":
    from ..copulas._targets import DEFAULT_TARGETS
    from ..inter._scorer import make_scorer
    from ..prepare._factors import as_given
    from ..temporal._review import RollingMeans
    from ..temporal._rolling import rolling_parts

    parts = rolling_parts(
        panel,
        found.window,
        found.step,
        as_given(given, panel),
        args.transform,
        make_scorer(DEFAULT_TARGETS, None, None),
        args.jobs,
        to_end=True,
        most=None if args.all_pairs else _VALUES_AT_ONCE,
    )
    return RollingMeans.of(parts, args.all_pairs)


def _moves(args: Namespace, panel: "Panel", given: Any) -> "PeriodComparison | None":
    from ..temporal._periods import compare_periods

    if args.split_at is None:
        return None
    options = {"by": args.by, "n_clusters": args.clusters, "n_jobs": args.jobs}
    return compare_periods(panel, args.split_at, transform=args.transform, given=given, **options)
