import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from copula_transport.transport._bounds import cross_bounds


def masses(rng, shape, grid, spikiness):
    return rng.dirichlet(np.full(np.prod(grid), spikiness), shape).reshape(*shape, *grid)


@given(
    seed=st.integers(0, 999),
    grid=st.sampled_from([(2, 2), (3, 3), (10, 10), (13, 13), (4, 4, 4), (2, 2, 2, 2), (7,)]),
    spikiness=st.sampled_from([0.01, 1, 1e4, 1e14]),
)
def test_a_bound_never_exceeds_the_emd(seed, grid, spikiness):
    rng = np.random.default_rng(seed)
    a, b = masses(rng, (2, 1), grid, spikiness), masses(rng, (9, 1), grid, spikiness)
    exact = np.array([[naive.emd(p[0], q[0]) for q in b] for p in a])
    bounds = cross_bounds(a, b)
    assert (bounds >= 0).all()
    assert (bounds <= exact).all()


def test_bounds_between_copulas_are_close(rng):
    slopes = rng.uniform(-1, 1, 20)
    samples = [[x, slope * x + y] for slope in slopes for x, y in [rng.standard_normal((2, 150))]]
    a, b = np.array([naive.copula(np.array(one), 10) for one in samples]).reshape(2, 5, 2, 10, 10)
    exact = [[np.mean(list(map(naive.emd, p, q))) for q in b] for p in a]
    assert (cross_bounds(a, b) / exact).mean() > 0.85


def test_equal_masses_have_the_bound_zero(rng):
    a = masses(rng, (3, 2), (6, 6), 1)
    assert np.diag(cross_bounds(a, a)).tolist() == [0, 0, 0]


def test_a_bound_does_not_depend_on_its_batch(rng):
    a, b = masses(rng, (1, 1), (8, 8), 1), masses(rng, (37, 1), (8, 8), 1)
    alone = [cross_bounds(a, one[None])[0, 0] for one in b]
    assert cross_bounds(a, b)[0] == pytest.approx(alone, rel=1e-12)
