import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr
from simulated import four_families, gaussian, groups
from sklearn.metrics import adjusted_rand_score as ari

import copula_transport as ct
from copula_transport.cluster import _landmarks
from copula_transport.cluster._algorithms import ALGORITHMS, Partitions, medoids, silhouettes


def fit(X, *args, **options):
    return ct.CopulaClustering(*args, **options).fit(X)


def says(model, words):
    return any(words in note for note in model.notes_)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_finds_planted_groups(rng, algorithm):
    series, truth = groups(rng, [0.8, 0, -0.8], 5)
    assert ari(truth, fit(series, 3, views="pairs", algorithm=algorithm).labels_) == 1


def test_automatic_k_tells_apart_families_of_equal_tau(rng):
    series, truth = four_families(rng)
    model = fit(series)
    assert model.n_clusters_ == 4
    assert ari(truth, model.labels_) >= 0.95
    assert max(model.weights_, key=model.weights_.get) == "pairs"


@pytest.mark.parametrize("size", [6, 30])
def test_one_homogeneous_group_is_one_cluster(rng, size):
    model = fit(groups(rng, [0.5], size)[0])
    assert model.n_clusters_ == 1
    assert says(model, "no clear structure")


def test_an_outlier_is_flagged_and_is_not_a_cluster(rng):
    series, truth = groups(rng, [0.8, 0, -0.8], 8)
    odd = rng.standard_normal(400)
    model = fit([*series, np.array([odd, odd**2])])
    assert (model.n_clusters_, model.outliers_) == (3, [24])
    assert ari(truth, model.labels_[:-1]) == 1


def test_clusters_follow_sign_not_length(rng):
    series = [gaussian(rng, sign * 0.8, length) for sign in (1, -1) for length in [60, 400] * 5]
    model = fit(series)
    assert ari(np.repeat([0, 1], 10), model.labels_) == 1
    np.testing.assert_array_equal(model.predict(series), model.labels_)


def rounded_curves(rng, tick):
    curves = np.array([gaussian(rng, 0.85, 800, 4) for _ in range(20)]).cumsum(axis=2) + 500
    curves[:10] = (curves[:10] / tick).round() * tick
    return curves


def test_tick_size_does_not_split_curves_of_one_law(rng):
    curves = rounded_curves(rng, 0.8)
    assert 0.27 < (np.diff(curves[:10]) == 0).mean() < 0.33
    assert fit(curves).n_clusters_ == 1


def test_a_split_by_coarse_ticks_is_called_out(rng):
    model = fit(rounded_curves(rng, 2.0), transform="diff")
    assert not set(model.labels_[:10]) & set(model.labels_[10:])
    assert says(model, "follow the share of ties")


def test_real_groups_survive_when_only_one_has_ties(rng):
    series, truth = groups(rng, [0.8, 0.3], 10)
    series[:10] = [np.round(one / 0.77) for one in series[:10]]
    assert ari(truth, fit(series).labels_) == 1


@pytest.mark.parametrize("by", ["intra", "inter"])
@pytest.mark.parametrize("size", [1, 2, 3])
def test_tiny_collections(rng, size, by):
    series = groups(rng, [0.5], size)[0]
    assert list(fit(series, by=by).labels_) == [0] * size
    assert sorted(fit(series, size, by=by).labels_) == list(range(size))
    with pytest.raises(ct.InputError, match="cannot form"):
        fit(series, size + 1, by=by)


@pytest.mark.parametrize("algorithm", ["auto", "spectral", "average", "kmedoids"])
def test_duplicates_leave_no_cluster_empty(rng, algorithm):
    series = groups(rng, [0.8, 0, -0.8, 0.4], 1, length=100)[0] * 2
    for k in range(2, 9):
        model = fit(series, k, algorithm=algorithm, views="pairs")
        assert set(model.labels_) == set(range(k))
        assert says(model, "Identical series") or k <= 4


@pytest.mark.parametrize("by", ["intra", "inter"])
def test_order_workers_and_increasing_maps_change_nothing(rng, by):
    series = np.array(groups(rng, [0.5, 0.3, 0.1], 10, length=150)[0])
    order = rng.permutation(len(series))
    distorted = np.sinh(series * rng.uniform(0.1, 3, (30, 2, 1)))[order]
    first, second = fit(series, 4, by=by, n_jobs=1), fit(distorted, 4, by=by, n_jobs=2)
    np.testing.assert_array_equal(first.labels_[order], second.labels_)
    np.testing.assert_array_equal(first.distances_.iloc[order, order], second.distances_)


def test_margins_see_what_ranks_cannot(rng):
    series = np.array(groups(rng, [0.5], 20)[0]) * np.repeat([1, 3], 10)[:, None, None]
    assert fit(series).n_clusters_ == 1
    model = fit(series, views=(*ct.DEFAULT_VIEWS, "margins"))
    assert ari(np.repeat([0, 1], 10), model.labels_) == 1


@pytest.mark.parametrize("by", ["intra", "inter"])
def test_landmarks_give_the_planted_clusters(monkeypatch, by):
    monkeypatch.setattr(_landmarks, "MAX_LANDMARKS", 24)
    curves = ct.simulate_cds(n_names=45, n_days=300)
    model = fit(curves, 3, by=by)
    assert model.distances_.shape == (24, 24)
    assert ari(curves.labels, model.labels_) == 1
    np.testing.assert_array_equal(model.predict(curves), model.labels_)


