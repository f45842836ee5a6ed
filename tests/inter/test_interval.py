import naive
import numpy as np
import pytest
from scipy.signal import lfilter
from simulated import sample_family

import copula_transport as ct


@pytest.mark.parametrize(("rho", "persistence"), [(0.0, 0.0), (0.6, 0.0), (0.6, 0.8), (0.0, 0.8)])
def test_the_interval_covers_the_true_value(rng, rho, persistence):
    mass = ct.family_copula("gaussian", rho=rho, bins=5).mass
    away, toward = naive.emd(mass, np.ones((5, 5))), naive.emd(mass, np.eye(5))
    truth = round(away / (away + toward), 9)
    covered = 0
    for x, noise in lfilter([1], [1, -persistence], rng.normal(size=(50, 2, 400))):
        result = ct.tdc(x, rho * x + np.sqrt(1 - rho**2) * noise, bins=5)
        low, high = result.confidence_interval(n_resamples=50)
        assert high - low < 0.45
        covered += low <= truth <= high
    assert covered >= 44


def test_it_is_repeatable_and_narrows_with_rows_and_level():
    short, long = (ct.tdc(*sample_family("gumbel", rows)) for rows in (200, 3000))
    wide = short.confidence_interval()
    assert wide == short.confidence_interval(0.95)
    assert wide.low < short.calibrated < short.value < wide.high
    assert np.ptp(short.confidence_interval(0.5)) < np.ptp(wide)
    assert np.ptp(long.confidence_interval()) < np.ptp(wide) / 2


def test_blocks_widen_it_for_persistent_series(rng):
    x, noise = lfilter([1], [1, -0.9], rng.normal(size=(2, 2000)))
    result = ct.tdc(x, x + noise)
    blocks, rows = (result.confidence_interval(n_resamples=99, block_length=b) for b in (None, 1))
    assert np.ptp(blocks) > 1.5 * np.ptp(rows)


def test_on_a_target_it_is_a_point_even_with_gaps(rng):
    x = rng.normal(size=(2, 100))
    x[0, 4] = np.nan
    assert ct.tdc(x, x).confidence_interval(n_resamples=20) == (1, 1)


@pytest.mark.parametrize(
    "options", [{"confidence_level": 95}, {"n_resamples": 1}, {"block_length": 60}]
)
def test_bad_options_are_named(options):
    with pytest.raises(ct.InputError, match=next(iter(options))):
        ct.tdc(*sample_family("frank", 100)).confidence_interval(**options)
