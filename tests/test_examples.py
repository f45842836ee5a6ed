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
    printed, variables = run("eeg.py")
    assert "Adjusted Rand index with the conditions: 1.00" in printed
    assert variables["difference"].pvalue < 0.05
    assert Path("eeg_states.png").stat().st_size


def test_eeg_from_files(run, rng):
    edfio = pytest.importorskip("edfio")
    Path("study").mkdir()
    for name in ("S1R1", "S1R2", "S2R1", "S2R2"):
        signals = [edfio.EdfSignal(rng.normal(size=2000), 100, label=c) for c in ("C3", "C4", "Oz")]
        edfio.Edf(signals).write(f"study/{name}.edf")
    assert "No difference was found" in run("eeg.py", "study", r"S\d", r"R\d")[0]


def test_gait(run):
    printed, _ = run("gait.py")
    assert "Clusters found: 3" in printed
    assert "Adjusted Rand index: 1.00" in printed
    assert "3 regimes in 5 spells" in printed
    assert Path("gait_activities.png").stat().st_size


def test_gait_from_a_folder(run, rng):
    Path("trials").mkdir()
    for number in range(2):
        table = pd.DataFrame(rng.normal(size=(1000, 3)) + 5, columns=["acc_x", "acc_y", "acc_z"])
        table.assign(time=np.arange(1000) / 50).to_csv(f"trials/{number}.csv", index=False)
    assert "Clusters found: 1" in run("gait.py", "trials")[0]
