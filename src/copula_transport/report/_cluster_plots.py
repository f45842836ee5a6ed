"""Plots of a collection: its distance matrix, its dendrogram and the centres of its clusters."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.image import AxesImage
from sklearn.utils.validation import check_is_fitted

from .._errors import InputError, LimitError, check_count, titled
from .._types import Array, Floats
from ..cluster._estimator import CopulaClustering
from ..cluster._explain import Explanation
from ..cluster._layout import Tree, arrange, runs
from ..inter._tdc_matrix import TDCMatrix
from ._drawing import axes_or_new, colour_map, density_scale, inset_copula, name_ticks
from ._style import INK, NEARNESS, colour, distance_stops, shortened

MAX_SERIES = 10_000
_MOST_NAMED = 50
_MOST_CENTRES = 40


class Ordered(NamedTuple):
    """Series in the order of a tree's leaves. ``labels`` is None where no clusters are known."""

    values: Floats
    names: list[Any]
    labels: Array | None
    tree: Tree

    @classmethod
    def by(cls, tree: Tree, values: Floats, names: Any, labels: Array | None = None) -> Self:
        """Put a square table, its names and their clusters in the order of ``tree``."""
        order = tree.order
        ordered = None if labels is None else labels[order]
        return cls(values[np.ix_(order, order)], [names[i] for i in order], ordered, tree)


def plot_matrix(source: Any, *, colorbar: bool = True, ax: Axes | None = None) -> Axes:
    """Draw a distance matrix in the order of `plot_dendrogram`, so that groups are dark blocks.

    Parameters
    ----------
    source : CopulaClustering, TDCMatrix, or a square DataFrame or array of distances
        A fitted model also shows its clusters; past 2,000 series, on its landmarks.
    colorbar : bool
    ax : matplotlib.axes.Axes, optional
        By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import copula_transport as ct
    >>> model = ct.CopulaClustering(3, by="inter").fit(ct.simulate_cds())
    >>> ct.plot_matrix(model).figure.savefig("matrix.png")
    """
    shown = _ordered(source)
    ax = axes_or_new(ax, 7, 5.8)
    image = draw_matrix(ax, shown, NEARNESS, distance_stops(shown.values))
    for side in "xy":
        label_series(ax, side, shown)
    if colorbar:
        ax.figure.colorbar(image, ax=ax, label="distance", extend="both", shrink=0.7)
    return ax


def draw_matrix(ax: Axes, shown: Ordered, colours: Sequence[str], stops: Floats) -> AxesImage:
    """One unit for each series, under a strip in the colours of their clusters."""
    n = len(shown.names)
    image = ax.imshow(shown.values, colour_map(colours, stops), origin="upper", extent=(0, n, n, 0))
    image.set_clim(stops[0], stops[-1])
    if shown.labels is not None:
        strip = ax.inset_axes((0, 1.01, 1, 0.025))
        shades = to_rgba_array([colour(label) for label in shown.labels])
        strip.imshow(shades[None], aspect="auto", interpolation="nearest")
        strip.set_axis_off()
    ax.grid(False)
    ax.spines[:].set_visible(False)
    return image


def draw_tree(ax: Axes, tree: Tree) -> None:
    """One unit across for each leaf."""
    n, strokes = len(tree.order), [colour(owner) for owner in tree.clusters]
    ax.add_collection(LineCollection(list(tree.links), colors=strokes, lw=1.1 if n < 99 else 0.5))
    ax.set(xlim=(0, n), ylim=(0, 1.03 * tree.links[..., 1].max() or 1))


