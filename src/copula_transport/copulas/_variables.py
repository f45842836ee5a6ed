"""The variables that copulas are taken of: a channel's rank, its change in rank, or the time."""

import numpy as np
import pandas as pd

from .._jit import lean_kernel, plain
from .._types import Array
from ..data._ranks import kept_rows
from ._batch import Batch

# A variable's kind is one of these, or the number of rows over which a rank changes.
TIME, RANK = -1, 0


def reach(length: int) -> int:
    """The longest lag, a power of two, that leaves two successive changes to compare twice."""
    return 2 ** max(int(length - 2).bit_length() - 2, 0)


def sides(copulas: Array, batch: Batch) -> Array:
    """The ``(K, 2, 4)`` variables of copulas, each as its kind, channel, first row and rows.

    A copula is a row of five: the left kind and channel, the right ones, and the right side's lag.
    Series too short for a lag use their longest.
    """
    left, right, lag = np.minimum(copulas[:, ::2], reach(batch.lengths.min())).T
    rows = batch.ranks.shape[2] - np.maximum(left.clip(0), right.clip(0) + lag)
    columns = [left, copulas[:, 1], 0 * lag, rows, right, copulas[:, 3], lag, rows]
    return np.column_stack(columns).reshape(-1, 2, 4)


def distinct(variables: Array) -> tuple[Array, Array]:
    """Each of ``(..., 4)`` variables once, and where each stands among those."""
    flat = variables.reshape(-1, 4)
    sizes = [int(column.max()) + 2 for column in flat.T]
    keys = np.ravel_multi_index(tuple(flat.T + 1), sizes)
    places, found = pd.factorize(keys)
    return np.column_stack(np.unravel_index(found, sizes)) - 1, places.reshape(variables.shape[:-1])


def codes_of(variables: Array, batch: Batch) -> Array:
    """``(series, variables, rows)`` codes. Only the rows that the batch keeps are there."""
    ranks, rows = batch.ranks, int(variables[:, 3].max())
    codes = np.empty((len(ranks), len(variables), rows), ranks.dtype)
    time = np.arange(ranks.shape[2], dtype=ranks.dtype)
    _write_codes(ranks, time, 0 * time, plain(variables), codes)
    return codes if batch.kept is None else kept_rows(codes, batch.kept)


@lean_kernel
def _write_codes(ranks: Array, time: Array, zero: Array, variables: Array, codes: Array) -> None:
    code = ranks.dtype.type
    for s in range(len(ranks)):
        for v in range(len(variables)):
            kind, start, rows = variables[v, 0], variables[v, 2], variables[v, 3]
            own, out = ranks[s, variables[v, 1]], codes[s, v]
            later = time[start:] if kind == TIME else own[start + kind :]
            earlier = own[start:] if kind > RANK else zero
            least = bits = code(0)
            for t in range(rows):
                step = code(later[t] - earlier[t])
                known = code((later[t] | earlier[t]) >= 0)
                least, bits = min(least, code(step * known)), code(bits | step * known)
            # Without ties all steps are even, and halving them halves a histogram.
            shift = code(1 - (bits & 1))
            for t in range(rows):
                missing = code(-code((later[t] | earlier[t]) < 0))
                out[t] = code(code(later[t] - earlier[t] - least) >> shift) | missing
            for t in range(rows, len(out)):
                out[t] = -1
