import numpy as np
import pytest
from simulated import gaussian, groups
from sklearn.metrics import adjusted_rand_score as ari

import copula_transport as ct
from copula_transport import _eigen
from copula_transport.cluster import _landmarks


def fit(X, *args, **options):
    return ct.CopulaClustering(*args, n_jobs=1, **options).fit(X)


def notes(model, code):
    return [note for note in model.notes_ if note.code == code]


def nested(rng):
    sector = np.arange(48) // 8
    X = 1.5 * rng.normal(size=(2, 500))[sector // 3] + rng.normal(size=(6, 500))[sector]
    return X + rng.normal(size=X.shape), sector


POPULATIONS = {
    "noise": lambda rng, n: rng.normal(size=(n, 2, 200)),
    "exponential correlations": lambda rng, n: [
        gaussian(rng, min(c, 0.95), 400) for c in rng.exponential(0.2, n)
    ],
    "even correlations": lambda rng, n: [gaussian(rng, c, 400) for c in rng.uniform(-0.8, 0.8, n)],
    "independent walks": lambda rng, n: rng.normal(size=(n, 300)).cumsum(axis=1),
    "exponential loadings": lambda rng, n: (
        rng.exponential(0.7, (n, 1)) * rng.normal(size=400) + rng.normal(size=(n, 400))
    ),
}


@pytest.mark.parametrize("population", POPULATIONS)
def test_one_population_is_one_cluster(rng, population):
    models = [fit(POPULATIONS[population](rng, n)) for n in (12, 25, 40, 40, 60, 100)]
    assert sum(model.n_clusters_ > 1 for model in models) <= 1
    assert models[-1].levels().columns.tolist() == [1]


@pytest.mark.parametrize("shape", [(20, 300), (20, 2, 300)])
@pytest.mark.parametrize("copied", [[0, 1, 2], [0, 0, 0]])
def test_copies_are_noted_and_are_no_clusters(rng, shape, copied):
    X = rng.normal(size=shape)
    model = fit(np.concatenate([X, 2 * X[copied]]))
    assert model.n_clusters_ == 1
    assert set(notes(model, "copies")[0].series) == {*copied, 20, 21, 22}


def test_a_collection_of_repeats_keeps_its_groups(rng):
    truth = np.arange(18) % 3
    assert ari(truth, fit(rng.normal(size=(3, 2, 100))[truth]).labels_) == 1


def test_two_small_groups_beside_a_large_one_stay_apart(rng):
    truth = np.repeat(range(3), [60, 5, 5])
    assert ari(truth, fit([gaussian(rng, (0.7, 0, -0.7)[g], 400) for g in truth]).labels_) == 1


def test_groups_along_one_line_are_found(rng):
    series, truth = groups(rng, [0.8, 0.4, 0, -0.4, -0.8], 8, length=800)
    assert ari(truth, fit(series).labels_) == 1


@pytest.mark.parametrize("k", ["auto", 2, 6])
def test_nested_groups_give_both_levels(rng, tmp_path, k):
    X, sector = nested(rng)
    model = fit(X, k)
    levels = model.levels()
    assert levels.columns.tolist() == [2, 6]
    assert ari(sector // 3, levels[2]) == ari(sector, levels[6]) == 1
    np.testing.assert_array_equal(levels[model.n_clusters_], model.labels_)
    assert f"also divide well into {8 - model.n_clusters_} clusters" in str(model)
    model.save(tmp_path / "model.npz")
    assert ct.load_model(tmp_path / "model.npz").levels().equals(levels)


def test_levels_reach_past_the_landmarks(rng, monkeypatch):
    monkeypatch.setattr(_landmarks, "MAX_LANDMARKS", 40)
    X, sector = nested(rng)
    levels = fit(X).levels()
    assert ari(sector // 3, levels[2]) == ari(sector, levels[6]) == 1


def test_flat_groups_have_one_level(rng):
    truth = np.arange(60) % 4
    X = rng.normal(size=(4, 400))[truth] + rng.normal(size=(60, 400))
    assert fit(X).levels().columns.tolist() == [4]


def test_the_evidence_explains_the_choice():
    model = fit(ct.simulate_cds())
    evidence = model.evidence()
    fits = model.members_["silhouette"]
    assert evidence.quality[3] == pytest.approx(
        evidence.modularity[3] + 2 * fits.mean() + fits.min() / 2
    )
    assert evidence.quality.idxmax() == model.n_clusters_ == 3


@pytest.mark.parametrize("k", ["auto", 3])
def test_a_group_too_rare_for_a_sample_of_landmarks_is_found(rng, monkeypatch, k):
    monkeypatch.setattr(_landmarks, "MAX_LANDMARKS", 200)
    truth = np.repeat(range(3), [1000, 1000, 8])
    series = [gaussian(rng, (0.8, 0.2, -0.8)[group], 300) for group in truth]
    assert ari(truth, fit(series, k, views="pairs").labels_) == 1


def test_short_levels_give_a_result(rng):
    for rows in range(10, 31, 4):
        assert len(fit(rng.normal(size=(40, rows)).cumsum(axis=1), transform="none").labels_) == 40


def test_a_failure_of_the_quick_eigensolver_changes_nothing(rng, monkeypatch):
    def fail(*args, **options):
        raise np.linalg.LinAlgError

    X = groups(rng, [0.8, 0, -0.8], 8)[0]
    expected = fit(X).labels_
    monkeypatch.setattr(_eigen, "eigh", fail)
    np.testing.assert_array_equal(fit(X).labels_, expected)
