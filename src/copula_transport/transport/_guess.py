"""A cheap approximate flow, from which the exact solver starts.

It comes from primal-dual sweeps (Chambolle-Pock steps, reflected and damped towards zero as
in Halpern's iteration). They have no branches and run on float32 vectors, so dozens cost less
than the pivots they save. A poor guess costs time, never accuracy.
"""

import numpy as np
from numpy import float32, uint64

from .._jit import kernel
from .._types import Array, Floats

# The unit of flow, as a share of a cell's mean absolute supply. It balances the primal step
# against the dual one; pivot counts change little between half and twice this value.
UNIT = 0.12
_DAMPING = 0.4
_STACKED_CELLS = 1024  # Small grids are swept several at a time, within the level-1 cache.


class Guesser:
    """The sweeps for one grid, with their work space."""

    def __init__(self, strides: Array, is_edge: Array, bins: int, batch: int) -> None:
        axes, cells = is_edge.shape
        stacked = max(1, min(batch, _STACKED_CELLS // cells))
        self.strides = strides
        # A sweep carries news one cell further, and larger grids make pivots dearer.
        self.sweeps = round(bins * cells**0.25 * axes / 2)
        # An infinite cost keeps flow from leaving a grid, and so keeps stacked grids apart.
        self.costs = np.tile(np.where(is_edge, float32(1), float32(np.inf)), stacked)
        self.space = np.empty((axes + 2, stacked * cells + int(strides[0]) + 8), float32)
        self.pulls = np.empty((batch, axes, cells), float32)

    def __call__(self, supplies: Floats) -> Array:
        """For ``(n, cells)`` supplies of absolute sum 1, the pull along each edge.

        Between -1 and 1 a pull is the drop in potential along an edge that carries nothing.
        Any excess is the edge's flow, in units of ``UNIT / cells``.
        """
        _sweep(supplies, self.strides, self.costs, self.sweeps, self.space, self.pulls)
        return self.pulls


@kernel
def _sweep(
    supplies: Floats, strides: Array, costs: Array, sweeps: int, space: Array, pulls: Array
) -> None:
    # Unsigned indices need no check for wrapping round, which would stop vectorisation.
    axes, cells, pad = len(strides), uint64(supplies.shape[1]), strides[0]
    stacked = costs.shape[1] // supplies.shape[1]
    source, potential = space[axes], space[axes + 1]
    step = float32(0.5 / axes)
    scale = step * cells / UNIT
    for first in range(0, len(supplies), stacked):
        count = min(stacked, len(supplies) - first)
        length = uint64(count) * cells
        for k in range(axes + 2):
            for v in range(space.shape[1]):
                space[k, v] = 0
        for i in range(count):
            for v in range(cells):
                source[uint64(i) * cells + v] = supplies[first + i, v] * scale
        for sweep in range(sweeps):
            keep = float32(sweep / (sweep + _DAMPING))
            for k in range(axes if sweep else 0):
                stride = strides[k]
                for v in range(length):
                    flow, cost = space[k, pad + v], costs[k, v]
                    pull = flow + (potential[v] - potential[v + stride])
                    held = pull if pull < cost else cost
                    moved = pull - (held if held > -cost else -cost)
                    space[k, pad + v] = (moved + moved - flow) * keep
            for v in range(length):
                outflow = space[0, pad + v] - space[0, v]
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
                    pulls[first + i, k, v] = space[k, pad + at + v] + drop
