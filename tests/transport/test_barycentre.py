import naive
import numpy as np
import ot
import pytest

import copula_transport as ct
from copula_transport.transport import _barycentre


def gaussian(correlation, rng, bins=10, axes=2, rows=2000):
    x = rng.normal(size=(axes, rows))
    x[1] = correlation * x[0] + np.sqrt(1 - correlation**2) * x[1]
    return ct.empirical_copula(x, bins=bins)


def test_identical_copulas_are_their_own_centre(rng):
    diagonal = np.eye(8) / 8
    assert np.array_equal(ct.barycentre([diagonal] * 5).mass, diagonal)
    assert np.array_equal(ct.barycentre([diagonal, diagonal[::-1]], weights=[3, 0]).mass, diagonal)
    copula = gaussian(0.5, rng)
    assert ct.barycentre([copula]).channels == copula.channels


def test_nearly_identical_copulas_are_not_blurred():
    diagonal = np.eye(10) / 10
    centre = ct.barycentre([diagonal, diagonal, 0.99 * diagonal + 0.0001])
    assert np.trace(centre.mass) > 0.95


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("bins", "axes", "rows"), [(2, 2, 50), (10, 2, 30), (24, 2, 300), (4, 3, 99)]
)
def test_margins_are_uniform(bins, axes, rows, rng):
    mass = ct.barycentre([gaussian(r, rng, bins, axes, rows) for r in (-0.99, 0.2, 0.99)]).mass
    assert mass.min() >= 0
    for axis in range(axes):
        margin = np.moveaxis(mass, axis, 0).reshape(bins, -1).sum(axis=1)
        assert margin == pytest.approx(np.full(bins, 1 / bins), abs=1e-12)


@pytest.mark.parametrize(("bins", "axes"), [(10, 2), (20, 2), (5, 3)])
def test_it_agrees_with_pot(bins, axes, rng):
    masses = np.array([gaussian(r, rng, bins, axes).mass for r in (-0.9, 0.2, 0.8)])
    costs = ot.dist(np.indices(masses.shape[1:]).reshape(axes, -1).T / bins)
    reg, weights = max(bins**-2, costs.max() / 300), np.array([0.2, 0.3, 0.5])
    expected = ot.bregman.barycenter_debiased(
        masses.reshape(3, -1).T, costs, reg, weights, numItermax=5000, stopThr=1e-3 / len(costs)
    )
    found = _barycentre._debiased_sinkhorn(masses, weights)
    assert np.abs(found.ravel() - expected).sum() < 2e-3


def test_it_is_more_central_than_the_mixture_or_any_input(rng):
    masses = [gaussian(r, rng).mass for r in (-0.95, 0.6, 0.95)]

    def spread(centre):
        return sum(naive.emd(centre, mass, "sqeuclidean") for mass in masses)

    assert spread(ct.barycentre(masses).mass) < min(map(spread, [*masses, sum(masses)]))


def test_weights_act_as_repeats_and_order_is_irrelevant(rng):
    a, b, c = (gaussian(r, rng) for r in (-0.5, 0.3, 0.9))
    centre = ct.barycentre([a, b, c, c]).mass
    assert np.array_equal(ct.barycentre([c, b, c, a]).mass, centre)
    assert ct.barycentre([a, b, c], weights=[1, 1, 2]).mass == pytest.approx(centre)
    assert ct.emd(centre, c) < ct.emd(ct.barycentre([a, b, c]), c)


@pytest.mark.parametrize(
    ("copulas", "weights", "message"),
    [
        ([], None, "one or more"),
        (ct.Copula(np.eye(2) / 2), None, "in a list"),
        ([np.eye(2), np.eye(3)], None, "one grid"),
        ([np.eye(2), np.tri(2)], None, r"copulas\[1\] is not a copula"),
        ([np.eye(2)] * 2, [1], "weights"),
        ([np.eye(2)] * 2, [1, -1], "negative"),
        ([np.eye(300), np.ones((300, 300))], None, "limit"),
    ],
)
def test_bad_input_is_refused(copulas, weights, message):
    with pytest.raises(ct.InputError, match=message):
        ct.barycentre(copulas, weights=weights)


def test_stopping_early_is_an_error(monkeypatch):
    monkeypatch.setattr(_barycentre, "_MAX_SWEEPS", 10)
    with pytest.raises(ct.SolverError, match="did not converge"):
        ct.barycentre([np.eye(10), np.ones((10, 10))])
