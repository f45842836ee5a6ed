"""Several files or sheets to one panel, and their schemas to one."""

import os
import re
from collections.abc import Hashable
from dataclasses import asdict, replace
from itertools import islice, pairwise, takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from .._errors import InputError, listing
from .._types import Floats
from ..data._collection import check_cells
from ..data._convert import SINGLE_CHANNEL
from ..data._notes import Note
from ..data._panel import Panel
from ..data._schema import Names, Schema, option
from ..data._sensors import is_recording
from ..data._stored import Stored, held_like, on_disk, views_of
from ._channels import share_channels
from ._part import Notes, Part
from .table._apply import gridded
from .table._names import split_names
from .table._stack import PERIOD

_EDGES = re.compile(r"^[\W_]+|[\W_]+$|[\W_]*part[-_ ]?\d+$")
Pieces = list[tuple[Part, int]]


def combine(parts: list[Part], channels: Names, as_signal: bool) -> tuple[Panel, list[Path]]:
    """One panel with its schema, and the file that each of its series came from.

    ``as_signal`` says that it will be cut or filtered, as one recording would be.
    """
    own, notes = [asdict(part.schema) for part in parts], Notes()
    schema = Schema(**{key: v for key, v in own[0].items() if all(v == each[key] for each in own)})
    _name_parts(parts)
    periods = schema.layout == "auto" and _name_without_periods(parts)
    alone = len({part.name for part in parts}) == 1
    spread = schema.layout != "one-series" and (alone or schema.layout != "auto" or schema.split)
    recordings = all(_is_recording(part, as_signal) for part in parts)
    if schema.layout == "auto" and not schema.split and recordings:
        spread = False
    if schema.layout == "auto" and all(part.loose for part in parts) and not (periods or spread):
        schema = replace(schema, layout="one-series")
    elif schema.layout == "auto" and schema.series_column:
        schema = replace(schema, layout="long")
    for part in parts:
        if part.loose and spread:
            part.panel, part.loose = _by_column(part), False
        elif len(part.panel) == 1 and (part.panel.names == [""] or not (alone or spread)):
            part.panel = _named(part.panel, [part.name])
    if len(parts) == 1 and not parts[0].bad:
        return replace(parts[0].panel, schema=schema), [parts[0].file] * len(parts[0].panel)
    share_channels(parts, channels, notes)
    panel, files = _stacked(parts, schema.duplicates, notes)
    if len(panel) == len(parts) > 1:
        notes.add("layout", f"Read {len(parts)} files or sheets as one series each.")
    sources: dict[Note, list[str]] = {}
    for part in parts:
        for note in (note for note in part.panel.notes if note.code != "start"):
            sources.setdefault(note, []).append(part.title)
    for note, titles in sources.items():
        notes.add(note.code, note if len(titles) == len(parts) else f"{listing(titles, 3)}: {note}")
    return replace(panel, notes=tuple(notes), schema=schema), files


def _is_recording(part: Part, as_signal: bool) -> bool:
    """Whether a bare table's columns are sensors, or share labels that vary over time."""
    sensors = as_signal and is_recording(part.panel.channels)
    return part.loose and (part.panel.events is not None or sensors)


def _named(panel: Panel, names: list[Hashable]) -> Panel:
    labels, groups = (
        None if s is None else s.set_axis(names) for s in (panel.labels, panel.groups)
    )
    if (events := panel.events) is not None:
        events = events.assign(series=events["series"].map(dict(zip(panel, names, strict=True))))
    return replace(panel, names=names, labels=labels, groups=groups, events=events)


def _by_column(part: Part) -> Panel:
    """A loose table as one series per column, or per first part of the columns' names."""
    names, auto = [str(name) for name in part.panel.channels], part.schema.layout == "auto"
    if part.pairs or not (names[1:] or part.schema.split):
        return gridded(part.panel, part.pairs or [(names[0], SINGLE_CHANNEL)])
    if (part.schema.split or auto) and (pairs := split_names(names, part.schema.split)):
        said = f"Split {names[0]!r} and the like into series and channel (--layout wide does not)."
    else:
        pairs = [(name, SINGLE_CHANNEL) for name in names]
        said = f"Read {len(names)} columns as one series each (see --layout one-series)."
    return gridded(part.panel, pairs).noting(Note("layout", said))


def _name_parts(parts: list[Part]) -> None:
    """Name each part after its sheet or file, with as much of the path as tells them apart."""
    # Not commonpath, which raises if the files are on two drives.
    paths = [part.file.absolute().parts for part in parts]
    root = len(os.path.commonprefix([path[:-1] for path in paths]))  # noqa: RUF071
    stems = [Path(*path[root:]) for path in paths]
    for shown in ([stem.with_suffix("") for stem in stems if stem.name], stems):
        if len({part.name for part in parts}) < len(parts):
            for part, path in zip(parts, shown, strict=False):
                part.name = (path / (part.sheet or "")).as_posix()


