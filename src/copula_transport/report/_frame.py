"""The axes of the page's SVG charts: where data go, and which values are marked."""

from dataclasses import dataclass

import numpy as np

from .._types import Floats
from ._pictures import Picture

Span = tuple[float, float]


@dataclass(frozen=True)
class Frame:
    """A chart's size in pixels, the ``margins`` left of and below its axes, and their spans."""

    size: tuple[int, int]
    margins: tuple[int, int]
    across: Span
    upwards: Span

    def x(self, values: Floats) -> Floats:
        """Pixels from the left."""
        return np.interp(values, self.across, (self.margins[0], self.size[0])).round(1)

    def y(self, values: Floats) -> Floats:
        """Pixels from the top."""
        return np.interp(values, self.upwards, (self.size[1] - self.margins[1], 0)).round(1)

    def spots(self, points: Floats) -> Floats:
        """The pixels of ``(n, 2)`` points."""
        return np.column_stack([self.x(points[:, 0]), self.y(points[:, 1])])

    def picture(self, hovered: Floats) -> Picture:
        """The size, and the points that can be hovered as ``x`` and ``y`` shares of it."""
        x, y = (self.spots(hovered) / self.size).round(4).T.tolist()
        return {"width": self.size[0], "height": self.size[1], "x": x, "y": y}

    def axes(self, x_ticks: dict[float, str], y_ticks: dict[float, str]) -> Picture:
        """What the ``axes`` macro draws."""
        return {
            "left": self.margins[0],
            "bottom": self.size[1] - self.margins[1],
            "x_ticks": list(zip(self.x(np.array([*x_ticks])), x_ticks.values(), strict=True)),
            "y_ticks": list(zip(self.y(np.array([*y_ticks])), y_ticks.values(), strict=True)),
        }


def padded(values: Floats) -> Span:
    """A span with a little room around the finite values."""
    known = values[np.isfinite(values)]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    room = 0.06 * (high - low) if high - low > 1e-4 else 0.05
    return low - room, high + room


def ticks(span: Span, most: int, least_step: float = 0) -> dict[float, str]:
    """Round values within a span, with at most so many steps between them, and their labels."""
    low, high = span
    rough = max((high - low) / most, least_step)
    steps = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
    step = steps[np.searchsorted(steps, rough)]
    values = step * np.arange(int(np.ceil(low / step)), int(np.floor(high / step)) + 1)
    return {value: f"{value:.6g}".replace("-", "\N{MINUS SIGN}") for value in values}
