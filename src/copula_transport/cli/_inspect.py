"""Show how the input is read, and what in it could mislead an analysis.

Run it first on a new file. It says which columns were taken as times, series and channels, and
what was skipped. For each series it gives the span, the share of missing and tied values and the
longest run of one value; each finding comes with its remedy. The reading options are the same
in every command, so those that read a file well here can be passed on as they are.

examples:
  copula-transport inspect curves.csv
  copula-transport inspect yields.csv --layout one-series --start 2010 --resample weekly
  copula-transport inspect recordings/ --window 10s --json
"""

from argparse import ArgumentParser, Namespace

from ._input import add_input_options, load_panel
from ._options import emit

SUMMARY = "show how the input is read, and what is wrong with the data"


def add_arguments(parser: ArgumentParser) -> None:
    add_input_options(parser)
    group = parser.add_argument_group("output")
    group.add_argument("--all", action="store_true", help="list every series, not only the first")
    group.add_argument("--json", action="store_true", help="print JSON in place of the summary")
    group.add_argument("--quiet", action="store_true", help="no effect: there is no progress bar")


def run(args: Namespace) -> None:
    from ..prepare._inspect import inspect

    result = inspect(load_panel(args))
    emit(args, result.summary(every=args.all), result.to_dict())
