"""All-pairs work, cut into tiles."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from itertools import islice, product
from typing import Any

import numpy as np

from .._errors import SolverError
from .._types import Array
from ._checkpoint import Store, active
from ._progress import progress_bar
from ._storage import allocate, check_room
from ._task import Work, call, in_task
from ._workers import check_jobs, finish

LONGEST_TILE_SECONDS = 0.2
SHORTEST_TILE_SECONDS = 0.005
TILES_WANTED = 32
MAX_TILE_PAIRS = 2**20


def run_tasks(
    function: Callable[..., Any],
    tasks: Sequence[tuple[Any, ...]],
    *,
    n_jobs: int | None,
    label: str,
) -> Iterator[Any]:
    """Yield ``function(*task)`` for each task, in order, computed on workers.

    The result must depend on the task alone. It can be checkpointed if the function is defined
    at the top of a module and returns arrays and plain values, in tuples, lists or dicts.
    """
    check_jobs(n_jobs)
    return _results(function, tasks, len(tasks), n_jobs, label)


def _results(
    function: Callable[..., Any],
    tasks: Iterable[tuple[Any, ...]],
    total: int,
    n_jobs: int | None,
    label: str,
) -> Iterator[Any]:
    if in_task.get():  # The outer work already has the cores, the bar and the checkpoint.
        yield from (function(*task) for task in tasks)
        return
    checkpoint = active.get()
    store = Store(checkpoint, function) if checkpoint else None

    def restored(task: tuple[Any, ...]) -> Work:
        saved = store.load(task) if store else None
        return Work(task, (saved[0], None) if saved else None)

    with (
        progress_bar(label, total) as advance,
        closing(finish(function, map(restored, tasks), total, n_jobs)) as finished,
    ):
        for work in finished:
            assert work.outcome is not None
            result, seconds = work.outcome
            if store and seconds is not None:
                store.save(work.task, result, seconds)
            advance()
            yield result


def tile_shape(n: int, m: int, seconds_per_pair: float, mirror: bool) -> tuple[int, int]:
    """Rows and columns of a tile. Workers play no part, so they cannot change a result."""
    cost = max(seconds_per_pair, 1e-12)
    whole = n * m * cost / (2 if mirror else 1)
    seconds = min(max(whole / TILES_WANTED, SHORTEST_TILE_SECONDS), LONGEST_TILE_SECONDS)
    if whole <= seconds and n * m <= MAX_TILE_PAIRS:
        return n, m
    pairs = min(max(round(seconds / cost), 1), MAX_TILE_PAIRS)
    side = round(math.sqrt(pairs))
    if mirror:
        return side, side
    # Against a few columns tiles grow tall, and against a few rows wide.
    width = min(m, max(pairs // min(n, side), 1))
    return min(n, max(pairs // width, 1)), width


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

    A large result is mapped from disk. A `SolverError` gets the ``cell`` at which it arose.
    """
    check_jobs(n_jobs)
    mirror = mirror and columns is None
    columns = rows if columns is None else columns
    n, m = len(rows[0]), len(columns[0])
    check_room((n, m))
    if not n or not m:
        return np.empty((n, m))
    height, width = tile_shape(n, m, seconds_per_pair, mirror)
    starts = [(i, range(i if mirror else 0, m, width)) for i in range(0, n, height)]

    @lru_cache(maxsize=1)  # The same object for a whole row of tiles is sent to Dask only once.
    def row_block(i: int, tall: int) -> tuple[Array, ...]:
        return tuple(part[i : i + tall] for part in rows)

    def task(i: int, j: int, tall: int, wide: int) -> tuple[Any, ...]:
        column_block = tuple(part[j : j + wide] for part in columns)
        return row_block(i, tall), column_block, mirror and i == j, *args

    def corners() -> Iterator[tuple[int, int]]:
        return ((i, j) for i, lefts in starts for j in lefts)

    def failing(first: int) -> tuple[int, int] | None:
        """A tile is solved at once, so the cell that failed is found by solving each alone."""
        for i, j in islice(corners(), first, None):
            if _fails(function, task(i, j, height, width)):
                cells = product(range(i, min(i + height, n)), range(j, min(j + width, m)))
                wanted = (cell for cell in cells if not mirror or cell[0] <= cell[1])
                return next((cell for cell in wanted if _fails(function, task(*cell, 1, 1))), None)
        return None

    tasks = (task(i, j, height, width) for i, j in corners())
    tiles = _results(function, tasks, sum(len(lefts) for _, lefts in starts), n_jobs, label)
    out = None
    for number, (i, j) in enumerate(corners()):
        try:
            tile = next(tiles)
        except SolverError as error:
            error.cell = failing(number)
            raise
        if out is None:
            out = allocate((n, m, *tile.shape[2:]), tile.dtype)
        place = out[i : i + height, j : j + width]
        place[...] = tile
        if mirror and i == j:
            below = np.tri(len(tile), k=-1, dtype=bool).reshape(
                tile.shape[:2] + (1,) * (tile.ndim - 2)
            )
            np.copyto(place, tile.swapaxes(0, 1), where=below)
        elif mirror:
            out[j : j + width, i : i + height] = tile.swapaxes(0, 1)
    next(tiles, None)  # which closes the progress bar
    assert out is not None
    return out


def _fails(function: Callable[..., Any], task: tuple[Any, ...]) -> bool:
    try:
        call(function, *task)
    except SolverError:
        return True
    return False
