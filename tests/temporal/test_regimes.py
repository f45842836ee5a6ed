import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from sklearn.metrics import adjusted_rand_score

import copula_transport as ct
from copula_transport.temporal._regimes import _periods

ROWS = np.arange(2000)
COUPLED = ROWS // 400 % 2


def switching(rng, coupling=3 * COUPLED):
    return rng.normal(size=(3, 2000)) + coupling * rng.normal(size=2000)


def test_recurring_regimes_form_the_planted_timeline(rng):
    found = ct.regimes(switching(rng), window=100)
    assert found.periods["regime"].tolist() == [0, 1, 0, 1, 0]
    assert found.periods["start"].tolist() == [0, 400, 800, 1200, 1600]
    assert found.table["share"].tolist() == [0.6, 0.4]
    assert found.table["correlation"].tolist() == pytest.approx([0, 0.89], abs=0.05)
    assert COUPLED[found.table["typical"]].tolist() == [0, 1]
    assert found.changes.times == pytest.approx([400, 800, 1200, 1600], abs=20)


def test_regimes_of_equal_strength_and_opposite_tails(rng):
    clayton = (1 + rng.exponential(size=(3, 2000)) / rng.gamma(0.5, size=2000)) ** -0.5
    windows = ct.regimes(np.where(COUPLED, 1 - clayton, clayton), window=200).windows
    assert adjusted_rand_score(COUPLED[windows["start"]], windows["regime"]) == 1


def test_overlap_persistence_and_scale_make_no_regimes(rng):
    draws = [lfilter([1], [1, -0.8], switching(rng, 1)) * (1 + 4 * COUPLED) for _ in range(8)]
    found = [ct.regimes(x, window=200, step=20, transform="none") for x in draws]
    quiet = [one for one in found if one.n_regimes == 1]
    # Each draw has a chance of about 2% of a false alarm.
    assert len(quiet) >= 7
    assert (len(quiet[0].windows), len(quiet[0].model.labels_)) == (91, 10)
    assert quiet[0].periods[["start", "end"]].to_numpy().tolist() == [[0, 1999]]


def test_overlapping_windows_sharpen_the_timeline(rng):
    x = switching(rng, 3 * (ROWS >= 1050))
    found = ct.regimes(x, window=100, step=10, n_regimes=2)
    assert found.periods["start"].tolist() == pytest.approx([0, 1050], abs=40)


def test_a_drift_is_split_though_it_leaves_no_gap(rng):
    found = ct.regimes(switching(rng, ROWS / 1500), window=100)
    assert found.n_regimes > 1
    assert found.windows["regime"].iloc[0] != found.windows["regime"].iloc[-1]


def test_clear_regimes_need_not_last(rng):
    coupled = rng.integers(2, size=40)
    found = ct.regimes(switching(rng, 3 * coupled.repeat(50)), window=50)
    assert adjusted_rand_score(coupled, found.windows["regime"]) == 1


def test_gaps_cost_a_channel_or_a_window_and_are_named(rng):
    frame = pd.DataFrame(switching(rng).T, columns=list("abc")).assign(late=rng.normal(size=2000))
    frame.loc[:700, "late"] = np.nan
    frame.loc[100:199, "a"] = 0
    found = ct.regimes(frame, window=100, n_regimes=2)
    assert found.model.channels_ == list("abc")
    assert found.periods["start"].tolist()[:3] == [0, 200, 400]
    assert "many windows: 'late'" in repr(found)
    assert "constant channel: '100'" in repr(found)


@given(st.integers(5, 12), st.integers(1, 15), st.lists(st.integers(0, 2), min_size=2, max_size=9))
def test_each_covered_row_follows_a_nearest_window(length, step, labels):
    lows, labels = step * np.arange(len(labels)), np.array(labels)
    periods = _periods(pd.RangeIndex(lows[-1] + length), lows, lows + length, labels)
    rows = [(t, p.regime) for p in periods.itertuples() for t in range(p.start, p.end + 1)]
    assert [t for t, _ in rows] == sorted({t for low in lows for t in range(low, low + length)})
    for t, regime in rows:
        gaps = np.abs(lows + (length - 1) / 2 - t)
        assert regime in labels[gaps == gaps.min()]


def test_too_few_windows(rng):
    with pytest.raises(ct.InputError, match="shorter window"):
        ct.regimes(switching(rng), window=1500, step=10)


def test_the_treasury_curve_keeps_its_whole_timeline(real_data):
    found = ct.regimes(ct.read(real_data / "exports" / "us_treasury.csv"), window="1Y")
    assert found.n_regimes > 1
    assert found.changes.p_value == 0.001
    assert found.windows["start"].dt.year.tolist()[:33] == list(range(1990, 2023))


@pytest.mark.parametrize("step", [7, 30, 50])
def test_the_step_refines_the_timeline_but_keeps_the_regimes(rng, step):
    X = switching(rng)
    plain, stepped = (ct.regimes(X, window=100, step=size) for size in (None, step))
    pd.testing.assert_frame_equal(stepped.model.members_, plain.model.members_)
    assert stepped.table["typical"].equals(plain.table["typical"])
    assert stepped.table.dtypes.equals(plain.table.dtypes)
    assert stepped.periods["start"].tolist() == pytest.approx([0, 400, 800, 1200, 1600], abs=50)
