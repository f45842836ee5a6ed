"""Is a pair more than its correlation?"""

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import multivariate_normal, norm

import copula_transport as ct


def gaussian(rng, rho, rows, n=2):
    return rho**0.5 * rng.normal(size=rows) + (1 - rho) ** 0.5 * rng.normal(size=(n, rows))


def clayton(rng, rows):
    return -rng.exponential(size=(2, rows)) / rng.gamma(1, size=rows)


NULLS = {
    "weak": lambda rng: gaussian(rng, 0.05, 250),
    "strong": lambda rng: gaussian(rng, 0.97, 250),
    "opposite": lambda rng: gaussian(rng, 0.6, 250) * [[1], [-1]],
    "memory": lambda rng: lfilter([1], [1, -0.8], gaussian(rng, 0.5, 600)),
    "rounded": lambda rng: np.round(gaussian(rng, 0.8, 250)),
    "stale": lambda rng: gaussian(rng, 0.8, 600) * (rng.random((2, 600)) > 0.05),
}
SHAPES = {
    "lower_tail": clayton,
    "upper_tail": lambda rng, rows: -clayton(rng, rows),
    "both_tails": lambda rng, rows: gaussian(rng, 0.5, rows) / np.sqrt(rng.chisquare(4, rows)),
    "v": lambda rng, rows: [x := rng.normal(size=rows), np.abs(x) + rng.normal(size=rows)],
}


@pytest.mark.parametrize("kind", NULLS)
def test_gaussian_pairs_are_seldom_rejected(kind, rng):
    assert sum(ct.shape_test(*NULLS[kind](rng)).pvalue <= 0.05 for _ in range(60)) <= 7


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_is_named(shape, rng):
    assert sum(ct.shape_test(*SHAPES[shape](rng, 400)).pattern == shape for _ in range(20)) >= 17


def test_tails_match_their_closed_forms(rng):
    result = ct.shape_test(*clayton(rng, 20_000))
    lower, upper = 1 / (2 / 0.1 - 1) / 0.1, (1 / (2 / 0.9 - 1) - 0.8) / 0.1
    np.testing.assert_allclose(result.tails.coefficient, [lower, upper], atol=0.03)
    rho = result.correlation
    joint = multivariate_normal(cov=[[1, rho], [rho, 1]]).cdf([norm.ppf(0.1)] * 2)
    assert result.tails.gaussian.tolist() == pytest.approx([joint / 0.1] * 2, abs=1e-3)


def test_the_intervals_cover(rng):
    tails = [ct.shape_test(*clayton(rng, 500)).tails.loc["lower"] for _ in range(60)]
    assert sum(one.low <= 1 / 1.9 <= one.high for one in tails) >= 53


def test_the_table_gives_the_same_test(rng):
    X = np.vstack([clayton(rng, 600) * [[1], [-1]], gaussian(rng, 0.6, 600, 4)])
    table, alone = ct.pair_table(X, beyond="gaussian"), ct.shape_test(X[0], X[1])
    (row,) = table[table.pattern != "none"].itertuples()
    assert (row.x, row.y, row.pattern) == (0, 1, "lower_tail")
    assert row.pvalue == pytest.approx(alone.pvalue)
    assert [row.lower_tail, row.upper_tail] == pytest.approx(alone.tails.coefficient.tolist())


def test_tails_are_pooled_within_and_between_clusters(rng):
    lows = -rng.exponential(size=(6, 2000)) / rng.gamma(1, size=2000)
    tails = ct.CopulaClustering(2).fit(np.vstack([lows, gaussian(rng, 0.5, 2000, 5)])).tails()
    assert (tails.pvalue < 0.01).tolist() == [True, False, False]
    for row, truth in zip(tails.itertuples(), (1 / 1.9, 0.1, 0.324), strict=True):
        assert row.lower_low - 0.01 < truth < row.lower_high + 0.01
    assert tails.gaussian[1, 1] == pytest.approx(0.324, abs=0.02)
