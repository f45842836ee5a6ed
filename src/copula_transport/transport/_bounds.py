"""True lower bounds on the cityblock EMD, at a fraction of the cost of a solve.

By duality, any potential that changes by at most 1 between neighbouring cells gives the bound
``sum(potential * (a - b)) / bins``. A few primal-dual sweeps find a good potential, and taking
its envelopes makes it admissible. Poor sweeps can loosen a bound but never falsify it.
"""

from math import prod

import numpy as np
from numpy import float32, uint64

from .._jit import kernel
from .._types import Array, Floats

# Problems are interleaved, so that even the envelopes' recurrences run on whole vectors.
_LANES = 16
# The unit of flow, as a share of a cell's mean absolute supply. Few sweeps want a large one.
_UNIT = 0.4
# Both cover rounding: that of float32 potentials, and that of the masses' sums.
_SHRINK, _SLACK = 1 - 1e-3, 1e-12


def cross_bounds(a: Floats, b: Floats) -> Floats:
    """A lower bound on each entry of `cross_emd`, for clean ``(n, K, *grid)`` masses.

    All axes of the grid are equally long.
    """
    matched, grid = a.shape[1], a.shape[2:]
    bins, axes, cells = grid[0], len(grid), prod(grid)
    offsets = np.array([_LANES * bins**k for k in reversed(range(axes))], dtype=uint64)
    # An infinite cost closes the edges that would leave the grid.
    is_edge = np.indices(grid).reshape(axes, cells) < bins - 1
    costs = np.where(is_edge, 1, np.inf).astype(float32).repeat(_LANES, axis=1)
    left, right = (np.require(side, float, ["C", "W"]).reshape(-1, cells) for side in (a, b))
    rows, columns, which = np.indices((len(a), len(b), matched)).reshape(3, -1)
    steps = _bounds(
        left, right, rows * matched + which, columns * matched + which, offsets, costs, bins
    )
    bounds = np.maximum(steps * (_SHRINK / bins) - _SLACK, 0)
    return bounds.reshape(len(a), len(b), matched).mean(axis=2)


@kernel
def _bounds(
    a: Floats, b: Floats, rows: Array, columns: Array, offsets: Array, costs: Array, bins: int
) -> Floats:
    axes, cells, length = len(offsets), a.shape[1], costs.shape[1]
    # Each row has room to read one stride past its end; flows start that far in.
    space = np.zeros((axes + 3, length + int(offsets[0])), float32)
    supply, potential, mirrored, flows = space[0], space[1], space[2], space[3:]
    sizes, totals, found = np.zeros(_LANES), np.zeros(_LANES), np.zeros(len(rows))
    for first in range(0, len(rows), _LANES):
        count = min(_LANES, len(rows) - first)
        space[:] = 0
        for lane in range(count):
            p, q = a[rows[first + lane]], b[columns[first + lane]]
            for v in range(cells):
                supply[uint64(v * _LANES + lane)] = p[v] - q[v]
        sizes[:] = 1e-30
        for v in range(cells):
            for lane in range(_LANES):
                sizes[lane] += abs(supply[uint64(v * _LANES + lane)])
        for lane in range(_LANES):
            totals[lane] = cells / _UNIT / sizes[lane]
        for v in range(cells):
            for lane in range(_LANES):
                supply[uint64(v * _LANES + lane)] *= totals[lane]
        _ascend(supply, potential, flows, offsets, costs, bins + 2)
        most = float32(axes * bins)
        for v in range(length):
            potential[v] = min(max(potential[v], -most), most)
            mirrored[v] = -potential[v]
        _lower(potential, offsets, costs)
        _lower(mirrored, offsets, costs)
        totals[:] = 0
        for v in range(cells):
            for lane in range(_LANES):
                at = uint64(v * _LANES + lane)
                totals[lane] += np.float64(potential[at] - mirrored[at]) * supply[at]
        for lane in range(count):
            found[first + lane] = totals[lane] / 2 * sizes[lane] * _UNIT / cells
    return found


@kernel
def _ascend(
    supply: Array, potential: Array, flows: Array, offsets: Array, costs: Array, sweeps: int
) -> None:
    """Raise the potential where supply is left over, and send flow down slopes above 1."""
    axes, length, pad = len(offsets), uint64(costs.shape[1]), offsets[0]
    step = float32(0.5 / axes)
    for sweep in range(sweeps):
        keep = float32(sweep / (sweep + 0.4))
        for k in range(axes):
            offset = offsets[k]
            for v in range(length):
                pull = flows[k, pad + v] + potential[v] - potential[v + offset]
                held = pull if pull < costs[k, v] else costs[k, v]
                excess = pull - (held if held > -costs[k, v] else -costs[k, v])
                flows[k, pad + v] = (excess + excess - flows[k, pad + v]) * keep
        for v in range(length):
            potential[v] = potential[v] * keep + step * supply[v]
        for k in range(axes):
            behind = pad - offsets[k]
            for v in range(length):
                potential[v] += step * (flows[k, behind + v] - flows[k, pad + v])


@kernel
def _lower(potential: Array, offsets: Array, costs: Array) -> None:
    """Replace the potential by the greatest one below it whose slopes are at most 1."""
    for k in range(len(offsets)):
        offset = int(offsets[k])
        for start in range(0, costs.shape[1] - offset, offset):
            _cap(potential, uint64(start + offset), uint64(start), offsets[k], costs[k, start])
        for start in range(costs.shape[1] - 2 * offset, -1, -offset):
            _cap(potential, uint64(start), uint64(start + offset), offsets[k], costs[k, start])


@kernel
def _cap(potential: Array, target: uint64, source: uint64, count: int, cost: float) -> None:
    for v in range(count):
        reached, own = potential[source + v] + cost, potential[target + v]
        potential[target + v] = reached if reached < own else own
