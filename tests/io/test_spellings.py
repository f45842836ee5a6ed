"""One small table, as different people and programs would save it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import copula_transport as ct

DAYS = pd.bdate_range("2024-01-09", periods=8)
VALUES = np.array([[1234.5, -2.25, 3, 0.125, 5000, 6.5, 7, 8], [8, 7, 6.5, 5, 4, 3, 2, -1000.75]])


def table(sep=",", date="%Y-%m-%d", number="{:g}".format, names=("a", "b")):
    rows = [["date", *names]]
    rows += [[d.strftime(date), *map(number, v)] for d, v in zip(DAYS, VALUES.T, strict=True)]
    return "".join(sep.join(row) + "\n" for row in rows)


def plain(**options):
    return table(number=lambda value: repr(float(value)), **options)


def check(panel, names=("a", "b")):
    assert panel.names == list(names)
    assert list(panel.time(0)) == list(DAYS)
    assert_array_equal(np.concatenate(panel.values), VALUES)
    assert panel.shared_time


@pytest.mark.parametrize("sep", [",", ";", "\t", "|", ", ", " ", "   "])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_separators_and_line_ends(read_text, sep, end):
    check(read_text(plain(sep=sep).replace("\n", end)))


@pytest.mark.parametrize(
    "form",
    [
        *("%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d/%m/%y", "%d.%m.%Y", "%d.%m.%y", "%Y/%m/%d"),
        *("%Y.%m.%d", "%Y%m%d", "%d-%b-%y", "%d %B %Y", "%b %d, %Y", "%d%b%Y", "%a, %d %b %Y"),
        *("%Y-%m-%d 00:00:00-05:00", "%Y-%m-%dT00:00:00Z", "%m/%d/%Y 12:00 AM", "%Y年%m月%d日"),
    ],
)
def test_date_spellings(read_text, form):
    check(read_text(plain(sep=";", date=form)))


@pytest.mark.parametrize(
    "number",
    [
        lambda v: f"{v:.3f}".replace(".", ","),
        lambda v: f"{v:,.3f}",
        lambda v: f"{v:,.3f}".translate(str.maketrans(".,", ",.")),
        lambda v: f"{v:,.3f}".replace(",", "\u202f").replace(".", ","),
        lambda v: f"{v:,.3f}".replace(",", "'"),
        lambda v: f"{v:.3f}".replace("-", "\u2212"),
        lambda v: f"({-v})" if v < 0 else f"{v}",
        lambda v: f"{-v}-" if v < 0 else f"{v}",
        lambda v: f"${v:,.3f}",
        lambda v: f"{v}%",
        lambda v: f"{v:E}",
    ],
)
def test_number_spellings(read_text, number):
    check(read_text(table(sep=";", number=number)))


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", ["Dië Sâgâ", "Savo ✅"]),
        ("utf-8-sig", ["é", "b"]),
        ("utf-16", ["é", "b"]),
        ("cp1252", ["Société Générale", "Münchener Rück"]),
        ("cp1252", ["Temp °C", "Nestlé"]),
        ("cp1252", ["Telefónica", "Preis €"]),
        ("utf-8", ["ÉÉ", "b"]),
        ("utf-16-le", ["é", "b"]),
    ],
)
def test_encodings(write, encoding, names):
    check(ct.read(write(plain(names=names), encoding=encoding)), names)


@pytest.mark.parametrize(
    ("encoding", "names"), [("cp1250", ["Łódź", "Plzeň"]), ("cp1251", ["Сбербанк", "Газпром"])]
)
def test_other_code_pages_need_the_option_that_the_note_names(write, encoding, names):
    path = write(plain(names=names), encoding=encoding)
    (note,) = (note for note in ct.read(path).notes if note.code == "encoding")
    assert "--encoding" in note
    check(ct.read(path, encoding=encoding), names)


@pytest.mark.parametrize(
    "change",
    [
        lambda t: "Daily rates, 2024\n\n" + t,
        lambda t: "# Exported: 2024-02-01\n# Source: here\n" + t,
        lambda t: "Exported,2024-02-01\nRows,8\n\n" + t,
        lambda t: "sep=,\n" + t,
        lambda t: ",Group,\n" + t,
        lambda t: t.replace("b\n", "b\n,kg,m\n", 1),
        lambda t: t.replace("\n", "\n\n"),
        lambda t: t.replace("\n", ",\n"),
        lambda t: t + ",,\n,,\n",
        lambda t: t + "Total,1,2\n\nSource: somewhere\n",
        lambda t: t + "\nNote: one, two, three, four, five\n",
        lambda t: t.replace("\n", ",checked\n"),
        lambda t: "".join(f"{i or ''},{row}\n" for i, row in enumerate(t.splitlines())),
        lambda t: "".join(f"{i},{row}\n" if i else row + "\n" for i, row in enumerate(t.split())),
        lambda t: "\n".join(t.split()[:1] + t.split()[:0:-1]),
    ],
)
def test_titles_units_footers_and_indexes(read_text, change):
    check(read_text(change(plain())))


@pytest.mark.parametrize("mark", ["", "NA", "n/a", "#N/A N/A", "-", ".", "ND", "null", "#DIV/0!"])
def test_missing_marks(read_text, mark):
    panel = read_text(plain().replace("0.125", mark))
    assert np.flatnonzero(np.isnan(panel.values[0])).tolist() == [3]


def test_an_unknown_mark_is_named_with_its_line_and_can_be_declared(read_text):
    text = plain().replace("0.125", "closed").replace("b\n", "b\n\n")
    with pytest.raises(ct.InputError, match=r"'closed' in line 6, column 'a'.*--missing closed"):
        read_text(text)
    panel = read_text(text, missing=["closed", 5000])
    assert np.flatnonzero(np.isnan(panel.values[0])).tolist() == [3, 4]


def test_a_dirty_first_row_is_not_taken_for_a_header(read_text):
    with pytest.raises(ct.InputError, match="'about 1' in line 2"):
        read_text("a,b\nabout 1,2\n" + "".join(f"{i * i},{i}.5\n" for i in range(6)))


def test_a_fault_far_below_the_first_rows_is_found(read_text):
    rows = [f"{i},{i * i % 17}.5,{i % 7}.25" for i in range(2000)]
    rows[1500] = "1500,1 234.5,n.a."
    panel = read_text("step,a,b\n" + "\n".join(rows))
    assert_array_equal(np.concatenate(panel.values)[:, 1500], [1234.5, np.nan])
    rows[1700] = "1700,1,2,3"
    with pytest.raises(ct.InputError, match="Line 1702 has more fields"):
        read_text("step,a,b\n" + "\n".join(rows))


def test_an_unquoted_thousands_comma_is_refused(read_text):
    with pytest.raises(ct.InputError, match="Line 6 has more fields"):
        read_text(plain().replace("5000.0", "5,000.0"))


def test_doubtful_dates_stop_until_the_order_is_given(read_text):
    text = "date,a\n" + "".join(f"0{i}/02/2024,{i * i}\n" for i in range(1, 8))
    with pytest.raises(ct.InputError, match="--date-order dmy"):
        read_text(text)
    assert read_text(text, date_order="dmy").time(0)[0] == pd.Timestamp("2024-02-01")
    assert read_text(text, date_order="mdy").time(0)[0] == pd.Timestamp("2024-01-02")


def test_doubtful_numbers_stop_until_the_mark_is_given(read_text):
    text = "step;a\n" + "".join(f"{i};{v}\n" for i, v in enumerate(["987", "1.234", "2.500"] * 2))
    with pytest.raises(ct.InputError, match="--decimal"):
        read_text(text)
    assert read_text(text, decimal=",").values[0][0, 1] == 1234
    assert read_text(text, decimal=".").values[0][0, 1] == 1.234


@pytest.mark.parametrize(
    ("days", "form"),
    [
        (pd.date_range("2020-01-01", periods=30, freq="MS"), "%d/%m/%Y"),
        (pd.date_range("2020-01-01", periods=30, freq="MS"), "%m/%d/%Y"),
        (pd.date_range("2020-01-01", periods=30, freq="MS"), "%Y-%m"),
        (pd.date_range("2020-01-01", periods=30, freq="MS"), "%YM%m"),
        (pd.date_range("2020-01-01", periods=30, freq="MS"), "%b-%y"),
        (pd.date_range("2020-01-01", periods=30, freq="MS"), "%Y%m"),
        (pd.date_range("2020-01-01", periods=30, freq="YS"), "%Y"),
        (pd.date_range("2020-01-06", periods=70, freq="7D"), "%G-W%V"),
        (pd.date_range("2022-11-01", periods=200), "%y/%m/%d"),
        (pd.date_range("1962-01-02", "2023-12-29", freq="97D"), "%m/%d/%y"),
    ],
)
def test_the_whole_column_settles_the_dates(read_text, days, form):
    panel = read_text("date,a\n" + "".join(f"{d:{form}},{i % 7}\n" for i, d in enumerate(days)))
    assert list(panel.time(0)) == list(days)


@pytest.mark.parametrize("bad", ["2024-02-30", "2024-13-01", "soon", ""])
def test_a_bad_date_is_named(read_text, bad):
    with pytest.raises(ct.InputError, match="line 4, column 'date'"):
        read_text(plain().replace("2024-01-11", bad))


def test_offsets_are_converted_to_utc(read_text):
    times = pd.date_range("2024-03-10 04:00", periods=6, freq="h", tz="UTC")
    local = times.tz_convert("America/New_York")
    panel = read_text("time,a\n" + "".join(f"{t},{i % 4}\n" for i, t in enumerate(local)))
    assert list(panel.time(0)) == list(times.tz_localize(None))
