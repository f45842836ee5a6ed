import numpy as np
import pytest
from scipy.signal import lfilter

import copula_transport as ct
from copula_transport.inter import _null_level

DRAWS = {
    "smooth": lambda rng, shape: rng.normal(size=shape),
    "zeros": lambda rng, shape: rng.normal(size=shape) * (rng.random(shape) > 0.8),
    "ticks": lambda rng, shape: np.round(8 * rng.normal(size=shape)),
    "rare": lambda rng, shape: (
        rng.permuted(np.broadcast_to(np.arange(shape[-1]), shape), axis=-1) % 50 == 0
    ),
}


@pytest.mark.parametrize(
    ("kind", "shape", "options"),
    [
        ("smooth", (23,), {}),
        ("smooth", (1049,), {"bins": 4}),
        ("smooth", (3, 149), {}),
        ("smooth", (500,), {"targets": ["v", "circle", "step", "sine"]}),
        ("smooth", (255,), {"forget": ["independence", "gaussian"]}),
        ("zeros", (900,), {}),
        ("ticks", (900,), {"bins": 6}),
        ("rare", (500,), {}),
    ],
)
def test_calibrated_values_average_zero_under_independence(rng, kind, shape, options):
    matrix = ct.tdc_matrix(*DRAWS[kind](rng, (2, 20, *shape)), n_jobs=1, **options)
    assert matrix.value.mean(axis=None) > 0.02
    assert abs(matrix.calibrated.mean(axis=None)) < 0.012


def test_the_level_matches_shuffles_of_the_actual_rows(rng):
    x, y = DRAWS["zeros"](rng, 437), rng.poisson(1, 437)
    shuffled = ct.tdc_matrix([x], rng.permuted(np.tile(y, (600, 1)), axis=1))
    assert ct.tdc(x, y).null_level == pytest.approx(shuffled.value.mean(axis=None), abs=0.005)


@pytest.mark.parametrize("ticks", [(2, 1), (0.5, 0.5), (0.25, 8)])
def test_rounded_series_take_their_level_from_one_simulation(rng, ticks):
    x, y = np.round(np.c_[list(ticks)] * rng.standard_t(4, (2, 700)))
    shuffled = ct.tdc_matrix([x], rng.permuted(np.tile(y, (600, 1)), axis=1))
    _null_level._simulate.cache_clear()
    assert ct.tdc(x, y).null_level == pytest.approx(shuffled.value.mean(axis=None), abs=0.008)
    assert ct.tdc(*rng.normal(size=(2, 700))).null_level > 0
    assert _null_level._simulate.cache_info().misses == 1


def test_rounded_series_with_memory_average_nearly_zero(rng):
    series = np.round(lfilter([0.6], [1, -0.8], rng.normal(size=(2, 16, 1000))))
    matrix = ct.tdc_matrix(*series, transform="none", n_jobs=1)
    assert abs(matrix.calibrated.mean(axis=None)) < 0.012


def test_the_level_is_lazy_and_shared_by_similar_ties(rng):
    data = rng.normal(size=(40, 1257)) * (rng.random((40, 1257)) > rng.uniform(0, 0.05, (40, 1)))
    _null_level._simulate.cache_clear()
    matrix = ct.tdc_matrix(data, n_jobs=1)
    assert _null_level._simulate.cache_info().misses == 0
    first = matrix.calibrated
    assert 0 < _null_level._simulate.cache_info().misses <= 10
    _null_level._simulate.cache_clear()
    assert ct.tdc(data[7], data[3]).calibrated == first.loc[3, 7]
