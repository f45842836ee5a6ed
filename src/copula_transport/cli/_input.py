"""The reading options that every command shares."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..panel._panel import Panel


def add_input_options(parser: ArgumentParser) -> None:
    """Add the paths to read."""
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files or folders of series")


def load_panel(args: Namespace) -> "Panel":
    """Read the input that the options describe."""
    from ..readers._read import read

    return read(args.paths)
