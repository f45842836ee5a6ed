from functools import partial

import numpy as np
import pandas as pd
import pytest

import copula_transport as ct
from copula_transport.cluster import _landmarks
from copula_transport.cluster._rows import half, random_blocks
from copula_transport.cluster._stability import _compare

TESTS = ["resampling", "halves", "dropping"]


def recordings(rng, correlations, rows=300):
    z, rho = rng.standard_normal((len(correlations), 2, rows)), np.array(correlations)[:, None]
    z[:, 1] = rho * z[:, 0] + np.sqrt(1 - rho**2) * z[:, 1]
    return z


def movers(rng, groups, rows=300):
    factors = rng.standard_normal((max(groups) + 1, rows))
    return 1.5 * factors[groups] + rng.standard_normal((len(groups), rows))


def collection(rng, by, groups, rows=300):
    if by == "inter":
        return movers(rng, groups, rows)
    return recordings(rng, np.array([0.8, -0.5, 0.2])[groups], rows)


def fit(X, by, k=2, **options):
    method = {"method": "embedding"} if by == "intra" else {}
    return ct.CopulaClustering(k, by=by, **{"n_jobs": 1, **method, **options}).fit(X)


@pytest.mark.parametrize("by", ["intra", "inter"])
def test_planted_groups_are_stable(rng, by):
    found = fit(collection(rng, by, [0, 1] * 8), by).stability()
    assert (
        list(found.clusters.columns) == list(found.series.columns) == list(found.overall) == TESTS
    )
    assert found.clusters.min(axis=None) > 0.95 and found.series.min(axis=None) > 0.9
    assert min(found.overall.values()) > 0.95 and found.between_halves == 1
    assert list(found.verdicts) == ["stable", "stable"] and not found.notes
    assert "stable" in repr(found) and "<table" in found._repr_html_()


@pytest.mark.parametrize("by", ["intra", "inter"])
def test_a_forced_split_of_one_group_is_unstable(rng, by):
    found = fit(collection(rng, by, [0] * 24), by).stability()
    assert list(found.verdicts) == ["unstable", "unstable"]
    assert found.overall["resampling"] < 0.5 and found.between_halves < 0.3


def test_each_cluster_gets_its_own_verdict(rng):
    model = fit(movers(rng, [0] * 14 + [1] * 7 + [2] * 7), "inter", k=4)
    verdicts, real = model.stability().verdicts, model.labels_[[14, 21]]
    assert set(verdicts[real]) == {"stable"} and "stable" not in set(verdicts.drop(real))


@pytest.mark.parametrize("by", ["intra", "inter"])
def test_halves_find_the_series_that_changes_sides(rng, by):
    X = collection(rng, by, [0, 1] * 8 + [0, 1], rows=600)
    X[-2, ..., 300:] = X[-1, ..., 300:]
    stays = fit(X[:-1], by).stability(n_resamples=2).series["halves"]
    assert stays.tolist() == [1] * 16 + [0.5]


@pytest.mark.parametrize("by", ["intra", "inter"])
def test_order_workers_and_global_seed_play_no_part(rng, by):
    named = dict(zip("abcdefghijkl", collection(rng, by, [0] * 12), strict=True))
    model = fit(named, by)
    first = model.stability(n_resamples=5)
    second = fit(dict(reversed(named.items())), by, n_jobs=2).stability(n_resamples=5)
    pd.testing.assert_frame_equal(first.clusters, second.clusters)
    pd.testing.assert_frame_equal(first.series, second.series.loc[list(named)])
    assert first.overall != model.stability(n_resamples=5, rng=1).overall


def test_scores_of_one_run_by_hand():
    labels, found = np.array([0, 0, 0, 1, 1, 2]), np.array([1, 1, 0, 0, 0, -1])
    jaccard, stays, _ = _compare(labels, found, 3)
    np.testing.assert_allclose(jaccard, [2 / 3, 2 / 3, np.nan])
    np.testing.assert_array_equal(stays, [1, 1, 0, 1, 1, np.nan])


