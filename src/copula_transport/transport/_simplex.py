"""Network simplex for the cheapest flow between neighbouring cells, at unit cost per step.

The basis is a spanning tree. ``flow[v]`` runs from v to its parent, and may be negative, since
an edge carries mass either way. ``level`` is the dual: it falls by 1 along each tree edge in the
direction of the flow. ``order`` lists the cells in preorder, so the subtree of v is the
``size[v]`` cells from ``place[v]`` on.

Edges outside the tree may start with a ``spare`` flow. The whole is optimal when the drop in
level along each edge is within ``low`` and ``high``: 1 along a spare flow, else from -1 to 1.

It cannot cycle. Flows are integers, and the tree stays strongly feasible (Cunningham's rule):
an empty tree edge always points to the root. A pivot that moves nothing therefore always lowers
the levels of a subtree, and every other pivot lowers the cost.
"""

from typing import Any

import numpy as np
from numpy import int32, int64, uint32, uint64

from .._jit import kernel
from .._types import Array, Floats
from ._lattice import Lattice
from ._start import Bases

_WORK_PER_CALL = 2**25  # cells and edges visited between returns to Python, for Ctrl-C
_BLOCK = 512  # edges priced at a time
_UNBOUNDED = 2**20  # above any drop in level, yet small enough to pack with an index in int32
_ENDLESS = 2**63 - 1
_PARENT, _ORDER, _PLACE, _SIZE, _MOVED = range(5)
_PROBLEM, _BEGUN, _AXIS, _NEXT_BLOCK, _PIVOTS = range(5)


class Simplex:
    """The solver for one grid, with its work space and a count of its pivots."""

    def __init__(self, graph: Lattice) -> None:
        _, axes, cells, self.strides, is_edge, _ = graph
        self.slack = np.where(is_edge, int32(1), int32(_UNBOUNDED)).ravel()
        self.tree = np.zeros((5, cells), uint32)
        self.bounds = np.zeros((2, axes * cells), int32)
        self.level = np.zeros(cells + int(self.strides[0]), int32)
        self.pivots = 0

    def __call__(self, supplies: Floats, bases: Bases) -> Floats:
        """The least cost of each row of supplies. The flows in ``bases`` are overwritten."""
        costs, state = np.empty(len(supplies)), np.zeros(5, int64)
        space = self.strides, self.slack, self.tree, self.bounds, self.level
        while state[_PROBLEM] < len(supplies):
            _solve(supplies, *bases, *space, _WORK_PER_CALL, state, costs)
        self.pivots += int(state[_PIVOTS])
        return costs


