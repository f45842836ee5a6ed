"""Time `read` on a long CSV against pandas.read_csv plus a pivot.

python benchmarks/reading.py [--rows 10000000] [--memory]
"""

import argparse
import time
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import copula_transport as ct

TENORS = ["6M", "1Y", "2Y", "3Y", "4Y", "5Y", "7Y", "10Y", "20Y", "30Y"]
DAYS = 2_000


def write(path, rows):
    """Random walks with five decimals, sorted by date, as a vendor would send them."""
    rng = np.random.default_rng(0)
    keys = [f",NAME {i},{t}," for i in range(max(rows // DAYS // 10, 2)) for t in TENORS]
    level = np.full(len(keys), 100.0)
    with path.open("w") as stream:
        stream.write("date,name,tenor,spread\n")
        for day in pd.bdate_range("2010-01-01", periods=DAYS).strftime("%Y-%m-%d"):
            level *= np.exp(0.01 * rng.normal(size=len(keys)))
            pairs = zip(keys, level.tolist(), strict=True)
            stream.write("".join(f"{day}{key}{value:.5f}\n" for key, value in pairs))
    return len(keys) * DAYS


def with_pandas(path):
    return pd.read_csv(path).pivot(index="date", columns=["name", "tenor"], values="spread")


def timed(load, path):
    start = time.perf_counter()
    result = load(path)
    return time.perf_counter() - start, result


def peak_bytes(path):
    tracemalloc.start()
    ct.read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--memory", action="store_true", help="also trace the peak allocation")
    args = parser.parse_args()
    print("| rows | file, MB | pandas, s | read, s | read / pandas | peak / file |")
    print("|---|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        path = Path(folder, "long.csv")
        write(path, 0)
        ct.read(path)  # so that imports are not timed
        for wanted in (args.rows // 10, args.rows):
            rows, size = write(path, wanted), path.stat().st_size
            theirs, table = timed(with_pandas, path)
            ours, panel = timed(ct.read, path)
            np.testing.assert_array_equal(panel["NAME 1"], table["NAME 1"][TENORS])
            peak = f"{peak_bytes(path) / size:.1f}" if args.memory else "-"
            print(
                f"| {rows:,} | {size / 1e6:.0f} | {theirs:.2f} | {ours:.2f} "
                f"| {ours / theirs:.2f} | {peak} |"
            )


if __name__ == "__main__":
    main()
