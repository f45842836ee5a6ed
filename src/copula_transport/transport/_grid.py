"""Exact cityblock transport on a grid, as a flow between neighbouring cells."""

from collections.abc import Callable
from math import prod

import numpy as np
from numba import config

from .._jit import kernel
from .._types import Array, Floats
from ._guess import UNIT, Guesser
from ._lattice import lattice
from ._simplex import Simplex
from ._start import Planter
from ._transfer import MOST_BINS, transfer_solver

_BATCH_CELLS = 2**16


def mean_costs(a: Floats, b: Floats, rows: Array, columns: Array) -> Floats:
    """Mean cityblock EMD over the K matched masses of each ``a[rows[i]], b[columns[i]]``.

    Both sides are contiguous and of shape ``(n, K, *grid)``, and all axes of the grid are
    equally long.
    """
    matched, grid = a.shape[1], a.shape[2:]
    bins, cells, solves = grid[0], prod(grid), len(rows) * matched
    a, b = a.reshape(len(a), matched, cells), b.reshape(len(b), matched, cells)
    batch = max(1, min(solves, _BATCH_CELLS // cells))
    solve = _solver(bins, len(grid), batch)
    buffer, sizes = np.empty((batch, cells)), np.empty(batch)
    costs = np.empty(solves)
    for first in range(0, solves, batch):
        supplies = buffer[: solves - first]
        pairs, which = np.divmod(np.arange(first, first + len(supplies)), matched)
        _subtract(a, b, rows[pairs], columns[pairs], which, supplies, sizes)
        costs[first : first + batch] = solve(supplies) * sizes[: len(supplies)]
    return costs.reshape(-1, matched).sum(axis=1) / (bins * matched)


def _solver(bins: int, axes: int, batch: int) -> Callable[[Floats], Floats]:
    """What gives the least cost of each row of supplies, at 1 a step."""
    if axes == 1:  # On a line, only one flow meets the supplies.
        return lambda supplies: np.abs(supplies.cumsum(axis=1)[:, :-1]).sum(axis=1)
    if axes == 2 and 1 < bins <= MOST_BINS and not config.DISABLE_JIT:  # type: ignore[attr-defined]
        return transfer_solver(bins)
    graph = lattice(bins, axes)
    guess, plant = Guesser(graph, batch), Planter(graph, batch, UNIT / graph.cells)
    simplex = Simplex(graph)
    return lambda supplies: simplex(supplies, plant(supplies, guess(supplies)))


@kernel
def _subtract(
    a: Floats, b: Floats, rows: Array, columns: Array, which: Array, out: Floats, sizes: Floats
) -> None:
    """Differences of masses, scaled to an absolute sum of 1, the first non-zero one positive.

    Swapping the masses then poses the very same problem, so the distance is exactly symmetric.
    """
    cells = out.shape[1]
    for i in range(len(out)):
        row, column, k = rows[i], columns[i], which[i]
        size = 0.0
        for v in range(cells):
            out[i, v] = a[row, k, v] - b[column, k, v]
            size += abs(out[i, v])
        scale = 0.0
        if size > 1e-300:
            lead = 0
            while out[i, lead] == 0:
                lead += 1
            scale = (1 if out[i, lead] > 0 else -1) / size
        for v in range(cells):
            out[i, v] *= scale
        sizes[i] = size
