"""The one labelled structure that every input becomes."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, LimitError, listing
from .._types import Array, Floats

MIN_ROWS = 5
MAX_CHANNELS = 2_000
MAX_CELLS = 1_000_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Panel:
    """Named series that share their channels. Build one with `read` or `as_panel`.

    ``panel[name]`` is a DataFrame with time ascending in rows and channels in columns.

    Attributes
    ----------
    names, channels : list
        The series and their channels, in order.
    values : list of ndarray
        One float64 array of shape ``(channels, rows)`` per series; NaN is missing.
    times : list of pandas.Index, or None
        Each series' own ascending times. None when rows have only a position.
    shared_time : bool
        Whether the series were observed side by side (a table of prices), as opposed to
        being separate recordings.
    labels : pandas.Series or None
        Known classes, by series name. They are only ever compared with the clusters.
    origins : DataFrame or None
        For windows, the ``source`` and ``start`` of each, by series name.
    notes : tuple of str
        How the input was read, and everything that was changed since.
    left_out : dict
        Series that were left out, each with the reason.
    """

    names: list[Hashable]
    channels: list[Hashable]
    values: list[Floats]
    times: list[pd.Index] | None = None
    shared_time: bool = False
    labels: pd.Series | None = None
    origins: pd.DataFrame | None = None
    notes: tuple[str, ...] = ()
    left_out: dict[Hashable, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.names)

    def __contains__(self, name: Hashable) -> bool:
        return name in self._positions

    def __getitem__(self, name: Hashable) -> pd.DataFrame:
        position = self.position(name)
        return pd.DataFrame(
            self.values[position].T, index=self.time(position), columns=self.channels, copy=True
        )

    def __repr__(self) -> str:
        shortest, longest = self.lengths.min(), self.lengths.max()
        rows = f"{longest}" if shortest == longest else f"{shortest} to {longest}"
        lines = [
            f"Panel: {len(self)} series x {len(self.channels)} channels x {rows} rows",
            f"  series:   {listing(self.names)}",
            f"  channels: {listing(self.channels)}",
            *(f"  {note}" for note in self.notes),
        ]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        title, *lines = (escape(line.strip()) for line in repr(self).splitlines())
        lines += [escape(f"Left out {name}: {why}.") for name, why in self.left_out.items()]
        return f"<p><b>{title}</b></p><ul>{''.join(f'<li>{line}</li>' for line in lines)}</ul>"

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def lengths(self) -> Array:
        """The number of rows of each series, missing ones included."""
        return np.array([series.shape[1] for series in self.values])

    def position(self, name: Hashable) -> int:
        """The position of the series called ``name``."""
        if name not in self:
            raise KeyError(f"No series is called {name!r}. The series are {listing(self.names)}.")
        return self._positions[name]

    def time(self, position: int) -> pd.Index:
        """The times of one series, or its row numbers."""
        return pd.RangeIndex(self.lengths[position]) if self.times is None else self.times[position]

    def where(self, position: int, channel: int, row: int | None = None) -> str:
        """Name a channel, or one of its cells, for a message."""
        place = f"series {str(self.names[position])!r}"
        if len(self.channels) > 1:
            place += f", channel {str(self.channels[channel])!r}"
        if row is not None:
            place += f", row {str(self.time(position)[row]).removesuffix(' 00:00:00')}"
        return place

    def noting(self, *notes: str) -> "Panel":
        """The same panel with more notes."""
        return replace(self, notes=(*self.notes, *notes))

    def take(self, positions: Sequence[int] | Array) -> "Panel":
        """The series at the given positions."""
        names = [self.names[i] for i in positions]
        return replace(
            self,
            names=names,
            values=[self.values[i] for i in positions],
            times=None if self.times is None else [self.times[i] for i in positions],
            labels=None if self.labels is None else self.labels.reindex(names),
            origins=None if self.origins is None else self.origins.reindex(names),
        )

    def select(
        self, *, series: Any = None, channels: Any = None, start: Any = None, end: Any = None
    ) -> "Panel":
        """Keep some series, some channels or a period.

        Parameters
        ----------
        series, channels : name or list of names, optional
            In the order wanted. Letter case is ignored, and patterns such as ``"EEG*"`` work.
        start, end : optional
            Both are included: dates with the year first (``end="2020"`` keeps all of 2020),
            durations such as ``"10s"`` for recordings, or row numbers counted from 0.
        """
        from ._prepare import select

        return select(self, series, channels, start, end)

    def resample(self, every: str, *, aggregate: str = "last") -> "Panel":
        """Keep one row per period, so that series on different calendars line up.

        Parameters
        ----------
        every : {"daily", "weekly", "monthly", "quarterly", "yearly"} or a duration like "5min"
            Weeks end on Friday. A period without rows stays absent.
        aggregate : {"last", "mean", "sum"}
            The last known value suits levels, and the sum suits changes.
        """
        from ._prepare import resample

        return resample(self, every, aggregate)

    def windows(self, length: Any, *, step: Any = None) -> "Panel":
        """Cut every series into windows, named ``source@start`` and listed in ``origins``.

        Parameters
        ----------
        length, step : int or str
            Numbers of rows, or durations such as ``"10s"``, ``"30D"`` or ``"6M"``. By default
            the step is the length, so windows do not overlap.
        """
        from ._windows import windows

        return windows(self, length, step)

    @property
    def joinable(self) -> bool:
        """Whether rows of different series can be matched: by time, or by equal length."""
        return self.times is not None or bool((self.lengths == self.lengths[0]).all())

    def calendar(self) -> tuple[pd.Index, list[Array | slice]]:
        """The union of all times, and where the rows of each series fall in it."""
        if not self.joinable:
            other = int(np.argmax(self.lengths != self.lengths[0]))
            raise InputError(
                f"Series {listing([self.names[0], self.names[other]])} have {self.lengths[0]} and "
                f"{self.lengths[other]} rows and no times to join them on. Give them dates, "
                "or cut them to the same rows."
            )
        first = self.time(0)
        if self.times is None or all(first.equals(time) for time in self.times):
            return first, [slice(None)] * len(self)
        distinct = distinct_times(self.times)
        try:
            union = distinct[0].append(distinct[1:]).unique().sort_values()
        except TypeError as error:
            raise InputError(
                "The series' times cannot be joined: they mix dates with row numbers, or dates "
                "with and without a time zone. Give every series the same kind of index."
            ) from error
        rows = {id(time): union.get_indexer(time) for time in distinct}
        return union, [rows[id(time)] for time in self.times]

    def joined(self) -> tuple[pd.Index, Floats]:
        """The union of all times, and the values on it as ``(series, channels, rows)``."""
        union, rows = self.calendar()
        shape = (len(self), len(self.channels), len(union))
        check_cells(shape, "Joining the series on their times")
        table = np.full(shape, np.nan)
        for slot, own_rows, series in zip(table, rows, self.values, strict=True):
            slot[:, own_rows] = series
        return union, table


def distinct_times(times: Sequence[pd.Index]) -> list[pd.Index]:
    """Each index object once. Series on one calendar share theirs, so it is handled once."""
    return list({id(time): time for time in times}.values())


def check_cells(shape: Sequence[int], action: str) -> None:
    """Refuse a table past `MAX_CELLS` before it is allocated."""
    cells = float(np.prod(shape, dtype=float))
    if cells > MAX_CELLS:
        raise LimitError(
            f"{action} needs {' x '.join(f'{size:,}' for size in shape)} cells "
            f"({cells * 8 / 1e9:,.0f} GB); the limit is {MAX_CELLS:,}. "
            "Choose fewer series or a shorter period, or resample to common times."
        )
