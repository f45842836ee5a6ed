"""One copula inside a cluster against the same copula elsewhere, in numbers and in words."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.special import stdtr

from .._types import Array, Floats
from ..copulas._empirical import Copula
from ..copulas._measures import coarsened, measures
from ..transport._barycentre import barycentre_mass

# A centre is the barycentre of so many at most.
MOST_COPULAS = 24
# Readers know correlation and tails, so another measure must be clearly more telling.
_FAMILIARITY = {"rank correlation": 2.5, "lower tail": 2.0, "upper tail": 2.0}
# A gap of less than this is not worth a sentence, however consistent it is.
_LEAST_SPREAD = 0.1
_DIRECTIONS = {
    "rank correlation": ("higher rank correlation", "lower rank correlation"),
    "lower tail": ("a stronger lower tail", "a weaker lower tail"),
    "upper tail": ("a stronger upper tail", "a weaker upper tail"),
    "extremes": ("more joint extremes of either sign", "fewer joint extremes of either sign"),
    "bend": ("a more U-shaped link", "a more arched link"),
    "spread": ("a spread that widens more", "a spread that narrows more"),
}
# The same measures, when the second variable is time.
_DIRECTIONS_IN_TIME = {
    "rank correlation": ("a more upward trend", "a more downward trend"),
    "lower tail": ("more lows at the start", "fewer lows at the start"),
    "upper tail": ("more highs at the end", "fewer highs at the end"),
    "extremes": ("more extremes near both ends", "more extremes in the middle"),
    "bend": ("later extremes", "earlier extremes"),
    "spread": ("more of a dip in the middle", "more of a peak in the middle"),
}


@dataclass(frozen=True, eq=False)
class Feature:
    """A named copula, in a cluster and elsewhere.

    Attributes
    ----------
    name, view : str
    effect : float
        The gap between the cluster and the rest, in standard deviations within them. It is
        descriptive: clusters are chosen to differ. Zero when there is no rest.
    measure : str
        The summary of a copula that differs most, such as "rank correlation" or "lower tail".
    inside, outside : float
        Its mean in the cluster and elsewhere; ``outside`` is NaN when there is no rest.
    centre, rest : Copula
        Wasserstein barycentres, computed on first use; ``rest`` is None when there is no rest.
    """

    name: str
    view: str
    effect: float
    measure: str
    inside: float
    outside: float
    _own: Floats = field(repr=False)
    _others: Floats = field(repr=False)

    @cached_property
    def centre(self) -> Copula:
        return Copula(barycentre_mass(_some(self._own)))

    @cached_property
    def rest(self) -> Copula | None:
        return Copula(barycentre_mass(_some(self._others))) if len(self._others) else None

    @property
    def pvalue(self) -> float:
        """For a gap in ``measure``, or with no rest for 0, allowing for the choice of measure."""
        inside, outside = measures(self._own), measures(self._others)
        return len(inside) * t_test(inside[self.measure], outside[self.measure])

    def centres(self, most_bins: int) -> list[Floats]:
        """The masses of ``centre`` and of any ``rest``, on a grid coarse enough to be quick."""
        stacks = (self._own, self._others)
        return [barycentre_mass(coarsened(_some(one), most_bins)) for one in stacks if len(one)]

    @property
    def difference(self) -> str:
        """Such as "a stronger lower tail (0.71 against 0.40)"."""
        if np.isnan(self.outside):
            return f"{self.measure} {self.inside:z.2f}"
        inside, outside = f"{self.inside:z.2f}", f"{self.outside:z.2f}"
        if inside == outside:
            return f"about the same {self.measure} ({inside})"
        words = _DIRECTIONS_IN_TIME if self.view in ("time", "timing") else _DIRECTIONS
        return f"{words[self.measure][self.inside < self.outside]} ({inside} against {outside})"


def _some(masses: Floats) -> Floats:
    return masses[:: -(-len(masses) // MOST_COPULAS)]


def contrast(name: str, view: str, effect: float, own: Floats, others: Floats) -> Feature:
    """Compare two stacks of masses by the measure that separates them best."""
    inside, outside = measures(own), measures(others)
    if not len(others):
        level = float(inside["rank correlation"].mean())
        return Feature(name, view, 0.0, "rank correlation", level, np.nan, own, others)
    gaps = {
        key: abs(inside[key].mean() - outside[key].mean())
        / np.sqrt(inside[key].var() + outside[key].var() + _LEAST_SPREAD**2)
        for key in inside
    }
    measure = max(gaps, key=lambda key: gaps[key] * _FAMILIARITY.get(key, 1.0))
    means = float(inside[measure].mean()), float(outside[measure].mean())
    return Feature(name, view, float(effect), measure, *means, own, others)


def effects(own: Array, others: Array) -> Floats:
    """For each of K parts of ``(n, K, F)`` vectors, the gap between two groups over their spread.

    The gap that sampling alone gives is taken off. Each spread is averaged with the typical
    one, so that a part on which all series nearly agree does not win by a trifle.
    """
    gap = ((own.mean(axis=0, dtype=float) - others.mean(axis=0, dtype=float)) ** 2).sum(axis=1)
    scatter = sum(len(side) * side.var(axis=0, dtype=float).sum(axis=1) for side in (own, others))
    spread = scatter / max(len(own) + len(others) - 2, 1)
    gap = np.maximum(gap - spread * (1 / len(own) + 1 / len(others)), 0)
    return np.sqrt(gap / np.maximum((spread + np.median(spread)) / 2, 1e-6))


def t_test(own: Floats, others: Floats) -> float:
    """Student's p-value for equal means or, with no others, for a mean of 0; NaN for too few."""
    sides = [side for side in (own, others) if len(side)]
    freedom = sum(map(len, sides)) - len(sides)
    if freedom < 1:
        return np.nan
    variance = sum(len(side) * side.var() for side in sides) / freedom
    gap = abs(own.mean() - (others.mean() if len(others) else 0))
    error = np.sqrt(variance * sum(1 / len(side) for side in sides))
    return float(2 * stdtr(freedom, -gap / max(error, 1e-12)))
