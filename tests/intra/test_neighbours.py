import naive
import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

import copula_transport as ct
from copula_transport.intra import _views
from copula_transport.intra._neighbours import nearest_neighbours


def recordings(seed, lengths, channels=2):
    rng = np.random.default_rng(seed)
    series = [rng.standard_normal((channels, rows)) for rows in lengths]
    for one in series:
        one[1] += rng.uniform(-2, 2) * one[0]
        one[:, 1:] += rng.uniform(-1, 1) * one[:, :-1]
    return series


def assert_sorted_row(found, row, count):
    expected = row.sort_values(kind="stable").head(count)
    assert found["series"].tolist() == expected.index.tolist()
    assert found["distance"].to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-12)


@pytest.mark.parametrize(
    ("channels", "options"),
    [
        (2, {}),
        (2, {"weights": "learn", "bins": 5}),
        (3, {"views": ("joint", "gaussian", "margins"), "bins": 4}),
        (4, {"views": ("joint", "pairs")}),
        (2, {"views": "gaussian"}),
        (2, {"views": ("pairs", "lags"), "weights": {"pairs": 0, "lags": 2}}),
    ],
)
def test_pruning_gives_the_answer_of_brute_force(channels, options):
    X = recordings(0, [30, 45, 70] * 6, channels)
    matrix = ct.distance_matrix(X, method="exact", **options)
    for name, count in [(0, 1), (4, 3), (8, 17), (9, 99)]:
        found = nearest_neighbours(name, X, count=count, **options)
        assert_sorted_row(found, matrix[name].drop(name), count)


def test_a_new_series_against_pot():
    query, *X = recordings(1, range(80, 111))
    row = pd.Series([naive.emd(naive.copula(query, 6), naive.copula(one, 6)) for one in X])
    assert_sorted_row(nearest_neighbours(query, X, count=4, views="pairs", bins=6), row, 4)


def test_ties_keep_the_order_of_the_collection():
    X = recordings(2, [50] * 3) * 5
    found = nearest_neighbours(np.exp(X[1]), X, count=3)
    assert found.to_dict("list") == {"series": [1, 4, 7], "distance": [0, 0, 0]}


def test_the_reported_share_of_solves_is_really_skipped(monkeypatch):
    X, solves, cross_emd = recordings(3, [120] * 200), [], _views.cross_emd

    def counted(a, b, **options):
        solves.append(len(a) * len(b) * a.shape[1])
        return cross_emd(a, b, **options)

    monkeypatch.setattr(_views, "cross_emd", counted)
    found = nearest_neighbours(0, X, views=("pairs", "lags"))
    copulas = 1 + 2 * 6
    assert found.attrs["skipped"] == pytest.approx(1 - sum(solves) / (199 * copulas))
    assert found.attrs["skipped"] > 0.8
    assert found.equals(nearest_neighbours(0, X, views=("pairs", "lags"), n_jobs=1))


@pytest.mark.parametrize("method", ["exact", "embedding"])
def test_a_model_and_its_saved_copy_find_the_same_neighbours(method, tmp_path):
    new, *X = recordings(4, [40, 90] * 8)
    model = ct.CopulaClustering(2, method=method).fit({("s", i): x for i, x in enumerate(X)})
    found = model.neighbours(("s", 3), count=4)
    assert list(found) == ["series", "distance", "cluster"]
    row = model.distances_.iloc[3]
    assert_sorted_row(found, row[np.arange(len(X)) != 3], 4)
    assert found["cluster"].tolist() == [model.labels_[i] for _, i in found["series"]]
    assert model.neighbours(new)["series"][0] == model.assign([new])["nearest"].iloc[0]
    model.save(tmp_path / "m")
    for query in (new, ("s", 3)):
        assert ct.load_model(tmp_path / "m").neighbours(query).equals(model.neighbours(query))


def test_series_beyond_the_landmarks_are_searched(monkeypatch):
    monkeypatch.setattr("copula_transport.cluster._landmarks.MAX_LANDMARKS", 10)
    X = recordings(5, [60] * 30)
    model = ct.CopulaClustering(2, views="pairs").fit(X)
    assert len(model.distances_) == 10
    assert [model.neighbours(one, count=1)["series"][0] for one in X] == list(range(30))


def test_inter_neighbours_by_name_and_by_dates():
    curves = ct.simulate_cds().select(channels="5Y")
    model, name = ct.CopulaClustering(3, by="inter").fit(curves), curves.names[2]
    assert_sorted_row(model.neighbours(name), model.distances_[name].drop(name), 5)
    assert model.neighbours(curves[name].iloc[40:])["series"][0] == name


def test_bad_queries_are_explained():
    X = dict(zip(["walk", "run", 7], recordings(6, [40] * 3), strict=True))
    with pytest.raises(ct.InputError, match="Did you mean 'walk'"):
        nearest_neighbours("wlak", X)
    with pytest.raises(ct.InputError, match="Did you mean 7"):
        nearest_neighbours("7", X)
    with pytest.raises(ct.InputError, match="2 channels"):
        nearest_neighbours(np.arange(40.0), X)
    with pytest.raises(ct.InputError, match="one series at a time"):
        nearest_neighbours(ct.as_panel(X), X)
    with pytest.raises(ct.InputError, match="count"):
        nearest_neighbours("run", X, count=0)
    with pytest.raises(NotFittedError):
        ct.CopulaClustering().neighbours("run")
    assert nearest_neighbours("run", {"run": X["run"]}).empty


def test_the_embedding_sorts_a_row_of_the_default_matrix():
    X = recordings(3, [80] * 12)
    found = nearest_neighbours(4, X, count=3, method="embedding")
    assert_sorted_row(found, ct.distance_matrix(X)[4].drop(4), 3)
    with pytest.raises(ct.InputError, match="embedding"):
        nearest_neighbours(4, X, method="sinkhorn")
