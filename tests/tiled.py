"""A stand-in job for tests of the plumbing. Worker and command processes import it too."""

import os
import time
from pathlib import Path

import numpy as np

from copula_transport.pairwise._tiles import fill_matrix

POINTS = np.random.default_rng(0).normal(size=(23, 3))


def expected(points=POINTS, power=1):
    return np.abs(points[:, None] - points[None]).sum(axis=2) ** power


def tile(rows, columns, upper_only, power=1, log=None, pause=0):
    """Cityblock distances. Each call adds its process to the file ``log``."""
    time.sleep(pause)
    if log:
        with Path(log).open("a") as file:
            print(os.getpid(), file=file)
    distances = np.abs(rows[0][:, None] - columns[0][None]).sum(axis=2) ** power
    if upper_only:
        distances[np.tril_indices(len(distances), -1)] = np.nan
    return distances


def matrix(points=POINTS, *, power=1, log=None, pause=0, n_jobs=2, **options):
    """36 tiles for ``POINTS``."""
    return fill_matrix(
        tile,
        [points],
        args=(power, log, pause),
        seconds_per_pair=0.01,
        n_jobs=n_jobs,
        label="distances",
        **options,
    )


def calls(log):
    return Path(log).read_text().split() if Path(log).exists() else []


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
