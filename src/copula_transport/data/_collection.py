"""What a `Panel` holds. The steps that cut and resample it need no more than this."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Protocol, Self, TypeVar

import numpy as np
import pandas as pd

from .._errors import InputError, LimitError, listing
from .._memory import check_memory
from .._types import Array, Floats
from ._notes import Note
from ._schema import Schema
from ._stored import Stored, chosen, derived, gathered, is_too_much, views_of
from ._times import distinct_times, in_one_zone, rate_of, show_time

MIN_ROWS = 5
MAX_CHANNELS = 2_000
MAX_CELLS = 1_000_000_000
# Clocks drift, so rates this close count as one.
SAME_RATE = 0.01

C = TypeVar("C", bound="Collection")


class Step(Protocol):
    """Something that a user asked of a panel. A `Recipe` keeps it, and prints it."""

    def apply(self, panel: C) -> C:
        """Do it, with notes on what changed."""

    def replay(self, panel: C) -> C:
        """Do to new series as much of it as they need, to be like the fitted ones."""


@dataclass(frozen=True, eq=False, repr=False)
class Collection:
    """The fields of a `Panel`, and its calendar."""

    names: list[Hashable]
    channels: list[Hashable]
    values: Sequence[Floats]
    times: list[pd.Index] | None = None
    shared_time: bool = False
    labels: pd.Series | None = None
    origins: pd.DataFrame | None = None
    notes: tuple[Note, ...] = ()
    left_out: dict[Hashable, str] = field(default_factory=dict)
    steps: tuple[Step, ...] = ()
    schema: Schema | None = None
    groups: pd.Series | None = None
    events: pd.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.names)

    def __contains__(self, name: Hashable) -> bool:
        return name in self._positions

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def lengths(self) -> Array:
        """The number of rows of each series, missing ones included."""
        return np.array([series.shape[1] for series in views_of(self.values)])

    @cached_property
    def rates(self) -> Floats:
        """The sampling rate of each series in Hz; NaN for those that are no signal."""
        if self.times is None or np.isnan(rate_of(self.times[0])):
            return np.full(len(self), np.nan)
        found = {id(time): rate_of(time) for time in distinct_times(self.times)}
        return np.array([found[id(time)] for time in self.times])

    @property
    def rate(self) -> float | None:
        """The sampling rate in Hz, if all series share one."""
        shared = np.ptp(self.rates) <= SAME_RATE * self.rates.min()
        return float(np.sort(self.rates)[len(self) // 2]) if shared else None

    @cached_property
    def _events(self) -> dict[Hashable, pd.DataFrame]:
        return {} if self.events is None else dict([*self.events.groupby("series", sort=False)])

    def events_of(self, position: int) -> pd.DataFrame | None:
        """The events of one series, if it has any."""
        return self._events.get(self.names[position])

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
            place += f", row {show_time(self.time(position)[row])}"
        return place

    def noting(self, *notes: Note) -> Self:
        """The same panel with more notes."""
        return replace(self, notes=(*self.notes, *notes))

    def take(self, positions: Sequence[int] | Array) -> Self:
        """The series at the given positions."""
        positions = positions.tolist() if isinstance(positions, np.ndarray) else positions
        names = [self.names[i] for i in positions]
        return replace(
            self,
            names=names,
            values=chosen(self.values, positions),
            times=None if self.times is None else [self.times[i] for i in positions],
            labels=None if self.labels is None else self.labels.reindex(names),
            groups=None if self.groups is None else self.groups.take(list(positions)),
            origins=None if self.origins is None else self.origins.reindex(names),
        )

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
            aligned = in_one_zone(distinct)
            union = aligned[0].append(aligned[1:]).unique().sort_values()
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

    def with_channels(self, positions: Sequence[int] | Array) -> Self:
        """The channels at the given positions."""
        if (positions := list(positions)) == list(range(len(self.channels))):
            return self
        if self.is_windows:
            each = [partial(np.take, indices=positions, axis=0)] * len(self)
            values: Sequence[Floats] = derived(self.values, each, len(positions), self.lengths)
        else:
            values = gathered((series[positions] for series in self.values), self.values)
        return replace(self, channels=[self.channels[i] for i in positions], values=values)

    @property
    def is_windows(self) -> bool:
        """Whether the series are views of recordings, and too large to be copied."""
        return self.origins is not None and is_too_much(len(self.channels) * self.lengths.sum())

    def loaded(self) -> Self:
        """The same panel with its values in memory, unless they are windows."""
        if not isinstance(self.values, Stored) or self.is_windows:
            return self
        check_memory(
            8.0 * len(self.channels) * self.lengths.sum(),
            f"Loading {len(self):,} series at once",
            "Choose fewer series. Only clustering by intra, unaligned, takes them batch by batch.",
        )
        return replace(self, values=list(self.values))

    def after(self, step: Step) -> Self:
        """The result of a step, which it remembers."""
        return replace(step.apply(self), steps=(*self.steps, step))


def check_cells(shape: Sequence[int], action: str) -> None:
    """Refuse a table past `MAX_CELLS`, or past the free memory, before it is allocated."""
    cells = float(np.prod(shape, dtype=float))
    remedy = "Choose fewer series or a shorter period, or resample to common times."
    if cells > MAX_CELLS:
        raise LimitError(
            f"{action} needs {' x '.join(f'{size:,}' for size in shape)} cells "
            f"({cells * 8 / 1e9:,.0f} GB); the limit is {MAX_CELLS:,}. {remedy}"
        )
    check_memory(8 * cells, action, remedy)
