from itertools import permutations

import numpy as np
import pytest
from scipy import integrate, signal, stats

from copula_transport.data._ranks import rank_codes
from copula_transport.inference._rank_scores import N_SCORES, N_WAVES, cell_scores, rank_scores
from copula_transport.inference._shifts import Shifts
from copula_transport.inference._shuffles import Shuffles, share_reaching


def centred(rng, *shape):
    values = rng.normal(size=shape)
    return values - values.mean(axis=-1, keepdims=True)


def test_shifts_match_rolling_by_hand(rng):
    left, right = centred(rng, 2, 101), centred(rng, 4, 101)
    sums = np.array([left @ np.roll(right, -h, -1).T for h in range(101)])
    null = Shifts(101, 40, seed=1)
    assert null.offsets[0] == 0 and len(set(null.offsets)) == 41
    z = null.coefficients(left, right)
    np.testing.assert_allclose(z / z[0], sums[null.offsets] / sums[0])


def test_the_smooth_scale_follows_the_spread_over_shifts(rng):
    left, right = signal.lfilter([1], [1, -0.8], rng.normal(size=(2, 1, 20_000)))
    z = Shifts(20_000, 5_000, seed=0).coefficients(left - left.mean(), right - right.mean())
    assert z.std() == pytest.approx(1, abs=0.05)


def test_shuffles_are_scaled_by_their_exact_spread(rng):
    left, right = centred(rng, 1, 2, 6), centred(rng, 1, 2, 6)
    sums = np.array([np.sum(left * right[..., order]) for order in permutations(range(6))])
    z = Shuffles(50, seed=0).z_scores(left, right).ravel()
    assert z[0] == pytest.approx(sums[0] / sums.std())
    assert np.abs(z[:, None] - sums / sums.std()).min(axis=1).max() < 1e-12


@pytest.mark.parametrize(("n", "asked", "given"), [(500, 999, 499), (30, 999, 99), (30, 50, 50)])
def test_shifts_are_never_repeated(n, asked, given):
    null = Shifts(n, asked, seed=0)
    assert len(null.offsets) - 1 + len(null.orders) == given
    for order in null.orders:
        assert sorted(order) == list(range(n))
        assert (order != np.arange(n)).any()


def test_rounding_does_not_break_a_tie():
    assert share_reaching(np.array([0.3, 0.1 + 0.2, 0.2, 0.4]), 0.1 + 0.2) == 0.75


def test_scores_have_mean_0_and_variance_1():
    scores = cell_scores(5000)
    np.testing.assert_allclose(scores.mean(axis=1), 0, atol=1e-12)
    np.testing.assert_allclose(scores.var(axis=1), 1, atol=1e-3)


def test_tied_values_share_the_mean_over_their_interval():
    scores = rank_scores(rank_codes(np.array([5.0, 1, 5, 9, 5])), np.eye(N_SCORES))
    cosine = integrate.quad(lambda u: np.sqrt(2) * np.cos(2 * np.pi * u), 0.2, 0.8)[0] / 0.6
    np.testing.assert_allclose(scores[1, [0, 2, 4]], cosine)
    assert scores[N_WAVES, 3] == pytest.approx(integrate.quad(stats.norm.ppf, 0.8, 1)[0] / 0.2)
