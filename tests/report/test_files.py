import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import copula_transport as ct
from copula_transport._atomic import atomic_write
from copula_transport._records import to_json
from copula_transport.report._files import write_csv, write_run

FORMULAS = ["=SUM(A1)", "+x", "@x", "-x", " =1+1", "\t=1", "-1+2"]
ORDINARY = ["007", "NA", "a=b", "-5", "+1.5e3", 'say "a, b"', "Société", "a\r=1+1", "a\nb", "nan"]


def square(names):
    values = np.random.default_rng(0).normal(size=(len(names),) * 2)
    return pd.DataFrame(values, index=names, columns=names)


def cells(path):
    return pd.read_csv(path, header=None, dtype=str, keep_default_na=False).to_numpy()


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_only_formulas_are_changed(tmp_path, dtype):
    frame = pd.DataFrame({"=name": pd.Series(FORMULAS + ORDINARY, dtype=dtype), "n": -3})
    before = frame.copy()
    write_csv(frame, tmp_path / "a.csv")
    names, numbers = cells(tmp_path / "a.csv").T
    assert list(names) == ["'=name", *(f"'{name}" for name in FORMULAS), *ORDINARY]
    assert set(numbers[1:]) == {"-3"}
    pd.testing.assert_frame_equal(frame, before)


def test_two_level_labels_and_empty_frames(tmp_path):
    frame = square(pd.MultiIndex.from_product([["=a"], ["b", "@c"]], names=["=x", "y"]))
    write_csv(frame, tmp_path / "a.csv", index=True)
    assert not [cell for cell in cells(tmp_path / "a.csv").flat if cell.startswith(("=", "@"))]
    write_csv(pd.DataFrame(columns=["series", "cluster"]), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "series,cluster\n"


def test_a_matrix_is_what_pandas_writes_and_round_trips(tmp_path):
    frame = square(ORDINARY).rename_axis("series")
    frame.iloc[0, :5] = [np.nan, np.inf, 5e-324, 1e22, -0.0]
    write_csv(frame, tmp_path / "a.csv", index=True)
    assert (tmp_path / "a.csv").read_bytes() == frame.to_csv(lineterminator="\r\n").encode()
    back = pd.read_csv(tmp_path / "a.csv", index_col=0, float_precision="round_trip")
    np.testing.assert_array_equal(back, frame)


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_a_spreadsheet_evaluates_nothing(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    frame = square([*FORMULAS, "a\r=1+1"])
    write_csv(frame, tmp_path / "ours.csv", index=True)
    frame.to_csv(tmp_path / "plain.csv")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "ours.csv", "plain.csv"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=180)
    ours, plain = (
        np.array([[cell.data_type for cell in row] for row in openpyxl.load_workbook(path).active])
        for path in (tmp_path / "ours.xlsx", tmp_path / "plain.xlsx")
    )
    assert "f" in plain
    assert set(ours[0, 1:]) == set(ours[1:, 0]) == {"s"}
    assert set(ours[1:, 1:].flat) == {"n"}


def test_json_is_strict():
    day = pd.Timestamp("2020-01-02")
    data = {
        np.int64(1): np.array([[1.5, np.nan], [np.inf, 0]], dtype="f4"),
        "missing": [pd.NA, pd.NaT, np.datetime64("NaT", "s"), None],
        "scalars": (np.bool_(True), np.uint8(3), np.array(2.0), Path("a"), day.to_datetime64()),
        "series": pd.Series([np.nan], index=[day]),
        "rows": pd.DataFrame({"a": [1]}),
        "named": pd.DataFrame({"a": [1]}, index=pd.Index(["x"], name="series")),
    }
    assert json.loads(to_json(data), parse_constant=pytest.fail) == {
        "1": [[1.5, None], [None, 0]],
        "missing": [None] * 4,
        "scalars": [True, 3, 2.0, "a", "2020-01-02T00:00:00"],
        "series": {"2020-01-02T00:00:00": None},
        "rows": [{"a": 1}],
        "named": [{"series": "x", "a": 1}],
    }


def test_run_json_records_what_was_changed(tmp_path):
    note = ct.Note("changes", "Took changes.", ["a"])
    panel = ct.Panel(["a"], [0], [np.ones((1, 9))], notes=(note,), left_out={7: "flat"})
    write_run(tmp_path, "cluster", {"bins": np.int64(8)}, panel, {"k": 2})
    record = json.loads((tmp_path / "run.json").read_text())
    assert record["format_version"] == 1
    assert (record["settings"], record["results"]) == ({"bins": 8}, {"k": 2})
    assert (record["notes"], record["left_out"]) == (["Took changes."], {"7": "flat"})
    assert record["coded_notes"] == [{"code": "changes", "series": ["a"], "text": "Took changes."}]


def test_a_failed_write_keeps_the_old_file_and_names_it(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(OSError, match=r"a\.txt"), atomic_write(path) as partial:
        partial.write_text("half")
        raise OSError(28, "No space left on device")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"
