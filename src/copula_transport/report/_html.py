"""What both pages share: the table, the account of the data, the command and the template."""

import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from .. import __version__
from .._atomic import atomic_write
from ..data._panel import Panel
from ..data._times import distinct_times
from ._style import DIVERGING, colour, shortened

# These change how a run is carried out, never its result.
_INCIDENTAL = ("command", "paths", "out", "jobs", "scheduler", "json", "quiet")
_COMMA_SEPARATED = ("views", "targets", "forget")
_NEGATED = ("stability",)
_COLUMN_CHARACTERS = 4_000_000


def column(title: str, values: Any, style: str = "text") -> dict[str, Any]:
    """A column of the searchable table. Texts are stored once, and cut only if vast in all.

    The styles are "text", "cluster", "count", "fixed" (three decimals) and "p" (a p-value).
    """
    if style == "text":
        codes, words = pd.factorize(pd.Series(values, dtype=object))
        texts = [str(word) for word in words]
        if sum(map(len, texts)) > _COLUMN_CHARACTERS:
            texts = [shortened(text, max(_COLUMN_CHARACTERS // len(texts), 12)) for text in texts]
        return {"title": title, "style": style, "words": texts, "values": codes.tolist()}
    numbers = np.asarray(values, float)
    if style == "p":
        cells = [float(f"{number:.2g}") for number in numbers.tolist()]
    elif style == "fixed":
        cells = numbers.round(3).tolist()
    else:
        cells = np.nan_to_num(numbers).astype(int).tolist()
    known = [None if cell != cell else cell for cell in cells]
    return {"title": title, "style": style, "values": known}


def command_line(command: str, settings: Mapping[str, Any]) -> str:
    """The command that gives these settings, quoted for a POSIX shell."""
    paths = [str(path) for path in settings.get("paths", ())]
    words = ["copula-transport", command, *("./" * p.startswith("-") + p for p in paths)]
    for name, value in settings.items():
        if name in _NEGATED and value is False:
            words.append(f"--no-{name}")
        if name in _INCIDENTAL or value is None or value is False:
            continue
        flag = f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"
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


def write_page(
    path: str | os.PathLike[str],
    command: str,
    panel: Panel,
    notes: Sequence[str],
    settings: Mapping[str, Any],
    content: Mapping[str, Any],
) -> None:
    """Fill the template of a command with its ``content``, and write it."""
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {
        "separators": (",", ":"),
        "ensure_ascii": False,
        "allow_nan": False,
    }
    templates.filters |= {"thousands": "{:,}".format, "percent": lambda share: f"{share:.3%}"}
    templates.filters["shortened"] = shortened
    templates.globals |= {"colour": colour, "diverging": ", ".join(DIVERGING)}
    page = templates.get_template(f"{command}.html").render(
        version=__version__,
        sources=[Path(source).name or str(source) for source in settings.get("paths", ())],
        extent=_extent(panel),
        notes=notes,
        left_out=list(panel.left_out.items()),
        command=command_line(command, settings),
        **content,
    )
    with atomic_write(path) as partial:
        partial.write_text(page, encoding="utf-8", errors="backslashreplace")
