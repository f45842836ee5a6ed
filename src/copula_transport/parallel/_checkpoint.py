"""Finished tiles on disk, each under a hash of everything that it was computed from."""

import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from .._errors import InputError
from .._records import DAMAGE, Writer, opened_archive, write_archive

FORMAT_VERSION = 2
# Part of every key. Raise it in a release that makes a tile mean something else.
VALID_SINCE = "0.3.0"
SLOW_SECONDS = 2.0
SECONDS_PER_FILE = 0.02
BYTES_PER_SECOND = 50e6


@dataclass
class Checkpoint:
    """The folder in use, and the seconds of work done since it was opened."""

    folder: Path
    only_slow: bool
    seconds: float = 0.0


active: ContextVar[Checkpoint | None] = ContextVar("checkpoint", default=None)


@contextmanager
def checkpoint(folder: str | os.PathLike[str], *, only_slow: bool = False) -> Iterator[None]:
    """Keep the finished tiles of all work inside the block, and reuse those already there.

    Repeating an interrupted call resumes it, with the same result bit for bit. Tiles from other
    data or settings are never used, and damaged ones are recomputed.

    Parameters
    ----------
    folder : path
        Created when first needed. Delete it once the result is safe.
    only_slow : bool
        Skip the first two seconds of work, and tiles that are quicker to recompute than to
        store, so that short work writes nothing.

    Examples
    --------
    >>> import copula_transport as ct
    >>> with ct.checkpoint("tiles"):
    ...     distances = ct.distance_matrix(ct.simulate_cds(), method="exact")
    """
    path = Path(folder).absolute()
    if path.exists() and not path.is_dir():
        raise InputError(f"The checkpoint folder {folder} is a file. Name a folder.")
    token = active.set(Checkpoint(path, only_slow))
    try:
        yield
    finally:
        active.reset(token)


class Store:
    """The saved results of one function during one run of tasks.

    A task that cannot be hashed (it holds a closure), or whose result is more than arrays and
    plain values in tuples, lists and dicts, is simply computed every time.
    """

    def __init__(self, checkpoint: Checkpoint, function: Callable[..., Any]) -> None:
        self._checkpoint = checkpoint
        self._function = function
        self._root = checkpoint.folder / f"tiles-v{FORMAT_VERSION}"
        self._resuming = self._root.is_dir()
        self._recent: dict[int, tuple[Any, str]] = {}

    def load(self, task: tuple[Any, ...]) -> tuple[Any] | None:
        """The saved result in a 1-tuple, or None."""
        path = self._path(task) if self._resuming else None
        if path is None or not path.exists():
            return None
        try:
            with path.open("rb") as file, opened_archive(file) as (header, content):
                return (content("tile")["result"],) if header["key"] == path.stem else None
        except DAMAGE:
            return None

    def save(self, task: tuple[Any, ...], result: Any, seconds: float) -> None:
        """Keep a result that took ``seconds`` to compute."""
        checkpoint = self._checkpoint
        checkpoint.seconds += seconds
        if checkpoint.only_slow and checkpoint.seconds < SLOW_SECONDS:
            return
        try:
            (writer := Writer()).write(result)
        except InputError:
            return
        cost = SECONDS_PER_FILE + sum(a.nbytes for a in writer.arrays.values()) / BYTES_PER_SECOND
        if (checkpoint.only_slow and seconds < cost) or (path := self._path(task)) is None:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        write_archive(path, {"key": path.stem}, "tile", {"result": result})

    def _path(self, task: tuple[Any, ...]) -> Path | None:
        # Neighbouring tasks share their large arguments, which are hashed once. Holding each
        # object beside its hash keeps its id from being reused.
        parts = (self._function, *task)
        try:
            self._recent = {
                id(part): self._recent.get(id(part)) or (part, _hash(part)) for part in parts
            }
        except (pickle.PicklingError, TypeError, AttributeError):
            return None
        hashes = [self._recent[id(part)][1] for part in parts]
        key = _hash(" ".join([VALID_SINCE, np.__version__, *hashes]))
        return self._root / key[:2] / f"{key}.npz"


def _hash(value: Any) -> str:
    return str(joblib.hash(value, hash_name="sha1", coerce_mmap=True))
