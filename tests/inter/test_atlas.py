import naive
import numpy as np
import pandas as pd
import pytest
from simulated import sample_family

import copula_transport as ct

WORDS = {
    "rising": "strong positive dependence",
    "falling": "strong negative dependence",
    "crash": "strong positive dependence, tighter when both are low",
    "v": "very strong V shape: y is high at both extremes of x",
}


def planted(seed, rows=2000):
    """Three pairs of each shape; variables of different pairs are independent."""
    rng, columns = np.random.default_rng(seed), {}
    for copy in range(3):
        x, noise = rng.standard_normal((2, rows))
        samples = {
            "rising": sample_family("gaussian", rows, rng=rng, tau=0.5),
            "falling": sample_family("gaussian", rows, rng=rng, tau=-0.5),
            "crash": sample_family("clayton", rows, rng=rng, tau=0.5),
            "v": (x, x**2 + 0.2 * noise),
        }
        for name, sample in samples.items():
            for axis in ((0, 1), (1, 0))[copy % 2]:
                columns[f"{name} {copy} {'xy'[axis]}"] = sample[axis]
    return pd.DataFrame(columns)


@pytest.fixture(scope="module")
def table():
    return planted(0)


@pytest.fixture(scope="module")
def atlas(table):
    return ct.pair_atlas(table)


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("n_shapes", ["auto", 5])
def test_planted_shapes_are_found_and_described(seed, n_shapes):
    atlas = ct.pair_atlas(planted(seed), n_shapes=n_shapes)
    assert [shape.size for shape in atlas.shapes] == [264, 3, 3, 3, 3]
    assert atlas.shapes[0].description == "no clear dependence"
    for number, shape in enumerate(atlas.shapes[1:], 1):
        name, pairs = shape.typical[0].split()[0], atlas.pairs.query(f"shape == {number}")
        assert shape.description == WORDS[name]
        assert shape.symmetric == (name != "v")
        assert shape.typical == tuple(pairs.iloc[0][["x", "y"]])
        assert {x[:-2] for x in pairs["x"]} == {f"{name} {copy}" for copy in range(3)}
        assert name != "v" or all(x.endswith("x") for x in pairs["x"])


def test_centres_are_copulas_that_serve_as_targets(table, atlas):
    by_words = {shape.description: number for number, shape in enumerate(atlas.shapes)}
    centre = atlas.shapes[by_words[WORDS["crash"]]].centre.mass
    assert naive.emd(centre, ct.family_copula("clayton", tau=0.5).mass) < 0.015
    assert centre.sum(axis=0) == pytest.approx(0.1)
    assert "shape_0" not in atlas.targets
    for name, words in WORDS.items():
        result = ct.tdc(table[f"{name} 1 x"], table[f"{name} 1 y"], targets=atlas.targets)
        assert result.target == f"shape_{by_words[words]}"
        assert result.value > 0.85


def test_order_scale_and_workers_do_not_matter(table, atlas):
    other = ct.pair_atlas(np.exp(table.iloc[:, ::-1] / 4), n_jobs=1)
    for ours, theirs in zip(atlas.shapes, other.shapes, strict=True):
        assert (ours.size, ours.description) == (theirs.size, theirs.description)
        assert set(ours.typical) == set(theirs.typical)
        assert ours.centre.mass == pytest.approx(theirs.centre.mass, abs=1e-9)


@pytest.mark.parametrize(("n", "rows", "memory"), [(3, 30, 0), (25, 200, 0), (15, 900, 0.8)])
def test_independent_variables_have_one_shape(n, rows, memory, rng):
    X = rng.standard_normal((n, rows))
    for t in range(1, rows):
        X[:, t] += memory * X[:, t - 1]
    (shape,) = ct.pair_atlas(X, transform="none").shapes
    assert shape.description == "no clear dependence"


def test_channels_of_one_series_and_of_several(rng):
    curves = ct.simulate_cds()
    one = ct.pair_atlas(curves.take([0]))
    assert one.pairs.equals(ct.pair_atlas(curves[curves.names[0]]).pairs)
    assert "log changes" in repr(one)
    two = ct.pair_atlas(curves.take([0, 1]), n_shapes=2)
    assert len(two.pairs) == 14 * 13 // 2
    assert two.shapes[0].typical[0][1] in curves.channels
    with pytest.raises(ct.InputError, match="separate recordings"):
        ct.pair_atlas(rng.standard_normal((3, 2, 50)))


def test_each_pair_uses_its_shared_rows(rng):
    frame = pd.DataFrame(rng.standard_normal((100, 3)), columns=["early", "late", "<all>"])
    frame.loc[50:, "early"] = frame.loc[:47, "late"] = np.nan
    atlas = ct.pair_atlas(frame, n_shapes=2, bins=4)
    assert "share 2 rows" in atlas.left_out["early", "late"]
    assert sorted(atlas.pairs["n_rows"]) == [50, 52]
    for shape in atlas.shapes:
        mass = naive.copula(frame[list(shape.typical)].to_numpy().T, 4)
        assert shape.symmetric or shape.centre.mass == pytest.approx(mass)
    assert "2 shapes of dependence among 2 pairs" in repr(atlas)
    assert "Left out 1 pair" in repr(atlas)
    assert "&lt;all&gt;" in atlas._repr_html_()
    with pytest.raises(ct.InputError, match="No pair has a copula"):
        ct.pair_atlas(frame[["early", "late"]])


@pytest.mark.parametrize("bins", [2, 3, 32])
def test_coarse_and_fine_grids(bins, rng):
    x = rng.standard_normal(960)
    atlas = ct.pair_atlas([x, x**3, -x], bins=bins)
    words = [shape.description for shape in atlas.shapes]
    assert words == ["very strong negative dependence", "very strong positive dependence"]


def test_impossible_requests(rng):
    x = rng.standard_normal(50)
    for X, options, message in [
        ([x], {}, "two or more"),
        ([x, x, x], {"n_shapes": 2}, "Ask for fewer"),
        ([x, -x], {"n_shapes": 2}, "Ask for fewer"),
        ([x, -x], {"n_shapes": "many"}, "n_shapes"),
        ([x, 0 * x], {}, "constant"),
        ([x, -x], {"bins": 64}, "at most 32 bins"),
        (rng.standard_normal((2001, 9)), {}, "limit is 2,000 variables"),
    ]:
        with pytest.raises(ct.InputError, match=message):
            ct.pair_atlas(X, **options)


def test_all_pairs_of_the_stocks(real_data):
    atlas = ct.pair_atlas(pd.read_csv(real_data / "sp500_prices.csv"))
    assert len(atlas.pairs) == atlas.to_frame()["size"].sum() == 101_926
    assert len(atlas.shapes) > 1
    assert all("positive" in shape.description for shape in atlas.shapes)
