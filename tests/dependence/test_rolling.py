import numpy as np
import pandas as pd
import pytest

import copula_transport as ct
from copula_transport.dependence import _rolling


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
    prices.iloc[-1, 0] = -1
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
