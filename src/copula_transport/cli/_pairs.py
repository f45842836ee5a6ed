"""Measure and test the dependence of every pair of series.

Each pair gets its TDC (0 for independent series, 1 on a target pattern), the same value
calibrated for the length of the series, the pattern that it shows, a p-value that is valid for time
series, that p-value adjusted for the number of pairs, and Spearman's rho. Prices and spreads
are turned into changes first, and the summary says so.

examples:
  copula-transport pairs prices.csv
  copula-transport pairs prices.csv --given market --beyond gaussian
  copula-transport pairs prices.csv --targets comonotone,countermonotone,v --out pairs

With --out, the whole table is written to pairs.csv, the settings to run.json, and a page of
pictures to report.html. With --given others, the direct links are also in links.csv.
"""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

from ._input import add_given_option, add_input_options, input_settings, load_given, load_panel
from ._options import add_run_options, emit, job

if TYPE_CHECKING:
    from ..inference._pair_review import PairReview

SUMMARY = "measure and test the dependence of every pair of series"


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    group = parser.add_argument_group("dependence")
    add_given_option(group.add_argument, "'market', 'others' (for direct links)")
    group.add_argument(
        "--beyond",
        choices=("gaussian",),
        help="test whether each pair is more than its correlation, and give its tails",
    )
    group.add_argument(
        "--targets",
        type=_names,
        default="comonotone,countermonotone",
        metavar="NAMES",
        help="patterns to look for, separated by commas, such as v, circle or lower_tail "
        "(default: %(default)s)",
    )
    group.add_argument(
        "--forget",
        type=_names,
        metavar="NAMES",
        help="patterns that score 0 (default: independence)",
    )
    group.add_argument("--bins", type=int, metavar="N", help="cells along each axis of a copula")
    group.add_argument(
        "--transform",
        choices=("auto", "none", "diff", "log"),
        default="auto",
        help="changes to take first (default: only if the series look like prices or spreads)",
    )
    group.add_argument(
        "--fdr",
        choices=("bh", "by"),
        default="bh",
        help="false-discovery adjustment: Benjamini-Hochberg (default) or Benjamini-Yekutieli",
    )
    group.add_argument(
        "--alpha",
        type=float,
        default=0.05,
        metavar="RATE",
        help="false-discovery rate at which the summary counts pairs (default: %(default)s)",
    )
    group.add_argument(
        "--top", type=int, default=10, metavar="N", help="pairs to show (default: %(default)s)"
    )
    add_run_options(parser)


def run(args: argparse.Namespace) -> None:
    from .._errors import InputError, check_count

    check_count("--top", args.top, least=0)
    if not 0 < args.alpha < 1:
        raise InputError(f"--alpha must lie between 0 and 1, such as 0.05; got {args.alpha:g}.")
    if args.beyond and args.given == ["others"]:
        raise InputError("--given others finds links, and --beyond shapes. Run them one at a time.")
    with job(args) as folder:
        from ..copulas._empirical import check_bins
        from ..inference._pair_review import PairReview
        from ..inference._pair_table import check_size, tabulate
        from ..prepare._prepare import prepare
        from ..report._files import write_csv, write_run

        bins, panel = check_bins(args.bins), check_size(load_panel(args))
        series = prepare(
            panel, args.transform, given=load_given(args, panel), direct=True, strict=False, least=2
        )
        table = tabulate(
            series, args.targets, args.forget, bins, args.fdr, args.alpha, args.jobs, args.beyond
        )
        review = PairReview(table, series, args.alpha, bins, series.as_read(panel))
        panel, results = replace(series.panel, notes=table.attrs["notes"]), review.to_dict(args.top)
        if folder:
            from ..report._pairs_page import write_pairs_page

            options = {
                name: getattr(args, name)
                for name in ("given", "beyond", "targets", "forget", "transform", "fdr")
            }
            settings = {"paths": args.paths, **input_settings(args), **options, "bins": bins}
            write_csv(table, folder / "pairs.csv")
            if series.links:
                write_csv(table[review.dependent], folder / "links.csv")
            write_run(folder, "pairs", settings, panel, results)
            write_pairs_page(folder / "report.html", review, vars(args))
    data = {**results, "notes": panel.notes, "left_out": panel.left_out}
    emit(args, _summary(review, args), data)


def _summary(review: "PairReview", args: argparse.Namespace) -> str:
    shown, details = review.readable(args.top).dropna(subset="calibrated"), []
    if len(shown):
        formats = dict.fromkeys(("pvalue", "pvalue_adjusted"), "{:.2g}".format)
        table = shown.to_string(
            index=False, formatters=formats, float_format="{:.3f}".format, na_rep="-"
        )
        details = ["Strongest pairs, by calibrated TDC:", table]
    return review.summary.text(details)
