"""Time `tdc_matrix` on 452 stocks against skfolio's DistanceCorrelation.

skfolio's cost is the same for every pair, so it is timed on a few stocks and scaled up.
Without --data, prices of the same size are simulated and rounded to cents.
"""

import argparse
import os
from functools import partial
from math import comb
from pathlib import Path
from timeit import timeit

import numpy as np
import pandas as pd
from skfolio.distance import DistanceCorrelation
from threadpoolctl import threadpool_limits

import copula_transport as ct


def load_returns(folder, n_stocks):
    if folder:
        prices = pd.read_csv(folder / "sp500_prices.csv").iloc[:, :n_stocks]
    else:
        rng = np.random.default_rng(0)
        steps = 0.01 * (rng.standard_t(4, (1258, 1)) + rng.standard_t(4, (1258, n_stocks)))
        prices = pd.DataFrame(40 * np.exp(steps.cumsum(axis=0))).round(2).clip(lower=0.01)
    return np.log(prices).diff().iloc[1:]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder that holds sp500_prices.csv")
    parser.add_argument("--stocks", type=int, default=452)
    parser.add_argument("--subset", type=int, default=20, help="stocks given to skfolio")
    args = parser.parse_args()
    returns = load_returns(args.data, args.stocks)
    subset = returns.iloc[:, : args.subset]
    pairs = comb(returns.shape[1], 2)
    ct.tdc_matrix(subset.iloc[:200]).calibrated.to_numpy()  # Compile, on other rows.

    once = partial(timeit, number=1)
    with threadpool_limits(1):
        peer = once(lambda: DistanceCorrelation().fit(subset)) * pairs / comb(subset.shape[1], 2)
        seconds = {
            f"skfolio `DistanceCorrelation`, scaled from {subset.shape[1]} stocks": peer,
            "`tdc_matrix`, 1 thread": once(lambda: ct.tdc_matrix(returns, n_jobs=1)),
            "`tdc_matrix` and `.calibrated`, 1 thread": once(
                lambda: ct.tdc_matrix(returns, n_jobs=1).calibrated
            ),
            f"`tdc_matrix`, all {os.cpu_count()} cores": once(lambda: ct.tdc_matrix(returns)),
        }
    source = "real" if args.data else "simulated"
    print(f"{returns.shape[1]} {source} stocks, {len(returns):,} returns, {pairs:,} pairs\n")
    print("| method | seconds | times as fast as skfolio |\n|---|---|---|")
    for name, taken in seconds.items():
        print(f"| {name} | {taken:,.1f} | {peer / taken:,.0f} |")


if __name__ == "__main__":
    main()
