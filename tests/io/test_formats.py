"""The .ts, EDF and NumPy formats, the limits, and missing libraries."""

import gzip
import sys

import edfio
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import copula_transport as ct


def test_ts_with_gaps_and_unequal_lengths(write):
    panel = ct.read(write("@classLabel false\n@data\n1,?,3:4,5,6\n\n7,8:9\n", "a.ts"))
    assert panel.labels is None
    assert not panel.shared_time
    assert_array_equal(panel.values[0], [[1, np.nan, 3], [4, 5, 6]])
    assert_array_equal(panel.values[1], [[7, 8], [9, np.nan]])


def test_ts_with_clock_times(write):
    case = "(2020-01-01 10:00:00,1),(2020-01-01 10:01:00,2):(2020-01-01 10:01:00,3):up"
    panel = ct.read(write(f"@timeStamps true\n@classLabel true up down\n@data\n{case}\n", "a.ts"))
    assert_array_equal(panel.values[0], [[1, 2], [np.nan, 3]])
    assert panel.time(0)[1] == pd.Timestamp("2020-01-01 10:01")
    assert panel.labels.tolist() == ["up"]


@pytest.mark.parametrize("case", ["1,x:3,4:a", "1,2:a", "1,2:3,4", "1,2:3,4:c"])
def test_a_bad_ts_case_gives_its_line(write, case):
    with pytest.raises(ct.InputError, match=r"a\.ts: Line 4"):
        ct.read(write(f"@classLabel true a b\n@data\n1,2:3,4:a\n{case}\n", "a.ts"))


def test_two_ts_files_keep_their_cases_apart(write):
    files = [write(f"@classLabel true a b\n@data\n1,2:{c}\n3,4:a\n", f"{c}.ts") for c in "ab"]
    assert ct.read(files).labels.to_dict() == {"a/0": "a", "a/1": "a", "b/0": "b", "b/1": "a"}


def edf_bytes(rng, signals):
    made = [edfio.EdfSignal(rng.normal(size=4 * hz), hz, label=name) for name, hz in signals]
    return edfio.Edf(made, annotations=[]).to_bytes(), made


def read_bytes(tmp_path, data, **options):
    (tmp_path / "a.edf").write_bytes(data)
    return ct.read(tmp_path / "a.edf", **options)


def test_edf_with_mixed_rates_and_a_placeholder(tmp_path, rng):
    data, made = edf_bytes(rng, [("C3", 100), ("-", 100), ("Temp", 2), ("C4", 100)])
    panel = read_bytes(tmp_path, data)
    assert panel.channels == ["C3", "C4"]
    assert_array_equal(panel.values[0], [made[0].data, made[3].data])
    assert panel.time(0)[150] == pd.Timedelta("1.5s")
    assert "'Temp' at 2 Hz" in str(panel.notes)
    assert "channels: '-'" in str(panel.notes)
    assert read_bytes(tmp_path, data, rate=2).channels == ["Temp"]
    with pytest.raises(ct.InputError, match="never resampled"):
        read_bytes(tmp_path, data, channels=["C3", "Temp"])


def test_a_gap_in_an_edf_file_stays_a_gap(tmp_path, rng):
    data, made = edf_bytes(rng, [("C3", 10)])
    panel = read_bytes(tmp_path, data.replace(b"EDF+C", b"EDF+D").replace(b"+3\x14", b"+7\x14"))
    assert np.flatnonzero(np.isnan(panel.values[0][0])).tolist() == list(range(30, 70))
    assert_array_equal(panel.values[0][0, 70:], made[0].data[30:])
    assert "gaps of 4 s" in str(panel.notes)


def test_an_edf_file_of_annotations_says_so(tmp_path):
    data = edfio.Edf([], annotations=[edfio.EdfAnnotation(0, 1, "wake")]).to_bytes()
    with pytest.raises(ct.InputError, match="annotations but no signal"):
        read_bytes(tmp_path, data)


def test_shifted_edf_samples_are_restored_or_refused(tmp_path, rng):
    data, made = edf_bytes(rng, [("C3", 500)])
    assert b"\n" in data
    panel = read_bytes(tmp_path, data.replace(b"\n", b"\r\n"))
    assert_array_equal(panel.values[0][0], made[0].data)
    assert "line ends" in str(panel.notes)
    with pytest.raises(ct.InputError, match="damaged: record 2"):
        read_bytes(tmp_path, data[:2000] + b"\0" + data[2000:])
    assert "3 of the 4 records" in str(read_bytes(tmp_path, data[:-10]).notes)


