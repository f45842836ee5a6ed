"""The checkerboard rule: rank codes to masses on a grid, or to their projections on a basis.

An observation's mass is spread evenly over its rank interval, which tied values share. Only the
*cuts*, the codes at the ``bins - 1`` boundaries, can lie in more than one bin. So each observation
gets a small *class*: ``2 * b`` inside bin b, or ``2 * b + 1`` on the cut above it. A copula is
then a table of integer counts of classes, multiplied by each class's *spread* over the bins:
exact, and independent of the order of the rows.

These kernels share a file because they call each other; `_counting` prepares their arguments.
Indices are cast to unsigned, which spares Numba's test for negative ones.
"""

from typing import NamedTuple

import numpy as np

from .._jit import inlined, kernel, lean_kernel
from .._types import Array, Floats

# The columns of a basis. Loops over them are unrolled by hand.
TERMS = 4
_RUN = 8
# So many scores below 2, in these units, have a sum that fits in 32 bits.
_ROWS_AT_ONCE, _UNITS = 256, 2.0**22


class Margin(NamedTuple):
    """One side of a copula."""

    codes: Array
    classes: Array
    cuts: Array
    ranks: Array  # Rows below each cut's start and end. The last column holds the rows.
    scores: Floats  # Each class's mean of a basis; of the identity, that is its spread.


