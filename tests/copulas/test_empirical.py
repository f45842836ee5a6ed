import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import copula_transport as ct
from copula_transport.copulas._counting import paired_copulas
from copula_transport.data._ranks import rank_codes


def tied_series(seed, d, length, distinct):
    series = np.random.default_rng(seed).integers(0, distinct, (d, length)).astype(float)
    series[:, :2] = [-1, 0]
    return series


cases = {
    "seed": st.integers(0, 999),
    "length": st.integers(5, 120),
    "distinct": st.sampled_from([1, 2, 5, 10**9]),
    "bins": st.integers(2, 9),
}


@given(d=st.integers(1, 4), **cases)
def test_equals_the_naive_checkerboard(d, seed, length, distinct, bins):
    series = tied_series(seed, d, length, distinct)
    mass = ct.empirical_copula(series, bins=bins).mass
    np.testing.assert_allclose(mass, naive.copula(series, bins), atol=1e-12)
    np.testing.assert_allclose(mass.reshape(bins, -1).sum(axis=1), 1 / bins)


@given(**cases)
def test_pair_kernel_ranks_on_shared_rows(seed, length, distinct, bins):
    series = tied_series(seed, 2, length + 4, distinct)
    series[0, 3], series[1, 7] = np.nan, np.nan
    counted = paired_copulas(*rank_codes(series)[:, None], bins)
    assert counted.n_rows == length + 2
    np.testing.assert_allclose(counted.masses[0], naive.copula(series, bins), atol=1e-12)


@given(**cases)
def test_row_order_and_increasing_maps_change_nothing(seed, length, distinct, bins):
    series = tied_series(seed, 3, length, distinct)
    other = np.random.default_rng(seed).permutation(np.cbrt(series) * 3 + 1, axis=1)
    first, second = (ct.empirical_copula(x, bins=bins).mass for x in (series, other))
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("offset", [np.zeros(40, int), np.repeat([-(2**62), 0], 20)])
def test_huge_integers_keep_their_order(offset):
    series = np.array([2**60 + np.arange(40) + offset, np.arange(40)])
    np.testing.assert_allclose(ct.empirical_copula(series, bins=8).mass, np.eye(8) / 8)


def test_oversized_grid_is_refused_with_its_size(rng):
    with pytest.raises(ct.LimitError, match=r"10\^12 cells .* GB"):
        ct.empirical_copula(rng.random((12, 50)), bins=10)


def test_constant_channel_is_named(rng):
    with pytest.raises(ct.InputError, match="channel '1' is constant"):
        ct.empirical_copula([rng.random(20), np.ones(20)])


def test_channels_without_shared_rows_are_refused(rng):
    series = rng.random((2, 20))
    series[0, :10], series[1, 10:] = np.nan, np.nan
    with pytest.raises(ct.InputError, match="share 0 rows"):
        ct.empirical_copula(series)
