"""Dependence that remains once factors, the market or all other series are held fixed."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import copula_transport as ct
from copula_transport.cli._main import main

EXPOSURES = {
    "linear": lambda z, e: z + e,
    "hinge": lambda z, e: 2 * np.maximum(z, 0) + e,
    "square": lambda z, e: z**2 + e,
    "spread": lambda z, e: z + (0.3 + np.abs(z)) * e,
    "rounded": lambda z, e: np.round(2 * (z + e)),
}


def found(table):
    return {tuple(sorted(pair)) for pair in table[table.pvalue_adjusted <= 0.05].iloc[:, :2].values}


def dated(values, names=None):
    return pd.DataFrame(values.T, pd.bdate_range("2020-01-01", periods=values.shape[1]), names)


def chain(rng, n, rows):
    return lfilter([0.8], [1, -0.6], rng.normal(size=(n, rows)), axis=0)


@pytest.mark.parametrize("kind", EXPOSURES)
def test_only_the_planted_pair_outlives_the_factor(kind, rng):
    z, noise = rng.normal(size=1000), rng.normal(size=(20, 1000))
    noise[1] = 0.3 * noise[0] + 0.954 * noise[1]
    table = ct.pair_table(EXPOSURES[kind](z, noise), given=z, bins=4)
    assert table.loc[0, ["x", "y", "pattern"]].tolist() == [0, 1, "together"]
    assert (table.pvalue[1:] <= 0.05).mean() < 0.1


def test_every_function_takes_a_factor(rng):
    z, a, b = rng.normal(size=(3, 800))
    x, y = z**2 + a, z**2 + b
    for test in (ct.tdc_test, ct.independence_test, ct.lead_lag, ct.shape_test):
        assert test(x, y).pvalue < 0.01 < test(x, y, given=z).pvalue
    assert ct.tdc(x, y, given=z).calibrated < 0.1 < ct.tdc(x, y).calibrated
    assert ct.rolling_tdc(x, y, window=800, given=z).mean.item() == ct.tdc(x, y, given=z).value
    matrix = ct.tdc_matrix({"x": x, "z": z, "y": y}, given="z")
    assert list(matrix.value) == ["x", "y"]
    assert matrix.value.loc["x", "y"] == ct.tdc(x, y, given=z).value


def test_increasing_maps_and_the_order_of_the_rows_change_nothing(rng):
    z, a, b = rng.normal(size=(3, 400))
    table = dated(np.array([z + a, z + a + b, z]), list("xyz"))
    value, back = ct.tdc(z + a, z + a + b, given=z).value, table[::-1]
    assert ct.tdc(np.exp(table.x), table.y, given=table.z**3).value == value
    assert ct.tdc(back.x, back.y, given=back.z.to_numpy()).value == value
    assert ct.tdc(back.x.to_numpy(), back.y.to_numpy(), given=back.z).value == value


def test_prices_are_joined_with_the_factor_before_their_changes(rng):
    z, noise = rng.normal(size=1500), rng.normal(size=(8, 1500))
    prices, index = dated((3 * z + noise).cumsum(axis=1)), dated(z.cumsum()[None])[0]
    table = ct.pair_table(prices[rng.random(1500) > 0.2], given=index[rng.random(1500) > 0.2])
    assert table.calibrated.max() < 0.1


def test_two_factors_are_both_held(rng):
    u, v, a, b = rng.normal(size=(4, 1000))
    x, y = u + np.abs(v) + a, u + np.abs(v) + b
    assert ct.tdc_test(x, y, given=u).pvalue < 0.01 < ct.tdc_test(x, y, given=[u, v]).pvalue


@pytest.mark.parametrize("n", [6, 10, 80])
def test_one_factor_leaves_nothing(n, rng):
    X = rng.uniform(0.5, 1.5, (n, 1)) * rng.normal(size=2000) + rng.normal(size=(n, 2000))
    table = ct.pair_table(X, given="market", bins=2, alpha=0.01)
    assert (table.pattern == "none").all()
    assert abs(table.spearman.mean()) < 0.01


@pytest.mark.parametrize(("n", "rows", "gaps"), [(15, 1000, 0), (15, 1000, 0.15), (120, 300, 0)])
def test_a_chain_gives_back_its_links(n, rows, gaps, rng):
    X = chain(rng, n, rows)
    X[rng.random(X.shape) < gaps] = np.nan
    table, links = ct.pair_table(X, given="others", bins=4), {(i, i + 1) for i in range(n - 1)}
    assert links <= found(table)
    assert len(found(table) - links) <= 2 + n // 15
    assert (table.pattern[: n // 2] == "together").all()


def test_direct_links_match_partial_correlations(rng):
    X = chain(rng, 6, 3000)
    table, precision = ct.pair_table(X, given="others"), np.linalg.inv(np.cov(X))
    partial = -precision / np.sqrt(np.outer(*[precision.diagonal()] * 2))
    expected = 6 / np.pi * np.arcsin(partial[table.x, table.y] / 2)
    np.testing.assert_allclose(table.spearman, expected, atol=0.02)
    values = ct.tdc_matrix(X, given="others").value.to_numpy()
    np.testing.assert_array_equal(values[table.y, table.x], table.tdc)


@pytest.mark.parametrize("as_data", [False, True])
def test_a_model_keeps_its_factor(as_data, rng, tmp_path):
    z, groups = rng.normal(size=600), rng.normal(size=(2, 600)).repeat(4, axis=0)
    loads = np.tile([3, -3], 4)[:, None]
    table = dated(np.vstack([loads * z + groups + rng.normal(size=(8, 600)), z]), [*"abcdefghz"])
    X, given = (table.iloc[:, :8], table.z) if as_data else (table, "z")
    model = ct.CopulaClustering(2, given=given).fit(X)
    assert len({*model.labels_[:4]}) == len({*model.labels_[4:]}) == 1
    model.save(tmp_path / "model.npz")
    placed = ct.load_model(tmp_path / "model.npz").assign(table.iloc[:, :8])
    assert placed.cluster.tolist() == model.labels_.tolist()
    assert placed.distance.max() < 1e-6


def test_a_louder_factor_is_no_regime_once_it_is_held(rng):
    z = rng.normal(size=2400) * np.repeat([0.5, 2, 0.5], 800)
    X = z + rng.normal(size=(3, 2400))
    assert ct.regimes(X).n_regimes > 1
    assert ct.regimes(X, given=z).n_regimes == 1


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda X: ct.pair_table(X, given="VIX"), "given names 'VIX'"),
        (lambda X: ct.pair_table(X, given=np.arange(50.0)), "have 50 rows and the series 100"),
        (lambda X: ct.pair_table(X, given=X[0].shift(400, "D")), "share no date"),
        (lambda X: ct.pair_table(X, given=np.ones(100)), "constant"),
        (lambda X: ct.tdc(X[0], X[1], given="market"), "at least 3 series"),
        (lambda X: ct.CopulaClustering(given="others").fit(X), "serves pair_table"),
    ],
)
def test_a_factor_that_cannot_serve_is_refused(call, words, rng):
    with pytest.raises(ct.InputError, match=words):
        call(dated(rng.normal(size=(4, 100))))


def test_the_command_writes_links_and_reads_factors(rng, tmp_path):
    table = dated(chain(rng, 5, 600), list("abcde"))
    table.to_csv(tmp_path / "x.csv")
    table[["c"]].to_csv(tmp_path / "c.csv")
    out, command = tmp_path / "out", ["pairs", str(tmp_path / "x.csv"), "--quiet", "--out"]
    assert main([*command, str(out), "--given", "others"]) == 0
    assert found(pd.read_csv(out / "links.csv")) >= set(zip("abcd", "bcde", strict=True))
    assert main([*command, str(out), "--given", str(tmp_path / "c.csv"), "--exclude", "c"]) == 0
    assert found(pd.read_csv(out / "pairs.csv")) == {("a", "b"), ("d", "e")}
    assert not (out / "links.csv").exists()


def one_factor_prices(rng, n=10):
    z = rng.normal(size=1000)
    return dated((2 * z + rng.normal(size=(n, 1000))).cumsum(axis=1)), dated(z.cumsum()[None])[0]


@pytest.mark.parametrize("options", [{"given": "market"}, {"beyond": "gaussian"}])
def test_gaps_in_prices_make_no_finding(options, rng):
    prices = one_factor_prices(rng)[0]
    assert len(found(ct.pair_table(prices.mask(rng.random(prices.shape) < 0.1), **options))) <= 1


def test_holidays_that_were_filled_forward_make_no_finding(rng):
    (prices, index), closed = one_factor_prices(rng), rng.random(1000) < 0.035
    assert len(found(ct.pair_table(prices, given=index.mask(closed).ffill()))) <= 1
    prices.loc[closed, :4] = np.nan
    assert len(found(ct.pair_table(prices.ffill(), given=index))) <= 1


@pytest.mark.parametrize("given", ["market", "others", 0])
def test_constant_series_stay_without_a_value(given, rng):
    table = ct.pair_table(one_factor_prices(rng, 5)[0].assign(c=5.0, d=7.0), given=given)
    assert table.tdc.isna().tolist() == table.y.isin(["c", "d"]).tolist()
