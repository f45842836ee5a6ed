"""The step that keeps some series, some channels or a period."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import pandas as pd

from .._errors import InputError, check_count, listing
from ._collection import C, Collection
from ._names import pick
from ._notes import Note
from ._stored import held_like, rows_of, views_of
from ._times import show_time, to_duration


@dataclass(frozen=True)
class Selection:
    """See `Panel.select`. It holds the names themselves, and None for what it leaves whole."""

    series: list[Hashable] | None = None
    channels: list[Hashable] | None = None
    start: Any = None
    end: Any = None

    @classmethod
    def of(
        cls,
        panel: Collection,
        series: Any,
        channels: Any,
        start: Any,
        end: Any,
        exclude: Any,
        last: int | None,
    ) -> Self:
        """Resolve names as a user types them."""
        if series is not None:
            series = [panel.names[i] for i in pick(series, panel.names, "series")]
        if channels is not None:
            hint = "channel" if panel.channels[1:] else "channel (each column is a series here)"
            channels = [panel.channels[i] for i in pick(channels, panel.channels, hint)]
        if exclude is not None:
            gone = {panel.names[i] for i in pick(exclude, panel.names, "series")}
            if not (series := [name for name in series or panel.names if name not in gone]):
                raise InputError("Every series is excluded. Exclude fewer.")
        if last is not None:
            times = (panel.take([*map(panel.position, series)]) if series else panel).calendar()[0]
            newest = times[_rows_between(times, start, end)][-check_count("last", last) :]
            start = show_time(newest[0]) if len(newest) else start
        return cls(series, channels, start, end)

    def __str__(self) -> str:
        parts = [f"{len(self.series)} series"] if self.series else []
        parts += [f"the channels {listing(self.channels)}"] if self.channels else []
        parts += [f"the rows {self._span}"] * (self.start is not None or self.end is not None)
        return f"Kept {'; '.join(parts)}."

    @property
    def _span(self) -> str:
        start = "the start" if self.start is None else self.start
        return f"from {start} to {'the end' if self.end is None else self.end}"

    def apply(self, panel: C) -> C:
        if self.series:
            note = Note("selected", f"Kept {len(self.series)} of {len(panel)} series.")
            panel = panel.take([panel.position(name) for name in self.series]).noting(note)
        if self.channels:
            note = Note("selected", f"Kept the channels {listing(self.channels)}.")
            panel = panel.with_channels([*map(panel.channels.index, self.channels)]).noting(note)
        return panel if self.start is None and self.end is None else self._between(panel)

    def replay(self, panel: C) -> C:
        """New series have their own names and period, so only the channels are chosen again."""
        if self.channels and set(self.channels) < set(panel.channels):
            return panel.after(Selection(channels=self.channels))
        return panel

    def _between(self, panel: C) -> C:
        cuts: dict[int, tuple[slice, pd.Index]] = {}
        times = [panel.time(position) for position in range(len(panel))]
        for time in times:
            if id(time) not in cuts:
                rows = _rows_between(time, self.start, self.end)
                cuts[id(time)] = rows, time[rows]
        kept = [cuts[id(time)] for time in times]
        if not any(len(time) for _, time in kept):
            known = " to ".join(map(show_time, times[0][[0, -1]])) if len(times[0]) else "none"
            raise InputError(f"There are no rows {self._span}. The first series' rows are {known}.")
        each = zip(views_of(panel.values), kept, strict=True)
        views = [rows_of(view, rows) for view, (rows, _) in each]
        return replace(
            panel,
            values=held_like(views, panel.values),
            times=None if panel.times is None else [time for _, time in kept],
        ).noting(Note("selected", f"Kept the rows {self._span}."))


def _rows_between(time: pd.Index, start: Any, end: Any) -> slice:
    try:
        return time.slice_indexer(_bound(start, time), _bound(end, time))
    except (TypeError, KeyError, ValueError) as error:
        like = {"M": "dates such as 2020-01-31", "m": "durations such as 10s"}
        raise InputError(
            f"The start and end must be {like.get(time.dtype.kind, 'numbers')} for these "
            f"series; got {listing(b for b in (start, end) if b is not None)}."
        ) from error


def _bound(value: Any, time: pd.Index) -> Any:
    if value is None:
        return None
    if time.dtype.kind == "m":
        return to_duration(value)
    if time.dtype.kind in "iuf":
        return float(value)
    if isinstance(value, str | Real):
        if not re.match(r"\d{4}", str(value)):
            raise ValueError("the year comes first, so that day and month are not in doubt")
        return str(value)
    return pd.Timestamp(value)
