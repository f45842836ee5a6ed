"""The changes of a series over dates that its partner skips.

All its other changes are its own, which are sorted already. So only these few are computed for a
pair, and merged into that order.
"""

import numpy as np

from .._jit import kernel, plain
from .._types import Array, Floats
from ..data._ranks import MISSING, rank_codes
from ..prepare._changes import changes


@kernel
def spanning(own: Array, shared: Array, lost: int) -> tuple[Array, Array]:
    """For each series, the shared rows whose change skips a date of its own; -1 pads them.

    Then, for each of those, the ``lost + 1`` dates that the change is made of.
    """
    most = 0
    for s in range(len(own)):
        skipped = kept = 0
        for t in range(own.shape[1]):
            skipped, kept = skipped + (own[s, t] > shared[s, t]), kept + shared[s, t]
        most = max(most, min(lost * skipped, kept))
    rows, dates = np.full((len(own), most), -1), np.zeros((len(own), most, lost + 1), np.int64)
    kept_dates, places = np.empty((2, own.shape[1] + 1), np.int64)
    for s in range(len(own) if most else 0):
        n, place, count = np.uint64(0), 0, 0
        for t in range(own.shape[1]):
            kept_dates[n], places[n] = t, place
            n, place = n + np.uint64(shared[s, t]), place + own[s, t]
        for row in range(lost, np.int64(n)):
            if places[np.uint64(row)] - places[np.uint64(row - lost)] > lost:
                for back in range(lost + 1):
                    dates[s, count, back] = kept_dates[row - lost + back]
                rows[s, count], count = row, count + 1
    return rows, dates


def spanning_changes(levels: Floats, kinds: Array, members: Array, dates: Array) -> Floats:
    """The members' ``(series, channels, rows)`` changes over the dates from `spanning`."""
    used, which = np.unique(members, return_inverse=True)
    # Changes are rounded by the size of the largest level, as the series' own were.
    largest = np.fmax.reduce(np.abs(levels[used]), axis=2, keepdims=True)[which]
    channels = np.arange(levels.shape[1])[:, None]
    picked = levels[members[:, None, None], channels, dates.reshape(len(dates), 1, -1)]
    moves = changes(np.concatenate([largest, picked], axis=2), kinds[members])
    return plain(moves[..., dates.shape[2] :: dates.shape[2]])


def merge(codes: Array, rows: Array, moves: Floats, ordered: Floats, members: Array) -> None:
    """Give these rows of the members' codes to the new ``moves``, and make room for them.

    Each code becomes the number of smaller changes, among the ``ordered`` and the new together.
    """
    moves = np.where(rows[:, None] < 0, np.nan, moves)
    _merge(codes, rows, moves, rank_codes(moves), plain(ordered), members)


@kernel
def _merge(
    codes: Array, rows: Array, moves: Floats, ranks: Array, ordered: Floats, members: Array
) -> None:
    lifts, fresh = np.empty(ordered.shape[2] + 2, np.int32), np.empty(rows.shape[1], np.int32)
    for s, c in np.ndindex(codes.shape[:2]):
        known, out, total = ordered[members[s], c], codes[s, c], 0
        lifts[:] = 0
        for k, move in enumerate(moves[s, c]):
            fresh[k] = MISSING
            if ranks[s, c, k] != MISSING:
                below = _count_below(known, move)
                fresh[k] = below + ranks[s, c, k]
                # Own changes that equal it have the code `below`, and the larger ones a higher.
                lifts[below + 1 + (below < len(known) and known[below] == move)] += 1
        for slot in range(len(lifts)):
            total += lifts[slot]
            lifts[slot] = total
        for t in range(len(out)):
            out[t] += lifts[np.uint32(out[t] + 1)]
        for k, row in enumerate(rows[s]):
            if row >= 0:
                out[row] = fresh[k]


@kernel
def _count_below(ordered: Floats, value: float) -> int:
    """A search without branches, which would be mispredicted half of the time."""
    start, span = 0, len(ordered)
    while span > 1:
        half = span >> 1
        start += half * (ordered[np.uint64(start + half - 1)] < value)
        span -= half
    return start + (ordered[np.uint64(start)] < value)
