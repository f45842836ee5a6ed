import json

import numpy as np
import pandas as pd
import pytest

import copula_transport as ct

DAYS = pd.bdate_range("2020-01-01", periods=400)


@pytest.fixture
def frame(rng):
    names = ["clean", "gaps", "zeros", "stuck", "walk", "late", "marked"]
    frame = pd.DataFrame(rng.normal(size=(400, 7)), DAYS, names)
    frame.loc[DAYS[1:399:4], "gaps"] = np.nan
    frame.loc[DAYS[::2], "zeros"] = 0
    frame.loc[DAYS[100:125], "stuck"] = 0.5
    frame.loc[DAYS[:300], "late"] = np.nan
    frame.loc[DAYS[7], "marked"] = -999
    return frame.assign(walk=frame["walk"].cumsum(), flat=1.0, void=np.nan, twin=frame["clean"])


def test_the_table(frame):
    table = ct.inspect(frame).table
    assert table.loc["late", ["first", "last", "rows"]].tolist() == [DAYS[300], DAYS[-1], 100]
    assert table["missing"][["clean", "gaps", "late", "void"]].tolist() == [0, 0.25, 0, 1]
    assert table["ties"][["clean", "zeros"]].tolist() == [0, 0.5]
    assert table["stale"][["clean", "stuck"]].tolist() == [1, 25]
    assert table.loc["flat", "flat"] == ["value"]


def test_each_fault_is_found_in_its_own_series(frame):
    assert {finding.kind: finding.series for finding in ct.inspect(frame).findings} == {
        "unusable": ["flat", "void"],
        "missing": ["gaps"],
        "ties": ["zeros"],
        "stale": ["stuck"],
        "levels": ["walk"],
        "sentinel": ["marked"],
        "copy": ["twin"],
        "span": ["late"],
    }


def test_a_series_too_short_to_rank_is_still_described():
    row = ct.inspect([[1, 2, 2, 3]]).table.iloc[0]
    assert (row["rows"], row["ties"], row["stale"]) == (4, 0.5, 2)


def test_clean_data_have_no_findings(rng):
    assert ct.inspect(rng.normal(size=(5, 3, 200))).summary().endswith("No findings.")


def test_runs_that_rare_events_explain_are_not_stale(rng):
    findings = ct.inspect(rng.random((20, 1000)) < 0.05).findings
    assert [finding.kind for finding in findings] == ["ties"]


def test_one_flat_channel_is_named(rng):
    X = rng.normal(size=(10, 3, 50))
    X[4, 2] = 7
    (finding,) = ct.inspect(X).findings
    assert "series '4', channel '2' is constant" in finding.problem


def test_json_and_html(frame):
    result = ct.inspect(frame.rename(columns={"gaps": "<i>"}))
    data = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert (data["series"][0]["first"], data["series"][8]["first"]) == ("2020-01-01", None)
    assert "<i>" not in result._repr_html_()


def test_a_price_that_halves_and_stays_there_may_be_a_split(rng):
    prices = pd.DataFrame(
        80 * np.exp(rng.normal(0, 0.015, (400, 3)).cumsum(axis=0)), DAYS, [*"abc"]
    )
    prices.iloc[200:, 0] /= 2
    prices.iloc[200, 1] /= 2
    (finding,) = (each for each in ct.inspect(prices).findings if each.kind == "split")
    assert finding.series == ["a"]
    assert str(DAYS[200].date()) in finding.problem
