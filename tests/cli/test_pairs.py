import json

import numpy as np
import pandas as pd
import pytest
from pages import results, run, words

import copula_transport as ct
from copula_transport.cli._main import main


@pytest.fixture
def prices(tmp_path, rng):
    steps = rng.normal(size=(300, 3))
    steps[:, 1] += 2 * steps[:, 0]
    days = pd.bdate_range("2021", periods=300, name="date")
    frame = pd.DataFrame(np.exp(steps.cumsum(axis=0) / 100), days, ["007", "NA", "other"])
    frame.assign(flat=1.0).to_csv(tmp_path / "prices.csv")
    return str(tmp_path / "prices.csv")


def test_writes_the_table_and_the_record(prices, tmp_path, capsys):
    assert not main(["pairs", prices, "--out", str(tmp_path / "out"), "--quiet"])
    shown = capsys.readouterr().out
    assert "log changes" in shown and "'flat'" in shown and "1 of 3 tested pairs" in shown
    table = pd.read_csv(tmp_path / "out/pairs.csv", dtype={"x": str}, keep_default_na=False)
    assert table.loc[0, ["x", "y", "n_rows"]].tolist() == ["007", "NA", 299]
    np.testing.assert_allclose(table.pvalue, ct.pair_table(ct.read(prices)).pvalue.dropna())
    record = json.loads((tmp_path / "out/run.json").read_text())
    assert record["results"]["n_significant"] == 1 and "flat" in record["left_out"]


def test_json_and_targets(prices, capsys):
    assert not main(["pairs", prices, "--json", "--quiet", "--targets", "v,circle", "--top", "2"])
    data = json.loads(capsys.readouterr().out)
    assert (data["n_pairs"], len(data["strongest"])) == (3, 2)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        (["--targets", "spiral"], "comonotone"),
        (["--alpha", "5"], "--alpha"),
        (["--bins=1"], "bins"),
    ],
)
def test_a_bad_option_exits_2_and_writes_nothing(prices, tmp_path, capsys, option, message):
    assert main(["pairs", prices, "--out", str(tmp_path / "out"), *option]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out/pairs.csv").exists()


def test_a_pair_that_only_the_second_test_finds_is_counted_apart(tmp_path, rng, capsys):
    a, b, noise, more = rng.normal(size=(4, 600))
    frame = pd.DataFrame({"a": a, "u": a**2 + 0.5 * noise, "b": b, "c": b + more})
    page = run(tmp_path, "pairs", frame.rename_axis("time"), "--given", "others")
    found, links = results(page), pd.read_csv(page.with_name("links.csv"))
    assert found["patterns"] == links["pattern"].value_counts().to_dict() == {"together": 1}
    assert (found["n_significant"], found["n_hinted"]) == (1, 1)
    for text in (capsys.readouterr().out, words(page)):
        assert "Patterns: 1 moving together." in text
        assert "Not counted as links: 1 more pair passes only a second test" in text
    assert "no direction (second test only)" in words(page)


def test_no_discovery_is_not_called_independence(tmp_path, rng):
    frame = pd.DataFrame(rng.normal(size=(50, 3)), columns=[*"abc"]).rename_axis("time")
    page = run(tmp_path, "pairs", frame, "--alpha", 0.001)
    assert "No pair is clearly dependent, of 3 tested" in words(page)
