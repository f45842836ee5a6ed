"""The null of circular shifts of y against x, which keep each series' own memory."""

from functools import reduce
from math import isqrt
from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import maximum_filter1d
from scipy.special import ndtr

from .._jit import kernel
from .._types import Array, Floats
from ..inter._ranked_pairs import RankedPairs
from ._aim import Aim, Sums, sums_of
from ._rank_scores import rank_scores
from ._shuffles import reordered_sums, scaled, share_reaching

_SHIFTS_AT_ONCE = 2**16
_FEWEST_RESAMPLES = 99
_NOTABLE = 2.0


class Scan(NamedTuple):
    """Pairs of series, over the lags ``-max_lag`` to ``max_lag``."""

    z: Floats  # (pairs, lags): the largest over the candidates
    statistic: Floats  # (pairs,): the best, on the scale of its own terms
    best: Array  # (pairs,): the position of the best lag
    target: Array  # (pairs,): the position of the best target at that lag
    pvalue: Floats  # (pairs,)


class _Terms(NamedTuple):
    """The ``(series, scores, rows)`` of both sides, and the fields of `Sums` that combine them."""

    x: Floats
    y: Floats
    products: Array
    starts: Array

    @classmethod
    def of(cls, sums: Sums, pairs: RankedPairs) -> "_Terms":
        x, y = (
            rank_scores(codes, mix).reshape(len(codes), -1, codes.shape[2])
            for codes, mix in zip(pairs[:2], sums.mixes, strict=True)
        )
        return cls(x, y, sums.products, sums.starts)


