"""With many channels, a learnt metric compares a fixed number of copulas."""

import naive
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import copula_transport as ct
from copula_transport.transport._embedding import embed


def one_pair_differs(rng, d, n=60, rows=200):
    truth, X = np.arange(n) % 2, rng.normal(size=(n, d, rows))
    X[truth == 1, d - 3] += X[truth == 1, 5]
    return X, truth


@pytest.mark.parametrize("d", [24, 150])
def test_the_one_pair_that_differs_is_found_and_named(rng, d):
    X, truth = one_pair_differs(rng, d)
    model = ct.CopulaClustering(2).fit(X)
    assert adjusted_rand_score(truth, model.labels_) == 1
    for cluster in model.explain().clusters:
        assert f"channel 5 with channel {d - 3}" in [one.name for one in cluster.features]


@pytest.mark.parametrize("link", [lambda x, e: x**2 + e / 3, lambda x, e: x * np.sign(e) + e / 9])
def test_a_pair_that_differs_without_correlation_is_found(rng, link):
    truth, X = np.arange(60) % 2, rng.normal(size=(60, 40, 400))
    X[truth == 1, 30] = link(X[truth == 1, 7], X[truth == 1, 30])
    assert adjusted_rand_score(truth, ct.CopulaClustering(2).fit_predict(X)) == 1


def test_the_one_channel_that_differs_is_found(rng):
    truth, X = np.arange(60) % 2, rng.normal(size=(60, 100, 200))
    X[truth == 1, 77] += 1.5 * np.sin(np.arange(200) * np.pi / 8 + 6 * rng.random((30, 1)))
    assert adjusted_rand_score(truth, ct.CopulaClustering(2).fit_predict(X)) == 1


def test_one_population_is_not_divided_by_the_choice_of_copulas(rng):
    for _ in range(4):
        assert ct.CopulaClustering().fit(rng.normal(size=(30, 40, 150))).n_clusters_ == 1


def test_a_single_cluster_is_described_by_its_strongest_link(rng):
    X = rng.normal(size=(20, 40, 200))
    X[:, 31] += 2 * X[:, 8]
    assert (
        "channel 8 with channel 31" in ct.CopulaClustering(1).fit(X).explain().clusters[0].summary
    )


def test_a_copula_that_was_not_compared_can_still_be_drawn(rng):
    explained = ct.CopulaClustering(2).fit(one_pair_differs(rng, 24)[0]).explain()
    pairs = {f"channel {a} with channel {b}" for b in range(24) for a in range(b)}
    assert pairs <= set(explained.names)
    assert explained.centre(0, "channel 0 with channel 23").mass.sum() == pytest.approx(1)


def test_each_column_is_the_copula_that_it_is_named_after(rng):
    X = one_pair_differs(rng, 24, n=8)[0].round(1)
    X[rng.random(X.shape) < 0.03] = np.nan
    embedding = ct.CopulaEmbedding()
    vectors, names = embedding.fit_transform(X), embedding.get_feature_names_out()
    columns = [i for i, name in enumerate(names) if name.startswith("pairs: channel")]
    assert len(columns) == 96 * 16
    expected = [
        embed(naive.copula(X[0, [int(word) for word in name.split()[2:6:3]]], 10))
        for name in names[columns[::16]]
    ]
    assert np.corrcoef(np.ravel(expected), vectors[0, columns])[0, 1] > 1 - 1e-9


def test_order_workers_and_gains_change_nothing(rng):
    X, order = one_pair_differs(rng, 30)[0], rng.permutation(60)
    first = ct.CopulaClustering(2, n_jobs=1).fit(X).distances_.to_numpy()
    second = ct.CopulaClustering(2, n_jobs=2).fit(np.exp(X[order]) * rng.random((60, 30, 1)))
    np.testing.assert_array_equal(second.distances_, first[np.ix_(order, order)])


@pytest.mark.parametrize("amplitude", [False, True])
def test_a_model_grows_no_faster_than_the_channels(rng, tmp_path, amplitude):
    sizes = []
    for d in (64, 200):
        X = one_pair_differs(rng, d, n=12, rows=100)[0]
        model = ct.CopulaClustering(2, amplitude=amplitude).fit(X)
        model.save(tmp_path / "model.npz")
        sizes.append((tmp_path / "model.npz").stat().st_size / d)
        found = ct.load_model(tmp_path / "model.npz").assign(X)
        assert found["cluster"].tolist() == model.labels_.tolist()
        assert found["distance"].max() < 1e-4
    assert sizes[1] <= sizes[0]