def _name_without_periods(parts: list[Part]) -> bool:
    """Give one name to files such as ``IBM-2023`` and ``IBM-2024``, so that they are joined.

    Recordings are named by date too, but they neither run on nor run beside one another.
    """
    if len(parts) < 2 or not all(part.panel.time(0).dtype.kind == "M" for part in parts):
        return False
    names = [_EDGES.sub("", PERIOD.sub("", part.name)) for part in parts]
    times = [(name, part.panel.time(0)) for name, part in zip(names, parts, strict=True)]
    times.sort(key=lambda each: (each[0], each[1][0]))
    pairs = [(a, b) for (name, a), (other, b) in pairwise(times) if name == other]
    if not pairs or any(b[0] <= a[len(a) // 2] for a, b in pairs):
        return False
    beside = len({time[0] for _, time in times}) <= 0.75 * len(parts)
    step = max(np.diff(time.to_numpy()).max(initial=0) for _, time in times)
    joins = beside or np.median([(b[0] - a[-1]).to_numpy() for a, b in pairs]) <= 2 * step
    for part, name in zip(parts, names if joins else [], strict=False):
        part.name = name or part.file.absolute().parent.name
    return bool(joins)


def _stacked(parts: list[Part], duplicates: str, notes: Notes) -> tuple[Panel, list[Path]]:
    """All the series. A name that recurs continues in time if it can, else gets a prefix."""
    kinds = {p.panel.times and p.panel.times[0].dtype.kind.replace("i", "f") for p in parts}
    undated = [part.title for part in parts if not part.panel.shared_time]
    if len(kinds) > 1 and 0 < len(undated) < len(parts):
        remedy = f"Leave it out, or name its dates with {option('time_column')}"
        raise InputError(f"{listing(undated)} has no dates, but the others do. {remedy}.")
    if len(kinds) > 1:
        notes.add("time", "The files have different kinds of time, so rows count by position.")
    timed = len(kinds) == 1 and None not in kinds
    names = [name for part in parts for name in part.panel.names]
    if len(set(names)) < len(names):
        if timed and not undated and (joined := _joined(parts, duplicates, notes)):
            return joined
        notes.add("layout", "Names recur, so each starts with the name of its file or sheet.")
        for part in parts:
            part.panel = _named(part.panel, [f"{part.name}/{name}" for name in part.panel])
    panel = together([part.panel for part in parts])
    files = [part.file for part in parts for _ in part.panel]
    return replace(panel, times=panel.times if timed else None, shared_time=not undated), files


def together(panels: list[Panel]) -> Panel:
    """The series of all the panels, which share their channels, without reading their values."""
    names = [name for panel in panels for name in panel.names]
    views = [view for panel in panels for view in views_of(panel.values)]
    times = [time for panel in panels for time in panel.times or []]
    events = [panel.events for panel in panels if panel.events is not None]

    def known(columns: list[pd.Series | None]) -> pd.Series | None:
        pairs = zip(columns, panels, strict=True)
        cells = [c for own, p in pairs for c in ([None] * len(p) if own is None else own.tolist())]
        return pd.Series(cells, names, object) if any(cells) else None

    return Panel(
        names,
        panels[0].channels,
        held_like(views, *(panel.values for panel in panels)),
        times if len(times) == len(names) else None,
        all(panel.shared_time for panel in panels),
        labels=known([panel.labels for panel in panels]),
        groups=known([panel.groups for panel in panels]),
        events=pd.concat(events, ignore_index=True) if events else None,
    )


def put_away(panels: list[Panel]) -> list[Panel]:
    """The same panels, with the values of those in memory moved to one file on disk."""
    held = [panel for panel in panels if not isinstance(panel.values, Stored)]
    if not held:
        return panels
    views = iter(on_disk([series for panel in held for series in panel.values]))
    moved = {id(p): replace(p, values=Stored(islice(views, len(p)))) for p in held}
    return [moved.get(id(panel), panel) for panel in panels]


def _joined(parts: list[Part], duplicates: str, notes: Notes) -> tuple[Panel, list[Path]] | None:
    """Dated series whose names recur, end to end; None if some run side by side."""
    rows = sum(int(part.panel.lengths.sum()) for part in parts)
    check_cells([rows, len(parts[0].panel.channels)], "Joining the files")
    pieces: dict[Hashable, Pieces] = {}
    for part in parts:
        for i, name in enumerate(part.panel.names):
            pieces.setdefault(name, []).append((part, i))
    joined = [*takewhile(bool, (_end_to_end(*each, duplicates) for each in pieces.items()))]
    if len(joined) < len(pieces):
        return None
    notes.add("joined", "Joined series end to end (--layout one-series keeps each file apart).")
    values, times = zip(*filter(None, joined), strict=True)
    if dropped := rows - sum(map(len, times)):
        notes.add("repeats", f"Dropped {dropped:,} repeated rows, keeping the {duplicates}.")
    firsts = [own[0] for own in pieces.values()]
    labels = _known([(part.panel.labels, i) for part, i in firsts], list(pieces))
    groups = _known([(part.panel.groups, i) for part, i in firsts], list(pieces))
    events = [part.panel.events for part in parts if part.panel.events is not None]
    panel = Panel([*pieces], parts[0].panel.channels, [*values], [*times], True, labels)
    panel = replace(panel, events=pd.concat(events, ignore_index=True) if events else None)
    return replace(panel, groups=groups), [part.file for part, _ in firsts]


def _known(places: list[tuple[pd.Series | None, int]], names: list[Hashable]) -> pd.Series | None:
    known = [None if values is None else values.iloc[i] for values, i in places]
    return pd.Series(known, names, object) if any(known) else None


def _end_to_end(name: Hashable, own: Pieces, duplicates: str) -> tuple[Floats, pd.Index] | None:
    """One series from its pieces, or None if they run side by side."""
    values, times = zip(*((p.panel.values[i], p.panel.time(i)) for p, i in own), strict=True)
    if len(own) == 1:
        return values[0], times[0]
    every = times[0].append(list(times[1:]))
    kept = np.flatnonzero(~every.duplicated("last" if duplicates == "last" else "first"))
    if (repeated := len(every) - len(kept)) and duplicates == "error":
        if 2 * repeated > min(map(len, times)):
            return None
        raise InputError(
            f"Series {name!r} has {repeated} times in several of {listing(p.title for p, _ in own)}"
            f". Keep one of each with {option('duplicates', 'last')}."
        )
    order = kept[every[kept].argsort()]
    return np.ascontiguousarray(np.hstack(values)[:, order]), every[order]
