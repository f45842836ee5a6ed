"""The ``.ts`` format of the UEA and UCR archives, aeon and sktime."""

import re
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from ..._errors import InputError
from ..._types import Floats
from ...data._collection import check_cells
from ...data._panel import Panel
from ...data._schema import Schema
from .._part import Notes, Part
from ._text import find_encoding

_PAIR = re.compile(r"\(([^()]*),([^(),]*)\)")


def read_ts(path: Path, schema: Schema) -> Part:
    """Read one recording per line, with its class if the file has classes."""
    with path.open(encoding=schema.encoding or find_encoding(path)) as stream:
        lines = ((n, line.strip()) for n, line in enumerate(stream, 1))
        content = ((n, line) for n, line in lines if line and line[0] not in "#%")
        tags = {}
        for number, line in takewhile(lambda each: each[1].lower() != "@data", content):
            if not line.startswith("@"):
                raise InputError(f"Line {number} comes before @data, but has no @ or # first.")
            tags[line.split()[0][1:].lower()] = line.split()[1:]
        flags = {tag for tag, words in tags.items() if "".join(words[:1]).lower() == "true"}
        classes = " ".join(tags["classlabel"][1:]) if "classlabel" in flags else ""
        declared = tags.get("dimensions", tags.get("dimension", ["1"] * ("univariate" in flags)))
        width = int(declared[0]) if declared and declared[0].isdecimal() else None
        cases, times, labels = [], [], []
        for number, line in content:
            try:
                if flags & {"classlabel", "targetlabel"}:
                    line, label = _split_label(line, classes)
                    labels.append(label)
                elif line.count(":") >= (width or 0):
                    line = line.removesuffix(":")  # aeon writes it before a label that is absent
                line = line.replace("?", "nan")
                values, time = _timed(line) if "timestamps" in flags else (_plain(line), None)
                width = width or len(values)
                if len(values) != width:
                    raise ValueError(f"it has {len(values)} channels, not {width}")
            except ValueError as error:
                reason = str(error).splitlines()[0][:200].rstrip(".")
                raise InputError(f"Line {number} is not a valid case: {reason}.") from error
            cases.append(values)
            times.append(time)
    if not cases:
        raise InputError("It has no cases after a line of @data.")
    names, notes, known = [*map(str, range(len(cases)))], Notes(), None
    notes.add("layout", "Read each line as one recording, named by its position from 0.")
    if "classlabel" in flags:
        notes.add("labels", "Known labels are the file's classes.")
        first: dict[str, str] = {}  # The format ignores letter case.
        known = pd.Series([first.setdefault(y.lower(), y) for y in labels], names, object)
    elif labels:
        notes.add("skipped", "Skipped the regression targets, which are not classes.")
    channels, stamps = [*map(str, range(len(cases[0])))], times if "timestamps" in flags else None
    return Part(Panel([*names], [*channels], cases, stamps, labels=known).noting(*notes), schema)


def _split_label(line: str, classes: str) -> tuple[str, str]:
    line, colon, label = line.rpartition(":")
    if not (label := label.strip()) or not colon or "," in label:
        raise ValueError("it does not end with a label")
    if classes and f" {' '.join(label.split())} ".lower() not in f" {classes} ".lower():
        raise ValueError(f"its label {label!r} is not among those after @classLabel")
    return line, label


def _plain(line: str) -> Floats:
    channels = [part.split(",") if part.strip() else [] for part in line.split(":")]
    check_cells((len(channels), longest := max(map(len, channels))), "Padding its channels")
    return np.array([cells + ["nan"] * (longest - len(cells)) for cells in channels], float)


def _timed(line: str) -> tuple[Floats, pd.Index]:
    # Colons separate channels, except inside the brackets of a (time, value) pair.
    pairs = [_PAIR.findall(part) for part in re.split(r":(?![^()]*\))", line.removesuffix(":"))]
    if _PAIR.sub("", line).strip(" ,:") or not any(pairs):
        raise ValueError("expected pairs such as (time,value)")
    stamps = _stamps([stamp.strip() for own in pairs for stamp, _ in own])
    owners = np.repeat(range(len(pairs)), [*map(len, pairs)])
    cells = pd.Series([float(value) for own in pairs for _, value in own], [owners, stamps])
    if cells.index.has_duplicates or stamps.hasnans:
        raise ValueError("a time is repeated or missing")
    table = cells.unstack().reindex(range(len(pairs)))
    return np.array(table, order="C"), table.columns


def _stamps(texts: list[str]) -> pd.Index:
    if all(re.fullmatch(r"-?\d+(\.\d*)?", text) for text in texts):
        return pd.Index(np.array(texts, dtype=float))
    if re.match(r"\d{4}-", texts[0]):
        return pd.to_datetime(texts, format="ISO8601", utc=True).tz_localize(None)
    return pd.to_timedelta(texts)
