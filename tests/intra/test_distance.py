from itertools import combinations

import naive
import numpy as np
import ot
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.fft import dct
from scipy.spatial.distance import squareform
from scipy.stats import rankdata
from simulated import gaussian

import copula_transport as ct
from copula_transport.copulas._gaussian import gaussian_distances

COPULA_VIEWS = ("pairs", "slopes", "moves", "turns", "momentum", "timing", "lags", "time", "joint")
ALL_VIEWS = (*COPULA_VIEWS, "shape", "pace", "gaussian")


def naive_pairs(view, series, lags):
    """The (2, T) samples whose copulas make up a view."""
    ranks, time = rankdata(series, axis=1, nan_policy="omit"), np.arange(series.shape[1])
    steps = {h: ranks[:, h:] - ranks[:, :-h] for h in lags}
    return {
        "pairs": list(combinations(series, 2)),
        "lags": [(x[:-h], x[h:]) for x in series for h in lags],
        "slopes": [(x[:-1], step) for x in series for step in steps[1]],
        "moves": [pair for h in lags for pair in combinations(steps[h], 2)],
        "turns": [(x[:-h], step) for h in lags for x, step in zip(series, steps[h], strict=True)],
        "time": [(x, time) for x in series],
        "momentum": [(step[:-h], step[h:]) for h in lags for step in steps[h]],
        "timing": [(step, time[:-h]) for h in lags for step in steps[h]],
        "joint": [series],
    }[view]


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("view", COPULA_VIEWS)
def test_each_view_is_the_plain_mean_of_its_emds(rng, view, gaps):
    x, y = gaussian(rng, 0.7, 41, 3).round(1), gaussian(rng, -0.2, 47, 3).cumsum(axis=1)
    if gaps:
        x[0, 10:14], y[:, 20] = np.nan, np.nan
    copulas = [
        [naive.copula(pair, 4) for pair in naive_pairs(view, s, (1, 2, 4, 8))] for s in (x, y)
    ]
    expected = np.mean([naive.emd(a, b) for a, b in zip(*copulas, strict=True)])
    found = ct.copula_distance(x, y, views=view, bins=4, method="exact")
    assert found == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("view", ["shape", "pace"])
def test_profiles_are_the_first_terms_of_a_cosine_transform(rng, view):
    def terms(series):
        ranks = (rankdata(series, axis=1) - 0.5) / series.shape[1]
        values = ranks if view == "shape" else np.sqrt(np.abs(np.diff(ranks)))
        found = dct(values, norm="ortho") / np.sqrt(values.shape[1])
        return found[:, 1:17] if view == "shape" else found[:, :9]

    x, y = gaussian(rng, 0.7, 41, 3).round(1), gaussian(rng, -0.2, 57, 3).cumsum(axis=1)
    expected = np.linalg.norm(terms(x) - terms(y)) / np.sqrt(3)
    assert ct.copula_distance(x, y, views=view) == pytest.approx(expected, rel=1e-3)


def test_many_channels_use_the_rank_points(rng):
    x, y = rng.random((12, 30)), rng.random((12, 37))
    points = [(rankdata(s, axis=1).T - 0.5) / s.shape[1] for s in (x, y)]
    expected = ot.emd2([], [], ot.dist(*points, metric="cityblock"))
    assert ct.copula_distance(x, y, views="joint") == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("low", "high", "bures", "fisher_rao"),
    [(0.5, 0.99, 0.6349, 2.7734), (0.99, 0.9999, 0.0901, 3.2563)],
)
def test_gaussian_distances_have_their_published_values(low, high, bures, fisher_rao):
    a, b = (np.array([[[1, rho], [rho, 1]]]) for rho in (low, high))
    assert gaussian_distances(a, b, "bures")[0, 0] == pytest.approx(bures, abs=1e-4)
    assert gaussian_distances(a, b, "fisher-rao")[0, 0] == pytest.approx(fisher_rao, abs=1e-4)


