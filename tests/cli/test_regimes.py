import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

from copula_transport.cli._main import main

DATES = pd.bdate_range("2020-01-01", periods=801, name="date")


@pytest.fixture
def prices(tmp_path, rng):
    """Two groups of three; after 400 days, the first series changes sides."""
    moves = rng.normal(size=(801, 2)).repeat(3, axis=1)
    moves[401:, 0] = moves[401:, 5]
    levels = 100 * np.exp(0.01 * (moves + 0.4 * rng.normal(size=moves.shape)).cumsum(axis=0))
    pd.DataFrame(levels, DATES, ["=SUM(A1)", *"bcdef"]).to_csv(tmp_path / "prices.csv")
    return str(tmp_path / "prices.csv")


def test_files_and_summary(prices, tmp_path, capsys):
    out, split = tmp_path / "out", str(DATES[401].date())
    options = ["--window", "100", "--step", "50", "--split", split, "--clusters", "2", "-k", "2"]
    assert main(["regimes", prices, *options, "--out", str(out)]) == 0
    printed = capsys.readouterr().out
    assert "2 regimes in 15 windows of 100 rows" in printed
    assert "1 of 6 series changed cluster" in printed
    tables = {path.stem: pd.read_csv(path) for path in out.glob("*.csv")}
    assert {name: len(table) for name, table in tables.items()} == {
        "regimes": 2,
        "windows": 15,
        "changes": 1,
        "changed_pairs": 3,
        "rolling_means": 15 * 6,
        "rolling_tdc": 15 * 15,
        "moves": 6,
    }
    assert set(tables["rolling_tdc"]["end"]) == set(tables["windows"]["end"])
    assert set(tables["changed_pairs"]["x"]) == {"'=SUM(A1)"}
    assert imread(out / "timeline.png").std() > 0.05
    run = json.loads((out / "run.json").read_text())
    assert run["results"]["moves"]["moved"] == ["=SUM(A1)"]
    assert sum(note.startswith("Cut ") for note in run["notes"]) == 1


def test_means_come_in_parts_and_cover_every_window(prices, tmp_path, monkeypatch, capsys):
    command = ["regimes", prices, "--window", "150", "--out"]
    assert main([*command, str(tmp_path / "whole")]) == 0
    monkeypatch.setattr("copula_transport.temporal._rolling.MAX_VALUES", 40)
    monkeypatch.setattr("copula_transport.cli._regimes._VALUES_AT_ONCE", 40)
    assert main([*command, str(tmp_path / "parts")]) == 0
    assert "it would have 90 rows" in capsys.readouterr().out
    whole, parts = (pd.read_csv(tmp_path / one / "rolling_means.csv") for one in ("whole", "parts"))
    pd.testing.assert_frame_equal(whole, parts)
    assert parts["end"].unique().tolist() == [*pd.read_csv(tmp_path / "parts/windows.csv")["end"]]


def test_many_series_get_means_and_all_pairs_on_request(tmp_path, rng, capsys):
    names = [f"s{i}" for i in range(101)]
    pd.DataFrame(rng.normal(size=(120, 101)), DATES[:120], names).to_csv(tmp_path / "many.csv")
    out = tmp_path / "out"
    command = ["regimes", str(tmp_path / "many.csv"), "--window", "60", "--out", str(out)]
    assert main(command) == 0
    assert "add --all-pairs" in capsys.readouterr().out
    assert "add --all-pairs" in (out / "report.html").read_text("utf-8")
    assert not (out / "rolling_tdc.csv").exists()
    means = pd.read_csv(out / "rolling_means.csv", index_col=["end", "series"])["value"]

    assert main([*command, "--all-pairs"]) == 0
    assert "add --all-pairs" not in capsys.readouterr().out
    pairs = pd.read_csv(out / "rolling_tdc.csv")
    both = pd.concat(pairs.rename(columns={side: "series"}) for side in "xy")
    expected = both.groupby(["end", "series"])["value"].mean()
    pd.testing.assert_series_equal(means.sort_index(), expected)


def test_json_for_a_steady_period(prices, capsys):
    assert (
        main(["regimes", prices, "--end", str(DATES[400].date()), "--alpha", "0.005", "--json"])
        == 0
    )
    results = json.loads(capsys.readouterr().out)
    assert (results["regimes"]["n_regimes"], results["regimes"]["transform"]) == (1, "log")
    assert results["changes"]["table"] == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--window", "soon"], "duration"),
        (["--clusters", "2"], "--split"),
        (["--all-pairs"], "--out"),
        (["-k", "99"], "window"),
    ],
)
def test_bad_options_are_explained(prices, options, message, capsys):
    assert main(["regimes", prices, *options]) == 2
    assert message in capsys.readouterr().err
