import numpy as np
import pandas as pd
import pytest

import copula_transport as ct
from copula_transport.temporal import _rolling


@pytest.fixture
def prices(rng):
    moves = rng.normal(size=(401, 3)) + rng.normal(size=(401, 1))
    dates = pd.bdate_range("2020-01-01", periods=401)
    return pd.DataFrame(100 * np.exp(0.01 * moves.cumsum(axis=0)), dates, list("abc"))


def test_each_window_is_the_tdc_of_its_own_changes(prices):
    prices.iloc[[30, 31, 170], 1] = np.nan
    rolling = ct.rolling_tdc(prices, window=100, step=60, transform="auto")
    assert list(rolling.value.index) == list(prices.index[100::60])
    assert list(rolling.value.columns) == [("a", "b"), ("a", "c"), ("b", "c")]
    for end, row in rolling.value.iterrows():
        own = prices.loc[:end].tail(101)
        for (x, y), value in row.items():
            expected = ct.tdc(own[x].dropna(), own[y].dropna(), transform="log")
            assert value == pytest.approx(expected.value)
            assert rolling.n_rows.loc[end, (x, y)] == expected.n_rows


def test_the_kind_of_change_is_decided_once(prices):
    prices.iloc[-1] = -1
    rolling = ct.rolling_tdc(prices, window=100, transform="auto")
    assert rolling.value.equals(ct.rolling_tdc(prices, window=100, transform="diff").value)


def test_a_pair_changes_sign_and_target(rng):
    x = rng.normal(size=200)
    rolling = ct.rolling_tdc(x, np.where(np.arange(200) < 100, x, -x), window=100)
    table = rolling.to_frame()
    assert table["end"].tolist() == [99, 199]
    assert table["signed"].tolist() == pytest.approx([1, -1])
    assert table["target"].tolist() == ["comonotone", "countermonotone"]


def test_an_absent_series_gives_no_number_and_a_note(prices):
    prices.iloc[:200, 2] = np.nan
    rolling = ct.rolling_tdc(prices, window="6M", transform="log")
    assert rolling.value.iloc[0].isna().tolist() == [False, True, True]
    assert rolling.mean.iloc[0] == rolling.value.iloc[0, 0]
    assert "2 values are missing" in repr(rolling)


def test_the_channels_of_a_lone_series_are_compared(prices):
    lone, table = (ct.rolling_tdc(X, window=100).value for X in ({"curve": prices}, prices))
    assert lone.equals(table)


def test_refusals(prices, monkeypatch):
    with pytest.raises(ct.InputError, match="two series"):
        ct.rolling_tdc(prices[["a"]], window=50)
    with pytest.raises(ct.InputError, match="window of 500"):
        ct.rolling_tdc(prices, window=500)
    monkeypatch.setattr(_rolling, "MAX_VALUES", 100)
    with pytest.raises(ct.LimitError, match="longer step"):
        ct.rolling_tdc(prices, window=50, step=1)


def test_the_lone_move_of_a_stale_quote_is_not_perfect_dependence(rng):
    x, stale = rng.normal(size=120), np.zeros(120)
    stale[x[:60].argmax()] = 1
    stale[60:66] = np.arange(1, 7)
    assert ct.tdc(x[:60], stale[:60], transform="none").value == 1
    rolling = ct.rolling_tdc(x, stale, window=60, transform="none")
    assert rolling.value["x", "y"].isna().tolist() == [True, False]
    assert "nearly" in rolling.notes[-1]


def test_only_windows_without_a_row_count_as_left_out(prices):
    options = {"window": "20D", "step": "1D"}
    assert not any("in gaps" in note for note in ct.rolling_tdc(prices, **options).notes)
    closed = prices.drop(prices.loc["2020-06-01":"2020-06-26"].index)  # 30 days with weekends.
    assert "Left out 11 windows in gaps." in ct.rolling_tdc(closed, **options).notes
    assert "Left out 33 windows in gaps." in ct.as_panel(closed).windows("20D", step="1D").notes


def test_long_overlapping_windows_are_never_copied_all_at_once(rng, monkeypatch):
    monkeypatch.setattr("copula_transport.data._collection.MAX_CELLS", 10_000)
    assert len(ct.rolling_tdc(*rng.normal(size=(2, 600)), window=300, step=1).value) == 301