def scan(aim: Aim, pairs: RankedPairs, max_lag: int = 0, counted: bool = True) -> Scan:
    """Score pairs that have no gaps. Without lags, they may be padded.

    The p-value is the share of shifts whose window of lags reaches the observed maximum.
    That share is never below ``lags / rows``; where the normal tail is, it takes over.
    Unless ``counted``, the tail alone is used, and a sum that would not be notable even among
    shuffles scores 0. That is quicker, and errs on the large side.
    """
    sums, (i, j), n = sums_of(aim, pairs.x.shape[1]), pairs[2:], pairs.lengths
    terms, lags = _Terms.of(sums, pairs), np.arange(-max_lag, max_lag + 1)
    shuffled = _over_shuffles(terms, i, j) / n[:, None]
    wanted = np.ones(shuffled.shape, bool)
    if not counted:
        wanted = _unshifted(terms, i, j) ** 2 > _NOTABLE**2 * shuffled
    width = pairs.x.shape[2]
    size = _transform_size(n, width, len(sums.starts) - 1)
    left, right = _spectra(terms, 0, i, wanted, size), _spectra(terms, 1, j, wanted, size)

    def some(k: Array) -> list[Array]:
        pair, each = np.nonzero(wanted[k])
        cross = _cross_spectra(terms, *left, *right, i[k][pair], j[k][pair], each)
        rows, shifted = n[k][pair], None
        near: Floats = np.zeros((len(k), len(sums.starts) - 1, len(lags)))
        if size == width and not max_lag:
            near[pair, each, 0] = _unshifted_z(cross, size)
        else:
            shifted = _circular_z(irfft(cross, size), rows, width)
            near[pair, each] = shifted[:, lags]
        near = near[:, sums.which] * sums.signs[:, None]
        z = near.max(axis=1)
        best = z.argmax(axis=1)
        candidate = near[np.arange(len(k)), :, best].argmax(axis=1)
        chosen = sums.which[candidate]
        inflation = _crowding(terms, i[k], j[k], n[k], chosen, lags[best], shuffled[k, chosen])
        observed = z.max(axis=1) / np.sqrt(inflation)
        tail = len(sums.which) * len(lags) * ndtr(-observed)
        pvalue = np.maximum(tail, np.finfo(float).tiny)
        if counted and (own := tail >= len(lags) / n[k]).any():
            at = own[pair]
            if shifted is None:
                by_sum = _circular_z(irfft(cross[at], size), rows[at], width)
            else:
                by_sum = shifted[at]
            by_sum = by_sum.reshape(own.sum(), -1, width)
            signed = zip(sums.which, sums.signs, strict=True)
            top = reduce(np.maximum, (sign * by_sum[:, s] for s, sign in signed))
            windows = maximum_filter1d(top, len(lags), mode="wrap") if max_lag else top
            pvalue[own] = share_reaching(windows, observed[own], n[k][own])
        return [z, observed, best, candidate, pvalue]

    count = min(1 + wanted.sum() * size // _SHIFTS_AT_ONCE, len(i))
    parts = map(some, np.array_split(np.arange(len(i)), count))
    z, statistic, best, candidate, pvalue = map(np.concatenate, zip(*parts, strict=True))
    return Scan(z, statistic, best, aim.target(candidate, len(sums.which)), pvalue)


def crowding(aim: Aim, pair: RankedPairs, candidate: int) -> float:
    """How much more one candidate's sum varies, for one pair, than it would over shuffles."""
    sums, n = sums_of(aim, pair.x.shape[1]), pair.lengths
    terms, chosen = _Terms.of(sums, pair), sums.which[[candidate]]
    shuffled = _over_shuffles(terms, pair.i, pair.j)[0, chosen] / n
    return float(_crowding(terms, pair.i, pair.j, n, chosen, 0 * n, shuffled)[0])


def _transform_size(lengths: Array, width: int, n_sums: int) -> int:
    """Padded to twice the rows, one quick size serves pairs of every length.

    Their own length spares most inverse transforms, but may be several times as slow a size.
    """
    if (lengths == width).all() and (n_sums > 1 or next_fast_len(width, real=True) == width):
        return width
    return int(next_fast_len(2 * width, real=True))


def _unshifted_z(spectra: Array, n: int) -> Floats:
    """The first value of ``irfft(spectra, n)`` over its root mean square, by Parseval's rule."""
    parts, single = spectra.view(float), spectra[:, [0] if n % 2 else [0, -1]].real
    first = 2 * spectra.real.sum(axis=1) - single.sum(axis=1)
    return scaled(first / n, (2 * np.vecdot(parts, parts) - np.vecdot(single, single)) / n**2)


def _spectra(
    terms: _Terms, side: int, series: Array, wanted: Array, size: int
) -> tuple[Array, Array]:
    """Those of one side's scores that the wanted sums need, and the place of each among them."""
    padded, places = _needed(terms, side, series, wanted, size)
    return rfft(padded), places


@kernel
def _needed(
    terms: _Terms, side: int, series: Array, wanted: Array, size: int
) -> tuple[Floats, Array]:
    scores, count = terms.y if side else terms.x, 0
    places = np.full(scores.shape[:2], -1)
    for k, s in np.argwhere(wanted):
        for a in terms.products[terms.starts[s] : terms.starts[s + 1], side]:
            if places[series[k], a] < 0:
                places[series[k], a], count = count, count + 1
    padded = np.zeros((count, size))
    for v, a in np.argwhere(places >= 0):
        own, out = scores[v, a], padded[places[v, a]]
        for t in range(len(own)):
            out[t] = own[t]
    return padded, places


@kernel
def _unshifted(terms: _Terms, i: Array, j: Array) -> Floats:
    x, y, products, starts = terms
    sums = np.zeros((len(i), len(starts) - 1))
    for k, s in np.ndindex(sums.shape):
        for a, b in products[starts[s] : starts[s + 1]]:
            sums[k, s] += np.dot(x[i[k], a], y[j[k], b])
    return sums


@kernel
def _over_shuffles(terms: _Terms, i: Array, j: Array) -> Floats:
    """Each sum's variance over shuffles, times the rows."""
    x, y, products, starts = terms
    x_grams = np.full((len(x), x.shape[1], x.shape[1]), np.nan)
    y_grams = np.full((len(y), y.shape[1], y.shape[1]), np.nan)
    variances = np.zeros((len(i), len(starts) - 1))
    for k, s in np.ndindex(variances.shape):
        u, v = i[k], j[k]
        for p in range(starts[s], starts[s + 1]):
            for q in range(starts[s], p + 1):
                a, b, c, d = products[p, 0], products[q, 0], products[p, 1], products[q, 1]
                if np.isnan(x_grams[u, a, b]):
                    x_grams[u, a, b] = np.dot(x[u, a], x[u, b])
                if np.isnan(y_grams[v, c, d]):
                    y_grams[v, c, d] = np.dot(y[v, c], y[v, d])
                variances[k, s] += (1 + (q < p)) * x_grams[u, a, b] * y_grams[v, c, d]
    return variances


@kernel
def _cross_spectra(
    terms: _Terms, x: Array, x_at: Array, y: Array, y_at: Array, i: Array, j: Array, sums: Array
) -> Array:
    """The spectrum of each listed sum as a function of the shift of y."""
    cross = np.zeros((len(i), x.shape[1]), x.dtype)
    for k, s in enumerate(sums):
        for a, b in terms.products[terms.starts[s] : terms.starts[s + 1]]:
            left, right, out = x[x_at[i[k], a]], y[y_at[j[k], b]], cross[k]
            for f in range(len(out)):
                out[f] += left[f].conjugate() * right[f]
    return cross


@kernel
def _circular_z(linear: Floats, lengths: Array, width: int) -> Floats:
    """Wrap sums at every shift round to each pair's length, and scale them; NaN pads them."""
    z = np.empty((len(linear), width))
    for k, n in enumerate(lengths):
        ahead, behind, out = linear[k], linear[k, -n:], z[k, :n]
        for h in range(n):
            out[h] = ahead[h] + behind[h] * (len(ahead) > n)
        variance = np.dot(out, out) / n
        scale = variance**-0.5 if variance > 1e-18 else 0.0
        for h in range(n):
            out[h] *= scale
        z[k, n:] = np.nan
    return z


@kernel
def _crowding(
    terms: _Terms, i: Array, j: Array, lengths: Array, sums: Array, lags: Array, shuffled: Floats
) -> Floats:
    """The observed terms' sum of squares, relative to its mean over shuffles; at least 1.

    A sum made by a few rows (rare events, bursts of volatility) is large more often than shifts or
    shuffles show, in either direction. Normalising it by its own terms restores its size.
    """
    x, y, products, starts = terms
    crowding, ones = np.empty(len(i)), np.ones(x.shape[2])
    for k, n in enumerate(lengths):
        by_row, shift = np.zeros(x.shape[2]), lags[k] % n
        for a, b in products[starts[sums[k]] : starts[sums[k] + 1]]:
            left, right = x[i[k], a], y[j[k], b]
            for t in range(n - shift):
                by_row[t] += left[t] * right[np.uint64(t + shift)]
            for t in range(n - shift, n):
                by_row[t] += left[t] * right[t + shift - n]
        # A correlation r raises the squares by 1 + 2 r ** 2 of itself, which is no fault.
        expected = shuffled[k] + 2 * np.dot(by_row, ones) ** 2 / n
        crowding[k] = max(np.dot(by_row, by_row) / max(expected, 1e-18), 1.0)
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


def _swap_pieces(n: int, generator: np.random.Generator) -> Array:
    first, second = np.sort(1 + generator.permutation(n - 1)[:2])
    order = np.r_[:first, second:n, first:second]
    return np.roll((order + generator.integers(n)) % n, generator.integers(n))
