import pickle

import naive
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated import sample_family

import copula_transport as ct

FLAT, DIAGONAL = np.ones((10, 10)), np.eye(10)


def with_zeros(rng, shape, share):
    return rng.normal(size=shape) * (rng.random(shape) >= share)


def textbook(x, y, targets, forget=(FLAT,), ground="cityblock"):
    mass = naive.copula([x, y], 10)
    away, toward = (min(naive.emd(mass, end, ground) for end in ends) for ends in (forget, targets))
    return away / (away + toward)


@pytest.mark.parametrize("ground", ["cityblock", "euclidean", "sqeuclidean"])
@pytest.mark.parametrize("tau", [-0.7, 0.0, 0.4])
def test_without_ties_it_is_the_textbook_formula(tau, ground):
    x, y = sample_family("frank", 300, tau=tau)
    result = ct.tdc(x, y, ground=ground)
    expected = textbook(x, y, [DIAGONAL, DIAGONAL[::-1]], ground=ground)
    assert result.value == pytest.approx(expected, abs=1e-9)
    assert result.value == result.forget_cost / (result.forget_cost + result.target_cost)


@pytest.mark.parametrize("bins", [3, 10])
def test_a_matrix_equals_the_naive_oracle(rng, bins):
    X = rng.normal(size=(4, 4)) @ rng.standard_t(3, size=(4, 150))
    expected = [[naive.tdc(x, y, bins) for y in X] for x in X]
    np.testing.assert_allclose(ct.tdc_matrix(X, bins=bins).value, expected, atol=1e-9)


def test_other_targets_and_a_forget_set_follow_the_formula():
    x, y = sample_family("clayton", 400, tau=0.5)
    targets, forget = ["v", "lower_tail", "countermonotone"], ["independence", "gaussian"]
    masses = [[ct.target_copula(name).mass for name in names] for names in (targets, forget)]
    result = ct.tdc(x, y, targets=targets, forget=forget)
    assert result.value == pytest.approx(textbook(x, y, *masses), abs=1e-9)
    assert result.value < ct.tdc(x, y, targets=targets).value


@given(st.integers(0, 10**6), st.integers(20, 150), st.floats(0, 0.8), st.floats(-3, 3))
def test_with_ties_the_shortcuts_equal_full_solves(seed, rows, zeros, slope):
    rng = np.random.default_rng(seed)
    x = with_zeros(rng, rows, zeros)
    y = np.round(slope * x + with_zeros(rng, rows, zeros), 1)
    x[:2] = y[:2] = 5, 6
    mass = naive.copula([x, y], 7)
    flat = np.ones((7, 7))
    ends = [naive.copula([np.sort(x), np.sort(y)[::way]], 7) for way in (1, -1)]
    heights = np.array([naive.emd(flat, end) for end in ends])
    costs = np.array([naive.emd(mass, end) for end in ends]) + heights.max() - heights
    result = ct.tdc(x, y, bins=7, transform="none")
    assert result.target_cost == pytest.approx(costs.min(), abs=1e-9)
    assert result.forget_cost == pytest.approx(naive.emd(flat, mass), abs=1e-9)


@given(st.integers(0, 10**6), st.integers(5, 300), st.integers(2, 16), st.floats(0, 0.99))
def test_a_series_scores_one_against_itself_and_its_negative(seed, rows, bins, zeros):
    x = with_zeros(np.random.default_rng(seed), rows, zeros)
    x[:2] = 1, 2
    assert ct.tdc(x, x, bins=bins).signed == 1
    assert ct.tdc(x, -x, bins=bins).signed == -1


@pytest.mark.parametrize("zeros", [0, 0.5])
def test_101_rows_on_8_bins(rng, zeros):
    x = with_zeros(rng, 101, zeros)
    for y, target in [(x, "comonotone"), (-x, "countermonotone")]:
        result = ct.tdc(x, y, bins=8)
        assert (result.value, result.calibrated, result.target) == (1, 1, target)


