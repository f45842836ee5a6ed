import pandas as pd
import pytest

import copula_transport as ct


@pytest.mark.parametrize(
    ("header", "every", "spell"),
    [
        ("year,quarter", "QS", lambda t: f"{t.year},{t.quarter}"),
        ("Year,Qtr", "QS", lambda t: f"{t.year},{t.quarter}"),
        ("Year,Quarter", "QS", lambda t: f"{t.year},Q{t.quarter}"),
        ("Year,Quarter,Month", "MS", lambda t: f"{t.year},{t.quarter},{t.month}"),
        ("Year,Month", "MS", lambda t: f"{t.year},{t.month_name()}"),
        ("Year,Period", "MS", lambda t: f"{t:%Y,M%m}"),
        ("YEAR,MO,DY", "D", lambda t: f"{t:%Y,%m,%d}"),
        ("YEAR,DOY", "D", lambda t: f"{t.year},{t.day_of_year}"),
        ("Date,Hour", "h", lambda t: f"{t:%Y-%m-%d},{t.hour}"),
    ],
)
def test_a_time_spread_over_columns(read_text, header, every, spell):
    times = pd.date_range("2020-01-01", periods=48, freq=every)
    rows = "".join(f"{spell(time)},{i}.5,{i % 7}.5\n" for i, time in enumerate(times))
    panel = read_text(f"{header},a,b\n{rows}")
    assert panel.names == ["a", "b"]
    assert list(panel["a"].index) == list(times)
    assert list(panel["a"]["value"]) == [i + 0.5 for i in range(48)]


def test_a_ticker_is_not_a_month(read_text):
    rows = "".join(f"{2000 + i},{i}.5,{i % 7}.5\n" for i in range(12))
    assert read_text(f"Year,MO,KO\n{rows}").names == ["MO", "KO"]


def test_an_impossible_quarter_is_named(read_text):
    rows = "".join(f"{2000 + i // 5},{i % 5 + 1},{i}.5\n" for i in range(12))
    with pytest.raises(ct.InputError, match="line 6"):
        read_text(f"Year,Quarter,a\n{rows}")


def test_clock_times_keep_their_order_past_midnight(read_text):
    times = pd.date_range("2020-01-01 23:00", periods=12, freq="10min")
    rows = "".join(f"{time:%H:%M:%S},{i}.5,{i % 7}.5\n" for i, time in enumerate(times))
    frame = read_text(f"Time,a,b\n{rows}")["a"]
    assert list(frame.index) == list(times - pd.Timestamp("2020-01-01"))
    assert frame["value"].is_monotonic_increasing
