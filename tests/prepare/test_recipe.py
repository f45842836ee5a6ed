"""A model replays on new series all that was done to the fitted ones."""

import numpy as np
import pandas as pd
import pytest

import copula_transport as ct


@pytest.fixture(scope="module")
def curves():
    return ct.simulate_cds(n_names=9, n_days=600)


def reopened(model, folder):
    model.save(folder / "model.npz")
    return ct.load_model(folder)


def test_channels_resampling_and_windows_are_replayed_once(curves, tmp_path):
    def prepared(panel):
        return panel.select(channels="1Y,10Y").resample("weekly").windows(40)

    known, new = curves.take(range(7)), curves.take([7, 8])
    fitted = ct.CopulaClustering(2, views="pairs").fit(prepared(known.select(end="2022-03")))
    model, expected = reopened(fitted, tmp_path), fitted.assign(prepared(new))
    assert len(expected) == 6
    pd.testing.assert_frame_equal(model.assign(new), expected)
    pd.testing.assert_frame_equal(model.assign(new.resample("weekly")), expected)
    assert model.predict(np.array(prepared(new).values)).tolist() == expected["cluster"].tolist()
    assert repr(model.recipe_).splitlines()[:4] == [
        "Kept the rows from the start to 2022-03.",
        "Kept the channels '1Y', '10Y'.",
        "Resampled to weekly, taking the last of the values in each period.",
        "Cut windows of 40, one every 40.",
    ]


def test_assign_says_which_dates_it_used(curves):
    model = ct.CopulaClustering(3, by="inter").fit(curves.select(end="2020"))
    note = model.assign(curves).attrs["notes"][-1]
    assert note.code == "dates"
    assert "262 rows from 2020-01-01 to 2020-12-31" in note and "other 338 are not used" in note


def test_returns_can_join_a_model_of_prices(curves):
    spreads = curves.select(channels="5Y")
    model = ct.CopulaClustering(3).fit(spreads)
    assert model.predict(ct.take_changes(spreads)).tolist() == model.labels_.tolist()


def test_notes_keep_their_codes_in_a_file(curves, tmp_path):
    model = ct.CopulaClustering(by="inter").fit(curves)
    kept = [(note.code, note.series, note.text) for note in reopened(model, tmp_path).notes_]
    assert kept == [(note.code, note.series, note.text) for note in model.notes_]
    assert kept[0][0] == "changes"
