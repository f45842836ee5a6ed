import io

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform

import copula_transport as ct
from copula_transport.cluster._layout import arrange, plane, runs, spread_sample
from copula_transport.report._style import RED, shortened
from copula_transport.transport._emd import tidy_plan

# Neither is valid mathtext, so drawing fails if they are parsed.
DOLLARS = ["$x_$", r"$\nope$"]


@pytest.fixture
def ax():
    return Figure(dpi=40).add_subplot()


@pytest.fixture(scope="module")
def model():
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(2, 200))
    table = factors[[0, 1] * 4] + 0.5 * rng.normal(size=(8, 200))
    frame = pd.DataFrame(table.T, columns=[*DOLLARS, *"abcdef"])
    return ct.CopulaClustering(2, by="inter").fit(frame)


def drawn(ax):
    ax.figure.savefig(io.BytesIO())
    return ax


def texts(ax):
    return [text.get_text() for text in ax.texts]


def ticks(labels):
    return [label.get_text() for label in labels]


def test_copula_has_the_first_channel_across(ax):
    assert ct.plot_copula([[0, 3], [0, 1]], ax=ax) is ax
    image = ax.images[0]
    assert image.origin == "lower"
    np.testing.assert_allclose(image.get_array(), [[0, 0], [3, 1]])


def test_copula_margin_is_chosen_by_name(ax, rng):
    frame = pd.DataFrame(rng.normal(size=(60, 3)), columns=[*DOLLARS, "c"])
    ct.plot_copula(ct.empirical_copula(frame, bins=4), channels=("c", "$x_$"), ax=ax)
    direct = ct.empirical_copula(frame[["c", "$x_$"]], bins=4).mass
    np.testing.assert_allclose(drawn(ax).images[0].get_array(), 16 * direct.T)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("rank of c", "rank of $x_$")


@pytest.mark.parametrize(
    ("mass", "channels", "message"),
    [
        (np.ones((3, 3, 3)), None, "Choose them"),
        (np.ones(3), None, "has 1"),
        (np.ones((3, 3)), (0, 0), "two different"),
        (np.ones((3, 3)), (0, "z"), "No channel is called 'z'"),
        (-np.ones((3, 3)), None, "negative"),
    ],
)
def test_copula_refusals(ax, mass, channels, message):
    with pytest.raises(ct.InputError, match=message):
        ct.plot_copula(mass, channels=channels, ax=ax)


def test_transport_arrows_follow_the_mass(ax):
    ct.plot_transport([[1, 0], [0, 0]], [[0, 0], [1, 0]], ax=ax)
    (arrows,) = drawn(ax).collections
    assert np.ravel([arrows.X, arrows.Y, arrows.U, arrows.V]).tolist() == [0.25, 0.25, 0.5, 0]
    assert ax.get_title() == "Transport cost 0.5"


def test_transport_of_a_copula_to_itself_has_no_arrows(ax):
    assert not drawn(ct.plot_transport(np.eye(4), np.eye(4), ax=ax)).collections


@pytest.mark.parametrize("ground", ["cityblock", "euclidean", "sqeuclidean"])
def test_the_tidy_plan_is_optimal(rng, ground):
    a, b = rng.dirichlet(np.ones(36), 2).reshape(2, 6, 6)
    costs = squareform(pdist(np.indices((6, 6)).reshape(2, -1).T / 6, ground))
    assert (tidy_plan(a, b, ground) * costs).sum() == pytest.approx(ct.emd(a, b, ground=ground))


@pytest.mark.parametrize("ties", [False, True])
def test_tdc_shows_the_numbers_of_the_result(ax, rng, ties):
    x = rng.normal(size=300)
    y = x**2 + 0.2 * rng.normal(size=300)
    x[:7], y = np.nan, y.round() if ties else y
    result = ct.tdc(x, y, targets={"up": "comonotone", "$x_$": "v"})
    drawn(ct.plot_tdc(result, ax=ax))
    red = {text.get_text() for text in ax.texts if to_hex(text.get_color()) == RED}
    costs = {f"{result.forget_cost:.3f}", f"{result.target_cost:.3f}"}
    assert red == {"independence", "$x_$", *costs}
    assert f"TDC {result.value:.3f}" in texts(ax)
    assert len(ax.child_axes) == 4


