"""Activities in a long recording, with no window and no number given."""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn.metrics import adjusted_rand_score

import copula_transport as ct
from copula_transport.cli._main import main
from copula_transport.temporal._segments import WINDOW, _pieces

DOING = np.repeat([0, 1, 2, 0, 3, 1], [1100, 700, 900, 600, 800, 900])


@pytest.fixture
def recording(rng):
    """Rest, a slow gait, a fast one, and lying on the side."""
    phase = np.cumsum(np.array([0, 0.15, 0.4, 0])[DOING])
    moving = np.isin(DOING, [1, 2]) * np.sin([phase, phase + 1, 2 * phase])
    return moving + np.outer([1, -1, 0], DOING == 3) + rng.normal(0, 0.1, moving.shape)


def test_their_number_and_boundaries(recording):
    found = ct.regimes(recording, amplitude=True)
    assert found.headline == "4 regimes in 6 spells"
    assert found.changes.times == pytest.approx([1100, 1800, 2700, 3300, 4100], abs=17)
    assert adjusted_rand_score(DOING, found.labels) > 0.97
    assert ct.regimes(recording, amplitude=True, n_regimes=3).n_regimes == 3
    rescaled = ct.regimes(recording * [[1024], [1], [0.125]], amplitude=True)
    assert rescaled.labels.equals(found.labels)


def test_gaps_have_no_regime(recording):
    recording[:, 200:400], recording[0, 2000:2020] = np.nan, np.nan
    found = ct.regimes(ct.as_panel([recording], rate=50), amplitude=True, window="4s")
    assert np.flatnonzero(found.labels == -1).tolist() == [*range(200, 400)]
    assert (found.n_regimes, len(found.changes.times)) == (4, 5)


@pytest.mark.parametrize(("channels", "memory"), [(1, 0), (3, 0.9), (12, 0)])
def test_steady_signals_are_one_activity(rng, channels, memory):
    for _ in range(4):
        steady = lfilter([1], [1, -memory], rng.normal(size=(channels, 2000)))
        assert ct.regimes([steady], amplitude=True).n_regimes == 1


def test_volatility_is_a_regime_only_on_request(rng):
    moves = rng.normal(size=(3, 2000)) * np.where(np.arange(2000) // 500 % 2, 0.03, 0.01)
    prices = pd.DataFrame(np.exp(moves.cumsum(axis=1)).T, pd.bdate_range("2015", periods=2000))
    assert ct.regimes(prices).n_regimes == 1
    assert ct.regimes(prices, amplitude=True).headline == "2 regimes in 4 spells"


def test_too_little_is_refused(rng):
    with pytest.raises(ct.InputError, match="four windows"):
        ct.regimes(rng.normal(size=(2, 80)), amplitude=True)
    with pytest.raises(ct.InputError, match="too few for 30 regimes"):
        ct.regimes(rng.normal(size=(2, 200)), amplitude=True, n_regimes=30)


def test_the_cuts_are_the_best_of_all(rng):
    def cost(points, cuts):
        parts = np.split(points, cuts)
        return sum(len(part) * part.var(axis=0).sum() + 3 for part in parts)

    every = [cuts for count in range(4) for cuts in combinations(range(36), count)]
    allowed = [c for c in every if all(b - a >= WINDOW for a, b in pairwise((0, *c, 36)))]
    for _ in range(10):
        points = rng.normal(size=(36, 2)) + rng.normal(size=(6, 2)).repeat(6, axis=0)
        found = np.flatnonzero(np.diff(_pieces(points, 3))) + 1
        assert cost(points, found) == pytest.approx(min(cost(points, cuts) for cuts in allowed))


def test_the_command(recording, tmp_path, capsys):
    pd.DataFrame(recording.T, columns=[*"abc"]).to_csv(path := tmp_path / "a.csv", index=False)
    options = ["--rate", "50", "--amplitude", "--out", str(tmp_path / "out")]
    assert main(["regimes", str(path), *options]) == 0
    assert "4 regimes in 6 spells" in capsys.readouterr().out
    starts = pd.read_csv(tmp_path / "out" / "regimes.csv")["start"]
    assert starts.tolist() == pytest.approx([0, 22, 36, 54, 66, 82], abs=0.4)


def test_motion_capture(real_data):
    data = np.load(real_data / "segments" / "MoCap_86_02.npz")
    assert adjusted_rand_score(data["y"], ct.regimes(data["X"], amplitude=True).labels) > 0.8