def test_a_table_of_prices_is_inter_and_the_market_can_be_removed(rng):
    truth = np.repeat(range(3), 8)
    betas = np.tile([0.2, 1.5], 12)[:, None]
    moves = betas * rng.normal(size=900) + 0.6 * rng.normal(size=(3, 900))[truth]
    prices = pd.DataFrame(np.exp(0.01 * (moves + rng.normal(size=(24, 900))).cumsum(axis=1)).T)
    plain, residual = fit(prices, 3), fit(prices, 3, remove_market=True)
    assert (plain.by_, plain.transform_) == ("inter", "log")
    assert ari(truth, residual.labels_) == 1
    assert residual.distances_.mean(axis=None) > plain.distances_.mean(axis=None)
    np.testing.assert_array_equal(residual.predict(prices), residual.labels_)


def test_opposite_movers_merge_only_when_unsigned(rng):
    factors = rng.normal(size=(2, 500))
    series = np.repeat([factors[0], -factors[0], factors[1]], 4, axis=0)
    series = series + 0.3 * rng.normal(size=series.shape)
    assert (fit(series).n_clusters_, fit(series, signed=False).n_clusters_) == (3, 2)


@pytest.mark.parametrize("sizes", [[30, 10, 6, 4], [40, 4, 4], [6, 3], [30]])
def test_groups_of_unequal_size(rng, sizes):
    truth = np.repeat(range(len(sizes)), sizes)
    series = rng.normal(size=(len(sizes), 500))[truth] + 0.5 * rng.normal(size=(len(truth), 500))
    assert ari(truth, fit(series).labels_) == ari(truth, fit(series, len(sizes)).labels_) == 1


def test_undated_newcomers_need_the_fitted_rows(rng):
    with pytest.raises(ct.InputError, match="needs the 50 rows"):
        fit(rng.random((5, 50)), 2).predict(rng.random((5, 60)))


def test_options_of_the_other_kind_are_refused(rng):
    with pytest.raises(ct.InputError, match="does not apply to inter"):
        fit(rng.random((5, 50)), by="inter", views="pairs")


def test_silhouettes_equal_scikit_learns(rng):
    from sklearn.metrics import silhouette_samples

    distances, labels = squareform(pdist(rng.random((30, 3)))), np.r_[3, np.arange(29) % 3]
    expected = silhouette_samples(distances, labels, metric="precomputed")
    np.testing.assert_allclose(silhouettes(distances, labels), expected)


def test_no_swap_improves_k_medoids(rng):
    distances = squareform(pdist(rng.random((25, 2))))
    centres = list(medoids(distances, Partitions(distances).labels(4, "kmedoids")[0]))
    swaps = [[*centres[:i], new, *centres[i + 1 :]] for i in range(4) for new in range(25)]
    costs = [distances[rows].min(axis=0).sum() for rows in (centres, *swaps)]
    assert costs[0] == pytest.approx(min(costs))


def test_transformer_vectors_rank_like_the_distances(rng):
    series = np.array(groups(rng, [0.8, 0.4, 0], 6)[0])
    transformer = ct.CopulaEmbedding(views="pairs")
    vectors = transformer.fit_transform(series)
    np.testing.assert_array_equal(vectors, transformer.transform(series))
    assert vectors.shape[1] == len(transformer.get_feature_names_out())
    exact = ct.distance_matrix(series, views="pairs", method="exact")
    assert spearmanr(pdist(vectors), squareform(exact)).statistic > 0.97


def test_real_labelled_sets(real_data):
    for name, least in {"BasicMotions": 0.95, "ERing": 0.9, "Epilepsy": 0.8}.items():
        data = np.load(real_data / "labelled" / f"{name}.npz")
        assert ari(data["y"], fit(data["X"], len(set(data["y"]))).labels_) >= least


def test_banks_form_two_regions(real_data):
    model = fit(ct.read(real_data / "bank_cds.csv"), by="inter")
    assert ari(np.repeat([0, 1], 5), model.labels_) == 1


@pytest.mark.parametrize("dated", [True, False])
def test_a_series_assigned_alone_is_treated_as_in_the_fit(rng, dated):
    moves = rng.normal(size=(6, 4, 400))
    moves[:, :, 20::25], moves[0, :, 7::10] = 0, 0
    curves = list(moves.cumsum(axis=2))
    if dated:
        curves = [pd.DataFrame(one.T, pd.bdate_range("2020", periods=400)) for one in curves]
    model = fit(curves, 2, views="pairs")
    assert says(model, "Dropped 16 rows")
    assert model.assign(curves[:1])["distance"].item() == 0


@pytest.mark.parametrize(("k", "size", "noise"), [(45, 5, 0.6), (60, 5, 1.1), (70, 3, 0.8)])
def test_more_than_forty_clear_groups_are_found(rng, k, size, noise):
    truth = np.arange(k * size) % k
    X = rng.normal(size=(k, 300))[truth] + noise * rng.normal(size=(k * size, 300))
    assert ari(truth, ct.CopulaClustering(by="inter").fit_predict(X)) == 1
