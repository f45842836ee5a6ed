"""Collections that are fitted on a sample and placed batch by batch, with the limits lowered."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score as ari

import copula_transport as ct
from copula_transport.cli._main import main
from copula_transport.cluster import _landmarks, _stream
from copula_transport.data import _stored

N, LANDMARKS = 900, 60


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(_landmarks, "MAX_LANDMARKS", LANDMARKS)
    monkeypatch.setattr(_stream, "_SERIES_AT_ONCE", 128)
    monkeypatch.setattr(_stored, "MOST_HELD", 20_000)


def planted(links=(0.0, 1.5, -1.5), n=N, rows=96):
    rng = np.random.default_rng(0)
    truth, X = np.arange(n) % len(links), rng.normal(size=(n, 2, rows))
    X[:, 1] += np.array(links)[truth, None] * X[:, 0]
    return X.astype(np.float32), truth


def fit(X, k=3, **options):
    return ct.CopulaClustering(k, **{"n_jobs": 1, **options}).fit(X)


@pytest.mark.parametrize("k", [3, "auto"])
def test_planted_clusters_are_found_and_predicted(k):
    X, truth = planted()
    model = fit(X, k)
    assert ari(truth, model.labels_) == 1 and len(model.distances_) == LANDMARKS
    placed, rest = model.assign(X), np.setdiff1d(range(N), model.landmarks_)
    np.testing.assert_array_equal(placed["cluster"], model.labels_)
    np.testing.assert_allclose(placed["silhouette"][rest], model.members_["silhouette"][rest])
    pd.testing.assert_frame_equal(model.assign(X[:20]), placed[:20])


def test_the_source_the_order_and_the_workers_change_nothing(tmp_path):
    X = planted((0.0, 0.3, -0.3))[0]
    np.save(tmp_path / "X.npy", X)
    expected, order = fit(X.astype(float)).members_, np.random.default_rng(1).permutation(N)
    sources = X, list(X), np.load(tmp_path / "X.npy", mmap_mode="r"), ct.read(tmp_path / "X.npy")
    for source in sources:
        assert fit(source, n_jobs=2).members_.set_axis(expected.index).equals(expected)
    shuffled = fit(X[order]).members_.set_axis(expected.index[order])
    pd.testing.assert_frame_equal(shuffled.sort_index(), expected)


def test_running_totals_are_sampled_in_any_order():
    X, truth = planted()
    X = np.exp(X.astype(float) / 4).cumsum(axis=2)
    forward, backward = fit(X, transform="diff"), fit(X[::-1], transform="diff")
    assert ari(truth, forward.labels_) == 1
    np.testing.assert_array_equal(forward.landmarks_, np.sort(N - 1 - backward.landmarks_))


def test_one_series_below_zero_rules_out_log_changes():
    X = np.exp(0.1 * planted(rows=300)[0].astype(float).cumsum(axis=2))
    assert fit(X).recipe_.changes == ["log", "log"]
    X[517, 1, 40] = -1
    assert fit(X).recipe_.changes == ["log", "diff"]


def test_bad_series_are_named_wherever_they_are():
    X = planted()[0]
    X[[5, 700], 0] = 1
    note = next(note for note in fit(X).notes_ if note.code == "constant")
    assert note.series == (5, 700) and "'5'" in note and "'700'" in note
    X[811] = np.nan
    with pytest.raises(ct.InputError, match="series '811', channel '0' is empty"):
        fit(X)
    X[811, 1, 3] = np.inf
    with pytest.raises(ct.InputError, match="infinite value in series '811', channel '1', row 3"):
        fit(X)


def test_series_of_any_length_and_with_gaps():
    X, truth = planted(rows=200)
    X[::7, 0, 10:14] = np.nan
    series = [one[:, : 120 + i % 80] for i, one in enumerate(X)]
    model = fit(series)
    assert ari(truth, model.labels_) == 1
    np.testing.assert_array_equal(fit(series[::-1]).labels_[::-1], model.labels_)


def test_a_saved_model_holds_only_the_landmarks(tmp_path):
    X = planted()[0]
    model = fit(X)
    model.save(tmp_path / "model.npz")
    with np.load(tmp_path / "model.npz") as arrays:
        assert {len(array) for array in arrays.values() if array.ndim == 3} == {LANDMARKS}
    loaded = ct.load_model(tmp_path / "model.npz")
    assert loaded.members_.equals(model.members_) and loaded.assign(X).equals(model.assign(X))
    other = int(np.setdiff1d(range(N), model.landmarks_)[-1])
    assert model.neighbours(X[other])["series"][0] == other
    assert model.neighbours(other, count=3).equals(
        model.neighbours(X[other], count=4)[1:].reset_index(drop=True)
    )
    assert set(loaded.neighbours(X[other], count=N)["series"]) == set(model.landmarks_)
    with pytest.raises(ct.InputError, match="only its 60 landmarks"):
        loaded.neighbours(other)


def test_levels_need_no_features(tmp_path):
    X, truth = planted((3.0, 1.0, -1.0, -3.0), rows=400)
    fit(X, 2, views="pairs").save(tmp_path / "model.npz")
    assert ari(truth, ct.load_model(tmp_path / "model.npz").levels()[4]) > 0.99


def test_the_checks_of_a_clustering_run_on_its_landmarks():
    X, truth = planted()
    model = pickle.loads(pickle.dumps(fit(X)))
    assert set(model.stability(n_resamples=2).verdicts) == {"stable"}
    assert model.agreement(truth)["ari"].tolist() == [1, 1]
    assert "channel 0 with channel 1" in str(model.explain())


def test_memory_does_not_follow_the_values(tmp_path):
    peaks = []
    for n in (N, 4 * N):
        np.save(path := tmp_path / f"{n}.npy", planted(n=n, rows=256)[0])
        tracemalloc.start()
        fit(np.load(path, mmap_mode="r"))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 3 * N * 1_000  # A series as float64 takes 4,096 bytes.


def test_the_commands_leave_out_and_name_a_bad_series(tmp_path, capsys):
    X, truth = planted()
    X[811] = 0
    np.save(path := tmp_path / "X.npy", X)
    out, again = tmp_path / "out", tmp_path / "again"
    assert main(["cluster", str(path), "-k", "3", "--no-stability", "--out", str(out)]) == 0
    assert main(["assign", str(out), str(path), "--out", str(again)]) == 0
    assert capsys.readouterr().out.count("811") >= 2
    first, second = (pd.read_csv(folder / "labels.csv") for folder in (out, again))
    assert ari(truth[first["series"]], first["cluster"]) == 1 and len(first) == N - 1
    assert first["cluster"].equals(second["cluster"])


def test_an_interrupted_fit_resumes_from_its_batches(tmp_path, monkeypatch):
    X, described, place = planted()[0], [], _stream.IntraSpace.place

    def counted(space, panel, n_jobs):
        described.append(len(panel))
        return place(space, panel, n_jobs)

    monkeypatch.setattr(_stream.IntraSpace, "place", counted)
    with ct.checkpoint(tmp_path):
        first = fit(X)
        assert sum(described) > N
        described.clear()
        assert fit(X).members_.equals(first.members_) and sum(described) < N / 4
