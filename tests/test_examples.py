"""Each example runs on its own simulated data, and on a user's file."""

import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from copula_transport.cli._main import main

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")

    def run(name, *arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        variables = runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        printed = capsys.readouterr().out
        assert ("simulated" in printed) == (not arguments)
        return printed, variables

    yield run
    plt.close("all")


def test_credit_curves(run):
    printed, _ = run("credit_curves.py")
    assert "1 of 12 series changed cluster" in printed
    assert printed.rstrip().endswith("'SIM_BANK_4'")


def test_credit_curves_from_a_file(run):
    main(["example", "curves.csv"])
    assert "0 of 12 series changed cluster" in run("credit_curves.py", "curves.csv")[0]


def test_eeg(run):
    found = run("eeg.py")[1]["found"]
    seconds = [time.total_seconds() for time in found.changes.times]
    assert seconds == pytest.approx([30, 60, 90], abs=1)
    assert (found.n_regimes, len(found.periods)) == (2, 4)
    assert Path("eeg_regimes.png").stat().st_size


def test_eeg_from_a_file(run, rng):
    edfio = pytest.importorskip("edfio")
    signals = [
        edfio.EdfSignal(rng.normal(size=4000), 100, label=name) for name in ("C3", "C4", "Oz")
    ]
    edfio.Edf(signals).write("rest.edf")
    assert "One regime" in run("eeg.py", "rest.edf")[0]


def test_gait(run):
    printed, _ = run("gait.py")
    assert "Clusters found: 3" in printed
    assert "Adjusted Rand index: 1.00" in printed


def test_gait_from_a_folder(run, rng):
    Path("trials").mkdir()
    for number in range(12):
        hip, noise = rng.normal(size=(2, 200))
        trial = {"time": np.arange(200), "hip": hip, "knee": noise + 2 * (-1) ** number * hip}
        pd.DataFrame(trial).to_csv(f"trials/{number}.csv", index=False)
    assert "Clusters found: 2" in run("gait.py", "trials")[0]
