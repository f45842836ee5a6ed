import json

import numpy as np
import pandas as pd
import pytest

from copula_transport.cli._main import main


@pytest.fixture
def prices(rng):
    moves = np.repeat(rng.normal(size=(400, 2)), 4, axis=1) + 0.5 * rng.normal(size=(400, 8))
    dates = pd.bdate_range("2020", periods=400, name="date")
    table = pd.DataFrame(100 + moves.cumsum(axis=0), dates, list("abcdefgh"))
    table.iloc[200:, 0], table.iloc[:300, 7] = np.nan, np.nan
    return table


def test_of_two_series_that_never_meet_the_shorter_is_left_out(prices, tmp_path, capsys):
    prices.to_csv(tmp_path / "prices.csv")
    assert main(["cluster", str(tmp_path / "prices.csv"), "-k", "2", "--json"]) == 0
    results = json.loads(capsys.readouterr().out)
    assert results["left_out"] == {"h": "it shares too few dates with 1 series"}
    assert [cluster["members"] for cluster in results["clusters"]] == [list("abcd"), list("efg")]


def test_with_nothing_else_to_cluster_the_pair_is_named(prices, tmp_path, capsys):
    prices[["a", "h"]].to_csv(tmp_path / "prices.csv")
    assert main(["cluster", str(tmp_path / "prices.csv")]) == 2
    assert "'a' and 'h' share 0 rows" in capsys.readouterr().err
