"""Rank codes: each channel is sorted once, and every later ranking is a counting pass."""

from collections.abc import Sequence
from math import isnan, prod
from typing import Any
from zlib import crc32

import numpy as np
from scipy.special import ndtri

from .._jit import kernel, plain
from .._types import Array, Floats

MISSING = -1


def code_type(top: int) -> type[np.signedinteger[Any]]:
    """The narrowest type for codes up to ``top``, with room for the kernels' padding.

    In 16 bits, vectorised loops take twice as many codes at once.
    """
    return np.int16 if top <= 32_500 else np.int32


def rank_codes(values: Floats) -> Array:
    """For each value along the last axis, how many are smaller; `MISSING` for NaN.

    Ties share a code. Codes stay valid on any subset of the rows, where only their order
    matters.
    """
    rows = plain(values, float).reshape(prod(values.shape[:-1]), values.shape[-1])
    # NumPy sorts integers several times as fast as it finds an order. So each value's last bits
    # give way to its position, and the few rows where those bits mattered are ordered again.
    positions = 2 ** rows.shape[1].bit_length() - 1
    orders = _keys(rows, positions)
    orders.sort()
    codes, unsorted = _codes(rows, orders, positions)
    if unsorted.any():
        rows, orders = rows[unsorted], orders[unsorted] & positions
        # A stable sort is quick on what is nearly in order.
        repair = np.argsort(np.take_along_axis(rows, orders, 1), kind="stable")
        codes[unsorted] = _codes(rows, np.take_along_axis(orders, repair, 1), positions)[0]
    return codes.reshape(values.shape)


@kernel
def _keys(rows: Floats, positions: int) -> Array:
    """Integers in the order of the values, with NaN last."""
    bits, keys, largest = rows.view(np.int64), np.empty(rows.shape, np.int64), 2**63 - 1
    for r in range(len(rows)):
        for t in range(rows.shape[1]):
            key = bits[r, t] ^ (bits[r, t] >> 63 & largest)
            keys[r, t] = (largest if np.isnan(rows[r, t]) else key) & ~positions | t
    return keys


@kernel
def _codes(rows: Floats, orders: Array, positions: int) -> tuple[Array, Array]:
    codes, unsorted = np.empty(rows.shape, np.int32), np.empty(len(rows), np.bool_)
    for r in range(len(rows)):
        code, previous, fell = 0, -np.inf, False
        for place in range(rows.shape[1]):
            t = np.uint64(orders[r, place] & positions)
            value = rows[r, t]
            code = max(code, place * (value > previous))
            fell |= value < previous
            codes[r, t], previous = MISSING if np.isnan(value) else code, value
        unsorted[r] = fell
    return codes, unsorted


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


def twice_ranks(codes: Array) -> tuple[Array, Array]:
    """Twice the average ranks, whose steps have meaning, and the repeats of the commonest value."""
    rows = codes.reshape(-1, codes.shape[-1])
    ranks = np.empty(rows.shape, code_type(4 * rows.shape[1]))  # Their steps span twice as much.
    repeats = _write_twice_ranks(rows, ranks)
    return ranks.reshape(codes.shape), repeats.reshape(codes.shape[:-1])


@kernel
def _write_twice_ranks(codes: Array, ranks: Array) -> Array:
    ties, repeats = np.empty(codes.shape[1] + 1, np.int32), np.empty(len(codes), np.int64)
    for r in range(len(codes)):
        for slot in range(len(ties)):
            ties[slot] = 0
        for t in range(codes.shape[1]):
            ties[np.uint32(codes[r, t] + 1)] += 1
        ties[0] = most = 0
        for t in range(codes.shape[1]):
            count = ties[np.uint32(codes[r, t] + 1)]
            ranks[r, t], most = max(2 * codes[r, t] + count - 1, MISSING), max(most, count)
        repeats[r] = most - 1
    return repeats


def known_rows(codes: Array) -> Array:
    """How many of ``(..., rows)`` codes are not missing."""
    rows = plain(codes).reshape(prod(codes.shape[:-1]), codes.shape[-1])
    return _known_rows(rows).reshape(codes.shape[:-1])


@kernel
def _known_rows(codes: Array) -> Array:
    counts = np.zeros(len(codes), np.int64)
    for r in range(len(codes)):
        count = 0
        for t in range(codes.shape[1]):
            count += codes[r, t] != MISSING
        counts[r] = count
    return counts


def kept_rows(codes: Array, kept: Array, missing: float = MISSING) -> Array:
    """The rows of a ``(series, channels, rows)`` array that are ``kept``, padded as missing."""
    kept = kept[:, : codes.shape[2]].copy()
    out = np.full((*codes.shape[:2], kept.sum(axis=1).max(initial=0)), missing, codes.dtype)
    _write_kept(plain(codes), kept, out)
    return out


@kernel
def _write_kept(codes: Array, kept: Array, out: Array) -> None:
    rows = np.empty(codes.shape[2] + 1, np.uint32)
    for s in range(len(codes)):
        n = 0
        for t in range(codes.shape[2]):
            rows[n] = t
            n += kept[s, t]
        for c in range(codes.shape[1]):
            for t in range(n):
                out[s, c, t] = codes[s, c, rows[t]]


def normal_scores(values: Floats) -> Floats:
    """The normal quantiles of the ranks of ``(channels, rows)`` values; NaN stays NaN."""
    return ndtri(mid_ranks(rank_codes(values)))


def own_generator(values: Floats) -> np.random.Generator:
    """Random numbers that a vector's ranks alone decide: the same for no two unlike series."""
    return np.random.default_rng(crc32(rank_codes(values).tobytes()))


def trimmed(series: Floats) -> Floats:
    """The series without leading and trailing rows that hold no value."""
    if not (isnan(series[0, 0]) or isnan(series[0, -1])):
        return series
    empty = np.logical_and.reduce(np.isnan(series))
    return series[:, empty.argmin() : len(empty) - empty[::-1].argmin()]


def sample_order(series: Sequence[Floats]) -> Array:
    """Positions by a hash of where each series rises, which is quicker than one of its ranks."""
    rises = (np.packbits(one[:, 1:] > one[:, :-1]) for one in map(trimmed, series))
    return np.argsort([crc32(bits.tobytes()) for bits in rises], kind="stable")
