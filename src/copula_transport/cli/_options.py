"""What the commands share: where results go, who computes them, and how they are shown."""

import argparse
import logging
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from .._errors import InputError, printable, require

TRANSFORM: dict[str, Any] = {
    "choices": ["auto", "none", "diff", "log"],
    "default": "auto",
    "help": "take differences or log changes first (default: auto, if they look like levels)",
}


def names(text: str) -> list[str]:
    """Parse names between commas."""
    return [name.strip() for name in text.split(",")]


def _jobs(text: str) -> int:
    if not text.removeprefix("-").isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"give a number of cores, or -1 for all; got {text!r}")
    return int(text)


def count_or_auto(text: str) -> int | str:
    """Parse a number of clusters."""
    if text != "auto" and not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"give a number of clusters, or auto; got {text!r}")
    return text if text == "auto" else int(text)


def add_run_options(parser: argparse.ArgumentParser, *, out: bool = True) -> None:
    """Add --out (unless ``out`` is false), --jobs, --scheduler, --json and --quiet."""
    group = parser.add_argument_group("running and output")
    if out:
        group.add_argument(
            "--out",
            type=Path,
            metavar="DIR",
            help="folder for the result files: new, empty or from an earlier run. An interrupted "
            "run resumes from it. Without it, only the summary is printed",
        )
    group.add_argument(
        "--jobs", type=_jobs, default=-1, metavar="N", help="cores to use (default: all)"
    )
    group.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="compute on the Dask cluster whose scheduler is at tcp://HOST:PORT",
    )
    group.add_argument("--json", action="store_true", help="print JSON in place of the summary")
    group.add_argument("--quiet", action="store_true", help="show no progress on standard error")


@contextmanager
def job(args: argparse.Namespace) -> Iterator[Path | None]:
    """Run a command's work with progress, checkpoints and the cluster, as ``args`` ask.

    Yields the folder to write in, whose files become --out on success; None without --out.
    """
    from ..report._folder import checkpoint_folder, output_folder

    out = getattr(args, "out", None)
    with ExitStack() as stack:
        # The folder comes first, so that a refusal does not wait for the imports.
        folder = out and stack.enter_context(output_folder(out, inputs=_input_paths(args)))

        from ..parallel._checkpoint import checkpoint
        from ..parallel._progress import progress

        if out:
            stack.enter_context(checkpoint(checkpoint_folder(out), only_slow=True))
        if not args.quiet:
            stack.enter_context(progress())
            stack.enter_context(_compile_notice())
        if args.scheduler:
            stack.enter_context(_cluster(args.scheduler))
        yield folder


def _input_paths(args: argparse.Namespace) -> list[Path]:
    values = [value for name, value in vars(args).items() if name != "out"]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [item for item in items if isinstance(item, Path)]


@contextmanager
def _compile_notice() -> Iterator[None]:
    from .._jit import on_first_compile

    def say(cached: bool) -> None:
        outlook = (
            "Later runs reuse the result and start faster."
            if cached
            else "No cache folder is writable; set NUMBA_CACHE_DIR to compile only once."
        )
        print(f"Compiling for this machine. {outlook}", file=sys.stderr)

    with on_first_compile(say):
        yield


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    from joblib import parallel_config

    distributed = require("distributed", "--scheduler", "'dask[distributed]'")
    # The client logs tracebacks for failures that the command reports in one line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r}. Start one with `dask scheduler`, and give "
            "the address that it prints, as tcp://HOST:PORT."
        ) from error
    with client, parallel_config(backend="dask"):
        yield


def emit(args: argparse.Namespace, text: str, data: Any) -> None:
    """Print the readable summary, or ``data`` as JSON under --json."""
    from .._records import to_json

    if getattr(args, "out", None):
        text += f"\n\nResults are in {args.out}; open {args.out / 'report.html'}"
    elif hasattr(args, "out"):
        text += "\n\nAdd --out DIR for a report and the full results."
    print(to_json(data) if args.json else printable(text))
