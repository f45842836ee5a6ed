"""All-pairs work, cut into tiles."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from .._types import Array


def run_tasks(
    function: Callable[..., Any],
    tasks: Sequence[tuple[Any, ...]],
    *,
    n_jobs: int | None,
    label: str,
) -> Iterator[Any]:
    """Yield ``function(*task)`` for each task, in order, computed on workers."""
    parallel = Parallel(n_jobs=n_jobs, prefer="threads", return_as="generator")
    yield from parallel(delayed(function)(*task) for task in tasks)


def fill_matrix(
    function: Callable[..., Array],
    rows: Sequence[Array],
    columns: Sequence[Array] | None = None,
    *,
    args: tuple[Any, ...] = (),
    seconds_per_pair: float,
    mirror: bool = True,
    n_jobs: int | None,
    label: str,
) -> Array:
    """Assemble ``function(row_block, column_block, upper_only, *args)`` over all tiles.

    ``rows`` and ``columns`` are sequences of arrays with one item per entry of their first
    axis, and a block is a tuple of the same slice of each. The function returns an array of
    shape ``(len(row_block[0]), len(column_block[0]), ...)``.

    Without ``columns`` the items are compared with each other. If ``mirror`` is also true, only
    the upper triangle is computed and then mirrored: ``upper_only`` is true on diagonal tiles,
    where entries below the diagonal are ignored.
    """
    mirror = mirror and columns is None
    columns = rows if columns is None else columns
    n, m = len(rows[0]), len(columns[0])
    side = int(np.clip(np.sqrt(0.1 / seconds_per_pair), 1, 1024))
    corners = [(i, j) for i in range(0, n, side) for j in range(i if mirror else 0, m, side)]
    tasks = [
        (
            tuple(part[i : i + side] for part in rows),
            tuple(part[j : j + side] for part in columns),
            mirror and i == j,
            *args,
        )
        for i, j in corners
    ]
    matrix = None
    tiles = run_tasks(function, tasks, n_jobs=n_jobs, label=label)
    for (i, j), tile in zip(corners, tiles, strict=True):
        if matrix is None:
            matrix = np.empty((n, m, *tile.shape[2:]), tile.dtype)
        if mirror and i == j:
            lower = np.tril_indices(len(tile), -1)
            tile[lower] = tile.swapaxes(0, 1)[lower]
        matrix[i : i + side, j : j + side] = tile
        if mirror:
            matrix[j : j + side, i : i + side] = tile.swapaxes(0, 1)
    assert matrix is not None
    return matrix