def test_arrays(tmp_path, rng):
    X = rng.normal(size=(3, 2, 9))
    np.savez(tmp_path / "set.npz", X=X, y=["a", "b", "a"], names=["p", "q", "r"])
    np.savez(tmp_path / "each.npz", x=X[0], y=X[1, :, :7])
    for i in range(3):
        np.save(tmp_path / f"s{i}.npy", X[i])
    assert ct.read(tmp_path / "set.npz").labels.to_dict() == {"p": "a", "q": "b", "r": "a"}
    assert ct.read(tmp_path / "each.npz").lengths.tolist() == [9, 7]
    assert_allclose(ct.read(tmp_path / "*.npy").values, X)
    assert ct.read(tmp_path / "s0.npy").names == ["0", "1"]


def test_pickles_are_never_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}], object))
    np.savez(tmp_path / "a.npz", X=np.array([{}], object))
    pd.DataFrame({"a": [1]}).to_pickle(tmp_path / "a.pkl")
    for name in ("a.npy", "a.npz", "a.pkl"):
        with pytest.raises(ct.InputError, match=r"never loaded|not read"):
            ct.read(tmp_path / name)


@pytest.mark.parametrize(
    ("module", "name", "package"),
    [
        ("edfio", "a.edf", "edfio"),
        ("mne", "a.vhdr", "mne"),
        ("python_calamine", "a.xlsx", "python-calamine"),
        ("pyarrow.parquet", "a.parquet", "pyarrow"),
    ],
)
def test_a_missing_library_gives_the_install_command(write, monkeypatch, module, name, package):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ct.InputError, match=f"pip install {package}"):
        ct.read(write("x", name))


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 2_500_000) * 1000)
    with pytest.raises(ct.LimitError, match=r"about \d+\.\d GB"):
        ct.read(tmp_path / "a.csv.gz")


def test_a_pivot_past_the_limit_is_refused():
    rows = np.arange(100_000)
    frame = pd.DataFrame({"time": rows, "name": "x", "channel": rows // 2, "value": rows / 7})
    with pytest.raises(ct.LimitError, match="100,000 x 50,000 cells"):
        ct.read(frame, channel_column="channel")


def test_a_sheet_past_the_limit_is_refused(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ct.LimitError, match="XFD1000000"):
        ct.read(tmp_path / "a.xlsx")


def test_too_many_channels_are_refused(rng):
    frame = pd.DataFrame(rng.normal(size=(6, 2001))).add_prefix("c")
    with pytest.raises(ct.LimitError, match="2,001 channels"):
        ct.read(frame, layout="one-series")


def test_ts_as_aeon_writes_it(write):
    plain = ct.read(write("@dimension 2\n@targetlabel false\n@data\n1,2:3,4:\n5,6:7,8:\n", "a.ts"))
    assert_array_equal(plain.values, [[[1, 2], [3, 4]], [[5, 6], [7, 8]]])
    text = "@classLabel true Walk up sit walk UP\n@data\n1,2:Walk up\n3,4:walk UP\n5,6:sit\n"
    assert ct.read(write(text, "a.ts")).labels.tolist() == ["Walk up", "Walk up", "sit"]


@pytest.mark.parametrize("annotations", [None, []])
@pytest.mark.parametrize("padding", [b"\0" * 1000, b"\r\n"])
def test_padding_after_the_declared_records_is_skipped(tmp_path, rng, annotations, padding):
    signal = edfio.EdfSignal(rng.normal(size=400), 100, label="C3")
    panel = read_bytes(tmp_path, edfio.Edf([signal], annotations=annotations).to_bytes() + padding)
    assert_array_equal(panel.values[0][0], signal.data)
    assert f"{len(padding):,} bytes" in str(panel.notes)


def test_a_plain_edf_with_converted_line_ends_is_refused(tmp_path, rng):
    data = edfio.Edf([edfio.EdfSignal(rng.normal(size=100_000), 100, label="C3")]).to_bytes()
    for damaged in (data.replace(b"\n", b"\r\n"), data.replace(b"\r\n", b"\n")):
        with pytest.raises(ct.InputError, match="line ends were converted"):
            read_bytes(tmp_path, damaged)


def test_a_gap_of_one_sample_and_trigger_channels(tmp_path, rng):
    data, _ = edf_bytes(rng, [("Temp", 1), ("Trigger", 1), ("STI 014", 1)])
    panel = read_bytes(tmp_path, data.replace(b"EDF+C", b"EDF+D").replace(b"+3\x14", b"+4\x14"))
    assert panel.channels == ["Temp"]
    assert np.isnan(panel.values[0][0]).tolist() == [False, False, False, True, False]
