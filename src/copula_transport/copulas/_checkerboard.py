"""The checkerboard rule: rank codes to masses on a grid.

An observation's mass is spread evenly over its rank interval, which tied values share. Most
intervals lie inside one bin, and at most ``bins - 1`` distinct ones cross a boundary. So each
observation gets a small *class* (its bin, or ``bins + i`` for the i-th crossing interval), and a
*spread* matrix gives each class's share of each bin. A copula is then a table of integer counts
of classes, multiplied by the spreads: exact, and independent of the order of the rows.
"""

import numpy as np

from .._jit import kernel
from .._types import Array, Floats


@kernel
def bin_classes(codes: Array, bins: int) -> tuple[Array, Floats]:
    """Classes of a vector of rank codes, and their ``(classes, bins)`` spread matrix.

    Ranks are taken among the codes that are not negative; the others get the class -1.
    """
    top = np.int32(0)
    for t in range(len(codes)):
        top = max(top, codes[t])
    # Each slot holds the count of a code, and then its class. Slot 0 is for the missing.
    slots = np.zeros(top + 2, np.int32)
    for t in range(len(codes)):
        slots[np.uint32(codes[t] + 1)] += 1
    n, slots[0] = len(codes) - slots[0], -1
    spread = np.zeros((2 * bins - 1, bins))
    for b in range(bins):
        spread[b, b] = 1.0
    n_classes = bins
    below = current = 0
    room = n // bins  # How many of the lowest rows end within the current bin.
    for code in range(top + 1):
        slot = np.uint32(code + 1)
        count = slots[slot]
        below += count
        slots[slot] = current
        if below > room:
            # In units of 1 / (n * bins), so that every boundary is an integer.
            low, high = (below - count) * bins, below * bins
            first, current = low // n, (high - 1) // n
            room = (current + 1) * n // bins
            slots[slot] = current
            if first < current:
                for b in range(first, current + 1):
                    spread[n_classes, b] = (min(high, (b + 1) * n) - max(low, b * n)) / (high - low)
                slots[slot] = n_classes
                n_classes += 1
    classes = np.empty(len(codes), np.int16)
    for t in range(len(codes)):
        classes[t] = slots[np.uint32(codes[t] + 1)]
    return classes, spread[:n_classes]


@kernel
def count_pair(x: Array, x_spread: Floats, y: Array, y_spread: Floats, out: Floats) -> None:
    """Write the ``(bins, bins)`` copula of two class vectors with no missing rows to ``out``."""
    bins = len(out)
    counts = np.zeros((len(x_spread), len(y_spread)))
    for t in range(len(x)):
        counts[np.uint16(x[t]), np.uint16(y[t])] += 1.0
    for crossing in range(bins, len(x_spread)):
        for a in range(bins):
            share = x_spread[np.uint16(crossing), a]
            if share > 0:
                for column in range(len(y_spread)):
                    counts[a, column] += share * counts[np.uint16(crossing), column]
    for crossing in range(bins, len(y_spread)):
        for b in range(bins):
            share = y_spread[np.uint16(crossing), b]
            if share > 0:
                for a in range(bins):
                    counts[a, b] += share * counts[a, np.uint16(crossing)]
    for a in range(bins):
        for b in range(bins):
            out[a, b] = counts[a, b] / len(x)


@kernel
def pair_mass(x: Array, y: Array, out: Floats) -> int:
    """Write the copula of two code vectors, ranked on their shared rows; return that count."""
    shared_x = np.empty(len(x), np.int32)
    shared_y = np.empty(len(x), np.int32)
    n = 0
    for t in range(len(x)):
        shared_x[n], shared_y[n] = x[t], y[t]
        n += (x[t] >= 0) & (y[t] >= 0)
    x_classes, x_spread = bin_classes(shared_x[:n], len(out))
    y_classes, y_spread = bin_classes(shared_y[:n], len(out))
    count_pair(x_classes, x_spread, y_classes, y_spread, out)
    return n


