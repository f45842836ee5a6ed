"""Write simulated credit default swap curves, to try the other commands on.

The file is a long table with the columns date, name, tenor and spread. It is the same on every
run, and holds no market data.

  copula-transport example curves.csv
  copula-transport cluster curves.csv --out out
"""

import argparse
import filecmp
import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

from .._errors import InputError

SUMMARY = "write a file of simulated credit curves to try the commands on"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path",
        type=Path,
        nargs="?",
        default=Path("curves.csv"),
        metavar="PATH",
        help="the CSV file to write (default: curves.csv)",
    )


def run(args: argparse.Namespace) -> None:
    import pandas as pd

    from ..data._simulate import simulate_cds
    from ..report._files import write_csv

    panel, path = simulate_cds(), args.path
    curves = pd.concat({name: panel[name].stack() for name in panel})
    table = curves.rename_axis(["name", "date", "tenor"]).reset_index(name="spread")
    table = table[["date", "name", "tenor", "spread"]].sort_values("date", kind="stable")
    if path.exists():
        with TemporaryDirectory() as folder:
            write_csv(table, fresh := Path(folder, "example.csv"))
            if not filecmp.cmp(fresh, path, shallow=False):
                raise InputError(f"{path} exists and is not this example. Name a new file.")
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_csv(table, path)
    print(
        f"Wrote {path}: simulated CDS curves, not market data "
        f"({len(panel)} names x {len(panel.channels)} tenors x {panel.lengths.max()} days).\n"
        f"Next: copula-transport cluster {shlex.quote(str(path))} --out out"
    )
