"""The aimed score at every circular shift, and p-values finer than the shifts can count."""

from typing import NamedTuple

import numpy as np
from scipy.fft import rfft
from scipy.ndimage import maximum_filter1d
from scipy.special import ndtr

from .._types import Array, Floats
from ._nulls import gram, scaled, share_reaching, shifted_sums
from ._statistics import Aim


class Scan(NamedTuple):
    """One series against several, over the lags ``-max_lag`` to ``max_lag``."""

    z: Floats  # (series, lags): the largest over the candidates
    best: Array  # (series,): the position of the best lag
    candidate: Array  # (series,): the best candidate at that lag
    pvalue: Floats  # (series,)


class Scanner:
    """Compares series with the ``(series, channels, rows)`` codes that it was built on."""

    def __init__(self, aim: Aim, y: Array) -> None:
        self.scores = list(aim.candidates(y, 1))
        self.spectra = [rfft(scores) for scores in self.scores]
        self.grams = [gram(scores) for scores in self.scores]

    def scan(self, x_scores: list[Floats], max_lag: int = 0) -> Scan:
        """Score one series, given as each candidate's ``(R, rows)`` scores.

        The p-value is the share of shifts whose window of lags reaches the observed maximum.
        That share is never below ``lags / rows``; where the normal tail is, it takes over.
        """
        n = x_scores[0].shape[-1]
        lags = np.arange(-max_lag, max_lag + 1)
        top, near = np.full((len(self.scores[0]), n), -np.inf), []
        for left, spectra in zip(x_scores, self.spectra, strict=True):
            sums = shifted_sums(rfft(left), spectra, n)
            z = scaled(sums, np.vecdot(sums, sums)[:, None] / n)
            np.maximum(top, z, out=top)
            near.append(z[:, lags])
        z = top[:, lags]
        best, observed = z.argmax(axis=1), z.max(axis=1)
        candidate = np.array(near)[:, np.arange(len(z)), best].argmax(axis=0)
        windows = maximum_filter1d(top, len(lags), mode="wrap") if max_lag else top
        crowding = self._crowding(x_scores, candidate, lags[best])
        tail = len(near) * len(lags) * ndtr(-observed / np.sqrt(crowding))
        tail = tail.clip(np.finfo(float).tiny)
        pvalue = np.where(tail < len(lags) / n, tail, share_reaching(windows, observed))
        return Scan(z, best, candidate, pvalue)

    def _crowding(self, x_scores: list[Floats], candidate: Array, lag: Array) -> Floats:
        """The observed terms' sum of squares, relative to its mean over shuffles; at least 1.

        A sum made by a few rows (rare events, bursts of volatility that happen to coincide) has
        a tail far from normal. Normalising it by its own terms restores that tail.
        """
        crowding = np.ones(len(candidate))
        for c, shift in set(zip(candidate, lag, strict=True)):
            chosen = (candidate == c) & (lag == shift)
            left = np.roll(x_scores[c], shift, axis=1)
            terms = np.einsum("rt,grt->gt", left, self.scores[c][chosen])
            expected = np.einsum("ab,gab->g", gram(left), self.grams[c][chosen]) / left.shape[1]
            crowding[chosen] = np.vecdot(terms, terms) / expected.clip(1e-18)
        return crowding.clip(1)
