"""The charts of the pages: a matrix under its tree, the map, the evidence for k, and pairs."""

from collections.abc import Sequence
from functools import partial
from io import StringIO

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from .._types import Array, Floats
from ..cluster._one_group import SIGNIFICANCE
from ._cluster_plots import Ordered, draw_matrix, draw_tree, label_series
from ._figures import NARROW, TEXT, WIDE, Picture, chart, is_narrow
from ._pictures import cells
from ._style import BLUE, FAINT, GREY, RED, colour, shortened

MOST_IN_MATRIX, MOST_NAMED = 600, 40
_MOST_HOVERED = 4_000
_BADGE = 1.8 * TEXT  # Its width in points, with two digits.
# Shapes tell apart clusters of like colour.
_MARKERS = "os^Dv"
# Axes that fitted unrelated series would make their noise look strong.
_LEAST_SPAN = 0.3
_BESIDE = [((x, y), "left" if x > 0 else "right") for y in (0, 9, -9) for x in (6, -6)]
_EVIDENCE = {"p_value": "P-value: could it be one group?", "quality": "Quality of the division"}


def matrix_chart(shown: Ordered, colours: Sequence[str], stops: Floats, quantity: str) -> Picture:
    """A matrix under its tree."""

    def draw(figure: Figure) -> Axes:
        above, ax = figure.subplots(2, height_ratios=(1, 6))
        draw_tree(above, shown.tree)
        # Distances are often all alike, which would leave the branching a sliver at the top.
        top = above.get_ylim()[1]
        above.set_ylim(max(0, 1.15 * shown.tree.links[:, 1, 1].min() - 0.15 * top), top)
        above.set_axis_off()
        image = draw_matrix(ax, shown, colours, stops)
        image.set_interpolation("none")
        ax.set(aspect="auto", xticks=[])
        letters, room = (16, 20) if is_narrow(figure) else (24, MOST_NAMED)
        names = [shortened(name, letters) for name in shown.names]
        label_series(ax, "y", shown._replace(names=names), room, TEXT)
        key = figure.colorbar(image, location="bottom", label=quantity, aspect=30, pad=0.02)
        key.locator = MaxNLocator(4)
        return ax

    names = [str(name) for name in shown.names]
    sizes = (NARROW, 4.4), (WIDE, 5.2 if len(names) < 16 else 7.6)
    return chart(
        f"{quantity} of each pair of series",
        draw,
        *sizes,
        kind="matrix",
        cells=cells(shown.values),
        names=names,
        clusters=None if shown.labels is None else shown.labels.tolist(),
        quantity=quantity,
    )


def map_chart(points: Floats, labels: Array, names: list[str], medoids: Array) -> Picture:
    """The series on a plane, with their names if few, or else each cluster's number."""

    def draw(figure: Figure) -> Axes:
        ax = bare_plane(figure)
        for label in np.unique(labels):
            ax.scatter(
                points[labels == label, 0],
                points[labels == label, 1],
                s=np.clip(600 * figure.get_figwidth() / len(labels), 5, 45),
                color=colour(label),
                marker=_MARKERS[label % len(_MARKERS)],
                alpha=0.8,
                lw=0,
            )
        if len(names) <= MOST_NAMED:
            name_points(ax, points, names)
        elif labels.any():
            _number_clusters(ax, points, labels, medoids)
        return ax

    sizes = (NARROW, 3.3), (WIDE, 4.6)
    return chart("Map of the series", draw, *sizes, names=names, **spots(points))


def _number_clusters(ax: Axes, points: Floats, labels: Array, medoids: Array) -> None:
    """Put each number on the member nearest the medoid that is clear of the other numbers."""
    ax.apply_aspect()
    dots = ax.transData.transform(points) * 72 / ax.figure.dpi
    clear = np.ones(len(points), bool)
    for medoid in medoids:
        label = labels[medoid]
        if len(free := np.flatnonzero(clear & (labels == label))):
            i = free[np.hypot(*(dots[free] - dots[medoid]).T).argmin()]
            clear &= np.hypot(*(dots - dots[i]).T) > _BADGE
            badge = {"boxstyle": "circle,pad=0.2", "fc": colour(label), "ec": "white"}
            x, y = points[i]
            ax.text(x, y, label, color="white", ha="center", va="center", bbox=badge)


def _fixed_axes(figure: Figure, box: tuple[float, float, float, float]) -> Axes:
    """Axes whose labels need known room; measuring them would take as long as the drawing."""
    figure.set_layout_engine("none")
    return figure.add_axes(box)


def bare_plane(figure: Figure, foot: float = 0.01) -> Axes:
    """Axes whose directions have no meaning, above a share ``foot`` of the figure."""
    ax = _fixed_axes(figure, (0.01, foot, 0.98, 0.99 - foot))
    ax.set(xticks=[], yticks=[], xmargin=0.1, ymargin=0.1)
    ax.set_aspect("equal", "datalim")
    ax.spines[:].set(visible=True, color=FAINT)
    return ax


