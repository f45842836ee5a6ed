"""Rates, filters, artefacts and orientation, against waves whose answer is known."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation
from sklearn.metrics import adjusted_rand_score

import copula_transport as ct

AXES = [f"{sensor}_{axis}" for sensor in ("acc", "gyro") for axis in "xyz"]


def wave(hertz, rate, seconds=10):
    return np.sin(2 * np.pi * hertz * np.arange(round(rate * seconds)) / rate)


def timed(values, rate, columns=None):
    time = pd.to_timedelta(np.arange(np.shape(values)[-1]) / rate, unit="s")
    return pd.DataFrame(np.transpose(values), time, columns)


def codes(notes):
    return {note.code: note for note in notes}


def test_a_rate_comes_from_an_option_or_from_the_times(rng):
    noise = rng.normal(size=(2, 600))
    assert ct.as_panel([noise], rate=300).rate == 300
    assert ct.as_panel([noise], rate=np.array(300.0)).rate == 300
    assert ct.as_panel([noise]).rate is ct.simulate_cds().rate is None
    stamps = pd.Timestamp("2024") + pd.to_timedelta(np.round(np.arange(600) * 1e3 / 128), "ms")
    assert ct.as_panel([pd.DataFrame(noise.T, stamps)]).rate == 128
    with pytest.raises(ct.InputError, match="say 50 Hz, not 100"):
        ct.as_panel([timed(noise, 50)], rate=100)
    with pytest.raises(ct.InputError, match="--rate"):
        ct.as_panel([noise]).band("alpha")


@pytest.mark.parametrize("band", [("alpha",), (8, 13), ("8-13",), ((8, 13),)])
def test_a_band_keeps_its_wave_in_phase(band):
    mixed = wave(2, 200) + wave(10, 200) + wave(40, 200) + 5
    kept = ct.as_panel([mixed], rate=200).band(*band)
    assert_allclose(kept.values[0][0, 200:-200], wave(10, 200)[200:-200], atol=0.01)


@pytest.mark.parametrize("band", [("mu",), (13, 8), (1, 100), (None, None), (-1, 4)])
def test_a_wrong_band_is_refused(band):
    with pytest.raises(ct.InputError, match="band"):
        ct.as_panel([wave(10, 200)], rate=200).band(*band)


def test_filters_keep_gaps_and_flat_channels():
    values = np.array([wave(10, 200), np.full(2000, 0.1)])
    values[0, 500:520] = np.nan
    panel = ct.as_panel([values], rate=200)
    for step in (panel.band(1, 40), panel.band(None, 40), panel.envelope()):
        assert_array_equal(np.isnan(step.values[0]), np.isnan(values))
        assert np.ptp(step.values[0][1]) == 0
    halved = panel.resample("100Hz").values[0]
    assert np.flatnonzero(np.isnan(halved[0])).tolist() == [*range(250, 260)]
    assert np.ptp(halved[1]) == 0


def test_an_envelope_follows_the_amplitude():
    size = 2 + wave(0.5, 200)
    found = ct.as_panel([size * wave(20, 200)], rate=200).envelope()
    assert_allclose(found.values[0][0], size, atol=1e-6)


@pytest.mark.parametrize(("every", "rate"), [("20ms", 50), ("50Hz", 50), ("64Hz", 64)])
def test_resampling_a_signal_leaves_no_alias(every, rate):
    found = ct.as_panel([wave(60, 500) + wave(3, 500)], rate=500).resample(every)
    assert found.rate == rate
    assert_allclose(found.values[0][0, 50:-50], wave(3, rate)[50:-50], atol=0.001)


def test_fast_prices_keep_their_last_value(rng):
    stamps = pd.date_range("2024-01-02 09:30", periods=600, freq="100ms")
    prices = pd.DataFrame({"a": 100 + rng.normal(size=600).cumsum()}, stamps)
    assert_array_equal(ct.as_panel(prices).resample("1s")["a"], prices.resample("1s").last())


def gait(rng, pace, rate):
    phase = 2 * np.pi * (pace * np.arange(8 * rate) / rate + rng.random())
    return timed(np.sin([phase, phase + 1]) + rng.normal(0, 0.05, (2, len(phase))), rate)


def test_the_rate_does_not_make_clusters(rng):
    paces = [1, 2] * 10
    recordings = [gait(rng, pace, 50 if i < 10 else 100) for i, pace in enumerate(paces)]
    assert adjusted_rand_score(paces, ct.CopulaClustering(2).fit(recordings).labels_) == 1
    model = ct.CopulaClustering(2).fit(recordings[10:])
    assert_array_equal(model.predict(recordings[:10]), model.labels_)


def test_a_lead_is_a_time(rng):
    x = rng.normal(size=500)
    found = ct.lead_lag(timed(x, 100), timed(np.roll(x, 3), 100))
    assert found.by_lag.loc[found.lag, "lag_ms"] == 30
    assert "x leads by 30 ms" in repr(found)


def test_artefacts_are_flagged_and_can_be_rejected(rng):
    eeg = rng.normal(0, 2e-5, (4, 3000))
    eeg[1, [250, 1250, 2050]] = 3e-3
    windows = ct.as_panel([timed(eeg, 100, ["Fz", "Cz", "O1", "EOG"])]).windows("1s")
    spoilt = ("0@2s", "0@12s", "0@20s")
    notes = codes(ct.CopulaClustering(2).fit(windows).notes_)
    assert notes["artefacts"].series == spoilt
    assert "'EOG'" in notes["not_brain"]
    for clean in (windows.reject(), windows.reject(5e-4)):
        assert (len(clean), tuple(clean.left_out)) == (27, spoilt)
        assert "artefacts" not in codes(clean.notes)
    with pytest.raises(ct.InputError, match="Raise the limit"):
        windows.reject(1e-9)


@pytest.mark.parametrize("named", [True, False])
def test_orientation_is_removed(rng, named):
    upright = rng.normal(0, 0.02, (6, 500))
    upright[2] += 9.8 + wave(2, 50)
    upright[5] += wave(1, 50)
    turned = np.kron(np.eye(2), Rotation.from_rotvec([1, 2, 0.5]).as_matrix()) @ upright
    both = [timed(each, 50, AXES) if named else each for each in (upright, turned)]
    found = ct.as_panel(both).orient()
    assert_allclose(found.values[0], found.values[1], atol=1e-9)
    assert_allclose(found.values[1][[0, 3]], upright[[2, 5]], atol=0.01)
    assert found.channels[3] == ("gyro vertical" if named else "sensor 2 vertical")


def test_a_saved_model_replays_every_signal_step(rng, tmp_path):
    raw = ct.as_panel([timed(rng.normal(size=(6, 4000)) + 3, 100, AXES)])
    windows = raw.orient().band(1, 20).envelope().resample("50Hz").windows("2s").reject()
    model = ct.CopulaClustering(2, method="embedding").fit(windows)
    model.save(tmp_path / "model.npz")
    found = ct.load_model(tmp_path / "model.npz").assign(raw)
    assert found["nearest"].tolist() == windows.names
    assert found["distance"].max() < 1e-6


@pytest.mark.parametrize(
    "step", [lambda p: p.band(8, 13), lambda p: p.envelope(), lambda p: p.resample("50Hz")]
)
def test_a_series_is_filtered_alike_alone_and_among_others(rng, step):
    series = [rng.normal(size=(2, rows)) for rows in (300, 300, 300, 200, 300)]
    series[1][0, 40:50] = np.nan
    panel = ct.as_panel(series, rate=128)
    together = step(panel)
    for i in range(len(panel)):
        alone = step(panel.take([i]))
        np.testing.assert_allclose(together.values[i], alone.values[0], atol=1e-12)
        assert together.time(i).equals(alone.time(0))


def test_a_write_to_a_window_cannot_reach_its_recording(rng):
    windows = ct.as_panel(rng.normal(size=(1, 2, 300))).windows(100, step=50)
    with pytest.raises(ValueError, match="read-only"):
        windows.values[0][:, 60] = 9
