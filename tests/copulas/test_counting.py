import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata

from copula_transport.copulas._counting import block_copulas, block_terms, paired_copulas
from copula_transport.data._ranks import rank_codes
from copula_transport.transport._embedding import cosines

AWKWARD = [0.0, -0.0, 5e-324, -5e-324, 1.0, 1 + 2e-16, 1 + 4e-16, -1 - 2e-16, 1.7e308, np.nan]


def expected_codes(values):
    return np.nan_to_num(rankdata(values, "min", axis=-1, nan_policy="omit")) - 1


def every_pair(d):
    return np.indices((d, d)).reshape(2, -1).T.copy()


@settings(deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(AWKWARD) | st.floats(), min_size=1, max_size=40))
def test_codes_count_the_smaller_values(values):
    values = np.array([values, values[::-1]])
    smaller = (values[:, :, None] > values[:, None]).sum(axis=2)
    np.testing.assert_array_equal(rank_codes(values), np.where(np.isnan(values), -1, smaller))


def test_values_that_differ_only_in_their_last_bits_are_ranked(rng):
    values = np.array([1e9 + 1e-7 * rng.integers(500, size=3000), rng.normal(size=3000)])
    values[:, ::50] = np.nan
    np.testing.assert_array_equal(rank_codes(values), expected_codes(values))


@pytest.mark.parametrize("top", [32_499, 32_500, 32_501, 40_000, 70_000])
def test_codes_at_the_limit_of_sixteen_bits(rng, top):
    series = rng.integers(top - 60, top + 1, size=(2, 80))
    series[:, :2] = [0, top]
    mass = paired_copulas(*series[:, None], 7).masses[0]
    np.testing.assert_allclose(mass, naive.copula(series.astype(float), 7), atol=1e-12)


@pytest.mark.parametrize("bins", [2, 3, 10, 13])
@pytest.mark.parametrize(("d", "rows"), [(2, 9), (5, 40), (4, 700)])
def test_terms_are_the_projections_of_the_naive_copulas(rng, bins, d, rows):
    left, right = rng.normal(size=(2, 3, d, rows)).round(1)
    left[:, 0] = left[:, 0] > 1
    left[1, :, 3] = right[1, :, 5] = left[2, 1, 2] = np.nan
    pairs, basis = every_pair(d), cosines(bins)
    gains = rng.random((basis.shape[1],) * 2)
    terms, n_rows = block_terms(rank_codes(left), rank_codes(right), pairs, basis, gains)
    for s, k in np.ndindex(n_rows.shape):
        both = np.array([left[s, pairs[k, 0]], right[s, pairs[k, 1]]])
        assert n_rows[s, k] == np.isfinite(both).all(axis=0).sum()
        expected = gains * (basis.T @ naive.copula(both, bins) @ basis)
        np.testing.assert_allclose(terms[s, k], expected, atol=3e-7)


def test_no_bit_of_the_terms_depends_on_the_other_series(rng):
    codes = rank_codes(rng.normal(size=(3, 6, 300)))
    codes[1, 2, :9] = -1
    arguments = every_pair(6), cosines(10), np.ones((4, 4))
    together = block_terms(codes, codes, *arguments)[0]
    for one, terms in zip(codes[:, None], together, strict=True):
        np.testing.assert_array_equal(block_terms(one, one, *arguments)[0][0], terms)


def test_either_way_gives_both_orders_the_same_bits(rng):
    codes = rank_codes(rng.poisson(2, size=(1, 5, 67)).astype(float))
    codes[rng.random(codes.shape) < 0.1] = -1
    for part in block_copulas(codes, codes, every_pair(5), 10, either_way=True):
        square = part.reshape(5, 5, -1)
        np.testing.assert_array_equal(square, square.swapaxes(0, 1))


def test_a_pair_without_shared_rows_has_no_mass():
    counted = paired_copulas(np.array([[0, 1, -1], [0, 1, 2]]), np.array([[-1, -1, 0]] * 2), 3)
    assert counted.n_rows.tolist() == [0, 1]
    assert np.isnan(counted.masses[0]).all()
    np.testing.assert_allclose(counted.masses[1], 1 / 9)
