"""The colours and scales that the plots and the page share."""

from collections.abc import Iterable

import numpy as np

from .._types import Floats

INK, GREY, FAINT = "#1c2430", "#667085", "#d9dee5"
BLUE, RED, NO_VALUE = "#2166ac", "#b2182b", "#b9bec6"
# Evenly spaced stops, from the lowest value to the highest.
DIVERGING = (BLUE, "#92c5de", "#fafafa", "#f4a582", RED)
NEARNESS = ("#0b2545", "#1d5b8f", "#4f9fc4", "#b5dbe4", "#f7fbfc")

# Each is dark enough to carry white text.
_TEN = "#2b6cb0 #c05621 #2b7d54 #a61b29 #805ad5 #8c564b #b83280 #0b7a85 #756f0a #4a5568"
_DARKER = "#393b79 #637939 #8c6d31 #843c39 #7b4173 #5254a3 #ad494a #a55194"
COLOURS = f"{_TEN} {_DARKER}".split()


def colour(cluster: int) -> str:
    """The colour of a cluster; grey for -1, which is none."""
    return COLOURS[cluster % len(COLOURS)] if cluster >= 0 else GREY


def density(mass: Floats) -> Floats:
    """Each cell's mass as a multiple of what independence would put there."""
    return mass * (mass.size / mass.sum())


def density_range(masses: Iterable[Floats]) -> tuple[float, float, float]:
    """The lowest, middle and highest colour of several copulas; the middle is independence."""
    return 0.0, 1.0, max([2.0, *(density(mass).max() for mass in masses)])


def distance_stops(distances: Floats) -> Floats:
    """The distance at each colour of `NEARNESS`. The nearest pairs get most of the colours."""
    apart = distances[np.triu_indices(len(distances), 1)]
    stops = np.quantile(apart if len(apart) else [0.0], [0, 0.005, 0.08, 0.5, 0.98])
    if stops[-1] - stops[0] < 1e-9:
        return np.linspace(0, stops[-1] or 1, len(stops))
    # Among a few series, quantiles would draw small gaps as large ones.
    return (2 * stops + np.linspace(stops[0], stops[-1], len(stops))) / 3


def shortened(name: object, most: int = 28) -> str:
    """A name on one line, with its middle cut if long: similar names differ at either end."""
    text = " ".join(str(name).split())
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"
