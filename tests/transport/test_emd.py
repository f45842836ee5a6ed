import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import copula_transport as ct
from copula_transport.transport._emd import GROUNDS, cell_centres, cross_emd, paired_emd
from copula_transport.transport._points import ground_costs

SHAPES = [(1,), (9,), (1, 1), (2, 2), (7, 7), (16, 16), (23, 23), (5, 5, 5), (3,) * 4, (3, 5)]


def draw(kind, shape, rng):
    if kind == "dense":
        mass = rng.random(shape)
    elif kind == "sparse":
        mass = rng.random(shape) * (rng.random(shape) < 0.1)
    elif kind == "degenerate":
        mass = np.zeros(shape)
        np.add.at(mass.ravel(), rng.integers(mass.size, size=max(1, mass.size // 4)), 1)
    elif kind == "wide range":
        mass = 10.0 ** rng.uniform(-30, 0, shape)
    else:
        mass = np.zeros(shape)
    if not mass.any():
        mass.flat[rng.integers(mass.size)] = 1
    return mass / mass.sum()


@pytest.mark.parametrize("kind", ["dense", "sparse", "degenerate", "wide range", "point"])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_equals_pot(kind, shape, rng):
    for _ in range(3):
        a, b = draw(kind, shape, rng), draw(kind, shape, rng)
        assert ct.emd(a, b) == pytest.approx(naive.emd(a, b), rel=0, abs=1e-12)


@pytest.mark.parametrize("ground", GROUNDS[1:])
@pytest.mark.parametrize("kind", ["dense", "sparse", "degenerate"])
def test_other_grounds_equal_pot(ground, kind, rng):
    for shape in [(9,), (6, 6), (3, 4, 2)]:
        a, b = draw(kind, shape, rng), draw(kind, shape, rng)
        assert ct.emd(a, b, ground=ground) == pytest.approx(naive.emd(a, b, ground), abs=1e-12)


@pytest.mark.parametrize(
    ("m", "cityblock", "euclidean", "squared"),
    [(4, 0.3125, 0.270321, 0.109375), (10, 0.33, 0.271272, 0.1014)],
)
def test_known_values(m, cityblock, euclidean, squared):
    uniform, diagonal = np.ones((m, m)), np.eye(m)
    assert ct.emd(uniform, diagonal) == pytest.approx(cityblock, abs=1e-14)
    assert ct.emd(diagonal, diagonal[::-1]) == pytest.approx(0.5, abs=1e-14)
    assert ct.emd(uniform, diagonal, ground="euclidean") == pytest.approx(euclidean, abs=1e-6)
    assert ct.emd(uniform, diagonal, ground="sqeuclidean") == pytest.approx(squared, abs=1e-12)


def test_distance_to_the_diagonal_on_a_large_grid(rng):
    copula = ct.empirical_copula(rng.normal(size=(2, 700)), bins=64)
    u, v = cell_centres((64, 64)).T
    assert ct.emd(copula, np.eye(64)) == pytest.approx(copula.mass.ravel() @ abs(u - v), abs=1e-12)


@st.composite
def three_masses(draw):
    shape = draw(st.sampled_from([(5,), (4, 4), (6, 6), (3, 3, 3)]))
    counts = arrays(np.int64, shape, elements=st.integers(0, 3)).filter(np.any)
    return [draw(counts) for _ in range(3)]


@given(three_masses(), st.sampled_from(["cityblock", "euclidean"]))
def test_metric_laws(masses, ground):
    a, b, c = masses
    ab = ct.emd(a, b, ground=ground)
    assert ct.emd(a, a, ground=ground) == 0
    assert ab == ct.emd(b, a, ground=ground)
    assert (ab > 1e-12) == (a * b.sum() != b * a.sum()).any()
    assert ab <= ct.emd(a, c, ground=ground) + ct.emd(c, b, ground=ground) + 1e-12


@given(three_masses())
def test_symmetries_of_the_cube_change_nothing(masses):
    a, b, _ = masses
    assert ct.emd(a.T[::-1], b.T[::-1]) == pytest.approx(ct.emd(a, b), abs=1e-12)


def test_tiny_differences_keep_their_digits(rng):
    a, b = draw("dense", (8, 8), rng), draw("dense", (8, 8), rng)
    assert ct.emd(a, a + 1e-9 * (b - a)) == pytest.approx(1e-9 * ct.emd(a, b), rel=1e-5, abs=0)


def test_counts_and_narrow_types_give_the_same(rng):
    a, b = rng.integers(0, 256, (2, 6, 6))
    expected = naive.emd(a, b)
    for same in [a.astype(np.uint8), a.tolist(), np.float32(a / a.sum()), a * 5e305, a * 1e-300]:
        assert ct.emd(same, b) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("ground", ["cityblock", "euclidean"])
def test_batches_do_not_depend_on_order_or_company(ground, rng):
    masses = rng.dirichlet(np.full(36, 0.3), (9, 2)).reshape(9, 2, 6, 6)
    full = cross_emd(masses, masses, ground=ground)
    order = rng.permutation(9)
    assert np.array_equal(full, full.T)
    assert np.array_equal(cross_emd(masses[order], masses[2:3], ground=ground), full[order, 2:3])
    assert np.array_equal(cross_emd(masses, masses, upper_only=True, ground=ground), np.triu(full))
    each = [paired_emd(masses[:1, k], masses[:, k], ground=ground) for k in range(2)]
    assert full[0] == pytest.approx(np.mean(each, axis=0), abs=1e-15)
    assert each[1][5] == pytest.approx(naive.emd(masses[0, 1], masses[5, 1], ground), abs=1e-12)


def test_a_long_batch_equals_its_parts(rng):
    masses = rng.dirichlet(np.ones(100), (30, 3)).reshape(30, 3, 10, 10)
    rows = [cross_emd(masses[i : i + 1], masses) for i in range(30)]
    assert np.array_equal(cross_emd(masses, masses), np.vstack(rows))
    assert cross_emd(masses[:1], masses[:1], upper_only=True).tolist() == [[0]]


@pytest.mark.parametrize("ground", GROUNDS)
def test_plan_has_the_margins_and_the_cost(ground, rng):
    a, b = draw("degenerate", (5, 5), rng), draw("dense", (5, 5), rng)
    plan = ct.transport_plan(a, b, ground=ground)
    costs = ground_costs(cell_centres((5, 5)), cell_centres((5, 5)), ground)
    assert plan.min() >= 0
    assert plan.sum(axis=1) == pytest.approx(a.ravel())
    assert plan.sum(axis=0) == pytest.approx(b.ravel())
    assert (plan * costs).sum() == pytest.approx(naive.emd(a, b, ground), abs=1e-12)
    assert ct.transport_plan(a, a, ground=ground) == pytest.approx(np.diag(a.ravel()))


@pytest.mark.parametrize(
    ("mass", "message"),
    [
        ([[1, -1], [1, 1]], r"negative mass at \[0, 1\]"),
        ([[1, 1], [np.nan, 1]], r"missing or infinite value at \[1, 0\]"),
        ([[1, np.inf], [1, 1]], "missing or infinite"),
        (np.zeros((2, 2)), "no mass"),
        (np.ones((3, 3)), "different grids"),
        (np.eye(2) * 1j, "real numbers"),
        ([[1], [1, 2]], "real numbers"),
        ("comonotone", "real numbers"),
        ([], "non-empty"),
        (1.0, "non-empty"),
    ],
)
def test_bad_mass_is_refused(mass, message):
    with pytest.raises(ct.InputError, match=message):
        ct.emd(mass, np.eye(2))


@pytest.mark.parametrize(
    "options",
    [{"ground": "l1"}, {"method": "fast"}, {"reg": 0.1}]
    + [{"method": "sinkhorn", "reg": reg} for reg in (0, -1, np.nan, np.inf, "1")],
)
def test_bad_options_are_refused(options):
    with pytest.raises(ct.InputError, match=list(options)[-1]):
        ct.emd(np.eye(2), np.eye(2), **options)


def test_nan_in_a_batch_never_becomes_a_number():
    with pytest.raises(ct.InputError, match="finite"):
        paired_emd(np.full((1, 2, 2), np.nan), np.full((1, 2, 2), 0.25))


def test_oversized_grids_are_refused():
    with pytest.raises(ct.LimitError, match="1,000,000 cells"):
        ct.emd(np.ones((10,) * 6), np.ones((10,) * 6))
    large = np.ones((100, 100))
    with pytest.raises(ct.LimitError, match=r"0\.8 GB"):
        ct.emd(large, large, ground="euclidean")
    with pytest.raises(ct.LimitError, match=r"0\.8 GB"):
        ct.transport_plan(large, large)
