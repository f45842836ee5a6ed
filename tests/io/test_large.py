"""Input that is too large to hold gives the same panel as if it were held. The limit is lowered."""

import numpy as np
import pandas as pd
import pytest

import copula_transport as ct
from copula_transport.data import _stored

pytest.importorskip("pyarrow")
N, ROWS = 120, 40


@pytest.fixture
def cube(rng):
    return rng.normal(size=(N, 2, ROWS)).astype(np.float32)


@pytest.fixture
def long(cube):
    columns = {
        "name": np.repeat([f"s{i}" for i in range(N)], ROWS),
        "date": np.tile(pd.date_range("2024-01-01", periods=ROWS), N),
        "label": np.repeat(["walk", "run"] * (N // 2), ROWS),
    }
    return pd.DataFrame(
        {**columns, "x": cube[:, 0].ravel(), "y": cube[:, 1].ravel() / np.float64(3)}
    )


@pytest.fixture
def read_both(monkeypatch):
    """Read a path with the limit lowered, and check it against a reading without."""

    def read(path, **options):
        whole = ct.read(path, **options)
        with monkeypatch.context() as patch:
            patch.setattr(_stored, "MOST_HELD", 6_000)
            panel = ct.read(path, **options)
        assert (panel.names, panel.channels) == (whole.names, whole.channels)
        assert (panel.shared_time, panel.schema) == (whole.shared_time, whole.schema)
        for name in whole:
            pd.testing.assert_frame_equal(panel[name], whole[name], check_exact=True)
        assert panel.labels is whole.labels or panel.labels.equals(whole.labels)
        assert panel.notes == whole.notes
        return panel

    return read


def is_stored(panel):
    return isinstance(panel.values, _stored.Stored)


@pytest.mark.parametrize(
    "options", [{}, {"channels": "1"}, {"start": 5, "series": "1*"}, {"window": 20, "step": 10}]
)
def test_an_array_stays_in_its_file(cube, read_both, tmp_path, options):
    cube[77, 1, 3] = -9999
    np.save(tmp_path / "X.npy", cube)
    panel = read_both(tmp_path / "X.npy", **options)
    assert "missing_code" in {note.code for note in panel.notes}
    assert is_stored(panel) or "channels" in options  # One channel is little enough to hold.


@pytest.mark.parametrize("tidy", [False, True])
def test_parquet_grouped_by_series_is_read_in_pieces(long, read_both, tmp_path, tidy):
    table = long.drop(index=range(1000, 1007))
    if tidy:
        table = table.melt(["name", "date", "label"], var_name="channel")
        table = table.sort_values("name", kind="stable")
    table.to_parquet(tmp_path / "t.parquet", index=False)
    assert is_stored(read_both(tmp_path / "t.parquet"))


@pytest.mark.parametrize("order", ["date", "halves"])
def test_parquet_in_another_order_is_read_whole(long, read_both, tmp_path, order):
    key = long["date"] if order == "date" else long["date"] > "2024-01-20"
    long.iloc[key.argsort(kind="stable")].to_parquet(tmp_path / "t.parquet", index=False)
    assert not is_stored(read_both(tmp_path / "t.parquet"))


@pytest.mark.parametrize("early", [np.nan, 0.0])
def test_a_channel_that_starts_after_the_first_piece_is_kept(long, tmp_path, monkeypatch, early):
    long.insert(3, "late", long["y"].where(long.index >= 2_000, early))
    long["later"], long["size"] = long["x"].where(long.index >= 4_000, early), long.index // ROWS
    long.to_parquet(path := tmp_path / "t.parquet", index=False)
    whole = ct.read(path)
    monkeypatch.setattr(_stored, "MOST_HELD", 6_000)
    panel = ct.read(path)
    assert is_stored(panel) and panel.channels == whole.channels == ["late", "x", "y", "later"]
    np.testing.assert_array_equal(list(panel.values), whole.values)
    assert ct.read(path, skip_column="late").channels == ["x", "y", "later"]
    assert ct.read(path, value_column=["x", "y"]).channels == ["x", "y"]


def test_a_skipped_column_is_noted_once(long, read_both, tmp_path):
    long.assign(size=long.index // ROWS).to_parquet(tmp_path / "t.parquet", index=False)
    panel = read_both(tmp_path / "t.parquet")
    assert is_stored(panel) and sum("'size'" in note for note in panel.notes) == 1


def test_a_fault_in_a_late_piece_gives_its_row_in_the_file(long, tmp_path, monkeypatch):
    monkeypatch.setattr(_stored, "MOST_HELD", 6_000)
    long.loc[4001, "date"] = long.loc[4000, "date"]
    long.to_parquet(tmp_path / "t.parquet", index=False)
    with pytest.raises(ct.InputError, match=r"row 4002 \(2024-01-01, s100\)"):
        ct.read(tmp_path / "t.parquet")
    notes = ct.read(tmp_path / "t.parquet", duplicates="last").notes
    assert sum("Dropped 1 repeated rows" in note for note in notes) == 1


@pytest.mark.parametrize("kind", ["npy", "parquet", "csv"])
def test_a_folder_is_read_a_few_files_at_a_time(cube, long, read_both, tmp_path, kind):
    if kind == "csv":
        for name, rows in long.groupby("name"):
            rows[["date", "x", "y"]].to_csv(tmp_path / f"{name}.csv", index=False)
    for i in range(6):
        if kind == "npy":
            np.save(tmp_path / f"{i}.npy", cube[20 * i : 20 * i + 20])
        elif kind == "parquet":
            long[800 * i : 800 * i + 800].to_parquet(tmp_path / f"part-{i}.parquet", index=False)
    panel = read_both(tmp_path)
    assert is_stored(panel) and len(panel) == N


def test_a_file_for_each_date_is_still_one_table(long, read_both, tmp_path):
    for date, rows in long.groupby("date"):
        rows.to_csv(tmp_path / f"{date:%Y-%m-%d}.csv", index=False)
    assert read_both(tmp_path).shape == (N, 2, ROWS)