def name_points(ax: Axes, points: Floats, names: Sequence[object]) -> None:
    """Put each name beside its point, if it fits there without covering another."""
    figure = ax.get_figure()
    assert isinstance(figure, Figure)
    ax.apply_aspect()
    ruler = RendererSVG(*figure.bbox.size, StringIO())
    taken: list[Bbox] = []
    dots = ax.transData.transform(points)
    for (x, y), name in zip(points, names, strict=True):
        text = shortened(name, 14 if is_narrow(figure) else 22)
        for offset, side in _BESIDE:
            label = ax.annotate(
                text, (x, y), offset, textcoords="offset points", ha=side, va="center"
            )
            label.set(bbox={"fc": "white", "lw": 0, "pad": 0, "alpha": 0.7})
            box = label.get_window_extent(ruler)
            inside = ax.bbox.count_contains(box.corners()) == 4
            if inside and not box.count_overlaps(taken) and not box.padded(3).count_contains(dots):
                taken.append(box)
                break
            label.remove()


def spots(points: Floats) -> Picture:
    """Points that can be pointed at."""
    x, y = points.round(4).T.tolist()
    return {"kind": "points", "x": x, "y": y}


def evidence_charts(evidence: pd.DataFrame, chosen: int) -> list[Picture]:
    """One small chart for each kind of evidence, with the chosen k and the other levels marked."""

    def draw(column: str, figure: Figure) -> Axes:
        ax, values = _fixed_axes(figure, (0.15, 0.2, 0.83, 0.68)), evidence[column]
        ax.plot(values, ".-", color=BLUE)
        ax.plot(values[evidence["level"]], "o", color=RED, mfc="white")
        ax.plot(values[values.index == chosen], "o", color=RED)
        ax.set(title=_EVIDENCE[column], xlabel="number of clusters")
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        if column == "p_value":
            ax.axhline(SIGNIFICANCE, color=GREY, ls="--", lw=1)
            ax.set(yscale="log", ylim=(0.001, 1.5))
            ax.minorticks_off()
            ax.set_yticks([0.01, 0.1, 1], ["0.01", "0.1", "1"])
        return ax

    return [
        chart(title, partial(draw, column), (NARROW, 2.2)) for column, title in _EVIDENCE.items()
    ]


def conditions_chart(means: pd.DataFrame) -> Picture:
    """A line for each row, under its name, with a mark for each condition."""

    def draw(figure: Figure) -> Axes:
        ax, lines = figure.subplots(), -np.arange(len(means))
        ax.hlines(lines, 0, 1, color=FAINT, lw=0.6, transform=ax.get_yaxis_transform())
        ax.hlines(lines, means.min(axis=1), means.max(axis=1), color=GREY, lw=1)
        marks = [
            ax.plot(values, lines, _MARKERS[i % len(_MARKERS)], color=colour(i), alpha=0.85)[0]
            for i, values in enumerate(means.to_numpy().T)
        ]
        for line, name in zip(lines, means.index, strict=True):
            text = shortened(name, 50 if is_narrow(figure) else 100)
            ax.text(0, line + 0.25, text, transform=ax.get_yaxis_transform(), in_layout=False)
        ax.set(yticks=[], ylim=(lines[-1] - 0.5, 0.8), xlabel="correlation")
        ax.spines["left"].set_visible(False)
        names = [shortened(condition, 16) for condition in means.columns]
        figure.legend(marks, names, loc="outside upper center", ncols=2 if is_narrow(figure) else 4)
        return ax

    height = 0.8 + 0.36 * len(means) + 0.08 * means.shape[1]
    return chart("Correlation in each condition", draw, (NARROW, height), (WIDE, height))


def correlation_chart(table: pd.DataFrame, dependent: Array) -> Picture:
    """Each pair's calibrated TDC against Spearman's rho."""
    points = table[["spearman", "calibrated"]].to_numpy(float)

    def draw(figure: Figure) -> Axes:
        ax = figure.subplots()
        ax.axhline(0, color=FAINT, lw=1)
        ax.axvline(0, color=FAINT, lw=1)
        size = np.clip(150 / np.sqrt(len(points)), 1.5, 6)
        for wanted, shade, marker in ((~dependent, GREY, "x"), (dependent, BLUE, "o")):
            ax.plot(*points[wanted].T, marker, color=shade, ms=size, alpha=0.6, rasterized=True)
        ax.update_datalim([(0, 0), (_LEAST_SPAN, _LEAST_SPAN)])
        ax.autoscale_view()
        ax.set(xlabel="rank correlation (Spearman)", ylabel="dependence (calibrated TDC)")
        return ax

    rows = np.flatnonzero(np.isfinite(points).all(axis=1))
    if len(rows) > _MOST_HOVERED:
        # Pairs that share a spot cannot be told apart by pointing; the strongest stands for them.
        places = np.rint(200 * points[rows] / (np.ptp(points[rows], axis=0) + 1e-12))
        rows = rows[np.unique(places, axis=0, return_index=True)[1]]
    title, sizes = "Dependence against rank correlation", ((NARROW, 3.2), (WIDE, 4))
    return chart(title, draw, *sizes, rows=rows.tolist(), **spots(points[rows]))
