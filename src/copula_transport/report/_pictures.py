"""The small pictures that a page holds by the thousand: copulas and the outlines of series.

A Matplotlib figure for each would take minutes, so the page sets their axes as text.
"""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO

import numpy as np
import pandas as pd
from matplotlib.image import imsave

from .._errors import titled
from .._types import Array, Floats
from ..copulas._measures import coarsened
from ..data._panel import Panel
from ..data._times import show_roughly, show_time
from ._drawing import colour_map, density_scale
from ._figures import Picture
from ._style import DIVERGING, density, shortened

MOST_POINTS = 400
_LEVELS = 65_534  # One more stands for a missing value.
_BARE: Picture = {"Software": None}
_COLOURS = colour_map(DIVERGING)
_MOST_LETTERS = 32  # Of an axis; more would leave its copula no room.


def packed(codes: Array) -> Picture:
    """Whole numbers from 0, in two or four bytes each."""
    size = 2 if codes.max(initial=0) < 2**16 else 4
    return {"size": size, "bytes": b64encode(codes.astype(f"<u{size}").tobytes()).decode()}


def cells(values: Floats) -> Picture:
    """The values of a square table, to 16 bits."""
    known = values[np.isfinite(values)]
    low, high = float(known.min(initial=0)), float(known.max(initial=0))
    step = (high - low) / _LEVELS or 1.0
    levels = np.nan_to_num(np.rint((values - low) / step), nan=_LEVELS + 1)
    return {"n": len(values), "low": low, "step": step, "levels": packed(levels)}


def copulas(masses: Sequence[Floats], names: Sequence[str], most_bins: int = 32) -> list[Picture]:
    """Copulas on one scale, each named "across with upwards"."""
    coarse = [coarsened(mass, most_bins) for mass in masses]
    scale = density_scale(mass for mass in coarse if np.isfinite(mass).all())
    pictures = []
    for mass, name in zip(coarse, names, strict=True):
        values, png, sides = density(mass).T[::-1], BytesIO(), name.split(" with ")
        imsave(png, _COLOURS(scale(np.ma.masked_invalid(values))), metadata=_BARE)
        across, upwards = sides if len(sides) == 2 else ("the first", "the second")
        pictures.append(
            {
                "src": "data:image/png;base64," + b64encode(png.getvalue()).decode(),
                "title": name,
                "across": shortened(across, _MOST_LETTERS),
                "upwards": shortened(upwards, _MOST_LETTERS),
                "hover": {"kind": "copula", "title": name, "cells": cells(values)},
            }
        )
    return pictures


def channel_trace(
    panel: Panel, position: int, channel: int, most: int = MOST_POINTS, *, hover: bool = False
) -> Picture:
    """The `trace` of one channel of a series."""
    title = titled("series", panel.names[position])
    if len(panel.channels) > 1:
        title += f" · {titled('channel', panel.channels[channel])}"
    series = pd.Series(panel.values[position][channel], panel.time(position))
    return trace(series, title, most, hover=hover)


def trace(
    series: pd.Series, title: str, most: int = MOST_POINTS, *, hover: bool = False
) -> Picture:
    """At most so many points in a 1000 x 100 box, broken at gaps, with the ends of both axes.

    With ``hover``, each point also has its time and value as text.
    """
    values, times = series.to_numpy(), series.index
    rows = extremes(values, most)
    shown = values[rows] if len(rows) else np.full(1, np.nan)
    x, y = rows / max(len(values) - 1, 1), 98 - 96 * shares(values[rows])
    gaps = np.diff(np.isnan(values).cumsum()[rows], prepend=-len(values)) > len(values) // 100
    steps = zip(np.where(gaps, "M", "L").tolist(), (1000 * x).tolist(), y.tolist(), strict=True)
    unit = "row " * (times.dtype.kind == "i")
    picture: Picture = {
        "title": title,
        "path": "".join(f"{pen}{across:.0f} {down:.0f}" for pen, across, down in steps),
        "low": f"{shown.min():.4g}",
        "high": f"{shown.max():.4g}",
        "start": unit + show_roughly(times[0]),
        "end": unit + show_roughly(times[-1]),
    }
    if hover:
        texts = [f"{unit}{show_time(t)}: {v:.6g}" for t, v in series.iloc[rows].items()]
        picture["hover"] = {
            "kind": "trace",
            "title": title,
            "x": x.round(4).tolist(),
            "texts": texts,
        }
    return picture


def shares(values: Floats) -> Floats:
    """Finite values, from 0 for the lowest to 1 for the highest."""
    # Halves cannot overflow when they are subtracted.
    halves = values / 2 - values.min(initial=np.inf) / 2
    return halves / (halves.max(initial=0) or 1)


def extremes(values: Floats, most: int) -> Array:
    """The rows with a value; of a long series, the lowest and highest of each stretch."""
    rows = np.flatnonzero(np.isfinite(values))
    if len(rows) <= most:
        return rows
    stretch = np.arange(len(rows)) * (most // 2) // len(rows)
    stretches = pd.Series(values[rows], rows).groupby(stretch)
    return np.union1d(stretches.idxmin(), stretches.idxmax())
