"""The page's pictures, each with what the browser needs to name the thing under the pointer.

Users' names are never drawn: the page sets them as text, so any script and any symbol is safe.
"""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import Colormap, Normalize, to_hex
from matplotlib.figure import Figure
from matplotlib.image import imsave

from .._types import Array, Floats
from ..panel._panel import Panel
from ._arrange import Tree
from ._drawing import draw_tree
from ._style import DIVERGING, FAINT, GREY, density, density_scale, shortened, titled

Picture = dict[str, Any]

MOST_IN_MATRIX = 600
_MOST_NAMED = 40
_MOST_BINS = 32
_LEVELS = 65_534  # One more stands for a missing value.
_TRACE_POINTS = 400
_NO_METADATA: Any = {"Software": None}


def _uri(png: BytesIO) -> str:
    return "data:image/png;base64," + b64encode(png.getvalue()).decode()


def new_axes(width: float, height: float, box: tuple[float, float, float, float]) -> Axes:
    """Plain axes in a ``box`` of a figure that pyplot does not know. Sizes are in inches."""
    figure = Figure((width, height), dpi=180, facecolor="white")
    figure.set_layout_engine("none")
    ax = figure.add_axes(box)
    ax.set_facecolor("white")
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(FAINT)
    ax.tick_params(colors=GREY, labelsize=9, length=0)
    return ax


def rendered(ax: Axes, points: Floats | None = None) -> Picture:
    """The figure's ``src``, and ``points`` of the data as ``x`` and ``y`` shares of it."""
    figure, png = ax.figure, BytesIO()
    assert isinstance(figure, Figure)
    # Unlike savefig, this cannot be told by a matplotlibrc to crop, which would move the points.
    FigureCanvasAgg(figure).print_png(png, metadata=_NO_METADATA)
    if points is None:
        return {"src": _uri(png)}
    x, y = (ax.transData + figure.transFigure.inverted()).transform(points).T
    return {"src": _uri(png), "x": x.round(4).tolist(), "y": (1 - y).round(4).tolist()}


def heat_map(values: Floats, colours: Colormap, scale: Normalize) -> Picture:
    """A square table as one pixel per cell, with its values to 16 bits."""
    png = BytesIO()
    pixels = colours(scale(np.ma.masked_invalid(values)), bytes=True)
    imsave(png, pixels, format="png", origin="upper", metadata=_NO_METADATA)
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
    return {"src": _uri(png), "cells": cells}


def gradient(colours: Colormap) -> str:
    """The stops of a CSS gradient."""
    return ", ".join(to_hex(colours(share)) for share in np.linspace(0, 1, 9))


def matrix(
    values: Floats, names: Sequence[object], tree: Tree, colours: Colormap, scale: Normalize
) -> Picture:
    """A matrix in the order of a tree, under that tree."""
    n = len(names)
    ax = new_axes(6.4, 1.1, (0, 0, 1, 1))
    draw_tree(ax, tree)
    if len(tree.links):
        # Distances are often all alike, which would leave the branching a sliver at the top.
        lowest, highest = tree.links[:, 1, 1].min(), ax.get_ylim()[1]
        ax.set_ylim(bottom=max(0, lowest - 0.15 * (highest - lowest)))
    ax.set_axis_off()
    ordered = [str(names[i]) for i in tree.order]
    return {
        **heat_map(values[np.ix_(tree.order, tree.order)], colours, scale),
        "names": ordered,
        "ticks": [shortened(name, 22) for name in ordered] if n <= _MOST_NAMED else [],
        "tree": rendered(ax)["src"],
        "method": tree.method,
        "gradient": gradient(colours),
        "low": scale.vmin,
        "high": scale.vmax,
    }


def copulas(masses: Sequence[Floats]) -> list[Picture]:
    """Copulas on one scale, with the first variable across and the second upwards."""
    coarse = [coarsened(mass, _MOST_BINS) for mass in masses]
    scale = density_scale(coarse)
    return [heat_map(density(mass).T[::-1], DIVERGING, scale) for mass in coarse]


def coarsened(mass: Floats, most: int) -> Floats:
    """A copula, or a stack of them, with at most so many cells a side."""
    bins = mass.shape[-1]
    if bins <= most:
        return mass
    edges = np.linspace(0, bins, most + 1)
    shares = np.diff((edges[:, None] - np.arange(bins)).clip(0, 1), axis=0)
    return shares @ mass @ shares.T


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
    parts = np.array_split(rows, _TRACE_POINTS // 2)
    return np.unique([part[[values[part].argmin(), values[part].argmax()]] for part in parts])


def moment(time: Any) -> str:
    """A date, a time into a recording or a row number, briefly."""
    if hasattr(time, "total_seconds"):
        return f"{time.total_seconds():g} s"
    return str(time).removesuffix(" 00:00:00")
