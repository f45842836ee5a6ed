"""Matplotlib figures as part of a page."""

import re
import warnings
from collections.abc import Callable
from io import StringIO
from typing import Any

from markupsafe import Markup
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from ._style import GREY, INK

Picture = dict[str, Any]

# Inches, which the page shows at 100 pixels each, so that text has one size in every chart.
NARROW, WIDE = 3.5, 7.0
TEXT = 9
_POINTS, _IMAGE_DPI = 72, 200
_STYLE: dict[str, Any] = {
    "font.size": TEXT,
    "font.sans-serif": ["DejaVu Sans"],
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": TEXT + 1,
    "legend.frameon": False,
    "svg.fonttype": "none",
}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


def chart(
    title: str, draw: Callable[[Figure], Axes], *sizes: tuple[float, float], **hover: Any
) -> Picture:
    """Draw once at each size: one for any screen, or one for a phone and one for the rest.

    ``draw`` returns the axes that can be pointed at, and ``hover`` is what the page's script
    needs to name the things in them.
    """
    return {"title": title, "hover": hover, "sizes": [_drawn(title, draw, size) for size in sizes]}


def is_narrow(figure: Figure) -> bool:
    """Whether this is the drawing for a phone."""
    return figure.get_figwidth() <= NARROW


def _drawn(title: str, draw: Callable[[Figure], Axes], size: tuple[float, float]) -> Picture:
    # The salt keeps the charts' identifiers apart, and the same from run to run.
    settings = {**_STYLE, "svg.hashsalt": f"{title}{size}"}
    with style.context(["default", settings]), warnings.catch_warnings():
        # The browser sets the text, in fonts of its own.
        warnings.filterwarnings("ignore", "(Glyph|Matplotlib currently does not support)")
        figure, text = Figure(size, _POINTS, layout="constrained"), StringIO()
        canvas = FigureCanvasSVG(figure)
        ax = draw(figure)
        # `savefig` would draw everything twice. Only images take the figure's resolution.
        figure.dpi = _IMAGE_DPI
        canvas.print_svg(text, metadata=_NO_METADATA)
    svg = text.getvalue()
    svg = re.sub(r'(?<=<g) id="[^"]*"|(?<=>)\s+(?=<)', "", svg[svg.index("<svg") :])
    box = ax.get_position()
    return {
        "svg": Markup(svg),  # Matplotlib has escaped the names.
        "width": round(100 * size[0]),
        "area": (box.x0, 1 - box.y1, box.width, box.height),
        "limits": [round(float(edge), 6) for edge in (*ax.get_xlim(), *ax.get_ylim()[::-1])],
    }
