"""Size, power and time of the tests given a factor, beside peers; and of the test of shape.

python benchmarks/beyond.py [--draws 200] [--slow-draws 20]
"""

import argparse
import time

import numpy as np
from scipy.signal import lfilter
from scipy.stats import pearsonr
from timing import table

import copula_transport as ct

ROWS = 1000
EXPOSURES = {
    "z + e": lambda z, e: z + e,
    "2 max(z, 0) + e": lambda z, e: 2 * np.maximum(z, 0) + e,
    "z² + e": lambda z, e: z**2 + e,
    "z + (0.3 + abs(z)) e": lambda z, e: z + (0.3 + np.abs(z)) * e,
    "Student z + e": lambda z, e: z + e,
    "z + e, each AR(1) at 0.9": lambda z, e: z + e,
}


def pair(rng, rho, rows):
    a, b = rng.standard_normal((2, rows))
    return np.array([a, rho * a + np.sqrt(1 - rho**2) * b])


def persistent(noise):
    return lfilter([np.sqrt(0.19)], [1, -0.9], noise)[..., -ROWS:]


def draw(name, rng, rho):
    z, e = rng.standard_normal(ROWS + 300), pair(rng, rho, ROWS + 300)
    z = rng.standard_t(3, len(z)) if "Student" in name else z
    z, e = (persistent(one) if "AR" in name else one[..., :ROWS] for one in (z, e))
    return *EXPOSURES[name](z, e), z


def partial_correlation(x, y, z):
    return pearsonr(*(one - np.polyval(np.polyfit(z, one, 1), z) for one in (x, y))).pvalue


def tigramite(name, **options):
    from importlib import import_module

    test = getattr(import_module(f"tigramite.independence_tests.{name.lower()}"), name)(**options)
    return lambda x, y, z: test.run_test_raw(x[:, None], y[:, None], z[:, None])[1]


def given_rows(draws, slow_draws):
    tests = {
        "`tdc_test`": (lambda x, y, z: ct.tdc_test(x, y, given=z).pvalue, draws),
        "partial correlation": (partial_correlation, draws),
        "tigramite CMIknn": (tigramite("CMIknn", sig_samples=39, workers=1, seed=0), slow_draws),
    }
    for label, (test, count) in tests.items():
        if not count:
            continue
        test(*draw("z + e", np.random.default_rng(0), 0))
        cells, start = [], time.process_time()
        for seed, name in enumerate(EXPOSURES):
            rng = np.random.default_rng(seed)
            rates = [
                np.mean([test(*draw(name, rng, rho)) <= 0.05 for _ in range(count)])
                for rho in (0, 0.12)
            ]
            cells.append("{:.0%} / {:.0%}".format(*rates))
        each = (time.process_time() - start) / (2 * count * len(EXPOSURES))
        yield label, count, *cells, f"{1000 * each:,.1f}"


def clayton(rng):
    return -rng.exponential(size=(2, 250)) / rng.gamma(1, size=250)


SHAPES = {
    **{f"Gaussian, {r}": lambda rng, r=r: pair(rng, r, 250) for r in (0, 0.5, -0.8, 0.99)},
    "Gaussian, AR(1) at 0.9": lambda rng: persistent(pair(rng, 0.5, ROWS + 300))[:, :250],
    "Gaussian, rounded": lambda rng: np.round(1.5 * pair(rng, 0.5, 250)),
    "Student, 4 degrees": lambda rng: pair(rng, 0.5, 250) / np.sqrt(rng.chisquare(4, 250)),
    "Clayton": clayton,
    "Clayton, mirrored": lambda rng: -clayton(rng),
}


def shape_rows(draws):
    for seed, (name, make) in enumerate(SHAPES.items()):
        rng = np.random.default_rng(seed)
        yield (
            name,
            f"{np.mean([ct.shape_test(*make(rng)).pvalue <= 0.05 for _ in range(draws)]):.1%}",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=200)
    parser.add_argument("--slow-draws", type=int, default=20, help="for the slow peer")
    args = parser.parse_args()
    table(["pairs of 250 rows", "rejected"], shape_rows(3 * args.draws))
    header = ["size / power", "draws", *EXPOSURES, "CPU ms"]
    table(header, given_rows(args.draws, args.slow_draws))


if __name__ == "__main__":
    main()
