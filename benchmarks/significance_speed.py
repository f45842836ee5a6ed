"""Our tests against dcor's permutation test, with as many resamples, on one thread.

    python benchmarks/significance_speed.py [--resamples 499] [--data DIR]
    python benchmarks/significance_speed.py flaws [--data DIR]

"Uncached" takes a new seed on each call, so that the shuffled null is computed afresh.
`flaws` times `pair_table` with gaps and ties against clean data, with no null level cached.
"""

import argparse
import itertools
from functools import partial
from pathlib import Path

import dcor
import numpy as np
from scipy.signal import lfilter
from timing import race, seconds, stock_prices, table

import copula_transport as ct
from copula_transport.inter import _null_level


def dcor_seconds(x, y, resamples):
    """The faster of dcor's own test and a loop of shuffles over its O(n log n) statistic."""
    rng = np.random.default_rng(0)
    dcor.distance_covariance(x, y)
    loop = seconds(
        lambda: [dcor.distance_covariance(x, rng.permutation(y)) for _ in range(resamples + 1)], 0
    )
    if len(x) > 2_000:  # Its own test holds n x n matrices.
        return loop
    own = partial(dcor.independence.distance_covariance_test, x, y, num_resamples=resamples)
    return min(loop, seconds(own, 0))


def compare(rows, resamples):
    noise = np.random.default_rng(0).standard_normal((2, rows))
    reference = dcor_seconds(*noise, resamples)
    seeds = itertools.count(1)
    for test in (ct.tdc_test, ct.independence_test):
        run = partial(test, n_resamples=resamples)
        calls = (
            lambda run=run: run(*noise, null="iid", rng=next(seeds)),
            partial(run, *noise, null="iid"),
            partial(run, *lfilter([1], [1, -0.5], noise)),
        )
        ratios = " | ".join(f"{reference / seconds(call):.1f}x" for call in calls)
        print(f"| {rows:,} | `{test.__name__}` | {reference:.2f} s | {ratios} |")


def flaws(prices):
    def afresh(X, **options):
        _null_level._simulate.cache_clear()
        _null_level._stand_in_odds.cache_clear()
        ct.pair_table(X, n_jobs=1, **options)

    returns = np.log(prices).diff().iloc[1:]
    gaps = np.random.default_rng(0).random(prices.shape) < 0.03
    works = {
        "returns": partial(afresh, returns),
        "returns, 3% gaps": partial(afresh, returns.mask(gaps[1:])),
        "returns, rounded to 1%": partial(afresh, returns.round(2)),
        'returns, `given="others"`': partial(afresh, returns, given="others"),
        "prices": partial(afresh, prices),
        "prices, 3% gaps": partial(afresh, prices.mask(gaps)),
    }
    taken = dict(zip(works, race(*works.values(), budget=25), strict=True))
    table(
        [f"`pair_table` of {prices.shape[1]} stocks", "seconds", "times the clean data's time"],
        [(name, took, took / taken[name.split(",")[0]]) for name, took in taken.items()],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["tests", "flaws"])
    parser.add_argument("--resamples", type=int, default=499)
    parser.add_argument("--data", type=Path, help="a folder holding sp500_prices.csv")
    args = parser.parse_args()
    if args.part == "flaws":
        flaws(stock_prices(args.data, 150))
        return
    print("| T | test | dcor | shuffles, uncached | shuffles, cached | default on AR(1): shifts |")
    print("|---" * 6 + "|")
    for rows in (500, 10_000):
        compare(rows, args.resamples)
    if args.data:
        panel = ct.read(args.data / "sp500_prices.csv")
        took = seconds(partial(ct.pair_table, panel, n_jobs=1))
        print(f"\n`pair_table` on {len(panel)} stocks: {took:.1f} s")


if __name__ == "__main__":
    main()
