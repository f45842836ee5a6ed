"""Cluster a million series of 3 x 256 from a mapped file: time, peak memory and ARI.

python benchmarks/million.py [--series 1000000] [--jobs -1] [--command] [--sources ...]

The files go to a temporary folder (3.4 GB in TMPDIR). Each run has a process of its own, and
includes reading. With --command it is `copula-transport cluster --out`, report included.
"""

import argparse
import contextlib
import io
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import table

CHANNELS, ROWS, AT_ONCE = 3, 256, 5_000
# One series in so many belongs to a fifth group, which a sample of 2,000 would usually miss.
RARE = 5_000


def truth(positions):
    return np.where(positions % RARE == RARE - 1, 4, positions % 4)


def pieces(n):
    """Five groups, by how the second and third channels follow the first."""
    for start in range(0, n, AT_ONCE):
        group = truth(np.arange(start, min(start + AT_ONCE, n)))
        X = np.random.default_rng(start).standard_normal((len(group), CHANNELS, ROWS), np.float32)
        X[:, 1] += np.array([0, 0.8, -0.8, 0, 0], np.float32)[group, None] * X[:, 0]
        X[:, 2] += (group == 3)[:, None] * X[:, 0] ** 2 - (group == 4)[:, None] * 3 * X[:, 0]
        yield start, X


def write_array(path, n):
    with path.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (n, CHANNELS, ROWS)}
        np.lib.format.write_array_header_1_0(file, header)
        for _, X in pieces(n):
            X.tofile(file)


def write_parquet(path, n):
    import pyarrow as pa
    import pyarrow.parquet as pq

    def rows(start, X):
        keys = {
            "series": start + np.arange(len(X)).repeat(ROWS),
            "time": np.tile(range(ROWS), len(X)),
        }
        return pa.table(keys | {name: X[:, c].ravel() for c, name in enumerate("xyz")})

    with pq.ParquetWriter(path, rows(*next(pieces(1))).schema) as writer:
        for piece in pieces(n):
            writer.write_table(rows(*piece))


def write_folder(path, n):
    path.mkdir()
    for start, X in pieces(n):
        np.save(path / f"part{start}.npy", X)


WRITERS = {"array.npy": write_array, "long.parquet": write_parquet, "folder": write_folder}


def run(path, jobs, command):
    """Seconds, CPU seconds, peak resident GB, clusters, ARI, and the model's MB."""
    import pandas as pd
    from sklearn.metrics import adjusted_rand_score

    import copula_transport as ct
    from copula_transport.cli._main import main

    ct.CopulaClustering(n_jobs=jobs).fit(next(pieces(100))[1])  # Imports and compiled kernels.
    with TemporaryDirectory() as out:
        start, cpu = time.perf_counter(), time.process_time()
        if command:
            with contextlib.redirect_stdout(io.StringIO()):
                if main(["cluster", str(path), "--out", out, "--jobs", str(jobs), "--quiet"]):
                    sys.exit(1)
        else:
            X = np.load(path, mmap_mode="r") if path.suffix == ".npy" else ct.read(path)
            model = ct.CopulaClustering(n_jobs=jobs).fit(X)
            model.save(Path(out, "model.npz"))
        times = time.perf_counter() - start, time.process_time() - cpu
        unit = 1e9 if sys.platform == "darwin" else 1e9 / 1024
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit
        labels = pd.read_csv(Path(out, "labels.csv"))["cluster"] if command else model.labels_
        ari = adjusted_rand_score(truth(np.arange(len(labels))), labels)
        return *times, peak, max(labels) + 1, ari, Path(out, "model.npz").stat().st_size / 1e6


def apart(function, *args):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def rows(args):
    sizes = {"array.npy": [args.series // 10, args.series]}
    for source in args.sources:
        for n in sizes.get(source, [args.others or args.series // 25]):
            with TemporaryDirectory() as folder:
                apart(WRITERS[source], path := Path(folder, source), n)
                yield source, f"{n:,}", *apart(run, path, args.jobs, args.command)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=1_000_000, help="in the larger array")
    parser.add_argument("--others", type=int, help="series in Parquet and in the folder")
    parser.add_argument("--sources", nargs="+", choices=WRITERS, default=list(WRITERS))
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--command", action="store_true")
    header = ["source", "series", "seconds", "CPU seconds", "peak GB", "k", "ARI", "model MB"]
    table(header, rows(parser.parse_args()))
