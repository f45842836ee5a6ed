"""The step that cuts long recordings into windows, which remember their source and start."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._errors import InputError, LimitError, check_count, listing
from .._types import Array
from ._artefacts import flagged
from ._collection import MIN_ROWS, C
from ._events import commonest_labels, spoilt
from ._notes import Note
from ._rates import in_seconds
from ._schema import option
from ._stored import held_like, rows_of, views_of
from ._times import show_time, to_duration

MAX_WINDOWS = 1_000_000
_CALENDAR = re.compile(r"(\d{1,4}) ?(?:(?P<months>M|mo|months?)|(?P<years>[Yy]|years?))")


@dataclass(frozen=True)
class Windows:
    """See `Panel.windows`. If ``to_end``, rows left over get one more, which ends with the last."""

    length: Any
    step: Any
    to_end: bool = False

    def __str__(self) -> str:
        return f"Cut windows of {self.length}, one every {self.step or self.length}."

    def apply(self, panel: C) -> C:
        return flagged(_cut(self._timed(panel), self.length, self.step, self.to_end))

    def replay(self, panel: C) -> C:
        """Series that are no longer than one window are windows already."""
        size, stride = _extents(self.length, self.step)
        time = self._timed(panel).time(int(panel.lengths.argmax()))
        if not isinstance(size, int) and time.dtype.kind not in "Mm":
            text = f"The new series have no times, so each is taken as a window of {self.length}."
            return panel.noting(Note("not_replayed", text))
        ends = _bounds(time, size, stride)[1]
        return panel.after(self) if len(ends) and ends[0] < len(time) else panel

    def _timed(self, panel: C) -> C:
        size = _extents(self.length, self.step)[0]
        brief = isinstance(size, pd.Timedelta) and size < pd.Timedelta("1D")
        return in_seconds(panel) if brief else panel


class Cut(NamedTuple):
    """Some rows of the series at position ``source``. Without a label, it takes its source's."""

    name: Hashable
    source: int
    low: int
    high: int
    label: Any = None


def pieces(panel: C, cuts: list[Cut]) -> C:
    """Views of the series as series of their own, which remember their source and its group."""
    views = views_of(panel.values)
    parts = [rows_of(views[cut.source], slice(cut.low, cut.high)) for cut in cuts]
    names, sources = [cut.name for cut in cuts], panel.take([cut.source for cut in cuts])
    times = [sources.time(i)[cut.low : cut.high] for i, cut in enumerate(cuts)]
    labels = None if sources.labels is None else sources.labels.set_axis(names)
    if any(cut.label is not None for cut in cuts):
        labels = pd.Series([cut.label for cut in cuts], names, object)
    origins = {"source": sources.names, "start": [time[0] for time in times]}
    return replace(
        panel,
        names=names,
        values=held_like(parts, panel.values),
        times=None if panel.times is None else times,
        shared_time=False,
        labels=labels,
        groups=None if sources.groups is None else sources.groups.set_axis(names),
        events=None,
        origins=pd.DataFrame(origins, index=names),
    )


def _cut(panel: C, length: Any, step: Any, to_end: bool) -> C:
    size, stride = _extents(length, step)
    bounds, total = [], 0
    for position in range(len(panel)):
        bounds.append(_bounds(panel.time(position), size, stride))
        total += len(bounds[-1][0])
        _check_number(total)
    cuts: list[Cut] = []
    left_out, spare, empty, bad = dict(panel.left_out), 0, 0, list[str]()
    for position, (name, (lows, highs)) in enumerate(zip(panel.names, bounds, strict=True)):
        series, time = panel.values[position], panel.time(position)
        if not len(lows):
            left_out[name] = f"it is shorter than one window of {length}"
            continue
        if to_end and (rest := len(time) - highs[-1]):
            lows, highs = np.append(lows, lows[-1] + rest), np.append(highs, len(time))
        spare += len(time) - highs[-1]
        lost = spoilt(panel, position, lows, highs)
        bad += [f"{name}@{show_time(time[low])}" for low in lows[lost]]
        present = np.asarray(~np.isnan(series).all(axis=0))
        lows, highs, n_empty = _filled(lows[~lost], highs[~lost], present)
        empty += n_empty
        labels = [None] * len(lows)
        if panel.labels is None and panel.events is not None:
            labels = commonest_labels(panel, position, lows, highs)
        for low, high, label in zip(lows, highs, labels, strict=True):
            cuts.append(Cut(f"{name}@{show_time(time[low])}", position, low, high, label))
    if bad and not cuts:
        raise InputError(f"Every window of {length} overlaps a bad span. Use a shorter window.")
    notes = _account(length, step, len(cuts), panel.lengths.max(), spare, empty)
    if short := [name for name in left_out if name not in panel.left_out]:
        notes.append(Note("left_out", f"Too short for one window: {listing(short)}.", short))
    if bad:
        text = (
            f"Left out {len(bad):,} windows that overlap a bad span or a join: {listing(bad, 4)}."
        )
        notes.append(Note("left_out", text, bad))
        left_out |= dict.fromkeys(bad, "it overlaps a bad span or a join")
    return replace(pieces(panel, cuts), left_out=left_out).noting(*notes)


