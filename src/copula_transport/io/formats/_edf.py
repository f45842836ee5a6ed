"""EDF and BDF recordings, through edfio. Nothing is resampled."""

import re
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..._errors import InputError, listing, require
from ..._types import Array
from ...data._collection import check_cells
from ...data._events import from_onsets, with_events
from ...data._names import pick
from ...data._panel import Panel
from ...data._schema import Names, Schema, option
from ...data._times import elapsed
from .._part import NoTable, Notes, Part

Signals = dict[str, Any]
_STAMP = re.compile(rb"([+-]\d+(?:\.\d*)?)\x14\x14")
_SHIFTED = "so its samples are out of place. Copy or export the recording again."
_PLACEHOLDER = re.compile(r"[-. ]*|-+\d|status|(trig(ger)?s?|stim?)[ _-]?\d*", re.IGNORECASE)


def read_edf(path: Path, schema: Schema, channels: Names) -> Part:
    """Read the channels that share one sampling rate, timed from the start of the recording."""
    edfio = require("edfio", "Reading EDF and BDF")
    data, notes = path.read_bytes(), Notes()
    if data[:8] not in (b"0       ", b"\xffBIOSEMI"):
        raise InputError("It does not start with an EDF or BDF header.")
    try:
        data, onsets = _records(data, notes)
    except InputError:
        # A transfer in text mode puts a carriage return before every line feed, which shifts all
        # later samples. Only the time stamps of EDF+ can prove that undoing it worked.
        if data.count(b"\n") != data.count(b"\r\n") or b"DF Annotations" not in data:
            raise
        data, onsets = _records(data.replace(b"\r\n", b"\n"), notes)
        notes.add("damaged", "The file was damaged by a conversion of line ends, which was undone.")
    with warnings.catch_warnings(action="ignore"):  # about truncation, which is noted
        load = edfio.read_bdf if data[0] == 0xFF else edfio.read_edf
        recording = load(data, header_encoding="latin-1")
        if not recording.signals or not recording.num_data_records:
            raise NoTable("It holds annotations but no signal. Pass the recording they belong to.")
        signals = _at_one_rate(_usable(recording.signals, notes), schema.rate, channels, notes)
        marks = _annotations(recording, notes)
        with suppress(ValueError):  # anonymised files have no date
            notes.add("start", f"Times count from {recording.startdate} {recording.starttime}.")
    first = next(iter(signals.values()))
    rate, per_record = first.sampling_frequency, first.samples_per_data_record
    steps = np.full(recording.num_data_records - 1, per_record)
    if len(onsets) and data[192:197].endswith(b"+D"):
        steps = np.diff(np.round((onsets - onsets[0]) * rate))
        # In a record of many samples, one more or less is rounding in the time stamps.
        steps[abs(steps - per_record) <= min(per_record // 8, 1)] = per_record
        if (steps < per_record).any():
            raise InputError("Its records overlap in time. Export the recording again.")
    shape = (len(signals), int(steps.sum()) + per_record)
    check_cells(shape, "The recording")
    if lost := (steps - per_record).sum() / rate:
        notes.add("gaps", f"The recording has gaps of {lost:g} s in all, kept as missing rows.")
    values = np.full(shape, np.nan)
    rows = (np.r_[0, np.cumsum(steps)].astype(np.int64)[:, None] + np.arange(per_record)).ravel()
    for slot, signal in zip(values, signals.values(), strict=True):
        slot[rows] = signal.data
    times = elapsed(np.arange(shape[1]), rate)
    panel = Panel([""], [*signals], [values], [times], notes=tuple(notes))
    return Part(with_events(panel, marks), schema)


def _annotations(recording: Any, notes: Notes) -> pd.DataFrame:
    try:
        marks = recording.annotations
    except (ValueError, IndexError):
        marks = ()
        notes.add("damaged", "Its annotations cannot be read, so it has no events.")
    onsets, durations = [mark.onset for mark in marks], [mark.duration or 0 for mark in marks]
    return from_onsets("", onsets, durations, [mark.text for mark in marks])


def _records(data: bytes, notes: Notes) -> tuple[bytes, Array]:
    """The bytes of the declared records, and their time stamps, which edfio keeps to itself."""
    count, width = int(data[252:256]), 3 if data[0] == 0xFF else 2
    labels = [data[256 + 16 * i : 272 + 16 * i].strip()[1:] for i in range(count)]
    sizes = [width * int(data[256 + 216 * count + 8 * i :][:8]) for i in range(count)]
    head, size, declared = 256 * (count + 1), sum(sizes), int(data[236:244])
    held = (len(data) - head) // size
    records = min(declared, held) if declared > 0 else held
    end, onsets = head + records * size, list[float]()
    if b"DF Annotations" in labels:
        for start in range(head + sum(sizes[: labels.index(b"DF Annotations")]), end, size):
            if (found := _STAMP.match(data, start)) is None:
                raise InputError(f"It is damaged: record {len(onsets) + 1} has no time, {_SHIFTED}")
            onsets.append(float(found[1]))
    elif extra := len(data) - head - (declared if declared > 0 else held) * size:
        # By chance, one line feed in 256 follows a carriage return.
        feeds, pairs = data.count(b"\n", 0, end), data.count(b"\r\n", 0, end)
        if feeds == pairs > 0 or (not pairs and 0 < -extra <= feeds / 50):
            raise InputError(f"It is damaged: its line ends were converted, {_SHIFTED}")
    if held < declared:
        notes.add("damaged", f"The file ends after {held} of the {declared} records it declares.")
    elif len(data) > end:
        notes.add("skipped", f"Skipped {len(data) - end:,} bytes after the {records} records.")
    return data[:end], np.array(onsets)


def _usable(signals: tuple[Any, ...], notes: Notes) -> Signals:
    usable: Signals = {}
    skipped = []
    for number, each in enumerate(signals, 1):
        label = each.label.strip()
        no_range = each.digital_min == each.digital_max or each.physical_min == each.physical_max
        copy = label in usable and np.array_equal(each.digital, usable[label].digital)
        if _PLACEHOLDER.fullmatch(label) or no_range or copy or not each.samples_per_data_record:
            skipped.append(label or f"number {number}")
        elif usable.setdefault(label, each) is not each:
            usable[f"{label} #{number}"] = each
            notes.add("channels", f"Named the second channel {label!r} '{label} #{number}'.")
    if not usable and skipped:
        raise NoTable(f"It holds only placeholder channels: {listing(skipped)}.")
    if skipped:
        notes.add("skipped", f"Skipped trigger, copied or empty channels: {listing(skipped, 99)}.")
    return usable


def _at_one_rate(signals: Signals, wanted: float | None, channels: Names, notes: Notes) -> Signals:
    """The channels at the rate asked for, or else at the rate that holds the most samples."""
    labels, groups = list(signals), dict[float, list[str]]()
    for i in range(len(labels)) if channels is None else pick(channels, labels, "channel"):
        groups.setdefault(float(signals[labels[i]].sampling_frequency), []).append(labels[i])
    if not all(0 < rate < 1e9 for rate in groups):
        raise InputError("Its header gives no valid sampling rate.")
    said = {rate: f"{listing(own, 99)} at {rate:g} Hz" for rate, own in groups.items()}
    asked = [rate for rate in groups if wanted is None or np.isclose(rate, wanted, rtol=1e-5)]
    if not asked or (channels is not None and len(asked) > 1):
        raise InputError(
            f"It has {'; '.join(said.values())}. Channels are never resampled: choose those of "
            f"one rate, with {option('rate')} in place of --channels."
        )
    chosen = max(asked, key=lambda rate: (rate * len(groups[rate]), rate))
    notes.add("rate", f"Read the channels sampled at {chosen:g} Hz.")
    if others := "; ".join(said[rate] for rate in groups if rate != chosen):
        notes.add("skipped", f"Skipped {others} (--rate chooses another rate).")
    return {label: signals[label] for label in groups[chosen]}
