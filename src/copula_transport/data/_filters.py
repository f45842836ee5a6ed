"""The steps that filter signals: a band, its envelope, and a change of rate."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from .._errors import InputError, listing
from .._types import Array, Floats
from ._collection import C, Collection, check_cells
from ._events import joins
from ._notes import Note
from ._rates import in_seconds, known_rates
from ._stored import gathered
from ._times import elapsed, seconds

BANDS = {
    "delta": (1.0, 4.0),
    "theta": (4.0, 8.0),
    "alpha": (8.0, 13.0),
    "beta": (13.0, 30.0),
    "gamma": (30.0, 45.0),
}
_RANGE = re.compile(r"([\d.]*) ?[-,:] ?([\d.]*) ?(?:hz)?")
# The share of a new rate that is kept, as in SciPy's decimate.
_PASSBAND = 0.4
_VALUES_AT_ONCE = 2**17


@dataclass(frozen=True)
class Band:
    """See `Panel.band`."""

    low: float | None
    high: float | None

    @classmethod
    def of(cls, low: Any, high: Any = None) -> Self:
        """A band from its name, its edges, or text such as ``"8-13"``."""
        edges: tuple[Any, ...] = (low, high)
        if high is None and isinstance(low, str):
            found = _RANGE.fullmatch(low.strip().lower())
            edges = found.groups() if found else BANDS.get(low.strip().lower(), edges)
        elif high is None and isinstance(low, tuple | list):
            edges = tuple(low)
        try:
            first, last = (float(edge or 0) or None for edge in edges)
            if not (first or last) or not 0 <= (first or 0) < (last or np.inf):
                raise ValueError("the edges are out of order")
        except (TypeError, ValueError) as error:
            raise InputError(
                f"A band is one of {listing(BANDS)}, or a low and a higher frequency in Hz, "
                f"such as 1-40; got {low if high is None else (low, high)!r}."
            ) from error
        return cls(first, last)

    @property
    def name(self) -> str:
        """The band in words."""
        if self.low and self.high:
            return f"{self.low:g} to {self.high:g} Hz"
        return f"above {self.low:g} Hz" if self.low else f"below {self.high:g} Hz"

    def __str__(self) -> str:
        return f"Filtered to the band {self.name}."

    def apply(self, panel: C) -> C:
        panel = in_seconds(panel)
        rates = known_rates(panel, "Filtering")
        if max(self.low or 0, self.high or 0) >= rates.min() / 2:
            raise InputError(
                f"Series {str(panel.names[rates.argmin()])!r} is sampled at {rates.min():g} Hz, so "
                f"it holds nothing from {rates.min() / 2:g} Hz up. Lower the band {self.name}."
            )
        bands = each_series(panel, self._of)
        return replace(panel, values=gathered(bands, panel.values)).noting(Note("band", str(self)))

    def _of(self, values: Floats, rate: float) -> Floats:
        return filtered(values, rate, self.low, self.high)

    def replay(self, panel: C) -> C:
        return panel.after(self)


@dataclass(frozen=True)
class Envelope:
    """See `Panel.envelope`."""

    def __str__(self) -> str:
        return "Took each channel's envelope."

    def apply(self, panel: C) -> C:
        values = gathered(each_series(panel, lambda values, _: _envelope(values)), panel.values)
        return replace(panel, values=values).noting(Note("envelope", str(self)))

    def replay(self, panel: C) -> C:
        return panel.after(self)


def _envelope(values: Floats) -> Floats:
    from scipy.fft import next_fast_len
    from scipy.signal import hilbert

    rows, shifted = values.shape[1], values - values[:, :1]
    return np.abs(hilbert(shifted - shifted.mean(axis=1)[:, None], next_fast_len(rows))[:, :rows])


def filtered(
    values: Floats, rate: float, low: float | None, high: float | None, order: int = 4
) -> Floats:
    """A Butterworth filter, run forward and backward so that it delays nothing."""
    from scipy.signal import sosfiltfilt

    # Less its first value a flat channel is exactly zero, and gains no rounding noise to rank.
    first, rows = values[:, :1], values.shape[1]
    # A mirror image continues the signal at its own level, for three of the slowest cycles.
    padding = min(rows - 1, int(3 * rate / (low or high or rate)) + 3 * order)
    sections = _sections(rate, low, high, order)
    result = sosfiltfilt(sections, values - first, padtype="even" if low else "odd", padlen=padding)
    return result if low else result + first


@lru_cache(maxsize=32)
def _sections(rate: float, low: float | None, high: float | None, order: int) -> Floats:
    from scipy.signal import butter

    kind = "bandpass" if low and high else "highpass" if low else "lowpass"
    return butter(order, (low, high) if low and high else low or high, kind, fs=rate, output="sos")


def each_series(panel: Collection, treat: Callable[[Floats, float], Floats]) -> Iterator[Floats]:
    """Give ``treat`` each unbroken stretch, and its rate. What was missing stays missing."""
    for first, stack in _on_one_clock(panel):
        pieces = (_bridged(stack[:, rows]) for rows in _stretches(panel, first))
        result = np.hstack([treat(piece, float(panel.rates[first])) for piece in pieces])
        result[np.isnan(stack)] = np.nan
        yield from np.ascontiguousarray(result).reshape(-1, len(panel.channels), stack.shape[1])


def _on_one_clock(panel: Collection) -> Iterator[tuple[int, Floats]]:
    """Runs of series with the same times and joins: the first's position, and all their channels.

    Setting up a filter takes longer than running it over a short series.
    """

    def clock(i: int) -> tuple[Any, ...]:
        batch = i * int(panel.lengths[i]) * len(panel.channels) // _VALUES_AT_ONCE
        joined = () if panel.events is None else joins(panel, i).tolist()
        return batch, panel.lengths[i], panel.times and id(panel.times[i]), *joined

    for _, run in groupby(range(len(panel)), clock):
        positions = list(run)
        yield positions[0], np.concatenate([panel.values[i] for i in positions])


def _stretches(panel: Collection, position: int) -> list[slice]:
    """The rows between gaps in the times, and between joins of recordings."""
    cuts = {0, int(panel.lengths[position]), *joins(panel, position).tolist()}
    if (rate := panel.rates[position]) > 0:
        cuts.update(np.flatnonzero(np.diff(seconds(panel.time(position))) * rate > 2.5) + 1)
    return [slice(*ends) for ends in pairwise(sorted(cuts))]


def _bridged(values: Floats) -> Floats:
    """Straight lines across missing values, which a filter would otherwise spread."""
    missing, rows = np.isnan(values), np.arange(values.shape[1])
    if not missing.any():
        return values
    bridged = np.zeros(values.shape)
    for slot, own, known in zip(bridged, values, ~missing, strict=True):
        if known.any():
            slot[:] = np.interp(rows, rows[known], own[known])
    return bridged


def at_rate(panel: C, rate: float) -> C:
    """Signals at another rate, without the frequencies that it would fold onto lower ones."""
    panel = in_seconds(panel)
    rates = known_rates(panel, f"Resampling to {rate:g} Hz")
    check_cells((int((panel.lengths * rate / rates).sum()), len(panel.channels)), "Resampling")
    values, times = [], []
    for first, stack in _on_one_clock(panel):
        (new, time), count = (
            _resampled(panel, first, stack, rate),
            len(stack) // len(panel.channels),
        )
        values += np.split(new, count)
        times += [time] * count
    return replace(panel, values=values, times=times)


def _resampled(
    panel: Collection, position: int, values: Floats, rate: float
) -> tuple[Floats, pd.Index]:
    from scipy.interpolate import make_interp_spline

    time, old = panel.time(position), panel.rates[position]
    # New rows fall on whole steps from a whole second, so that series stay side by side.
    origin = time[0].floor("s") if time.dtype.kind == "M" else pd.Timedelta(0)
    places = (seconds(time) + (time[0] - origin) / pd.Timedelta("1s")) * rate
    pieces: list[Floats] = []
    ticks: list[Array] = []
    for rows in _stretches(panel, position):
        own, smooth = places[rows], _bridged(values[:, rows])
        if _PASSBAND * rate < old / 2:
            smooth = filtered(smooth, old, None, _PASSBAND * rate, order=8)
        ticks.append(np.arange(np.ceil(own[0] - 1e-4), np.floor(own[-1] + 1e-4) + 1))
        degree = 5 if len(own) > 5 else min(len(own) - 1, 1)
        spline = make_interp_spline(own, smooth - smooth[:, :1], degree, axis=1)
        pieces.append(spline(ticks[-1]) + smooth[:, :1])
        nearest = np.rint(np.interp(ticks[-1], own, np.arange(len(own)))).astype(int)
        pieces[-1][np.isnan(values[:, rows])[:, nearest]] = np.nan
    return np.ascontiguousarray(np.hstack(pieces)), origin + elapsed(np.concatenate(ticks), rate)
