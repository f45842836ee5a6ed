"""Each error that names an option, and what following it gives: the right data, all of it."""

import re
import shlex
from argparse import ArgumentParser
from pathlib import Path

import edfio
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import copula_transport as ct
from copula_transport.cli._input import add_input_options, load_panel

A = [1.5, 3.5, 2.5, 6.5, 4.5, 5.5]
B = [a + 10 for a in A]


def rows(form, first=0):
    """Six lines, with d a date, i its number, and a and b from the lists above."""
    cells = enumerate(zip(A, B, strict=True), first)
    return "".join(form.format(d=f"2024-01-{15 + i}", i=i, a=a, b=b) + "\n" for i, (a, b) in cells)


WIDE = "date,a,b\n" + rows("{d},{a},{b}")
TWICE = "date,a,b\n" + rows("{d},{a},{b}\n{d},{a},{b}")
PROBES = "time,probe,value\n" + rows("{d} 10:01,p,{a}\n{d} 10:02,q,{b}")
KEYS = "date,foo,bar,v\n" + rows("{d},p,r,{a}\n{d},p,s,{a}\n{d},q,r,{b}\n{d},q,s,{b}")
SAMPLES = "time,sample,v,w\n" + rows("{i},0,{a},{a}\n{i},1,{b},{b}")
ACROSS = f"{str(A)[1:-1]}\n{str(B)[1:-1]}\n"
DAY_FIRST = "date,a,b\n" + rows("0{i}/02/2024,{a},{b}", 1)
ODD_DATES = "date,a,b\n" + rows("day {i} of 2024,{a},{b}", 1)
DOUBTFUL = "t;a\n0;987\n1;1.234\n2;2.500\n"
WIDER = "date,a,b,c\n" + rows("{d},{a},{b},{b}")
COMMAS = "a, in m;b\n" + rows("{a};{b}").replace(".", ",")
MATRIX = "a,b,c\n1,2.5,3\n2.5,1,4\n3,4,1\n"
ALTERNATE = np.ravel([A, B], "F")

# The files, the options that fail, the advice that is taken, and every value that must be read.
CASES = {
    "copies": (TWICE, "", "--duplicates last", [A, B]),
    "differing repeats": (
        "date,v\n" + rows("{d},{a}\n{d},{b}"),
        "",
        "--time-column none",
        ALTERNATE,
    ),
    "packets of a given time": (
        "t,v\n" + rows("{i},{a}\n{i},{b}"),
        "--time-column t",
        "--time-column none",
        ALTERNATE,
    ),
    "a hidden key": (
        "date,k,v\n" + rows("{d},1,{a}") + rows("{d},2,{b}")[:-1] + "\n",
        "--layout wide",
        "--series-column=k",
        [A, B],
    ),
    "a hidden channel": (
        "date,k,v\n" + rows("{d},1,{a}\n{d},2,{b}"),
        "--layout wide",
        "--channel-column=k",
        [A, B],
    ),
    "a probe that names": (PROBES, "", "--series-column probe", [A, B]),
    "a probe that remarks": (PROBES, "", "--layout wide", ALTERNATE),
    "a series among keys": (KEYS, "", "--series-column foo", [A, A, B, B]),
    "a channel among keys": (KEYS, "", "--channel-column 'foo'", [A, B, A, B]),
    "samples that name": (SAMPLES, "", "--series-column sample", [A, A, B, B]),
    "samples that count": (SAMPLES, "", "--time-column none", [ALTERNATE, ALTERNATE]),
    "no key": (
        "k,v\n" + rows("1,{a}") + rows("2,{b}"),
        "--layout long",
        "--series-column=k",
        [A, B],
    ),
    "series in rows": (ACROSS, "", "--layout rows", [A, B]),
    "series in columns": (ACROSS, "", "--layout wide", ALTERNATE),
    "day first": (DAY_FIRST, "", "--date-order dmy", [A, B]),
    "month first": (DAY_FIRST, "", "--date-order mdy", [A, B]),
    "a format": (ODD_DATES, "", "--date-format='day %j of %Y'", [A, B]),
    "no time": (ODD_DATES, "", "--time-column none", [A, B]),
    "two dates": (
        "start,end,a\n" + "".join(f"2024-01-1{i},2024-02-1{i % 4},{a}\n" for i, a in enumerate(A)),
        "",
        "--time-column start",
        A,
    ),
    "no clock": (WIDE, "--time-column date,a", "--time-column=date", [A, B]),
    "a comma": (DOUBTFUL, "", "--decimal ','", [987, 1234, 2500]),
    "a point": (DOUBTFUL, "", "--decimal '.'", [987, 1.234, 2.5]),
    "the wrong mark": (WIDE, "--decimal ,", "--decimal=.", [A, B]),
    "a mark": (WIDE + "2024-01-29,closed,closed\n", "", "--missing closed", [A, B]),
    "a row too far": (WIDE, "--header-row 9", "--header-row=1", [A, B]),
    "a row of data": (WIDE, "--header-row 2", "--header-row=1", [A, B]),
    "the wrong separator": (COMMAS, "--separator ,", "--separator=';'", [A, B]),
    "the wrong encoding": (WIDE.replace("b", "é"), "--encoding ascii", "--encoding=utf-8", [A, B]),
    "control characters": (
        WIDE.replace("a,", "\x1b[1ma\x1b[0m,\0"),
        "",
        "--encoding=utf-8",
        [A, B],
    ),
    "a matrix": (MATRIX, "", "--as-written", [1, 2.5, 3, 2.5, 1, 4, 3, 4, 1]),
    "another channel": ([WIDE, WIDER], "", "--channels=a,b", [A, B, A, B]),
    "other columns": ([WIDE, WIDER], "", "--layout wide", [A, B, A, B, B]),
    "an overlap": (
        [WIDE, "date,a,b\n2024-01-20,5.5,15.5\n" + rows("{d},{a},{b}", 6)],
        "--layout wide",
        "--duplicates last",
        [A, A, B, B],
    ),
    "dates by another name": (
        ["k,a,b\n" + rows("{d},{a},{b}"), "a,k,b\n" + rows("{a},2024011{i},{b}", 4)],
        "--value-column a,b",
        "--time-column=k",
        [A, B, A, B],
    ),
}


