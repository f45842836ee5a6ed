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
    for s in range(len(own) if most else 0):
        has, kept_on, row, count, due = own[s], shared[s], 0, 0, 0
        for t in range(len(has)):
            if has[t] > kept_on[t]:
                due = lost
            elif due and kept_on[t]:
                due -= 1
                if row >= lost:
                    date = t
                    for back in range(lost, -1, -1):
                        while not kept_on[date]:
                            date -= 1
                        dates[s, count, back], date = date, date - 1
                    rows[s, count], count = row, count + 1
            row += kept_on[t]
    return rows, dates


def spanning_changes(
    levels: Floats, largest: Floats, kinds: Array, members: Array, dates: Array
) -> Floats:
    """The members' ``(series, channels, rows)`` changes over the dates from `spanning`."""
    channels = np.arange(levels.shape[1])[:, None]
    picked = levels[members[:, None, None], channels, dates.reshape(len(dates), 1, -1)]
    # Changes are rounded by the size of the largest level, as the series' own were.
    moves = changes(np.concatenate([largest[members], picked], axis=2), kinds[members])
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
    lifts, below = np.empty(ordered.shape[2] + 2, np.int32), np.empty(rows.shape[1], np.int64)
    for s, c in np.ndindex(codes.shape[:2]):
        known, own, out, total = ordered[members[s], c], moves[s, c], codes[s, c], 0
        _count_below(known, own, below)
        for slot in range(len(lifts)):
            lifts[slot] = 0
        for k, place in enumerate(below):
            # Own changes that equal it have the code `place`, and the larger ones a higher.
            equal = place < len(known) and known[place] == own[k]
            lifts[place + 1 + equal] += ranks[s, c, k] != MISSING
        for slot in range(len(lifts)):
            total += lifts[slot]
            lifts[slot] = total
        for t in range(len(out)):
            out[t] += lifts[np.uint32(out[t] + 1)]
        for k, row in enumerate(rows[s]):
            if row >= 0:
                out[row] = below[k] + ranks[s, c, k]  # NaN has none below, so it stays missing.


@kernel
def _count_below(ordered: Floats, values: Floats, counts: Array) -> None:
    """Binary searches in step, so that none waits for the memory or mispredicts a branch."""
    counts[:], span = 0, len(ordered)
    while span:
        half = (span + 1) >> 1
        for k in range(len(values)):
            counts[k] += half * (ordered[np.uint64(counts[k] + half - 1)] < values[k])
        span -= half
