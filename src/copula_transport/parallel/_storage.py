"""Room for a matrix: in memory, or mapped from disk when it is large."""

import math
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from .._errors import LimitError
from .._memory import fits
from .._types import Array
from ._checkpoint import active

MEMORY_BYTES = 2_000_000_000
TEMPORARY_BYTES = 32_000_000_000
MAX_BYTES = 2_000_000_000_000


def check_room(shape: tuple[int, ...], dtype: DTypeLike = np.float64) -> Path | None:
    """Return the folder that such a matrix would be mapped from (None: memory), or refuse it."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size <= MEMORY_BYTES and fits(size):
        return None
    checkpoint = active.get()
    folder = checkpoint.folder if checkpoint else Path(tempfile.gettempdir())
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
    if size > MAX_BYTES:
        obstacle = f"the limit is {MAX_BYTES / 1e9:,.0f} GB"
    elif size > TEMPORARY_BYTES and not checkpoint:
        obstacle = f"the limit without a checkpoint folder is {TEMPORARY_BYTES / 1e9:,.0f} GB"
    elif size > free:
        obstacle = f"the disk of {folder} has {free / 1e9:,.1f} GB free"
    else:
        return folder
    raise LimitError(
        f"A matrix of {shape[0]:,} x {shape[1]:,} needs {size / 1e9:,.1f} GB; {obstacle}. "
        "Use fewer series, or a checkpoint folder (ct.checkpoint, or --out) on a large disk."
    )


def allocate(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """An uninitialised matrix. A file behind it has no name, and goes when the array does."""
    folder = check_room(shape, dtype)
    if folder is None:
        return np.empty(shape, dtype)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder) as file:
        # Writing to a sparse mapping on a disk that has filled up kills the process.
        if hasattr(os, "posix_fallocate"):
            os.posix_fallocate(file.fileno(), 0, math.prod(shape) * np.dtype(dtype).itemsize)
        return np.memmap(file, np.dtype(dtype), "w+", shape=shape)
