"""How much a series remembers of its past, judged from its ranks."""

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.special import chdtrc

from .._jit import kernel
from .._types import Array, Floats
from ..data._ranks import known_rows
from ..data._unit_ranks import unit_ranks

_LAGS_TESTED = 10


def persistence(codes: Array, *, of_spread: bool = False, level: float = 0.05) -> Floats:
    """For ``(..., rows)`` codes, the coefficient of the AR(1) process with as much memory.

    Memory inflates the variance of a correlation by ``1 + 2 * sum(r[k] ** 2)`` (Bartlett), where
    r are the autocorrelations of the ranks or, ``of_spread``, of their distances from the median.
    The sum stops where its terms sink into their own noise. The result is 0 unless a Ljung-Box
    test finds memory at this ``level``.
    """
    n = codes.shape[-1]
    if n < 4 or not codes.size:
        return np.zeros(codes.shape[:-1])
    ranks = unit_ranks(codes, of_spread=of_spread).reshape(-1, n)
    rows = known_rows(codes).ravel()
    tested = np.minimum(rows // 4, _LAGS_TESTED)
    coefficients = np.zeros(len(ranks))
    if (found := chdtrc(tested.clip(1), _ljung_box(ranks, rows, tested)) < level).any():
        # Single precision is ample for an estimate that is good to two digits.
        padded = np.zeros((found.sum(), next_fast_len(n + n // 4 + 1, real=True)), np.float32)
        padded[:, :n] = ranks[found]
        spectra = rfft(padded)
        spectra *= spectra.conj()
        coefficients[found] = _matching(irfft(spectra, padded.shape[1]), rows[found])
    return coefficients.reshape(codes.shape[:-1])


@kernel
def _ljung_box(ranks: Floats, rows: Array, lags: Array) -> Floats:
    box = np.zeros(len(ranks))
    for s, n in enumerate(rows):
        for lag in range(1, lags[s] + 1):
            box[s] += (n + 2) / n / (n - lag) * np.dot(ranks[s, lag:], ranks[s, :-lag]) ** 2
    return box


@kernel
def _matching(products: Floats, rows: Array) -> Floats:
    """The AR(1) coefficients, from each series' sums of products by lag."""
    coefficients = np.empty(len(rows))
    for s, n in enumerate(rows):
        squares = noise = total = 0.0
        best = -np.inf
        for lag in range(1, n // 4 + 1):
            # Each term's noise is the inflation so far over the rows; a lag must bring twice that.
            noise += (1 + 2 * squares) / n
            squares += (products[s, lag] / n) ** 2
            if squares - 2 * noise > best:
                best, total = squares - 2 * noise, max(squares - noise, 0.0)
        coefficients[s] = np.sqrt(total / (1 + total)) * (-1 if products[s, 1] < 0 else 1)
    return coefficients


def joint_persistence(x: Array, y: Array, i: Array, j: Array) -> Floats:
    """For pairs of ``(series, channels, rows)`` codes, the product of the two `persistence`."""
    product = persistence(x)[i]
    needed, of_y = np.unique(j[product.any(axis=1)]), np.zeros(y.shape[:2])
    of_y[needed] = persistence(y[needed])
    return product * of_y[j]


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
