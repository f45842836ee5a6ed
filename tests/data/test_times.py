"""Time zones, and dates that Polars or Arrow hold."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import copula_transport as ct

DAYS = pd.date_range("2024-03-20", periods=30, name="date")
HOURS = pd.date_range("2024-10-22", "2024-11-06", freq="h", tz="UTC")


@pytest.fixture
def pair(rng):
    x = pd.Series(rng.normal(size=len(HOURS)), HOURS)
    return x, x + rng.normal(size=len(HOURS))


def in_two_zones(x, y):
    return x.tz_convert("Europe/Berlin"), y.tz_convert("America/New_York")


def test_two_zones_are_joined_on_the_instant(pair):
    x, y = pair[0][5:], pair[1][:-7]
    assert ct.tdc(*in_two_zones(x, y)).value == ct.tdc(x, y).value
    found, wanted = (ct.rolling_tdc(*each, window="3D") for each in (in_two_zones(x, y), (x, y)))
    pd.testing.assert_frame_equal(found.value, wanted.value)


@pytest.mark.parametrize("every", ["5min", "1h", "4h"])
def test_two_zones_are_resampled_on_the_instant(pair, every):
    found, wanted = (ct.as_panel(each).resample(every) for each in (in_two_zones(*pair), pair))
    assert_array_equal(found.values, wanted.values)
    assert list(found.time(0)) == list(found.time(1)) == list(wanted.time(0))


def test_one_zone_keeps_its_own_clock_through_a_change(pair):
    panel = ct.as_panel([pair[0].tz_convert("Europe/Berlin")])
    assert_array_equal(panel.resample("5min").values, panel.values)
    assert set(panel.resample("2h").time(0).hour % 2) == {0}
    assert panel.resample("1D").time(0).is_normalized
    days = ct.as_panel([pd.Series(np.arange(30), DAYS.tz_localize("Europe/Berlin"))])
    assert days.windows("10D").lengths.tolist() == [10, 10, 10]


@pytest.mark.parametrize("spell", [str, pd.Timestamp.to_pydatetime])
def test_mixed_offsets_in_an_index(pair, spell):
    def time(stamps):
        index = pd.Index([spell(pd.Timestamp(str(each))) for each in stamps], object)
        return list(ct.as_panel([pd.Series(np.arange(len(index)), index)]).time(0))

    assert time(HOURS.tz_convert("Europe/Berlin")) == list(HOURS)
    assert time(DAYS.tz_localize("Europe/Berlin")) == list(DAYS)
    with pytest.raises(ct.InputError, match="with and without a time zone"):
        time([DAYS[0], HOURS[0]])


def test_polars_keeps_a_time_zone(rng):
    polars = pytest.importorskip("polars")
    frame = pd.DataFrame(rng.normal(size=(30, 2)), DAYS.tz_localize("Europe/Berlin"), ["a", "b"])
    other = polars.from_pandas(frame.reset_index())
    assert list(ct.read(other).time(0)) == list(DAYS)
    assert list(ct.as_panel(other).resample("daily").time(0)) == list(DAYS)


@pytest.mark.parametrize(
    ("index", "kind"),
    [
        (DAYS, "date32"),
        (DAYS, "timestamp[us]"),
        (DAYS.tz_localize("Asia/Tokyo"), "timestamp[us, tz=Asia/Tokyo]"),
        (DAYS - DAYS[0], "duration[us]"),
    ],
)
def test_an_arrow_index_is_like_numpys(rng, index, kind):
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame(rng.normal(size=(30, 2)), index, ["a", "b"])
    arrow = frame.set_axis(index.astype(f"{kind}[pyarrow]")).astype("double[pyarrow]")
    for load in (ct.read, ct.as_panel, lambda each: ct.as_panel({"x": each})):
        found, wanted = (load(each).resample("2D").windows("10D") for each in (arrow, frame))
        assert found.names == wanted.names
        assert load(arrow).shared_time == load(frame).shared_time
        assert_array_equal(found.values, wanted.values)
