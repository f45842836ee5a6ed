"""Tasks on a Dask cluster, in a form that survives the loss of a worker.

joblib's backend only names the client. Its own submission scatters arrays, which vanish with
the worker that holds them, and waits for ever on a task that the scheduler gave up on.
"""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError
from typing import Any

import cloudpickle
import dask.config
from distributed import Client, KilledWorker, get_worker
from distributed.client import ClosedClientError

from .. import __version__
from .._errors import InputError
from ._task import Finished, Work, on_futures

SHARED_BYTES = 100_000
WAIT_SECONDS = 60
RECOUNT_SECONDS = 5


def _runner() -> Callable[..., Any]:
    """A function that travels as code, since a worker without the package could not look it up."""
    wanted = __version__

    def run(*parts: bytes) -> Any:
        try:
            from copula_transport import __version__ as found
            from copula_transport.parallel._task import call
        except ImportError as error:
            found = f"none that loads ({error})"
        if found != wanted:
            raise ImportError(
                f"This machine has copula-transport {wanted}, and a Dask worker has {found}. "
                f"On every worker, run: pip install 'copula-transport[dask]=={wanted}'"
            )
        return call(*map(cloudpickle.loads, parts))

    return run


class _Cluster:
    def __init__(self, client: Client, function: Callable[..., Any]) -> None:
        self._client = client
        self._function, self._run = function, _runner()
        self._recent: dict[int, tuple[Any, Any]] = {}
        self._threads, self._counted = 0, 0.0

    def n_threads(self) -> int:
        """The size of the cluster, which may change during a run."""
        if not self._threads or time.monotonic() > self._counted + RECOUNT_SECONDS:
            self._threads = max(sum(self._client.nthreads().values()), 1)
            self._counted = time.monotonic()
        return self._threads

    def submit(self, task: tuple[Any, ...]) -> Any:
        parts = (self._function, *task)
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            self._recent = {
                id(part): self._recent.get(id(part)) or (part, self._pack(part)) for part in parts
            }
            packed = [self._recent[id(part)][1] for part in parts]
            return self._client.submit(self._run, *packed, pure=False)

    def _pack(self, part: Any) -> Any:
        """Bytes keep Dask from reading a tuple as a task. Large ones are sent only once.

        They become a task of their own, which the scheduler can repeat on another worker.
        """
        data = cloudpickle.dumps(part)
        return data if len(data) < SHARED_BYTES else self._client.submit(bytes, data, pure=False)


def on_a_worker() -> bool:
    """Whether this thread runs a Dask task, such as one fit of a grid search."""
    try:
        get_worker()
    except ValueError:
        return False
    return True


def on_cluster(client: Client, function: Callable[..., Any], works: Iterable[Work]) -> Finished:
    """Finish the works on the client's cluster; its failure becomes a ConnectionError."""
    try:
        client.wait_for_workers(1, timeout=WAIT_SECONDS)
    except TimeoutError as error:
        raise ConnectionError(
            f"The Dask cluster had no worker for {WAIT_SECONDS} seconds. "
            "Start one with `dask worker ADDRESS`."
        ) from error
    cluster = _Cluster(client, function)
    try:
        yield from on_futures(cluster.submit, works, cluster.n_threads)
    except ImportError as error:
        raise InputError(str(error)) from error
    except KilledWorker as error:
        raise ConnectionError(
            "Dask workers kept dying on one tile. See their logs; they may need more memory."
        ) from error
    except (CancelledError, ClosedClientError) as error:
        raise ConnectionError(
            "The Dask scheduler was lost, or cancelled the work. Run again once it is back: "
            "checkpointed tiles are reused."
        ) from error