def joint_mass(codes: Array, bins: int) -> Floats:
    """The copula of ``(d, rows)`` codes with no missing rows, of shape ``(bins,) * d``."""
    classes, spreads = zip(*(bin_classes(channel, bins) for channel in codes), strict=True)
    cells = np.array(classes, np.int64)
    weights: Array = np.ones(codes.shape[1])
    # Spread one axis at a time, merging equal cells, so heavy ties never multiply out.
    for axis, spread in enumerate(spreads):
        cells, merged = np.unique(cells, axis=1, return_inverse=True)
        weights = np.bincount(merged.ravel(), weights)
        source, target = np.nonzero(spread[cells[axis]])
        weights = weights[source] * spread[cells[axis, source], target]
        cells = cells[:, source]
        cells[axis] = target
    shape = (bins,) * len(codes)
    mass = np.bincount(np.ravel_multi_index(tuple(cells), shape), weights, bins ** len(codes))
    return mass.reshape(shape) / codes.shape[1]


@kernel
def block_masses(left: Array, right: Array, pairs: Array, out: Floats, n_rows: Array) -> None:
    """For each series, the copulas of ``left[a]`` with ``right[b]`` for ``(a, b)`` in ``pairs``.

    ``left`` and ``right`` are ``(series, variables, rows)`` codes; ``out`` is
    ``(series, pairs, bins, bins)``, and ``n_rows`` receives the rows behind each copula.
    """
    bins = out.shape[2]
    for s in range(len(left)):
        rows = _rows_of_every_pair(left[s], right[s])
        if not len(rows):
            for k in range(len(pairs)):
                n_rows[s, k] = pair_mass(left[s, pairs[k, 0]], right[s, pairs[k, 1]], out[s, k])
            continue
        lefts = [bin_classes(_take(left[s, a], rows), bins) for a in range(left.shape[1])]
        rights = [bin_classes(_take(right[s, b], rows), bins) for b in range(right.shape[1])]
        for k in range(len(pairs)):
            x, x_spread = lefts[pairs[k, 0]]
            y, y_spread = rights[pairs[k, 1]]
            count_pair(x, x_spread, y, y_spread, out[s, k])
            n_rows[s, k] = len(rows)


@kernel
def block_scores(left: Array, right: Array, basis: Floats, out: Floats, n_rows: Array) -> None:
    """Score every row by the ``(bins, F)`` basis, so that one matrix product projects all pairs.

    ``out`` is zeros of shape ``(series, left + right variables, F, rows)``. ``n_rows`` receives
    each series' rows, or 0 if its pairs differ in their rows and so cannot share their ranks.
    """
    for s in range(len(left)):
        rows = _rows_of_every_pair(left[s], right[s])
        n_rows[s] = len(rows)
        for v in range(out.shape[1]):
            codes = left[s, v] if v < left.shape[1] else right[s, v - left.shape[1]]
            classes, spread = bin_classes(_take(codes, rows), len(basis))
            scores = np.zeros(len(spread))
            for f in range(basis.shape[1]):
                for c in range(len(spread)):
                    scores[c] = 0.0
                    for b in range(len(basis)):
                        scores[c] += spread[c, b] * basis[b, f]
                for t in range(len(rows)):
                    out[s, v, f, t] = scores[np.uint16(classes[t])]


@kernel
def _rows_of_every_pair(left: Array, right: Array) -> Array:
    """The rows that every left-right pair shares; none if the pairs differ in their rows."""
    on_left, on_right = _count_present(left), _count_present(right)
    rows = np.empty(left.shape[1], np.uint32)
    n = 0
    for t in range(len(rows)):
        if on_left[t] and on_right[t]:
            if on_left[t] < len(left) or on_right[t] < len(right):
                return rows[:0]
            rows[n] = t
            n += 1
    return rows[:n]


@kernel
def _count_present(codes: Array) -> Array:
    counts = np.zeros(codes.shape[1], np.int32)
    for variable in range(len(codes)):
        for t in range(len(counts)):
            counts[t] += codes[variable, t] >= 0
    return counts


@kernel
def _take(codes: Array, rows: Array) -> Array:
    taken = np.empty(len(rows), np.int32)
    for t in range(len(rows)):
        taken[t] = codes[rows[t]]
    return taken
