import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

import copula_transport as ct
from copula_transport.inference import _significance

both = pytest.mark.parametrize("test", [ct.tdc_test, ct.independence_test])


def autoregressive(rng, phi, *shape):
    return signal.lfilter([1], [1, -phi], rng.normal(size=shape))


def clustered(rng, *shape):
    return np.exp(0.25 * autoregressive(rng, 0.95, *shape)) * rng.normal(size=shape)


@both
@pytest.mark.parametrize("null", ["auto", "iid", "shift"])
@pytest.mark.parametrize("rows", [30, 100, 500])
@pytest.mark.parametrize("phi", [0, 0.9, 1])
def test_a_series_against_itself_gets_the_least_p_value(test, null, rows, phi, rng):
    x = autoregressive(rng, phi, rows)
    result = test(x, x, null=null, n_resamples=99)
    if (test, result.null) == (ct.tdc_test, "shift"):  # It uses every shift, and a tail beyond.
        assert 0 < result.pvalue <= 1 / result.n_rows == 1 / (result.n_resamples + 1)
    else:
        assert (result.pvalue, result.n_resamples) == (0.01, 99)


@both
def test_a_regular_grid_is_shuffled_not_differenced(test):
    x = np.linspace(0, 1, 200)
    result = test(x, x, n_resamples=99)
    assert (result.pvalue, result.null, result.transform) == (0.01, "iid", "none")


@both
def test_shifts_that_tie_count_against_a_periodic_pair(test):
    x = np.tile([0.0, 1, 3, 7, 2], 40)
    assert test(x, x, null="shift").pvalue >= 1 / 5


@both
def test_one_coincidence_of_single_events_has_its_exact_chance(test):
    x = np.eye(200)[17]
    assert test(x, x, null="shift").pvalue == 1 / 200


def test_two_valued_series_agree_with_fishers_exact_test(rng):
    x, y = rng.random((2, 60)) < 0.4
    y[:12] = x[:12]
    exact = stats.fisher_exact(pd.crosstab(x, y), alternative="greater").pvalue
    found = ct.tdc_test(x, y, targets="comonotone", null="iid", n_resamples=20_000).pvalue
    assert found == pytest.approx(exact, abs=4 * np.sqrt(exact / 20_000))


@both
@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, *shape: rng.normal(size=shape),
        lambda rng, *shape: autoregressive(rng, 0.9, *shape),
        lambda rng, *shape: autoregressive(rng, 1, *shape),
        lambda rng, *shape: rng.normal(size=shape) * (rng.random(shape) > 0.6),
        clustered,
    ],
    ids=["iid", "ar", "walk", "zeros", "clustered"],
)
def test_p_values_of_independent_series_are_uniform(test, draw, rng):
    pairs = enumerate(draw(rng, 100, 2, 300))
    pvalues = np.array([test(x, y, n_resamples=99, rng=seed).pvalue for seed, (x, y) in pairs])
    assert stats.kstest(pvalues - 0.005, "uniform").pvalue > 0.001
    assert (pvalues <= 0.05).sum() <= stats.binom.ppf(0.999, 100, 0.05)


def test_the_result_says_what_was_done(rng):
    noise = rng.normal(size=(2, 500))

    def done(pair, **options):
        result = ct.tdc_test(*pair, **options)
        return result.null, result.transform, result.n_rows, result.n_resamples

    assert done(noise) == ("iid", "none", 500, 1999)
    assert done(signal.lfilter([1], [1, -0.7], noise)) == ("shift", "none", 500, 499)
    assert done(noise.cumsum(axis=1)) == ("iid", "diff", 499, 1999)
    assert done(np.exp(noise.cumsum(axis=1))) == ("iid", "log", 499, 1999)
    assert done(noise.cumsum(axis=1), null="iid") == ("iid", "none", 500, 1999)
    assert done(noise.cumsum(axis=1), null="shift", transform="diff")[:3] == ("shift", "diff", 499)
    assert done(noise.cumsum(axis=1) + 4 * rng.normal(size=(2, 500)))[:2] == ("shift", "diff")


def test_a_name_a_function_a_sample_and_a_copula_aim_alike(rng):
    x, grid = rng.random(400), np.linspace(0, 1, 2000)
    y = np.abs(x - 0.5) + 0.4 * rng.normal(size=400)
    forms = [
        "v",
        lambda u: abs(u - 0.5),
        np.array([grid, (grid - 0.5) ** 2]),
        ct.target_copula("v"),
    ]
    scores = [ct.tdc_test(x, y, targets=form).statistic for form in forms]
    assert scores[0] > 4
    np.testing.assert_allclose(scores, scores[0], rtol=0.06)
    assert ct.tdc_test(x, y, targets="inverted_v").pvalue > 0.9
    assert ct.tdc_test(x, y, targets=ct.TARGETS).target == "v"


