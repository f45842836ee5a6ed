"""Readable summaries of the copulas held in the last two axes of an array of masses."""

import numpy as np

from .._types import Floats


def rank_correlation(masses: Floats) -> Floats:
    """The correlation of the cells' centres: Spearman's rho, as far as the grid shows it."""
    return _correlation(masses, _ranks(masses), _ranks(masses))


def tails(masses: Floats) -> tuple[Floats, Floats]:
    """The chance that one variable is in its lowest, or highest, tenth when the other is."""
    bins = masses.shape[-1]
    corner = max(round(bins / 10), 1)
    lower, upper = masses[..., :corner, :corner], masses[..., -corner:, -corner:]
    return lower.sum(axis=(-2, -1)) * bins / corner, upper.sum(axis=(-2, -1)) * bins / corner


def measures(masses: Floats) -> dict[str, Floats]:
    """The above, and the correlations between ranks and their distances from the median."""
    rank, (lower, upper) = _ranks(masses), tails(masses)
    return {
        "rank correlation": rank_correlation(masses),
        "lower tail": lower,
        "upper tail": upper,
        "extremes": _correlation(masses, np.abs(rank), np.abs(rank)),
        "bend": _correlation(masses, np.abs(rank), rank),
        "spread": _correlation(masses, rank, np.abs(rank)),
    }


def coarsened(mass: Floats, most: int) -> Floats:
    """A copula, or a stack of them, with at most so many cells a side."""
    bins = mass.shape[-1]
    if bins <= most:
        return mass
    edges = np.linspace(0, bins, most + 1)
    shares = np.diff((edges[:, None] - np.arange(bins)).clip(0, 1), axis=0)
    return shares @ mass @ shares.T


def _ranks(masses: Floats) -> Floats:
    return np.arange(masses.shape[-1]) - (masses.shape[-1] - 1) / 2


def _correlation(masses: Floats, x: Floats, y: Floats) -> Floats:
    x, y = ((side - side.mean()) / max(side.std(), 1e-300) for side in (x, y))
    return x @ masses @ y
