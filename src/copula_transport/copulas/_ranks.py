"""Rank codes: each channel is sorted once, and every later ranking is a counting pass."""

from math import prod

import numpy as np

from .._jit import kernel
from .._types import Array, Floats

MISSING = -1


def rank_codes(values: Floats) -> Array:
    """For each value along the last axis, how many are smaller; `MISSING` for NaN.

    Ties share a code. Codes stay valid on any subset of the rows, where only their order
    matters.
    """
    rows = np.ascontiguousarray(values).reshape(prod(values.shape[:-1]), values.shape[-1])
    return _codes(rows, np.argsort(rows, axis=1)).reshape(values.shape)


@kernel
def _codes(rows: Floats, orders: Array) -> Array:
    codes = np.full(rows.shape, MISSING, np.int32)
    for r in range(len(rows)):
        code = 0
        previous = np.nan
        for position in range(rows.shape[1]):
            value = rows[r, orders[r, position]]
            if np.isnan(value):  # NumPy sorts NaN last.
                break
            if value != previous:
                code, previous = position, value
            codes[r, orders[r, position]] = code
    return codes


@kernel
def mid_ranks(codes: Array) -> Floats:
    """The middle of each value's rank interval in (0, 1), row by row; NaN where missing."""
    ranks = np.full(codes.shape, np.nan)
    for r in range(len(codes)):
        below = np.zeros(codes[r].max() + 2, np.int64)
        for code in codes[r]:
            if code != MISSING:
                below[code + 1] += 1
        below = np.cumsum(below)
        for t, code in enumerate(codes[r]):
            if code != MISSING:
                ranks[r, t] = (below[code] + below[code + 1]) / (2 * below[-1])
    return ranks


@kernel
def twice_ranks(codes: Array) -> Array:
    """Twice the average rank of each value, row by row: integer codes whose steps have meaning."""
    ranks = np.empty(codes.shape, np.int32)
    for r in range(len(codes)):
        ties = np.zeros(codes.shape[1] + 1, np.int32)
        for t in range(codes.shape[1]):
            ties[codes[r, t] + 1] += 1
        for t in range(codes.shape[1]):
            code = codes[r, t]
            ranks[r, t] = MISSING if code == MISSING else 2 * code + ties[code + 1] - 1
    return ranks


@kernel
def tie_shares(codes: Array) -> Floats:
    """For each series, the share of values that repeat their channel's commonest, such as zero."""
    shares = np.empty(len(codes))
    for s in range(len(codes)):
        repeats = present = 0
        for channel in codes[s]:
            counts = np.zeros(2 * len(channel) + 1, np.int32)
            for code in channel:
                counts[code + 1] += 1
            repeats += counts[1:].max() - 1
            present += len(channel) - counts[0]
        shares[s] = repeats / present
    return shares


@kernel
def step_codes(ranks: Array, horizon: int) -> Array:
    """Codes, from 0, of the change over ``horizon`` rows in ``(series, channels, rows)`` ranks."""
    steps = np.empty((*ranks.shape[:2], ranks.shape[2] - horizon), np.int32)
    for s in range(ranks.shape[0]):
        for c in range(ranks.shape[1]):
            earlier, later, out = ranks[s, c], ranks[s, c, horizon:], steps[s, c]
            least = np.int32(0)
            for t in range(len(out)):
                least = min(least, np.int32(later[t] - earlier[t]))
            for t in range(len(out)):
                out[t] = MISSING if (earlier[t] | later[t]) < 0 else later[t] - earlier[t] - least
    return steps