@given(st.integers(0, 10**6), st.floats(0, 0.8))
def test_swaps_shuffles_and_increasing_maps_change_nothing(seed, zeros):
    rng = np.random.default_rng(seed)
    x, y = with_zeros(rng, (2, 203), zeros)
    order = rng.permutation(203)
    value = ct.tdc(x, y).value
    assert ct.tdc(y, x).value == ct.tdc(np.exp(x), y**3).value == value
    assert ct.tdc(x[order], y[order]).value == pytest.approx(value, abs=1e-12)


@pytest.mark.parametrize("zeros", [0.6, 0.7, 0.8])
def test_shared_zeros_are_not_dependence(rng, zeros):
    assert max(ct.tdc(*with_zeros(rng, (2, 900), zeros)).value for _ in range(20)) < 0.12


@pytest.mark.parametrize("targets", [("comonotone", "countermonotone"), "countermonotone", "v"])
@pytest.mark.parametrize("share", [0.02, 0.5, 0.98])
def test_independent_events_are_not_on_a_target(rng, share, targets):
    pairs = rng.random((30, 2, 500)) < share
    values = [ct.tdc(x, y, targets=targets).value for x, y in pairs]
    assert np.mean(values) < (0.2 if targets == "v" else 0.08)
    assert max(values) < 0.6


@pytest.mark.parametrize(
    "function", [lambda x: (x - 0.3) ** 2, lambda x: np.sin(9 * x), lambda x: np.floor(3 * x) % 2]
)
def test_noise_free_data_lie_on_their_function(rng, function):
    x = (np.arange(1003) + 0.5) / 1003
    assert ct.tdc(x, function(x), targets=function).value > 0.99
    x = rng.random(5000)
    result = ct.tdc(x, function(x), targets={"line": "comonotone", "curve": function})
    assert result.value > 0.9
    assert result.target == "curve"


def test_other_targets_get_the_ties_too():
    u = (np.arange(1000) + 0.5) / 1000
    x, y = np.floor(5 * u), np.maximum(np.abs(u - 0.5), 0.3)
    assert ct.tdc(x, y, targets="v", transform="none").value == pytest.approx(1, abs=1e-9)
    assert textbook(x, y, [ct.target_copula("v").mass]) < 0.8


def test_the_type_and_scale_of_a_target_do_not_matter(rng):
    counts = np.round(ct.empirical_copula(sample_family("gumbel", 700)).mass * 700)
    x, y = sample_family("gaussian", 333, rng=rng)
    forms = [counts.astype(int), counts / 700, (counts / 700).astype(np.float32)]
    assert np.ptp([ct.tdc(x, y, targets=[form]).value for form in forms]) < 1e-6


@pytest.mark.parametrize("transform", ["none", "diff"])
@pytest.mark.parametrize("dtype", [np.int16, np.uint8])
def test_small_integers_equal_their_float_copies(rng, dtype, transform):
    pair = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (2, 300), dtype, endpoint=True)
    integers, floats = (ct.tdc(*data, transform=transform) for data in (pair, pair.astype(float)))
    assert integers.value == floats.value


def test_huge_integers_keep_their_order(rng):
    x = rng.permutation(100)
    assert ct.tdc(2**60 + x, x).value == 1


def test_gaps_leave_the_shared_rows(rng):
    x, y = sample_family("gaussian", 100)
    expected = ct.tdc(*np.delete([x, y], [3, 7], axis=1)).value
    x[3] = y[7] = np.nan
    result = ct.tdc(x, y)
    assert (result.value, result.n_rows) == (expected, 98)
    padded = np.pad([x, y], ((0, 0), (0, 9)), constant_values=np.nan)
    assert ct.tdc(*padded).value == expected


@pytest.mark.parametrize("transform", ["none", "diff", "log", "auto"])
def test_holidays_in_one_series_invent_no_change(rng, transform):
    prices = np.exp(rng.normal(0, 0.01, 300).cumsum())
    a = pd.Series(prices, pd.bdate_range("2020-01-01", periods=300))
    b = a.drop(a.index[20:260:30])[::-1]
    result = ct.tdc(a, b, transform=transform)
    assert (result.value, result.n_rows) == (1, 292 - (transform != "none"))


