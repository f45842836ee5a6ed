"""Who computes a task: this thread, a pool of threads, or the backend given to joblib."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from numbers import Integral
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import SequentialBackend, ThreadingBackend, get_active_backend

from .._errors import InputError
from ._task import TASKS_PER_WORKER, Finished, Work, call, on_futures, one_blas_thread


def check_jobs(n_jobs: object) -> None:
    """Refuse what is not a number of workers."""
    if n_jobs is not None and (
        isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0
    ):
        raise InputError(
            f"n_jobs must be a number of cores, -1 for all or -2 for all but one; got {n_jobs!r}."
        )


def finish(
    function: Callable[..., Any], works: Iterable[Work], total: int, n_jobs: int | None
) -> Finished:
    """Give each work its outcome and yield it, in order, drawing only a few ahead."""
    backend, _ = get_active_backend(prefer="threads")
    if type(backend).__name__ == "DaskDistributedBackend":
        from ._dask import on_a_worker, on_cluster

        if on_a_worker():  # If every worker waited for tiles, none would be left to compute them.
            return _in_this_thread(function, works)
        return on_cluster(backend.client, function, works)
    n_workers = min(effective_n_jobs(n_jobs), total)
    if n_workers < 2 or isinstance(backend, SequentialBackend):
        return _in_this_thread(function, works)
    if isinstance(backend, ThreadingBackend):
        return _on_threads(function, works, n_workers)
    return _on_joblib(function, iter(works), n_workers)


def _in_this_thread(function: Callable[..., Any], works: Iterable[Work]) -> Finished:
    for work in works:
        work.outcome = work.outcome or call(function, *work.task)
        yield work


def _on_threads(function: Callable[..., Any], works: Iterable[Work], n_workers: int) -> Finished:
    # joblib's own pool polls every 10 ms, and runs ahead of a slow consumer without bound.
    pool = ThreadPoolExecutor(n_workers, thread_name_prefix="copula-transport")
    try:
        # Some BLAS builds have one limit for the process, which only this thread may set;
        # others have one for each thread, which `call` sets.
        with one_blas_thread():
            yield from on_futures(
                lambda task: pool.submit(call, function, *task), works, lambda: n_workers
            )
    finally:
        pool.shutdown(wait=False)


def _on_joblib(function: Callable[..., Any], works: Iterator[Work], n_workers: int) -> Finished:
    with Parallel(n_jobs=n_workers) as parallel:
        while batch := list(islice(works, TASKS_PER_WORKER * n_workers)):
            due = [work for work in batch if not work.outcome]
            outcomes = parallel(delayed(call)(function, *work.task) for work in due)
            for work, outcome in zip(due, outcomes, strict=True):
                work.outcome = outcome
            yield from batch
