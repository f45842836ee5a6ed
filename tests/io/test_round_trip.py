"""Random panels, written in each format and read back; and damaged files."""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

import edfio
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import copula_transport as ct

NAMES = ["z", "10", "2", "007", "NA", "Crédit", "a,b", 'say "x"', "1e5", "x y", "None", "5Y"]


@st.composite
def panels(draw):
    """Names, channels, dates and values with gaps."""
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=4, unique=True))
    channels = draw(st.permutations(["6M", "1Y", "bid", "c"]))[: draw(st.integers(2, 4))]
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    days = pd.bdate_range(draw(st.sampled_from(["1999-12-20", "2024-02-20"])), periods=30)
    days = days[np.sort(rng.choice(30, draw(st.integers(12, 25)), replace=False))]
    values = rng.normal(size=(len(names), len(channels), len(days))) * 10.0 ** rng.integers(-4, 7)
    values = values.round(draw(st.sampled_from([6, 20])))
    values[rng.random(values.shape) < draw(st.sampled_from([0, 0.2]))] = np.nan
    return names, channels, days.rename("date"), values


def long_frame(names, channels, days, values):
    index = pd.MultiIndex.from_product([names, channels, days], names=["name", "tenor", "date"])
    return pd.DataFrame({"value": values.ravel()}, index=index).reset_index()


def write_long(folder, panel, name, **style):
    frame, path = long_frame(*panel), folder / name
    if path.suffix == ".parquet":
        frame.to_parquet(path)
    elif path.suffix == ".xlsx":
        frame.to_excel(path, index=False)
    else:
        frame.to_csv(path, **style)
    return path


def write_two_headers(folder, panel):
    names, channels, days, values = panel
    columns = pd.MultiIndex.from_product([names, channels])
    pd.DataFrame(values.reshape(-1, len(days)).T, days, columns).to_csv(folder / "a.csv")
    return folder / "a.csv"


def write_files(folder, panel):
    names, channels, days, values = panel
    paths = [folder / f"{name}.tsv" for name in names]
    for path, series in zip(paths, values, strict=True):
        pd.DataFrame(series.T, days, channels)[::-1].to_csv(path, sep="\t", date_format="%m/%d/%y")
    return paths


def write_sheets(folder, panel):
    names, channels, days, values = panel
    with pd.ExcelWriter(folder / "a.xlsx") as book:
        for name, series in zip(names, values, strict=True):
            pd.DataFrame(series.T, days, channels).to_excel(book, sheet_name=name)
    return folder / "a.xlsx"


WRITERS = {
    "long": lambda f, p: write_long(f, p, "a.csv", index=False),
    "long with an index": lambda f, p: write_long(f, p, "a.csv.xz", na_rep="NA"),
    "continental": lambda f, p: write_long(
        f, p, "a.csv.bz2", index=False, sep=";", decimal=",", date_format="%d.%m.%Y"
    ),
    "parquet": lambda f, p: write_long(f, p, "a.parquet"),
    "long sheet": lambda f, p: write_long(f, p, "a.xlsx"),
    "two headers": write_two_headers,
    "files": write_files,
    "sheets": write_sheets,
}


@pytest.mark.parametrize("writer", WRITERS)
@settings(max_examples=15)
@given(panel=panels())
def test_tables(writer, panel):
    names, channels, days, values = panel
    with TemporaryDirectory() as folder:
        found = ct.read(WRITERS[writer](Path(folder), panel))
    assert (found.names, found.channels) == (names, channels)
    assert all(list(time) == list(days) for time in found.times)
    assert_allclose(found.values, values, rtol=1e-15 if "sheet" in writer else 0)


def ts_text(values):
    cases = (":".join(",".join(map(repr, row)) for row in series) for series in values.tolist())
    return "@classLabel true a\n@data\n" + "".join(c.replace("nan", "?") + ":a\n" for c in cases)


@settings(max_examples=15)
@given(panel=panels())
def test_recordings(panel):
    _, channels, days, values = panel
    signals = [
        edfio.EdfSignal(np.nan_to_num(row) / np.nanmax(np.abs(row)), len(days), label=name)
        for name, row in zip(channels, values[0], strict=True)
    ]
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "a.ts").write_text(ts_text(values))
        np.save(folder / "a.npy", values)
        np.savez(folder / "a.npz", values)
        edfio.Edf(signals).write(folder / "a.edf")
        for file in ("a.ts", "a.npy", "a.npz"):
            assert_array_equal(ct.read(folder / file).values, values)
        assert_array_equal(ct.read(folder / "a.edf").values[0], [s.data for s in signals])


PIECES = [
    *',;\t\n\r":()?-.@# e0\x00',
    "9999",
    "NaN",
    "inf",
    "1e999",
    "é",
    "²",
    "/",
    "%",
    ",,",
    "date",
]


def damaged(text, rng):
    for _ in range(rng.randint(1, 5)):
        at, other = rng.randrange(len(text) + 1), rng.randrange(len(text) + 1)
        text = rng.choice(
            [
                text[:at] + rng.choice(PIECES) + text[at:],
                text[:at] + rng.choice(PIECES) + text[at + 1 :],
                text[:at] + text[at + rng.randint(1, 12) :],
                text[:at] + text[other : other + 30] + text[at:],
                text[: max(at, other)],
            ]
        )
    return text


def samples():
    days = pd.bdate_range("2024-01-15", periods=5, name="date")
    values = np.arange(20).reshape(2, 2, 5) ** 2 / 4
    wide = pd.DataFrame(values[0].T, days, ["a", "b"])
    timed = ":".join(",".join(f"({day},1.5)" for day in days) for _ in range(2))
    return [
        ("a.csv", long_frame(["x", "y"], ["1Y", "5Y"], days, values).to_csv(index=False)),
        ("a.csv", "Title\n\n" + wide.to_csv(sep=";", decimal=",", date_format="%d/%m/%y %H:%M")),
        ("a.csv", wide.to_csv(index=False)),
        ("a.csv", wide.T.to_csv()),
        ("a.csv", wide.reset_index(drop=True).to_csv(index_label="time (s)")),
        ("a.ts", ts_text(values)),
        ("a.ts", f"@timeStamps true\n@data\n{timed}\n"),
    ]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "text"), samples(), ids=range(7))
def test_damaged_files_give_a_panel_or_a_clear_error(write, name, text):
    rng, read = random.Random(0), 0
    for _ in range(120):
        try:
            panel = ct.read(write(damaged(text, rng), name))
        except ct.InputError as error:
            # That wording is kept for the errors of libraries; ours must name a cause.
            assert "cannot be read" not in str(error)
            continue
        read += 1
        for i, values in enumerate(panel.values):
            assert values.shape == (len(panel.channels), len(panel.time(i)))
            assert panel.time(i).is_monotonic_increasing
            assert panel.time(i).is_unique
    assert read


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".npz", ".edf", ".bdf", ".zip", ".csv.gz"])
def test_noise_in_place_of_a_binary_format_is_an_input_error(tmp_path, rng, suffix):
    (tmp_path / f"a{suffix}").write_bytes(rng.bytes(2000))
    with pytest.raises(ct.InputError, match=suffix):
        ct.read(tmp_path / f"a{suffix}")
