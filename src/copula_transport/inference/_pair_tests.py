"""For batches of the pairs of a table: a shift p-value and Spearman's rho."""

from collections.abc import Iterable

import numpy as np

from .._jit import kernel
from .._types import Array, Floats
from ..data._ranks import mid_ranks
from ..inter._ranked_pairs import RankedPairs
from ._aim import Aim
from ._shifts import scan
from ._tested_rows import varies


def pair_tests(aim: Aim, batches: Iterable[RankedPairs]) -> Floats:
    """Each gapless pair's p-value, rho and rows; NaN where it cannot be tested."""
    return np.vstack([_test(aim, batch) for batch in batches])


def _test(aim: Aim, batch: RankedPairs) -> Floats:
    results = np.full((len(batch.i), 3), np.nan)
    results[:, 2] = batch.x.shape[-1]
    usable = varies(batch.x)[batch.i] & varies(batch.y)[batch.j]
    if usable.any():
        x, y, i, j = batch = batch.only(usable)
        spearman = _products(_unit_ranks(x), _unit_ranks(y), i, j) / x.shape[1]
        results[usable, :2] = np.c_[scan(aim, batch).pvalue, spearman.clip(-1, 1)]
    return results


@kernel
def _products(x: Floats, y: Floats, i: Array, j: Array) -> Floats:
    sums = np.zeros(len(i))
    for k in range(len(i)):
        left, right, total = x[i[k]], y[j[k]], 0.0
        for t in range(len(left)):
            total += left[t] * right[t]
        sums[k] = total
    return sums


def _unit_ranks(codes: Array) -> Floats:
    centred = mid_ranks(np.ascontiguousarray(codes).reshape(-1, codes.shape[-1])) - 0.5
    return (centred / np.linalg.norm(centred, axis=-1, keepdims=True)).reshape(len(codes), -1)