def run(paths, options):
    parser = ArgumentParser()
    add_input_options(parser)
    return load_panel(parser.parse_args([*map(str, paths), *shlex.split(options)]))


def follow(paths, options, advice):
    """Fail, and then take the advice. After ``=`` comes what the user has to know."""
    with pytest.raises(ct.InputError, match=re.escape(advice.partition("=")[0])):
        run(paths, options)
    return run(paths, advice if advice != "--duplicates last" else f"{options} {advice}")


@pytest.mark.parametrize("case", CASES)
def test_tables(write, case):
    texts, options, advice, wanted = CASES[case]
    texts = [texts] if isinstance(texts, str) else texts
    panel = follow([write(text, f"f{i}.csv") for i, text in enumerate(texts)], options, advice)
    values = np.concatenate([each.ravel() for each in panel.values])
    assert_array_equal(values[~np.isnan(values)], np.ravel(wanted))


def test_advice_that_would_lose_most_rows_is_not_given(write):
    with pytest.raises(ct.InputError) as error:
        ct.read(write(CASES["differing repeats"][0]))
    assert "--duplicates" not in str(error.value)


def test_labels(write):
    side = write("name,x,y\na,p,r\nb,q,s\n", "side.csv")
    with pytest.raises(ct.InputError, match="--label-column"):
        ct.read(write(WIDE), labels=side)
    assert ct.read(write(WIDE), labels=side, label_column="y").labels.tolist() == ["r", "s"]


def test_arrays_and_rates(tmp_path, rng):
    np.save(tmp_path / "a.npy", array := rng.normal(size=(2, 30, 8)))
    assert_array_equal(follow([tmp_path / "a.npy"], "", "--as-written").values, array)
    signals = [edfio.EdfSignal(rng.normal(size=hz), hz, label=f"c{hz}") for hz in (10, 20)]
    edfio.Edf(signals).write(tmp_path / "a.edf")
    panel = follow([tmp_path / "a.edf"], "--channels c10,c20", "--rate=10")
    assert_array_equal(panel.values[0][0], signals[0].data)


def test_every_option_that_the_readers_advise_is_followed():
    sources = "".join(p.read_text("utf-8") for p in Path(ct.__file__).parent.glob("io/**/*.py"))
    advised = {name.replace("_", "-") for name in re.findall(r"option\('(\w+)'", sources)}
    followed = {re.match(r"--([\w-]+)", case[2])[1] for case in CASES.values()}
    assert advised - followed <= {"rate"}
