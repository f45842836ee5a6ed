import numpy as np
import pandas as pd
import pytest

import copula_transport as ct

DATES = pd.bdate_range("2020-01-01", periods=800)
SPLIT = DATES[400]


@pytest.fixture
def prices(rng):
    """Three groups of four; at the split, a0 joins group c."""
    factors = dict(zip("abc", rng.normal(size=(3, 800)), strict=True))
    moves = pd.DataFrame({f"{g}{i}": factors[g] for g in factors for i in range(4)}, DATES)
    moves.loc[SPLIT:, "a0"] = moves.loc[SPLIT:, "c0"]
    return 100 * np.exp(0.01 * (moves + 0.5 * rng.normal(size=moves.shape)).cumsum())


def test_the_series_that_moved_is_the_only_one_named(prices):
    found = ct.compare_periods(prices, SPLIT)
    assert found.moved == ["a0"]
    assert found.members.loc["a0", "after"] == found.members.loc["c1", "before"]
    assert np.trace(found.flows) == 11
    assert (found.before.transform_, found.after.transform_, found.split) == ("log", "log", SPLIT)
    assert "1 of 12 series changed cluster" in repr(found)


def test_arrays_split_at_a_row(prices):
    assert ct.compare_periods(prices.to_numpy().T, 400, n_clusters=3).moved == [0]


def test_a_series_of_one_period_is_left_out_by_name(prices):
    prices.loc[:SPLIT, "b1"] = np.nan
    found = ct.compare_periods(prices, SPLIT, n_clusters=3)
    assert found.left_out == {"b1": "before the split, it is empty"}
    assert found.moved == ["a0"]


@pytest.mark.parametrize("split", ["2019-01-01", "2030-01-01", "soon"])
def test_a_split_outside_the_data_is_refused(prices, split):
    with pytest.raises(ct.InputError, match=split):
        ct.compare_periods(prices, split)
