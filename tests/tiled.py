"""A stand-in job for tests of the plumbing. Worker and command processes import it too."""

import hashlib
import itertools
import os
import signal
import sys
import time
from pathlib import Path

import numpy as np

from copula_transport.cli._options import add_run_options, emit, job
from copula_transport.parallel._tiles import fill_matrix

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


def die_during_task(number):
    """Run on a Dask worker: it is killed outright once it has begun so many more tasks."""
    from copula_transport.parallel import _task

    begun, call = itertools.count(1), _task.call

    def doomed(*task):
        if next(begun) == number:
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return call(*task)

    _task.call = doomed
    return os.getpid()


def calls(log):
    return Path(log).read_text().split() if Path(log).exists() else []


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


# As a script, this module is the real command with one more subcommand, `tiled`.
SUMMARY = "compute the stand-in matrix"


def add_arguments(parser):
    add_run_options(parser)
    parser.add_argument("--log")
    parser.add_argument("--pause", type=float, default=0)
    parser.add_argument("--stuck", action="store_true")


def run(args):
    with job(args) as folder:
        if args.stuck:  # Like a long kernel: native code that ignores signals and frees the GIL.
            Path(args.log).write_text("started")
            hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)
        found = matrix(log=args.log, pause=args.pause, n_jobs=args.jobs)
        if folder:
            np.save(folder / "matrix.npy", found)
    emit(args, "done", {"largest": found.max()})


if __name__ == "__main__":
    import tiled

    from copula_transport.cli import _main
    from copula_transport.parallel import _checkpoint

    _checkpoint.SLOW_SECONDS = 0.1
    _main.commands = lambda: {"tiled": tiled}
    sys.exit(_main.main())
