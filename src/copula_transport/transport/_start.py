"""The first spanning tree of the simplex, built from a guessed flow."""

from typing import Any, NamedTuple

import numpy as np
from numpy import float32, int32, int64, uint32, uint64

from .._jit import kernel
from .._types import Array, Floats
from ._lattice import Lattice

_RANKS = 32  # classes of edges, by how sure the guess is of them
_IN_TREE = 255
_NOISE = 32  # An integer flow smaller than this is rounding error.
_QUANTA = 256  # in a unit of guessed flow


class Bases(NamedTuple):
    """A feasible flow and a spanning tree for each problem of a batch."""

    parent: Array  # (problems, cells)
    joined: Array  # (problems, cells): the root first, and each cell after its parent
    flow: Array  # (problems, cells): from a cell to its parent; never zero, but may be negative
    spare: Array  # (problems, axes * cells): along the edges outside the tree, in quanta
    quantum: int


class Planter:
    """Builds the start of each problem on one grid, in a work space that it reuses."""

    def __init__(self, graph: Lattice, batch: int, unit: float) -> None:
        bins, axes, cells, self.strides, _, self.links = graph
        self.root = int(self.strides.sum()) * (bins // 2)
        # No flow ever exceeds the supplies plus all spare flows. Capping those keeps it within
        # int64, and a cell's balance of quanta within int32. Wider grids need more headroom.
        self.scale = 2.0 ** (58 - (axes * bins).bit_length())
        quantum = int(unit * self.scale / _QUANTA)
        self.most = float32(min(2**24, 2**61 // (quantum * axes * cells)))
        self.ranks = np.zeros((2, axes * cells), uint32)
        self.stacks = np.zeros(2 * axes * cells + _RANKS, uint32)
        self.by_cell = np.zeros((2, cells), int32)
        self.bases = Bases(
            np.empty((batch, cells), uint32),
            np.empty((batch, cells), uint32),
            np.empty((batch, cells), int64),
            np.empty((batch, axes * cells), int32),
            quantum,
        )

    def __call__(self, supplies: Floats, pulls: Array) -> Bases:
        """Start from ``pulls``, whose excess over 1 is a flow in multiples of ``unit``."""
        grid: tuple[Any, ...] = self.scale, self.most, self.strides, self.links, self.root
        space: tuple[Any, ...] = self.ranks, self.stacks, self.by_cell, *self.bases
        _plant(supplies, pulls.reshape(len(pulls), -1), *grid, *space)
        return self.bases


@kernel
def _plant(
    supplies: Floats,
    pulls: Array,
    scale: float,
    most: float,
    strides: Array,
    links: Array,
    root: int,
    ranks: Array,
    stacks: Array,
    by_cell: Array,
    parent: Array,
    joined: Array,
    flow: Array,
    spare: Array,
    quantum: int,
) -> None:
    cells, degree, one = uint64(supplies.shape[1]), uint64(2 * len(strides)), uint64(1)
    rank, best, outflow, own_edge = ranks[0], ranks[1], by_cell[0], by_cell[1]
    end, edge, origin = links[0], links[1], links[2]
    tops, below, nothing = stacks[:_RANKS], stacks[_RANKS:], len(stacks)
    unit = float32(1)
    v: Any  # Signed in some loops and unsigned in others.
    for i in range(len(supplies)):
        for e in range(len(rank)):
            # The comparisons are written so that they also replace NaN.
            pull = pulls[i, e]
            held = abs(pull) if abs(pull) < unit else unit
            excess = abs(pull) - unit if abs(pull) > unit else float32(0)
            sure = unit + float32(4) * (held + np.sqrt(excess))
            rank[e] = int32(sure if sure < float32(_RANKS - 1) else float32(_RANKS - 1))
            excess *= float32(_QUANTA)
            quanta = int32(excess if excess < most else most)
            spare[i, e] = quanta if pull > float32(0) else -quanta

        # Prim's tree of the surest edges, with a stack of candidate links for each rank.
        for v in range(cells):
            best[v], outflow[v] = 0, 0
        for r in range(_RANKS):
            tops[r] = nothing
        v, top = uint64(root), uint64(0)
        parent[i, v] = v
        for count in range(cells):
            if count:
                while True:
                    link = tops[top]
                    if link == nothing:
                        top -= one
                        continue
                    v, tops[top] = uint64(end[link]), below[link]
                    if best[v] != _IN_TREE:
                        break
                parent[i, v], own_edge[v], spare[i, edge[link]] = origin[link], edge[link], 0
            best[v], joined[i, count] = _IN_TREE, v
            for out in range(v * degree, (v + one) * degree):
                # A link that is no improvement goes to stack 0, which saves a branch.
                w = end[out]
                new, old = int64(rank[edge[out]]), int64(best[w])
                stack = uint64(new & ((old - new) >> 8))
                best[w], top = max(new, old), max(top, stack)
                below[out], tops[stack] = tops[stack], out

        # The tree carries whatever the spare flows leave over.
        for k in range(len(strides)):
            first, stride = uint64(k) * cells, strides[k]
            for v in range(cells):
                outflow[v] += spare[i, first + v]
            for v in range(cells - stride):
                outflow[v + stride] -= spare[i, first + v]
        for v in range(cells):
            flow[i, v] = int64(supplies[i, v] * scale) - int64(outflow[v]) * quantum
        for back in range(one, cells):
            v = uint64(joined[i, cells - back])
            above, amount = parent[i, v], flow[i, v]
            flow[i, above] += amount
            if abs(amount) < _NOISE:
                # An empty edge may point either way, and the guess knows which is better.
                forwards = pulls[i, uint32(own_edge[v])] > 0
                flow[i, v] = _NOISE if forwards == (v < above) else -_NOISE
