"""Is a copula the Gaussian one of its own correlation? Score tests on moments of normal scores.

With a and b the normal scores, u runs along the diagonal and v across it. Each statistic is a
Hermite polynomial in u and v, less the part that a change of either margin would explain.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, stdtr

from .._jit import kernel, plain
from .._types import Array, Floats
from ..copulas._memory import persistence
from ..data._ranks import mid_ranks, rank_codes

SHAPES = ("lower_tail", "upper_tail", "both_tails", "v", "light_tails")
_BOTH, _V, _CLEAR = 2, 3, 2.5
# Each shape's share of the error rate. Those that markets show get the most.
_SHARES = np.array([0.17, 0.17, 0.55, 0.08, 0.03])
_FEWEST_ROWS, _MOST_SIMULATED, _SIMULATED_VALUES = 16, 2048, 400_000
_MOST_CORRELATION, _CORRELATION_STEP = 0.995, 0.5


class Departure(NamedTuple):
    """An entry for each pair."""

    pvalue: Floats
    shape: Array  # A position in `SHAPES`.
    correlation: Floats


class Scored(NamedTuple):
    """``(series, rows)`` normal scores, and how their level and their spread persist."""

    scores: Floats
    level: Floats
    spread: Floats

    @classmethod
    def of(cls, codes: Array) -> "Scored":
        codes = plain(codes)
        level, spread = (np.abs(persistence(codes, of_spread=of)) for of in (False, True))
        return cls(_scores(codes), level, np.maximum(spread, level**2))


def _scores(codes: Array) -> Floats:
    """Normal scores with mean 0."""
    scores = ndtri(mid_ranks(codes))
    return scores - np.nanmean(scores, axis=1, keepdims=True)


def departure(x: Scored, y: Scored, i: Array, j: Array) -> Departure:
    """Test the pairs ``x[i]``, ``y[j]``, whose scores have no heavy ties."""
    n, correlation, *statistics, leans, bends = np.nan_to_num(
        _statistics(x.scores, y.scores, i, j).T
    )
    spread = x.spread[i] * y.spread[j]
    odd = np.maximum(x.level[i] * y.spread[j], x.spread[i] * y.level[j])
    # Bartlett's factor turns the rows into as many independent ones.
    rows = [n * (1 - memory) / (1 + memory) for memory in (odd, odd, spread)]
    z = [one * np.sqrt(own) for one, own in zip(statistics, rows, strict=True)]
    nulls = [_null_moments(own, correlation)[:, k] for k, own in enumerate(rows)]
    upper, bent = (_symmetric_tail(z[k], nulls[k]) for k in (0, 1))
    heavy = _skewed_tail(z[2], nulls[2])
    tails = [_symmetric_tail(-z[0], nulls[0]), upper, heavy, 2 * np.minimum(bent, 1 - bent)]
    # A skewed curve bounds the light side too soon, so that side takes the normal one.
    weighted = np.array([*tails, ndtr((z[2] - nulls[2][:, 0]) / nulls[2][:, 1])]).T / _SHARES
    # Heavy tails make a lean or a bend by chance, so to be named those must stand on their own.
    lean, bend = (np.abs(z[k]) / np.sqrt(own.clip(1e-9)) for k, own in enumerate((leans, bends)))
    shape = np.where(heavy < 0.05, _BOTH, weighted.argmin(axis=1))
    shape = np.where(lean > _CLEAR, z[0] > 0, shape)
    shape = np.where((bend > _CLEAR) & (2 * np.abs(z[1]) > np.abs(z[0])), _V, shape)
    pvalue = weighted.min(axis=1).clip(np.finfo(float).tiny, 1)
    return Departure(np.where(np.abs(correlation) > 1 - 1e-9, 1, pvalue), shape, correlation)


@kernel
def _statistics(x: Floats, y: Floats, i: Array, j: Array) -> Floats:
    """For each pair, on the rows that have both scores: their number and the correlation.

    Then the mean terms for the asymmetry of the tails, a bend, and the weight of both tails, each
    of variance 1 under the null; and the mean squares of the first two.
    """
    found = np.empty((len(i), 7))
    for k in range(len(i)):
        a, b = x[i[k]], y[j[k]]
        n = aa = bb = ab = 0.0
        for t in range(len(a)):
            product = a[t] * b[t]
            if not np.isnan(product):
                n, aa, bb, ab = n + 1, aa + a[t] ** 2, bb + b[t] ** 2, ab + product
        rho = ab / np.sqrt(aa * bb + 1e-300)
        cc = (1 + min(abs(rho), _MOST_CORRELATION)) / 2
        ss = 1 - cc
        left, right = np.sqrt(n / aa), np.sqrt(n / bb) * (-1 if rho < 0 else 1)
        along, across = 0.5 / np.sqrt(cc), 0.5 / np.sqrt(ss)
        # Student's score is the fourth power of the radius; this much of it is a change of margin.
        part = 4 / (2 * (cc**2 + ss**2) + 3)
        uuuu, uuvv, vvvv = 1 - part * cc, 2 - part * 3, 1 - part * ss
        uuu, vvv = (1 + cc) / 3, (1 + ss) / 3
        lean = bend = heavy = leans = bends = 0.0
        for t in range(len(a)):
            u, v = (left * a[t] + right * b[t]) * along, (left * a[t] - right * b[t]) * across
            if not np.isnan(u):
                p, q = u * u - 1, v * v - 1
                first, second = u * (uuu * (p - 2) - cc * q), v * (vvv * (q - 2) - ss * p)
                lean, bend = lean + first, bend + second
                leans, bends = leans + first**2, bends + second**2
                heavy += uuuu * (p * (p - 4) - 2) + uuvv * p * q + vvvv * (q * (q - 4) - 2)
        sizes = 6 * uuu**2 + 2 * cc**2, 6 * vvv**2 + 2 * ss**2
        found[k, 0], found[k, 1] = n, rho
        found[k, 2], found[k, 3] = lean / np.sqrt(sizes[0]) / n, bend / np.sqrt(sizes[1]) / n
        found[k, 4] = heavy / np.sqrt(24 * (uuuu**2 + vvvv**2) + 4 * uuvv**2) / n
        found[k, 5], found[k, 6] = leans / sizes[0] / n, bends / sizes[1] / n
    return found


def _null_moments(rows: Floats, correlation: Floats) -> Floats:
    """``(pairs, statistics, moments)``, interpolated on a grid of sizes and correlations."""
    size = np.log2(rows.clip(_FEWEST_ROWS, _MOST_SIMULATED))
    strength = np.arctanh(np.abs(correlation).clip(max=_MOST_CORRELATION)) / _CORRELATION_STEP
    moments = np.zeros((len(rows), 3, 4))
    for corner in np.ndindex(2, 2):
        at = np.floor([size, strength]).T + corner
        weights = (1 - np.abs(at - np.c_[size, strength])).prod(axis=1)
        for cell in {*map(tuple, at[weights > 0].astype(int).tolist())}:
            own = (at == cell).all(axis=1)
            moments[own] += weights[own, None, None] * _simulated(*cell)
    return moments


@cache
def _simulated(size: int, strength: int) -> Floats:
    """The mean, spread, skewness and excess kurtosis of each statistic on Gaussian pairs."""
    n, rho = 2**size, np.tanh(strength * _CORRELATION_STEP)
    count = min(max(_SIMULATED_VALUES // n, 2000), 5000)
    a, b = np.random.default_rng([size, strength]).standard_normal((2, count, n))
    table = _scores(np.arange(n, dtype=np.int32)[None])[0]
    x, y = (table[rank_codes(side)] for side in (a, rho * a + np.sqrt(1 - rho**2) * b))
    z = _statistics(x, y, np.arange(count), np.arange(count))[:, 2:5] * np.sqrt(n)
    mean = z.mean(axis=0) * [0, 0, 1]
    spread = np.sqrt(((z - mean) ** 2).mean(axis=0))
    higher = [(((z - mean) / spread) ** power).mean(axis=0) for power in (3, 4)]
    return np.array([mean, spread, higher[0], higher[1] - 3]).T


def _symmetric_tail(z: Floats, null: Floats) -> Floats:
    """The upper tail of the Student curve with the null's spread and kurtosis."""
    freedom = 4 + 6 / null[:, 3].clip(0.05)
    return stdtr(freedom, -z / null[:, 1] * np.sqrt(freedom / (freedom - 2)))


def _skewed_tail(z: Floats, null: Floats) -> Floats:
    """The upper tail of the lognormal curve with the null's mean, spread and skewness."""
    variation = 2 * np.sinh(np.arcsinh(null[:, 2].clip(0.1) / 2) / 3)
    sigma = np.sqrt(np.log1p(variation**2))
    ratio = 1 + variation * (z - null[:, 0]) / null[:, 1]
    return ndtr(-np.log(ratio.clip(1e-9)) / sigma - sigma / 2)
