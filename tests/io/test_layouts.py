"""Long and wide tables, folders and workbooks, in the manner of several publishers."""

import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import copula_transport as ct

DAYS = pd.bdate_range("2024-01-15", periods=6)
A = [1.5, 3.5, 2.5, 6.5, 4.5, 5.5]


def lines(form, days=DAYS):
    """One line per day, with d the date, i its number, a the values of A and b those plus 10."""
    rows = enumerate(zip(days, A, strict=True))
    return "".join(form.format(d=d, i=i, a=a, b=a + 10) + "\n" for i, (d, a) in rows)


def long_frame(names=("x", "y"), tenors=("1Y", "5Y")):
    index = pd.MultiIndex.from_product([DAYS, names, tenors], names=["date", "name", "tenor"])
    return pd.DataFrame({"spread": np.arange(len(index)) ** 2 / 4}, index=index).reset_index()


EXPORTS = {
    "codes and flags, then rows of metadata": (
        '"";K.1;K.1_FLAGS\n"";Rendite;\nEinheit;Prozent;\nDezimalstellen;2;\n'
        "Stand vom;01.02.2024 12:00:00;\n"
        + lines("{d:%Y-%m-%d};{a};").replace(".", ",")
        + '2024-01-27;.;Kein Wert vorhanden\n"";Bemerkung: Methode;\n',
        ["K.1"],
        ["value"],
    ),
    "a date twice": (
        '"DATE","TIME PERIOD","Rate (EXR.D)"\n' + lines('"{d:%Y-%m-%d}","{d:%d %b %Y}","{a}"'),
        ["Rate (EXR.D)"],
        ["value"],
    ),
    "SDMX": (
        "KEY,FREQ,CURRENCY,TIME_PERIOD,OBS_VALUE,OBS_STATUS,DECIMALS,TITLE\n"
        + lines("D.USD,D,USD,{d:%Y-%m-%d},{a},A,4,Dollar")
        + lines("D.JPY,D,JPY,{d:%Y-%m-%d},{b},A,2,Yen"),
        ["D.USD", "D.JPY"],
        ["OBS_VALUE"],
    ),
    "vintages": (
        "realtime_start,realtime_end,date,value\n" + lines("2024-03-01,2024-03-01,{d:%F},{a}"),
        ["value"],
        ["value"],
    ),
    "fields above tickers": (
        "Price,Close,Close,Open,Open\nTicker,X,Y,X,Y\nDate,,,,\n" + lines("{d:%F},{a},{b},{b},{a}"),
        ["X", "Y"],
        ["Close", "Open"],
    ),
    "merged cells": (
        ",X,,Y,\ndate,1Y,5Y,1Y,5Y\n" + lines("{d:%F},{a},{b},{b},{a}"),
        ["X", "Y"],
        ["1Y", "5Y"],
    ),
    "tickers above one field": (
        "Start Date,1/15/2024\nEnd Date,\n\n,X US Equity,Y US Equity\n,Last Price,Last Price\n"
        "Dates,PX_LAST,PX_LAST\n" + lines("{d:%m/%d/%Y},{a},{b}"),
        ["X US Equity", "Y US Equity"],
        ["value"],
    ),
    "blocks with their own dates": (
        "X,,,Y,\nDate,PX_LAST,,Date,PX_LAST\n"
        + lines("{d:%F},{a},,{d:%F},{b}")
        + ",,,2024-01-23,1.5\n",
        ["X", "Y"],
        ["value"],
    ),
    "series and channel in one name": (
        "date,BANK_A_1Y,BANK_A_5Y,B_1Y,B_5Y\n" + lines("{d:%F},{a},{b},{b},{a}"),
        ["BANK_A", "B"],
        ["1Y", "5Y"],
    ),
    "a repeated ticker": (
        "Date,Ticker,Open,Close\n" + lines("{d:%F},X,{a},{b}"),
        ["X"],
        ["Open", "Close"],
    ),
    "stacked tickers": (
        "Date,Symbol,Open,Close\n" + lines("{d:%F},X,{a},{b}") + lines("{d:%F},Y,{b},{a}"),
        ["X", "Y"],
        ["Open", "Close"],
    ),
    "numbers as names under an unfamiliar header": (
        "date,wkn,ret\n" + lines("{d:%Y%m%d},10107,{a}") + lines("{d:%Y%m%d},00593,{b}"),
        ["10107", "00593"],
        ["value"],
    ),
    "numeric tenors": (
        "date,bank,maturity,rate\n" + lines("{d:%F},X,0.50,{a}") + lines("{d:%F},X,10,{b}"),
        ["X"],
        ["0.50", "10"],
    ),
    "dates across": (
        "Updated,2024-03-01\n\nName,Code,"
        + ",".join(f"{d:%F}" for d in DAYS)
        + f"\nX,x1,{str(A)[1:-1]}\nY,y1,{str(A[::-1])[1:-1]}\n",
        ["X", "Y"],
        ["value"],
    ),
    "an unnamed column of compact dates": (
        "This file was made in 2024.\n\n,Mkt-RF,SMB\n"
        + lines("{d:%Y%m%d},  {a},  {b}")
        + "\nCopyright 2024\n",
        ["Mkt-RF", "SMB"],
        ["value"],
    ),
    "year, month and day": (
        "year,month,day,pm,temp\n" + lines("{d.year},{d.month},{d.day},{a},{b}"),
        ["pm", "temp"],
        ["value"],
    ),
    "numeric tickers": (",7203,6758\n" + lines("{d:%F},{a},{b}"), ["7203", "6758"], ["value"]),
    "no header": (lines("{d:%F},{a},{b}"), ["2", "3"], ["value"]),
}


