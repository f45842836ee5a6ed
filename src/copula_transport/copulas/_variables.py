"""The variables that copulas are taken of: a channel's rank, its change in rank, or the time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._jit import lean_kernel
from .._types import Array
from ..data._ranks import kept_rows
from ._batch import Batch

# A variable's kind is one of these, or the number of rows over which a rank changes.
TIME, RANK = -1, 0


class Side(NamedTuple):
    """One kind of variable, over so many rows from a start."""

    kind: int
    start: int
    rows: int


def sides(left: int, right: int, lag: int, batch: Batch) -> tuple[Side, Side]:
    """Two kinds of variable, ``lag`` rows apart. Series too short for a lag use their longest."""
    left, right, lag = (min(rows, batch.reach) for rows in (left, right, lag))
    rows = batch.ranks.shape[2] - max(left, max(right, 0) + lag)
    return Side(left, 0, rows), Side(right, lag, rows)


def codes_of(all_sides: Sequence[Side], wanted: Array, batch: Batch) -> Array:
    """``(series, wanted, rows)`` codes, on the rows that the batch keeps.

    A variable's number is its side's place times the number of channels, plus its channel.
    """
    ranks, rows = batch.ranks, max(side.rows for side in all_sides)
    places, channels = np.divmod(wanted, ranks.shape[1])
    variables = np.column_stack([np.array(all_sides)[places], channels])
    codes = np.empty((len(ranks), len(variables), rows), ranks.dtype)
    time = np.arange(ranks.shape[2], dtype=ranks.dtype)
    _write_codes(ranks, time, 0 * time, variables, codes)
    return codes if batch.kept is None else kept_rows(codes, batch.kept)


@lean_kernel
def _write_codes(ranks: Array, time: Array, zero: Array, variables: Array, codes: Array) -> None:
    code = ranks.dtype.type
    for s in range(len(ranks)):
        for v in range(len(variables)):
            kind, start, rows = variables[v, 0], variables[v, 1], variables[v, 2]
            own, out = ranks[s, variables[v, 3]], codes[s, v]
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
