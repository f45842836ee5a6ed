"""Known labels from a side file, a mapping or the names of folders."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from .._errors import InputError, listing
from ..data._notes import Note
from ..data._panel import Panel
from ._files import blaming, opened
from ._part import Notes
from .formats._text import find_encoding
from .formats._workbook import sheets
from .table._hints import named
from .table._table import clean


def with_labels(panel: Panel, labels: Any, files: list[Path], column: str | None) -> Panel:
    """Attach ``labels``. Without any, files that are sorted into folders take their names."""
    folders = [file.absolute().parent.name for file in files]
    sorted_by_class = panel.labels is None and 1 < len(set(folders)) < len(set(files))
    names = [str(name) for name in panel.names]
    if (isinstance(labels, str) and labels == "folders") or (labels is None and sorted_by_class):
        known, source = dict(zip(names, folders, strict=True)), "the names of the folders"
    elif labels is None:
        return panel
    elif isinstance(labels, Mapping | pd.Series):
        known, source = {str(name): label for name, label in labels.items()}, "given"
    elif isinstance(labels, str | Path):
        known, source = _side_file(Path(labels), set(names), column), f"from {Path(labels).name}"
    else:
        raise InputError("labels must be a file, a mapping from series to label, or 'folders'.")
    lacking = [name for name in names if name not in known]
    if len(lacking) == len(names):
        raise InputError(f"The labels {source} name none of the series ({listing(names)}).")
    found = pd.Series([known.get(name) for name in names], index=panel.names, dtype=object)
    rest = f"; there is none for {listing(lacking)}" if lacking else ""
    return replace(panel, labels=found).noting(Note("labels", f"Known labels are {source}{rest}."))


def _side_file(path: Path, names: set[str], column: str | None) -> dict[str, str]:
    """The column that holds the most series names is the key; the label is beside it."""
    with opened([path], Notes()) as (file, *_), blaming(path):
        if file.format == "workbook":
            frame = pd.DataFrame(next(sheets(file.path, None, Notes()))[1])
        else:
            text = {"dtype": str, "na_filter": False, "encoding": find_encoding(file.path)}
            frame = pd.read_csv(file.path, sep=None, engine="python", header=None, **text)
        columns = [[clean(cell) for cell in cells] for _, cells in frame.items()]
        keyed = [[c if c in names else Path(c).stem for c in cells] for cells in columns]
        key = max(range(len(columns)), key=lambda j: len(names.intersection(keyed[j])))
        others = columns[:key] + columns[key + 1 :]
        if column is not None:
            others = [cells for cells in others if cells[0].casefold() == column.casefold()]
        elif len(others) > 1:
            others = [cells for cells in others if named(cells[0], "label")]
        if len(others) != 1:
            heads = listing(cells[0] for cells in columns)
            raise InputError(f"Which of {heads} holds the labels? Choose with --label-column.")
        known: dict[str, str] = {}
        for name, label in zip(keyed[key], others[0], strict=True):
            if name in names and label and known.setdefault(name, label) != label:
                raise InputError(f"Series {name!r} has two labels. Keep one.")
        return known
