"""Copulas of rank codes, many at a time. Each is ranked on the rows that its variables share."""

from typing import NamedTuple

import numpy as np

from .._jit import plain
from .._types import Array, Floats
from ..data._ranks import code_type
from ._checkerboard import (
    TERMS,
    new_margins,
    new_slots,
    rank_all,
    write_crossed_terms,
    write_masses,
    write_terms,
)

_ONE_PAIR = np.zeros((1, 2), np.int64)
_WIDEST_STEP = 3


class Counted(NamedTuple):
    """Stacks of ``(bins, bins)`` masses, and of both sides' ties as `_ties` describes them."""

    masses: Floats
    ties: Array

    @property
    def n_rows(self) -> Array:
        """The rows behind each copula. Without any, its mass is NaN."""
        return self.ties[..., 0, 1, -1]


def block_copulas(
    left: Array, right: Array, pairs: Array, bins: int, either_way: bool = False
) -> Counted:
    """For each series, the copulas of ``left[a]`` with ``right[b]`` for ``(a, b)`` in ``pairs``.

    Both hold ``(series, variables, rows)`` codes. With ``either_way``, the two sides of each copula
    are put in an order of their own, so that swapping them changes no bit.
    """
    slots, left, right = _narrowed(left, right)
    margins = new_margins(right.shape[1] + 1, left, np.eye(bins))
    masses = np.empty((len(left), len(pairs), bins, bins))
    ties = np.empty((len(left), len(pairs), 2, 2, bins + 1), np.int64)
    counts = np.empty((margins.scores.shape[1],) * 2)
    write_masses(left, right, plain(pairs), either_way, margins, slots, counts, masses, ties)
    # An interval that starts exactly on a boundary does not cross it.
    low, high = ties[..., 0, :], ties[..., 1, :]
    np.copyto(high, low, where=low * bins == np.arange(bins + 1) * high[..., -1:])
    return Counted(masses, ties)


def paired_copulas(x: Array, y: Array, bins: int) -> Counted:
    """The copula of each row of ``x`` with the same row of ``y``."""
    masses, ties = block_copulas(x[:, None], y[:, None], _ONE_PAIR, bins)
    return Counted(masses[:, 0], ties[:, 0])


def block_terms(
    left: Array, right: Array, pairs: Array, basis: Floats, gains: Floats
) -> tuple[Array, Array]:
    """``gains * (basis.T @ mass @ basis)`` for each of `block_copulas`, and the rows behind each.

    No mass is built. The basis has at most `TERMS` columns, and the result is in single precision.
    """
    slots, left, right = _narrowed(left, right)
    columns = np.zeros((len(basis), TERMS))
    columns[:, : len(gains)] = basis
    terms = np.empty((len(left), len(pairs), *gains.shape), np.float32)
    n_rows = np.empty(terms.shape[:2], np.int64)
    d = left.shape[1]
    crossed = _same_rows(left, right) if is_dense(pairs, d) else np.zeros(len(left), bool)
    if not crossed.any():
        write = write_terms
    elif crossed.all():
        write = write_crossed_terms
    else:  # Each series takes its own way, so that the others cannot change its last bits.
        for some in (crossed, ~crossed):
            terms[some], n_rows[some] = block_terms(left[some], right[some], pairs, basis, gains)
        return terms, n_rows
    count = d if left is right or np.array_equal(left, right) else 2 * d
    write(left, right, pairs, gains, new_margins(count, left, columns), slots, terms, n_rows)
    return terms, n_rows


def is_dense(pairs: Array, n_variables: int) -> bool:
    """Whether ascending pairs are so many, and so close, that all of a variable's go at once."""
    if len(pairs) <= 2 * n_variables:
        return False
    steps = np.diff(pairs, axis=0)
    within = steps[steps[:, 0] == 0, 1]
    ascending = steps[:, 0].min() >= 0 and within.min() > 0
    return bool(ascending and within.mean() <= _WIDEST_STEP)


def joint_mass(codes: Array, bins: int) -> Floats:
    """The copula of ``(d, rows)`` codes with no missing rows, of shape ``(bins,) * d``."""
    slots, codes = _narrowed(codes)
    margins = new_margins(len(codes), codes, np.eye(bins))
    rank_all(codes, margins, slots)
    cells = margins.classes.astype(np.int64)
    weights: Array = np.ones(codes.shape[1])
    # Spread one axis at a time, merging equal cells, so heavy ties never multiply out.
    for axis, spread in enumerate(margins.scores):
        keys = np.ravel_multi_index(tuple(cells), (len(spread),) * len(cells))
        _, firsts, merged = np.unique(keys, return_index=True, return_inverse=True)
        cells, weights = cells[:, firsts], np.bincount(merged, weights)
        source, target = np.nonzero(spread[cells[axis]])
        weights = weights[source] * spread[cells[axis, source], target]
        cells = cells[:, source]
        cells[axis] = target
    shape = (bins,) * len(codes)
    mass = np.bincount(np.ravel_multi_index(tuple(cells), shape), weights, bins ** len(codes))
    return mass.reshape(shape) / codes.shape[1]


def _narrowed(*sides: Array) -> list[Array]:
    """Room for a histogram of any side's codes, then each side as the kernels take it."""
    top = max(int(side.max(initial=0)) for side in sides)
    kind = code_type(top)
    return [new_slots(top), *(plain(side, kind) for side in sides)]


def _same_rows(left: Array, right: Array) -> Array:
    """For each series, whether every variable on a side lacks the same rows."""
    uneven = [(side.min(axis=1) < 0) & (side.max(axis=1) >= 0) for side in (left, right)]
    return ~np.any(uneven, axis=(0, 2))
