"""The ``.ts`` format of the UEA and UCR archives, aeon and sktime."""

import re
from collections.abc import Hashable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ..._errors import InputError
from ..._types import Floats
from ...data._collection import check_cells
from ...data._notes import Note
from ...data._panel import Panel
from .._options import Options
from ._text import find_encoding

# Colons separate channels, except inside the brackets of a (time, value) pair.
_TIMED_CHANNEL = re.compile(r"\s*((?:\([^()]*\)\s*,?\s*)*)(?::|$)")
_PAIR = re.compile(r"\(([^()]*),([^(),]*)\)")


def read_ts(path: Path, options: Options) -> Panel:
    """Read one recording per line, with its class if the file has classes."""
    with path.open(encoding=find_encoding(path, options)) as stream:
        lines = ((n, line.strip()) for n, line in enumerate(stream, 1))
        content = ((n, line) for n, line in lines if line and line[0] not in "#%")
        tags = _tags(content)
        flags = {tag for tag, words in tags.items() if "".join(words[:1]).lower() == "true"}
        classes = tags["classlabel"][1:] if "classlabel" in flags else []
        declared = tags.get("dimensions", tags.get("dimension", ["1"] * ("univariate" in flags)))
        width = int(declared[0]) if declared and declared[0].isdecimal() else None
        cases, times, labels = [], [], []
        for number, line in content:
            try:
                if flags & {"classlabel", "targetlabel"}:
                    line, label = _split_label(line, classes)
                    labels.append(label)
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
        raise InputError("There are no cases after @data.")
    names = list[Hashable](map(str, range(len(cases))))
    notes = [Note("layout", "Read each line as one recording, named by its position from 0.")]
    if "classlabel" in flags:
        notes.append(Note("labels", "Known labels are the file's classes."))
    elif labels:
        notes.append(Note("skipped", "Skipped the regression targets, which are not classes."))
    return Panel(
        names,
        list[Hashable](map(str, range(len(cases[0])))),
        cases,
        times if "timestamps" in flags else None,
        labels=pd.Series(labels, index=names, dtype=object) if "classlabel" in flags else None,
        notes=tuple(notes),
    )


def _tags(content: Iterator[tuple[int, str]]) -> dict[str, list[str]]:
    tags: dict[str, list[str]] = {}
    for number, line in content:
        tag, *words = line.split()
        if tag.lower() == "@data":
            return tags
        if not tag.startswith("@"):
            raise InputError(f"Line {number} comes before @data, but does not start with @ or #.")
        tags[tag[1:].lower()] = words
    raise InputError("There is no @data line, which a .ts file needs before its cases.")


def _split_label(line: str, classes: list[str]) -> tuple[str, str]:
    line, colon, label = line.rpartition(":")
    label = label.strip()
    if not colon or "," in label or not label:
        raise ValueError("it does not end with a label")
    if classes and label.lower() not in (each.lower() for each in classes):
        raise ValueError(f"its label {label!r} is not among those after @classLabel")
    return line, label


def _floats(texts: list[str]) -> Floats:
    return np.array(["nan" if text.strip() == "?" else text for text in texts], dtype=float)


def _plain(line: str) -> Floats:
    channels = [_floats(part.split(",") if part.strip() else []) for part in line.split(":")]
    shape = (len(channels), max(map(len, channels)))
    check_cells(shape, "Padding its channels")
    values = np.full(shape, np.nan)
    for row, channel in zip(values, channels, strict=True):
        row[: len(channel)] = channel
    return values


def _timed(line: str) -> tuple[Floats, pd.Index]:
    channels, position = [], 0
    while position < len(line):
        found = _TIMED_CHANNEL.match(line, position)
        pairs = _PAIR.findall(found[1]) if found else []
        if found is None or len(pairs) != found[1].count("("):
            raise ValueError("expected pairs such as (time,value)")
        position = found.end()
        stamps = [stamp.strip() for stamp, _ in pairs]
        channel = pd.Series(_floats([value for _, value in pairs]), index=_stamps(stamps))
        if channel.index.has_duplicates or channel.index.hasnans:
            raise ValueError("a time is repeated or missing")
        channels.append(channel)
    filled = [channel.index for channel in channels if len(channel)]
    if len({index.dtype.kind for index in filled}) != 1:
        raise ValueError("it has no values, or mixes kinds of time")
    time = filled[0].append(filled[1:]).unique().sort_values()
    return np.array([channel.reindex(time) for channel in channels]), time


def _stamps(texts: list[str]) -> pd.Index:
    if all(re.fullmatch(r"-?\d+(\.\d*)?", text) for text in texts):
        return pd.Index(np.array(texts, dtype=float))
    if re.match(r"\d{4}-", texts[0]):
        return pd.to_datetime(texts, format="ISO8601", utc=True).tz_localize(None)
    return pd.to_timedelta(texts)
