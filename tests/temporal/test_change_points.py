from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.stats import kendalltau

import copula_transport as ct
from copula_transport.temporal._change_scan import MARGIN, _joint_cusums, _single_cusum

ROWS = np.arange(1000)
AFTER = ROWS >= 600


def gaussian(rng, correlation=0.5):
    common, own = rng.normal(size=1000), rng.normal(size=(3, 1000))
    return np.sqrt(correlation) * common + np.sqrt(1 - correlation) * own


def volatility(rng):
    return np.exp(lfilter([0.15], [1, -0.95], rng.normal(size=1000)))


def test_cusums_match_their_definition(rng):
    n, z = 12, rng.normal(size=(12, 4))
    order = rng.permutation(n)
    z[order[4:8]] += 2
    z -= z.mean(axis=0)
    inner = range(MARGIN, n - MARGIN + 1)

    def contrast(i, j):
        return z[order[i:j]].sum(axis=0) ** 2 / ((j - i) * (n - j + i))

    heights, cuts = _joint_cusums(z @ z.T, order[None])[:, 0]
    episodes = [contrast(i, j).sum() for i, j in combinations(inner, 2) if j - i >= MARGIN]
    assert heights[:2] == pytest.approx([max(contrast(0, i).sum() for i in inner), max(episodes)])
    assert cuts[0] == max(inner, key=lambda i: contrast(0, i).sum())
    penalty = np.log(n) * np.sqrt(np.mean((z @ z.T) ** 2))
    partitions = [(0, *cuts, n) for count in range(6) for cuts in combinations(inner, count)]
    gains = [
        sum((z[order[i:j]].sum(axis=0) ** 2).sum() / (j - i) for i, j in pairwise(edges))
        - penalty * (len(edges) - 2)
        for edges in partitions
        if min(np.diff(edges)) >= MARGIN
    ]
    assert heights[2] == pytest.approx(max(gains))
    single = _single_cusum(z, order[None])[0, 0, 0]
    assert single == pytest.approx(max(contrast(0, i).max() for i in inner))


def test_a_planted_change_is_dated_and_measured(rng):
    dates = pd.bdate_range("2015-01-01", periods=1000)
    prices = pd.DataFrame(gaussian(rng, 0.2 + 0.6 * AFTER).T.cumsum(axis=0), dates)
    found = ct.change_points(prices)
    (change,) = found.table.itertuples()
    assert abs(dates.get_loc(change.time) - 600) < 20
    assert (change.p_value, change.kind) == (0.001, "strength")
    spearman = 6 / np.pi * np.arcsin(np.array([0.2, 0.8]) / 2)
    assert [change.before, change.after] == pytest.approx(spearman, abs=0.06)
    assert "Took differences" in repr(found)


def test_a_change_of_shape_at_equal_kendalls_tau(rng):
    clayton = (1 + rng.exponential(size=(3, 1000)) / rng.gamma(0.5, size=1000)) ** -0.5
    x = np.where(AFTER, 1 - clayton, clayton)
    for rows in (AFTER, ~AFTER):
        assert kendalltau(*x[:2, rows]).statistic == pytest.approx(0.5, abs=0.05)
    (change,) = ct.change_points(x).table.itertuples()
    assert abs(change.time - 600) < 40
    assert change.kind == "shape"


def test_the_one_pair_that_changed_is_named(rng):
    x = rng.normal(size=(12, 1000))
    x[7] += x[2] * AFTER
    pairs = ct.change_points(x, top=2).pairs
    assert len(pairs) == 2
    assert pairs.loc[0, ["x", "y"]].tolist() == [2, 7]
    assert pairs["distance"][0] > 3 * pairs["distance"][1]


