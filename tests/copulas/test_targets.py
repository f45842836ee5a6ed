import math

import naive
import numpy as np
import pandas as pd
import pytest

import copula_transport as ct
from copula_transport.copulas._counting import paired_copulas
from copula_transport.copulas._targets import resolve_targets
from copula_transport.copulas._ties import sides
from copula_transport.data._ranks import rank_codes

U = (np.arange(2000) + 0.5) / 2000
ANGLES = 2 * np.pi * U
SAMPLES = {
    "comonotone": (U, U**3),
    "countermonotone": (U, -U),
    "cross": (np.r_[U, U], np.r_[U, 1 - U]),
    "v": (U, (U - 0.5) ** 2),
    "inverted_v": (U, -np.abs(U - 0.5)),
    "circle": (np.cos(ANGLES), np.sin(ANGLES)),
    "step": (U, U > 0.5),
    "sine": (U, np.sin(ANGLES)),
    "lower_tail": (U, np.minimum(U, 0.25)),
    "upper_tail": (U, np.maximum(U, 0.75)),
}


@pytest.mark.parametrize("bins", [2, 7, 10])
@pytest.mark.parametrize("name", ct.TARGETS)
def test_built_in_targets_are_copulas(name, bins):
    (target,) = resolve_targets(name, bins)
    assert target.mass.min() >= 0
    np.testing.assert_allclose([target.mass.sum(0), target.mass.sum(1)], 1 / bins, atol=1e-12)
    if bins > 2:
        assert target.symmetric == (name not in ("v", "inverted_v", "sine"))


@pytest.mark.parametrize("name", SAMPLES)
def test_named_shapes_are_the_copulas_of_their_curves(name):
    expected = naive.copula(np.array(SAMPLES[name]), 7)
    np.testing.assert_allclose(ct.target_copula(name, bins=7).mass, expected, atol=1e-3)


def test_a_function_may_take_only_numbers():
    def branching(x):
        return 0.5 - x if x < 0.5 else x - 0.5

    np.testing.assert_allclose(ct.target_copula(branching), ct.target_copula("v"), atol=1e-4)
    np.testing.assert_allclose(ct.target_copula(math.log), np.eye(10) / 10, atol=1e-12)


def test_a_sample_is_its_empirical_copula(rng):
    sample = rng.poisson(3, size=(2, 103))
    for given in (sample, sample.tolist(), pd.DataFrame(sample.T)):
        (target,) = resolve_targets(given, 6)
        np.testing.assert_allclose(target.mass, naive.copula(sample, 6), atol=1e-12)


def test_a_table_of_counts_becomes_its_copula(rng):
    sample = rng.choice([0, 1, 1, 1, 3], size=(2, 200))
    counts = np.histogram2d(*sample, bins=np.arange(5))[0]
    np.testing.assert_allclose(ct.target_copula(counts), naive.copula(sample, 10), atol=1e-12)


def test_a_copula_moves_to_another_grid():
    coarse = ct.target_copula(ct.target_copula("circle", bins=20), bins=5)
    np.testing.assert_allclose(coarse, ct.target_copula("circle", bins=5), atol=1e-12)


def test_names_are_kept_and_distinct():
    given = ["v", np.sin, lambda x: x, np.eye(3), "v"]
    names = [target.name for target in resolve_targets(given, 10)]
    assert names == ["v", "sin", "target_2", "target_3", "v_4"]
    assert [target.name for target in resolve_targets({"smile": "v"}, 10)] == ["smile"]


def test_changing_a_returned_copula_changes_nothing_else():
    ct.target_copula("v").mass[:] = 0
    assert ct.target_copula("v").mass.sum() == pytest.approx(1)


@pytest.mark.parametrize(("name", "direction"), [("comonotone", 1), ("countermonotone", -1)])
def test_a_diagonal_with_ties_is_the_copula_of_the_sorted_pair(rng, name, direction):
    x, y = np.sort(rng.poisson([[0.5], [4]], size=(2, 103)).astype(float))
    ties = sides(paired_copulas(rank_codes(x[None]), rank_codes(y[None]), 8).ties)
    shaped = resolve_targets(name, 8)[0].with_ties(*ties)[0]
    np.testing.assert_allclose(shaped, naive.copula([x, y[::direction]], 8), atol=1e-12)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("linear", "must be one of 'comonotone'"),
        ([], "at least one"),
        (-np.eye(4), "not negative"),
        (np.zeros((4, 4)), "not all zero"),
        (np.full((4, 4), np.nan), "finite"),
        (np.ones((3, 3, 3))[None], "two channels"),
        (np.ones((50, 2)), r"shape \(2, n\)"),
        (3, "got 3"),
        (lambda x: 1.0, "constant"),
        (lambda x: np.log(x - 0.5), "finite number"),
    ],
)
def test_bad_targets_are_refused(target, message):
    with pytest.raises(ct.InputError, match=message):
        resolve_targets(target, 10)