@pytest.mark.parametrize("span", [10, 37, 2000])
def test_blocks_keep_half_of_every_stretch(span):
    for seed in range(20):
        kept = random_blocks(seed, np.arange(span), span)
        assert np.abs(np.cumsum(kept - 0.5)).max() <= max(np.sqrt(span) / 2, 1)


@pytest.mark.parametrize("by", ["intra", "inter"])
def test_series_that_share_time_share_blocks(rng, by):
    """Equal lengths but different starts, so blocks by position would differ."""
    dates = pd.bdate_range("2020", periods=340)
    frames = {
        start: pd.DataFrame(x.T, dates[start : start + 300])
        for start, x in zip((0, 17, 40), recordings(rng, [0.6, 0.2, -0.3]), strict=True)
    }
    table = pd.concat(frames, axis=1, sort=True)
    model = fit(table, by, **({"views": "pairs", "method": "exact"} if by == "intra" else {}))
    on_rows = model._space.on_rows(1)
    found = on_rows(partial(random_blocks, 0), contiguous=False)[2]
    kept = table[random_blocks(0, np.arange(340), 340)]
    direct = (
        ct.distance_matrix(kept, views="pairs", method="exact")
        if by == "intra"
        else ct.tdc_matrix(kept).distance
    )
    np.testing.assert_allclose(found, direct)


def test_a_half_equals_the_distances_of_that_half(rng):
    X = recordings(rng, [0.8, 0.1, -0.5, 0.3], rows=200)
    model = fit(X, "intra", views="pairs", method="exact")
    found = model._space.on_rows(1)(partial(half, 1), contiguous=True)
    np.testing.assert_allclose(
        found[2], ct.distance_matrix(X[..., 100:], views="pairs", method="exact")
    )


def test_resampling_keeps_lags_intact(rng):
    """Under a period of four, any splice between blocks would blur the copula at lag 4."""
    X = np.tile([0.0, 1, 2, 3], (3, 1, 100))
    model = fit(X, "intra", views="lags", method="exact", bins=4)
    on_rows = model._space.on_rows(1)
    space = on_rows(partial(random_blocks, 0), contiguous=False)[1]
    at_lag_4 = space.features.parts["lags"][0, 2]
    np.testing.assert_allclose(at_lag_4, at_lag_4.T)
    assert np.trace(at_lag_4) > 0.9


@pytest.mark.parametrize("by", ["intra", "inter"])
def test_a_late_series_has_no_first_half(rng, by):
    X = collection(rng, by, [0, 1] * 6)
    frames = {i: pd.DataFrame(np.atleast_2d(x).T) for i, x in enumerate(X)}
    frames[0] = frames[0][200:]
    model = fit(pd.concat(frames, axis=1, sort=True), by)
    on_rows = model._space.on_rows(1)
    scored, _, distances = on_rows(partial(half, 0), contiguous=True)
    assert scored.tolist() == list(range(1, 12)) and np.isfinite(distances).all()
    assert "too few usable rows for some runs of halves" in model.stability(n_resamples=2).notes[0]


def test_a_pair_without_shared_rows_is_not_scored(rng):
    X = movers(rng, [0, 1] * 4)
    X[0, :75], X[1, 75:150] = np.nan, np.nan
    model = fit(X, "inter")
    on_rows = model._space.on_rows(1)
    scored, _, distances = on_rows(partial(half, 0), contiguous=True)
    assert len(scored) == 7 and set(range(2, 8)) < set(scored) and np.isfinite(distances).all()


def test_an_empty_copula_is_not_scored(rng):
    X = recordings(rng, [0.8, -0.5] * 4)
    X[0, 0, 1:150:2] = np.nan  # No two neighbouring rows in the first half.
    model = fit(X, "intra")
    on_rows = model._space.on_rows(1)
    assert on_rows(partial(half, 0), contiguous=True)[0].tolist() == list(range(1, 8))