def test_changes_that_undo_each_other(rng):
    found = ct.change_points(gaussian(rng, 0.1 + 0.8 * (ROWS // 200 % 2)))
    assert found.times == pytest.approx([200, 400, 600, 800], abs=15)


def test_a_lone_channel_is_compared_with_its_past(rng):
    noise = rng.normal(size=1000)
    found = ct.change_points(np.where(AFTER, lfilter([1], [1, -0.7], noise), noise))
    assert found.times == pytest.approx([600], abs=40)


@pytest.mark.parametrize(
    "disturb",
    [
        pytest.param(lambda x, rng: lfilter([1], [1, -0.9], x), id="autocorrelation"),
        pytest.param(lambda x, rng: np.sin(ROWS / 10 + np.c_[:3]) + 0.3 * x, id="cycles"),
        pytest.param(lambda x, rng: x * volatility(rng), id="volatility"),
        pytest.param(lambda x, rng: (x * (1 + 4 * AFTER)).round(), id="ties"),
        pytest.param(lambda x, rng: x * (1 + 4 * AFTER) + 3 * AFTER, id="margins"),
        pytest.param(lambda x, rng: np.where([[1], [0], [0]] * ~AFTER, np.nan, x), id="gaps"),
    ],
)
def test_false_alarms_are_rare(disturb, rng):
    draws = [disturb(gaussian(rng), rng) for _ in range(50)]
    found = [ct.change_points(x, transform="none", n_resamples=39) for x in draws]
    # At a true 5%, more than 7 of 50 has a chance of 0.3%.
    assert sum(bool(one.times) for one in found) <= 7
    assert np.mean([one.p_value for one in found]) > 0.33


def test_increasing_maps_and_the_order_of_channels_change_nothing(rng):
    x = gaussian(rng, 0.4 + 0.2 * AFTER)
    found, other = (ct.change_points(each, transform="none") for each in (x, np.exp(x[::-1])))
    assert found.p_value == other.p_value
    pd.testing.assert_frame_equal(found.table, other.table)


def test_identical_channels_never_change(rng):
    x = rng.normal(size=500)
    found = ct.change_points([x, x])
    assert (found.p_value, found.times) == (1, [])


def test_a_late_channel_is_named(rng):
    frame = pd.DataFrame(gaussian(rng, 0.2 + 0.6 * AFTER).T, columns=["a", "b", "late"])
    frame.loc[:800, "late"] = np.nan
    found = ct.change_points(frame)
    assert found.times == pytest.approx([600], abs=30)
    assert found.pairs[["x", "y"]].to_numpy().tolist() == [["a", "b"]]
    assert "'late'" in found.notes[-1]


def test_quotes_that_go_stale_are_no_change(rng):
    x = gaussian(rng, 0.8)
    x[(rng.random(x.shape) < 0.5) & AFTER] = 0
    found = ct.change_points(x)
    assert not found.times
    assert "stale_quotes" in [note.code for note in found.notes]


@pytest.mark.parametrize("tick", [0.5, 1])
def test_a_coarser_tick_is_not_taken_for_stale_quotes(rng, tick):
    x = np.where(AFTER, (gaussian(rng, 0.0) / tick).round() * tick, gaussian(rng, 0.8))
    found = ct.change_points(x)
    assert found.times[0] == pytest.approx(AFTER.argmax(), abs=40)
    assert "stale_quotes" not in [note.code for note in found.notes]


def test_refusals(rng):
    x = gaussian(rng)
    apart = np.where([AFTER, ~AFTER], x[:2], np.nan)
    for data, options, message in [
        (x[:, :40], {}, "longer period"),
        (x, {"block": 400}, "shorter block"),
        (x, {"alpha": 0.0001}, "at least 0.001"),
        (np.stack([x, x]), {}, "separate recordings"),
        ([x[0], np.ones(1000)], {}, "constant"),
        (apart, {}, "same period"),
    ]:
        with pytest.raises(ct.InputError, match=message):
            ct.change_points(data, **options)
    with pytest.raises(ct.LimitError, match="longer block"):
        ct.change_points(rng.normal(size=(2, 30_000)), block=10)
