"""The first spanning tree of the simplex, built from a guessed flow."""

from typing import NamedTuple

import numpy as np
from numpy import float32, int32, int64, uint8, uint32, uint64

from .._jit import kernel
from .._types import Array, Floats

_RANKS = 64  # classes of edges, by how sure the guess is of them
_IN_TREE = 255
_NOISE = 32  # An integer flow smaller than this is rounding error.
_MOST_SPARE = 2.0**61


class Bases(NamedTuple):
    """A feasible flow and a spanning tree for each problem of a batch."""

    parent: Array  # (problems, cells)
    joined: Array  # (problems, cells): the root first, and each cell after its parent
    flow: Array  # (problems, cells): from a cell to its parent; never zero, but may be negative
    spare: Array  # (problems, axes, cells): along the edges outside the tree


class Planter:
    """Builds the start of each problem on one grid, in a work space that it reuses."""

    def __init__(self, strides: Array, is_edge: Array, bins: int, batch: int) -> None:
        axes, cells = is_edge.shape
        self.strides, self.is_edge = strides, is_edge
        self.root = int(strides.sum()) * (bins // 2)
        # As many bits as keep the cost of a flow across the whole grid within int64.
        self.scale = 2.0 ** (60 - (axes * bins).bit_length())
        self.ranks = np.zeros((axes + 1, cells + 2 * int(strides[0])), uint8)
        self.queue = np.zeros((4, _RANKS + 2 * axes * cells), uint32)
        self.bases = Bases(
            np.empty((batch, cells), uint32),
            np.empty((batch, cells), uint32),
            np.empty((batch, cells), int64),
            np.empty((batch, axes, cells), int64),
        )

    def __call__(self, supplies: Floats, pulls: Array, unit: float) -> Bases:
        """Start from ``pulls``, whose excess over 1 is a flow in multiples of ``unit``."""
        parent, joined, flow, spare = self.bases
        count, strides = len(supplies), self.strides
        _span(
            pulls[:count], strides, self.is_edge, self.root, self.ranks, self.queue, parent, joined
        )
        _route(
            supplies, pulls, unit, self.scale, strides, self.is_edge, parent, joined, flow, spare
        )
        return self.bases


@kernel
def _span(
    pulls: Array,
    strides: Array,
    is_edge: Array,
    root: int,
    ranks: Array,
    queue: Array,
    parent: Array,
    joined: Array,
) -> None:
    """Prim's tree of the strongest pulls, with one stack of candidate cells for each rank."""
    axes, cells, pad = len(strides), uint64(pulls.shape[2]), strides[0]
    best, tops, below, cell, via = ranks[axes], queue[0], queue[1], queue[2], queue[3]
    for i in range(len(pulls)):
        for k in range(axes):
            for v in range(cells):
                pull = abs(pulls[i, k, v])
                rank = float32(1) + float32(7) * pull
                if pull > float32(1):
                    rank = float32(8) + float32(4) * np.sqrt(pull - float32(1))
                rank = rank if rank < float32(_RANKS - 1) else float32(_RANKS - 1)
                ranks[k, pad + v] = uint8(int32(rank)) * is_edge[k, v]
        for v in range(cells):
            best[pad + v] = 0
        for r in range(_RANKS):
            tops[r] = 0
        v, above, slot, top = uint64(root), uint64(root), uint64(1), uint64(0)
        for count in range(cells):
            while best[pad + v] == _IN_TREE:
                while tops[top] == 0:
                    top -= uint64(1)
                entry = tops[top]
                v, above, tops[top] = uint64(cell[entry]), uint64(via[entry]), below[entry]
            best[pad + v], parent[i, v], joined[i, count] = _IN_TREE, above, v
            for k in range(axes):
                for edge, w in ((v, v + strides[k]), (v - strides[k], v - strides[k])):
                    strength = uint64(ranks[k, pad + edge])
                    if strength > best[pad + w]:
                        best[pad + w], cell[slot], via[slot] = strength, w, v
                        below[slot], tops[strength] = tops[strength], slot
                        top = max(top, strength)
                        slot += uint64(1)


@kernel
def _route(
    supplies: Floats,
    pulls: Array,
    unit: float,
    scale: float,
    strides: Array,
    is_edge: Array,
    parent: Array,
    joined: Array,
    flow: Array,
    spare: Array,
) -> None:
    """Keep the guessed flow outside the tree, and send what is left over through the tree."""
    axes, cells = len(strides), uint64(supplies.shape[1])
    for i in range(len(supplies)):
        for v in range(cells):
            flow[i, v] = int64(supplies[i, v] * scale)
        room = _MOST_SPARE
        for k in range(axes):
            stride = strides[k]
            for v in range(cells):
                spare[i, k, v] = 0
            for v in range(cells - stride):
                w, pull = v + stride, pulls[i, k, v]
                amount = (abs(pull) - 1.0) * (unit * scale)
                # No flow can exceed the supplies plus all spare flows, so none overflows.
                wanted = is_edge[k, v] & (amount > 0) & (amount < room)
                if wanted & (parent[i, v] != w) & (parent[i, w] != v):
                    room -= amount
                    signed = int64(amount if pull > 0 else -amount)
                    spare[i, k, v] = signed
                    flow[i, v] -= signed
                    flow[i, w] += signed
        for back in range(1, supplies.shape[1]):
            v = uint64(joined[i, cells - uint64(back)])
            w = uint64(parent[i, v])
            flow[i, w] += flow[i, v]
            if abs(flow[i, v]) < _NOISE:
                # An empty edge may point either way, and the guess knows which is better.
                axis = 0
                while strides[axis] != max(v, w) - min(v, w):
                    axis += 1
                flow[i, v] = _NOISE if (pulls[i, axis, min(v, w)] > 0) == (v < w) else -_NOISE