@pytest.mark.parametrize("kind", EXPORTS)
def test_exports(read_text, kind):
    text, names, channels = EXPORTS[kind]
    panel = read_text(text)
    assert (panel.names, panel.channels) == (names, channels)
    assert panel[names[0]].iloc[:, 0].dropna().to_dict() == dict(zip(DAYS, A, strict=True))


@pytest.mark.parametrize(
    ("text", "second"),
    [
        ("Date;Time;x;y\n" + lines("15.01.2024;10:00:0{i};{a};{b}"), "2024-01-15 10:00:01"),
        ("timestamp,x,y\n" + lines("170531280{i}000,{a},{b}"), "2024-01-15 10:00:01"),
        ("Device,L7\nRate,10\nTime (ms),x,y\n" + lines("{i}00,{a},{b}"), "0 days 00:00:00.100000"),
        ("clock,x,y\n" + lines("10:0{i},{a},{b}"), "0 days 10:01:00"),
        ("t,x,y\n" + lines("0.{i},{a},{b}"), "0.1"),
        (",x,y\n" + lines("{i},{a},{b}"), "1"),
        ("# x y\n" + lines("{a} {b}"), "1"),
        ("x,y\n" + lines("{a},{b}"), "1"),
    ],
)
def test_loggers(read_text, text, second):
    panel = read_text(text, layout="one-series")
    assert (panel.names, panel.channels) == (["data"], ["x", "y"])
    assert str(panel.time(0)[1]) == second
    assert panel.values[0][0].tolist() == A


def test_tickers_that_look_like_roles_stay_series(read_text):
    names = ["T", "KEY", "TIME", "DAY", "CASE", "NA", "A"]
    panel = read_text(",".join(names) + "\n" + lines(",".join(["{a}"] * len(names))))
    assert panel.names == names


def test_sensors_that_report_at_their_own_times(read_text):
    rows = lines("{d:%F} 10:01,p,{a}\n{d:%F} 10:02,q,{b}")
    with pytest.raises(ct.InputError, match="--series-column probe"):
        read_text("time,probe,value\n" + rows)
    panel = read_text("time,sensor,value\n" + rows)
    assert panel.names == ["p", "q"]
    assert panel["p"]["value"].dropna().tolist() == A


def test_a_long_table_of_numbered_cases(read_text):
    rows = "".join(lines(f"{case},{dim},{{i}},{{a}}") for dim in (0, 1) for case in (7, 8))
    panel = read_text("case_id,dim_id,reading_id,value\n" + rows)
    assert (panel.names, panel.channels, panel.shared_time) == (["7", "8"], ["0", "1"], False)


def test_a_row_per_series_needs_a_decision(read_text):
    text = "".join(f"{label},{str(A)[1:-1]}\n" for label in (1, 2, 1))
    with pytest.raises(ct.InputError, match="--layout rows"):
        read_text(text)
    panel = read_text(text, layout="rows", label_column="1")
    assert panel.labels.to_dict() == {"0": "1", "1": "2", "2": "1"}
    assert panel.values[2][0].tolist() == A
    assert read_text(
        text.replace("1,", "x,", 1).replace("\n1,", "\nz,").replace("\n2,", "\ny,"), layout="rows"
    ).names == ["x", "y", "z"]


def test_an_undated_header_of_numbers(read_text):
    assert read_text("0,1\n" + lines("{a},{b}")).lengths.tolist() == [6, 6]
    assert read_text("4,9\n" + lines("{a},{b}"), header_row=1).names == ["4", "9"]
    assert read_text("0,1\n" + lines("{a},{b}"), header_row=0).lengths.tolist() == [7, 7]


