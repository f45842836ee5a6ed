"""Time `tdc_matrix` on 452 stocks against pandas' Spearman matrix and skfolio's distance.

    python benchmarks/tdc_speed.py [matrix | regimes | commands] [--data DIR]

skfolio's cost is the same for every pair, so it is timed on a few stocks and scaled up.
Without --data, prices of the same size are simulated and rounded to cents. `regimes` runs on the
same stocks, and `commands` on a simulated long CSV of two million rows.
"""

import argparse
import os
import subprocess
import sys
from functools import partial
from math import comb
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import timeit

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from timing import race, seconds, stock_prices, table

import copula_transport as ct

once = partial(timeit, number=1)


def matrix(prices, subset):
    from skfolio.distance import DistanceCorrelation

    returns = np.log(prices).diff().iloc[1:]
    works = {
        "pandas' Spearman matrix": partial(returns.corr, "spearman"),
        f"`tdc_matrix`, all {os.cpu_count()} cores": partial(ct.tdc_matrix, returns),
        "`tdc_matrix`, 1 thread": partial(ct.tdc_matrix, returns, n_jobs=1),
        "`tdc_matrix` and `.calibrated`, 1 thread": lambda: (
            ct.tdc_matrix(returns, n_jobs=1).calibrated
        ),
    }
    taken = race(*works.values(), budget=15)
    with threadpool_limits(1):
        peer = once(lambda: DistanceCorrelation().fit(returns.iloc[:, :subset]))
    peer *= comb(returns.shape[1], 2) / comb(subset, 2)
    names = [*works, f"skfolio `DistanceCorrelation`, scaled from {subset} stocks"]
    table(
        ["method", "seconds", "times Spearman's time", "times as fast as skfolio"],
        [(n, t, t / taken[0], peer / t) for n, t in zip(names, [*taken, peer], strict=True)],
    )


def regimes(prices):
    returns = np.log(prices).diff().iloc[1:]
    peer, ours = race(partial(returns.corr, "spearman"), partial(ct.regimes, prices), budget=0)
    table(["work", "seconds", "times one Spearman matrix"], [("`regimes`", ours, ours / peer)])


def write_curves(path, names, tenors=5, days=2_000):
    """Spreads with a market, eight sectors and heavy tails, rounded to two decimals."""
    draw = partial(np.random.default_rng(0).standard_t, 4)
    sectors = draw((8, 1, days))[np.arange(names) % 8]
    moves = draw(days) + sectors + draw((names, 1, days)) + draw((names, tenors, days)) / 2
    keys = {
        "name": [f"N{name}" for name in range(names)],
        "tenor": [f"{tenor + 1}Y" for tenor in range(tenors)],
        "date": pd.bdate_range("2010-01-01", periods=days),
    }
    index = pd.MultiIndex.from_product(keys.values(), names=keys)
    spreads = (100 * np.exp(0.01 * moves.cumsum(axis=2))).round(2)
    pd.Series(spreads.ravel(), index, name="spread").to_csv(path)


def commands():
    def run(path, *words):
        with TemporaryDirectory() as out:
            command = [sys.executable, "-m", "copula_transport", *words, path, "--out", out]
            subprocess.run(command, check=True, capture_output=True)

    def spearman(path):
        long = pd.read_csv(path)
        wide = long.pivot(index="date", columns=["tenor", "name"], values="spread")
        return [np.log(wide[tenor]).diff().corr("spearman") for tenor in long["tenor"].unique()]

    with TemporaryDirectory() as folder:
        small, large, rows = Path(folder, "small.csv"), Path(folder, "large.csv"), []
        write_curves(small, 16)
        write_curves(large, 200)
        peer = seconds(partial(spearman, large), budget=0)
        for words in ("cluster --by inter", "pairs"):
            run(small, *words.split())  # Compile.
            taken = once(partial(run, large, *words.split()))
            rows.append((f"`{words}`, with its report", taken, taken / peer))
    table(["command", "seconds", "times pandas' read, pivot and Spearman matrices"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["matrix", "regimes", "commands"])
    parser.add_argument("--data", type=Path, help="a folder that holds sp500_prices.csv")
    parser.add_argument("--stocks", type=int, default=452)
    parser.add_argument("--subset", type=int, default=20, help="stocks given to skfolio")
    args = parser.parse_args()
    if args.part == "commands":
        return commands()
    prices, source = stock_prices(args.data, args.stocks), "real" if args.data else "simulated"
    n = prices.shape[1]
    print(f"{n} {source} stocks, {len(prices) - 1:,} returns, {comb(n, 2):,} pairs")
    return regimes(prices) if args.part == "regimes" else matrix(prices, args.subset)


if __name__ == "__main__":
    main()
