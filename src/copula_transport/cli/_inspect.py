"""Show how the input is read, and what in it could mislead an analysis.

Run it first on a new file. It says which columns were taken as times, series and channels, and
what was skipped. For each series it gives the span, the share of missing and tied values and the
longest run of one value; each finding comes with its remedy. The reading options are the same
in every command, so those that read a file well here can be passed on as they are.
Or save the schema, edit it if need be, and pass it to any command with --schema.

examples:
  copula-transport inspect curves.csv
  copula-transport inspect yields.csv --layout one-series --start 2010 --resample weekly
  copula-transport inspect today.csv --save-schema curves.json
  copula-transport inspect tomorrow.csv --schema curves.json
  copula-transport inspect recordings/ --window 10s --json
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .._errors import InputError
from ._input import add_input_options, load_panel
from ._options import emit

SUMMARY = "show how the input is read, and what is wrong with the data"


def add_arguments(parser: ArgumentParser) -> None:
    add_input_options(parser)
    group = parser.add_argument_group("output")
    group.add_argument("--all", action="store_true", help="list every series, not only the first")
    group.add_argument("--save-schema", metavar="FILE", help="write the schema, as JSON")
    group.add_argument("--json", action="store_true", help="print JSON in place of the summary")
    group.add_argument("--quiet", action="store_true", help="no effect: there is no progress bar")


def run(args: Namespace) -> None:
    from ..prepare._inspect import inspect

    result = inspect(load_panel(args))
    if args.save_schema and result.panel.schema:
        if Path(args.save_schema).resolve() in {path.resolve() for path in args.paths}:
            raise InputError(
                f"{args.save_schema} is the input. Save the schema under another name."
            )
        result.panel.schema.save(args.save_schema)
    emit(args, result.summary(every=args.all), result.to_dict())
