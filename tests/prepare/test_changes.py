import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import copula_transport as ct
from copula_transport.prepare._usable import leave_out_unusable


def kind(X):
    codes = {"differences": "diff", "log": "log", "second": "diff twice"}
    notes = [note for note in ct.take_changes(X).notes if note.code == "changes"]
    return " and ".join(codes[note.split()[1].rstrip(",")] for note in notes) or "none"


def test_walks_become_changes_and_other_series_do_not(rng):
    noise = rng.standard_normal((10, 2, 500))
    assert kind(noise.cumsum(axis=2)) == "diff"
    assert kind(np.exp(noise.cumsum(axis=2) / 50)) == "log"
    assert kind(noise) == kind(lfilter([1], [1, -0.7], noise)) == "none"
    assert kind(np.sin(np.arange(500) / 20 + noise[..., :1]) + noise / 100) == "none"


def test_real_sensors_are_left_alone(real_data):
    """But for a rig's slow temperatures, which drift as prices do: no order of values differs."""
    sets = {path.stem: np.load(path)["X"] for path in (real_data / "labelled").glob("*.npz")}
    assert {name for name, X in sets.items() if kind(X) != "none"} <= {"HydraulicCooler"}


def test_equal_steps_stay_tied():
    steps = ct.take_changes([[1.2, 1.3, 2.2, 2.3, 97.1, 97.2]], "diff").values[0][0]
    assert steps[0] == steps[2] == steps[4] == pytest.approx(0.1)


def test_the_log_change_of_zero_is_named():
    table = pd.DataFrame({"a": [1.0, 2, 0, 3, 4, 5]}, pd.date_range("2020-01-01", periods=6))
    with pytest.raises(ct.InputError, match="series 'a', row 2020-01-03 is 0"):
        ct.take_changes(table, "log")


@pytest.mark.parametrize("n_series", [2, 6])
def test_filled_holidays_are_dropped(rng, n_series):
    moves = rng.standard_normal((n_series, 1000))
    moves[:, 10::20] = 0
    panel = ct.take_changes(moves.cumsum(axis=1))
    assert "Dropped 50 rows" in panel.notes[-1]
    assert panel.values[0].shape == (1, 949)


def test_zeros_that_coincide_by_chance_stay(rng):
    moves = rng.standard_normal((3, 1000)) * (rng.random((3, 1000)) > 0.6)
    assert ct.take_changes(moves.cumsum(axis=1), "diff").values[0].shape == (1, 999)


def test_flat_series_and_dead_channels_are_left_out_with_a_reason(rng):
    series = rng.random((5, 3, 40))
    series[:, 2], series[3, 0] = 0, np.nan
    panel = leave_out_unusable(ct.as_panel(series))
    assert (panel.names, panel.channels) == ([0, 1, 2, 4], [0, 1])
    assert panel.left_out == {3: "channel '0' is empty"}
    assert "Left out channel '2'" in panel.notes[0]


def test_simulated_curves_are_repeatable_and_stale_at_times():
    first, second = (ct.simulate_cds(n_names=3)["SIM_BANK_1"] for _ in range(2))
    pd.testing.assert_frame_equal(first, second)
    assert 0.02 < (first.diff() == 0).to_numpy().mean() < 0.06


@pytest.mark.parametrize("rows", [13, 18, 24])
def test_a_year_or_two_of_monthly_prices_are_levels_and_their_returns_are_not(rng, rows):
    months = pd.date_range("2020-01-31", periods=rows, freq="ME")
    draws = [pd.DataFrame(rng.normal(0, 0.05, (rows, 10)), months) for _ in range(30)]
    assert np.mean([kind(np.exp(returns.cumsum())) == "log" for returns in draws]) >= 0.9
    assert {kind(returns) for returns in draws} == {"none"}


def test_prices_beside_their_volumes_are_levels(rng):
    days = pd.bdate_range("2020-01-01", periods=300)
    noise = [pd.DataFrame(rng.normal(size=(300, 2)), days, ["close", "volume"]) for _ in range(4)]
    assert kind([each.assign(close=each["close"].cumsum()) for each in noise]) == "diff"
    assert kind(noise) == "none"


def test_rates_that_seldom_move_are_levels(rng):
    days = pd.bdate_range("2020-01-01", periods=500)
    steps = rng.choice([-0.25, 0, 0.25], p=[0.02, 0.96, 0.02], size=(20, 500, 5))
    assert {kind(pd.DataFrame(each.cumsum(axis=0), days)) for each in steps} == {"diff"}