def plot_dendrogram(source: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the tree that joins the nearest series first, with a colour for each cluster.

    It is the fitted linkage, or else Ward's. If that tree would split a model's clusters, it is
    average linkage within them and then between them. The axis says which.

    Parameters
    ----------
    source, ax
        As in `plot_matrix`.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import copula_transport as ct
    >>> model = ct.CopulaClustering(3, by="inter").fit(ct.simulate_cds())
    >>> ct.plot_dendrogram(model).get_ylabel()
    'height (Ward linkage)'
    """
    shown = _ordered(source)
    if len(shown.names) < 2:
        raise InputError("A dendrogram needs at least two series.")
    ax = axes_or_new(ax, 8, 4.4)
    draw_tree(ax, shown.tree)
    label_series(ax, "x", shown)
    ax.set_ylabel(textwrap.fill(f"height ({shown.tree.method})", 40))
    ax.spines[["top", "right", "bottom"]].set_visible(False)
    return ax


def plot_centres(source: Any, *, top: int = 3, ax: Axes | None = None) -> Axes:
    """Draw, in a row for each cluster, its most telling copulas beside those of the rest.

    Parameters
    ----------
    source : CopulaClustering, or the result of its ``explain``
        Of more than 40 clusters, the 40 largest are drawn.
    top : int
        The most copulas to draw for a cluster.
    ax : matplotlib.axes.Axes, optional
        By default, a new figure. The copulas are its ``child_axes``.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import copula_transport as ct
    >>> model = ct.CopulaClustering(3, by="inter").fit(ct.simulate_cds())
    >>> len(ct.plot_centres(model, top=1).child_axes)
    6
    """
    top = check_count("top", top)
    explanation = source.explain(top=top) if isinstance(source, CopulaClustering) else source
    if not isinstance(explanation, Explanation):
        raise InputError(
            f"Give a fitted CopulaClustering or its explain(); got {type(source).__name__}."
        )
    clusters = explanation.clusters[:_MOST_CENTRES]
    columns = max(1, *(len(cluster.features[:top]) for cluster in clusters))
    width, height = 1.3 + 2.4 * columns, 1.7 * len(clusters)
    ax = axes_or_new(ax, 1.05 * width, 1.05 * height + 0.1)
    ax.set(xlim=(-1.3, width - 1.3), ylim=(-height, 0), aspect="equal")
    ax.set_axis_off()
    words: dict[str, Any] = {"ha": "center", "fontsize": 8, "color": INK, "parse_math": False}
    for row, cluster in enumerate(clusters):
        y = -1.7 * row - 1.4
        title = {**words, "fontsize": 10, "color": colour(cluster.cluster), "weight": "bold"}
        ax.text(-0.7, y + 0.55, f"cluster {cluster.cluster}", **title)
        ax.text(-0.7, y + 0.35, shortened(titled("series", cluster.medoid), 15), **words)
        if not cluster.features:
            ax.text(1, y + 0.45, "too few series or rows", **words)
        for place, feature in enumerate(cluster.features[:top]):
            masses = [one.mass for one in (feature.centre, feature.rest) if one is not None]
            x, scale = 2.4 * place, density_scale(masses)
            name = textwrap.fill(shortened(feature.name, 64), 36)
            ax.text(x + 0.53 * len(masses), y + 1.04, name, va="bottom", **words)
            for side, (mass, whose) in enumerate(zip(masses, ("cluster", "rest"), strict=False)):
                inset_copula(ax, (x + 1.06 * side, y), 1, mass, scale)
                ax.text(x + 1.06 * side + 0.5, y - 0.04, whose, va="top", alpha=0.6, **words)
    if len(clusters) < len(explanation.clusters):
        ax.set_title(f"The {len(clusters)} largest of {len(explanation.clusters)} clusters")
    return ax


def _ordered(source: Any) -> Ordered:
    labels, algorithm = None, "ward"
    if isinstance(source, CopulaClustering):
        check_is_fitted(source)
        source, labels, algorithm = (
            source.distances_,
            source.labels_[source.landmarks_],
            source.algorithm_,
        )
    elif isinstance(source, TDCMatrix):
        source = source.distance
    distances = _as_distances(source)
    names = source.index if isinstance(source, pd.DataFrame) else range(len(distances))
    return Ordered.by(arrange(distances, labels, algorithm), distances, names, labels)


def _as_distances(source: Any) -> Floats:
    wanted = "Give a fitted model, a TDCMatrix or a square matrix of distances"
    try:
        distances = np.asarray(source, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{wanted}; got {type(source).__name__}.") from error
    if distances.ndim != 2 or not 0 < len(distances) == distances.shape[1]:
        raise InputError(f"{wanted}; got the shape {distances.shape}.")
    if len(distances) > MAX_SERIES:
        raise LimitError(
            f"Drawing {len(distances):,} series needs about {32 * distances.size / 1e9:,.0f} GB; "
            f"the limit is {MAX_SERIES:,}. Draw a fitted model, which keeps 2,000 landmarks."
        )
    if not np.isfinite(distances).all():
        raise InputError("Some distances are missing. Leave out the series that have none.")
    slack = 1e-6 * np.abs(distances).max()
    errors = (np.abs(distances - distances.T), np.abs(distances.diagonal()), -distances)
    if max(error.max() for error in errors) > slack:
        raise InputError(f"{wanted}: symmetric, never negative, and zero on the diagonal.")
    return distances.clip(0)


def label_series(
    ax: Axes, side: str, shown: Ordered, room: int = _MOST_NAMED, size: float | None = None
) -> None:
    """Name each series if there is ``room`` for so many, and otherwise each cluster that fits."""
    n = len(shown.names)
    if n <= room:
        name_ticks(ax, side, [place + 0.5 for place in range(n)], shown.names, size)
        return
    blocks = [] if shown.labels is None else runs(shown.labels)
    blocks = [block for block in blocks if block[2] > n / room]
    middles = [start + length / 2 for _, start, length in blocks]
    name_ticks(ax, side, middles, [cluster for cluster, _, _ in blocks], size)
    ax.set(**{f"{side}label": f"{n:,} series" + ", by cluster" * bool(blocks)})
