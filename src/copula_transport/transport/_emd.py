"""The Earth Mover's Distance between masses on one grid."""

from math import prod
from typing import Any

import numpy as np

from .._errors import InputError, LimitError
from .._types import Array, Floats
from ._grid import mean_costs
from ._points import GROUNDS as GROUNDS
from ._points import as_mass as as_mass
from ._points import (
    check_plan_size,
    check_solver,
    exact_plan,
    ground_costs,
    optimal_coupling,
    solve,
)

MAX_EXACT_CELLS = 2**17


def cell_centres(grid: tuple[int, ...]) -> Floats:
    """The ``(cells, d)`` centres of a grid on the unit cube, in the order of ``mass.ravel()``."""
    return (np.indices(grid).reshape(len(grid), -1).T + 0.5) / grid


def _on_neighbours(grid: tuple[int, ...], ground: str, method: str) -> bool:
    return ground == "cityblock" and method == "exact" and len(set(grid)) == 1


def _check_grids(first: tuple[int, ...], second: tuple[int, ...]) -> None:
    if first != second:
        raise InputError(
            f"The masses lie on different grids, {first} and {second}. "
            "Build both with the same bins and the same number of channels."
        )


def _normalised(masses: Floats) -> Floats:
    """A contiguous float64 copy of ``(n, K, *grid)`` masses, each divided by its sum."""
    flat = np.ascontiguousarray(masses, np.float64).reshape(-1, prod(masses.shape[2:]))
    totals = flat.sum(axis=1, keepdims=True)
    if not (flat.min() >= -1e-12 and np.abs(totals - 1).max() < 1e-5):  # NaN fails too.
        raise InputError("Each mass must be finite and non-negative, and must sum to 1.")
    return (flat / totals).reshape(masses.shape)


def _mean_costs(
    a: Floats, b: Floats, rows: Array, columns: Array, ground: str, method: str, reg: float | None
) -> Floats:
    """Mean cost over the K matched masses of each ``a[rows[i]], b[columns[i]]``."""
    check_solver(ground, method, reg)
    _check_grids(a.shape[1:], b.shape[1:])
    if not len(rows):
        return np.zeros(0)
    a, b = _normalised(a), _normalised(b)
    grid = a.shape[2:]
    if _on_neighbours(grid, ground, method):
        if prod(grid) > MAX_EXACT_CELLS:
            raise LimitError(
                f"Exact transport on {prod(grid):,} cells would take about "
                f"{seconds_per_solve(grid):,.0f} s a pair; the limit is {MAX_EXACT_CELLS:,} cells. "
                "Use fewer bins or channels."
            )
        return mean_costs(a, b, rows, columns)
    centres = cell_centres(grid)
    totals = np.zeros(len(rows))
    for pair, (row, column) in enumerate(zip(rows, columns, strict=True)):
        for p, q in zip(a[row], b[column], strict=True):
            x, y = centres[p.ravel() > 0], centres[q.ravel() > 0]
            totals[pair] += solve(x, y, p[p > 0], q[q > 0], ground, method, reg)[1]
    return totals / a.shape[1]


def paired_emd(
    a: Floats,
    b: Floats,
    *,
    ground: str = "cityblock",
    method: str = "exact",
    reg: float | None = None,
) -> Floats:
    """The EMD of each ``a[i], b[i]``, for ``(n, *grid)`` masses; a side may have length 1."""
    (n,) = np.broadcast_shapes(len(a), len(b))
    rows, columns = (np.arange(n) * (len(side) > 1) for side in (a, b))
    return _mean_costs(a[:, None], b[:, None], rows, columns, ground, method, reg)


def cross_emd(
    a: Floats,
    b: Floats,
    *,
    upper_only: bool = False,
    ground: str = "cityblock",
    method: str = "exact",
    reg: float | None = None,
) -> Floats:
    """The ``(na, nb)`` mean EMDs over K matched masses, for shapes ``(n, K, *grid)``.

    With ``upper_only``, entries on and below the diagonal are left at zero.
    """
    wanted = np.ones((len(a), len(b)), dtype=bool)
    rows, columns = map(np.array, np.nonzero(np.triu(wanted, 1) if upper_only else wanted))
    matrix = np.zeros(wanted.shape)
    matrix[rows, columns] = _mean_costs(a, b, rows, columns, ground, method, reg)
    return matrix


