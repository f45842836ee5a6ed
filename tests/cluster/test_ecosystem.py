"""scikit-learn's contract on 3-D input, which its own checks skip, and aeon's clusterers."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_clusterer
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils import estimator_checks, get_tags

import copula_transport as ct

TRUTH = np.arange(18) % 2
WITH_ARGUMENT = ("predict", "assign", "score", "neighbours", "save")


@pytest.fixture
def X(rng):
    z, rho = rng.standard_normal((18, 2, 150)), np.where(TRUTH, 0.8, -0.8)[:, None]
    z[:, 1] = rho * z[:, 0] + 0.6 * z[:, 1]
    return z


@pytest.fixture(params=["clustering", "embedding"])
def estimator(request):
    if request.param == "embedding":
        return ct.CopulaEmbedding(views=["pairs", "lags"], n_jobs=1)
    return ct.CopulaClustering(2, views=["pairs", "lags"], n_jobs=1)


def apply(estimator, X):
    return estimator.predict(X) if is_clusterer(estimator) else estimator.transform(X)


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_mixin_order",
        "check_valid_tag_types",
    ],
)
def test_checks_that_need_no_data(estimator, check):
    getattr(estimator_checks, check)(type(estimator).__name__, estimator)


def test_tags_declare_collections(estimator):
    tags = get_tags(estimator).input_tags
    assert tags.three_d_array and tags.allow_nan and not tags.two_d_array


def test_fit_keeps_the_parameters_and_a_clone_is_unfitted(estimator, X):
    before, known = clone(estimator).get_params(), set(vars(estimator))
    assert estimator.fit(X) is estimator and estimator.n_features_in_ == 2
    assert estimator.get_params() == before
    assert all(key[0] == "_" or key[-1] == "_" for key in set(vars(estimator)) - known)
    with pytest.raises(NotFittedError):
        apply(clone(estimator), X)


def test_pickle(estimator, X):
    expected = apply(estimator.fit(X[:12]), X[12:])
    np.testing.assert_array_equal(apply(pickle.loads(pickle.dumps(estimator)), X[12:]), expected)


def test_a_refit_forgets_the_first_fit(estimator, X, rng):
    expected = apply(clone(estimator).fit(X), X)
    estimator.fit(rng.standard_normal((5, 3, 40)))
    np.testing.assert_array_equal(apply(estimator.fit(X), X), expected)


@pytest.mark.parametrize("order", ["C", "F"])
def test_read_only_input(estimator, X, order):
    frozen = X.copy(order)
    frozen.setflags(write=False)
    expected = apply(clone(estimator).fit(X), X)
    np.testing.assert_array_equal(apply(estimator.fit(frozen), frozen), expected)


def test_each_series_is_treated_alone_and_channels_are_checked(estimator, X):
    whole = apply(estimator.fit(X), X)
    np.testing.assert_allclose(apply(estimator, X[[5, 2]]), whole[[5, 2]], atol=1e-6)
    with pytest.raises(ValueError, match="channel"):
        apply(estimator, X[:, :1])


@pytest.mark.parametrize(
    "method",
    ["stability", "explain", "agreement", "evidence", "linkage", *WITH_ARGUMENT],
)
def test_unfitted_errors(method):
    with pytest.raises(NotFittedError):
        getattr(ct.CopulaClustering(), method)(*["x"] * (method in WITH_ARGUMENT))


@pytest.mark.parametrize("by", ["intra", "inter"])
def test_a_pickled_model_can_still_be_questioned(X, by):
    model = ct.CopulaClustering(2, by=by, n_jobs=1).fit(X)
    copy = pickle.loads(pickle.dumps(model))
    pd.testing.assert_frame_equal(copy.explain().to_frame(), model.explain().to_frame())
    assert copy.stability(n_resamples=1).overall == model.stability(n_resamples=1).overall


def test_pipelines(X):
    grouped = make_pipeline(ct.CopulaEmbedding(), KMeans(2, n_init=3, random_state=0))
    assert adjusted_rand_score(TRUTH, grouped.fit_predict(X)) == 1
    classify = make_pipeline(
        ct.CopulaEmbedding(views="pairs"), StandardScaler(), LogisticRegression()
    )
    assert cross_val_score(classify, X, TRUTH, cv=3, error_score="raise").min() == 1
    distorted = make_pipeline(FunctionTransformer(np.exp), ct.CopulaClustering(2))
    assert adjusted_rand_score(TRUTH, distorted.fit_predict(X)) == 1
    np.testing.assert_array_equal(distorted.fit(X).predict(X), distorted[-1].labels_)


def test_the_embedding_as_a_frame(X):
    embedding = ct.CopulaEmbedding(views="pairs").set_output(transform="pandas")
    frame = embedding.fit_transform(X)
    assert list(frame.columns) == list(embedding.get_feature_names_out()) and len(frame) == len(X)


def test_grid_search(X):
    model = ct.CopulaClustering(views="pairs", n_jobs=1)
    by_silhouette = GridSearchCV(model, {"n_clusters": [2, 3, 4]}, cv=2, error_score="raise")
    assert by_silhouette.fit(X).best_params_ == {"n_clusters": 2}
    grid = {"n_clusters": [2], "views": ["time", "pairs"]}
    by_labels = GridSearchCV(model, grid, scoring="adjusted_rand_score", cv=2, error_score="raise")
    unequal = [series[:, : 100 + i] for i, series in enumerate(X)]
    assert by_labels.fit(unequal, TRUTH).best_params_["views"] == "pairs"


def test_set_output_in_a_pipeline_and_on_a_frame(X):
    steps = make_pipeline(FunctionTransformer(), ct.CopulaClustering(2, transform="none"))
    assert adjusted_rand_score(TRUTH, steps.set_output(transform="default").fit_predict(X)) == 1
    assert steps[-1].get_params()["transform"] == "none"
    frame = pd.DataFrame(X[:4, 0].T, columns=[*"abcd"])
    embedding = ct.CopulaEmbedding().set_output(transform="pandas")
    for each in (frame, ct.as_panel(frame)):
        assert list(embedding.fit_transform(each).index) == [*"abcd"]
        assert list(embedding.transform(each).columns) == list(embedding.get_feature_names_out())


def test_a_panel_is_split_by_series_and_a_frame_by_dates(X, rng):
    classify = make_pipeline(ct.CopulaEmbedding(views="pairs"), LogisticRegression(C=1e4))
    assert cross_val_score(classify, ct.as_panel(X), TRUTH, cv=2, error_score="raise").min() == 1
    groups = np.tile(rng.normal(size=(200, 2)), 6) + 0.5 * rng.normal(size=(200, 12))
    frame = pd.DataFrame(groups, pd.bdate_range("2020", periods=200))
    search = GridSearchCV(ct.CopulaClustering(), {"n_clusters": [2, 4]}, cv=2, error_score="raise")
    for each in (frame, ct.as_panel(frame)):
        assert search.fit(each).best_params_ == {"n_clusters": 2}


def test_the_matrix_as_a_precomputed_metric(X):
    model = AgglomerativeClustering(2, metric="precomputed", linkage="average")
    assert adjusted_rand_score(TRUTH, model.fit_predict(ct.distance_matrix(X, views="pairs"))) == 1


def test_a_fitted_model_prints_its_clusters_and_names_stay_text(X):
    model = ct.CopulaClustering(2, views="pairs")
    assert str(model) == repr(model)
    model.fit({f"<b>{i}</b>": series for i, series in enumerate(X[:6])})
    assert str(model).startswith("2 clusters of 6 series") and "'<b>5</b>'" in str(model)
    assert repr(model) == repr(clone(model))
    page = model._repr_mimebundle_()["text/html"]
    assert "&lt;b&gt;5" in page and "<b>5" not in page


def test_aeon_pairwise_distance(X):
    distances = pytest.importorskip("aeon.distances")
    unequal = [series[:, : 100 + 10 * i] for i, series in enumerate(X[:4])]
    found = distances.pairwise_distance(unequal, method=ct.copula_distance, views="pairs")
    np.testing.assert_allclose(found, ct.distance_matrix(unequal, views="pairs"))


@pytest.mark.parametrize("params", [{}, {"views": "pairs", "bins": 6}])
def test_aeon_k_medoids(X, params):
    clustering = pytest.importorskip("aeon.clustering")
    model = clustering.TimeSeriesKMedoids(
        2, distance=ct.copula_distance, distance_params=params, n_init=1, random_state=0
    )
    labels = [*model.fit(X[:8]).labels_, *model.predict(X[8:12])]
    assert adjusted_rand_score(TRUTH[:12], labels) == 1


def test_aeon_agglomerative(X):
    clustering = pytest.importorskip("aeon.clustering")
    model = clustering.TimeSeriesAgglomerative(
        2, distance=ct.copula_distance, distance_params={"views": "pairs"}, linkage="average"
    )
    assert adjusted_rand_score(TRUTH[:8], model.fit(X[:8]).labels_) == 1
