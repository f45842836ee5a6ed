"""Labels and groups from a side file, a mapping, the names of folders or a pattern in names."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from .._errors import InputError, listing
from ..data._groups import per_series, with_groups
from ..data._notes import Note
from ..data._panel import Panel
from ._files import FORMATS, blaming, opened
from ._part import Notes
from .formats._text import find_encoding
from .formats._workbook import sheets
from .table._hints import named
from .table._table import clean

_SUBJECT, _TASK = r"(?<![^/_])(sub-[^\W_]+)(?=_)", r"_task-([^\W_]+)"
_ROLES = {"label": "label", "group": "series"}


def side_file(given: Any) -> Path | None:
    """The file that ``labels`` or ``groups`` names, if it names one."""
    if isinstance(given, str):
        named_like = Path(given).suffix.lower() in FORMATS and "(" not in given
        return Path(given) if named_like or Path(given).is_file() else None
    return given if isinstance(given, Path) else None


def with_subjects(panel: Panel, groups: Any, files: list[Path], column: str | None) -> Panel:
    """Attach ``groups``. Without any, files that are named as in BIDS give their subjects."""
    if groups is None and panel.groups is None and all(re.match(_SUBJECT, f.name) for f in files):
        groups = _SUBJECT
    if groups is None:
        return with_groups(panel, panel.groups)
    found, source = _known(panel, groups, files, column, "group")
    panel = with_groups(panel, found)
    return panel.noting(Note("groups", f"The {found.nunique()} groups are {source}."))


def with_labels(panel: Panel, labels: Any, files: list[Path], column: str | None) -> Panel:
    """Attach ``labels``. Without any, files take the name of their BIDS task or their folder."""
    if labels is None and panel.labels is None:
        folders = _folders(files)
        tasks = {found and found[1] for found in (re.search(_TASK, f.name) for f in set(files))}
        subjects = panel.groups is not None and [*map(str, panel.groups)] == folders
        if len(tasks) > 1 and None not in tasks:
            labels = _TASK
        elif 1 < len(set(folders)) < len(set(files)) and not subjects:
            labels = "folders"
    if labels is None:
        return panel
    found, source = _known(panel, labels, files, column, "label")
    rest = f"; there is none for {listing(found.index[found.isna()])}" if found.hasnans else ""
    return replace(panel, labels=found).noting(Note("labels", f"Known labels are {source}{rest}."))


def _folders(files: list[Path]) -> list[str]:
    names = {file: file.absolute().parent.name for file in set(files)}
    return [names[file] for file in files]


def _known(
    panel: Panel, given: Any, files: list[Path], column: str | None, what: str
) -> tuple[pd.Series, str]:
    """A label or a group for each series, and where they are from."""
    source = "given"
    if path := side_file(given):
        names = {*map(str, panel.names), *map(str, () if panel.groups is None else panel.groups)}
        given, source = _side_file(path, names, column, what), f"from {path.name}"
    elif isinstance(given, str) and given == "folders":
        given, source = _folders(files), "the names of the folders"
    elif isinstance(given, str):
        source = "in the BIDS names" if given in (_SUBJECT, _TASK) else f"what {given} matches"
        given = _matched(given, panel, files, what)
    return per_series(panel, given, f"{what}s"), source


def _matched(pattern: str, panel: Panel, files: list[Path], what: str) -> list[str | None]:
    """What a regular expression, or its first bracket, finds in each name or else in its path."""
    remedy = f"{what}s is a file, 'folders', or a pattern such as 'S(\\d+)'"
    try:
        search = re.compile(pattern).search
    except re.error as error:
        raise InputError(f"{remedy}; {pattern!r} is no regular expression: {error}.") from error
    pairs = zip(panel.names, files, strict=True)
    found = [search(str(name)) or search(file.as_posix()) for name, file in pairs]
    if not any(found):
        raise InputError(f"{remedy}; {pattern!r} matches none of {listing(panel.names, 4)}.")
    return [each and each[min(each.re.groups, 1)] for each in found]


def _side_file(path: Path, names: set[str], column: str | None, what: str) -> dict[str, str]:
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
            others = [cells for cells in others if named(cells[0], _ROLES[what])]
        if len(others) != 1:
            heads = listing(cells[0] for cells in columns)
            raise InputError(f"Which of {heads} holds the {what}s? Choose with --{what}-column.")
        known: dict[str, str] = {}
        for name, label in zip(keyed[key], others[0], strict=True):
            if name in names and label and known.setdefault(name, label) != label:
                raise InputError(f"Series {name!r} has two {what}s. Keep one.")
        return known
