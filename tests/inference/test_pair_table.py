import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

import copula_transport as ct


@pytest.fixture
def returns(rng):
    frame = pd.DataFrame(rng.normal(size=(400, 4)), pd.bdate_range("2020", periods=400), [*"abcd"])
    return frame.assign(b=frame.b - frame.a)


def by_pair(table):
    return table.set_index(["x", "y"]).sort_index()


def test_each_row_agrees_with_the_pair_functions(returns):
    returns.iloc[[3, 50], 2] = returns.iloc[:100, 3] = np.nan
    table = ct.pair_table(returns)
    assert len(table) == 6 and table.calibrated.is_monotonic_decreasing
    for row in table.itertuples():
        x, y = returns[row.x], returns[row.y]
        found, shifted = ct.tdc(x, y), ct.tdc_test(x, y, null="shift")
        assert (row.tdc, row.calibrated) == pytest.approx((found.value, found.calibrated))
        assert (row.target, row.n_rows) == (found.target, found.n_rows)
        assert row.spearman == pytest.approx(x.corr(y, method="spearman"))
        assert row.pvalue < 1e-12 if (row.x, row.y) == ("a", "b") else row.pvalue == shifted.pvalue


def test_adjustment_is_benjamini_hochberg(returns):
    table = ct.pair_table(returns).sort_values("pvalue")
    stepped = np.minimum.accumulate((table.pvalue * 6 / np.arange(1, 7))[::-1])[::-1]
    np.testing.assert_allclose(table.pvalue_adjusted, stepped)
    strict = ct.pair_table(returns, fdr="by").pvalue_adjusted.min()
    assert strict / stepped.min() == pytest.approx(2.45)


def test_prices_become_changes_after_the_join(returns):
    prices = np.exp(returns.cumsum() / 100)
    prices["e"] = prices.a.drop(prices.index[10:400:50])
    table = ct.pair_table(prices)
    assert table.attrs["transform"] == "log" and "log changes" in table.attrs["notes"][0]
    assert by_pair(table).loc[("a", "e"), ["tdc", "n_rows"]].tolist() == [1, 391]


def test_pairs_that_cannot_be_scored_are_listed(returns):
    returns.iloc[200:, 2] = returns.iloc[:197, 3] = np.nan
    table = by_pair(ct.pair_table(returns.assign(flat=1.0)))
    assert "share 3 rows" in table.note["c", "d"] and "constant" in table.note["a", "flat"]
    assert table.pvalue.isna().equals(table.tdc.isna())
    assert table.pvalue_adjusted.count() == 5


def test_gaps_in_one_channel_are_noted(rng):
    X = rng.normal(size=(3, 2, 150))
    X[0, 0, :10] = X[1, 1, 10:25] = np.nan
    table = by_pair(ct.pair_table(X))
    assert "125 rows" in table.note[0, 1] and not table.note[0, 2]
    assert table.pvalue[0, 1] == ct.tdc_test(X[0], X[1], null="shift").pvalue


@pytest.mark.parametrize("columns", ["abcd", "dcba"])
def test_a_pair_is_listed_once_and_the_way_that_fits_its_pattern(returns, columns):
    table = ct.pair_table(
        returns.assign(b=returns.a**2).iloc[:, :: 1 if columns == "abcd" else -1], targets="v"
    )
    assert len(table) == 6
    assert table.loc[0, ["x", "y", "pattern"]].tolist() == ["a", "b", "v"]
    assert table.pvalue[0] < 1e-12


def test_workers_and_order_change_nothing(rng):
    X = pd.DataFrame(rng.normal(size=(2000, 40)))
    first = ct.pair_table(X, bins=4, n_jobs=1)
    pd.testing.assert_frame_equal(first, ct.pair_table(X, bins=4, n_jobs=2))
    backward = ct.pair_table(X.iloc[:, ::-1], bins=4).rename(columns={"x": "y", "y": "x"})
    np.testing.assert_allclose(by_pair(first).pvalue, by_pair(backward).pvalue, rtol=1e-9)


def test_walks_left_as_levels_are_still_tested_validly(rng):
    table = ct.pair_table(rng.normal(size=(40, 400)).cumsum(axis=1), transform="none", bins=4)
    assert table.note.str.contains("wander").mean() > 0.8
    assert (table.pvalue <= 0.05).mean() < 0.08


def test_small_p_values_are_rare_under_heavy_tails_and_clustered_volatility(rng):
    volatility = np.exp(signal.lfilter([0.2], [1, -0.98], rng.normal(size=(120, 500))))
    pvalues = ct.pair_table(volatility * rng.standard_t(3, (120, 500)), bins=2).pvalue
    for level in (1e-2, 1e-3, 1e-4, 1e-5):
        assert (pvalues <= level).sum() <= stats.poisson.ppf(0.999, level * len(pvalues))


@pytest.mark.parametrize("length", [1, 20])
def test_one_shared_burst_is_one_coincidence(length):
    x = np.zeros(1000)
    x[300 : 300 + length] = 1
    assert (
        1 / 1000
        <= ct.pair_table(np.array([x, x]), transform="none").pvalue[0]
        <= (2 * length + 2) / 1000
    )
    assert "nearly so" in ct.pair_table(np.array([x, x])).note[0]


def test_sizes_are_checked(rng):
    with pytest.raises(ct.InputError, match="at least 2 series"):
        ct.pair_table(rng.normal(size=(1, 50)))
    with pytest.raises(ct.LimitError, match="GB"):
        ct.pair_table(rng.normal(size=(6000, 100)))


def test_real_stocks_survive_adjustment_over_the_whole_index(real_data):
    table = ct.pair_table(pd.read_csv(real_data / "sp500_prices.csv").iloc[:, :20])
    assert (table.pvalue < 0.05 / 101_926).mean() > 0.8
