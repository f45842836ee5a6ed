"""Smooth functions of rank, in which a copula's departure from independence is expanded.

The *waves* are the cosines of the transport embedding. The *responses* are the ways in which a
noisy variable can react: in level (the normal score), spread, skew and tails (Legendre
polynomials). Each has mean 0 and variance 1 on (0, 1). An observation's score is the function's
mean over its rank interval, which tied values share, as in the checkerboard copula.
"""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import ndtri

from .._jit import kernel, plain
from .._types import Array, Floats
from ..data._ranks import known_rows

N_WAVES = 24
N_RESPONSES = 4
N_SCORES = N_WAVES + N_RESPONSES
WAVES = slice(0, N_WAVES)
RESPONSES = slice(N_WAVES, N_SCORES)
_CACHED_VALUES = 2**22


def rank_scores(codes: Array, mix: Floats) -> Floats:
    """Scores of ``(..., rows)`` rank codes with no gaps, as ``(..., len(mix), rows)``.

    Each row of ``mix`` is a combination of the `N_SCORES` functions. A score that the ties make
    constant is exactly 0, as are those of any padding at the end.
    """
    width = codes.shape[-1]
    rows = plain(codes, np.int32).reshape(-1, width)
    scores, lengths = np.empty((len(rows), len(mix), width)), known_rows(rows)
    key, mixed = mix.tobytes(), _cached((len(mix) * width).bit_length())
    for n in set(lengths.tolist()):
        _write_means(rows, lengths, mixed(key, n), scores)
    return scores.reshape(*codes.shape[:-1], len(mix), width)


@cache
def _cached(bits: int) -> Callable[[bytes, int], Floats]:
    """`_mixed` for results of about ``2 ** bits`` values. With gaps, there are many lengths."""
    return lru_cache(maxsize=_CACHED_VALUES >> bits)(_mixed)


def _mixed(mix: bytes, n: int) -> Floats:
    return np.frombuffer(mix).reshape(-1, N_SCORES) @ _integrals(n)


@kernel
def _write_means(codes: Array, lengths: Array, integrals: Floats, scores: Floats) -> None:
    """Score the vectors that are as long as the integrals."""
    n = integrals.shape[1] - 1
    low, high, scale = np.empty(n, np.uint32), np.empty(n, np.uint32), np.empty(n)
    for v in np.flatnonzero(lengths == n):
        own, top, total = codes[v], 0, 0
        for t in range(n):
            top = max(top, own[t])
        below = np.zeros(top + 2, np.int32)
        for t in range(n):
            below[np.uint32(own[t] + 1)] += 1
        for code in range(len(below)):
            total += below[code]
            below[code] = total
        for t in range(n):
            low[t], high[t] = below[np.uint32(own[t])], below[np.uint32(own[t] + 1)]
        for t in range(n):
            scale[t] = n / np.int32(high[t] - low[t])
        for r in range(len(integrals)):
            row, integral = scores[v, r], integrals[r]
            for t in range(n):
                row[t] = (integral[high[t]] - integral[low[t]]) * scale[t]
            same = 0
            while same < n and abs(row[same] - row[0]) < 1e-9:
                same += 1
            row[0 if same == n else n :] = 0.0


@cache
def cell_scores(bins: int) -> Floats:
    """Each function's mean over each bin, as ``(N_SCORES, bins)``."""
    return np.diff(_integrals(bins)) * bins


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
