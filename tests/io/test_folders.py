"""Folders that are one table, workbooks as people format them, and recordings through MNE."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from openpyxl.utils.datetime import CALENDAR_MAC_1904

import copula_transport as ct

DAYS = pd.bdate_range("2023-12-20", periods=16, name="date")
CUBE = np.random.default_rng(3).normal(size=(3, 2, 16)).round(3)
LONG = pd.DataFrame(
    CUBE.swapaxes(1, 2).reshape(-1, 2),
    pd.MultiIndex.from_product([["A", "B C", "D"], DAYS], names=["ticker", "date"]),
    ["open", "close"],
).reset_index()


def is_the_table(panel):
    assert (panel.names, panel.channels) == (["A", "B C", "D"], ["open", "close"])
    assert_array_equal(panel.values, CUBE)
    assert list(panel.time(2)) == list(DAYS)
    assert panel.labels is None


@pytest.mark.parametrize("keys", [["ticker", "year"], ["year"], ["date"], ["date", "ticker"]])
def test_partitions_of_parquet(tmp_path, read, keys):
    frame = LONG.assign(year=LONG["date"].dt.year, date=LONG["date"].dt.date)
    frame.to_parquet(tmp_path / "t", partition_cols=keys)
    is_the_table(read(tmp_path / "t"))
    is_the_table(read(pd.read_parquet(tmp_path / "t")))


@pytest.mark.parametrize(
    ("name", "by", "dropped", "style"),
    [
        ("curves_{date:%Y%m%d}.csv", "date", [], {}),
        ("{date:%j}.csv", "date", [], {"date_format": "%d/%m/%Y", "sep": ";", "decimal": ","}),
        ("eod_{date:%Y%m%d}.csv", "date", ["date"], {}),
        ("{date:%Y/%m/%d}.csv", "date", ["date"], {}),
        ("eod {date:%d-%m-%Y}.csv", "date", ["date"], {}),
        ("ticker={ticker}/part-0.csv", "ticker", ["ticker"], {}),
        ("{ticker}_{date:%Y}.csv", ["ticker", "year"], ["ticker"], {}),
        ("{ticker}/{date:%Y-%m}.csv", ["ticker", "year"], ["ticker"], {}),
        ("{date:%Y}/{ticker}.csv", ["ticker", "year"], ["ticker"], {}),
        ("{date:%Y-%m}-{ticker}.csv", ["ticker", "year"], ["ticker"], {}),
        ("all {date:%Y}.csv", "year", [], {}),
    ],
)
def test_a_file_for_each_slice(write, read, tmp_path, name, by, dropped, style):
    for _, rows in LONG.assign(year=LONG["date"].dt.year).groupby(by):
        text = rows.drop(columns=["year", *dropped]).to_csv(index=False, **style)
        write(text, "t/" + name.format(**rows.iloc[0]))
    is_the_table(read(tmp_path / "t"))


def test_a_wide_table_in_a_file_for_each_year(write, read, tmp_path):
    wide = pd.DataFrame(CUBE[:, 0].T, DAYS, [*"abc"])
    for year, rows in wide.groupby(DAYS.year):
        write(rows.to_csv(), f"t/prices_{year}.csv")
    assert_array_equal(np.concatenate(read(tmp_path / "t").values), CUBE[:, 0])
    assert read(tmp_path / "t", layout="one-series").names == ["prices_2023", "prices_2024"]


@pytest.mark.parametrize("timed", [False, True])
def test_recordings_that_are_named_by_date_stay_apart(write, read, tmp_path, timed):
    for day, values in zip(DAYS, CUBE, strict=False):
        frame = pd.DataFrame(values.T, day + pd.to_timedelta(range(16), "s"), ["x", "y"])
        write(frame.to_csv(index=timed), f"t/walk_{day:%Y-%m-%d}.csv")
    assert_array_equal(read(tmp_path / "t").values, CUBE)


def test_a_fault_in_one_slice_names_its_file(write, tmp_path):
    for day, rows in LONG.groupby("date"):
        write(rows.to_csv(index=False).replace(str(CUBE[1, 0, 5]), "oops"), f"t/{day:%m%d}.csv")
    with pytest.raises(ct.InputError, match=rf"'oops' in line 3 of .*{DAYS[5]:%m%d}\.csv"):
        ct.read(tmp_path / "t")


def test_tenors_are_matched_by_their_length(write, read):
    headers = {"us": "6 Mo,2 Yr", "uk": "0.5Y,2Y", "de": "6M,24M"}
    files = [
        write(pd.DataFrame(values.T, DAYS, names.split(",")).iloc[:, ::step].to_csv(), f"{n}.csv")
        for (n, names), values, step in zip(headers.items(), CUBE, (1, -1, 1), strict=True)
    ]
    panel = read(files)
    assert panel.channels == ["6 Mo", "2 Yr"]
    assert_array_equal(panel.values, CUBE)


@pytest.mark.parametrize("keys", [["ticker", "date"], ["date", "ticker"]])
def test_merged_keys_and_a_far_formatted_blank(tmp_path, read, keys):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="openpyxl") as book:
        LONG.set_index(keys).sort_index().to_excel(book)
        book.book.active["DQ1048576"].number_format = "0.0"
    is_the_table(read(tmp_path / "a.xlsx"))


@pytest.mark.parametrize(
    ("name", "cells", "times"),
    [
        (
            "time",
            [datetime.timedelta(hours=5 * i) for i in range(16)],
            pd.to_timedelta(range(0, 80, 5), "h"),
        ),
        ("date", (DAYS - pd.Timestamp("1904-01-01")).days.tolist(), DAYS),
    ],
)
def test_long_durations_and_the_1904_calendar(tmp_path, read, name, cells, times):
    book = openpyxl.Workbook()
    book.epoch = CALENDAR_MAC_1904
    for row in [(name, "a"), *zip(cells, CUBE[0, 0], strict=True)]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert list(read(tmp_path / "a.xlsx").time(0)) == list(times)


def recording(rng, bads=()):
    mne = pytest.importorskip("mne")
    info = mne.create_info(["C3", "C4", "Cz", "STI 014"], 100, ["eeg", "eeg", "eeg", "stim"])
    info["bads"] = list(bads)
    return mne.io.RawArray(
        rng.normal(size=(4, 300)) * [[1e-5]] * [[1], [1], [1], [0]], info, verbose="error"
    )


@pytest.mark.parametrize(("name", "writer"), [("a.vhdr", "pybv"), ("a.set", "eeglabio")])
def test_formats_that_mne_reads(tmp_path, rng, name, writer):
    pytest.importorskip(writer)
    raw = recording(rng).pick("eeg")
    raw.export(tmp_path / name, verbose="error")
    for path in (tmp_path / name, tmp_path):
        panel = ct.read(path)
        assert (panel.names, panel.channels) == (["a"], ["C3", "C4", "Cz"])
        assert_allclose(panel.values[0], raw.get_data(), atol=1e-9)
        assert panel.time(0)[150] == pd.Timedelta("1.5s")


def test_a_bids_folder(tmp_path, write, rng):
    for subject, bads in (("01", []), ("02", ["Cz"])):
        stem = f"b/sub-{subject}/meg/sub-{subject}_task-rest"
        write("name\ttype\tlow\nC3\tEEG\t0.1\nC4\tEEG\t0.1\n", f"{stem}_channels.tsv")
        recording(rng, bads).save(tmp_path / f"{stem}_meg.fif", verbose="error")
    write("participant_id\tage\nsub-01\t30\nsub-02\t41\n", "b/participants.tsv")
    panel = ct.read(tmp_path / "b")
    assert panel.names == ["sub-01_task-rest_meg", "sub-02_task-rest_meg"]
    assert panel.channels == ["C3", "C4"]
    assert all(word in str(panel.notes) for word in ("participants.tsv", "'Cz'", "STI 014"))


def test_epochs_in_a_file(tmp_path, rng):
    epochs = pytest.importorskip("mne").make_fixed_length_epochs(recording(rng), verbose="error")
    epochs.save(tmp_path / "a-epo.fif", verbose="error")
    assert ct.read(tmp_path / "a-epo.fif").lengths.tolist() == [100] * 3