def window_rows(time: pd.Index, length: Any, step: Any) -> tuple[Array, Array, list[Note]]:
    """Where `Windows` would cut: each first row, the row after each last, and its notes."""
    lows, highs = _bounds(time, *_extents(length, step))
    _check_number(len(lows))
    spare = len(time) - highs.max(initial=0)
    lows, highs, empty = _filled(lows, highs, np.ones(len(time), bool))
    return lows, highs, _account(length, step, len(lows), len(time), spare, empty)


def _filled(lows: Array, highs: Array, present: Array) -> tuple[Array, Array, int]:
    """The distinct windows that hold a value, and the number that hold none."""
    before = np.append(0, present.cumsum())
    filled = before[highs] > before[lows]
    # After a day off, several windows can begin with the same row; the last holds the most.
    wanted = filled & (np.diff(lows, append=-1) != 0)
    return lows[wanted], highs[wanted], int((~filled).sum())


def _account(
    length: Any, step: Any, count: int, longest: int, spare: int, empty: int
) -> list[Note]:
    if not count:
        raise InputError(f"No series fills a window of {length}: the longest has {longest:,} rows.")
    notes = [f"Cut {count:,} windows of {length}, one every {step or length}."]
    notes += [f"Left out {spare:,} rows after the last full windows."] if spare else []
    notes += [f"Left out {empty:,} windows in gaps."] if empty else []
    return [Note("windows", text) for text in notes]


def _extents(length: Any, step: Any) -> tuple[Any, Any]:
    size = _extent(length, "The window", MIN_ROWS)
    stride = size if step is None else _extent(step, "The step", 1)
    if isinstance(size, int) != isinstance(stride, int):
        raise InputError("Give the window and the step both in rows, or both as durations.")
    return size, stride


def _extent(value: Any, what: str, least: int) -> Any:
    """A number of rows, a fixed duration, or calendar months."""
    text = str(value).strip()
    if re.fullmatch(r"-?[0-9]+", text):
        return check_count(f"{what}, in rows,", int(text), least)
    if (found := _CALENDAR.fullmatch(text)) and int(found[1]):
        return pd.DateOffset(months=int(found[1]) * (12 if found["years"] else 1))
    try:
        if (duration := to_duration(value)) > pd.Timedelta(0):
            return duration
    except ValueError:
        pass
    raise InputError(f"{what} is a number of rows, or a duration like 10s, 30D or 6M; got {text}.")


def _bounds(time: pd.Index, size: Any, stride: Any) -> tuple[Array, Array]:
    """The first row of each full window, and the row after its last."""
    if isinstance(size, int):
        lows = np.arange(0, len(time) - size + 1, stride)
        return lows, lows + size
    fixed = isinstance(size, pd.Timedelta) and isinstance(stride, pd.Timedelta)
    if time.dtype.kind not in ("Mm" if fixed else "M"):
        raise InputError(
            "These series have no such times. Give the window as a number of rows, or their "
            f"sampling rate with {option('rate')}."
        )
    if len(time) < 2:
        return np.empty(0, int), np.empty(0, int)
    # The last row lasts as long as the others; the half step absorbs rounding in the times.
    time = time.as_unit("ns")
    if getattr(time, "tz", None) is not None and (not fixed or time.is_normalized):
        # Days and months follow the wall clock, held still through the hour that it repeats.
        time = pd.DatetimeIndex(np.maximum.accumulate(time.tz_localize(None).to_numpy()))
    end = time[-1] + 1.5 * (time[1:] - time[:-1]).median()
    shortest = stride if isinstance(stride, pd.Timedelta) else pd.Timedelta(days=28 * stride.months)
    count = (end - time[0]) // shortest + 1
    _check_number(count)
    starts = pd.Index([time[0] + i * stride for i in range(count)])
    starts = starts[starts + size <= end]
    if time.dtype.kind == "m":  # Times such as a third of a second were rounded either way.
        starts = starts - pd.Timedelta("2ns")
    return time.searchsorted(starts), time.searchsorted(starts + size)


def _check_number(count: int) -> None:
    if count > MAX_WINDOWS:
        raise LimitError(
            f"That makes at least {count:,} windows; the limit is {MAX_WINDOWS:,}. "
            "Use a longer step."
        )
