"""A copula of two variables, x and y, in plain words."""

import numpy as np

from .._types import Floats
from ..copulas._families import family_mass
from ..copulas._measures import rank_correlation, tails
from ..copulas._targets import resolve_targets
from ..transport._embedding import embed

NO_DEPENDENCE = "no clear dependence"
_PATTERNS = {
    "comonotone": "positive dependence",
    "countermonotone": "negative dependence",
    "v": "V shape: y is high at both extremes of x",
    "inverted_v": "inverted V: y is low at both extremes of x",
    "cross": "cross: extremes coincide, in either direction",
    "circle": "ring: when one is extreme, the other is middling",
    "sine": "wave: y rises and falls with x",
}
_STRENGTHS = {0.15: "very weak", 0.3: "weak", 0.5: "moderate", 0.8: "strong", 9: "very strong"}
_LEAST_LIKENESS = 0.75
# A corner must hold this much more of its tail's mass to be mentioned.
_NOTABLE = 0.06


def describe(mass: Floats, error: float) -> tuple[str, bool]:
    """The words for a copula, and whether they are true of its transpose instead.

    Departures from independence within ``error``, a distance in the embedding, are not described.
    """
    bins, vector = len(mass), embed(mass)
    size = float(np.linalg.norm(vector))
    if size <= error:
        return NO_DEPENDENCE, False
    patterns = embed(np.array([one.mass for one in resolve_targets(list(_PATTERNS), bins)]))
    sizes = np.linalg.norm(patterns, axis=1).clip(1e-6)  # A coarse grid hides some patterns.
    likeness = embed(np.array([mass, mass.T])) @ patterns.T / sizes / size
    turn, best = np.unravel_index(likeness.round(5).argmax(), likeness.shape)
    words = list(_PATTERNS.values())[best]
    if likeness[turn, best] < _LEAST_LIKENESS:
        return "an irregular pattern", bool(turn)
    if best > 1:
        return f"{_strength(size / sizes[best])} {words}", bool(turn)
    rho = abs(float(rank_correlation(mass)))
    corners = _corners(mass[:, ::-1] if best else mass, rho, opposed=bool(best), error=error)
    return f"{_strength(rho)} {words}{corners}", False


def _strength(share: float) -> str:
    return next(word for limit, word in _STRENGTHS.items() if share < limit)


def _corners(mass: Floats, rho: float, opposed: bool, error: float) -> str:
    """How the corners of a rising copula differ from each other, or from a Gaussian one's."""
    bins, (low, high) = len(mass), tails(mass)
    notable = max(_NOTABLE, 6 * error)
    if abs(low - high) > 2 * notable:
        which = "low" if low > high else "high"
        return f", tighter when x is {which}" if opposed else f", tighter when both are {which}"
    # The grid hides part of a correlation, so the Gaussian copula is matched on the grid too.
    correlations = np.array([0, 0.3, 0.6, 0.8, 0.9, 0.97, 0.999])
    gaussians = np.array([family_mass("gaussian", bins, rho=value) for value in correlations])
    usual = np.interp(rho, rank_correlation(gaussians), tails(gaussians)[0])
    return ", tighter in both tails" if min(low, high) - usual > notable else ""
