"""Conditions compared by relabelling: valid with subjects, and right about where."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import copula_transport as ct
from copula_transport.cli._main import main


def study(rng, labels, subjects, effect, rows=150):
    """Every subject has its own link between channels 0 and 1; the labels link 1 and 2."""
    X = rng.normal(size=(len(labels), 3, rows))
    X[:, 0] += rng.normal(size=subjects.max() + 1)[subjects, None] * X[:, 1]
    X[:, 2] += effect * labels[:, None] * X[:, 1]
    return X


@pytest.mark.parametrize("design", ["between", "within"])
def test_subjects_alone_are_no_difference(rng, design):
    subjects = np.arange(48) // 4
    labels = subjects % 2 if design == "between" else np.arange(48) % 2
    options = {"groups": subjects, "views": "pairs", "n_resamples": 99, "transform": "none"}
    found = [
        ct.difference_test(study(rng, labels, subjects, 0, 40), labels, rng=seed, **options)
        for seed in range(60)
    ]
    assert {each.design for each in found} == {design}
    assert sum(each.pvalue <= 0.05 for each in found) <= 7
    assert 0.35 < np.mean([each.pvalue for each in found]) < 0.65
    assert all(each.pvalue <= each.table["pvalue_adjusted"].min() for each in found)


def test_three_conditions_and_their_correlations(rng):
    subjects, labels = np.arange(48) // 6, np.arange(48) % 3
    X = study(rng, labels, subjects, 0.4)
    found = ct.difference_test(X, labels, groups=subjects, views=("pairs", "lags"))
    best = found.table.iloc[0]
    assert (found.pvalue < 0.001, best["x"], best["y"], best["lag"]) == (True, 1, 2, 0)
    wanted = np.mean([spearmanr(x[1], x[2])[0] for x in X[labels == 2]])
    assert best["in 2"] == pytest.approx(wanted, abs=0.04)
    assert {*found.channels.index[:2]} == {1, 2}


def test_few_subjects_give_the_exact_p_value(rng):
    subjects, labels = np.arange(16) // 4, np.arange(16) % 2
    X = study(rng, labels, subjects, 2)
    found = ct.difference_test(X, labels, groups=subjects, views="pairs")
    assert (found.pvalue, found.n_resamples) == (2 / 2**4, 2**4 - 1)
    assert "few_subjects" in [note.code for note in found.notes]


@pytest.mark.parametrize("grouped", [True, False])
def test_order_and_workers_do_not_matter(rng, grouped):
    subjects = np.arange(40) // 2
    X, order = study(rng, subjects % 2, subjects, 0.1), rng.permutation(40)
    a, b = (
        ct.difference_test(
            X[i],
            subjects[i] % 2,
            groups=subjects[i] if grouped else None,
            n_resamples=199,
            n_jobs=n,
        )
        for i, n in [(np.arange(40), 1), (order, 2)]
    )
    assert a.pvalue == b.pvalue
    pd.testing.assert_frame_equal(a.table, b.table)


def test_lags_are_times_and_bands_are_named(rng):
    labels = np.arange(24) % 2
    X, shared = rng.normal(size=(24, 2, 500)), rng.normal(size=(24, 1, 500))
    alpha = np.array(ct.as_panel(shared, rate=125).band("alpha").values)
    panel = ct.as_panel(X + 2 * labels[:, None, None] * alpha, rate=125, labels=labels)
    found = ct.difference_test(panel, views="lags", bands="alpha,gamma", n_resamples=999)
    table = found.significant.set_index("name")
    assert table.loc["channel 0 with itself at lag 32 ms", ["lag", "lag_ms"]].tolist() == [4, 32]
    assert set(table["band"].dropna()) == {"alpha"}


def test_windows_count_once_for_their_recording(rng):
    recordings = ct.as_panel(rng.normal(size=(8, 2, 400)), labels=[*"aaaabbbb"])
    assert ct.difference_test(recordings.windows(50), views="pairs").n_subjects == 8
    assert "among 8 series." in ct.difference_test(recordings, views="pairs").summary()
    spells = ct.as_panel([rng.normal(size=(2, 1200))], labels=np.arange(1200) // 200 % 2)
    assert ct.difference_test(spells.windows(50), views="pairs").n_subjects == 6


def test_what_cannot_be_compared_is_named(rng):
    X = rng.normal(size=(10, 2, 50))
    found = ct.difference_test(X, [*"ababababa", None], groups=[*"ppqqrrsstt"], views="pairs")
    assert [note.series for note in found.notes if note.code == "left_out"] == [(9,), (8,)]
    with pytest.raises(ct.InputError, match="--labels"):
        ct.difference_test(X)
    with pytest.raises(ct.InputError, match="at least two subjects each"):
        ct.difference_test(X, [*"aaaaabbbbb"], groups=[*"pppppqqqqq"])


def test_the_command(rng, tmp_path, capsys):
    subjects, labels = np.arange(20) // 2, np.arange(20) % 2
    np.savez(tmp_path / "eeg.npz", X=study(rng, labels, subjects, 1), y=labels, group=subjects)
    options = ["--rate", "100", "--band", "1-40", "--out", str(tmp_path / "out"), "--json"]
    assert main(["difference", str(tmp_path / "eeg.npz"), *options]) == 0
    results = json.loads(capsys.readouterr().out)
    assert (results["design"], results["pvalue"] < 0.01) == ("within", True)
    assert len(pd.read_csv(tmp_path / "out" / "differences.csv")) == results["n_copulas"]
    assert "1 with 2" in (tmp_path / "out" / "report.html").read_text().replace("channel ", "")


def test_rest_differs_from_arithmetic(real_data):
    panel = ct.read(real_data / "subjects" / "arithmetic.npz")
    assert ct.difference_test(panel).pvalue < 0.001