def test_holidays_filled_forward_are_not_dependence(rng):
    steps = rng.normal(size=(2, 1000))
    steps[:, ::5] = 0
    result = ct.tdc(*steps.cumsum(axis=1), transform="diff")
    assert result.n_rows == 800
    assert abs(result.calibrated) < 0.04
    assert "holidays" in repr(result)


def test_channels_are_matched_by_name_and_averaged(rng):
    x = pd.DataFrame(rng.normal(size=(200, 3)), columns=list("abc"))
    y = pd.DataFrame({"c": rng.normal(size=200), "a": x.a, "b": -x.b})
    y.loc[5, "c"] = np.nan
    result, alone = ct.tdc(x, y), ct.tdc(x.c, y.c)
    detail = result.per_channel
    assert detail.value.to_dict() == {"a": 1, "b": 1, "c": alone.value}
    assert detail.target.tolist() == ["comonotone", "countermonotone", alone.target]
    assert (detail.n_rows.tolist(), result.n_rows) == ([200, 200, 199], 199)
    assert result.value == pytest.approx((2 + alone.value) / 3)
    assert result.signed == pytest.approx(alone.signed / 3)


def test_independent_curves_score_low(rng):
    x, y = rng.normal(size=(2, 1, 900)) + 0.2 * rng.normal(size=(2, 7, 900))
    assert ct.tdc(x, y).value < 0.15
    assert ct.tdc(x, x).value == 1


def test_sinkhorn_is_close_to_the_exact_value():
    x, y = sample_family("gaussian", 200)
    assert ct.tdc(x, y, method="sinkhorn").value == pytest.approx(ct.tdc(x, y).value, abs=0.03)


def test_a_million_rows():
    x, y = sample_family("gaussian", 1_000_000, tau=2 / np.pi * np.arcsin(0.6))
    mass = ct.family_copula("gaussian", tau=2 / np.pi * np.arcsin(0.6)).mass
    away, toward = naive.emd(mass, FLAT), naive.emd(mass, DIAGONAL)
    assert ct.tdc(x, y).value == pytest.approx(away / (away + toward), abs=0.003)


def test_a_result_prints_and_pickles():
    result = ct.tdc(*sample_family("gaussian", 200))
    assert repr(result).startswith(f"TDC {result.value:.3f}, nearest target 'comonotone' (200 rows")
    assert pickle.loads(pickle.dumps(result)).calibrated == result.calibrated


RAMP = np.arange(20.0)
EARLY, LATE = np.where(RAMP < 12, RAMP, np.nan), np.where(RAMP > 8, RAMP, np.nan)


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        (RAMP, np.ones(20), {}, "'y' is constant"),
        (EARLY, LATE, {}, "'x' and 'y' share 3 rows"),
        (
            EARLY,
            np.maximum(RAMP, 15),
            {"transform": "none"},
            "share 12 rows, on which one of them is constant",
        ),
        ([RAMP, EARLY], [RAMP, LATE], {}, "share 3 rows in channel '1'"),
        (RAMP, RAMP**2, {"transform": "diff"}, "constant"),
        (RAMP, RAMP[1:], {}, "20 and 19 rows"),
        (RAMP, np.r_[RAMP[1:], np.inf], {}, "'y', row 19"),
        (RAMP, RAMP + 1, {"transform": "log"}, "'x', row 0"),
        (np.ones((500, 3)), np.ones((500, 3)), {}, "transposed"),
        (RAMP, RAMP, {"bins": 10**4}, "limit"),
        (RAMP, RAMP, {"forget": "comonotone"}, "same copula"),
        (RAMP, RAMP, {"targets": "v", "bins": 2}, "more bins"),
        (RAMP, RAMP, {"reference": "uniform"}, "channels='stacked'"),
    ],
)
def test_bad_input_is_named(x, y, options, message):
    with pytest.raises(ct.InputError, match=message):
        ct.tdc(x, y, **options)
