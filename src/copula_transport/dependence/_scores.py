"""Smooth functions of rank, in which a copula's departure from independence is expanded.

The *waves* are the cosines of the transport embedding. The *responses* are the ways in which a
noisy variable can react: in level (the normal score), spread, skew and tails (Legendre
polynomials). Each has mean 0 and variance 1 on (0, 1). An observation's score is the function's
mean over its rank interval, which tied values share, as in the checkerboard copula.
"""

from functools import lru_cache

import numpy as np
from numpy.polynomial import Legendre
from scipy.special import ndtri

from .._types import Array, Floats

N_WAVES = 24
N_RESPONSES = 4
N_SCORES = N_WAVES + N_RESPONSES
WAVES = slice(0, N_WAVES)
RESPONSES = slice(N_WAVES, N_SCORES)
_LONGEST_CACHED = 20_000


def rank_scores(codes: Array, mix: Floats) -> Floats:
    """Scores of ``(..., rows)`` rank codes with no gaps, as ``(..., len(mix), rows)``.

    Each row of ``mix`` is a combination of the `N_SCORES` functions. A score that the ties make
    constant is exactly 0.
    """
    n = codes.shape[-1]
    integrals = mix @ (_cached_integrals(n) if n <= _LONGEST_CACHED else _integrals(n))
    scores = np.empty((*codes.shape[:-1], len(mix), n))
    for channel in np.ndindex(codes.shape[:-1]):
        counts = np.bincount(codes[channel])
        high, width = counts.cumsum()[codes[channel]], counts[codes[channel]]
        scores[channel] = integrals.take(high, axis=1) - integrals.take(high - width, axis=1)
        scores[channel] *= n / width
    scores[np.ptp(scores, axis=-1) < 1e-9] = 0.0
    return scores


def cell_scores(bins: int) -> Floats:
    """Each function's mean over each bin, as ``(N_SCORES, bins)``."""
    return np.diff(_cached_integrals(bins)) * bins


def _integrals(n: int) -> Floats:
    """Each function's integral from 0 to 0, 1/n, ..., 1."""
    edges = np.arange(n + 1) / n
    angles = np.pi * np.arange(1, N_WAVES + 1)[:, None]
    level = -np.exp(-(ndtri(edges) ** 2) / 2) / np.sqrt(2 * np.pi)
    shapes = [
        np.sqrt(2 * degree + 1) * Legendre.basis(degree, domain=(0, 1)).integ(lbnd=0)(edges)
        for degree in range(2, N_RESPONSES + 1)
    ]
    return np.vstack([np.sqrt(2) * np.sin(angles * edges) / angles, level, *shapes])


_cached_integrals = lru_cache(maxsize=16)(_integrals)
