"""Result files: CSV that is safe to open in a spreadsheet, and strict JSON."""

import csv
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from .. import __version__
from .._atomic import atomic_write
from .._records import to_json
from ..data._panel import Panel

RUN_FORMAT_VERSION = 1

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def as_text(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would evaluate."""
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def _text_labels(labels: pd.Index) -> pd.Index:
    names = [as_text(name) for name in labels.names]
    if isinstance(labels, pd.MultiIndex):
        levels = [labels.get_level_values(level).map(as_text) for level in range(labels.nlevels)]
        return pd.MultiIndex.from_arrays(levels, names=names)
    return labels.map(as_text).set_names(names)


def write_csv(frame: pd.DataFrame, path: str | os.PathLike[str], *, index: bool = False) -> None:
    """Write UTF-8 CSV in which floats round-trip and no cell, header or index is a formula."""
    frame = frame.copy(deep=False)
    frame.columns = _text_labels(frame.columns)
    if index:
        frame.index = _text_labels(frame.index)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind in "OU":
            cells = [as_text(cell) for cell in frame.iloc[:, position]]
            frame.isetitem(position, pd.Series(cells, dtype=object).to_numpy())
    is_matrix = set(frame.dtypes) == {np.dtype(float)} and frame.columns.nlevels == 1
    with atomic_write(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        # Rows end in CRLF, as in RFC 4180: only then is a name holding either character quoted.
        if is_matrix and index and frame.index.dtype.kind in "OUi" and frame.index.nlevels == 1:
            _write_matrix(frame, file)
        else:
            frame.to_csv(file, index=index, lineterminator="\r\n")


def _write_matrix(frame: pd.DataFrame, file: TextIO) -> None:
    """Write what ``to_csv`` would, without examining each number for quoting."""
    frame.iloc[:0].to_csv(file, lineterminator="\r\n")
    for name, row in zip(frame.index, frame.to_numpy(), strict=True):
        label = csv.writer(_Echo()).writerow([name, ""]).removesuffix("\r\n")
        file.write(f"{label}{','.join(map(repr, row.tolist())).replace('nan', '')}\r\n")


class _Echo:
    """Makes ``writerow`` return its line."""

    def write(self, line: str) -> str:
        return line


def with_known(table: pd.DataFrame, panel: Panel) -> pd.DataFrame:
    """A table by series as plain columns, with each one's known label and origin."""
    if panel.labels is not None:
        table = table.assign(label=panel.labels.reindex(table.index))
    return (table if panel.origins is None else table.join(panel.origins)).reset_index()


def portable(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Settings without absolute paths, which would tell a reader about the writer's machine."""
    return {name: _relative(value) for name, value in settings.items()}


def _relative(value: Any) -> Any:
    if isinstance(value, list):
        return [_relative(item) for item in value]
    if not isinstance(value, str | Path) or not (path := Path(value)).is_absolute():
        return value
    if isinstance(value, str) and not (path.name and os.path.exists(value)):  # noqa: PTH110
        return value  # A pattern or a separator, which may be too long to ask `Path` about.
    inside = Path.cwd().name and path.is_relative_to(Path.cwd())
    return path.relative_to(Path.cwd()).as_posix() if inside else path.name


def write_run(
    folder: Path, command: str, settings: Mapping[str, Any], panel: Panel, results: Any
) -> dict[str, Any]:
    """Write and return ``run.json``: what was asked, what was read and what was found."""
    record = {
        "format": "copula-transport run",
        "format_version": RUN_FORMAT_VERSION,
        "version": __version__,
        "command": command,
        "settings": portable(settings),
        "data": {
            "n_series": len(panel),
            "channels": panel.channels,
            "shortest": panel.lengths.min(),
            "longest": panel.lengths.max(),
        },
        "notes": panel.notes,
        "coded_notes": [note.to_dict() for note in panel.notes],
        "left_out": panel.left_out,
        "results": results,
    }
    with atomic_write(folder / "run.json") as partial:
        partial.write_text(to_json(record) + "\n", encoding="utf-8")
    return record
