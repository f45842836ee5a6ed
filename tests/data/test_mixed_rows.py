import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import copula_transport as ct

DAYS = pd.bdate_range("2024-01-01", periods=60)


@pytest.fixture(params=["newest first", "shuffled"])
def frame(request, rng):
    order = np.arange(60)[::-1] if request.param == "newest first" else rng.permutation(60)
    return pd.DataFrame(rng.normal(size=(60, 2)), DAYS, ["a", "b"]).iloc[order]


def test_an_array_goes_with_the_rows_of_a_frame_as_given(frame):
    array = frame.to_numpy().T
    assert ct.tdc(frame["a"], array[0]).value == pytest.approx(1)
    assert ct.tdc(array, frame).value == pytest.approx(1)
    assert ct.independence_test(frame, array[0], null="iid", n_resamples=99).pvalue == 0.01
    for X, Y in ((frame, array), (array, frame), (dict(frame.items()), array)):
        assert_allclose(np.diag(ct.tdc_matrix(X, Y, n_jobs=1).value), 1)


def test_an_array_does_not_make_different_dates_match(frame):
    with pytest.raises(ct.InputError, match="has no index"):
        ct.as_panel([frame["a"], frame["b"].shift(7, freq="D"), np.arange(60)])


def test_channels_in_a_list_are_joined_on_their_index(frame):
    copula = ct.empirical_copula([frame["a"], frame["a"].sort_index()[10:]], bins=5)
    assert copula.n_rows == 50
    assert_allclose(copula.mass, np.eye(5) / 5)


def test_daily_series_in_two_time_zones_are_told_why_they_share_no_rows(rng):
    x, y = (
        pd.Series(rng.random(30), pd.date_range("2020", periods=30, tz=zone))
        for zone in ("Asia/Tokyo", "Europe/Paris")
    )
    with pytest.raises(ct.InputError, match="time zones differ"):
        ct.tdc(x, y)
