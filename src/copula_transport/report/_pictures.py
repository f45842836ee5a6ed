"""The page's pictures, each with what the browser needs to name the thing under the pointer.

Users' names are never drawn: the page sets them as text, so any script and any symbol is safe.
Nor is Matplotlib used: importing it would add a quarter to the time of a small run.
"""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image, ImageColor

from .._errors import titled
from .._types import Array, Floats
from ..cluster._layout import Tree
from ..copulas._measures import coarsened
from ..data._panel import Panel
from ._style import DIVERGING, NO_VALUE, colour, density, density_range, shortened

Picture = dict[str, Any]

MOST_IN_MATRIX = 600
_MOST_NAMED = 40
_MOST_BINS = 32
_LEVELS = 65_534  # One more stands for a missing value.
_TRACE_POINTS = 400
_SHADES = 255  # As above; so each pixel is one byte.


def _png(values: Floats, colours: Sequence[str], scale: Sequence[float]) -> str:
    """A data URI. ``scale`` holds the values at evenly spaced places among the ``colours``."""
    shades = np.interp(values, scale, np.linspace(0, _SHADES - 1, len(scale)))
    image = Image.fromarray(np.nan_to_num(np.rint(shades), nan=_SHADES).astype(np.uint8))
    places = np.linspace(0, _SHADES - 1, len(colours))
    bands = zip(*map(ImageColor.getrgb, colours), strict=True)
    palette = np.transpose([np.interp(np.arange(_SHADES), places, band) for band in bands])
    image.putpalette([*palette.round().astype(int).flat, *ImageColor.getrgb(NO_VALUE)])
    png = BytesIO()
    image.save(png, "png")
    return "data:image/png;base64," + b64encode(png.getvalue()).decode()


def heat_map(values: Floats, colours: Sequence[str], scale: Sequence[float]) -> Picture:
    """A square table as one pixel per cell, with its values to 16 bits."""
    known = values[np.isfinite(values)]
    low, high = float(known.min(initial=0)), float(known.max(initial=0))
    step = (high - low) / _LEVELS or 1.0
    levels = np.nan_to_num(np.rint((values - low) / step), nan=_LEVELS + 1).astype("<u2")
    cells = {
        "n": len(values),
        "low": low,
        "step": step,
        "levels": b64encode(levels.tobytes()).decode(),
    }
    return {"src": _png(values, colours, scale), "cells": cells}


def matrix(
    values: Floats,
    names: Sequence[object],
    tree: Tree,
    colours: Sequence[str],
    scale: tuple[float, float],
) -> Picture:
    """A matrix in the order of a tree, under that tree."""
    ordered = [str(names[i]) for i in tree.order]
    return {
        **heat_map(values[np.ix_(tree.order, tree.order)], colours, scale),
        "names": ordered,
        "ticks": [shortened(name, 22) for name in ordered] if len(names) <= _MOST_NAMED else [],
        "tree": _branches(tree),
        "method": tree.method,
        "gradient": ", ".join(colours),
        "low": scale[0],
        "high": scale[1],
    }


def _branches(tree: Tree) -> dict[str, str]:
    """The SVG path of each colour, in a box one unit wide for each leaf and 100 high."""
    joins = tree.links[:, 1, 1]
    highest = 1.03 * joins.max(initial=0) or 1
    # Distances are often all alike, which would leave the branching a sliver at the top.
    lowest = max(0, 1.15 * joins.min(initial=highest / 1.03) - 0.15 * highest)
    places = tree.links[..., 0]
    depths = 100 * np.minimum((highest - tree.links[..., 1]) / (highest - lowest), 1)
    paths: dict[str, str] = {}
    for x, y, owner in zip(places, depths, tree.clusters, strict=True):
        link = f"M{x[0]:.2f} {y[0]:.1f}V{y[1]:.1f}H{x[2]:.2f}V{y[3]:.1f}"
        paths[colour(owner)] = paths.get(colour(owner), "") + link
    return paths


def copulas(masses: Sequence[Floats]) -> list[Picture]:
    """Copulas on one scale, with the first variable across and the second upwards."""
    coarse = [coarsened(mass, _MOST_BINS) for mass in masses]
    scale = density_range(coarse)
    return [heat_map(density(mass).T[::-1], DIVERGING, scale) for mass in coarse]


def trace(panel: Panel, position: int, channel: int) -> Picture:
    """One channel as an SVG path in a 1000 x 100 box, broken at gaps."""
    values = panel.values[position][channel]
    rows = _extremes(values)
    shown = values[rows]
    # Halves cannot overflow when they are subtracted.
    halves = shown / 2 - shown.min() / 2
    x, y = rows / max(len(values) - 1, 1), 96 - 92 * (halves / (halves.max() or 1))
    gaps = np.diff(np.isnan(values).cumsum()[rows], prepend=0) > len(values) // 100
    gaps[0] = True
    times = panel.time(position)
    unit = "row " * (panel.times is None)
    steps = zip(np.where(gaps, "M", "L"), 1000 * x, y, strict=True)
    return {
        "name": titled("series", panel.names[position]),
        "channel": titled("channel", panel.channels[channel]),
        "path": "".join(f"{pen}{across:.0f} {down:.0f}" for pen, across, down in steps),
        "x": x.round(4).tolist(),
        "span": unit + " to ".join(moment(time) for time in times[[0, -1]]),
        "times": [unit + moment(time) for time in times[rows]],
        "values": [f"{value:.6g}" for value in shown],
    }


def _extremes(values: Floats) -> Array:
    """The rows with a value; of a long series, the lowest and highest of each stretch."""
    rows = np.flatnonzero(np.isfinite(values))
    if len(rows) <= _TRACE_POINTS:
        return rows
    stretch = np.arange(len(rows)) * (_TRACE_POINTS // 2) // len(rows)
    stretches = pd.Series(values[rows], rows).groupby(stretch)
    return np.union1d(stretches.idxmin(), stretches.idxmax())


def moment(time: Any) -> str:
    """A date, a time into a recording or a row number, briefly."""
    if hasattr(time, "total_seconds"):
        return f"{time.total_seconds():g} s"
    return str(time).removesuffix(" 00:00:00")
