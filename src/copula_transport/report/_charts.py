"""The page's charts: the map, the evidence for k, and TDC against rank correlation."""

import numpy as np
import pandas as pd

from .._types import Array, Floats
from ..cluster._layout import fidelity, plane
from ..cluster._one_group import SIGNIFICANCE
from ._frame import Frame, padded, ticks
from ._pictures import Picture
from ._style import BLUE, colour, shortened

_MOST_NAMED = 30
_MOST_HOVERED = 4_000
# A line of text and one of its letters, as shares of the map's height and width.
_LINE, _LETTER = 0.034, 0.009
# Shapes tell apart clusters of like colour: a circle, a square, a diamond and two triangles.
_MARKERS = (
    "m-{0} 0a{0} {0} 0 0 0 {1} 0a{0} {0} 0 0 0-{1} 0",
    "m-{0}-{0}h{1}v{1}h-{1}z",
    "m0-{0}l{0} {1}h-{1}z",
    "m0-{2}l{2} {2}-{2} {2}-{2}-{2}z",
    "m0 {0}l{0}-{1}h-{1}z",
)
_LAYERS, _LEAST_SPAN = 3, 0.3


def series_map(distances: Floats, labels: Array, names: list[str], medoids: Array) -> Picture:
    """The series on a plane, with cluster numbers at the medoids and, if few, their names."""
    points, n = plane(distances), len(labels)
    low, high = points.min(axis=0), points.max(axis=0)
    reach = 0.6 * (((high - low) / (9, 5)).max() or 1) * np.array([9, 5])
    (left, bottom), (right, top) = (low + high) / 2 - reach, (low + high) / 2 + reach
    frame = Frame((900, 500), (0, 0), (left, right), (bottom, top))
    radius = np.clip(70 / np.sqrt(n), 2.6, 5.8)
    shapes = [one.format(*np.round(radius * np.array([1, 2, 1.3]), 1)) for one in _MARKERS]
    picture = frame.picture(points)
    picture["marks"] = [
        (f"M{x:g} {y:g}{shapes[label % len(shapes)]}", colour(label))
        for (x, y), label in zip(frame.spots(points), labels, strict=True)
    ]
    spots = np.column_stack([picture["x"], picture["y"]])
    if n <= _MOST_NAMED:
        picture["names"] = _placed(spots, [shortened(name, 22) for name in names])
    else:
        picture["numbers"] = [(int(labels[i]), *spots[i]) for i in medoids]
    return {**picture, "fit": fidelity(points, distances)}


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
    titles = {"quality": "Quality", "eigengap": "Eigengap", "p_value": "P-value"}
    for column, title in titles.items():
        values = evidence[column].to_numpy()
        logarithmic = column == "p_value"
        heights = np.log10(values) if logarithmic else values
        span = (-2.7, 0.15) if logarithmic else padded(values)
        frame = Frame((300, 196), (48, 40), (ks[0] - 0.6, ks[-1] + 0.6), span)
        levels = {-2.0: "0.01", -1.0: "0.1", 0.0: "1"} if logarithmic else ticks(span, 5)
        known = np.isfinite(heights)
        points = np.column_stack([ks, heights])[known]
        charts.append(
            {
                **frame.picture(points),
                **frame.axes(ticks(frame.across, 7, least_step=1), levels),
                "title": title,
                "points": frame.spots(points).tolist(),
                "chosen": frame.spots(points[ks[known] == chosen]).tolist(),
                "threshold": frame.y(np.log10(SIGNIFICANCE)) if logarithmic else None,
                "texts": [
                    f"{k} clusters\n{title}: {v:.3g}" for k, v in evidence[column][known].items()
                ],
            }
        )
    return charts


def against_correlation(table: pd.DataFrame, dependent: Array) -> Picture:
    """Each pair's calibrated TDC against Spearman's rho; ``rows`` are those that can be hovered."""
    points = table[["spearman", "calibrated"]].to_numpy(float)
    known = np.isfinite(points).all(axis=1)
    # Axes that fitted unrelated series would make their noise look strong.
    across, upwards = (padded(np.append(values, [0, _LEAST_SPAN])) for values in points[known].T)
    frame = Frame((900, 420), (62, 48), across, upwards)
    dots = []
    for wanted, shade in ((known & ~dependent, "#98a2b3"), (known & dependent, BLUE)):
        spots = np.unique(np.rint(frame.spots(points[wanted])).astype(int), axis=0).tolist()
        # The dots of one path do not darken each other, but a path for each would be slow.
        for layer in range(min(_LAYERS, len(spots))):
            dots.append(("".join(f"M{x} {y}h0" for x, y in spots[layer::_LAYERS]), shade))
    rows = np.flatnonzero(known)
    if len(rows) > _MOST_HOVERED:
        # Pairs that share a spot cannot be told apart by pointing; the strongest stands for them.
        cells = np.rint(200 * points[rows] / (np.ptp(points[rows], axis=0) + 1e-12))
        rows = rows[np.unique(cells, axis=0, return_index=True)[1]]
    return {
        **frame.picture(points[rows]),
        **frame.axes(ticks(across, 10), ticks(upwards, 8)),
        "origin": frame.spots(np.zeros((1, 2)))[0],
        "dots": dots,
        "dot": round(float(np.clip(200 / np.sqrt(len(table)), 2, 9)), 1),
        "rows": rows.tolist(),
    }