def test_a_fine_chessboard_can_be_aimed_at(rng):
    x, y = rng.random((2, 600))
    on_black = (np.floor(8 * x) + np.floor(8 * y)) % 2 == 0
    board = (np.indices((8, 8)).sum(axis=0) + 1) % 2
    assert ct.tdc_test(x[on_black], y[on_black], targets=board).statistic > 4


@pytest.mark.parametrize(
    "pattern",
    [
        np.negative,
        np.square,
        lambda x: np.sin(8 * np.pi * x),
        lambda x: np.resize([1, -1], 400) * x,
    ],
)
def test_no_hint_finds_patterns_either_way_round(pattern, rng):
    x = rng.uniform(-1, 1, 400)
    y = pattern(x) + 0.3 * rng.normal(size=400)
    forward, backward = ct.independence_test(x, y), ct.independence_test(y, x)
    assert forward.pvalue < 0.005
    assert forward.statistic == pytest.approx(backward.statistic)


@both
def test_increasing_maps_and_row_order_change_nothing(test, rng):
    x, y = rng.normal(size=(2, 2, 200)).round(1) * (rng.random((2, 2, 200)) > 0.8)
    order = rng.permutation(200)
    first = test(x, y, null="iid", n_resamples=199)
    second = test(np.exp(x[:, order]), y[:, order] ** 3, null="iid", n_resamples=199)
    assert first.pvalue == second.pvalue
    assert first.statistic == pytest.approx(second.statistic)


def test_opposite_signs_in_two_channels_do_not_cancel(rng):
    x = rng.normal(size=(2, 200))
    assert ct.tdc_test(x, x * [[1], [-1]] + rng.normal(size=(2, 200))).statistic > 6


def test_series_with_different_channels_are_joined_on_their_dates(rng):
    days = pd.date_range("2020-01-01", periods=300)
    x = pd.DataFrame(rng.normal(size=(300, 3)), days, ["a", "b", "c"])
    y = pd.DataFrame({"p": rng.normal(size=300), "q": x.c**2 + rng.normal(size=300)}, days)
    x.iloc[3, 1] = np.nan
    result = ct.independence_test(x, y.drop(days[7])[::-1], n_resamples=199)
    assert (result.pvalue, result.n_rows) == (0.005, 298)
    assert ct.independence_test(x[["a", "b"]], y.q, n_resamples=199).pvalue > 0.05


@both
def test_the_tie_free_null_is_computed_once(test, rng):
    _significance._shuffled.cache_clear()
    for x, y in rng.normal(size=(3, 2, 123)):
        test(x, y, null="iid")
    assert _significance._shuffled.cache_info()[:2] == (2, 1)


def test_one_seed_gives_one_result_in_any_process():
    code = (
        "import numpy as np, copula_transport as ct;"
        "x, y = np.random.default_rng(5).normal(size=(2, 200)); result = ct.tdc_test(x, y)"
    )
    before, scope = np.random.get_state()[1].copy(), {}  # noqa: NPY002
    exec(code, scope)
    assert (np.random.get_state()[1] == before).all()  # noqa: NPY002
    other = subprocess.check_output([sys.executable, "-c", f"{code}; print(result)"], text=True)
    assert other.strip() == str(scope["result"])
    assert ct.tdc_test(scope["x"], scope["y"], rng=np.random.default_rng(0)) == scope["result"]
    assert ct.tdc_test(scope["x"], scope["y"], rng=1).pvalue != scope["result"].pvalue


@both
@pytest.mark.parametrize("null", ["auto", "iid", "shift"])
def test_five_rows_are_enough_but_prove_little(test, null):
    assert 0.005 < test([1, 2, 3, 4, 5], [1, 3, 2, 4, 5], null=null).pvalue <= 1


@both
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"null": "block"}, "null must be one of"),
        ({"n_resamples": 0}, "n_resamples"),
        ({"n_resamples": 10**9}, "limits are"),
        ({"rng": "seed"}, "rng must be"),
        ({"transform": "log"}, "positive values"),
    ],
)
def test_bad_options_are_named(test, options, message, rng):
    with pytest.raises(ct.InputError, match=message):
        test(*rng.normal(size=(2, 50)), **options)


@both
def test_bad_data_are_named(test, rng):
    x = pd.Series(rng.normal(size=50))
    with pytest.raises(ct.InputError, match="'y' is constant"):
        test(x, np.ones(50))
    with pytest.raises(ct.InputError, match="share 3 rows"):
        test(x[:20], x[17:])
    with pytest.raises(ct.InputError, match="share 0 rows"):
        test(x[:20].cumsum(), x[20:].cumsum())
    with pytest.raises(ct.InputError, match="50 and 40 rows"):
        test(x.to_numpy(), x.to_numpy()[:40])


def test_independence_is_no_target(rng):
    with pytest.raises(ct.InputError, match="looks like independence"):
        ct.tdc_test(*rng.normal(size=(2, 50)), targets="independence")


def test_too_many_channel_pairs_are_refused(rng):
    with pytest.raises(ct.LimitError, match="products"):
        ct.independence_test(*rng.normal(size=(2, 200, 3000)))