def seconds_per_solve(
    grid_shape: tuple[int, ...], ground: str = "cityblock", method: str = "exact"
) -> float:
    """The rough cost of one solve. A fixed formula, so that tiles never depend on a clock."""
    cells = prod(grid_shape)
    if _on_neighbours(tuple(grid_shape), ground, method):
        return 1e-6 + 5e-9 * cells**1.5 + 1e-11 * len(grid_shape) ** 3 * cells**2
    return 3e-4 + 1.5e-7 * cells**2 if method == "exact" else 1e-2 + 5e-7 * cells**2


def emd(
    a: Any, b: Any, *, ground: str = "cityblock", method: str = "exact", reg: float | None = None
) -> float:
    """The Earth Mover's Distance between two masses on one grid of the unit cube.

    It is the least total of mass times ground cost over all ways to turn ``a`` into ``b``.
    Along an axis of m cells, cell i is centred at ``(i + 0.5) / m``.

    Parameters
    ----------
    a, b : Copula or array
        Non-negative masses of one shape. Each is divided by its sum.
    ground : {"cityblock", "euclidean", "sqeuclidean"}
        The cost of moving unit mass. With "sqeuclidean" no root is taken, so the result is
        the square of the Wasserstein-2 distance.
    method : {"exact", "sinkhorn"}
        "sinkhorn" gives the cost of the entropy-regularised plan. That is above the exact
        cost, except between equal masses, where it is 0.
    reg : float, default 0.01 times the number of axes
        Sinkhorn's regularisation, in units of the ground cost.

    Raises
    ------
    InputError
        For negative, missing or all-zero mass, different grids, or too large a grid.
    SolverError
        If a solver stops before its optimum.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> ct.emd(np.ones((4, 4)), np.eye(4))
    0.3125
    """
    a, b = as_mass(a, "a"), as_mass(b, "b")
    _check_grids(a.shape, b.shape)
    return float(paired_emd(a[None], b[None], ground=ground, method=method, reg=reg)[0])


def transport_plan(a: Any, b: Any, *, ground: str = "cityblock") -> Floats:
    """An optimal way to turn ``a`` into ``b``, whose cost is `emd`.

    Parameters
    ----------
    a, b : Copula or array
        Non-negative masses of one shape. Each is divided by its sum.
    ground : {"cityblock", "euclidean", "sqeuclidean"}

    Returns
    -------
    ndarray of shape (cells, cells)
        Entry ``[i, j]`` is the mass moved from cell i of ``a.ravel()`` to cell j of
        ``b.ravel()``. Except under "sqeuclidean", mass that both hold in a cell stays there.

    Examples
    --------
    >>> import copula_transport as ct
    >>> ct.transport_plan([1, 1, 0], [0, 1, 1]).tolist()
    [[0.0, 0.0, 0.5], [0.0, 0.5, 0.0], [0.0, 0.0, 0.0]]
    """
    check_solver(ground, "exact", None)
    a, b = as_mass(a, "a"), as_mass(b, "b")
    _check_grids(a.shape, b.shape)
    check_plan_size(a.size, b.size)
    centres = cell_centres(a.shape)
    # Under a metric, moving shared mass never helps.
    shared = np.zeros(a.size) if ground == "sqeuclidean" else np.minimum(a, b).ravel()
    surplus, deficit = a.ravel() - shared, b.ravel() - shared
    plan = np.diag(shared)
    if surplus.any() and deficit.any():
        plan += surplus.sum() * optimal_coupling(
            centres, centres, ground=ground, x_weights=surplus, y_weights=deficit
        )
    return plan


def tidy_plan(a: Floats, b: Floats, ground: str) -> Floats:
    """An optimal plan with short moves. Under a metric many tie, and most look like a tangle."""
    centres = cell_centres(a.shape)
    costs = ground_costs(centres, centres, ground)
    costs += 1e-6 * ground_costs(centres, centres, "sqeuclidean")
    return exact_plan(a.ravel(), b.ravel(), costs)