@pytest.mark.parametrize("header", ["name", "who"])
def test_names_stay_as_typed_in_a_shuffled_long_table(read_text, header):
    names = ["z", "10", "2", "007", "NA"]
    frame = long_frame(names).sample(frac=1, random_state=0)
    panel = read_text(frame.rename(columns={"name": header}).to_csv(index=False))
    assert panel.names == list(frame["name"].unique())
    for row in frame.itertuples():
        assert panel[row.name].loc[row.date, row.tenor] == row.spread


def test_each_series_keeps_its_own_calendar():
    frame = long_frame()
    panel = ct.read(frame[(frame["name"] == "x") | (frame["date"] > DAYS[1])])
    assert panel.lengths.tolist() == [6, 4]
    assert list(panel.time(1)) == list(DAYS[2:])


def test_a_repeated_row_is_listed_and_never_averaged(read_text):
    text = long_frame().to_csv(index=False) + "2024-01-15,x,1Y,99\n"
    with pytest.raises(ct.InputError, match=r"line 26 \(2024-01-15, x, 1Y\).*--duplicates"):
        read_text(text)
    assert read_text(text, duplicates="first").values[0][0, 0] == 0
    last = read_text(text, duplicates="last")
    assert last.values[0][0, 0] == 99
    assert any("repeated" in note for note in last.notes)


def test_repeats_in_a_wide_table_are_listed(read_text):
    with pytest.raises(ct.InputError, match="repeat: 'a'"):
        read_text("date,a,b,a\n" + lines("{d:%F},{a},{b},{b}"))
    with pytest.raises(ct.InputError, match=r"line 8 \(2024-01-15\)"):
        read_text("date,a,b\n" + lines("{d:%F},{a},{b}") + "2024-01-15,1,2\n")


def test_two_unfamiliar_keys_need_a_decision():
    frame = long_frame(tenors=("p", "q")).rename(columns={"name": "foo", "tenor": "bar"})
    with pytest.raises(ct.InputError, match="--series-column"):
        ct.read(frame)
    assert ct.read(frame, series_column="bar").channels == ["x", "y"]
    assert ct.read(frame, channel_column="bar").names == ["x", "y"]


def test_a_long_table_without_times(read_text):
    panel = read_text("id,x,y,label\n" + lines("1,{a},{b},walk") + lines("2,{b},{a},run"))
    assert (panel.names, panel.channels, panel.shared_time) == (["1", "2"], ["x", "y"], False)
    assert panel.labels.to_dict() == {"1": "walk", "2": "run"}
    assert panel.values[1][1].tolist() == A


def test_labels_from_a_column_a_file_or_a_mapping(write):
    frame = long_frame().assign(kind=lambda f: f["name"].map({"x": "US", "y": "EU"}))
    side = write("kind;ticker\nEU;y\nUS;x\nJP;other\n", "kinds.csv")
    wanted = {"x": "US", "y": "EU"}
    for options in ({"label_column": "kind"}, {"labels": side}, {"labels": wanted}):
        assert ct.read(frame, **options).labels.to_dict() == wanted
    with pytest.raises(ct.InputError, match="changes within one series"):
        ct.read(frame.assign(kind=range(len(frame))), group_column="kind")


def test_a_file_per_series_in_labelled_folders(write, tmp_path):
    write("date,a,b\n" + lines("{d:%F},{a},{b}"), "set/walk/s10.csv")
    write("date,a,b\n" + lines("{d:%F},{a},{b}"), "set/walk/s2.csv")
    write("B;Date;A\n" + lines("{b};{d:%F};{a}"), "set/run/s1.csv")
    write("Some words about the data.\n", "set/README.txt")
    write("", "set/photo.png")
    panel = ct.read(tmp_path / "set")
    assert panel.labels.to_dict() == {"s1": "run", "s2": "walk", "s10": "walk"}
    assert panel.names == ["s1", "s2", "s10"]
    assert_array_equal(panel.values[0], panel.values[1])
    assert "README.txt" in str(panel.notes)
    assert "photo.png" in str(panel.notes)


def test_a_missing_channel_is_named(write):
    files = [
        write("date,a,b,c\n" + lines("{d:%F},{a},{b},{i}"), "one.csv"),
        write("date,c,a\n" + lines("{d:%F},{i},{a}"), "two.csv"),
    ]
    with pytest.raises(ct.InputError, match=r"'two\.csv' lacks channel 'b'.*--channels"):
        ct.read(files)
    panel = ct.read(files, channels="a,c")
    assert panel.channels == ["a", "c"]
    assert_array_equal(*panel.values)


