"""Power at 5% on eleven patterns and 30 noise levels, and the bias and spread of TDC and RDC.

    python benchmarks/power.py [--repeats 50 --slow-repeats 2] [--data DIR] [--figures DIR]

Our tests run through their public functions. A baseline rejects when it exceeds 95% of its own
values on samples whose x was redrawn. --full gives every method 500 repeats and 499 null samples
at every point, which takes about a day of one core, nearly all of it in ACE.
"""

import argparse
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from power_baselines import BASELINES, PUBLISHED_NAMES, RANK_BASED, SLOW, rdc

import copula_transport as ct
from copula_transport.copulas._targets import resolve_targets
from copula_transport.inference._aim import TARGET_BINS

LEVELS = range(1, 31)
OURS = ("told the pattern", "given all patterns", "no hint")


class Pattern(NamedTuple):
    curve: Callable
    noise: float
    two_branches: bool = False
    n: int = 500

    def draw(self, rng, level, n=None):
        x = rng.random(n or self.n)
        sign = rng.choice([-1, 1], len(x)) if self.two_branches else 1
        return x, sign * self.curve(x) + level / 10 * self.noise * rng.standard_normal(len(x))

    def target(self):
        if not self.two_branches:
            return self.curve
        return np.array(self.draw(np.random.default_rng(0), level=0, n=10_000))


# Lopez-Paz, Hennig and Schölkopf's eight, then Simon and Tibshirani's other three.
PATTERNS = {
    "linear": Pattern(lambda x: x, 1),
    "quadratic": Pattern(lambda x: 4 * (x - 1 / 2) ** 2, 1),
    "cubic": Pattern(lambda x: 80 * (x - 1 / 3) ** 3 - 12 * (x - 1 / 3), 10),
    "cosine": Pattern(lambda x: np.cos(3 * np.pi * x), 3),
    "circle": Pattern(lambda x: np.sqrt(1 - (2 * x - 1) ** 2), 1 / 4, two_branches=True),
    "step": Pattern(lambda x: 1.0 * (x > 1 / 2), 5),
    "bell": Pattern(lambda x: np.exp(-((x - 0.5) ** 2) / 0.02) / np.sqrt(0.02 * np.pi), 4),
    "two_waves": Pattern(lambda x: np.sin(3 * np.pi * x), 1 / 3, two_branches=True),
    "sine_4": Pattern(lambda x: np.sin(4 * np.pi * x), 2, n=320),
    "sine_16": Pattern(lambda x: np.sin(16 * np.pi * x), 1, n=320),
    "fourth_root": Pattern(lambda x: x**0.25, 1, n=320),
}
EIGHT, THREE = list(PATTERNS)[:8], list(PATTERNS)[8:]


def null_values(method, pattern, level, count):
    rng = np.random.default_rng([1, level])
    draws = (pattern.draw(rng, level or rng.choice(LEVELS))[1] for _ in range(count))
    return np.array([BASELINES[method](rng.random(len(y)), y) for y in draws])


@cache
def pooled_null(method, n, count):
    """One null for all points of one size: exact for rank statistics, approximate for ACE."""
    return null_values(method, PATTERNS["linear"]._replace(n=n), 0, count)


def baseline_pvalues(method, pattern, level, samples, args):
    if args.full:
        null = null_values(method, pattern, level, 499)
    elif method in RANK_BASED | SLOW:
        null = pooled_null(method, pattern.n, 199 if method in SLOW else 1999)
    else:
        null = null_values(method, pattern, level, min(199, 20 * args.repeats - 1))
    values = np.array([BASELINES[method](x, y) for x, y in samples])
    return (1 + (null >= values[:, None]).sum(axis=1)) / (1 + len(null))


def study(args):
    # Drawn once here, since a test would otherwise redraw each target on every call.
    targets = resolve_targets({name: p.target() for name, p in PATTERNS.items()}, TARGET_BINS)
    for level in LEVELS:
        for index, (name, pattern) in enumerate(PATTERNS.items()):
            rng = np.random.default_rng([2, level, index])
            samples = [pattern.draw(rng, level) for _ in range(args.repeats)]
            # A seed per level, so that the luck of one cached null does not tilt every point.
            results = (
                [ct.tdc_test(x, y, targets=targets[index], rng=level) for x, y in samples],
                [ct.tdc_test(x, y, targets=targets, rng=level) for x, y in samples],
                [ct.independence_test(x, y, rng=level) for x, y in samples],
            )
            found = {m: [r.pvalue for r in rs] for m, rs in zip(OURS, results, strict=True)}
            for method in BASELINES:
                own = samples[: args.slow_repeats] if method in SLOW else samples
                if own:
                    found[method] = baseline_pvalues(method, pattern, level, own, args)
            for method, pvalues in found.items():
                yield name, level, method, np.mean(np.less_equal(pvalues, 0.05)), len(pvalues)