@pytest.mark.parametrize("by", ["intra", "inter"])
def test_series_too_short_to_split_are_untested(rng, by):
    found = fit(collection(rng, by, [0, 1] * 4, rows=6), by).stability(n_resamples=3)
    assert found.clusters[["resampling", "halves"]].isna().all(axis=None)
    assert np.isnan(found.overall["halves"]) and set(found.verdicts) == {"untested"}
    assert "Too few series or rows for 2 of the 2 runs of halves." in found.notes


def test_prices_on_different_calendars(rng):
    prices = pd.DataFrame(np.exp(movers(rng, [0, 1] * 4).cumsum(axis=1) / 100).T)
    prices = prices.mask(rng.random(prices.shape) < 0.05)
    assert set(fit(prices, "inter").stability(n_resamples=4).verdicts) == {"stable"}


@pytest.mark.parametrize(
    "options",
    [
        {"views": "joint", "method": "exact"},
        {"views": "joint", "method": "exact", "bins": 17},
        {"views": ["gaussian", "margins"], "weights": {"gaussian": 1, "margins": 0.01}},
        {"views": "pairs", "algorithm": "kmedoids"},
    ],
)
def test_other_views_and_algorithms_with_unequal_lengths(rng, options):
    X = [
        np.vstack([x, x[:1] + 0.1 * rng.standard_normal((1, 100))])[:, : 80 + 4 * i]
        for i, x in enumerate(recordings(rng, [0.9, -0.9] * 3, rows=100))
    ]
    found = fit(X, "intra", **options).stability(n_resamples=2)
    assert found.clusters.min(axis=None, skipna=False) == 1


def test_with_the_market_removed(rng):
    X = movers(rng, [0, 1, 2] * 4) + 2 * rng.standard_normal(300)
    found = fit(X, "inter", k=3, remove_market=True).stability(n_resamples=4)
    assert set(found.verdicts) == {"stable"}


def test_an_outlier_does_not_upset_automatic_clusters(rng):
    X = recordings(rng, [0.9] * 10 + [0.5] * 10 + [-0.95], rows=800)
    model = fit(X, "intra", k="auto", views="pairs")
    assert model.n_clusters_ == 2 and 20 in model.outliers_
    assert set(model.stability(n_resamples=5).verdicts) == {"stable"}


def test_large_collections_are_tested_on_landmarks(rng, monkeypatch):
    monkeypatch.setattr(_landmarks, "MAX_LANDMARKS", 20)
    model = fit(collection(rng, "intra", [0, 1] * 20), "intra")
    found = model.stability(n_resamples=3)
    assert list(found.series.dropna(how="all").index) == list(model.distances_.index)
    assert len(found.series) == 40 and "sample of 20" in found.notes[0]
    assert found.clusters.min(axis=None) > 0.9


def test_one_cluster_and_one_for_each_series(rng):
    X = movers(rng, [0] * 4)
    assert "say nothing" in fit(X, "inter", k=1).stability().notes[0]
    assert set(fit(X, "inter", k=4).stability(n_resamples=2).verdicts) == {"untested"}
    with pytest.raises(ct.InputError, match="n_resamples"):
        fit(X, "inter").stability(n_resamples=0)


def test_a_large_collection_is_tested_on_a_sample_of_every_cluster(rng):
    small, large = (fit(movers(rng, [0, 1] * n, rows=50), "inter") for n in (5, 150))
    assert small.quick_stability().overall == small.stability().overall
    tested = large.quick_stability()
    sampled = tested.series["resampling"].notna().to_numpy()
    assert f"a sample of {sampled.sum()} of the 300 series" in tested.notes[0]
    assert np.bincount(large.labels_[sampled]).min() > 50
    assert tested.clusters["dropping"].min() > 0.9
