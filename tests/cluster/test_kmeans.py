import naive
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import copula_transport as ct
from copula_transport.cluster import _kmeans

TRUTH = np.arange(18) % 3
OPTIONS = {"views": ("pairs", "time"), "bins": 6}


def recordings(slopes, rows=300):
    X = np.random.default_rng(0).standard_normal((len(slopes), 2, rows))
    X[:, 1] += np.asarray(slopes)[:, None] * X[:, 0]
    return X


def k_means(space, start, n_jobs):
    return space.k_means(start, n_jobs)


def space_of(X, **options):
    return ct.CopulaClustering(1, **{**OPTIONS, **options}).fit(X)._space


@pytest.mark.parametrize("method", ["exact", "embedding"])
def test_a_poor_start_is_repaired_on_any_workers(method):
    space, start = space_of(recordings(TRUTH - 1.0), method=method), TRUTH.copy()
    start[:5] = (start[:5] + 1) % 3
    for n_jobs in (1, 2):
        assert k_means(space, start, n_jobs).tolist() == TRUTH.tolist()


def test_each_series_ends_nearest_to_its_own_barycentre():
    X = recordings(np.linspace(-2, 2, 15))
    labels = k_means(space_of(X, views="pairs", method="exact"), np.digitize(range(15), [2, 4]), 1)
    copulas = np.array([naive.copula(one, 6) for one in X])
    centres = [ct.barycentre(copulas[labels == cluster]).mass for cluster in range(3)]
    assert [np.argmin([naive.emd(one, c) for c in centres]) for one in copulas] == labels.tolist()


def test_the_estimator_ignores_the_order_of_the_series(rng):
    X, order = recordings(TRUTH - 1.0), rng.permutation(len(TRUTH))
    model = ct.CopulaClustering(3, algorithm="kmeans", method="embedding", **OPTIONS)
    labels = model.fit(X).labels_
    assert model.algorithm_ == "kmeans"
    assert adjusted_rand_score(TRUTH, labels) == 1
    assert model.predict(X).tolist() == labels.tolist()
    assert model.fit(X[order]).labels_.tolist() == labels[order].tolist()


def test_no_cluster_empties():
    space = space_of(recordings([-2, -2, -2, 2, 2, 2]), views="pairs")
    # The middle cluster's centre lies between the groups, nearest to no one.
    assert set(k_means(space, np.array([0, 0, 1, 1, 2, 2]), 1)) == {0, 1, 2}
    copies = space_of(recordings([1]).repeat(6, axis=0))
    assert set(k_means(copies, np.arange(6) % 3, 1)) == {0, 1, 2}


def test_only_changed_clusters_are_averaged_again(monkeypatch):
    sizes, barycentre_mass = [], _kmeans.barycentre_mass

    def counted(masses):
        sizes.append(len(masses))
        return barycentre_mass(masses)

    monkeypatch.setattr(_kmeans, "barycentre_mass", counted)
    k_means(space_of(recordings(TRUTH - 1.0), views="pairs"), np.r_[1, TRUTH[1:]], 1)
    assert sizes == [5, 7, 6, 6, 6]


def test_views_without_a_grid_and_huge_jobs_are_refused(rng):
    X = rng.standard_normal((8, 4, 40))
    for view in ("gaussian", "joint"):
        with pytest.raises(ct.InputError, match=f"'{view}' has no grid.*kmedoids"):
            ct.CopulaClustering(2, algorithm="kmeans", views=("pairs", view)).fit(X)
    with pytest.raises(ct.LimitError, match=r"minutes a round.*kmedoids"):
        ct.CopulaClustering(2, algorithm="kmeans", bins=100).fit(X)
