"""Cluster multivariate time series and measure their dependence with copula transport.

A copula is what remains of the data once each channel is replaced by its ranks: how things move
together, whatever their units. Copulas are compared by the cost of moving one onto another.
"""

import argparse
import atexit
import gc
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import Any

from .. import __version__
from .._errors import InputError, SolverError, printable
from ._interrupt import Interrupt

PROGRAM = "copula-transport"
COMMANDS = ("cluster", "assign", "pairs", "difference", "regimes", "inspect", "example")
FIRST_STEPS = f"""\
first steps:
  {PROGRAM} example curves.csv              write simulated credit curves
  {PROGRAM} inspect curves.csv              see how a file is read
  {PROGRAM} cluster curves.csv --out out    cluster them; open out/report.html

`{PROGRAM} COMMAND --help` explains each command.
Exit status: 0 done, 2 the input or the system refused, 3 a series moved (--signal-moves),
130 interrupted.
"""


def commands() -> dict[str, ModuleType]:
    """The module of each command, by name."""
    return {name: import_module(f"._{name}", __package__) for name in COMMANDS}


def build_parser() -> argparse.ArgumentParser:
    """The parser of every command."""
    raw = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        prog=PROGRAM, description=__doc__, epilog=FIRST_STEPS, formatter_class=raw
    )
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    subparsers = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")
    for name, module in commands().items():
        module.add_arguments(
            subparsers.add_parser(
                name, help=module.SUMMARY, description=module.__doc__, formatter_class=raw
            )
        )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Without ``argv``, this is the whole process."""
    interrupt = Interrupt()
    if argv is None:
        interrupt.watch()
        # The libraries create many lasting objects as they load; searching them for cycles, then
        # and at exit, would take a quarter of a small run.
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)
        # A name that the terminal cannot encode must not lose the summary.
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            status = _run(argv, interrupt)
        sys.stdout.flush()
    except BaseException as error:
        # Compiled code and imports may wrap KeyboardInterrupt in another error.
        if isinstance(error, KeyboardInterrupt) or interrupt.pressed:
            return interrupt.report()
        if isinstance(error, BrokenPipeError):
            # Python flushes once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        if not isinstance(error, InputError | SolverError | OSError | MemoryError):
            raise
        print(f"{PROGRAM}: error: {printable(_describe(error))}", file=sys.stderr)
        return 2
    return status


def _run(argv: Sequence[str] | None, interrupt: Interrupt) -> int:
    parser = build_parser()
    try:
        args = parser.parse_args(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    if args.command is None:
        parser.print_help(sys.stderr)
        return 2
    interrupt.out = getattr(args, "out", None)
    return commands()[args.command].run(args) or 0


def _describe(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return f"Out of memory. Use fewer series, bins or --jobs. {error}".strip()
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return str(error)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"{PROGRAM}: warning: {printable(str(message))}", file=sys.stderr)
