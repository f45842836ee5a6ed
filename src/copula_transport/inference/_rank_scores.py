"""Smooth functions of rank, in which a copula's departure from independence is expanded.

The *waves* are the cosines of the transport embedding. The *responses* are the ways in which a
noisy variable can react: in level (the normal score), spread, skew and tails (Legendre
polynomials). Each has mean 0 and variance 1 on (0, 1). An observation's score is the function's
mean over its rank interval, which tied values share, as in the checkerboard copula.
"""

from functools import lru_cache

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import ndtri

from .._jit import kernel, plain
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
    scores = _means(plain(codes, np.int32).reshape(-1, n), integrals)
    return scores.reshape(*codes.shape[:-1], len(mix), n)


@kernel
def _means(codes: Array, integrals: Floats) -> Floats:
    n = codes.shape[1]
    scores = np.empty((len(codes), len(integrals), n))
    low, high, scale = np.empty(n, np.uint32), np.empty(n, np.uint32), np.empty(n)
    for v in range(len(codes)):
        below = np.zeros(codes[v].max() + 2, np.int64)
        for t in range(n):
            below[np.uint32(codes[v, t] + 1)] += 1
        for code in range(1, len(below)):
            below[code] += below[code - 1]
        for t in range(n):
            low[t], high[t] = below[np.uint32(codes[v, t])], below[np.uint32(codes[v, t] + 1)]
            scale[t] = n / (high[t] - low[t])
        for r in range(len(integrals)):
            row, integral, varies = scores[v, r], integrals[r], False
            for t in range(n):
                row[t] = (integral[high[t]] - integral[low[t]]) * scale[t]
                varies |= abs(row[t] - row[0]) >= 1e-9
            if not varies:
                row[:] = 0.0
    return scores


def cell_scores(bins: int) -> Floats:
    """Each function's mean over each bin, as ``(N_SCORES, bins)``."""
    return np.diff(_cached_integrals(bins)) * bins


def _integrals(n: int) -> Floats:
    """Each function's integral from 0 to 0, 1/n, ..., 1."""
    edges = np.arange(n + 1) / n
    integrals = np.empty((N_SCORES, n + 1))
    # Each wave is the last one turned, which is several times as fast as its own sine.
    turn = power = np.exp(1j * np.pi * edges)
    for wave in range(N_WAVES):
        integrals[wave] = power.imag * (np.sqrt(2) / (np.pi * (wave + 1)))
        power = power * turn
    integrals[N_WAVES] = -np.exp(-(ndtri(edges) ** 2) / 2) / np.sqrt(2 * np.pi)
    legendre = legvander(2 * edges - 1, N_RESPONSES + 1).T
    norms = 2 * np.sqrt(2 * np.arange(2, N_RESPONSES + 1)[:, None] + 1)
    integrals[N_WAVES + 1 :] = (legendre[3:] - legendre[1:-2]) / norms
    return integrals


_cached_integrals = lru_cache(maxsize=16)(_integrals)
