"""The reading options that every command shares. Each is a keyword of `read`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..data._panel import Panel


def _limit(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


_FLAG: dict[str, Any] = {"action": "store_const", "const": True}
_SEVERAL: dict[str, Any] = {"action": "append", "metavar": "NAME"}
_GROUPS: dict[str, dict[str, tuple[str, dict[str, Any]]]] = {
    "choosing and preparing the series": {
        "series": ("keep these series; repeat it, or use commas or a pattern like 'US*'", _SEVERAL),
        "exclude": ("leave out these series, likewise", _SEVERAL),
        "channels": ("keep these channels, likewise", _SEVERAL),
        "start": ("first date (2020-01-31), time (10s) or row to keep", {"metavar": "TIME"}),
        "end": ("last date, time or row to keep", {"metavar": "TIME"}),
        "last": ("keep only so many of the newest rows", {"type": int, "metavar": "ROWS"}),
        "resample": (
            "daily, weekly, monthly, quarterly, yearly, a duration like 5min, or a rate like 100Hz",
            {"metavar": "PERIOD"},
        ),
        "aggregate": (
            "what --resample keeps of each period (default: auto; signals are filtered, and prices "
            "keep their last value)",
            {"choices": ("auto", "filter", "last", "mean", "sum")},
        ),
        "window": (
            "cut the series into windows: a number of rows, or a duration like 10s or 6M",
            {"metavar": "LENGTH"},
        ),
        "step": ("distance between windows (default: their length)", {"metavar": "LENGTH"}),
        "labels": (
            "known labels: a file of series names and labels, the word 'folders', or a pattern",
            {"metavar": "FILE"},
        ),
        "groups": (
            "each series' subject: a column, a file, the word 'folders', or a pattern in the "
            "names, like 'S(\\d+)' (default: from BIDS names)",
            {"metavar": "SOURCE"},
        ),
    },
    "signals": {
        "orient": ("make three-axis sensors free of their orientation", _FLAG),
        "band": (
            "keep these frequencies: 1-40, 1- (above 1 Hz), delta, theta, alpha, beta or gamma",
            {"metavar": "HZ"},
        ),
        "envelope": ("follow each channel's amplitude, after --band", _FLAG),
        "epochs": (
            "cut around each event, as in --epochs=-0.2s,0.8s; 'spans' takes its own length",
            {"metavar": "START,END"},
        ),
        "events": ("the events to cut epochs at (default: all)", _SEVERAL),
        "reject": (
            "leave out windows in which a channel's range passes this limit, or 'auto'",
            {"type": _limit, "metavar": "LIMIT"},
        ),
    },
    "reading files (inferred unless given; `inspect` shows what was inferred)": {
        "schema": (
            "read as `inspect --save-schema` wrote in this file; other options override it",
            {"metavar": "FILE"},
        ),
        "layout": (
            "wide: each column is a series; one-series: the columns are the channels of one; "
            "rows: each row is a series",
            {"choices": ("auto", "long", "wide", "one-series", "rows")},
        ),
        "time_column": ("the column of dates or times, or 'none'", {"metavar": "NAME"}),
        "series_column": ("in a long table, the column that names the series", _SEVERAL),
        "channel_column": ("in a long table, the column that names the channel", _SEVERAL),
        "value_column": ("the columns of values to read", _SEVERAL),
        "label_column": ("the column of known labels, or 'none'", {"metavar": "NAME"}),
        "group_column": ("the column of subjects", {"metavar": "NAME"}),
        "skip_column": ("columns to leave out", _SEVERAL),
        "split": ("what joins series and channel in names like IBM_5Y", {"metavar": "TEXT"}),
        "sheet": ("the sheets of a workbook to read", _SEVERAL),
        "header_row": ("the row of column names, from 1; 0 if none", {"type": int, "metavar": "N"}),
        "separator": ("the field separator: one character, or 'tab'", {"metavar": "CHAR"}),
        "encoding": ("the text encoding, such as cp1250", {"metavar": "NAME"}),
        "decimal": ("the decimal mark: '.' or ','", {"metavar": "CHAR"}),
        "date_order": ("the order of day, month and year", {"choices": ("dmy", "mdy", "ymd")}),
        "date_format": ("a strptime format, such as %%d%%b%%Y", {"metavar": "FORMAT"}),
        "missing": (
            "another mark for a missing value, such as -999",
            {"action": "append", "metavar": "MARK"},
        ),
        "duplicates": (
            "which of several rows for one time to keep (default: error)",
            {"choices": ("error", "first", "last")},
        ),
        "rate": (
            "the sampling rate of rows without times; in EDF and BDF, the one to read",
            {"type": float, "metavar": "HZ"},
        ),
        "as_written": (
            "keep numbers that look like missing codes, wrong signs, totals or a matrix",
            _FLAG,
        ),
    },
}


def add_input_options(parser: ArgumentParser) -> None:
    """Add the paths, and every option of reading and preparation."""
    parser.add_argument(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="files or folders: CSV, Excel, Parquet, .npy, .npz, .ts, EDF, BDF, .vhdr, .fif, .set",
    )
    for title, options in _GROUPS.items():
        group = parser.add_argument_group(title)
        for name, (text, settings) in options.items():
            group.add_argument("--" + name.replace("_", "-"), help=text, **settings)


def add_given_option(add: Callable[..., Any], words: str = "'market'") -> None:
    """Add --given to a group."""
    add(
        "--given",
        action="append",
        metavar="WHAT",
        help=f"hold fixed: {words}, series by name (separated by commas), or a file of factors",
    )


def load_given(args: Namespace, panel: "Panel") -> Any:
    """The value of ``given`` that --given stands for."""
    from ..io._read import read

    items, known = args.given or [], {"market", "others", *map(str, panel.names + panel.channels)}
    if items and all(item not in known and Path(item).exists() for item in items):
        return read([*map(Path, items)], resample=args.resample)
    names = (name for item in items for name in ([item] if item in known else item.split(",")))
    return [name.strip() for name in names] or None


def input_settings(args: Namespace) -> dict[str, Any]:
    """The reading options that were given, as keywords of `read`."""
    given = {name: getattr(args, name) for options in _GROUPS.values() for name in options}
    return {name: value for name, value in given.items() if value is not None}


def load_panel(args: Namespace) -> "Panel":
    """Read the input that the options describe."""
    from ..io._read import read

    return read(args.paths, **input_settings(args))
