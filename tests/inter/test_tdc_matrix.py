import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import squareform

import copula_transport as ct
from copula_transport.inter import _scorer

FRAMES = ("value", "target", "distance", "calibrated", "n_rows")


@pytest.fixture
def prices(rng):
    """Rounded prices on three calendars, with one opposite mover."""
    steps = rng.normal(size=(300, 1)) * [1, 1, -1, 0, 1] + rng.normal(size=(300, 5))
    days = pd.bdate_range("2020-01-01", periods=300)
    table = pd.DataFrame(200 + steps.cumsum(axis=0), days, list("abcde")).round()
    table.iloc[:200, 3] = np.nan
    table.iloc[10::17, 4] = np.nan
    return table


def assert_same(first, second, fields=FRAMES):
    for field in fields:
        expected = getattr(first, field).loc[second.value.index, second.value.columns]
        pd.testing.assert_frame_equal(getattr(second, field), expected, check_exact=True)


@pytest.mark.parametrize("targets", [("comonotone", "countermonotone"), ("comonotone", "v")])
@pytest.mark.parametrize("transform", ["none", "diff"])
def test_each_entry_is_the_pair_form(prices, transform, targets):
    options = {"targets": targets, "transform": transform, "bins": 6}
    matrix = ct.tdc_matrix(prices, **options)
    for a, b in itertools.product(prices, repeat=2):
        pair = ct.tdc(prices[a], prices[b], **options)
        for field in ("value", "target", "n_rows", "calibrated"):
            assert getattr(matrix, field).loc[a, b] == getattr(pair, field)


def test_pairs_are_joined_before_their_changes_are_taken(prices):
    matrix = ct.tdc_matrix(prices, transform="diff")
    for a, b in itertools.combinations(prices, 2):
        steps = prices[[a, b]].dropna().diff().dropna()
        assert matrix.value.loc[a, b] == pytest.approx(ct.tdc(steps[a], steps[b]).value, abs=1e-12)
        assert matrix.n_rows.loc[a, b] == len(steps)


def test_other_series_and_their_order_change_nothing(prices):
    whole = ct.tdc_matrix(prices, transform="diff")
    assert_same(whole, ct.tdc_matrix(prices[["b", "a"]], transform="diff"))
    assert_same(whole, ct.tdc_matrix(prices[list("edcba")], transform="diff"))


def test_workers_change_nothing_and_the_global_generator_is_untouched(rng):
    data = rng.normal(size=(40, 2, 120))
    data[3, 1, 50] = data[30, :, :9] = np.nan
    before = np.random.get_bit_generator().state["state"]
    assert_same(ct.tdc_matrix(data, n_jobs=1), ct.tdc_matrix(data, n_jobs=2))
    np.testing.assert_equal(np.random.get_bit_generator().state["state"], before)


@pytest.mark.parametrize("targets", [("comonotone", "countermonotone"), ("v", "countermonotone")])
def test_two_collections_give_a_block_of_the_square_form(prices, targets):
    options = {"targets": targets, "transform": "diff", "bins": 6}
    block = ct.tdc_matrix(prices[["a", "e"]], prices[["d", "b", "c"]], **options)
    assert_same(ct.tdc_matrix(prices, **options), block)


def test_two_collections_match_channels_by_name(rng):
    x = pd.DataFrame(rng.normal(size=(50, 2)), columns=["p", "q"])
    assert ct.tdc_matrix({"x": x}, {"x": x[["q", "p"]]}).value.loc["x", "x"] == 1
    with pytest.raises(ct.InputError, match="lacks channel 'q'"):
        ct.tdc_matrix({"x": x}, {"y": x.rename(columns={"q": "r"})})


def test_the_distance_keeps_opposite_movers_apart(prices):
    signed, unsigned = (ct.tdc_matrix(prices, transform="diff", signed=s) for s in (True, False))
    sign = np.where(signed.target == "countermonotone", -1, 1)
    assert signed.target.loc["a", "c"] == "countermonotone"
    np.testing.assert_allclose(signed.distance, np.sqrt((1 - sign * signed.value) / 2))
    np.testing.assert_allclose(unsigned.distance, np.sqrt((1 - signed.value) / 2))


def test_asymmetric_targets_give_directed_values_and_a_symmetric_distance():
    x = np.arange(200.0)
    matrix = ct.tdc_matrix({"x": x, "bowl": (x - 99.5) ** 2}, targets="v")
    there, back = matrix.value.loc["x", "bowl"], matrix.value.loc["bowl", "x"]
    assert there == 1
    assert back < 0.6
    assert squareform(matrix.distance) == pytest.approx(np.sqrt((1 - (there + back) / 2) / 2))


def test_the_default_needs_one_solve_a_pair(rng, monkeypatch):
    solved, solve = [], _scorer.paired_emd
    monkeypatch.setattr(
        _scorer, "paired_emd", lambda a, b, **k: solved.append(a) or solve(a, b, **k)
    )
    data = rng.normal(size=(20, 1257)) * (rng.random((20, 1257)) > 0.03)
    ct.tdc_matrix(data, n_jobs=1)
    assert sum(map(len, solved)) == 20 * 21 // 2


def test_unusable_pairs_are_named_or_reported(prices):
    prices.iloc[203:, 0] = np.nan
    with pytest.raises(ct.InputError, match="'a' and 'd' share 3 rows"):
        ct.tdc_matrix(prices, transform="none")
    prices.iloc[:203, 1] = 7.0
    matrix = ct.tdc_matrix(prices, unusable="nan", transform="none")
    assert list(matrix.left_out) == [("a", "b"), ("a", "d")]
    assert "constant" in matrix.left_out["a", "b"]
    assert matrix.n_rows.loc["d", "a"] == 3
    for field in FRAMES[:4]:
        assert getattr(matrix, field).isna().sum(axis=None).sum() == 4
    assert "2 pairs have no value" in repr(matrix)


def test_a_series_whose_changes_are_constant_is_named(rng):
    with pytest.raises(ct.InputError, match="'ramp' has 19 rows, which are constant"):
        ct.tdc_matrix({"ramp": np.arange(20), "noise": rng.normal(size=20)}, transform="diff")


@pytest.mark.parametrize("transform", ["none", "diff"])
def test_series_that_never_meet(rng, transform):
    early, late = (pd.Series(rng.normal(size=20), np.arange(20) + start) for start in (0, 50))
    matrix = ct.tdc_matrix([early], [late], transform=transform, unusable="nan")
    assert "share 0 rows" in matrix.left_out[0, 0]
    assert matrix.calibrated.isna().all(axis=None)


def test_too_many_series_are_refused_with_a_size(rng):
    with pytest.raises(ct.LimitError, match="90,000 x 90,000 series needs about 648 GB"):
        ct.tdc_matrix(rng.normal(size=(90_000, 6)))


def test_us_banks_move_more_with_each_other_than_with_european_ones(real_data):
    values = ct.tdc_matrix(ct.read(real_data / "bank_cds.csv"), transform="log").value.to_numpy()
    assert min(values[:5, :5].min(), values[5:, 5:].min()) > values[:5, 5:].max() + 0.1
