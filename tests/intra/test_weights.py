import numpy as np
import pytest
from scipy.linalg import logm
from scipy.spatial.distance import pdist, squareform
from scipy.stats import norm, rankdata, spearmanr
from simulated import gaussian, groups
from sklearn.metrics import adjusted_rand_score as ari

import copula_transport as ct

AMPLITUDE_VIEWS = ("levels", "course", "power", "covariance")


def fit(X, *args, **options):
    return ct.CopulaClustering(*args, **{"n_jobs": 1, **options}).fit(X)


def loud_and_quiet(rng, correlations):
    series, truth = groups(rng, correlations, 20)
    loud = np.arange(len(truth)) % 2
    return np.array(series) * (1 + 2 * loud[:, None, None]), 2 * truth + loud


@pytest.mark.parametrize("view", AMPLITUDE_VIEWS)
def test_amplitude_views_follow_their_definitions(rng, view):
    X = rng.normal(size=(5, 2, 48)).cumsum(axis=2) * rng.uniform(0.3, 3, (5, 2, 1))
    ranks = (rankdata(X.swapaxes(0, 1).reshape(2, -1), axis=1) - 0.5) / X[:, 0].size
    ranks = ranks.reshape(2, 5, 48).swapaxes(0, 1)

    def vector(u):
        z, time, waves = norm.ppf(u), (np.arange(48) + 0.5) / 48, np.arange(5)
        if view == "levels":
            return np.sort(z)[:, 1::3] / 16
        if view == "covariance":
            return logm(np.cov(z, bias=True) + 1e-3 * np.eye(2)) / 16
        if view == "power":
            haar = [np.repeat([1, -1], h) / h for h in (1, 2, 4, 8, 16)]
            sizes = [[np.abs(np.convolve(x, h, "valid")).mean() for x in z] for h in haar]
            return np.log(np.array(sizes) + 1e-3) / 8 / np.sqrt(len(haar))
        across, along = (np.sqrt(2) * np.cos(np.pi * x[..., None] * waves) for x in (u, time))
        terms = across[..., 1:].swapaxes(1, 2) @ (along / np.sqrt([2, 1, 1, 1, 1])) / 48
        return terms / (np.pi * np.hypot(waves[1:, None], waves))

    expected = pdist([vector(u).ravel() for u in ranks]) / np.sqrt(2)
    found = ct.distance_matrix(X, views=view, transform="none")
    np.testing.assert_allclose(squareform(found), expected, rtol=0.03)


@pytest.mark.parametrize("correlations", [[0.5], [0.7, -0.2]])
def test_amplitude_finds_groups_that_differ_in_scale_alone(rng, correlations):
    X, truth = loud_and_quiet(rng, correlations)
    blind, seeing = fit(X), fit(X, amplitude=True)
    assert blind.n_clusters_ == len(correlations)
    assert ari(truth, seeing.levels()[2 * len(correlations)]) == 1
    assert "amplitude=True" in str(fit(X, 2 * len(correlations)))
    assert "amplitude=True" not in str(seeing)


def test_the_summary_is_silent_where_amplitude_changes_nothing(rng):
    assert "amplitude" not in str(fit(groups(rng, [0.8, 0, -0.8], 10)[0]))


@pytest.mark.parametrize("channels", [1, 2])
def test_random_gains_earn_little_weight(rng, channels):
    series, truth = groups(rng, [0.7, 0.3, -0.2], 20)
    model = fit(series * rng.lognormal(0, 0.5, (60, channels, 1)), 3, amplitude=True)
    assert ari(truth, model.labels_) == 1
    assert sum(model.weights_[view] for view in AMPLITUDE_VIEWS) < 0.35


def test_amplitude_ignores_order_workers_and_a_map_that_all_series_share(rng):
    X = [x[:, : rng.integers(150, 400)] for x in loud_and_quiet(rng, [0.5, 0])[0]]
    X[3][0, 20:40] = np.nan
    order = rng.permutation(len(X))
    first = fit(X, amplitude=True)
    second = fit([np.sinh(X[i] * [[1], [0.1]]) for i in order], amplitude=True, n_jobs=2)
    np.testing.assert_array_equal(first.distances_.iloc[order, order], second.distances_)
    np.testing.assert_array_equal(first.labels_[order], second.labels_)


def test_a_saved_model_keeps_the_pooled_scale(rng, tmp_path):
    X = loud_and_quiet(rng, [0.5])[0]
    model = fit(X, 2, amplitude=True)
    model.save(tmp_path / "model.npz")
    found = ct.load_model(tmp_path / "model.npz").assign(X[:1])
    assert found[["cluster", "distance"]].to_numpy().tolist() == [[model.labels_[0], 0]]
    assert " in the values of " in str(model.explain())
    assert (model.stability(n_resamples=3).overall["resampling"]) == 1


def test_every_interface_takes_amplitude(rng):
    X = loud_and_quiet(rng, [0.5])[0]
    transformer = ct.CopulaEmbedding(amplitude=True)
    vectors = transformer.fit_transform(X)
    assert vectors.shape[1] == len(transformer.get_feature_names_out())
    matrix = ct.distance_matrix(X, amplitude=True, weights="learn")
    assert spearmanr(pdist(vectors), squareform(matrix)).statistic > 0.9
    recording = np.hstack([scale * gaussian(rng, 0.5, 1000) for scale in (1, 4, 1)])
    found = ct.regimes(recording[None], window=100, n_regimes=2, amplitude=True)
    assert found.periods["n_rows"].tolist() == pytest.approx([1000] * 3, abs=12)
    with pytest.raises(ct.InputError, match="does not apply to inter"):
        fit(X, by="inter", amplitude=True)


def test_a_lesser_axis_is_not_drowned_by_a_nuisance(rng):
    truth = np.arange(80) % 2
    series = [
        np.vstack([gaussian(rng, rng.uniform(-0.9, 0.9), 1500), gaussian(rng, 0.25 * one, 1500)])
        for one in truth
    ]
    ratios = []
    for views in ("pairs", ("pairs", "timing")):  # A single view is left as it is.
        D = ct.distance_matrix(series, views=views, weights="learn").to_numpy()
        ratios.append(D[truth != truth[:, None]].mean() / D[truth == truth[:, None]].mean())
    assert ratios[1] > ratios[0] + 0.05


@pytest.mark.parametrize("amplitude", [False, True])
def test_a_stuck_channel_is_clustered_with_the_rest_and_noted(rng, amplitude):
    X = np.array([gaussian(rng, c, 300, 3) for c in (0.8, -0.8) for _ in range(10)])
    X[[0, 15], 2] = 7
    model = fit(X, 2, amplitude=amplitude)
    assert ari(np.repeat([0, 1], 9), np.delete(model.labels_, [0, 15])) == 1
    assert [list(note.series) for note in model.notes_ if note.code == "constant"] == [[0, 15]]
    assert model.predict(X[[15]]) == model.labels_[15]