@given(
    seed=st.integers(0, 999),
    view=st.sampled_from(ALL_VIEWS),
    method=st.sampled_from(["exact", "embedding"]),
)
def test_metric_laws_and_invariance(seed, view, method):
    rng = np.random.default_rng(seed)
    series = [gaussian(rng, rng.uniform(-1, 1), rng.integers(20, 60)).round(1) for _ in range(4)]
    series.append(np.exp(series[0] * [[3], [0.1]]))
    D = ct.distance_matrix(series, views=view, bins=5, method=method).to_numpy()
    assert squareform(D).min() == D[0, 4] == 0
    assert (D[:, None] <= D[:, :, None] + D[None] + 1e-9).all()


@pytest.mark.parametrize("lengths", [(30, 960), (49, 997), (100, 101), (5, 6)])
def test_unequal_lengths(rng, lengths):
    x, y = (rng.random((2, length)) for length in lengths)
    assert 0 < ct.copula_distance(x, y) == ct.copula_distance(y, x) < 1


def test_padding_and_integer_types_change_nothing(rng):
    x, y = rng.integers(-(2**15), 2**15, (2, 2, 80), dtype=np.int16)
    padded = np.pad(x.astype(float), ((0, 0), (3, 50)), constant_values=np.nan)
    for transform in ("none", "diff"):
        expected = ct.copula_distance(x, y, transform=transform)
        assert ct.copula_distance(padded, y.astype(float), transform=transform) == expected


def test_channels_are_matched_by_name(rng):
    x = pd.DataFrame(gaussian(rng, 0.8, 60, 3).T, columns=list("abc"))
    assert ct.copula_distance(x, x[list("cab")]) == 0
    with pytest.raises(ct.InputError, match="lacks channel 'c'"):
        ct.copula_distance(x, x[list("ab")])


def test_the_result_says_what_was_used(rng):
    small = ct.distance_matrix(rng.random((4, 2, 60)))
    assert small.attrs["method"] == "embedding"
    assert small.attrs["lags"] == (1, 2, 4, 8, 16)
    assert sum(small.attrs["weights"].values()) == pytest.approx(1)


@pytest.mark.parametrize("views", [None, "pairs", "joint"])
def test_a_pair_has_one_distance_in_a_collection_of_any_size(rng, views):
    X = rng.random((200, 2, 60))
    found = {ct.distance_matrix(X[:n], views=views).iloc[0, 1] for n in (2, 20, 30, 200)}
    assert found == {ct.copula_distance(X[0], X[1], views=views)}


def test_a_dict_of_weights_names_the_views(rng):
    weights = dict.fromkeys(["pairs", "lags", "slopes", "time", "momentum", "timing"], 1)
    found = ct.distance_matrix(rng.random((3, 2, 60)), weights=weights)
    assert list(found.attrs["weights"]) == list(weights)


def test_other_ground_costs_and_sinkhorn(rng):
    x, y = gaussian(rng, 0.8, 90), gaussian(rng, 0, 70)
    expected = naive.emd(naive.copula(x, 5), naive.copula(y, 5), "euclidean")
    options = {"views": "pairs", "bins": 5, "ground": "euclidean"}
    assert ct.copula_distance(x, y, **options) == pytest.approx(expected, abs=1e-9)
    assert expected < ct.copula_distance(x, y, method="sinkhorn", **options) < 1.2 * expected
    assert ct.copula_distance(x, np.exp(x), method="sinkhorn", **options) == 0


def test_bad_input_is_named(rng):
    series = rng.random((4, 3, 200))
    with pytest.raises(ct.InputError, match=r"\(series, channels, time\)"):
        ct.distance_matrix(series.swapaxes(1, 2))
    with pytest.raises(ct.InputError, match="two or more channels"):
        ct.distance_matrix(series[:, :1], views="pairs")
    series[2, 0, :100], series[2, 1, 98:] = np.nan, np.nan
    with pytest.raises(
        ct.InputError, match=r"series '2'.*channel 0 with channel 1 has only 0 rows"
    ):
        ct.distance_matrix(series)
    series[1] = 7
    with pytest.raises(ct.InputError, match="series '1', channel '0' is constant"):
        ct.distance_matrix(series)


def test_a_huge_matrix_is_refused_before_any_work():
    series = np.broadcast_to(np.arange(10.0), (90_000, 2, 10))
    with pytest.raises(ct.LimitError, match="GB"):
        ct.distance_matrix(series)
