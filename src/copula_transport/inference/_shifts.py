"""The null of circular shifts of y against x, which keep each series' own memory."""

from functools import reduce
from math import isqrt
from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, rfft
from scipy.ndimage import maximum_filter1d
from scipy.special import ndtr

from .._jit import kernel, plain
from .._types import Array, Floats
from ..inter._ranked_pairs import RankedPairs
from ._aim import Aim
from ._shuffles import gram, reordered_sums, scaled, share_reaching

_SHIFTS_AT_ONCE = 2**17
_FEWEST_RESAMPLES = 99


class Scan(NamedTuple):
    """Pairs of series, over the lags ``-max_lag`` to ``max_lag``."""

    z: Floats  # (pairs, lags): the largest over the candidates
    statistic: Floats  # (pairs,): the best, on the scale of its own terms
    best: Array  # (pairs,): the position of the best lag
    target: Array  # (pairs,): the position of the best target at that lag
    pvalue: Floats  # (pairs,)


class _Scored(NamedTuple):
    """One side of one candidate."""

    scores: Floats
    spectra: Array
    grams: Floats


def scan(aim: Aim, pairs: RankedPairs, max_lag: int = 0, counted: bool = True) -> Scan:
    """Score pairs that have no gaps.

    The p-value is the share of shifts whose window of lags reaches the observed maximum.
    That share is never below ``lags / rows``; where the normal tail is, it takes over.
    Unless ``counted``, the tail alone is used, which is quicker and errs on the large side.
    """
    x, y = (
        [_Scored(plain(one), rfft(one), gram(one)) for one in aim.candidates(codes, side)]
        for side, codes in enumerate(pairs[:2])
    )
    step = max(1, _SHIFTS_AT_ONCE // (len(x) * pairs.x.shape[-1]))
    parts = [
        _scan(x, y, pairs.i[start : start + step], pairs.j[start : start + step], max_lag, counted)
        for start in range(0, len(pairs.i), step)
    ]
    z, statistic, best, candidate, pvalue = map(np.concatenate, zip(*parts, strict=True))
    return Scan(z, statistic, best, aim.target(candidate, len(x)), pvalue)


def crowding(aim: Aim, pair: RankedPairs, candidate: int) -> float:
    """How much more one candidate's sum varies, for one pair, than it would over shuffles."""
    scores = (
        plain([*aim.candidates(codes, side)][candidate]) for side, codes in enumerate(pair[:2])
    )
    x, y = (_Scored(one, np.empty((0, 0, 0), complex), gram(one)) for one in scores)
    return float(_crowding(x, y, pair.i, pair.j, np.zeros(1, int))[0])


def _scan(
    x: list[_Scored], y: list[_Scored], i: Array, j: Array, max_lag: int, count: bool
) -> list[Array]:
    n, lags = x[0].scores.shape[-1], np.arange(-max_lag, max_lag + 1)
    cross = np.array(
        [_cross_spectra(a.spectra, b.spectra, i, j) for a, b in zip(x, y, strict=True)]
    )
    # The unshifted sum and the variance over shifts need no inverse transform.
    unshifted, variance = _moments(cross, n)
    sums = np.array([irfft(one, n)[:, lags] for one in cross]) if max_lag else unshifted
    near = scaled(sums, variance)
    z = near.max(axis=0)
    best, observed = z.argmax(axis=1), z.max(axis=1)
    candidate = near[:, np.arange(len(z)), best].argmax(axis=0)
    inflation = np.ones(len(z))
    for c in set(candidate.tolist()):
        own = candidate == c
        inflation[own] = _crowding(x[c], y[c], i[own], j[own], lags[best[own]] % n)
    observed = observed / np.sqrt(inflation)
    tail = len(near) * len(lags) * ndtr(-observed)
    pvalue = np.maximum(tail, np.finfo(float).tiny)
    counted = (tail >= len(lags) / n) & count
    if counted.any():
        each = zip(cross, variance, strict=True)
        top = reduce(np.maximum, (scaled(irfft(c[counted], n), v[counted]) for c, v in each))
        windows = maximum_filter1d(top, len(lags), mode="wrap") if max_lag else top
        pvalue[counted] = share_reaching(windows, observed[counted])
    return [z, observed, best, candidate, pvalue]


def _moments(spectra: Array, n: int) -> tuple[Floats, Floats]:
    """The first value and the mean square of ``irfft(spectra, n)``, by Parseval's identity."""
    parts, single = spectra.view(float), spectra[..., [0] if n % 2 else [0, -1]].real
    first = 2 * spectra.real.sum(axis=-1) - single.sum(axis=-1)
    squares = 2 * np.vecdot(parts, parts) - np.vecdot(single, single)
    return first[..., None] / n, squares[..., None] / n**2


@kernel
def _crowding(x: _Scored, y: _Scored, i: Array, j: Array, shifts: Array) -> Floats:
    """The observed terms' sum of squares, relative to its mean over shuffles; at least 1.

    A sum made by a few rows (rare events, bursts of volatility) is large more often than shifts or
    shuffles show, in either direction. Normalising it by its own terms restores its size.
    """
    n = x.scores.shape[2]
    crowding, terms = np.empty(len(i)), np.empty(n)
    for k in range(len(i)):
        left, right, shift = x.scores[i[k]], y.scores[j[k]], shifts[k]
        terms[:] = 0.0
        expected = observed = 0.0
        for r in range(len(left)):
            for t in range(n - shift):
                terms[t] += left[r, t] * right[r, np.uint64(t + shift)]
            for t in range(n - shift, n):
                terms[t] += left[r, t] * right[r, t + shift - n]
            for s in range(len(left)):
                expected += x.grams[i[k], r, s] * y.grams[j[k], r, s] / n
        for t in range(n):
            observed += terms[t] ** 2
        # A correlation r raises the squares by 1 + 2 r ** 2 of itself, which is no fault.
        crowding[k] = max(observed / max(expected + 2 * terms.sum() ** 2 / n, 1e-18), 1.0)
    return crowding


class Shifts:
    """Some distinct shifts, for a statistic that is too dear to compute at all of them.

    There are only ``n - 1``, and repeating one would overstate the evidence. A series too short
    to give 99 is also cut in three more places, and two of its pieces are swapped.
    """

    def __init__(self, n: int, n_resamples: int, seed: int) -> None:
        generator = np.random.default_rng(seed)
        self.offsets = np.append(0, 1 + generator.permutation(n - 1)[:n_resamples])
        spare = min(n_resamples, _FEWEST_RESAMPLES) - (n - 1)
        self.orders = np.array([_swap_pieces(n, generator) for _ in range(spare)])
        self.n_resamples = len(self.offsets) - 1 + len(self.orders)

    def coefficients(self, left: Floats, right: Floats) -> Floats:
        """Z-scores of each ``(S, rows)`` score against each ``(G, rows)`` score, at each shift.

        Among hundreds of sums, the spread over a short series' shifts is too noisy a scale. So
        this one is Bartlett's, from the first circular autocovariances; no shift changes it.
        """
        n, spectra = left.shape[-1], (rfft(left), rfft(right))
        x, y = (irfft(np.abs(side) ** 2, n)[:, : min(isqrt(n), n // 10) + 1] for side in spectra)
        variance = (np.outer(x[:, 0], y[:, 0]) + 2 * (x[:, 1:] @ y[:, 1:].T).clip(0)) / (n - 1)
        sums = np.array([irfft(one.conj() * spectra[1], n)[:, self.offsets] for one in spectra[0]])
        sums = sums.transpose(2, 0, 1)
        if len(self.orders):
            swapped = reordered_sums(left[:, None], right[:, None], iter([self.orders]))
            sums = np.concatenate([sums, swapped])
        return scaled(sums, variance)


@kernel
def _cross_spectra(left: Array, right: Array, i: Array, j: Array) -> Array:
    """From the spectra of two stacks of scores, that of each pair's sums at every shift.

    At shift h, that is the sum over r and t of ``left[i, r, t] * right[j, r, (t + h) % n]``.
    """
    cross = np.zeros((len(i), left.shape[2]), left.dtype)
    for k in range(len(i)):
        for r in range(left.shape[1]):
            a, b, out = left[i[k], r], right[j[k], r], cross[k]
            for f in range(len(out)):
                out[f] += a[f].conjugate() * b[f]
    return cross


def _swap_pieces(n: int, generator: np.random.Generator) -> Array:
    first, second = np.sort(1 + generator.permutation(n - 1)[:2])
    order = np.r_[:first, second:n, first:second]
    return np.roll((order + generator.integers(n)) % n, generator.integers(n))