def test_files_of_one_column_share_their_channel(write):
    files = [write(f"date,{n}\n" + lines("{d:%F},{a}"), f"{n}.csv") for n in ("DGS2", "DGS10")]
    assert (ct.read(files).names, ct.read(files).channels) == (["DGS2", "DGS10"], ["value"])


def test_files_by_period_are_joined_end_to_end(write):
    frame = long_frame()
    files = [
        write(p.to_csv(index=False), f"{i}.csv") for i, p in enumerate([frame[12:], frame[:12]])
    ]
    assert_array_equal(ct.read(files).values, ct.read(frame).values)
    later = DAYS + pd.Timedelta(days=365)
    files = [
        write("date,a,b\n" + lines("{d:%F},{a},{b}", d), f"{d[0].year}.csv") for d in (DAYS, later)
    ]
    assert ct.read(files, layout="wide")["a"]["value"].tolist() == A + A


def test_files_that_overlap_need_a_decision(write):
    frame = long_frame()
    early, late = frame[:16], frame[12:].assign(spread=-1.0)
    files = [write(p.to_csv(index=False), f"{i}.csv") for i, p in enumerate([early, late])]
    with pytest.raises(ct.InputError, match="--duplicates"):
        ct.read(files)
    panel = ct.read(files, duplicates="last")
    assert (panel["x"]["1Y"] == -1).tolist() == [False] * 3 + [True] * 3
    assert "Dropped 2 repeated rows" in str(panel.notes)


def test_compressed_files_and_archives(tmp_path):
    text = long_frame().to_csv(index=False)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(text.encode()))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("inner/a.csv", text)
    for name in ("a.csv.gz", "a.zip", "*.gz"):
        assert_array_equal(ct.read(tmp_path / name).values, ct.read(long_frame()).values)


def workbook(path, sheets):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Num": [1, 2], "Firm": ["X", "Y"]}).to_excel(book, sheet_name="index")
        for name, columns in sheets.items():
            pd.DataFrame(dict.fromkeys(columns, A), DAYS).to_excel(
                book, sheet_name=name, startrow=2
            )
    return path


def test_sheets_whose_headers_differ_by_their_own_name(tmp_path):
    sheets = {n: [f"{n} CORP {c} - MID" for c in ("low", "high")] for n in ("X", "Y Z")}
    panel = ct.read(workbook(tmp_path / "book.xlsx", sheets))
    assert (panel.names, panel.channels) == (["X", "Y Z"], ["low", "high"])
    assert list(panel.time(1)) == list(DAYS)
    assert "Skipped sheet 'index'" in str(panel.notes)


def test_sheets_that_differ_say_which_to_choose(tmp_path):
    path = workbook(tmp_path / "book.xlsx", {"p": "ab", "q": "ab", "r": "abc"})
    with pytest.raises(ct.InputError, match="--sheet 'p' --sheet 'q'"):
        ct.read(path)
    assert ct.read(path, sheet=["q", "p"]).names == ["q", "p"]
    assert ct.read(path, sheet="r").names == ["a", "b", "c"]


def test_frames_in_memory():
    polars = pytest.importorskip("polars")
    frame = long_frame()
    wide = frame.pivot(index="date", columns=["name", "tenor"], values="spread")
    indexed = frame.set_index(["date", "name"])
    for other in (polars.from_pandas(frame), polars.from_pandas(frame).lazy(), wide, indexed):
        panel = ct.read(other)
        assert (panel.names, panel.channels) == (["x", "y"], ["1Y", "5Y"])
        assert_array_equal(panel.values, ct.as_panel(wide).values)


def test_unix_times_with_gaps_need_no_header(read_text, rng):
    days = pd.bdate_range("2024-01-01", periods=20)
    lines = [f"{day.value // 10**6},{rng.random()},{rng.random()}" for day in days]
    panel = read_text("\n".join(lines))
    assert len(panel) == 2
    assert list(panel.time(0)) == list(days)


def test_a_summary_table_below_the_data_is_named_and_not_read(read_text):
    months = "".join(f"{2020 + i // 12}{i % 12 + 1:02d}, {i}.5, {i % 5}.25\n" for i in range(24))
    years = "\n Annual figures \n,A,B\n2020, 1.5, 2.5\n2021, 3.5, 4.5\n\nCopyright\n"
    panel = read_text("A title\n\n,A,B\n" + months + years)
    assert panel.names == ["A", "B"]
    assert list(panel.time(0)) == list(pd.date_range("2020-01", periods=24, freq="MS"))
    assert any("Annual figures" in note for note in panel.notes)
