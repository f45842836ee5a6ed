"""The page's charts: the map, the evidence for k, and TDC against rank correlation."""

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator
from scipy.spatial.distance import pdist, squareform

from .._types import Array, Floats
from ..clustering._choose_k import SIGNIFICANCE
from ._arrange import plane
from ._pictures import Picture, new_axes, rendered
from ._style import BLUE, FAINT, GREY, INK, RED, colour, marker, shortened

_MOST_NAMED, _MOST_STYLES = 30, 90
_MOST_HOVERED = 4_000
# A line of text and one of its letters, as shares of the map's height and width.
_LINE, _LETTER = 0.034, 0.009


def series_map(distances: Floats, labels: Array, names: list[str], medoids: Array) -> Picture:
    """The series on a plane, with cluster numbers at the medoids and, if few, their names."""
    points, n = plane(distances), len(labels)
    ax = new_axes(9, 5, (0, 0, 1, 1))
    size = float(np.clip(10_000 / n, 14, 70))
    for style in np.unique(labels % _MOST_STYLES):
        x, y = points[labels % _MOST_STYLES == style].T
        ax.scatter(x, y, size, colour(style), marker=marker(style), alpha=0.8, lw=0.4, ec="white")
    low, high = points.min(axis=0), points.max(axis=0)
    reach = 0.6 * (((high - low) / (9, 5)).max() or 1) * np.array([9, 5])
    (left, bottom), (right, top) = (low + high) / 2 - reach, (low + high) / 2 + reach
    ax.set(xlim=(left, right), ylim=(bottom, top))
    ax.set_axis_off()
    picture = rendered(ax, points)
    spots = np.column_stack([picture["x"], picture["y"]])
    if n <= _MOST_NAMED:
        picture["names"] = _placed(spots, [shortened(name, 22) for name in names])
    else:
        picture["numbers"] = [(int(labels[i]), *spots[i]) for i in medoids]
    flat, true = pdist(points), squareform(distances, checks=False)
    varied = n > 3 and min(np.ptp(flat), np.ptp(true)) > 1e-9
    return {**picture, "fit": float(np.corrcoef(flat, true)[0, 1]) if varied else None}


def _placed(spots: Floats, texts: list[str]) -> list[tuple[str, float, float, float]]:
    """Each text that fits by its point: its anchor, and the share of it left of that anchor."""
    taken = [(x - 0.006, x + 0.006, y) for x, y in spots]
    placed = []
    for (x, y), text in zip(spots, texts, strict=True):
        width = _LETTER * len(text)
        beside = [(x + 0.011, y, 0.0), (x - 0.011, y, 1.0)]
        above = [(x, y - 1.05 * _LINE, 0.5), (x, y + 1.05 * _LINE, 0.5)]
        for anchor, level, before in beside + above:
            start, end = anchor - before * width, anchor + (1 - before) * width
            covers = any(start < b and a < end and abs(level - c) < _LINE for a, b, c in taken)
            if start > 0 and end < 1 and not covers:
                taken.append((start, end, level))
                placed.append((text, anchor, level, before))
                break
    return placed


def evidence_charts(evidence: pd.DataFrame, chosen: int) -> list[Picture]:
    """One small chart for each kind of evidence, with the chosen k marked."""
    ks, charts = evidence.index.to_numpy(), []
    titles = {"eigengap": "Eigengap", "silhouette": "Silhouette", "p_value": "P-value"}
    for column, title in titles.items():
        values = evidence[column].to_numpy()
        ax = new_axes(3.2, 2.1, (0.17, 0.2, 0.8, 0.76))
        ax.plot(ks, values, "o-", color=BLUE, lw=1.2, ms=3)
        ax.plot(ks[ks == chosen], values[ks == chosen], "o", color=RED, ms=7)
        if column == "p_value":
            ax.axhline(SIGNIFICANCE, color=GREY, lw=0.8, ls="--")
            ax.set(yscale="log", ylim=(0.002, 1.4))
            ax.set_yticks([0.01, 0.1, 1], ["0.01", "0.1", "1"])
            ax.minorticks_off()
        else:
            ax.yaxis.set_major_locator(MaxNLocator(4))
        ax.set_xlim(ks[0] - 0.6, ks[-1] + 0.6)
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        ax.set_xlabel("number of clusters", color=GREY, fontsize=9)
        texts = [f"{k} clusters\n{title}: {v:.3g}" for k, v in zip(ks, values, strict=True)]
        charts.append(
            {**rendered(ax, np.column_stack([ks, values])), "title": title, "texts": texts}
        )
    return charts


def against_correlation(table: pd.DataFrame, dependent: Array) -> Picture:
    """Each pair's calibrated TDC against Spearman's rho; ``rows`` are those that can be hovered."""
    points = table[["spearman", "calibrated"]].to_numpy(float)
    known = np.isfinite(points).all(axis=1)
    ax = new_axes(9, 4.2, (0.07, 0.12, 0.91, 0.86))
    for draw in (ax.axhline, ax.axvline):
        draw(0, color=FAINT, lw=0.8, zorder=0)
    size = float(np.clip(150 / np.sqrt(len(table)), 1.5, 7))
    for wanted, shade in ((known & ~dependent, "#98a2b3"), (known & dependent, BLUE)):
        ax.plot(*points[wanted].T, "o", color=shade, ms=size, mew=0, alpha=0.65)
    ax.set_xlabel("Spearman's rank correlation", color=INK, fontsize=10)
    ax.set_ylabel("calibrated TDC", color=INK, fontsize=10)
    rows = np.flatnonzero(known)
    if len(rows) > _MOST_HOVERED:
        # Pairs that share a spot cannot be told apart by pointing; the strongest stands for them.
        spots = np.rint(200 * points[rows] / (np.ptp(points[rows], axis=0) + 1e-12))
        rows = rows[np.unique(spots, axis=0, return_index=True)[1]]
    return {**rendered(ax, points[rows]), "rows": rows.tolist()}
