from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import copula_transport as ct

DAYS = pd.bdate_range("2023-01-02", "2024-12-31")


@pytest.fixture
def frames(rng):
    made = {n: pd.DataFrame(rng.normal(size=(len(DAYS), 2)), DAYS, ["1Y", "5Y"]) for n in "abc"}
    made["b"].iloc[::3, 0] = np.nan
    return made | {"c": made["c"].loc["2024-06":]}


@pytest.fixture
def panel(frames):
    return replace(ct.as_panel(frames), labels=pd.Series({"a": "US", "b": "EU", "c": "EU"}))


def test_select(panel, frames):
    chosen = panel.select(series="c,A", channels="5*", start="2024-03", end="2024-07")
    assert (chosen.names, chosen.channels) == (["c", "a"], ["5Y"])
    assert chosen.labels.tolist() == ["EU", "US"]
    assert chosen["a"].equals(frames["a"].loc["2024-03-01":"2024-07-31", ["5Y"]])
    assert panel.select(end=2023).lengths.tolist() == [260, 260, 0]


def test_select_rows_of_undated_series():
    panel = ct.as_panel(np.arange(20).reshape(2, 10)).select(series=1, start="2", end=4)
    assert panel.values[0].tolist() == [[12, 13, 14]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"series": "d"}, "'a', 'b', 'c'"),
        ({"start": "01/02/2024"}, "2020-01-31"),
        ({"start": "2030"}, "2023-01-02 to 2024-12-31"),
    ],
)
def test_a_bad_choice_shows_what_there_is(panel, options, message):
    with pytest.raises(ct.InputError, match=message):
        panel.select(**options)


@pytest.mark.parametrize(("every", "rule"), [("weekly", "W-FRI"), ("monthly", "ME")])
@pytest.mark.parametrize("aggregate", ["last", "mean", "sum"])
def test_resample_equals_pandas(panel, frames, every, rule, aggregate):
    found = panel.resample(every, aggregate=aggregate)
    for name, frame in frames.items():
        wanted = frame.resample(rule).agg(aggregate)
        assert list(found[name].index) == list(wanted.index)
        assert_allclose(found[name], wanted)


def test_resample_needs_dates():
    with pytest.raises(ct.InputError, match="needs dates"):
        ct.as_panel(np.ones((2, 9))).resample("weekly")


def test_windows_remember_their_source_and_start(panel, frames):
    cut = panel.windows(200, step=100)
    assert cut.origins["source"].tolist() == ["a"] * 4 + ["b"] * 4
    assert cut.origins["start"].tolist() == list(DAYS[:400:100]) * 2
    assert cut.labels.tolist() == ["US"] * 4 + ["EU"] * 4
    assert_array_equal(cut[f"b@{DAYS[100].date()}"], frames["b"][100:300])
    assert "shorter than one window" in cut.left_out["c"]
    assert "44 rows" in str(cut.notes)
    assert not cut.shared_time


@pytest.mark.parametrize("rate", [160, 3, 975])
def test_windows_of_a_duration(rng, rate):
    time = pd.to_timedelta(np.round(np.arange(30 * rate) * 1e9 / rate).astype("int64"))
    panel = ct.as_panel({"r": pd.Series(rng.normal(size=len(time)), time)})
    cut = panel.windows("10s", step="5s")
    assert cut.names == ["r@0s", "r@5s", "r@10s", "r@15s", "r@20s"]
    assert set(cut.lengths) == {10 * rate}
    assert panel.select(start="10s", end="20s").lengths[0] == 10 * rate + 1


def test_windows_of_calendar_months(panel):
    assert panel.select(series="a").windows("6M").names == [
        *("a@2023-01-02", "a@2023-07-03", "a@2024-01-02")
    ]


@pytest.mark.parametrize(
    ("length", "step"), [(2, None), (9999, None), ("soon", None), (10, "1D"), (10, 0), ("0s", None)]
)
def test_bad_windows(panel, length, step):
    with pytest.raises(ct.InputError):
        panel.windows(length, step=step)


def test_too_many_windows_are_refused(panel):
    with pytest.raises(ct.LimitError, match="longer step"):
        panel.windows("30D", step="1s")
