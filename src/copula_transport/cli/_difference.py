"""Test whether conditions differ in their dependence, and in which channels, lags and bands.

Conditions come from --labels, or from events with --epochs or --window. Subjects come from
--groups, or from BIDS names. If subjects have several conditions, the labels are shuffled within
each; otherwise whole subjects are. The p-values allow for all the copulas that are searched.

examples:
  copula-transport difference eeg/ --labels folders --groups 'S(\\d+)' --band 1-40 --window 4s
  copula-transport difference bids/ --epochs 0s,2s --bands all --out out
  copula-transport difference bids/ --labels bids/participants.tsv --label-column group

--out receives differences.csv, with a row for each copula, report.html and run.json.
"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from ._input import add_input_options, load_panel
from ._options import TRANSFORM, add_run_options, emit, job, names

SUMMARY = "test whether conditions, or patients and controls, differ"
_OPTIONS = ("views", "bands", "amplitude", "bins", "transform", "alpha", "n_resamples", "rng")


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options of the command."""
    add = parser.add_argument_group("the test").add_argument
    add(
        "--views",
        type=names,
        metavar="A,B",
        help="the copulas to search, as in the cluster command (default: its own, and lags)",
    )
    add("--bands", metavar="A,B", help="also search in these bands, such as theta,8-13; or all")
    add("--amplitude", action="store_true", help="also compare level and scale")
    add("--bins", type=int, metavar="N", help="cells along each axis of a copula (default: 10)")
    add("--transform", **TRANSFORM)
    add(
        "--alpha",
        type=float,
        default=0.05,
        metavar="P",
        help="chance of any false finding (default: 0.05)",
    )
    add("--n-resamples", type=int, default=9_999, metavar="N", help="relabellings (default: 9999)")
    add("--rng", type=int, default=0, metavar="SEED", help="seed of the relabellings (default: 0)")
    add_input_options(parser)
    add_run_options(parser)


def run(args: Namespace) -> None:
    """Read, test, and write the results."""
    with job(args) as folder:
        from ..inference._difference import difference_test
        from ..prepare._usable import leave_out_unusable
        from ..report._files import write_csv, write_run

        panel = leave_out_unusable(load_panel(args), stuck_allowed=True)
        options = {name: getattr(args, name) for name in _OPTIONS}
        found = difference_test(panel, n_jobs=args.jobs, **options)
        shown = (
            "pvalue",
            "design",
            "conditions",
            "n_subjects",
            "n_resamples",
            "significant",
            "notes",
        )
        results = {name: getattr(found, name) for name in shown}
        results |= {"n_copulas": len(found.table), "left_out": panel.left_out}
        summary = found.review(panel)
        results["warnings"] = summary.warnings
        if folder:
            from ..report._difference_page import write_difference_page

            write_csv(found.table, folder / "differences.csv")
            write_run(folder, "difference", vars(args), replace(panel, notes=found.notes), results)
            write_difference_page(folder / "report.html", found, panel, summary, vars(args))
    emit(args, summary.text(), results)
