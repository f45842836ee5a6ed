"""Ranks with mean 0 and variance 1, whose mean product is Spearman's correlation."""

import numpy as np

from .._jit import kernel, plain
from .._types import Array, Floats


def unit_ranks(codes: Array, *, of_spread: bool = False) -> Floats:
    """Of ``(..., rows)`` codes or, ``of_spread``, of their distances from the median.

    Missing rows are 0, and so is a constant.
    """
    rows = plain(codes).reshape(-1, codes.shape[-1])
    return _unit_ranks(rows, int(rows.max(initial=0)) + 2, of_spread).reshape(codes.shape)


@kernel
def _unit_ranks(codes: Array, slots: int, of_spread: bool) -> Floats:
    ranks = np.empty(codes.shape)
    counts, centred = np.empty(slots, np.int32), np.zeros(slots)
    for r in range(len(codes)):
        own, out = codes[r], ranks[r]
        for slot in range(slots):
            counts[slot] = 0
        for t in range(len(own)):
            counts[np.uint32(own[t] + 1)] += 1
        n, below, total = len(own) - counts[0], 0, 0
        for slot in range(1, slots):
            count = counts[np.uint32(slot)]
            twice = abs(2 * below + count - n) if of_spread else 2 * below + count - n
            centred[np.uint32(slot)], below, total = twice, below + count, total + twice * count
        centred[0] = mean = total / max(n, 1)
        for t in range(len(own)):
            out[t] = centred[np.uint32(own[t] + 1)] - mean
        scale = np.sqrt(n / max(np.dot(out, out), 1e-100))
        for t in range(len(own)):
            out[t] *= scale
    return ranks
