"""What all pages share: the findings, the account of the data, the command and the template."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from .. import __version__
from .._atomic import atomic_write
from ..data._panel import Panel
from ..data._summary import Summary
from ..data._times import distinct_times
from ._files import portable
from ._style import COLOURS, DIVERGING, colour, shortened

# These change how a run is carried out, never its result.
_INCIDENTAL = ("command", "model", "paths", "out", "jobs", "scheduler", "json", "quiet")
_COMMA_SEPARATED = ("views", "targets", "forget")
_AUTOMATIC = ("by", "k", "clusters", "transform", "method", "algorithm")
_NEGATED = ("stability",)
_RENAMED = {"regime_window": "window", "regime_step": "step", "split_at": "split"}


def command_line(command: str, settings: Mapping[str, Any]) -> str:
    """The command that gives these settings, quoted for a POSIX shell."""
    settings = portable(settings)
    paths = [str(path) for path in (settings.get("model"), *settings.get("paths", ())) if path]
    renamed = {**_RENAMED, "split": "name_split"} if command == "regimes" else {}
    words = ["copula-transport", command, *("./" * p.startswith("-") + p for p in paths)]
    for name, value in settings.items():
        if name in _NEGATED and value is False:
            words.append(f"--no-{name}")
        if name in _INCIDENTAL or value is None or value is False:
            continue
        if name in _AUTOMATIC and value == "auto":
            continue
        flag = f"-{name}" if len(name) == 1 else f"--{renamed.get(name, name).replace('_', '-')}"
        items = [str(item) for item in (value if isinstance(value, list | tuple) else [value])]
        for item in [",".join(items)] if name in _COMMA_SEPARATED else items:
            given = [f"{flag}={item}"] if item.startswith("-") else [flag, item]
            words += [flag] if value is True else given
    return shlex.join([*words, "--out", "out"])


def _extent(panel: Panel) -> str:
    """The size and period of the data, in words."""
    shortest, longest, d = panel.lengths.min(), panel.lengths.max(), len(panel.channels)
    parts = [f"{len(panel):,} series", *[f"{d:,} channels"] * (d > 1)]
    parts.append(f"{shortest:,} to " * int(shortest < longest) + f"{longest:,} rows")
    if panel.times and all(isinstance(time, pd.DatetimeIndex) for time in panel.times):
        distinct = distinct_times(panel.times)
        first, last = min(t[0].date() for t in distinct), max(t[-1].date() for t in distinct)
        parts.append(f"{first} to {last}" if first < last else f"{first}")
    return " · ".join(parts)


def _paragraphs(summary: Summary) -> list[tuple[str, list[str]]]:
    """Each line of the summary, with the indented ones that follow it."""
    paragraphs: list[tuple[str, list[str]]] = [("", [])]
    for line in filter(str.strip, summary.lines):
        if line.startswith(" "):
            # The terminal sets an item's parts in columns, which a page would run together.
            paragraphs[-1][1].append(re.sub(" {2,}", " · ", line.strip()).replace(" -> ", " → "))
        else:
            paragraphs.append((line, []))
    return paragraphs


def write_page(
    path: str | os.PathLike[str],
    command: str,
    panel: Panel,
    summary: Summary,
    settings: Mapping[str, Any],
    content: Mapping[str, Any],
) -> None:
    """Fill the template of a command with its ``content``, and write it."""
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        trim_blocks=True,
        optimized=False,  # Each template is rendered once.
    )
    templates.policies["json.dumps_kwargs"] = {
        "separators": (",", ":"),
        "ensure_ascii": False,
        "allow_nan": False,
    }
    templates.filters |= {"thousands": "{:,}".format, "percent": lambda share: f"{share:.3%}"}
    templates.filters["shortened"] = shortened
    templates.globals |= {"colour": colour, "colours": COLOURS, "diverging": ", ".join(DIVERGING)}
    page = templates.get_template(f"{command}.html").render(
        version=__version__,
        sources=[Path(source).name or str(source) for source in settings.get("paths", ())],
        extent=_extent(panel),
        summary=summary,
        paragraphs=_paragraphs(summary),
        command=command_line(command, settings),
        **{"finder": None, "table": None, "findable": "series", **content},
    )
    with atomic_write(path) as partial:
        partial.write_text(page, encoding="utf-8", errors="backslashreplace")
