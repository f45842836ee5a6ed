import naive
import numpy as np
import pytest

import copula_transport as ct
from copula_transport.transport import _simplex
from copula_transport.transport._guess import UNIT, Guesser
from copula_transport.transport._lattice import lattice
from copula_transport.transport._start import Planter
from copula_transport.transport._transfer import MOST_BINS, transfer_solver


def solve(a, b, pulls=None):
    """The distance and the number of pivots, from the given guess or the solver's own."""
    graph = lattice(len(a), a.ndim)
    size = np.abs(a - b).sum()
    supplies = (a - b).reshape(1, -1) / size
    if pulls is None:
        pulls = Guesser(graph, 1)(supplies)
    else:
        pulls = np.where(graph.is_edge, pulls, 0).astype(np.float32)[None]
    simplex = _simplex.Simplex(graph)
    steps = simplex(supplies, Planter(graph, 1, UNIT / a.size)(supplies, pulls))
    return steps[0] * size / len(a), simplex.pivots


def two_copulas(rng, bins, axes, rows):
    return [ct.empirical_copula(rng.normal(size=(axes, rows)), bins=bins).mass for _ in range(2)]


@pytest.mark.parametrize("bins", range(2, MOST_BINS + 1))
def test_the_transfer_matrix_and_the_simplex_agree_with_the_oracle(bins, rng):
    """On masses with unequal margins, from peaked to flat, which fill more than one vector."""
    a, b = (
        np.array([rng.dirichlet(np.full(bins**2, spread)) for spread in np.geomspace(0.1, 99, 11)])
        for _ in range(2)
    )
    grids = [*zip(a.reshape(-1, bins, bins), b.reshape(-1, bins, bins), strict=True)]
    found = transfer_solver(bins)(a - b) / bins
    np.testing.assert_allclose(found, [naive.emd(*each) for each in grids], rtol=0, atol=1e-12)
    np.testing.assert_allclose(found, [solve(*each)[0] for each in grids], rtol=0, atol=1e-12)


@pytest.mark.parametrize("scale", [0, 1, 30, 1e30, np.inf, np.nan])
@pytest.mark.parametrize(("bins", "axes"), [(8, 2), (4, 3)])
def test_any_guess_leads_to_the_optimum(scale, bins, axes, rng):
    for rows in (8, 16, 32, 101):
        a, b = two_copulas(rng, bins, axes, rows)
        cost, _ = solve(a, b, scale * rng.normal(size=(axes, a.size)))
        assert cost == pytest.approx(naive.emd(a, b), rel=0, abs=1e-12)


def test_degenerate_pivots_keep_the_tree_strongly_feasible(rng, monkeypatch):
    """Start from a comb with many empty edges, and look at the tree after every pivot."""
    monkeypatch.setattr(_simplex, "_WORK_PER_CALL", 1)
    graph, run, costs = lattice(8, 2), _simplex._solve, []
    supplies = np.zeros((1, 64))
    supplies[0, rng.choice(64, 16, replace=False)] = [1 / 16, -1 / 16] * 8
    bases = Planter(graph, 1, UNIT / 64)(supplies, np.zeros((1, 2, 64), np.float32))
    flow, below = bases.flow[0], bases.joined[0, 1:]
    flow[np.abs(flow) < 1000] = 0
    simplex = _simplex.Simplex(graph)

    def watched(*arguments):
        run(*arguments)
        level, parent = simplex.level, simplex.tree[_simplex._PARENT]
        assert np.array_equal(level[below] - level[parent[below]], np.where(flow[below] < 0, -1, 1))
        costs.append((int(np.abs(flow[below]).sum()), int(level.sum())))

    monkeypatch.setattr(_simplex, "_solve", watched)
    steps = simplex(supplies, bases)[0]
    distinct = list(dict.fromkeys(costs))
    assert len(distinct) >= simplex.pivots
    assert distinct == sorted(distinct, reverse=True)
    assert len({cost for cost, _ in distinct}) < len(distinct)  # Some pivots moved nothing.
    a, b = np.maximum(supplies, 0).reshape(8, 8), np.maximum(-supplies, 0).reshape(8, 8)
    assert steps / 8 == pytest.approx(naive.emd(a, b) / 2, abs=1e-12)


def test_returning_to_python_changes_nothing(rng, monkeypatch):
    a, b = two_copulas(rng, 32, 2, 300)
    whole = solve(a, b)
    monkeypatch.setattr(_simplex, "_WORK_PER_CALL", 1)
    assert solve(a, b) == whole


@pytest.mark.parametrize(("bins", "axes"), [(10, 2), (16, 2), (32, 2), (8, 3)])
def test_the_guess_saves_most_pivots(bins, axes, rng):
    pairs = [two_copulas(rng, bins, axes, rows) for rows in (100, 500, 2000)]
    guessed = sum(solve(a, b)[1] for a, b in pairs)
    assert 5 * guessed < sum(solve(a, b, 0)[1] for a, b in pairs)