def new_margins(count: int, like: Array, basis: Floats) -> Margin:
    """Room for so many margins, stacked, each of one vector along the last axis of ``like``."""
    bins, rows = len(basis), like.shape[-1]
    scores = np.zeros((count, (bins + 1) // 2 * 4, basis.shape[1]))
    scores[:, : 2 * bins : 2] = basis
    return Margin(
        np.full((count, rows), -1, like.dtype),
        np.zeros((count, rows), like.dtype),
        np.full((count, bins + 1), np.iinfo(like.dtype).max, like.dtype),
        np.zeros((count, 2, bins + 1), np.int64),
        scores,
    )


def new_slots(top: int) -> Array:
    """Room for a histogram of the codes up to ``top``."""
    return np.empty((_RUN + 1) * (top // _RUN + 17), np.int32)


@inlined
def _one(stack: Margin, i: int) -> Margin:
    return Margin(stack.codes[i], stack.classes[i], stack.cuts[i], stack.ranks[i], stack.scores[i])


@lean_kernel
def _load(margin: Margin, codes: Array, other: Array) -> bool:
    """Take ``codes`` on the rows that ``other`` shares; return whether they need ranking anew."""
    held, changed = margin.codes, codes.dtype.type(0)
    for t in range(len(codes)):
        code = codes[t] | -codes.dtype.type(other[t] < 0)
        changed = codes.dtype.type(changed | (code ^ held[t]))
        held[t] = code
    return changed != 0


@lean_kernel
def _rank(margin: Margin, slots: Array) -> None:
    """Work out a margin from its codes. Missing rows get class 0."""
    codes, classes, cuts, ranks, scores = margin
    _find_cuts(codes, classes, slots, cuts, ranks)
    _score_cuts(ranks, scores)
    _classify(codes, cuts, classes)


@lean_kernel
def _find_cuts(codes: Array, places: Array, slots: Array, cuts: Array, ranks: Array) -> None:
    bins, top = len(cuts) - 1, codes.dtype.type(0)
    for t in range(len(codes)):
        top = max(top, codes[t])
    # A histogram with a column for each run of codes, so that all runs are summed at once.
    width = ((int(top) + 1) // _RUN | 15) + 1
    for slot in range(_RUN * width):
        slots[slot] = 0
    for t in range(len(codes)):
        code = np.uint32(codes[t] + 1)
        places[t] = (code & _RUN - 1) * width + code // np.uint32(_RUN)
    for t in range(len(codes)):
        slots[np.uint32(places[t])] += 1
    for run in range(width):
        within = 0
        for row in range(_RUN):
            within += slots[np.uint64(row * width + run)]
            slots[np.uint64(row * width + run)] = within
    total = -slots[0]  # The missing rank below zero.
    ranks[0, bins] = ranks[1, bins] = n = len(codes) + total
    starts = _RUN * width
    for run in range(width):
        slots[np.uint64(starts + run)] = total
        total += slots[np.uint64(starts - width + run)]
    # Searches without branches, which would be mispredicted half of the time.
    for b in range(1, bins):
        place, run, span, row = np.int64(b * n / bins), 0, width, 0
        while span > 1:
            half = span >> 1
            run += half * (slots[np.uint64(starts + run + half)] <= place)
            span -= half
        start = slots[np.uint64(starts + run)]
        for earlier in range(_RUN - 1):
            row += slots[np.uint64(earlier * width + run)] <= place - start
        cuts[b - 1] = run * _RUN + row - 1
        ranks[0, b] = start + slots[np.uint64(max(row - 1, 0) * width + run)] * (row > 0)
        ranks[1, b] = start + slots[np.uint64(row * width + run)]


@lean_kernel
def _score_cuts(ranks: Array, scores: Floats) -> None:
    bins, n = ranks.shape[1] - 1, ranks[1, -1]
    for b in range(bins - 1, 0, -1):
        # In units of 1 / (n * bins), so that every boundary is an integer.
        low, high = ranks[0, np.uint64(b)] * bins, ranks[1, np.uint64(b)] * bins
        under = (b * n - max(low, (b - 1) * n)) / (high - low)
        goes_on = high > (b + 1) * n  # Then the next cut is the same code, and holds the rest.
        over = 1.0 if goes_on else (high - b * n) / (high - low)
        own, lower, upper = np.uint64(2 * b - 1), np.uint64(2 * b - 2), np.uint64(2 * b + goes_on)
        for f in range(scores.shape[1]):
            scores[own, f] = under * scores[lower, f] + over * scores[upper, f]


@lean_kernel
def _classify(codes: Array, cuts: Array, classes: Array) -> None:
    for t in range(len(codes)):
        classes[t] = 0
    for b in range(0, len(cuts) - 2, 3):  # Two spare cuts lie above every code.
        p, q, r = cuts[b], cuts[b + 1], cuts[b + 2]
        for t in range(len(codes)):
            code = codes[t]
            passed = np.int16(code > p) + np.int16(code > q) + np.int16(code > r)
            classes[t] = (classes[t] + 2 * passed) | ((code == p) | (code == q) | (code == r))


@lean_kernel
def _tally(x: Array, y: Array, n_shared: int, counts: Array) -> None:
    for i in range(len(counts)):
        for j in range(len(counts)):
            counts[i, j] = 0
    for t in range(len(x)):
        counts[np.uint16(x[t]), np.uint16(y[t])] += 1
    counts[0, 0] -= len(x) - n_shared


@lean_kernel
def rank_all(codes: Array, margins: Margin, slots: Array) -> None:
    """Work out the margin of each row of ``codes``."""
    for v in range(len(codes)):
        margin = _one(margins, v)
        if _load(margin, codes[v], codes[v]):
            _rank(margin, slots)


@lean_kernel
def write_masses(
    left: Array,
    right: Array,
    pairs: Array,
    either_way: bool,
    margins: Margin,
    slots: Array,
    counts: Floats,
    masses: Floats,
    ranks: Array,
) -> None:
    """See `block_copulas`. There is a margin for each right variable, and one more."""
    for s in range(len(left)):
        for k in range(len(pairs)):
            a, b = left[s, pairs[k, 0]], right[s, pairs[k, 1]]
            x, y = _one(margins, -1), _one(margins, pairs[k, 1])
            if _load(x, a, b):
                _rank(x, slots)
            if _load(y, b, a):
                _rank(y, slots)
            if either_way and _precedes(y, x):
                x, y = y, x
            for side in range(2):
                for cut in range(ranks.shape[4]):
                    ranks[s, k, 0, side, cut] = x.ranks[side, cut]
                    ranks[s, k, 1, side, cut] = y.ranks[side, cut]
            _tally(x.classes, y.classes, x.ranks[1, -1], counts)
            _spread(counts, x.scores, y.scores, x.ranks[1, -1], masses[s, k])


@lean_kernel
def _precedes(x: Margin, y: Margin) -> bool:
    for t in range(len(x.classes)):
        if x.classes[t] != y.classes[t]:
            return x.classes[t] < y.classes[t]
    for side in range(2):
        for cut in range(x.ranks.shape[1]):
            if x.ranks[side, cut] != y.ranks[side, cut]:
                return x.ranks[side, cut] < y.ranks[side, cut]
    return False


@lean_kernel
def _spread(counts: Floats, x: Floats, y: Floats, n: int, mass: Floats) -> None:
    bins = len(mass)
    for cut in range(1, bins):
        for a in range(cut - 1, bins):
            share = x[2 * cut - 1, np.uint64(a)]
            if share > 0:
                for column in range(len(counts)):
                    counts[np.uint64(2 * a), column] += share * counts[2 * cut - 1, column]
    for cut in range(1, bins):
        for b in range(cut - 1, bins):
            share = y[2 * cut - 1, np.uint64(b)]
            if share > 0:
                for a in range(bins):
                    counts[2 * a, np.uint64(2 * b)] += share * counts[2 * a, 2 * cut - 1]
    for a in range(bins):
        for b in range(bins):
            mass[a, b] = counts[2 * a, 2 * b] / n


@kernel
def write_terms(
    left: Array,
    right: Array,
    pairs: Array,
    gains: Floats,
    margins: Margin,
    slots: Array,
    terms: Array,
    n_rows: Array,
) -> None:
    """See `block_terms`. There is a margin for each variable, of one side or of both."""
    size = margins.scores.shape[1]
    room = slots, np.empty((size, size), np.int32), np.empty((TERMS, size))
    _write_terms(left, right, pairs, gains, margins, room, terms, n_rows)


@lean_kernel
def _write_terms(
    left: Array,
    right: Array,
    pairs: Array,
    gains: Floats,
    margins: Margin,
    room: tuple[Array, Array, Floats],
    terms: Array,
    n_rows: Array,
) -> None:
    (slots, counts, sums), d, size = room, left.shape[1], margins.scores.shape[1]
    for s in range(len(left)):
        for k in range(len(pairs)):
            a, b = left[s, pairs[k, 0]], right[s, pairs[k, 1]]
            x, y = _one(margins, pairs[k, 0]), _one(margins, pairs[k, 1] - d)
            if _load(x, a, b):
                _rank(x, slots)
            if _load(y, b, a):
                _rank(y, slots)
            n_rows[s, k] = n = x.ranks[1, -1]
            _tally(x.classes, y.classes, n, counts)
            _weigh(x.scores, counts, size, sums)
            for f in range(len(gains)):
                p = q = r = u = 0.0
                for j in range(size):
                    row, weight = _row(y.scores, j), sums[f, j]
                    p, q = p + weight * row[0], q + weight * row[1]
                    r, u = r + weight * row[2], u + weight * row[3]
                for g in range(len(gains)):
                    terms[s, k, f, g] = (p, q, r, u)[g] * gains[f, g] * (1 / n)


@kernel
def write_crossed_terms(
    left: Array,
    right: Array,
    pairs: Array,
    gains: Floats,
    margins: Margin,
    slots: Array,
    terms: Array,
    n_rows: Array,
) -> None:
    """`write_terms` for many ascending pairs that all have the same rows.

    The scores of all right variables are summed at once, for each class of a left one. They are
    rounded to integers, so that the order of the rows still changes nothing.
    """
    _, d, rows = left.shape
    size, totals = margins.scores.shape[1], np.empty((len(pairs), TERMS, TERMS))
    table = np.empty((min(rows, _ROWS_AT_ONCE), d * TERMS), np.int32)
    by_class, sums = np.empty((size, d * TERMS), np.int32), np.empty((TERMS, d * TERMS))
    ends = np.searchsorted(pairs[:, 0], np.arange(d + 1))
    for s in range(len(left)):
        for v in range(d):
            x, y = _one(margins, v), _one(margins, v - d)
            if _load(x, left[s, v], right[s, 0]):
                _rank(x, slots)
            if _load(y, right[s, v], left[s, 0]):
                _rank(y, slots)
        totals[:] = 0.0
        for start in range(0, rows, _ROWS_AT_ONCE):
            shared = np.flatnonzero(margins.codes[0, start : start + _ROWS_AT_ONCE] >= 0) + start
            for v in range(d):
                _tabulate(margins.classes[v - d], margins.scores[v - d], shared, v, by_class, table)
            for a in range(d):
                if ends[a] == ends[a + 1]:
                    continue
                first = pairs[ends[a], 1]
                width = (pairs[ends[a + 1] - 1, 1] + 1 - first) * TERMS
                _sum_by_class(margins.classes[a], shared, table, first * TERMS, width, by_class)
                _weigh(margins.scores[a], by_class, width, sums)
                for k in range(ends[a], ends[a + 1]):
                    place = (pairs[k, 1] - first) * TERMS
                    for f in range(TERMS):
                        for g in range(TERMS):
                            totals[np.uint64(k), f, g] += sums[f, np.uint64(place + g)]
        n_rows[s] = n = margins.ranks[0, 1, -1]
        scales = gains / (n * _UNITS)
        for k in range(len(pairs)):
            for f in range(len(gains)):
                for g in range(len(gains)):
                    terms[s, k, f, g] = totals[k, f, g] * scales[f, g]


@lean_kernel
def _tabulate(
    classes: Array, scores: Floats, rows: Array, v: int, rounded: Array, table: Array
) -> None:
    for c in range(len(scores)):
        for f in range(TERMS):
            rounded[c, f] = np.rint(scores[c, f] * _UNITS)
    for t in range(len(rows)):
        row = _row(rounded, np.uint16(classes[np.uint64(rows[t])]))
        for f in range(TERMS):
            table[t, np.uint64(v * TERMS + f)] = row[f]


@lean_kernel
def _sum_by_class(
    classes: Array, rows: Array, table: Array, start: int, width: int, out: Array
) -> None:
    for c in range(len(out)):
        for j in range(width):
            out[c, j] = 0
    for t in range(len(rows)):
        own = np.uint16(classes[np.uint64(rows[t])])
        for j in range(width):
            out[own, j] += table[t, np.uint64(start + j)]


@lean_kernel
def _weigh(scores: Floats, table: Array, width: int, sums: Floats) -> None:
    """Write ``scores.T @ table`` for the first ``width`` columns, four classes at a time."""
    for f in range(TERMS):
        for j in range(width):
            sums[f, j] = 0.0
    for quarter in range(len(scores) // 4):
        i = 4 * quarter
        p, q, r, s = _row(scores, i), _row(scores, i + 1), _row(scores, i + 2), _row(scores, i + 3)
        for j in range(width):
            a, b, c, d = table[i, j], table[i + 1, j], table[i + 2, j], table[i + 3, j]
            for f in range(TERMS):
                sums[f, j] += p[f] * a + q[f] * b + r[f] * c + s[f] * d


@lean_kernel
def _row(scores: Array, i: int | np.uint16) -> tuple[float, float, float, float]:
    return scores[i, 0], scores[i, 1], scores[i, 2], scores[i, 3]
