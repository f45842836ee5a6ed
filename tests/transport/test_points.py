import numpy as np
import ot
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

import copula_transport as ct
from copula_transport.transport import _points
from copula_transport.transport._points import GROUNDS, optimal_coupling, point_emd


@pytest.mark.parametrize("ground", GROUNDS)
def test_equal_clouds_are_an_assignment(ground, rng):
    x, y = rng.random((2, 40, 5))
    costs = cdist(x, y, ground)
    expected = costs[linear_sum_assignment(costs)].mean()
    assert point_emd(x, y, ground=ground) == pytest.approx(expected, abs=1e-12)
    assert point_emd(x, y, ground=ground) == point_emd(y, x, ground=ground)
    assert point_emd(x, x, ground=ground) == 0


def test_the_scale_of_the_points_does_not_matter(rng):
    x, y = rng.random((2, 30, 2))
    assert point_emd(x * 1e-20, y * 1e-20) * 1e20 == pytest.approx(point_emd(x, y))


def test_coupling_has_the_given_margins(rng):
    x, y, weights = rng.random((4, 2)), rng.random((7, 2)), np.array([1, 0, 2, 5])
    plan = optimal_coupling(x, y, x_weights=weights)
    assert plan.sum(axis=1) == pytest.approx(weights / 8)
    assert plan.sum(axis=0) == pytest.approx(np.full(7, 1 / 7))
    repeated = point_emd(x.repeat(weights, axis=0), y)
    assert (plan * cdist(x, y, "cityblock")).sum() == pytest.approx(repeated)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("ground", GROUNDS)
def test_sinkhorn_is_just_above_exact_despite_empty_cells(ground, rng):
    a, b = (ct.empirical_copula(rng.normal(size=(2, 30)), bins=8) for _ in range(2))
    value = ct.emd(a, b, ground=ground, method="sinkhorn")
    assert -1e-5 < value - ct.emd(a, b, ground=ground) < 0.02
    assert value == ct.emd(b, a, ground=ground, method="sinkhorn")


def test_sinkhorn_equals_pot(rng):
    x, y = rng.random((2, 20, 3))
    expected = ot.sinkhorn2([], [], cdist(x, y, "cityblock"), 0.1, numItermax=10**5)
    assert point_emd(x, y, method="sinkhorn", reg=0.1) == pytest.approx(expected, abs=1e-5)


@pytest.mark.filterwarnings("error")
def test_sinkhorn_survives_a_kernel_that_underflows():
    value = ct.emd(np.eye(4), np.eye(4)[::-1], method="sinkhorn", reg=1e-4)
    assert value == pytest.approx(0.5, abs=1e-4)


def test_sinkhorn_that_stops_early_is_an_error(rng, monkeypatch):
    monkeypatch.setattr(_points, "_MAX_SWEEPS", 20)
    with pytest.raises(ct.SolverError, match="Raise reg"):
        ct.emd(*rng.random((2, 6, 6)), method="sinkhorn", reg=1e-4)


@pytest.mark.filterwarnings("ignore:numItermax")
def test_exact_solver_that_stops_early_is_an_error(rng, monkeypatch):
    monkeypatch.setattr(_points, "_MAX_PIVOTS", 5)
    with pytest.raises(ct.SolverError, match="before the optimum"):
        point_emd(*rng.random((2, 30, 2)))


def test_bad_clouds_are_refused():
    cloud = np.zeros((3, 2))
    with pytest.raises(ct.InputError, match="missing or infinite"):
        point_emd(cloud, cloud * np.nan)
    with pytest.raises(ct.InputError, match="shapes"):
        point_emd(cloud, cloud.T)
    with pytest.raises(ct.InputError, match="y_weights"):
        point_emd(cloud, cloud, y_weights=[1, 1])
    with pytest.raises(ct.SolverError, match="overflows"):
        point_emd(cloud, cloud + 1e200, ground="sqeuclidean")
    with pytest.raises(ct.LimitError, match="80 GB"):
        point_emd(np.zeros((100_000, 2)), np.zeros((100_000, 2)))
