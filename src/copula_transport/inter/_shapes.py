"""Grouping the embedded copulas of pairs, which have no order: a copula equals its transpose."""

from math import isqrt
from typing import NamedTuple

import numpy as np

from .._types import Array, Floats

MOST_AUTOMATIC_SHAPES = 12
# In the embedding, where independence and the diagonal are about 0.3 apart.
FINEST = 0.003
# Cutting one cloud of noise in two leaves centres less than its radius apart.
_RADII_APART = 2
# The centres of small groups are themselves uncertain.
_ERRORS_APART = 3
_ROUNDS = 50
_SETTLED = 1e-4


class Grouping(NamedTuple):
    """The centres; and each vector's centre, whether it is transposed, and squared distance."""

    centres: Floats
    labels: Array
    turned: Array
    squares: Floats


def transposed(vectors: Array) -> Array:
    """The embeddings of the same copulas with their axes swapped."""
    side = isqrt(vectors.shape[-1])
    return vectors[..., np.arange(side**2).reshape(side, side).T.ravel()]


def group(vectors: Floats, noise: Floats, n_shapes: int | None) -> Grouping:
    """Split groups one at a time, up to ``n_shapes`` or until no two new ones can be told apart.

    ``noise`` is the squared sampling error of each vector. Fewer groups come back if the vectors
    are not distinct enough to fill them.
    """
    found = _lloyd(vectors, (vectors + transposed(vectors)).mean(axis=0, keepdims=True) / 2)
    while len(found.centres) < (n_shapes or MOST_AUTOMATIC_SHAPES):
        splits = [
            split
            for shape in range(len(found.centres))
            for split in _splits(vectors, noise, found, shape)
        ]
        for distinct, _, centres in sorted(splits, key=lambda split: split[:2], reverse=True):
            if not (distinct or n_shapes):
                return found
            trial = _lloyd(vectors, centres)
            if len(trial.centres) == len(centres) and (n_shapes or _distinct(trial, noise)):
                found = trial
                break
        else:
            break
    return found


def _splits(
    vectors: Floats, noise: Floats, found: Grouping, shape: int
) -> list[tuple[bool, float, Floats]]:
    """Ways to split one group: whether its parts are distinct, the gain, and all the centres."""
    inside = found.labels == shape
    own, centre = _facing(vectors[inside], found.turned[inside]), found.centres[shape]
    squares, offsets = found.squares[inside], own - centre
    if squares.max() < 1e-12:
        return []
    variances, axes = np.linalg.eigh(offsets.T @ offsets / len(own))
    step = axes[:, -1] * np.sqrt(variances[-1])
    step *= np.sign(step[np.abs(step).argmax()])
    splits = []
    # Along the longest axis for common shapes, and from the farthest member for rare ones.
    for start in ([centre - step, centre + step], [centre, own[squares.argmax()]]):
        parts = _lloyd(own, np.array(start))
        if len(parts.centres) == 2:
            centres = np.vstack([np.delete(found.centres, shape, axis=0), parts.centres])
            gain = float(squares.sum() - parts.squares.sum())
            splits.append((_distinct(parts, noise[inside]), gain, centres))
    return splits


def _distinct(found: Grouping, noise: Floats) -> bool:
    """Whether all centres are further apart than the clouds of noise around them are wide."""
    sizes = np.bincount(found.labels)
    # One pair's noise is known only roughly, so that of a small group leans on all the others'.
    radii = np.sqrt((np.bincount(found.labels, noise) + noise.mean()) / (sizes + 1)).clip(FINEST)
    errors = radii / np.sqrt(sizes)
    needed = np.maximum(
        _RADII_APART * np.maximum.outer(radii, radii),
        _ERRORS_APART * np.hypot.outer(errors, errors),
    )
    gaps = np.minimum(
        *(
            np.linalg.norm(found.centres[:, None] - side, axis=2)
            for side in (found.centres, transposed(found.centres))
        )
    )
    return bool((gaps > needed)[np.triu_indices(len(gaps), 1)].all())


def _lloyd(vectors: Floats, centres: Floats) -> Grouping:
    """k-means in which each vector also picks its orientation. Empty centres are dropped."""
    from scipy.sparse import csc_array

    n, previous = len(vectors), np.inf
    norms, ones, columns = np.einsum("nf,nf->n", vectors, vectors), np.ones(n), np.arange(n + 1)
    for _ in range(_ROUNDS):
        k, both = len(centres), np.vstack([centres, transposed(centres)])
        costs = vectors @ (-2 * both.T)
        costs += np.square(both).sum(axis=1)
        choice = costs.argmin(axis=1)
        squares = np.maximum(norms + costs[columns[:-1], choice], 0)
        sizes = np.bincount(choice % k, minlength=k)
        sums = csc_array((ones, choice, columns), shape=(2 * k, n)) @ vectors
        used = sizes > 0
        centres = (sums[:k] + transposed(sums[k:]))[used] / sizes[used, None]
        if squares.sum() >= previous * (1 - _SETTLED):
            break
        previous = squares.sum()
    return Grouping(centres, (np.cumsum(used) - 1)[choice % k], choice >= k, squares)


def _facing(vectors: Floats, turned: Array) -> Floats:
    return np.where(turned[:, None], transposed(vectors), vectors)
