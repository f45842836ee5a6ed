"""Two ways to break the link between x and y: circular shifts, and shuffles.

Both take scores ``left`` of shape (S, R, rows) and ``right`` of shape (G, R, rows), and sum their
products over R and over the rows. They return ``(1 + n_resamples, S, G)`` z-scores, the observed
pairing first. The scale is the standard deviation over *all* shifts or shuffles, so it does
not depend on the draws, and the test stays a randomisation test.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isqrt

import numpy as np
from scipy.fft import irfft, rfft

from .._jit import kernel
from .._types import Array, Floats

_BLOCK_CELLS = 500_000
_FEWEST_RESAMPLES = 99


@dataclass(frozen=True)
class Shuffles:
    """Random orders of the rows: exact if the rows of either series are exchangeable."""

    n_resamples: int
    seed: int

    def z_scores(self, left: Floats, right: Floats) -> Floats:
        n = left.shape[-1]
        sums = _reordered_sums(left, right, self._orders(n, min(left.size, right.size) // n))
        variance = np.einsum("sab,gab->sg", gram(left), gram(right)) / (n - 1)
        return scaled(sums, variance)

    def coefficients(self, left: Floats, right: Floats) -> Floats:
        """Z-scores of each ``(S, rows)`` score against each ``(G, rows)`` score."""
        return self.z_scores(left[:, None], right[:, None])

    def _orders(self, n: int, width: int) -> Iterator[Array]:
        yield np.arange(n)[None]
        generator = np.random.default_rng(self.seed)
        step = max(1, _BLOCK_CELLS // (n * width))
        for start in range(0, self.n_resamples, step):
            rows = np.tile(np.arange(n), (min(step, self.n_resamples - start), 1))
            yield generator.permuted(rows, axis=1, out=rows)


class Shifts:
    """Distinct rotations of y against x, which keep each series' own memory.

    There are only ``n - 1`` of them, and repeating one would overstate the evidence. A series too
    short to give 99 is also cut in three more places, and two of its pieces are swapped.
    """

    def __init__(self, n: int, n_resamples: int, seed: int) -> None:
        generator = np.random.default_rng(seed)
        self.offsets = np.append(0, 1 + generator.permutation(n - 1)[:n_resamples])
        spare = min(n_resamples, _FEWEST_RESAMPLES) - (n - 1)
        self.orders = np.array([_swap_pieces(n, generator) for _ in range(spare)])
        self.n_resamples = len(self.offsets) - 1 + len(self.orders)

    def z_scores(self, left: Floats, right: Floats) -> Floats:
        return scaled(*self._sums(left, right))

    def coefficients(self, left: Floats, right: Floats) -> Floats:
        """Z-scores of each ``(S, rows)`` score against each ``(G, rows)`` score.

        Among hundreds of sums, the spread over a short series' shifts is too noisy a scale. So
        this one is Bartlett's, from the first circular autocovariances; no shift changes it.
        """
        n = left.shape[-1]
        reach = min(isqrt(n), n // 10)
        x, y = (irfft(np.abs(rfft(side)) ** 2, n)[:, : reach + 1] for side in (left, right))
        variance = (np.outer(x[:, 0], y[:, 0]) + 2 * (x[:, 1:] @ y[:, 1:].T).clip(0)) / (n - 1)
        return scaled(self._sums(left[:, None], right[:, None])[0], variance)

    def _sums(self, left: Floats, right: Floats) -> tuple[Floats, Floats]:
        n = left.shape[-1]
        spectra = rfft(right)
        sums = np.empty((len(self.offsets), len(left), len(right)))
        variance = np.empty(sums.shape[1:])
        pairs = np.zeros(len(right), int), np.arange(len(right))
        for s, scores in enumerate(left):
            every = irfft(cross_spectra(rfft(scores[None]), spectra, *pairs), n)
            sums[:, s], variance[s] = every[:, self.offsets].T, every.var(axis=1)
        if len(self.orders):
            sums = np.concatenate([sums, _reordered_sums(left, right, iter([self.orders]))])
        return sums, variance


Null = Shuffles | Shifts


@kernel
def cross_spectra(left: Array, right: Array, i: Array, j: Array) -> Array:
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


def gram(scores: Floats) -> Floats:
    """The sums of products of ``(..., R, rows)`` scores with each other."""
    return scores @ scores.swapaxes(-1, -2)


def share_reaching(null: Floats, observed: Floats | float) -> Floats:
    """The share of ``null``, along its last axis, that reaches ``observed`` or ties with it."""
    bar = np.expand_dims(observed - 1e-9 * (1 + np.abs(observed)), -1)
    return np.count_nonzero(null >= bar, axis=-1) / np.float64(null.shape[-1])


def _reordered_sums(left: Floats, right: Floats, orders: Iterator[Array]) -> Floats:
    if len(left) < len(right):  # Moving the fewer scores the other way gives the same sums.
        return _reordered_sums(right, left, map(_inverses, orders)).swapaxes(1, 2)
    flat = left.swapaxes(1, 2).reshape(len(left), -1)
    by_row = np.ascontiguousarray(right.T)
    return np.concatenate(
        [flat @ by_row.take(block, axis=0).reshape(len(block), -1, len(right)) for block in orders]
    )


def _inverses(orders: Array) -> Array:
    inverses = np.empty_like(orders)
    np.put_along_axis(inverses, orders, np.arange(orders.shape[1]), axis=1)
    return inverses


def scaled(sums: Floats, variance: Floats) -> Floats:
    """Z-scores. A sum that no resampling can move carries no evidence, and scores 0."""
    return sums / np.sqrt(np.where(variance > 1e-18, variance, np.inf))


def _swap_pieces(n: int, generator: np.random.Generator) -> Array:
    first, second = np.sort(1 + generator.permutation(n - 1)[:2])
    order = np.r_[:first, second:n, first:second]
    return np.roll((order + generator.integers(n)) % n, generator.integers(n))
