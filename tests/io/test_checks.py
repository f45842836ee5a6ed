"""Files that parse without a fault, and would still be misread."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import copula_transport as ct

N = 60
ROWS = np.arange(N)
DAYS = pd.bdate_range("2024-01-15", periods=N)
XYZ = pd.DataFrame(np.random.default_rng(1).normal(size=(N, 3)).round(3), columns=[*"xyz"])
JITTER = np.random.default_rng(2).integers(0, 4, N)
WALK = (50 * np.exp(XYZ["x"].cumsum() / 100)).round(2).to_numpy()


def body(frame=XYZ, **options):
    return frame.to_csv(index=False, header=False, **options)


def beside(**columns):
    return pd.concat([pd.DataFrame(columns), XYZ], axis=1).to_csv(index=False)


def holds_xyz(panel, names="xyz"):
    assert panel.names == list(names)
    assert_array_equal(np.concatenate(panel.values).T, XYZ)


def said(panel, code):
    return " ".join(note for note in panel.notes if note.code == code)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("seconds_elapsed", ROWS / 100 + 0.05),
        ("close_time", 1_717_200_000_009 + 10 * ROWS),
        ("deviceTimestamp", 5000 + 10 * ROWS + JITTER),
        ("foo", 123_456_000 + 10_000 * ROWS + 100 * JITTER),
        ("bar", 7 + ROWS),
        ("COUNTER", (100 + ROWS) % 129),
        ("packet_id", ROWS // 4),
        ("Sample Index", (ROWS + 240) % 256),
        ("received", 1.7172e9 + ROWS / 100),
    ],
)
def test_a_second_clock_is_skipped(read_text, name, values):
    text = beside(time=1_717_200_000_000 + 10 * ROWS, **{name: values})
    panel = read_text(text)
    holds_xyz(panel)
    assert name in said(panel, "skipped")
    assert read_text(text, value_column=[name, "x"]).names == [name, "x"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("cases", np.cumsum(100 + JITTER)),
        ("Time deposits", 100 * np.exp(np.cumsum(JITTER) / 50)),
        ("Cash index", 100 + ROWS / 100),
        ("1 year", np.cumsum(JITTER == 0) / 4),
        ("T", WALK),
        ("MS", np.cumsum(100 + JITTER)),
        ("steps", JITTER % 2),
        ("sleep time", JITTER % 2),
        ("reaction time", 300 + JITTER),
    ],
)
def test_what_only_rises_or_is_named_like_a_clock_stays(read_text, name, values):
    assert read_text(beside(date=DAYS, **{name: values})).names == [name, *"xyz"]


def test_a_clock_in_a_long_table_is_skipped(read):
    frames = [XYZ.assign(date=DAYS, ticker=name, year=DAYS.year, row=ROWS) for name in "ab"]
    assert read(pd.concat(frames).sort_values("date").set_index("date")).channels == [*"xyz"]


@pytest.mark.parametrize(
    "stamps",
    [
        {"Time (s)": ROWS // 8 / 16},
        {"timestamp": pd.Timestamp("2024-01-01 10:00") + pd.to_timedelta(ROWS // 3, "s")},
        {"Frame": 1 + ROWS // 5, "Sub Frame": ROWS % 5},
        {"Frame": 1 + ROWS // 2, "SubFrame": ROWS % 2},
        {"PacketCounter": 2210 + ROWS, "Year": "", "Month": "", "Day": "", "Second": ""},
        {"Date": "", "Time": ""},
    ],
)
def test_every_sample_is_kept_whatever_its_stamp(read_text, stamps):
    holds_xyz(read_text(beside(**{k: np.broadcast_to(v, N) for k, v in stamps.items()})))


def test_a_counter_that_wraps_is_not_the_time(read_text):
    frame = pd.concat([XYZ] * 9, ignore_index=True)
    frame.insert(0, "Sample Index", frame.index % 256)
    assert_array_equal(read_text(frame.to_csv(index=False)).values[0][0], frame["x"])


@pytest.mark.parametrize(
    ("above", "code"),
    [
        ("Missing data are shown as -99.99 or -999.\n\n", -99.99),
        ("# missing_value: -1\n", -1),
        ("", -999),
        ("", -99.9),
        ("", 9999),
        ("", 1e30),
    ],
)
def test_a_missing_code_is_missing(read_text, above, code):
    frame = XYZ.set_index(DAYS)
    frame.iloc[:9, :2] = code
    panel = read_text(above + frame.to_csv())
    assert_array_equal(np.concatenate(panel.values).T, frame.mask(frame == code))
    assert f"{code:g}" in said(panel, "missing_code")
    assert read_text(above + frame.to_csv(), as_written=True).values[0][0, 0] == code


def test_a_code_is_a_value_where_it_is_among_the_others(read):
    frame = pd.DataFrame({"pressure": 999.9 + JITTER - 1, "heat": np.where(JITTER, WALK, 999.9)})
    panel = read(frame.set_index(DAYS))
    assert [np.isnan(values).sum() for values in panel.values] == [0, (JITTER == 0).sum()]
    assert [note.series for note in panel.notes if note.code == "missing_code"] == [("heat",)]


def test_a_minus_that_only_marks_a_price_is_dropped(read):
    marked = np.where(JITTER, WALK, -WALK)
    frame = pd.DataFrame({"PRC": marked, "power price": 3 * XYZ["x"], "q": marked}).set_index(DAYS)
    panel = read(frame)
    assert_array_equal(np.concatenate(panel.values), [WALK, 3 * XYZ["x"], marked])
    assert [f.series for f in ct.inspect(panel).findings if f.kind == "signs"] == [["q"]]


@pytest.mark.parametrize("error", ["#NAME?", "#N/A Requesting Data...", ""])
def test_values_without_their_date_are_not_names(read_text, error):
    frame = pd.DataFrame({"A": DAYS.astype(str), "": WALK, "B": DAYS.astype(str), " ": WALK + 1})
    frame.loc[0, ["A", "B"]] = error
    panel = read_text(frame.to_csv(index=False))
    assert panel.names == ["A", "B"]
    assert_array_equal(panel.values[0][0], WALK[1:])
    assert "1 row" in said(panel, "skipped")


@pytest.mark.parametrize(
    ("name", "error"),
    [("#ERROR", "$$ER: E100"), ("w", "#N/A Invalid Security"), ("w", "Record not found")],
)
def test_a_failed_request_is_left_out_and_named(read_text, name, error):
    frame = XYZ.set_index(DAYS)
    frame.insert(1, name, [error] + [""] * (N - 1))
    panel = read_text(f"Name,x,{name},y,z\nCode,1(P),,2(P),3(P)\n" + frame.to_csv(header=False))
    holds_xyz(panel)
    assert error in said(panel, "skipped")


def test_a_failed_block_is_left_out(read_text):
    rows = (
        f"{d:%F},{w},{'' if i else '#N/A Invalid'},,{d:%F},{w}\n"
        for i, (d, w) in enumerate(zip(DAYS, WALK, strict=True))
    )
    assert read_text("A,,B,,C,\n" + "".join(rows)).names == ["A", "C"]


@pytest.mark.parametrize(
    "header",
    [
        "Trajectories\n100\n,,HEEL,,,TOE,,\nFrame,Sub Frame,X,Y,Z,X,Y,Z\n,,mm,mm,mm,mm,mm,mm\n",
        "Rate,Frames,Markers\n50,60,2\nFrame#,Time,HEEL,,,TOE,,\n,,X1,Y1,Z1,X2,Y2,Z2\n\n",
    ],
)
def test_markers_above_their_axes(read_text, header):
    second = ROWS / 50 if "Time" in header else 0 * ROWS
    frame = pd.concat([pd.Series(ROWS + 1), pd.Series(second), XYZ, XYZ + 1], axis=1)
    panel = read_text(header + body(frame))
    assert (panel.names, panel.channels) == (["HEEL", "TOE"], [*"XYZ"])
    assert_array_equal(panel["HEEL"], XYZ)


def test_a_line_of_metadata_is_not_the_header(read_text):
    holds_xyz(read_text("title:rest, labels:x y z\n" + body()))
    holds_xyz(read_text("title=rest, rate=128\n" + body()), "123")
    holds_xyz(read_text("a:x,b:y,c:z\n" + body()), ["a:x", "b:y", "c:z"])


@pytest.mark.parametrize(("every", "form"), [("MS", "%b"), ("MS", "%m"), ("QS", "Q")])
def test_years_above_their_months(read_text, every, form):
    dates = pd.date_range("2018-10", periods=N, freq=every)
    years = pd.Series(dates.year.astype(str)).mask(dates.year.duplicated(), "")
    under = [f"Q{d.quarter}" if form == "Q" else f"{d:{form}}" for d in dates]
    panel = read_text(
        f"Title\n,{','.join(years)}\nName,{','.join(under)}\n" + XYZ.T.to_csv(header=False)
    )
    holds_xyz(panel)
    assert list(panel.time(0)) == list(dates)


def test_unix_times_keep_their_unit_and_their_digits(read_text, read):
    ms = 1_735_603_200_000 + 3_600_000 * ROWS
    panel = read_text(beside(open_time=np.where(ROWS < 20, ms, 1000 * ms)))
    assert list(panel.time(0)) == list(pd.to_datetime(ms, unit="ms"))
    ns = 1_717_230_000_000_000_001 + 3 * ROWS
    frame, text = XYZ.assign(time=ns), beside(time=ns)
    for panel in (read_text(text), read_text(text + "End\n"), read(frame)):
        assert list(panel.time(0)) == list(pd.to_datetime(ns))
    assert list(read_text(beside(time=10**17 + ROWS)).time(0)) == list(10**17 + ROWS)


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize("classes", [[1, 2], [-1.0, 1.0], ["up", "down"]])
def test_a_class_is_not_a_sample(read_text, rng, classes, last):
    samples, labels = pd.DataFrame(rng.normal(size=(40, 24)).round(3)), pd.Series(classes * 20)
    text = body(pd.concat([samples, labels] if last else [labels, samples], axis=1), sep="\t")
    with pytest.raises(ct.InputError, match="--layout rows"):
        read_text(text)
    panel = read_text(text, layout="rows")
    assert_array_equal(np.concatenate(panel.values), samples)
    assert panel.labels.value_counts().tolist() == [20, 20]


@pytest.mark.parametrize("style", [{}, {"index": False}, {"index": False, "header": False}])
@pytest.mark.parametrize("names", ["{}", "S{}"])
def test_a_matrix_is_not_series(read_text, rng, style, names):
    matrix = pd.DataFrame(rng.normal(size=(30, 8))).rename(columns=names.format).corr()
    for each in (matrix, matrix.where(np.tri(8, dtype=bool))):
        with pytest.raises(ct.InputError, match="matrix"):
            read_text(each.to_csv(**style))


def test_arrays_with_time_in_the_wrong_place(tmp_path, rng):
    walks = rng.normal(size=(4, 60, 14)).cumsum(axis=1)
    for array in (rng.normal(size=(6, 60, 14)), walks, walks[0]):
        np.save(tmp_path / "a.npy", array)
        with pytest.raises(ct.InputError, match="transposed"):
            ct.read(tmp_path / "a.npy")
    np.save(tmp_path / "a.npy", rng.normal(size=(4, 30, 20)).cumsum(axis=2))
    assert len(ct.read(tmp_path / "a.npy").channels) == 30


@pytest.mark.parametrize(
    "footer",
    [body(XYZ.sum().round(3).to_frame().T), "Total,1.5,2.5\n", "Mean,0.1,0.2\nSum,3,4\n"],
)
def test_totals_under_an_undated_table_are_skipped(read_text, footer):
    panel = read_text(XYZ.to_csv(index=False) + footer)
    holds_xyz(panel)
    assert "totals" in said(panel, "skipped")


def test_a_format_that_is_not_read_is_named(write):
    with pytest.raises(ct.InputError, match="ARFF format"):
        ct.read(write("@relation a\n@data\n1,2\n", "a.arff"))
    with pytest.raises(ct.InputError, match="not a format that is read"):
        ct.read(write("\0\1\2\3" * 50, "a.c3d"))


def test_an_offset_in_a_date_format_keeps_the_day(read_text):
    days = DAYS.tz_localize("Europe/Berlin")
    for hours, wanted in ((0, DAYS), (9, (days + pd.Timedelta(hours=9)).tz_convert(None))):
        text = beside(when=(days + pd.Timedelta(hours=hours)).strftime("%Y%m%d %H%M %z"))
        assert list(read_text(text, date_format="%Y%m%d %H%M %z").time(0)) == list(wanted)
