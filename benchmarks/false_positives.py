"""How often the tests reject independent series, and whether small p-values can be believed.

python benchmarks/false_positives.py [--pairs 1000] [--rows 500] [--series 200]
"""

import argparse

import numpy as np
from scipy.signal import lfilter

import copula_transport as ct

BURN_IN = 300


def noise(rng, count, rows):
    return rng.standard_normal((count, rows))


def autoregressive(rng, count, rows):
    return lfilter([1], [1, -0.9], noise(rng, count, rows + BURN_IN))[:, BURN_IN:]


def clustered(rng, count, rows):
    """GARCH(1, 1) with persistence 0.99 and Student shocks of 5 degrees of freedom."""
    returns = rng.standard_t(5, (rows + BURN_IN, count)) * np.sqrt(3 / 5)
    variance = np.ones(count)
    for row in returns:
        row *= np.sqrt(variance)
        variance = 0.01 + 0.1 * row**2 + 0.89 * variance
    return returns[BURN_IN:].T


def zeros(rng, count, rows):
    return noise(rng, count, rows) * (rng.random((count, rows)) > 0.6)


def walks(rng, count, rows):
    return noise(rng, count, rows).cumsum(axis=1)


def positive_walks(rng, count, rows):
    return 4 * np.sqrt(rows) + walks(rng, count, rows)


def noisy_walks(rng, count, rows):
    return walks(rng, count, rows) + 10 * noise(rng, count, rows)


def rare_events(rng, count, rows):
    return (rng.random((count, rows)) < 0.02).astype(float)


PROCESSES = {
    "iid noise": noise,
    "AR(1) at 0.9": autoregressive,
    "clustered volatility": clustered,
    "60% zeros": zeros,
    "random walks": walks,
    "positive random walks": positive_walks,
    "walks under noise": noisy_walks,
}
TESTS = {
    "`tdc_test`": ct.tdc_test,
    "`independence_test`": ct.independence_test,
    '`tdc_test(null="iid")`': lambda x, y, rng: ct.tdc_test(x, y, null="iid", rng=rng),
}


def rejections(pairs, rows):
    error = 100 * np.sqrt(0.05 * 0.95 / pairs)
    print(f"Rejections at 5%: {pairs:,} pairs of {rows} rows, standard error {error:.1f} points\n")
    print("| series |", " | ".join(TESTS), "|\n|---|---|---|---|")
    for seed, (name, process) in enumerate(PROCESSES.items()):
        X, Y = np.split(process(np.random.default_rng(seed), 2 * pairs, rows), 2)
        rates = [
            np.mean([test(x, y, rng=0).pvalue <= 0.05 for x, y in zip(X, Y, strict=True)])
            for test in TESTS.values()
        ]
        print(f"| {name} |", " | ".join(f"{rate:.1%}" for rate in rates), "|", flush=True)


def tails(series, rows):
    levels = np.array([5e-2, 1e-2, 1e-3, 1e-4, 1e-5])
    pairs = series * (series - 1) // 2
    print(f"\n`pair_table`: p-values at or below each level, of {pairs:,} pairs of {rows} rows\n")
    print("| series |", " | ".join(f"{level:g}" for level in levels), "| discoveries at 5% |")
    print("|---" * (len(levels) + 2) + "|")
    print("| *expected* |", " | ".join(f"{pairs * level:.1f}" for level in levels), "| |")
    for seed, (name, process) in enumerate({**PROCESSES, "2% events": rare_events}.items()):
        table = ct.pair_table(process(np.random.default_rng(seed), series, rows), bins=2, n_jobs=1)
        counts = [*((table.pvalue <= level).sum() for level in levels)]
        counts.append((table.pvalue_adjusted <= 0.05).sum())
        print(f"| {name} |", " | ".join(map(str, counts)), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=200, help="0 skips the first table")
    parser.add_argument("--rows", type=int, default=500)
    parser.add_argument("--series", type=int, default=100, help="0 skips the second table")
    args = parser.parse_args()
    if args.pairs:
        rejections(args.pairs, args.rows)
    if args.series:
        tails(args.series, args.rows)


if __name__ == "__main__":
    main()
