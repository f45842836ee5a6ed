"""A schema is inferred once, saved, edited, and applied to the next file."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import copula_transport as ct

TODAY = "Rates\n\nDatum;row;a;b\n" + "".join(
    f"{day}/01/2024;{day};{day % 7},5;{day % 4}\n" for day in range(10, 20)
)
TOMORROW = "Rates\n\nDatum;a;b;new\n01/02/2024;1,250;2;3\n02/02/2024;987;-5;6\n"


def test_a_schema_settles_what_the_next_file_leaves_open(write, tmp_path):
    schema = ct.read(write(TODAY)).schema
    assert (schema.header_row, schema.time_column, schema.skip_column) == (3, ("Datum",), ("row",))
    schema.save(tmp_path / "a.json")
    assert ct.Schema.load(tmp_path / "a.json") == schema
    with pytest.raises(ct.InputError):
        ct.read(write(TOMORROW))
    panel = ct.read(write(TOMORROW), schema=tmp_path / "a.json")
    assert panel.names == ["a", "b", "new"]
    assert "no column 'row' to skip" in str(panel.notes)
    assert panel["a"]["value"].to_dict() == {
        pd.Timestamp("2024-02-01"): 1.25,
        pd.Timestamp("2024-02-02"): 987,
    }


def test_a_schema_can_be_edited_or_overridden(write):
    schema = ct.read(write(TODAY)).schema
    assert ct.read(write(TODAY), schema=replace(schema, skip_column=["b"])).names == ["row", "a"]
    panel = ct.read(
        write(TOMORROW), schema=replace(schema, missing=-5), missing=3, layout="one-series"
    )
    assert np.argwhere(np.isnan(panel.values[0])).tolist() == [[1, 1], [2, 0]]


def test_a_new_column_of_a_long_table_is_named():
    frame = pd.DataFrame({"date": ["2024-01", "2024-02"] * 2, "name": [*"xxyy"], "v": [1, 2, 4, 3]})
    panel = ct.read(frame.assign(w=[5, 7, 6, 9]), schema=ct.read(frame).schema)
    assert panel.channels == ["v"]
    assert any("'w'" in note for note in panel.notes if note.code == "skipped")


@pytest.mark.parametrize(
    "changed", [TODAY.replace("Datum", "Tag"), TODAY.replace("\n\n", "\n"), "Title\n" + TODAY]
)
def test_a_file_that_no_longer_fits_is_refused(write, changed):
    schema = ct.read(write(TODAY)).schema
    with pytest.raises(ct.InputError, match=r"No column is called 'Datum'|Row 3 holds no names"):
        ct.read(write(changed), schema=schema)


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        ({"version": 2}, '"version": 1'),
        ({"version": 1, "time": "a"}, "'time', not among"),
        ({"version": 1, "layout": "tall"}, "layout must be"),
        ({"version": 1, "rate": "fast"}, "rate cannot be"),
        ([], "version"),
    ],
)
def test_a_bad_schema_file_is_named_with_its_fault(write, saved, said):
    with pytest.raises(ct.InputError, match=rf"a\.json.*{said}"):
        ct.read(write(TODAY), schema=write(json.dumps(saved), "a.json"))