def test_tdc_of_several_channels(rng):
    x = rng.normal(size=(2, 200))
    y = x * [[1], [-1]] + rng.normal(size=(2, 200))
    result = ct.tdc(x, y)
    both, second = Figure().subplots(2)
    assert f"TDC {result.value:.3f}, mean of 2 channels" in texts(ct.plot_tdc(x, y, ax=both))
    ct.plot_tdc(result, channel=1, ax=second)
    assert f"TDC {result.per_channel['value'][1]:.3f}" in texts(second)
    with pytest.raises(ct.InputError, match="alone"):
        ct.plot_tdc(result, bins=4, ax=both)
    with pytest.raises(ct.InputError, match="stacked"):
        ct.plot_tdc(x[:, :30], y[:, :30], channels="stacked", ax=both)


def test_matrix_cells_match_their_names(ax, model):
    names = ticks(drawn(ct.plot_matrix(model, ax=ax)).get_yticklabels())
    np.testing.assert_array_equal(ax.images[0].get_array(), model.distances_.loc[names, names])
    assert model.members_["cluster"][names].tolist() == [0] * 4 + [1] * 4
    tree = drawn(ct.plot_dendrogram(model, ax=Figure(dpi=40).add_subplot()))
    assert ticks(tree.get_xticklabels()) == names


def test_dendrogram_heights_are_scipys(ax, rng):
    points = rng.normal(size=(70, 3))
    ct.plot_dendrogram(squareform(pdist(points)), ax=ax)
    heights = [link[1, 1] for link in ax.collections[0].get_segments()]
    np.testing.assert_allclose(heights, linkage(points, "ward")[:, 2])
    assert ax.get_xlabel() == "70 series"


def test_matrix_takes_a_tdc_matrix_and_one_series(ax, rng):
    ct.plot_matrix(ct.tdc_matrix(rng.normal(size=(3, 50))), ax=ax)
    ct.plot_matrix([[0]], ax=ax)
    assert [image.get_array().shape for image in drawn(ax).images] == [(3, 3), (1, 1)]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (np.ones((2, 3)), "shape"),
        ("text", "got str"),
        ([[0, np.nan], [np.nan, 0]], "missing"),
        ([[1, 0.5], [0.5, 1]], "zero on the diagonal"),
        ([[0, 1], [2, 0]], "symmetric"),
        ([[0]], "at least two"),
    ],
)
def test_dendrogram_refusals(ax, source, message):
    with pytest.raises(ct.InputError, match=message):
        ct.plot_dendrogram(source, ax=ax)


def test_centres_are_those_of_the_explanation(ax, model):
    explanation = model.explain()
    drawn(ct.plot_centres(explanation, ax=ax))
    features = [cluster.features[0] for cluster in explanation.clusters]
    masses = [copula.mass for one in features for copula in (one.centre, one.rest)]
    for inset, mass in zip(ax.child_axes, masses, strict=True):
        np.testing.assert_allclose(inset.images[0].get_array(), mass.T * mass.size)
    with pytest.raises(ct.InputError, match="fitted CopulaClustering"):
        ct.plot_centres(model.distances_, ax=ax)


def test_only_a_plot_without_axes_opens_a_figure(ax):
    pyplot.switch_backend("agg")
    before = pyplot.get_fignums()
    ct.plot_copula(np.eye(2), ax=ax)
    assert pyplot.get_fignums() == before
    figure = ct.plot_copula(np.eye(2)).figure
    assert pyplot.get_fignums() == [*before, figure.number]
    pyplot.close(figure)


@pytest.mark.parametrize("k", [1, 2, 7, 30])
def test_every_cluster_is_one_branch_whatever_the_labels(rng, k):
    labels = rng.permutation(np.arange(30) % k)
    tree = arrange(squareform(pdist(rng.normal(size=(30, 2)))), labels)
    assert sorted(tree.order) == list(range(30))
    assert len(runs(labels[tree.order])) == k
    assert (tree.clusters == -1).sum() == k - 1
    assert (tree.links[:, 1, 1] >= tree.links[:, [0, 3], 1].max(axis=1)).all()


@pytest.mark.parametrize("n", [2, 3, 80])
def test_the_map_of_flat_points_keeps_their_distances(rng, n):
    gaps = pdist(rng.normal(size=(n, 2)))
    np.testing.assert_allclose(pdist(plane(squareform(gaps))), gaps, atol=1e-6)


def test_a_sample_keeps_proportions_and_small_clusters():
    labels = np.repeat([0, 1, 2], [1500, 499, 1])
    np.testing.assert_allclose(
        np.bincount(labels[spread_sample(labels, 200)]), [150, 50, 1], atol=2
    )
    assert 1999 in spread_sample(labels, 200)


def test_long_names_keep_both_ends():
    for most in (12, 15):
        short = shortened("start" + "x" * 50 + "end", most)
        assert (short[:5], short[-3:], len(short)) == ("start", "end", most)
