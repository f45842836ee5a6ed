"""Exact cityblock transport on a small square grid, by dynamic programming over the dual.

The cost is the largest ``sum(supply * height)`` over heights that differ by at most 1 between
neighbours, and some best heights differ by exactly 1 everywhere. Such a surface is built cell by
cell, row by row. The state has a bit for each step along its frontier, set if that step climbs:
this is the transfer matrix of square ice, with maxima in place of sums.

The work doubles with each bin, but it is the same for every problem and has no branches. So it is
written out once for each grid, as LLVM code that solves a problem in each lane of a vector. Numba's
own loops would pass every state through memory at every cell, which is slower than pivoting.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import for_range
from numba.extending import intrinsic

from .._jit import kernel
from .._types import Floats

MOST_BINS = 10
_LANES = 8
# The states of so many bits stay in registers from one cell to the next.
_HELD_BITS = 4
_INDEX = ir.IntType(64)


class _Stage(NamedTuple):
    """A choice for each state. The bits ``old`` are read, and the bits ``new`` written.

    The better of the two states in ``old`` goes on as both of ``new``: the first with the gain of
    the ``cell``, the second with its loss. A lone 0 stands for a step that is not there.
    """

    old: tuple[int, ...]
    new: tuple[int, ...]
    cell: int = 0


@cache
def transfer_solver(bins: int) -> Callable[[Floats], Floats]:
    """What gives the least cost of each row of ``(n, bins ** 2)`` supplies, at 1 a step."""
    places = _place(2**bins)

    @kernel
    def solve(supplies: Floats) -> Floats:
        cells, costs = bins**2, np.empty(len(supplies))
        memory = np.zeros((cells + places + 1) * _LANES)
        # Each vector starts on a cache line: the gains of each cell, then the best of each state.
        start = -np.int64(memory.ctypes.data) // memory.itemsize % _LANES
        space = memory[start : start + len(memory) - _LANES].reshape(-1, _LANES)
        for first in range(0, len(supplies), _LANES):
            count = min(_LANES, len(supplies) - first)
            for lane in range(count):
                for cell in range(cells):
                    space[cell, lane] = supplies[first + lane, cell]
            _climb(space, bins)  # type: ignore[call-arg]
            for lane in range(count):
                costs[first + lane] = space[cells, lane]
        return costs

    return solve


def _place(state: int) -> int:
    """Where a state is kept. Without the gaps, those of one pass would contend for a cache set."""
    return state + (state >> 6)


def _stages(bins: int) -> Iterator[_Stage]:
    """The frontier runs along the new row, steps back to the old one, and runs on along that."""
    for row in range(1, bins):
        # The bit of the step that leaves on the right serves the next that enters on the left.
        bits = [1 << (step - row + 1) % bins for step in range(bins)]
        yield _Stage((0,), (0, bits[0]), row * bins)
        for column in range(1, bins):
            if row == 1:
                yield _Stage((0,), (bits[column], 0), column)
            # Between two climbs or two falls, the new cell has no choice and the state stays.
            peak_or_pit = bits[column - 1], bits[column]
            yield _Stage(peak_or_pit, peak_or_pit, row * bins + column)
            if row == bins - 1:
                yield _Stage((0, bits[column - 1]), (0,))
        yield _Stage((0, bits[-1]), (0,))


def _passes(bins: int) -> Iterator[tuple[int, list[_Stage]]]:
    """Runs of stages that touch few bits, each after a mask of those."""
    held, run = 0, list[_Stage]()
    for stage in _stages(bins):
        touched = sum({*stage.old, *stage.new})
        if (held | touched).bit_count() > _HELD_BITS:
            yield held, run
            held, run = 0, []
        held, run = held | touched, [*run, stage]
    yield held, run


@intrinsic(prefer_literal=True)
def _climb(typing: Any, space: Any, bins: Any) -> Any:
    """From the supplies at the start of ``space``, put the costs in the vector after them."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(space)(context, builder, arguments[0]).data
        _Writer(builder, data).solve(bins.literal_value)

    return types.void(space, bins), write


class _Writer:
    """Writes the code. Its values are LLVM's vectors, and its places are counted in those."""

    def __init__(self, builder: Any, data: Any) -> None:
        self.code, self.vector = builder, ir.VectorType(ir.DoubleType(), _LANES)
        self.space = builder.bitcast(data, self.vector.as_pointer())

    def solve(self, bins: int) -> None:
        # A height is the mean of its earlier neighbours' plus a choice. So its supply passes on to
        # them, and what has gathered in a cell is the gain of its own choice.
        for cell in range(bins**2 - 1, 0, -1):
            earlier = [cell - 1] * (cell % bins > 0) + [cell - bins] * (cell >= bins)
            share = self.code.fmul(self.load(cell), self.vector(1 / len(earlier)))
            for other in earlier:
                self.store(other, self.code.fadd(self.load(other), share))
        self.store(bins**2, self.vector(0.0))
        live = 0
        for held, run in _passes(bins):
            others = [bit for bit in range(bins) if (live & ~held) >> bit & 1]
            with for_range(self.code, _INDEX(2 ** len(others))) as loop:
                base = _INDEX(bins**2)
                for digit, bit in enumerate(others):
                    is_set = self.code.and_(self.code.lshr(loop.index, _INDEX(digit)), _INDEX(1))
                    base = self.code.add(base, self.code.mul(is_set, _INDEX(_place(1 << bit))))
                states = self.code.gep(self.space, [base])
                known = [state for state in range(held + 1) if state & held & live == state]
                best = {state: self.load(_place(state), states) for state in known}
                for stage in run:
                    self.choose(best, stage)
                for state, value in best.items():
                    self.store(_place(state), value, states)
            live = live & ~held | max(best)

    def choose(self, best: dict[int, Any], stage: _Stage) -> None:
        gain, first = self.load(stage.cell), stage.old[0]
        for rest in [state ^ first for state in best if state & sum(stage.old) == first]:
            top, *rivals = (best.pop(rest | bit) for bit in stage.old)
            for rival in rivals:
                top = self.code.select(self.code.fcmp_ordered(">", top, rival), top, rival)
            ways = [self.code.fadd(top, gain), self.code.fsub(top, gain)] if stage.cell else [top]
            best.update(zip([rest | bit for bit in stage.new], ways, strict=True))

    def load(self, place: int, start: Any = None) -> Any:
        return self.code.load(self.code.gep(start or self.space, [_INDEX(place)]), align=8)

    def store(self, place: int, value: Any, start: Any = None) -> None:
        self.code.store(value, self.code.gep(start or self.space, [_INDEX(place)]), align=8)
