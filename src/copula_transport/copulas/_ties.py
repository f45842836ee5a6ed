"""What a copula looks like when it is observed through a pair's ties.

Ties reach the grid only through the rank intervals that cross a boundary between bins. So the
*ties* of a channel are a ``(2, bins + 1)`` integer array: for each boundary, the number of rows
below the start and below the end of the interval around it. Both are equal where the boundary
falls between two intervals, and the last entry is the number of rows.
"""

import numpy as np

from .._jit import kernel, lean_kernel, plain
from .._types import Array, Floats


def sides(ties: Array) -> tuple[Array, Array]:
    """The ties of x and of y, from those of n pairs."""
    return ties[:, 0].copy(), ties[:, 1].copy()


def longest_tie(ties: Array) -> Array:
    """The rows of the longest interval that crosses a boundary, for each of many patterns."""
    return _longest(plain(ties).reshape(-1, *ties.shape[-2:])).reshape(ties.shape[:-2])


@kernel
def _longest(ties: Array) -> Array:
    longest = np.zeros(len(ties), np.int64)
    for k in range(len(ties)):
        for a in range(ties.shape[2]):
            longest[k] = max(longest[k], ties[k, 1, a] - ties[k, 0, a])
    return longest


@kernel
def through_ties(cdf: Floats, sign: int, x_ties: Array, y_ties: Array) -> Floats:
    """The ``(n, bins, bins)`` checkerboard masses of one copula under n pairs of patterns.

    The copula is the diagonal if ``sign`` is 1, the anti-diagonal if it is -1, and otherwise
    ``cdf``, its distribution function at the corners of a fine grid. Spreading mass evenly over
    rank intervals is the same as interpolating that function between their ends.
    """
    bins = x_ties.shape[2] - 1
    masses = np.empty((len(x_ties), bins, bins))
    corners = np.zeros((bins + 1, bins + 1))
    x, y = np.empty((3, bins + 1)), np.empty((3, bins + 1))
    for pair in range(len(x_ties)):
        if pair and _repeats(x_ties, pair) and _repeats(y_ties, pair):
            for a in range(bins):
                for b in range(bins):
                    masses[pair, a, b] = masses[pair - 1, a, b]
            continue
        _ends(x_ties, pair, x)
        _ends(y_ties, pair, y)
        for a in range(1, bins + 1):
            u, w, place = x[0, a], x[1, a], x[2, a]
            if sign > 0:
                for b in range(bins + 1):
                    first = _between(min(u, y[0, b]), min(w, y[0, b]), place)
                    last = _between(min(u, y[1, b]), min(w, y[1, b]), place)
                    corners[a, b] = _between(first, last, y[2, b])
            elif sign < 0:
                for b in range(bins + 1):
                    first = _between(max(u + y[0, b], 1.0), max(w + y[0, b], 1.0), place)
                    last = _between(max(u + y[1, b], 1.0), max(w + y[1, b], 1.0), place)
                    corners[a, b] = _between(first, last, y[2, b]) - 1
            else:
                for b in range(bins + 1):
                    first = _between(_at(cdf, u, y[0, b]), _at(cdf, w, y[0, b]), place)
                    last = _between(_at(cdf, u, y[1, b]), _at(cdf, w, y[1, b]), place)
                    corners[a, b] = _between(first, last, y[2, b])
        for a in range(bins):
            for b in range(bins):
                mass = corners[a + 1, b + 1] - corners[a, b + 1] - corners[a + 1, b] + corners[a, b]
                masses[pair, a, b] = mass if mass > 1e-15 else 0.0
    return masses


@lean_kernel
def _repeats(ties: Array, pair: int) -> bool:
    """Whether these are the ties of the pair before, as they are among series without any."""
    differ = 0
    for a in range(ties.shape[2]):
        differ |= ties[pair, 0, a] ^ ties[pair - 1, 0, a] | ties[pair, 1, a] ^ ties[pair - 1, 1, a]
    return differ == 0


@lean_kernel
def _ends(ties: Array, pair: int, out: Floats) -> None:
    """For each boundary: its interval's start and end in (0, 1), and its place between them."""
    bins = ties.shape[2] - 1
    n = ties[pair, 1, bins]
    for a in range(bins + 1):
        low, high = ties[pair, 0, a], ties[pair, 1, a]
        out[0, a], out[1, a] = low / n, high / n
        out[2, a] = (a * n - low * bins) / (max(high - low, 1) * bins)


@kernel
def _between(first: float, last: float, place: float) -> float:
    return first + place * (last - first)


@lean_kernel
def _at(cdf: Floats, u: float, v: float) -> float:
    cells = len(cdf) - 1
    i, j = min(int(u * cells), cells - 1), min(int(v * cells), cells - 1)
    s, t = u * cells - i, v * cells - j
    below = _between(cdf[i, j], cdf[i, j + 1], t)
    return _between(below, _between(cdf[i + 1, j], cdf[i + 1, j + 1], t), s)
