"""States that subjects share, under gains and couplings that are each subject's own."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import adjusted_rand_score

import copula_transport as ct
from copula_transport.cli._main import main


def cohort(seed, subjects=6, each=12, shares=(0.5,)):
    """A state makes channel 0 louder. Subjects mix and scale their channels far more."""
    rng, X, states = np.random.default_rng(seed), [], []
    for subject in range(subjects):
        own = np.arange(each) < shares[subject % len(shares)] * each
        sources = rng.normal(size=(each, 4, 200))
        sources[own, 0] *= 2
        mixing = np.eye(4) + 0.35 * rng.normal(size=(4, 4))
        X += list(rng.lognormal(size=(4, 1)) * (mixing @ sources) + rng.normal(size=(4, 1)))
        states += list(own)
    return np.array(X), np.array(states), np.arange(len(X)) // each


@pytest.fixture(scope="module")
def fitted():
    X, states, groups = cohort(0)
    return ct.CopulaClustering(2, align=True).fit(X, groups=groups), X, states, groups


def codes(model):
    return [note.code for note in model.notes_]


def test_states_are_found_where_the_default_finds_subjects(fitted):
    model, X, states, groups = fitted
    assert adjusted_rand_score(states, model.labels_) == 1
    assert "subjects" not in codes(model)
    assert "subjects" in codes(ct.CopulaClustering(2).fit(X, groups=groups))
    assert ct.CopulaClustering(align=True).fit(X, groups=groups).n_clusters_ == 2


def test_subjects_without_states_are_one_cluster():
    X, _, groups = cohort(1, shares=(0,))
    assert ct.CopulaClustering(align=True).fit(X, groups=groups).n_clusters_ == 1


def test_uneven_mixes_of_states():
    X, states, groups = cohort(2, shares=(0.15, 0.8, 0.5))
    labels = ct.CopulaClustering(2, align=True).fit_predict(X, groups=groups)
    assert adjusted_rand_score(states, labels) == 1


def test_order_names_and_gains_do_not_matter(fitted, rng):
    model, X, _, groups = fitted
    order, bent = rng.permutation(len(X)), np.arcsinh(X * (1 + groups)[:, None, None])
    again = ct.CopulaClustering(2, align=True, n_jobs=1).fit(bent[order], groups=9 - groups[order])
    assert_array_equal(again.labels_, model.labels_[order])
    assert_array_equal(again.distances_, model.distances_.to_numpy()[np.ix_(order, order)])


def test_a_saved_model_serves_new_subjects(fitted, tmp_path):
    model, X, states, _ = fitted
    model.save(tmp_path / "model.npz")
    loaded, loud = ct.load_model(tmp_path / "model.npz"), model.labels_[states][0]
    new, wanted, groups = cohort(3, subjects=2, shares=(0.5, 0.25))
    assert_array_equal(loaded.predict(new, groups=groups) == loud, wanted)
    assert_array_equal(loaded.predict(new[:12]) == loud, wanted[:12])
    assert_array_equal(loaded.predict(X[5:8]), model.labels_[5:8])


def test_stability_drops_subjects(fitted):
    model, X, _, groups = fitted
    assert model.stability(n_resamples=3).verdicts.tolist() == ["stable"] * 2
    by_subject = ct.CopulaClustering(6).fit(X, groups=groups).stability(n_resamples=3)
    assert by_subject.overall["dropping"] < 1


def test_what_cannot_be_aligned_is_refused(fitted):
    _, X, _, groups = fitted
    with pytest.raises(ct.InputError, match="--groups"):
        ct.CopulaClustering(align=True).fit(X)
    with pytest.raises(ct.InputError, match="several series from each"):
        ct.CopulaClustering(align=True).fit(X, groups=range(len(X)))
    with pytest.raises(ct.InputError, match="Leave out method"):
        ct.CopulaClustering(align=True, method="exact").fit(X, groups=groups)
    patients = ct.as_panel(X, groups=groups, labels=groups % 2)
    assert "not_aligned" in codes(ct.CopulaClustering(2, align=True).fit(patients))


def test_the_commands(fitted, tmp_path, capsys):
    _, X, states, groups = fitted
    np.savez(path := tmp_path / "eeg.npz", X=X, y=states, group=groups, rate=100)
    options = ["--band", "1-40", "--align", "-k", "2", "--no-stability"]
    assert main(["cluster", str(path), *options, "--out", str(tmp_path / "out")]) == 0
    assert "1.00 with the known labels" in capsys.readouterr().out
    assert main(["assign", str(tmp_path / "out"), str(path)]) == 0


def test_rest_and_arithmetic_across_36_people(real_data):
    panel = ct.read(real_data / "subjects" / "arithmetic.npz", band=(1, 40))
    labels = ct.CopulaClustering(2, align=True).fit(panel).labels_
    assert adjusted_rand_score(panel.labels, labels) > 0.6
