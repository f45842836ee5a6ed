"""EDF and BDF recordings, through edfio. Nothing is resampled."""

import re
import warnings
from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..._errors import InputError, listing, require
from ..._types import Array
from ...data._collection import check_cells
from ...data._names import pick
from ...data._notes import Note
from ...data._panel import Panel
from .._options import Options, option
from ..table._header import NoTable

_STAMP = re.compile(rb"([+-]\d+(?:\.\d*)?)\x14\x14")
_PLACEHOLDER = re.compile(r"[-. ]*|-+\d|status", re.IGNORECASE)


def read_edf(path: Path, options: Options) -> Panel:
    """Read the channels that share one sampling rate, timed from the start of the recording."""
    edfio = require("edfio", "Reading EDF and BDF")
    data, notes = path.read_bytes(), list[Note]()
    if data[:8] not in (b"0       ", b"\xffBIOSEMI"):
        raise InputError("It does not start with an EDF or BDF header.")
    data, onsets = _checked_records(data, notes)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about truncation, which is noted below
        load = edfio.read_bdf if data[0] == 0xFF else edfio.read_edf
        recording = load(data, header_encoding="latin-1")
        if not recording.signals or not recording.num_data_records:
            raise NoTable("It holds annotations but no signal. Pass the recording they belong to.")
        signals = _at_one_rate(_usable(recording.signals, notes), options, notes)
        with suppress(ValueError):  # anonymised files have no date
            notes.append(
                Note("start", f"Times count from the start (so 0s is {recording.startdatetime}).")
            )
    records, first = recording.num_data_records, next(iter(signals.values()))
    if records < (declared := int(data[236:244])):
        notes.append(
            Note(
                "damaged",
                f"The file ends after {records} of the {declared} records that it declares.",
            )
        )
    rate, per_record = first.sampling_frequency, first.samples_per_data_record
    starts = np.arange(records) * per_record
    if onsets is not None and data[192:197].endswith(b"+D"):
        starts = np.round((onsets - onsets[0]) * rate)
        if (np.diff(starts) < per_record - 1).any():
            raise InputError("Its records overlap in time. Export the recording again.")
        # A step within one sample of the record's length is rounding in the time stamps.
        steps = np.where(np.diff(starts) <= per_record + 1, per_record, np.diff(starts))
        starts = np.r_[0, np.cumsum(steps)]
    shape = (len(signals), int(starts[-1]) + per_record)
    check_cells(shape, "The recording")
    if lost := shape[1] - records * per_record:
        notes.append(
            Note(
                "damaged",
                f"The recording has gaps of {lost / rate:g} s in all, kept as missing rows.",
            )
        )
    values = np.full(shape, np.nan)
    rows = (starts.astype(np.int64)[:, None] + np.arange(per_record)).ravel()
    for slot, signal in zip(values, signals.values(), strict=True):
        slot[rows] = signal.data
    times = pd.to_timedelta(np.round(np.arange(shape[1]) * (1e9 / rate)).astype(np.int64))
    return Panel([""], list[Hashable](signals), [values], [times], notes=tuple(notes))


def _checked_records(data: bytes, notes: list[Note]) -> tuple[bytes, Array | None]:
    """The bytes, and the start of each record where the format stamps it.

    A transfer in text mode puts a carriage return before every line feed, which shifts all later
    samples. The stamps reveal that, and prove that undoing it worked.
    """
    try:
        return data, _onsets(data)
    except InputError:
        if data.count(b"\n") != data.count(b"\r\n"):
            raise
    data = data.replace(b"\r\n", b"\n")
    onsets = _onsets(data)
    notes.append(
        Note("damaged", "The file was damaged by a conversion of line ends, which was undone.")
    )
    return data, onsets


def _onsets(data: bytes) -> Array | None:
    """edfio keeps the records' time stamps to itself, so they are read from the bytes."""
    count, width = int(data[252:256]), 3 if data[0] == 0xFF else 2
    labels = [data[256 + 16 * i : 272 + 16 * i].strip() for i in range(count)]
    sizes = [width * int(data[256 + 216 * count + 8 * i :][:8]) for i in range(count)]
    stamped = [i for i, label in enumerate(labels) if label[1:] == b"DF Annotations"]
    if not stamped or min(sizes) <= 0:
        return None
    offset, onsets = sum(sizes[: stamped[0]]), list[float]()
    for start in range(256 * (count + 1), len(data) - sum(sizes) + 1, sum(sizes)):
        if (found := _STAMP.match(data, start + offset)) is None:
            raise InputError(
                f"It is damaged: record {len(onsets) + 1} does not have its time stamp, so its "
                "samples are out of place. Copy or export the recording again."
            )
        onsets.append(float(found[1]))
    return np.array(onsets)


def _usable(signals: tuple[Any, ...], notes: list[Note]) -> dict[str, Any]:
    usable: dict[str, Any] = {}
    placeholders, copies = [], []
    for number, signal in enumerate(signals, 1):
        label = signal.label.strip()
        no_range = (
            signal.digital_min == signal.digital_max or signal.physical_min == signal.physical_max
        )
        if _PLACEHOLDER.fullmatch(label) or no_range or not signal.samples_per_data_record:
            placeholders.append(label or f"number {number}")
        elif label not in usable:
            usable[label] = signal
        elif np.array_equal(signal.digital, usable[label].digital):
            copies.append(label)
        else:
            usable[f"{label} #{number}"] = signal
            notes.append(
                Note(
                    "channels",
                    f"Channel {label!r} recurs, so the later one is '{label} #{number}'.",
                )
            )
    if placeholders:
        notes.append(
            Note(
                "skipped", f"Skipped placeholder or trigger channels: {listing(placeholders, 99)}."
            )
        )
    if copies:
        notes.append(Note("skipped", f"Skipped second copies of {listing(copies, 99)}."))
    if not usable:
        raise NoTable(f"It holds only placeholder channels: {listing(placeholders)}.")
    return usable


def _at_one_rate(signals: dict[str, Any], options: Options, notes: list[Note]) -> dict[str, Any]:
    """The channels at the rate asked for, or else at the rate that holds the most samples."""
    labels = list(signals)
    if options.channels is not None:
        labels = [labels[i] for i in pick(options.channels, labels, "channel")]
    rates = {label: float(signals[label].sampling_frequency) for label in labels}
    counts = Counter(rates.values())
    if not all(0 < rate < 1e9 for rate in counts):
        raise InputError("Its header gives no valid sampling rate.")

    def described(wanted: list[float]) -> str:
        return "; ".join(
            f"{listing((label for label in labels if rates[label] == rate), 99)} at {rate:g} Hz"
            for rate in wanted
        )

    asked = [r for r in counts if options.rate is None or np.isclose(r, options.rate, rtol=1e-5)]
    if not asked or (options.channels is not None and len(asked) > 1):
        raise InputError(
            f"It has {described(list(counts))}. Channels are never resampled: choose one of "
            f"these rates with {option('rate')}."
        )
    chosen = max(asked, key=lambda rate: (rate * counts[rate], rate))
    notes.append(Note("rate", f"Read the channels sampled at {chosen:g} Hz."))
    if others := [rate for rate in counts if rate != chosen]:
        notes.append(Note("skipped", f"Skipped {described(others)} (--rate chooses another rate)."))
    return {label: signals[label] for label in labels if rates[label] == chosen}
