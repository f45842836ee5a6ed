import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import copula_transport as ct
from copula_transport.data._convert import as_pair

DAYS = pd.bdate_range("2024-01-01", periods=12)


@pytest.fixture
def X(rng):
    return rng.normal(size=(3, 2, 12))


def test_arrays_have_time_last(X):
    recordings, table = ct.as_panel(X), ct.as_panel(X[:, 0])
    assert_array_equal(recordings[1], X[1].T)
    assert (recordings.shared_time, table.shared_time) == (False, True)
    assert ct.as_panel([X[0], X[1, :, :7]]).lengths.tolist() == [12, 7]


@pytest.mark.parametrize("shape", [(4, 500, 3), (4, 2000, 8)])
def test_a_transposed_array_names_the_layout(shape):
    with pytest.raises(ct.InputError, match=r"\(series, channels, time\)"):
        ct.as_panel(np.zeros(shape))


def test_more_channels_than_rows_is_no_error(rng):
    assert len(ct.as_panel(rng.normal(size=(2, 20, 5))).channels) == 20


def test_channels_are_matched_by_name(X):
    frame = pd.DataFrame(X[0].T, DAYS, ["a", "b"])
    assert_array_equal(*ct.as_panel({"x": frame, "y": frame[["b", "a"]][::-1]}).values)
    with pytest.raises(ct.InputError, match="'y' lacks channel 'b'"):
        ct.as_panel({"x": frame, "y": frame.rename(columns={"b": "c"})})


def test_series_are_joined_on_their_dates(X):
    x = pd.Series(X[0, 0], DAYS)
    union, table = as_pair(x.drop(DAYS[3]), x.drop(DAYS[7])).joined()
    assert list(union) == list(DAYS)
    assert np.argwhere(np.isnan(table[:, 0])).tolist() == [[0, 3], [1, 7]]


def test_faults_are_named(X):
    frame = pd.DataFrame(X[0].T, DAYS, ["a", "b"])
    with pytest.raises(ct.InputError, match="repeat: 'a'"):
        ct.as_panel(frame.set_axis(["a", "a"], axis=1))
    with pytest.raises(ct.InputError, match="repeats the time"):
        ct.as_panel(frame.iloc[[0, 0, 1, 2, 3]])
    X[2, 1, 4] = np.inf
    with pytest.raises(ct.InputError, match="series '2', channel '1', row 4"):
        ct.as_panel(X)


def test_integers_keep_their_order():
    small = np.array([[-32768, 32767, 0, 5, -5]], np.int16)
    assert_array_equal(ct.as_panel(small).values[0], small)
    large = 2**60 + np.array([[3, 1, 2, 0, 4]])
    assert ct.as_panel(large).values[0].argsort().tolist() == large.argsort().tolist()


def test_polars(X):
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame({"a": X[0, 0], "day": list(DAYS.date), "b": [None, *X[0, 1, 1:]]})
    X[0, 1, 0] = np.nan
    table, pair = ct.as_panel(frame), as_pair(frame, frame.reverse())
    assert (table.names, list(table.time(0))) == (["a", "b"], list(DAYS))
    assert_array_equal(pair.values, [X[0], X[0]])
    assert as_pair(frame["a"], frame["b"]).names == ["a", "b"]


def test_xarray(X):
    xarray = pytest.importorskip("xarray")
    cube = xarray.DataArray(X, {"bank": ["x", "y", "z"], "tenor": ["1Y", "5Y"], "day": DAYS})
    for form in (cube, cube.transpose("day", "tenor", "bank"), cube.to_dataset("tenor")):
        panel = ct.as_panel(form)
        assert (panel.names, panel.channels) == (["x", "y", "z"], ["1Y", "5Y"])
        assert panel.shared_time
        assert_array_equal(panel.values, X)
    assert ct.as_panel(cube.sel(tenor="1Y").T).names == ["x", "y", "z"]
    assert_array_equal(as_pair(cube[0], cube[1].T).values, X[:2])


def test_mne(rng):
    mne = pytest.importorskip("mne")
    data = rng.normal(size=(2, 4, 20))
    info = mne.create_info(["C3", "C4", "Cz", "STI"], 10, ["eeg"] * 3 + ["stim"])
    info["bads"] = ["Cz"]
    events = {"events": np.array([[0, 0, 1], [30, 0, 2]]), "event_id": {"rest": 1, "move": 2}}
    panel = ct.as_panel(mne.EpochsArray(data, info, verbose="error", **events))
    assert (panel.channels, panel.labels.tolist()) == (["C3", "C4"], ["rest", "move"])
    assert "'Cz', 'STI'" in panel.notes[0]
    assert_array_equal(panel.values, data[:, :2])
    raws = [mne.io.RawArray(each, info, verbose="error") for each in data]
    assert_array_equal(ct.as_panel(raws).values, data[:, :2])
    assert len(ct.as_panel(raws[0]).windows("1s")) == 2


def test_the_notebook_view_escapes_names(X):
    html = ct.as_panel({"<script>": X[0]}).noting("<b>")._repr_html_()
    assert "<script>" not in html
    assert "&lt;script&gt;" in html
