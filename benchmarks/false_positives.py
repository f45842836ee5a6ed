"""How often each claim is made of independent series, and of their twins with a planted effect.

python benchmarks/false_positives.py [--draws 200] [--series 100] [--only NAME ...]
"""

import argparse
from contextlib import suppress

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.signal import lfilter

import copula_transport as ct

BURN_IN, SERIES = 300, 12


def rows(e):
    return np.arange(e.shape[1])


def dated(values, every):
    return pd.DataFrame(values.T, pd.date_range("2000-01-01", periods=values.shape[1], freq=every))


def clustered(e):
    """GARCH(1, 1) with persistence 0.99."""
    returns, variance = e.T.copy(), np.ones(len(e))
    for row in returns:
        row *= np.sqrt(variance)
        variance = 0.01 + 0.1 * row**2 + 0.89 * variance
    return returns[BURN_IN:].T


def stale(e, share):
    return e * (np.random.default_rng(int(abs(e[0, 0]) * 1e9)).random(e.shape) > share)


def going_stale(e):
    """From halfway, 30% of quotes repeat the last."""
    kept = stale(e, 0.3 * (rows(e) > e.shape[1] / 2))
    return pd.DataFrame(np.where(kept == 0, np.nan, e.cumsum(axis=1)).T).ffill()


# Each makes series from so many rows of Gaussian noise.
NULLS = {
    "noise": (500, lambda e: e),
    "AR(1) at 0.9": (800, lambda e: lfilter([1], [1, -0.9], e)[:, BURN_IN:]),
    "clustered volatility": (800, clustered),
    "60% zeros": (500, lambda e: stale(e, 0.6)),
    "random walks": (500, lambda e: e.cumsum(axis=1)),
    "walks under noise": (1000, lambda e: e[:, :500].cumsum(axis=1) + 10 * e[:, 500:]),
    "walks with a drift": (500, lambda e: 100 + (e + 1).cumsum(axis=1)),
    "running totals": (500, lambda e: np.round(20 + 4.5 * e).cumsum(axis=1)),
    "rounded walks": (500, lambda e: dated(np.round(20 + 0.3 * e.cumsum(axis=1)), "D")),
    "twice integrated": (300, lambda e: e.cumsum(axis=1).cumsum(axis=1)),
    "30 yearly levels": (30, lambda e: dated(e.cumsum(axis=1), "YS")),
    "weekends": (730, lambda e: dated(e + 1.2 * (rows(e) % 7 > 4), "D")),
    "hours of the day": (1000, lambda e: dated(e + np.sin(2 * np.pi * rows(e) / 24), "h")),
    "months": (126, lambda e: dated(e + 0.9 * np.sin(2 * np.pi * rows(e) / 12), "MS")),
    "one shared burst": (600, lambda e: e * np.where(abs(rows(e) - 300) < 30, 6, 1)),
    "frozen quotes": (1000, lambda e: (e * (rows(e) < 300)).cumsum(axis=1)),
    "quotes going stale": (1000, going_stale),
}


def series(name, rng, count, planted=False):
    """The twin has two groups, with a correlation of 0.5 within each."""
    length, make = NULLS[name]
    noise = rng.standard_normal((count, length))
    if planted:
        noise = (noise + rng.standard_normal((2, length)).repeat(count // 2, axis=0)) / np.sqrt(2)
    made = make(noise)
    return made if isinstance(made, pd.DataFrame) else pd.DataFrame(made.T)


def stable(X):
    model = ct.CopulaClustering(2, n_jobs=1).fit(X)
    return "stable" in set(model.stability(n_resamples=10).verdicts)


def tails(X):
    clusters = ct.CopulaClustering(2, n_jobs=1).fit(X).explain().clusters
    return any("They share" in cluster.summary for cluster in clusters)


# Change points and tails are sought in the twins, whose dependence is steady and symmetric.
CLAIMS = {
    "`tdc_test`": lambda X: ct.tdc_test(X[0], X[1], n_resamples=399).pvalue <= 0.05,
    "`independence_test`": lambda X: (
        ct.independence_test(X[0], X[1], n_resamples=99).pvalue <= 0.05
    ),
    "`lead_lag`": lambda X: ct.lead_lag(X[0], X[1], bins=2).pvalue <= 0.05,
    "a discovery": lambda X: (ct.pair_table(X, bins=2, n_jobs=1).pvalue_adjusted <= 0.05).any(),
    "k above 1": lambda X: ct.CopulaClustering(n_jobs=1).fit(X).n_clusters_ > 1,
    "stable": stable,
    "a change point": lambda X: not ct.change_points(X.iloc[:, :4]).table.empty,
    "unequal tails": tails,
}
ON_TWINS = ("a change point", "unequal tails")


def shares(name, draws, planted):
    """The share of draws in which each claim is made; a refusal makes none."""
    rng = np.random.default_rng([list(NULLS).index(name), planted])
    claims = {c: made for c, made in CLAIMS.items() if not (planted and c in ON_TWINS)}
    counts, tried = dict.fromkeys(claims, 0), dict.fromkeys(claims, 0)
    for draw in range(draws):
        X, twin = series(name, rng, SERIES, planted), series(name, rng, SERIES, True)
        for claim, made in claims.items():
            if claim != "stable" or draw % 4 == 0:  # It costs ten fits.
                tried[claim] += 1
                with suppress(ct.InputError):
                    counts[claim] += made(twin if claim in ON_TWINS else X)
    return [f"{counts[claim] / tried[claim]:.0%}" for claim in claims]


def claims_table(names, draws, planted, jobs):
    error = 100 * np.sqrt(0.05 * 0.95 / draws)
    title = "Twins found" if planted else f"False claims (standard error {error:.1f} points)"
    header = [claim for claim in CLAIMS if not (planted and claim in ON_TWINS)]
    print(f"\n{title}: {draws} draws of {SERIES} series\n")
    print("| series |", " | ".join(header), "|\n" + "|---" * (len(header) + 1) + "|")
    work = Parallel(jobs, return_as="generator")(delayed(shares)(n, draws, planted) for n in names)
    for name, cells in zip(names, work, strict=True):
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def small_pvalues(names, count):
    levels, pairs = np.array([5e-2, 1e-2, 1e-3, 1e-4]), count * (count - 1) // 2
    print(f"\n`pair_table`: p-values at or below each level, of {pairs:,} pairs\n")
    print("| series |", " | ".join(f"{level:g}" for level in levels), "| discoveries at 5% |")
    print("|---" * (len(levels) + 2) + "|")
    print("| *expected* |", " | ".join(f"{pairs * level:.1f}" for level in levels), "| |")
    for name in names:
        table = ct.pair_table(series(name, np.random.default_rng(0), count), bins=2)
        counts = [(table.pvalue <= level).sum() for level in levels]
        print(f"| {name} |", *(f"{n} |" for n in (*counts, (table.pvalue_adjusted <= 0.05).sum())))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=200, help="0 skips the first two tables")
    parser.add_argument("--series", type=int, default=100, help="0 skips the last table")
    parser.add_argument("--only", nargs="+", choices=NULLS, default=list(NULLS), metavar="NAME")
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()
    if args.draws:
        claims_table(args.only, args.draws, False, args.jobs)
        claims_table(args.only, max(args.draws // 10, 1), True, args.jobs)
    if args.series:
        small_pvalues(args.only, args.series)


if __name__ == "__main__":
    main()
