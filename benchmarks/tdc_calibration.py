"""Measure the TDC of independent series, and how often its interval covers the truth."""

import argparse

import numpy as np
from scipy.signal import lfilter

import copula_transport as ct

EIGHT = ("comonotone", "countermonotone", "cross", "v", "inverted_v", "circle", "step", "sine")


def null_table(rng, n_series):
    def normal(rows, channels=1):
        return rng.normal(size=(n_series, channels, rows))

    def curves(rows):
        return normal(rows) + 0.3 * normal(rows, 7)

    def zeros(rows):
        return normal(rows) * (rng.random((n_series, 1, rows)) > 0.7)

    def events(rows):
        return rng.random((n_series, 1, rows)) < 0.02

    cases = [
        ("No ties", normal, 50, {}),
        ("No ties", normal, 500, {}),
        ("No ties", normal, 5000, {}),
        ("Eight targets", normal, 500, {"targets": EIGHT}),
        ("20 bins", normal, 500, {"bins": 20}),
        ("70% zeros", zeros, 900, {}),
        ("0/1 with 2% ones", events, 900, {}),
        ("Curves of 7 tenors", curves, 900, {}),
    ]
    print("| independent series | rows | mean `value` | mean `calibrated` |\n|---|---|---|---|")
    for name, draw, rows, options in cases:
        result = ct.tdc_matrix(draw(rows), draw(rows), **options)
        value, calibrated = result.value.mean(axis=None), result.calibrated.mean(axis=None)
        print(f"| {name} | {rows:,} | {value:.3f} | {calibrated:+.3f} |")


def gaussian_tdc(rho):
    mass = ct.family_copula("gaussian", rho=rho)
    away, toward = (ct.emd(mass, ct.target_copula(end)) for end in ("independence", "comonotone"))
    return away / (away + toward)


def coverage_table(rng, repeats, rows=500):
    print("\n| correlation | AR(1) | true TDC | coverage of the 95% interval | mean width |")
    print("|---|---|---|---|---|")
    for persistence in (0.0, 0.9, 0.95):
        for rho in (0.0, 0.3, 0.8):
            ends = np.empty((repeats, 2))
            for repeat in range(repeats):
                x, noise = lfilter([1], [1, -persistence], rng.normal(size=(2, rows + 50)))[:, 50:]
                result = ct.tdc(x, rho * x + np.sqrt(1 - rho**2) * noise)
                ends[repeat] = result.confidence_interval(n_resamples=99, rng=rng)
            truth = gaussian_tdc(rho)
            covered = np.mean((ends[:, 0] <= truth + 1e-9) & (truth <= ends[:, 1]))
            width = np.diff(ends).mean()
            print(f"| {rho} | {persistence} | {truth:.2f} | {covered:.1%} | {width:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=20, help="on each side of the null table")
    parser.add_argument("--repeats", type=int, default=400, help="of each interval")
    args = parser.parse_args()
    rng = np.random.default_rng(0)
    null_table(rng, args.series)
    coverage_table(rng, args.repeats)


if __name__ == "__main__":
    main()
