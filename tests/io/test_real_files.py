"""Public exports and recordings, against independent readings."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import copula_transport as ct


@pytest.mark.parametrize(
    ("name", "form", "options"),
    [
        ("us_treasury.csv", "%m/%d/%y", {}),
        ("japan_jgb.csv", "%Y/%m/%d", {"skiprows": 1, "na_values": "-"}),
        ("corporate_cds.csv", "%m/%d/%Y", {"na_values": "#N/A N/A"}),
        ("germany_2y.csv", "%m/%d/%Y", {"dtype": str}),
    ],
)
def test_wide_exports(real_data, name, form, options):
    frame = pd.read_csv(real_data / "exports" / name, index_col=0, **options)
    frame = frame.set_axis(pd.to_datetime(frame.index, format=form)).sort_index()
    panel = ct.read(real_data / "exports" / name)
    assert panel.names == list(frame.columns)
    assert list(panel.time(0)) == list(frame.index)
    assert_allclose(
        np.concatenate(panel.values).T, frame.replace("[%,]", "", regex=True).astype(float)
    )


def test_the_workbook_equals_the_long_table(real_data):
    book, table = ct.read(real_data / "exports/bank_cds.xlsx"), ct.read(real_data / "bank_cds.csv")
    assert book.channels == table.channels
    assert (book.time(0) == table.time(0)).all()
    assert_allclose(book.values, table.values, rtol=1e-14)


def test_three_key_columns(real_data):
    panel = ct.read(real_data / "exports/ubs_cds_long.csv")
    assert panel.channels == ["6 months", "1 year"]
    assert panel["UBS / Subordinated"].loc["2019-04-22", "1 year"] == 0.001415
    assert panel.lengths.tolist() == [1303, 1303]


def test_sheets_in_months_and_in_years(real_data):
    path = real_data / "exports/uk_curve.xlsx"
    with pytest.raises(ct.InputError, match="--sheet"):
        ct.read(path)
    assert ct.read(path, sheet="*curve").values[0].shape == (80, 10)
    five_years = ct.read(path, channels="5")
    assert_allclose(five_years.values[0], five_years.values[1], rtol=1e-4)


@pytest.mark.parametrize("name", ["eeg/S003R01.edf", "formats/edf/subsecond_starttime.edf"])
def test_edf_equals_mne(real_data, name):
    raw = pytest.importorskip("mne").io.read_raw_edf(real_data / name, verbose="error")
    assert_allclose(ct.read(real_data / name).values[0], raw.get_data() * 1e6, atol=1e-6)


def test_every_eeg_recording_has_plausible_microvolts(real_data):
    panel = ct.read(real_data / "eeg")
    assert (len(panel), len(panel.channels)) == (6, 64)
    assert np.abs(np.hstack(panel.values)).max() < 1000


def test_ts_equals_aeon(real_data):
    datasets = pytest.importorskip("aeon.datasets")
    for path in sorted((real_data / "formats/ts").glob("*.ts")):
        X, _ = datasets.load_from_ts_file(str(path))
        for found, wanted in zip(ct.read(path).values, X, strict=True):
            assert_array_equal(found, wanted)


def test_exports_that_are_easy_to_misread(real_data):
    folder = real_data.parent / "cases"
    if not folder.is_dir():
        pytest.skip("no such exports beside the real data")
    for name, case in json.loads((folder / "expected.json").read_text("utf-8")).items():
        try:
            panel = ct.read(folder / name, **case["options"])
        except ct.InputError as error:
            assert any(phrase in str(error) for phrase in case["error_must_name"] or ()), name
            continue
        first = panel[panel.names[0]].dropna(how="all")
        ends = [t.isoformat() if isinstance(t, pd.Timestamp) else t for t in first.index[[0, -1]]]
        found = [panel.names, panel.channels, len(first), *ends, first.iloc[0, 0]]
        for own, wanted in zip(found, case["result"].values(), strict=True):
            assert wanted in (None, own), name