@kernel
def _solve(
    supplies: Floats,
    parents: Array,
    joined: Array,
    flows: Array,
    spare: Array,
    quantum: int,
    strides: Array,
    slack: Array,
    tree: Array,
    bounds: Array,
    level: Array,
    budget: int,
    state: Array,
    costs: Floats,
) -> None:
    """Pivot until the batch is solved or the budget is spent; ``state`` says where to go on."""
    axes, cells = len(strides), supplies.shape[1]
    low, high = bounds[0], bounds[1]
    per_axis = (cells + _BLOCK - 1) // _BLOCK
    for i in range(state[_PROBLEM], len(supplies)):
        flow = flows[i]
        if not state[_BEGUN]:
            _number(parents[i], joined[i], flow, tree, level)
            for e in range(len(slack)):
                low[e] = 2 * (spare[i, e] > 0) - slack[e]
            for e in range(len(slack)):
                high[e] = slack[e] - 2 * (spare[i, e] < 0)
            state[_BEGUN], state[_AXIS], state[_NEXT_BLOCK] = 1, 0, 0
        clean = 0
        while clean < axes * per_axis:
            if clean == 0 and budget <= 0:
                return
            k, block = state[_AXIS], state[_NEXT_BLOCK]
            state[_AXIS] = k + 1 if k + 1 < axes else 0
            if k + 1 == axes:
                state[_NEXT_BLOCK] = block + 1 if block + 1 < per_axis else 0
            first, row, stride = uint64(block * _BLOCK), uint64(k * cells), strides[k]
            # Packing the index under the violation turns the search into one vector maximum.
            worst = int32(0)
            for j in range(uint64(min(_BLOCK, cells - block * _BLOCK))):
                at = first + j
                drop = int32(level[at] - level[at + stride])
                excess = max(int32(drop - high[row + at]), int32(low[row + at] - drop))
                worst = max(worst, int32(excess * _BLOCK + int32(j)))
            budget -= _BLOCK
            if worst < _BLOCK:
                clean += 1
                continue
            at = first + uint64(worst % _BLOCK)
            tail, head, carried = at, at + stride, int64(spare[i, row + at]) * quantum
            if level[tail] - level[head] < low[row + at]:
                tail, head, carried = head, tail, -carried
            spare[i, row + at], low[row + at], high[row + at] = 0, -1, 1
            budget -= _pivot(tail, head, carried, worst // _BLOCK, flow, tree, level)
            state[_PIVOTS] += 1
            clean = 0
        # The dual value on the unrounded supplies sheds the rounding of the flows.
        cost = 0.0
        for v in range(cells):
            cost += supplies[i, v] * level[v]
        costs[i] = max(cost, 0.0)
        state[_PROBLEM], state[_BEGUN] = i + 1, 0


@kernel
def _number(parent: Array, joined: Array, flow: Array, tree: Array, level: Array) -> None:
    """Find the sizes, preorder and levels of a new tree."""
    cells, root = len(parent), joined[0]
    for v in range(cells):
        tree[_PARENT, v], tree[_SIZE, v] = parent[v], 1
    for back in range(1, cells):
        v = joined[uint64(cells - back)]
        tree[_PLACE, v] = tree[_SIZE, parent[v]]  # for now, the offset from its parent
        tree[_SIZE, parent[v]] += tree[_SIZE, v]
    tree[_PLACE, root], tree[_ORDER, 0], level[root] = 0, root, 0
    for count in range(1, cells):
        v = joined[uint64(count)]
        above = parent[v]
        place = uint32(tree[_PLACE, v] + tree[_PLACE, above])
        tree[_PLACE, v], tree[_ORDER, place] = place, v
        level[v] = level[above] + (1 if flow[v] >= 0 else -1)


@kernel
def _pivot(
    tail: Any, head: Any, carried: Any, excess: Any, flow: Array, tree: Array, level: Array
) -> Any:
    """Push flow from tail to head and back through the tree; return the cells visited."""
    one = uint64(1)
    # Of the edges that empty first, the last one met going round from the apex must leave.
    down, up, tail_cut, head_cut = _ENDLESS, _ENDLESS, tail, head
    apex, goal, visited = tail, uint64(tree[_PLACE, head]), 0
    while goal - tree[_PLACE, apex] >= tree[_SIZE, apex]:  # Unsigned, so it tests both ends.
        if uint64(flow[apex]) < uint64(down):
            down, tail_cut = flow[apex], apex
        apex = uint64(tree[_PARENT, apex])
        visited += 1
    v = head
    while v != apex:
        if uint64(~flow[v]) < uint64(up):  # 0 < -flow <= up
            up, head_cut = -flow[v], v
        v = uint64(tree[_PARENT, v])
        visited += 1
    own = -carried if carried < 0 else _ENDLESS
    step = min(down, min(own, up))
    cut, shift, push = tail_cut, -excess, step
    if up == step:
        cut, shift, push, tail, head, carried = head_cut, excess, -step, head, tail, -carried
    stays = up != step and own == step  # The spare flow runs out, and the tree stays as it is.
    count, start = uint64(0 if stays else int64(tree[_SIZE, cut])), uint64(tree[_PLACE, cut])
    v, lost = tail, uint64(0)
    while v != apex:
        flow[v] -= push
        tree[_SIZE, v] -= lost
        lost = count if v == cut else lost
        v = uint64(tree[_PARENT, v])
    v = head
    while v != apex:
        flow[v] += push
        tree[_SIZE, v] += count
        v = uint64(tree[_PARENT, v])
    if stays:
        return visited

    # Hang the cut subtree from head by tail, reversing the path from tail up to the cut.
    v, above, through = tail, head, carried + push
    done, hole = uint64(0), uint64(tree[_PLACE, tail])
    while above != cut:
        place, size = uint64(tree[_PLACE, v]), uint64(tree[_SIZE, v])
        for j in range(size - done):
            at = place + j
            tree[_MOVED, done + j] = tree[_ORDER, at if at < hole else at + done]
        following, reverse = uint64(tree[_PARENT, v]), -flow[v]
        tree[_PARENT, v], tree[_SIZE, v], flow[v] = above, count - done, through
        v, above, through, done, hole = following, v, reverse, size, place
    target = uint64(tree[_PLACE, head]) + one
    if target <= start:
        passed = start - target
        for j in range(passed):
            v = uint64(tree[_ORDER, start - one - j])
            tree[_ORDER, start + count - one - j], tree[_PLACE, v] = v, start + count - one - j
    else:
        target -= count
        passed = target - start
        for j in range(start, target):
            v = uint64(tree[_ORDER, j + count])
            tree[_ORDER, j], tree[_PLACE, v] = v, j
    for j in range(count):
        v = uint64(tree[_MOVED, j])
        tree[_ORDER, target + j], tree[_PLACE, v] = v, target + j
        level[v] += shift
    return visited + int64(count + passed)
