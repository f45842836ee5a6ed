"""One tile of the pairs table: a shift p-value and Spearman's rho for each pair."""

import numpy as np

from .._jit import kernel
from .._types import Array, Floats
from ..copulas._ranks import mid_ranks, rank_codes
from ..inter._shared_rows import Joined
from ..inter._tile import Tile
from ..prepare._changes import changes
from ._memory import wanders
from ._shift_scan import scan
from ._statistics import Aim
from ._test_rows import varies

FIELDS = ("pvalue", "spearman", "n_tested", "differenced")


def pair_tests_tile(
    rows: tuple[Array, ...], columns: tuple[Array, ...], upper_only: bool, aim: Aim, kind: str
) -> Floats:
    """The `FIELDS` of each pair, along the last axis; NaN where it cannot be tested."""
    tile = Tile(rows, columns, upper_only, kind)
    return tile.arrange(np.vstack([_test(aim, batch) for batch in tile.without_gaps()]))


def _test(aim: Aim, batch: Joined) -> Floats:
    results = np.full((len(batch.i), len(FIELDS)), np.nan)
    results[:, 2] = n = batch.x.shape[-1]
    usable = varies(batch.x)[batch.i] & varies(batch.y)[batch.j]
    if not usable.any():
        return results
    x, y, i, j = batch = _only(batch, usable)
    differenced = wanders(x)[i] & wanders(y)[j]
    pvalues = np.empty(len(i))
    if not differenced.all():
        pvalues[~differenced] = scan(aim, _only(batch, ~differenced)).pvalue
    if differenced.any():
        levels = _only(batch, differenced)
        steps = levels._replace(x=_rank_steps(levels.x), y=_rank_steps(levels.y))
        pvalues[differenced] = scan(aim, steps).pvalue
    spearman = _products(_unit_ranks(x), _unit_ranks(y), i, j) / x.shape[1]
    results[usable] = np.c_[pvalues, spearman.clip(-1, 1), np.full(len(i), n), differenced]
    return results


def _only(batch: Joined, wanted: Array) -> Joined:
    """Some of the pairs, without the series that they do not need."""
    if wanted.all():
        return batch
    (left, i), (right, j) = (np.unique(side[wanted], return_inverse=True) for side in batch[2:])
    return Joined(batch.x[left], batch.y[right], i, j)


@kernel
def _products(x: Floats, y: Floats, i: Array, j: Array) -> Floats:
    sums = np.zeros(len(i))
    for k in range(len(i)):
        left, right, total = x[i[k]], y[j[k]], 0.0
        for t in range(len(left)):
            total += left[t] * right[t]
        sums[k] = total
    return sums


def _mid_ranks(codes: Array) -> Floats:
    return mid_ranks(np.ascontiguousarray(codes).reshape(-1, codes.shape[-1])).reshape(codes.shape)


def _rank_steps(codes: Array) -> Array:
    return rank_codes(changes(_mid_ranks(codes), "diff"))


def _unit_ranks(codes: Array) -> Floats:
    centred = _mid_ranks(codes) - 0.5
    return (centred / np.linalg.norm(centred, axis=-1, keepdims=True)).reshape(len(codes), -1)