def mean_power(points):
    """The mean and its binomial standard error, which takes the null samples as given."""
    variances = points.power * (1 - points.power) / (points.repeats - 1)
    return points.power.mean(), np.sqrt(variances.sum(skipna=False)) / len(points)


def print_table(table, data):
    published = pd.Series(dtype=float)
    if data:
        published = pd.read_csv(data / "published_power.csv").groupby("method").power.mean()
    print("| method | repeats | eight patterns | published | other three |\n|---|---|---|---|---|")
    for method, points in table.groupby("method", sort=False):
        eight, three = (
            "{:.3f} ± {:.3f}".format(*mean_power(points[points.pattern.isin(names)]))
            for names in (EIGHT, THREE)
        )
        paper = published.get(PUBLISHED_NAMES.get(method))
        paper = "" if paper is None else f"{paper:.3f}"
        print(f"| {method} | {points.repeats.max()} | {eight} | {paper} | {three} |")
    means = table.pivot_table("power", "pattern", "method", sort=False)
    print("\n| pattern |", " | ".join(means.columns), "|\n" + "|---" * (means.shape[1] + 1) + "|")
    for name, row in means.iterrows():
        print(f"| {name} |", " | ".join(f"{power:.2f}" for power in row), "|")


def print_bias(repeats):
    print(f"\nMean ± standard deviation over {repeats} Gaussian pairs\n")
    print("| correlation | T | TDC | calibrated TDC | RDC |\n|---|---|---|---|---|")
    rng = np.random.default_rng(3)
    for rho in (0, 0.6):
        for n in (50, 200, 500, 2_000, 10_000):
            values = []
            for _ in range(repeats):
                x, y = rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], n).T
                result = ct.tdc(x, y)
                values.append((result.value, result.calibrated, rdc(x, y)))
            cells = (f"{v.mean():.3f} ± {v.std(ddof=1):.3f}" for v in np.transpose(values))
            print(f"| {rho} | {n:,} |", " | ".join(cells), "|")


def draw_figure(table, path):
    from matplotlib.figure import Figure

    colours = ("#0b3d91", "#2b8cbe", "#009e73", "#999999", "#d55e00", "#e69f00", "#cc79a7")
    colours = dict(zip((*OURS, *BASELINES), (*colours, "#8c6d31", "#000000"), strict=True))
    figure = Figure(figsize=(13, 8.5), layout="constrained")
    *panels, key = figure.subplots(3, 4, sharey=True).flat
    for axes, (name, pattern) in zip(panels, PATTERNS.items(), strict=True):
        for method, points in table[table.pattern == name].groupby("method", sort=False):
            sparse = points.repeats.max() < 20
            groups = points.groupby((points.level - 1) // (6 if sparse else 2))
            level, power, count = (
                groups["level"].mean(),
                groups["power"].mean(),
                groups["repeats"].sum(),
            )
            error = np.sqrt(power * (1 - power) / count)
            style = {"color": colours[method], "label": method}
            if sparse:
                axes.errorbar(level, power, error, fmt="o", ms=3.5, lw=0.7, **style)
            else:
                axes.plot(level, power, lw=2.2 if method in OURS else 1.1, **style)
                axes.fill_between(
                    level, power - error, power + error, color=colours[method], alpha=0.15, lw=0
                )
        axes.set(title=f"{name} (n = {pattern.n})", ylim=(-0.03, 1.03), xlim=(0, 31))
        axes.spines[["top", "right"]].set_visible(False)
    key.axis("off")
    key.legend(*panels[0].get_legend_handles_labels(), loc="center", frameon=False, fontsize=11)
    figure.supxlabel("noise level")
    figure.supylabel("power at 5% (± one standard error)")
    figure.savefig(path, dpi=90)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=2, help="samples per pattern and level")
    parser.add_argument("--slow-repeats", type=int, default=0, help="those given to MIC and ACE")
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--data", type=Path, help="a folder holding published_power.csv")
    parser.add_argument("--figures", type=Path, help="a folder for power.png")
    parser.add_argument("--points", type=Path, help="a CSV of every point: read if it exists")
    args = parser.parse_args()
    if args.full:
        args.repeats = args.slow_repeats = 500
    if args.points and args.points.exists():
        table = pd.read_csv(args.points)
    else:
        table = pd.DataFrame(
            study(args), columns=["pattern", "level", "method", "power", "repeats"]
        )
        if args.points:
            table.to_csv(args.points, index=False)
    print_table(table, args.data)
    print_bias(max(10, 4 * args.repeats))
    if args.figures:
        draw_figure(table, args.figures / "power.png")


if __name__ == "__main__":
    main()
