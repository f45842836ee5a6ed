"""How often change points and regimes are found, when there are none and when they are planted.

With --data, also what they find in bank CDS spreads and in the US Treasury curve.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtri
from sklearn.metrics import adjusted_rand_score

import copula_transport as ct

ROWS, CHANNELS, CHANGE = 1000, 3, 600
AFTER = np.arange(ROWS) >= CHANGE


def gaussian(rng, correlation=0.5, channels=CHANNELS):
    common, own = rng.normal(size=ROWS), rng.normal(size=(channels, ROWS))
    return np.sqrt(correlation) * common + np.sqrt(1 - correlation) * own


def clayton(rng, theta=2.0):
    """Kendall's tau is theta / (theta + 2): 0.5, as in its mirror image."""
    frailty = rng.gamma(1 / theta, size=ROWS)
    return ndtri((1 + rng.exponential(size=(CHANNELS, ROWS)) / frailty) ** (-1 / theta))


def garch(rng):
    """One GARCH(1, 1) variance for all channels, with a persistence of 0.98."""
    moves, variance = gaussian(rng), 1.0
    for row in moves.T:
        row *= np.sqrt(variance)
        variance = 0.02 + 0.1 * row[0] ** 2 + 0.88 * variance
    return moves


def cycles(rng):
    phase = np.cumsum(2 * np.pi / rng.uniform(20, 80) + 0.02 * rng.normal(size=ROWS))
    return np.sin(phase + np.arange(CHANNELS)[:, None]) + 0.3 * rng.normal(size=(CHANNELS, ROWS))


def late_channel(rng):
    moves = gaussian(rng)
    moves[0, ~AFTER] = np.nan
    return moves


def one_pair(rng):
    moves = rng.normal(size=(20, ROWS))
    moves[1] += 0.75 * moves[0] * AFTER
    return moves


QUIET = {
    "independent rows": gaussian,
    "20 channels": lambda rng: gaussian(rng, channels=20),
    "AR(1) at 0.9": lambda rng: lfilter([1], [1, -0.9], gaussian(rng)),
    "AR(1) at 0.9, 20 channels": lambda rng: lfilter([1], [1, -0.9], gaussian(rng, channels=20)),
    "noisy cycles": cycles,
    "GARCH": garch,
    "rounded, 38% zeros": lambda rng: gaussian(rng).round(),
    "GARCH, rounded": lambda rng: garch(rng).round(),
    "scale x 5 and level + 3": lambda rng: gaussian(rng) * (1 + 4 * AFTER) + 3 * AFTER,
    "scale x 5, rounded": lambda rng: (gaussian(rng) * (1 + 4 * AFTER)).round(),
    "scale x 5, rounded, correlation 0.9": lambda rng: (
        gaussian(rng, 0.9) * (1 + 4 * AFTER)
    ).round(),
    "a channel starts late": late_channel,
}
# For each: the series, and the rows at which it changes.
PLANTED = {
    "correlation 0.3 to 0.5": (lambda rng: gaussian(rng, 0.3 + 0.2 * AFTER), [CHANGE]),
    "correlation 0.3 to 0.7": (lambda rng: gaussian(rng, 0.3 + 0.4 * AFTER), [CHANGE]),
    "Clayton to its mirror image, tau 0.5": (
        lambda rng: clayton(rng) * np.where(AFTER, -1, 1),
        [CHANGE],
    ),
    "Gaussian to Clayton, tau 0.5": (
        lambda rng: np.where(AFTER, clayton(rng), gaussian(rng, np.sqrt(0.5))),
        [CHANGE],
    ),
    "one pair of 190, 0 to 0.6": (one_pair, [CHANGE]),
    "0.3 to 0.8 and back after 200 rows": (
        lambda rng: gaussian(rng, 0.3 + 0.5 * (np.arange(ROWS) // 200 == 2)),
        [400, 600],
    ),
    "0.2 and 0.8 in turn, every 200 rows": (
        lambda rng: gaussian(rng, 0.2 + 0.6 * (np.arange(ROWS) // 200 % 2)),
        [200, 400, 600, 800],
    ),
}


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def draws(simulate, count, name=""):
    return (simulate(np.random.default_rng([seed, *name.encode()])) for seed in range(count))


def false_alarms(n_draws, n_regime_draws):
    table("no change in dependence", "change found", "several regimes")
    for name, simulate in QUIET.items():
        alarms = [
            bool(ct.change_points(x, transform="none", n_resamples=199).times)
            for x in draws(simulate, n_draws, name)
        ]
        several = [
            ct.regimes(x, step=15, transform="none", n_jobs=1).n_regimes > 1
            for x in draws(simulate, n_regime_draws, name)
        ]
        row(name, f"{np.mean(alarms):.1%}", f"{sum(several)} of {n_regime_draws}")


def power(n_draws, n_regime_draws):
    table("planted change", "found", "right number", "median error, rows", "regimes' ARI")
    for name, (simulate, truth) in PLANTED.items():
        found = [ct.change_points(x).times for x in draws(simulate, n_draws, name)]
        errors = [np.abs(np.subtract(times, truth)) for times in found if len(times) == len(truth)]
        scores = []
        for x in draws(simulate, n_regime_draws, name):
            windows = ct.regimes(x, window=100, n_jobs=1).windows
            planted = np.searchsorted(truth, windows["end"], side="right") % 2
            scores.append(adjusted_rand_score(planted, windows["regime"]))
        row(
            name,
            f"{np.mean([bool(times) for times in found]):.0%}",
            f"{len(errors) / n_draws:.0%}",
            f"{np.median(errors):.0f}" if errors else "",
            f"{np.mean(scores):.2f}",
        )


def real(folder):
    banks = ct.read(folder / "bank_cds.csv", channels="5Y")
    treasury = ct.read(folder / "exports" / "us_treasury.csv")
    for name, panel, window in [("Bank CDS, 5Y", banks, "3M"), ("US Treasury", treasury, "6M")]:
        print(f"\n{name}\n{ct.regimes(panel, window=window)}")
        moves = ct.take_changes(panel).joined()[1][:, 0]
        shuffled = draws(lambda rng, moves=moves: rng.permutation(moves, axis=1), 20)
        alarms = sum(bool(ct.change_points(x, transform="none").times) for x in shuffled)
        print(f"With the days shuffled, a change is found in {alarms} of 20 draws.")
    print(f"\n{ct.compare_periods(banks, banks.time(0)[banks.lengths[0] // 2])}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--draws", type=int, default=100, help="quiet series per row; a quarter as many are planted"
    )
    parser.add_argument("--regime-draws", type=int, default=5, help="series per row, for regimes")
    parser.add_argument("--data", type=Path, metavar="DIR", help="the folder of real data")
    args = parser.parse_args()
    print(f"Simulated series of {ROWS} rows and, unless stated, {CHANNELS} channels; level 5%.")
    false_alarms(args.draws, args.regime_draws)
    power(max(args.draws // 4, 1), args.regime_draws)
    if args.data:
        real(args.data)


if __name__ == "__main__":
    main()
