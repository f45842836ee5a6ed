"""What the speed benchmarks share: a clock, simulated series and a table."""

import time

import numpy as np
import pandas as pd


def race(*works, budget=3, most=9):
    """The best seconds of each work. They take turns, so that a slow spell hits all alike.

    There are at least two rounds, since the first may compile, and more within the budget.
    """
    rounds = []
    while len(rounds) < 2 or (len(rounds) < most and np.sum(rounds[1:]) < budget):
        rounds.append([_turn(work) for work in works])
    return np.min(rounds, axis=0).tolist()


def seconds(work, budget=3):
    return race(work, budget=budget)[0]


def _turn(work):
    """One run or, of a very short work, the best of several."""
    # Idle BLAS and OpenMP threads spin for up to 0.1 s, which would slow whoever comes next.
    time.sleep(0.12)
    times = []
    while sum(times) < 0.02:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def planted(n, d, length, flaw=""):
    """Three groups, whose channels have correlations 0.8, 0 and -0.8 with the first."""
    rng, truth = np.random.default_rng(0), np.arange(n) % 3
    X = rng.standard_normal((n, d, length))
    for series, rho in zip(X, np.array([0.8, 0, -0.8])[truth], strict=True):
        series[1:] = rho * series[0] + np.sqrt(1 - rho**2) * series[1:]
    if flaw:
        X[rng.random(X.shape) < (0.3 if flaw == "ties" else 0.02)] = 0 if flaw == "ties" else np.nan
    return X, truth


def stock_prices(folder, n_stocks):
    """Those in a folder's sp500_prices.csv or, without one, simulated and rounded to cents."""
    if folder:
        return pd.read_csv(folder / "sp500_prices.csv").iloc[:, :n_stocks]
    rng = np.random.default_rng(0)
    steps = 0.01 * (rng.standard_t(4, (1258, 1)) + rng.standard_t(4, (1258, n_stocks)))
    return pd.DataFrame(40 * np.exp(steps.cumsum(axis=0))).round(2).clip(lower=0.01)


def table(header, rows):
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        cells = [figure(cell) if isinstance(cell, float) else str(cell) for cell in row]
        print("| " + " | ".join(cells) + " |", flush=True)


def figure(value, digits=3):
    return f"{float(f'{value:.{digits}g}'):,.10g}"
