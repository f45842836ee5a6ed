"""How much a series remembers of its past, judged from its ranks."""

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.special import chdtri

from .._jit import kernel
from .._types import Array, Floats
from ..data._ranks import mid_ranks

_LAGS_TESTED = 10


def persistence(codes: Array, *, of_spread: bool = False, level: float = 0.05) -> Floats:
    """For ``(..., rows)`` codes, the coefficient of the AR(1) process with as much memory.

    Memory inflates the variance of a correlation by ``1 + 2 * sum(r[k] ** 2)`` (Bartlett), where
    r are the autocorrelations of the ranks or, ``of_spread``, of their distances from the median.
    The sum stops where its terms sink into their own noise. The result is 0 unless a Ljung-Box
    test finds memory at this ``level``.
    """
    n = codes.shape[-1]
    if n < 4:
        return np.zeros(codes.shape[:-1])
    ranks = mid_ranks(np.ascontiguousarray(codes).reshape(-1, n)) - 0.5
    ranks = np.abs(ranks) if of_spread else ranks
    known = ~np.isnan(ranks)
    rows = np.maximum(known.sum(axis=1, keepdims=True), 1)
    ranks = np.where(known, ranks - np.nansum(ranks, axis=1, keepdims=True) / rows, 0)
    most, size = max(n // 4, 1), next_fast_len(n + n // 4 + 1, real=True)
    spectra = rfft(ranks, size)
    products = irfft(spectra.real**2 + spectra.imag**2, size)[:, : most + 1]
    r = products[:, 1:] / np.maximum(products[:, :1], 1e-12)
    lags = np.arange(1, min(_LAGS_TESTED, most) + 1)
    box = (rows * (rows + 2) / np.maximum(rows - lags, 1) * r[:, : len(lags)] ** 2).sum(axis=1)
    # Each term's noise is the inflation so far over the rows; a lag must bring twice as much.
    sums = np.cumsum(r**2, axis=1)
    noise = np.cumsum(1 + 2 * (sums - r**2), axis=1) / rows
    last = (sums - 2 * noise).argmax(axis=1, keepdims=True)
    total = np.take_along_axis(sums - noise, last, axis=1)[:, 0].clip(0)
    coefficients = np.sqrt(total / (1 + total)) * np.where(r[:, 0] < 0, -1, 1)
    return (coefficients * (box > chdtri(len(lags), level))).reshape(codes.shape[:-1])


def strongest_persistence(codes: Array) -> float:
    """The most that the level or the spread of any of ``(channels, rows)`` codes persists."""
    level = 0.05 / (2 * len(codes))
    both = [persistence(codes, of_spread=spread, level=level) for spread in (False, True)]
    return float(np.abs(both).max())


def autoregressive(coefficient: float, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """Stationary AR(1) series with unit variance, along the last axis."""
    values = rng.standard_normal(shape)
    if coefficient:
        _recur(values.reshape(-1, shape[-1]), coefficient)
    return values


@kernel
def _recur(rows: Floats, coefficient: float) -> None:
    fresh = np.sqrt(1 - coefficient**2)
    for row in rows:
        for t in range(1, len(row)):
            row[t] = coefficient * row[t - 1] + fresh * row[t]
