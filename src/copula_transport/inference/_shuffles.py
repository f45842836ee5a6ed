"""The null of shuffled rows, and the arithmetic that it shares with that of shifts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._types import Array, Floats

_BLOCK_CELLS = 500_000


@dataclass(frozen=True)
class Shuffles:
    """Random orders of the rows: exact if the rows of either series are exchangeable."""

    n_resamples: int
    seed: int

    def z_scores(self, left: Floats, right: Floats) -> Floats:
        """Sum the products of ``(S, R, rows)`` and ``(G, R, rows)`` scores over R and the rows.

        The result is ``(1 + n_resamples, S, G)``, the observed pairing first. The scale is the
        standard deviation over all orders, so it does not depend on those that were drawn.
        """
        n = left.shape[-1]
        sums = reordered_sums(left, right, self._orders(n, min(left.size, right.size) // n))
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


def gram(scores: Floats) -> Floats:
    """The sums of products of ``(..., R, rows)`` scores with each other."""
    return scores @ scores.swapaxes(-1, -2)


def share_reaching(null: Floats, observed: Floats | float, lengths: Array | None = None) -> Floats:
    """The share of ``null``, along its last axis, that reaches ``observed`` or ties with it.

    Past any ``lengths`` it is padded with NaN.
    """
    bar = np.expand_dims(observed - 1e-9 * (1 + np.abs(observed)), -1)
    reaching = np.count_nonzero(null >= bar, axis=-1)
    return reaching / (np.float64(null.shape[-1]) if lengths is None else lengths)


def reordered_sums(left: Floats, right: Floats, orders: Iterator[Array]) -> Floats:
    """The ``(orders, S, G)`` sums of products, with the rows of ``right`` in each order."""
    if len(left) < len(right):  # Moving the fewer scores the other way gives the same sums.
        return reordered_sums(right, left, map(_inverses, orders)).swapaxes(1, 2)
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
