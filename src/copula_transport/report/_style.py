"""The colours and scales that the plots and the page share."""

from collections.abc import Iterable

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import LinearSegmentedColormap, TwoSlopeNorm, to_hex

from .._types import Floats

INK, GREY, FAINT = "#1c2430", "#667085", "#d9dee5"
BLUE, RED = "#2166ac", "#b2182b"
DIVERGING = LinearSegmentedColormap.from_list(
    "copula", [BLUE, "#92c5de", "#fafafa", "#f4a582", RED]
).with_extremes(bad="#b9bec6")
NEARNESS = LinearSegmentedColormap.from_list(
    "nearness", ["#0b2545", "#1d5b8f", "#4f9fc4", "#b5dbe4", "#f7fbfc"]
).with_extremes(bad="#b9bec6")

_TEN = "#2b6cb0 #dd6b20 #2f855a #c53030 #805ad5 #8c564b #d53f8c #0f9aa8 #9a9412 #4a5568"
_COLOURS = [*_TEN.split(), *(to_hex(colormaps["tab20b"](i)) for i in (*range(0, 20, 4), 1, 13, 17))]
_MARKERS = "os^Dv"


def colour(cluster: int) -> str:
    """The colour of a cluster."""
    return _COLOURS[cluster % len(_COLOURS)]


def marker(cluster: int) -> str:
    """A shape, which tells apart clusters of like colour."""
    return _MARKERS[cluster % len(_MARKERS)]


def density(mass: Floats) -> Floats:
    """Each cell's mass as a multiple of what independence would put there."""
    return mass * (mass.size / mass.sum())


def density_scale(masses: Iterable[Floats]) -> TwoSlopeNorm:
    """One scale for several copulas: blue below independence, and red above."""
    return TwoSlopeNorm(1, 0, max(2.0, *(density(mass).max() for mass in masses)))


def distance_range(distances: Floats) -> tuple[float, float]:
    """Colour limits that neither the zero diagonal nor a few outliers can stretch."""
    apart = distances[np.triu_indices(len(distances), 1)]
    low, high = np.quantile(apart, [0.005, 0.98]) if len(apart) else (0.0, 0.0)
    return (float(low), float(high)) if high - low > 1e-9 else (0.0, float(high) or 1.0)


def titled(noun: str, name: object) -> str:
    """A name, after its noun if it is a bare number."""
    return f"{noun} {name}" if str(name).isdecimal() else str(name)


def shortened(name: object, most: int = 28) -> str:
    """A name on one line, with its middle cut if long: similar names differ at either end."""
    text = " ".join(str(name).split())
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"
