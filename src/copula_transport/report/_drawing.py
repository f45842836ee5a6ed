"""Steps that several plots share."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap, Normalize, TwoSlopeNorm
from matplotlib.image import AxesImage

from .._types import Floats
from ._style import DIVERGING, FAINT, NO_VALUE, density, density_range, shortened


def colour_map(colours: Sequence[str], values: Floats | None = None) -> Colormap:
    """One of the scales in `_style`, with its colours at these ``values`` or evenly spaced."""
    values = np.arange(len(colours), dtype=float) if values is None else values
    stops = list(zip((values - values[0]) / np.ptp(values), colours, strict=True))
    return LinearSegmentedColormap.from_list("copula", stops).with_extremes(bad=NO_VALUE)


def density_scale(masses: Iterable[Floats]) -> Normalize:
    """One scale for several copulas: blue below independence, and red above."""
    low, middle, high = density_range(masses)
    return TwoSlopeNorm(middle, low, high)


def axes_or_new(ax: Axes | None, width: float, height: float) -> Axes:
    """The given axes, or those of a new pyplot figure of this size in inches."""
    if ax is None:
        from matplotlib.pyplot import subplots

        return subplots(figsize=(width, height), layout="constrained")[1]
    return ax


def draw_copula(ax: Axes, mass: Floats, scale: Normalize) -> AxesImage:
    """Fill the unit square, with the first variable across and the second upwards."""
    return ax.imshow(
        density(mass).T,
        colour_map(DIVERGING),
        scale,
        aspect="equal",
        interpolation="nearest",
        origin="lower",
        extent=(0, 1, 0, 1),
    )


def inset_copula(
    ax: Axes, corner: tuple[float, float], side: float, mass: Floats, scale: Normalize
) -> Axes:
    """A small copula with no ticks, placed in the data coordinates of ``ax``."""
    inset = ax.inset_axes((*corner, side, side), transform=ax.transData)
    draw_copula(inset, mass, scale)
    inset.set(xticks=[], yticks=[])
    inset.spines[:].set_color(FAINT)
    return inset


def name_ticks(
    ax: Axes, side: str, places: Sequence[float], names: Sequence[object], size: float | None = None
) -> None:
    """Label the "x" or "y" axis. Names are plain text: a ``$`` starts no formula."""
    texts = [shortened(name) for name in names]
    upright = side == "x" and max(map(len, texts), default=0) * len(texts) > 60
    size = size or (9 if len(texts) <= 25 else 6)
    axis = ax.xaxis if side == "x" else ax.yaxis
    axis.set_ticks(places, texts, parse_math=False, fontsize=size, rotation=90 * upright)
    axis.set_tick_params(length=0)
