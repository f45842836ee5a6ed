"""The step that makes three-axis sensors independent of how they were worn."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import partial
from typing import Any, Self

import numpy as np

from .._errors import InputError, listing
from .._types import Floats
from ._collection import C, Collection
from ._filters import each_series, filtered
from ._names import pick
from ._notes import Note
from ._sensors import triples

_PARTS = ("vertical", "horizontal", "norm")
# Gravity is what an accelerometer holds below this frequency, in Hz.
_GRAVITY = 0.3


@dataclass(frozen=True)
class Orientation:
    """See `Panel.orient`. ``gravity`` gives, for each sensor, the one that says where down is."""

    names: list[str]
    sensors: list[list[Any]]
    gravity: list[int]

    @classmethod
    def of(cls, panel: Collection, sensors: Any) -> Self:
        """Find the sensors, and the accelerometer that each was worn with."""
        channels = panel.channels
        if sensors is not None:
            found = [pick(each, channels, "channel") for each in sensors]
        elif all(str(name).isdecimal() for name in channels):
            found = [[*range(len(channels))][i : i + 3] for i in range(0, len(channels), 3)]
        else:
            found = list(triples(channels).values())
        if not found or any(len(axes) != 3 for axes in found):
            raise InputError(
                f"Orientation needs sensors of three axes, and the channels are "
                f"{listing(channels)}. Name them like acc_x, acc_y and acc_z, or list each "
                "sensor's channels with orient(sensors=...)."
            )
        stems = {tuple(axes): stem for stem, axes in triples(channels).items()}
        names = [
            stems.get(tuple(axes), "").replace("|", "").strip(" _-.") or f"sensor {number}"
            for number, axes in enumerate(found, 1)
        ]
        weighed = [i for i, name in enumerate(names) if "acc" in name.lower()]
        weighed = weighed or [i for i, axes in enumerate(found) if _feels_gravity(panel, axes)]

        def nearness(i: int, j: int) -> tuple[bool, float, bool, int]:
            alike = SequenceMatcher(None, names[i], names[j]).ratio() * bool(stems)
            return i == j, alike, j < i, -abs(i - j)

        gravity = [max(weighed or [i], key=partial(nearness, i)) for i in range(len(found))]
        return cls(names, [[channels[i] for i in axes] for axes in found], gravity)

    def __str__(self) -> str:
        return f"Took the vertical and horizontal parts and the norm of {listing(self.names)}."

    def apply(self, panel: C) -> C:
        panel = panel.loaded()
        sensors = [pick(axes, panel.channels, "channel") for axes in self.sensors]
        channels, values = list(panel.channels), [series.copy() for series in panel.values]
        for name, axes, reference in zip(self.names, sensors, self.gravity, strict=True):
            for axis, part in zip(axes, _PARTS, strict=True):
                channels[axis] = f"{name} {part}"
            downs = _downs(panel.with_channels(sensors[reference]))
            for new, series, down in zip(values, panel.values, downs, strict=True):
                new[axes] = _parts(series[axes], down)
        return replace(panel, channels=channels, values=values).noting(Note("oriented", str(self)))

    def replay(self, panel: C) -> C:
        return panel if f"{self.names[0]} norm" in panel.channels else panel.after(self)


def _feels_gravity(panel: Collection, axes: list[int]) -> bool:
    """Whether the mean reading usually outweighs the movement about it."""
    readings = [np.nan_to_num(series[axes]) for series in panel.values]
    return np.mean([(x.mean(axis=1) ** 2).sum() > x.var(axis=1).sum() for x in readings]) > 0.5


def _downs(weights: Collection) -> Iterator[Floats]:
    """Unit vectors along gravity: row by row given a rate, and otherwise one for the series."""
    each = zip(weights.values, weights.rates, each_series(weights, _slow), strict=True)
    for values, rate, slow in each:
        down = slow if rate > 2 * _GRAVITY else np.nansum(values, axis=1, keepdims=True)
        yield down / np.maximum(np.linalg.norm(down, axis=0), 1e-300)


def _slow(values: Floats, rate: float) -> Floats:
    if not rate > 2 * _GRAVITY:
        return values
    # What a high-pass filter removes, since that is not pinned to the first and last rows.
    return values - filtered(values, rate, _GRAVITY, None, order=2)


def _parts(values: Floats, down: Floats) -> Floats:
    vertical = (values * down).sum(axis=0)
    level = np.linalg.norm(values - vertical * down, axis=0)
    return np.array([vertical, level, np.linalg.norm(values, axis=0)])
