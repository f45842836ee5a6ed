import argparse
import inspect
import json

import numpy as np
import pytest

import copula_transport as ct
from copula_transport.cli._input import add_input_options
from copula_transport.cli._main import main


@pytest.fixture
def rates(tmp_path):
    rows = "".join(f"{day}.01.2024;{day * day % 7},5;2,0;{day % 5}\n" for day in range(10, 30))
    (tmp_path / "rates.csv").write_text("Rates\n\nDatum;a;b;c\n" + rows)
    return str(tmp_path / "rates.csv")


def test_the_summary_says_how_the_file_was_read(rates, capsys):
    assert not main(["inspect", rates])
    text = capsys.readouterr().out
    for said in ("3 series", "day first", "decimal mark", "'Rates'", "'b' is constant"):
        assert said in text


def test_options_reach_the_reader(rates, capsys):
    options = "--layout one-series --channels c,a --start 2024-01-15 --window 5 --step 10 --json"
    assert not main(["inspect", rates, *options.split()])
    data = json.loads(capsys.readouterr().out)
    assert data["channels"] == ["c", "a"]
    assert [row["series"] for row in data["series"]] == ["rates@2024-01-15", "rates@2024-01-25"]


def test_bad_input_is_one_plain_message(tmp_path, capsys):
    assert main(["inspect", str(tmp_path / "absent.csv")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "absent.csv" in line


def test_every_keyword_of_read_is_an_option():
    parser = argparse.ArgumentParser()
    add_input_options(parser)
    keywords = {*inspect.signature(ct.read).parameters, *inspect.signature(ct.Schema).parameters}
    assert set(vars(parser.parse_args(["x"]))) == keywords - {"settings"}


def test_a_schema_is_printed_saved_and_passed_back(rates, tmp_path, capsys):
    saved = tmp_path / "rates.json"
    assert not main(["inspect", rates, "--save-schema", str(saved)])
    assert "time_column: 'Datum'" in capsys.readouterr().out
    saved.write_text(json.dumps(json.loads(saved.read_text()) | {"skip_column": ["b"]}))
    assert not main(["inspect", rates, "--schema", str(saved), "--json"])
    data = json.loads(capsys.readouterr().out)
    assert [row["series"] for row in data["series"]] == ["a", "c"]
    assert data["schema"] == json.loads(saved.read_text())
    assert main(["inspect", rates, "--save-schema", rates]) == 2


def test_escape_codes_in_a_name_are_printed_as_text(tmp_path, capsys, rng):
    np.savez(tmp_path / "a.npz", X=rng.normal(size=(2, 1, 40)), names=["\x1b]0;x\x07", "b\x9b2J"])
    assert not main(["inspect", str(tmp_path / "a.npz")])
    assert main(["inspect", str(tmp_path / "a.npz"), "--schema", "\x1b[2J.json"]) == 2
    text = "".join(capsys.readouterr())
    assert r"\x1b]0;x\x07" in text
    assert text.replace("\n", "").isprintable()
