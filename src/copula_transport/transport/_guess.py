"""A cheap approximate flow, from which the exact solver starts.

It comes from primal-dual sweeps (Chambolle-Pock steps, reflected and damped towards zero as
in Halpern's iteration). They have no branches and run on float32 vectors, so dozens cost less
than the pivots they save. A poor guess costs time, never accuracy.
"""

import numpy as np
from numpy import float32, uint64

from .._jit import kernel
from .._types import Array, Floats
from ._lattice import Lattice

# The unit of flow, as a share of a cell's mean absolute supply. It balances the primal step
# against the dual one; a much smaller unit suits similar masses, a larger one distant masses.
UNIT = 0.13
_DAMPING = 2
_LINE = 16  # float32 values in a cache line
_STACKED_CELLS = 1024  # Small grids are swept several at a time, within the level-1 cache.


def _whole_lines(count: int) -> int:
    return -(-count // _LINE) * _LINE


class Guesser:
    """The sweeps for one grid, with their work space."""

    def __init__(self, graph: Lattice, batch: int) -> None:
        bins, axes, cells, self.strides, is_edge, _ = graph
        self.stacked = max(1, min(batch, _STACKED_CELLS // cells))
        # A sweep carries news one cell further, and larger grids make pivots dearer.
        self.sweeps = round(bins * cells**0.25 * axes / 2 * min(max(axes - 2, 1), 3))
        # Rows: the flow along each axis, the cost along each axis, the source, the potential.
        # Each starts on a cache line, and has room to read one stride past either end.
        length = self.stacked * cells
        self.pad = uint64(_whole_lines(int(self.strides[0])))
        rows, width = 2 * axes + 2, _whole_lines(length) + int(self.pad) + _LINE
        memory = np.zeros(rows * width + _LINE, float32)
        skip = -memory.ctypes.data // memory.itemsize % _LINE
        self.space = memory[skip : skip + rows * width].reshape(rows, width)
        # An infinite cost keeps flow from leaving a grid, and so keeps stacked grids apart.
        self.space[axes : 2 * axes, :length] = np.tile(np.where(is_edge, 1, np.inf), self.stacked)
        self.pulls = np.empty((batch, axes, cells), float32)

    def __call__(self, supplies: Floats) -> Array:
        """For ``(n, cells)`` supplies of absolute sum 1, the pull along each edge.

        Between -1 and 1 a pull is the drop in potential along an edge that carries nothing.
        Any excess is the edge's flow, in units of ``UNIT / cells``. Over the border it is 0.
        """
        _sweep(supplies, self.strides, self.pad, self.stacked, self.sweeps, self.space, self.pulls)
        return self.pulls


@kernel
def _sweep(
    supplies: Floats,
    strides: Array,
    pad: uint64,
    stacked: int,
    sweeps: int,
    space: Array,
    pulls: Array,
) -> None:
    axes, cells = len(strides), uint64(supplies.shape[1])
    costs, source, potential = space[axes:], space[2 * axes], space[2 * axes + 1]
    step = float32(0.5 / axes)
    scale = step * cells / UNIT
    for first in range(0, len(supplies), stacked):
        count = min(stacked, len(supplies) - first)
        length = uint64(count) * cells
        for v in range(length):
            potential[v] = 0
        for k in range(axes):
            for v in range(length):
                space[k, pad + v] = 0
        for i in range(count):
            for v in range(cells):
                source[uint64(i) * cells + v] = supplies[first + i, v] * scale
        for sweep in range(sweeps):
            # Damping stills the waves but biases the flow, so it fades out towards the end.
            left = 1 - sweep / sweeps
            keep = float32(1 - left * left * _DAMPING / (sweep + _DAMPING))
            for k in range(axes if sweep else 0):
                stride = strides[k]
                for v in range(length):
                    flow, cost = space[k, pad + v], costs[k, v]
                    pull = flow + (potential[v] - potential[v + stride])
                    held = pull if pull < cost else cost
                    moved = pull - (held if held > -cost else -cost)
                    space[k, pad + v] = (moved + moved - flow) * keep
            behind = pad - strides[0]
            for v in range(length):
                outflow = space[0, pad + v] - space[0, behind + v]
                potential[v] = potential[v] * keep + (source[v] - step * outflow)
            for k in range(1, axes):
                behind = pad - strides[k]
                for v in range(length):
                    potential[v] -= step * (space[k, pad + v] - space[k, behind + v])
        for i in range(count):
            at = uint64(i) * cells
            for k in range(axes):
                stride = strides[k]
                for v in range(cells):
                    drop = potential[at + v] - potential[at + v + stride]
                    pull = space[k, pad + at + v] + drop
                    pulls[first + i, k, v] = pull if costs[k, at + v] == float32(1) else float32(0)
