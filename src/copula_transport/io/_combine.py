"""Several files or sheets to one panel, with channels matched by name."""

import os
from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from .._errors import InputError, listing
from .._types import Floats
from ..data._collection import check_cells
from ..data._notes import Note
from ..data._panel import Panel
from ._channels import share_channels
from ._options import Options, option
from ._part import Part
from .table._wide import by_column


def combine(parts: list[Part], options: Options) -> tuple[Panel, list[Path]]:
    """One panel, and the file that each of its series came from."""
    _name_parts(parts)
    alone = len(parts) == 1
    spread = options.layout != "one-series" and (alone or options.layout != "auto" or options.split)
    notes = []
    for part in parts:
        if part.loose and spread:
            part.panel, part.loose = by_column(part, options), False
        elif len(part.panel) == 1 and (part.panel.names == [""] or (not alone and not spread)):
            labels = None if part.panel.labels is None else part.panel.labels.set_axis([part.name])
            part.panel = replace(part.panel, names=[part.name], labels=labels)
    if alone:
        return parts[0].panel, [parts[0].file] * len(parts[0].panel)
    if all(len(part.panel) == 1 for part in parts):
        unit = "sheets" if all(part.sheet for part in parts) else "files"
        notes.append(Note("layout", f"Read {len(parts)} {unit} as one series each."))
        if all(part.loose and part.panel.shared_time for part in parts) and _consecutive(parts):
            notes.append(
                Note(
                    "layout",
                    "Their periods do not overlap; --layout wide joins each column in time.",
                )
            )
    check_cells([sum(v.size for part in parts for v in part.panel.values)], "Reading the files")
    notes += share_channels(parts, options)
    panel, files = _stacked(parts, options, notes)
    return replace(panel, notes=(*notes, *_merged_notes(parts))), files


def _consecutive(parts: list[Part]) -> bool:
    spans = sorted((part.panel.time(0)[0], part.panel.time(0)[-1]) for part in parts)
    return all(before[1] < after[0] for before, after in pairwise(spans))


def _name_parts(parts: list[Part]) -> None:
    """Name each part after its sheet or file, with as much of the path as tells them apart."""
    if len({part.name for part in parts}) == len(parts):
        return
    root = os.path.commonpath([part.file.absolute().parent for part in parts])
    stems = [part.file.absolute().relative_to(root) for part in parts]
    for shown in ([stem.with_suffix("") for stem in stems], stems):
        names = [
            (path / (part.sheet or "")).as_posix() for part, path in zip(parts, shown, strict=True)
        ]
        if len(set(names)) == len(names):
            break
    for part, name in zip(parts, names, strict=True):
        part.name = name


def _stacked(parts: list[Part], options: Options, notes: list[Note]) -> tuple[Panel, list[Path]]:
    """All the series. A name that recurs continues in time if it can, else gets a prefix."""
    timed = [part.panel.times is not None for part in parts]
    kinds = {t.dtype.kind.replace("i", "f") for p in parts for t in (p.panel.times or [])[:1]}
    if (not all(timed) and any(timed)) or len(kinds) > 1:
        odd = [part.title for part in parts if not part.panel.shared_time]
        if any(part.panel.shared_time for part in parts) and odd:
            raise InputError(
                f"{listing(odd)} has no dates, but the others do. Leave it out, or name its "
                f"dates with {option('time_column')}."
            )
        notes.append(
            Note("layout", "The files have different kinds of time, so rows count by position.")
        )
    with_times = all(timed) and len(kinds) == 1
    shared = all(part.panel.shared_time for part in parts)
    recurs = max(Counter(name for part in parts for name in part.panel.names).values()) > 1
    pieces: dict[Hashable, list[tuple[Part, int]]] = {}
    for part in parts:
        for i, name in enumerate(part.panel.names):
            pieces.setdefault(name, []).append((part, i))
    if recurs and not (shared and with_times and _continues(pieces, options)):
        notes.append(
            Note("layout", "Names recur, so each starts with the name of its file or sheet.")
        )
        pieces = {
            f"{p.name}/{name}": [(p, i)] for p in parts for i, name in enumerate(p.panel.names)
        }
    elif recurs:
        notes.append(
            Note("joined", "Series that recur in several files or sheets were joined end to end.")
        )
    joined = [_end_to_end(own, options) for own in pieces.values()]
    rows = sum(int(part.panel.lengths.sum()) for part in parts)
    if dropped := rows - sum(len(times) for _, times in joined):
        notes.append(
            Note(
                "repeats",
                f"Dropped {dropped:,} repeated rows, keeping the {options.duplicates} of each.",
            )
        )
    labels = {
        name: part.panel.labels.iloc[i]
        for name, ((part, i), *_) in pieces.items()
        if part.panel.labels is not None
    }
    panel = Panel(
        list(pieces),
        parts[0].panel.channels,
        [values for values, _ in joined],
        [times for _, times in joined] if with_times else None,
        shared,
        pd.Series(labels, dtype=object).reindex(list(pieces)) if labels else None,
    )
    return panel, [own[0][0].file for own in pieces.values()]


def _continues(pieces: dict[Hashable, list[tuple[Part, int]]], options: Options) -> bool:
    """Whether recurring names are one series cut in time. Mere overlaps need a decision."""
    for name, own in pieces.items():
        times = [part.panel.time(i) for part, i in own]
        repeated = int(times[0].append(times[1:]).duplicated().sum())
        if repeated and options.duplicates == "error":
            if 2 * repeated > min(map(len, times)):
                return False
            raise InputError(
                f"Series {name!r} has {repeated} times in more than one of "
                f"{listing(part.title for part, _ in own)}. Keep one of each with "
                f"{option('duplicates', 'last')}."
            )
    return True


def _end_to_end(own: list[tuple[Part, int]], options: Options) -> tuple[Floats, pd.Index]:
    values = [part.panel.values[i] for part, i in own]
    times = [part.panel.time(i) for part, i in own]
    if len(own) == 1:
        return values[0], times[0]
    every = times[0].append(times[1:])
    kept = np.flatnonzero(~every.duplicated("last" if options.duplicates == "last" else "first"))
    order = kept[every[kept].argsort()]
    return np.ascontiguousarray(np.hstack(values)[:, order]), every[order]


def _merged_notes(parts: list[Part]) -> list[Note]:
    """Each note once, with its sources unless it holds for all."""
    sources: dict[Note, list[str]] = {}
    for part in parts:
        for note in part.panel.notes:
            sources.setdefault(note, []).append(part.title)
    return [
        note if len(titles) == len(parts) else Note(note.code, f"{listing(titles, 3)}: {note}")
        for note, titles in sources.items()
        if note.code != "start"
    ]
