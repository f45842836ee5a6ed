"""Under the defaults, independent series give no finding, and their dependent twins still do."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.stats import spearmanr

import copula_transport as ct


def dated(values, freq):
    return pd.DataFrame(values.T, pd.date_range("2020-01-01", periods=values.shape[1], freq=freq))


def rows(noise):
    return np.arange(noise.shape[1])


def persistent(noise, phi=0.9):
    return lfilter([1], [1, -phi], noise)[:, 100:]


# Each makes series of so many rows from noise, which may be correlated.
KINDS = {
    "weekends": (730, lambda e: dated(e + 1.2 * (rows(e) % 7 > 4), "D")),
    "hours": (1000, lambda e: dated(e + np.sin(2 * np.pi * rows(e) / 24), "h")),
    "months": (126, lambda e: dated(e + 0.9 * np.sin(2 * np.pi * rows(e) / 12), "MS")),
    "no whole period": (600, lambda e: e + 3 * np.sin(2 * np.pi * rows(e) / 17.3)),
    "weekly drift": (730, lambda e: (e + (rows(e) % 7 > 4)).cumsum(axis=1)),
    "running totals": (500, lambda e: np.round(20 + 4.5 * e).cumsum(axis=1)),
    "drift": (500, lambda e: 100 + (e + 1).cumsum(axis=1)),
    "burst": (600, lambda e: e * np.where(abs(rows(e) - 300) < 30, 6, 1)),
    "frozen": (1000, lambda e: (e * (rows(e) < 300)).cumsum(axis=1)),
    "twice integrated": (300, lambda e: e.cumsum(axis=1).cumsum(axis=1)),
    "yearly levels": (30, lambda e: dated(e.cumsum(axis=1), "YS")),
    "memory": (600, persistent),
}


def codes(result):
    return [note.code for note in result.notes]


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_planted_pair_is_found(kind, rng):
    length, make = KINDS[kind]
    noise = rng.normal(size=(24, length))
    noise[1] = 0.9 * noise[0] + 0.436 * noise[1]
    table = ct.pair_table(make(noise), bins=4)
    assert table.loc[0, ["x", "y"]].tolist() == [0, 1]
    assert table.pattern[0] == "together" if length > 100 else table.pvalue[0] < 0.01
    assert (table.pvalue[1:] <= 0.05).mean() < 0.09
    assert table.pattern[1:].isin(["together", "opposite"]).sum() <= 1
    assert abs(table.calibrated[1:].mean()) < 0.03


@pytest.mark.parametrize(
    ("kind", "words"),
    [("weekends", "7 days (the week)"), ("hours", "24 hours (the day)"), ("months", "12 months")],
)
def test_the_cycle_is_named(kind, words, rng):
    length, make = KINDS[kind]
    table = make(rng.normal(size=(2, length)))
    (note,) = ct.tdc_test(table[0], table[1]).notes
    assert (note.code, note.series) == ("cycle", ("x", "y"))
    assert words in note


def test_slow_volatility_on_working_days_is_no_cycle(rng):
    days = pd.date_range("2000-01-03", periods=4200)
    days = days[(days.dayofweek < 5) | ((days.dayofweek == 5) & (days.year < 2003))]
    moves = rng.normal(size=(len(days), 3)) * np.linspace(0.1, 3, len(days))[:, None] ** 2
    assert not ct.tdc_matrix(pd.DataFrame(moves, days)).notes


def test_a_cycle_with_no_noise_is_left_as_the_signal():
    angles = 2 * np.pi * np.arange(1200) / 24
    assert ct.tdc(np.sin(angles), np.sin(angles) ** 3).value == 1


def test_shared_volatility_is_called_so(rng):
    x, y = KINDS["burst"][1](rng.normal(size=(2, 600)))
    assert ct.independence_test(x, y, n_resamples=199).pattern == "shared volatility"
    assert ct.independence_test(x, x + y, n_resamples=199).pattern == "together"


@pytest.mark.parametrize("step", [3, 500, 997])
def test_a_quote_that_moves_once_has_no_value(step, rng):
    quotes = pd.DataFrame(100 + rng.normal(size=(1000, 3)).cumsum(axis=0), columns=list("abc"))
    quotes["once"] = 50.0 + (np.arange(1000) >= step)
    table = ct.pair_table(quotes)
    lone = table[table.y == "once"]
    assert lone.tdc.isna().all() and lone.pvalue.isna().all()
    assert lone.note.str.contains("nearly so").all()


def test_dead_quotes_are_missing_but_a_stuck_sensor_is_not(rng):
    X = rng.normal(size=(4, 2, 300))
    X[0, 0, 100:200] = 0.5
    assert ct.tdc_matrix(X).n_rows.loc[0, 1] == 201
    assert not ct.distance_matrix(X).attrs["notes"]


def test_each_column_takes_the_change_of_its_own_nature(rng):
    moves = rng.normal(size=(4, 600))
    moves[1:3] += moves[0]
    table = pd.DataFrame(
        {
            "price": np.exp(0.03 * moves[0].cumsum()),
            "other": np.exp(0.03 * moves[1].cumsum()),
            "return": moves[2],
            "negative": moves[3].cumsum() - 50,
        }
    )
    whole = ct.tdc_matrix(table).value
    assert whole.loc["price", "return"] == ct.tdc(moves[0, 1:], moves[2, 1:]).value
    assert whole.loc["price", "other"] == ct.tdc(table["price"], table["other"]).value
    pd.testing.assert_frame_equal(ct.tdc_matrix(table.iloc[:, ::-1]).value.iloc[::-1, ::-1], whole)


def test_a_pair_drops_its_own_holidays_whatever_the_other_columns_do(rng):
    moves = rng.normal(size=(3, 800))
    moves[:2, 10::20] = moves[:, 15::100] = 0
    prices = 500 + moves.cumsum(axis=1)
    alone = ct.tdc(prices[0], prices[1])
    together = ct.tdc_matrix(prices)
    assert (together.value.loc[0, 1], together.n_rows.loc[0, 1]) == (alone.value, 751)


def test_the_measure_and_the_test_agree_on_noisy_walks(rng):
    for x, y in rng.normal(size=(10, 2, 500)).cumsum(axis=2) + 5 * rng.normal(size=(10, 2, 500)):
        assert ct.tdc(x, y).notes == ct.tdc_test(x, y, n_resamples=19).notes != ()


def test_twice_integrated_series_have_no_change_point(rng):
    draws = rng.normal(size=(10, 3, 300)).cumsum(axis=2).cumsum(axis=2)
    assert sum(not ct.change_points(X).table.empty for X in draws) <= 2


@pytest.mark.parametrize("n", [12, 30])
def test_one_factor_with_unequal_loadings_is_one_cluster(n, rng):
    def k(sectors):
        market = rng.uniform(0.3, 2, (n, 1)) * rng.normal(size=1000)
        own = sectors * rng.normal(size=(2, 1000)).repeat(n // 2, axis=0)
        return ct.CopulaClustering().fit(market + own + rng.normal(size=(n, 1000))).n_clusters_

    assert sum(k(0) > 1 for _ in range(10)) <= 2
    assert all(k(1) > 1 for _ in range(5))


def test_a_steady_share_of_zeros_keeps_its_rows(rng):
    moves = rng.normal(size=(2, 200)) * (rng.random((2, 200)) > 0.3)
    assert "stale_quotes" not in codes(ct.change_points(moves))


def test_sorted_rows_keep_their_dependence(rng):
    x, noise = rng.normal(size=(2, 300))
    y, order = 0.4 * x + noise, x.argsort()
    result = ct.tdc_test(x[order], y[order])
    assert (codes(result), result.transform) == (["sorted"], "none")
    assert result.pvalue < 0.001
    assert ct.tdc(x[order], y[order]).value == ct.tdc(x, y).value


def test_a_pattern_is_named_only_on_its_own_evidence(rng):
    common, *own = rng.normal(size=(7, 500))
    table = ct.pair_table(0.9 * common + np.array(own), targets=("comonotone", "v", "lower_tail"))
    assert table.pattern.tolist() == ["together"] * 15
    assert ct.pair_table([common, np.abs(common) + 0.5 * own[0]]).pattern[0] == "other"


def test_a_forget_set_has_no_p_value_of_independence(rng):
    x, noise = rng.normal(size=(2, 300))
    options = {"targets": "lower_tail", "forget": ["independence", "gaussian"]}
    table = ct.pair_table([x, x + noise], **options)
    assert table.pvalue.isna().all() and table.tdc.notna().all()
    assert table.attrs["notes"][-1].code == "no_null"
    assert np.isnan(ct.lead_lag(x, x + noise, **options).pvalue)


def test_a_newcomer_with_few_rows_is_nobodys_nearest(rng):
    for _ in range(5):
        table = pd.DataFrame(rng.normal(size=(750, 1)) + rng.normal(size=(750, 37)))
        table.iloc[:-15, 36] = np.nan
        distances = ct.tdc_matrix(table).distance.to_numpy() + np.eye(37)
        assert 36 not in distances[:36].argmin(axis=1)


def test_words_on_tails_rest_on_a_test(rng):
    def summaries(X):
        return [one.summary for one in ct.CopulaClustering(2).fit(X).explain().clusters]

    gaussian = [
        summaries(rng.normal(size=(2, 250)).repeat(4, axis=0) + rng.normal(size=(8, 250)))
        for _ in range(15)
    ]
    assert sum("They share" in " ".join(each) for each in gaussian) <= 2
    clayton = -rng.exponential(size=(8, 500)) / rng.gamma(1, size=(2, 500)).repeat(4, axis=0)
    assert all("lows more than their highs" in text for text in summaries(clayton))


def test_a_forced_cut_of_noise_is_neither_stable_nor_explained(rng):
    scale = np.exp(2 * rng.integers(2, size=(16, 1, 4))).repeat(100, axis=2)
    model = ct.CopulaClustering(2, by="intra").fit(scale * rng.normal(size=(16, 2, 400)))
    assert "stable" not in set(model.stability(n_resamples=5).verdicts)
    model = ct.CopulaClustering(2, by="intra").fit(rng.normal(size=(30, 2, 200)))
    assert all(one.summary.startswith("No single") for one in model.explain().clusters)


def test_a_clusters_correlation_can_be_recomputed(rng):
    X = rng.normal(size=(2, 300)).repeat(30, axis=0) * rng.random((60, 1)) + rng.normal(
        size=(60, 300)
    )
    model, rho = ct.CopulaClustering(2).fit(X), spearmanr(X.T).statistic
    own, feature = model.labels_ == 0, model.explain().clusters[0].features[0]
    assert feature.inside == pytest.approx(rho[own][:, own][np.triu_indices(own.sum(), 1)].mean())
    assert feature.outside == pytest.approx(rho[own][:, ~own].mean())


def test_a_merger_is_no_set_of_moves(rng):
    factors = rng.normal(size=(3, 1000))
    factors[1, 500:] = factors[0, 500:]
    X = 2 * factors.repeat([5, 4, 3], axis=0) + rng.normal(size=(12, 1000))
    periods = ct.compare_periods(X, 500)
    assert (periods.moved, periods.mergers, periods.splits) == ([], {0: [0, 1]}, {})
    assert "clusters 0 and 1 merged into 0" in periods.summary()
    assert ct.compare_periods(X[:, ::-1], 500).splits == {0: [0, 2]}


def test_the_interval_covers_under_memory(rng):
    truth = ct.tdc(*np.linalg.cholesky([[1, 0.3], [0.3, 1]]) @ rng.normal(size=(2, 200_000))).value
    covered = []
    for a, b in rng.normal(size=(40, 2, 600)):
        x, y = persistent(np.array([a, 0.3 * a + 0.954 * b]))
        low, high = ct.tdc(x, y).confidence_interval(n_resamples=49)
        covered.append(low <= truth <= high)
    assert np.mean(covered) >= 0.9
