"""One task on one core, and a bounded queue of them."""

import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

from threadpoolctl import ThreadpoolController

TASKS_PER_WORKER = 8

in_task: ContextVar[bool] = ContextVar("in_task", default=False)


@dataclass
class Work:
    """One task. ``outcome`` is its result and the seconds taken (None if it was restored)."""

    task: tuple[Any, ...]
    outcome: tuple[Any, float | None] | None = None


Finished = Generator[Work, None, None]


@lru_cache(maxsize=1)
def _blas(n_modules: int) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so it is repeated only after new imports."""
    return ThreadpoolController().select(user_api="blas")


def one_blas_thread() -> AbstractContextManager[Any]:
    """After each use, a BLAS's own threads spin for a while, on the cores that our tasks need."""
    return _blas(len(sys.modules)).limit(limits=1)


def call(function: Callable[..., Any], *task: Any) -> tuple[Any, float]:
    """Run one task on one core, wherever that is; return its result and the seconds taken."""
    token = in_task.set(True)
    try:
        with one_blas_thread():
            start = time.perf_counter()
            return function(*task), time.perf_counter() - start
    finally:
        in_task.reset(token)


def on_futures(
    submit: Callable[[tuple[Any, ...]], Any], works: Iterable[Work], n_workers: Callable[[], int]
) -> Finished:
    """Keep a bounded queue of futures, so that memory does not grow with the job."""
    queue: deque[tuple[Work, Any]] = deque()
    works = iter(works)
    try:
        while True:
            for work in islice(works, max(TASKS_PER_WORKER * n_workers() - len(queue), 0)):
                queue.append((work, None if work.outcome else submit(work.task)))
            if not queue:
                return
            work, future = queue[0]
            work.outcome = work.outcome or future.result()
            queue.popleft()
            yield work
    finally:
        for _, future in queue:
            if future is not None:
                future.cancel()
