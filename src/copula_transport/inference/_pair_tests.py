"""For batches of the pairs of a table: the tests under shifts, and Spearman's rho."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .._jit import kernel
from .._types import Array, Floats
from ..inter._ranked_pairs import RankedPairs
from ._aim import Aim
from ._patterns import direction, undirected
from ._pooled import unit_ranks
from ._shifts import scan
from ._tested_rows import varies

# No number of pairs makes a p-value below this insignificant.
_CERTAIN = 1e-9


class Tested(NamedTuple):
    """An entry for each pair; NaN where it cannot be tested."""

    pvalue: Floats
    statistic: Floats
    target: Floats  # A position among those of the aim.
    signed: Floats  # The z-score of the direction.
    wider_pvalue: Floats  # Against any direction or smooth shape.
    spearman: Floats
    n_rows: Floats


def pair_tests(aim: Aim, batches: Iterable[RankedPairs]) -> Floats:
    """The fields of `Tested` for each gapless pair."""
    return np.vstack([_test(aim, batch) for batch in batches])


def _test(aim: Aim, batch: RankedPairs) -> Floats:
    results = np.full((len(batch.i), len(Tested._fields)), np.nan)
    results[:, -1] = batch.x.shape[-1]
    usable = varies(batch.x)[batch.i] & varies(batch.y)[batch.j]
    if not usable.any():
        return results
    x, y, i, j = batch = batch.only(usable)
    sought = scan(aim, batch)
    directed = sought if aim == direction() else scan(direction(), batch)
    wider = np.ones(len(i)) if directed is sought else 2 * directed.pvalue
    if (open_pairs := np.minimum(sought.pvalue, wider) > _CERTAIN).any():
        shaped = scan(undirected(), batch.only(open_pairs), counted=False).pvalue
        wider[open_pairs] = np.minimum(wider[open_pairs], shaped * (1 if directed is sought else 2))
    spearman = _products(_unit_ranks(x), _unit_ranks(y), i, j) / x[0].size
    signed = directed.statistic * np.where(directed.target, -1, 1)
    found = sought.pvalue, sought.statistic, sought.target, signed, wider.clip(max=1)
    results[usable, :-1] = np.column_stack([*found, spearman.clip(-1, 1)])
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
    return unit_ranks(np.ascontiguousarray(codes).reshape(-1, codes.shape[-1])).reshape(
        len(codes), -1
    )
