"""Values by electrode, drawn on a head, for the channel names of the 10-20 and 10-10 systems."""

import re

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator

from ._drawing import colour_map
from ._figures import NARROW, TEXT, Picture, chart
from ._style import DIVERGING, GREY, INK

# Steps of 10% of the way from the nose to the back of the head, counted from its top.
_ROWS = {"N": 5, "FP": 4, "AF": 3, "F": 2, "FC": 1, "FT": 1, "C": 0, "T": 0}
_ROWS |= {"CP": -1, "TP": -1, "P": -2, "PO": -3, "O": -4, "I": -5}
_OLD_NAMES = {"T3": "T7", "T4": "T8", "T5": "P7", "T6": "P8"}
_NAME = re.compile(r"(?ai)(?:EEG\s*)?([A-Z]{1,2})(Z|10|[1-9])\.*(?:-(?:REF|LE|AVG|[AM][12]))?")
_FEWEST, _MOST_NAMED = 4, 32


def electrode(channel: object) -> tuple[str, float, float] | None:
    """The name as the file spells it, and its place, seen from above with the nose at (0, 1)."""
    match = _NAME.fullmatch(str(channel).strip())
    if not match or match[1].upper() not in _ROWS:
        return None
    spelt = match[1] + match[2]
    name = _OLD_NAMES.get(spelt.upper(), spelt.upper())
    letters, number = name[: len(match[1])], name[len(match[1]) :]
    row, column = _ROWS[letters], 0 if number == "Z" else int(number)
    # Each row runs from the midline to the ring of electrodes 7 and 8, or of Fp and O.
    share = min(column, 1) if abs(row) >= 4 else (column + 1) // 2 / 4
    angle, middle = np.radians(18 * np.clip(row, -4, 4)), np.array([0, row / 5])
    ring = max(abs(row), 4) / 5 * np.array([np.cos(angle) * (-1) ** column, np.sin(angle)])
    x, y = middle + share * (ring - middle)
    return spelt, x, y


def is_eeg(channels: list) -> bool:
    """Whether most channels are electrodes, some of them on the midline or in several rows."""
    places = [place for channel in channels if (place := electrode(channel))]
    letters = {name.upper().rstrip("0123456789Z") for name, _, _ in places}
    return len(places) >= max(_FEWEST, len(channels) / 2) and len(letters) > 2


def scalp_chart(values: pd.Series, title: str, quantity: str, most: float) -> Picture:
    """A disc for each electrode, shaded from 0 to ``most``."""
    placed = [(*place, value) for name, value in values.items() if (place := electrode(name))]
    names, x, y, shades = zip(*placed, strict=True)

    def draw(figure: Figure) -> Axes:
        ax, few = figure.subplots(), len(names) <= _MOST_NAMED
        ax.add_patch(Circle((0, 0), 1, fill=False, color=GREY))
        ax.plot([-0.12, 0, 0.12], [0.99, 1.12, 0.99], color=GREY, lw=1)
        colours = colour_map(DIVERGING[2:])
        discs = ax.scatter(x, y, 420 if few else 170, shades, cmap=colours, edgecolors=GREY, lw=0.5)
        discs.set_clim(0, most or 1)
        for name, across, up, value in placed if few else ():
            ink = "white" if value > 0.8 * most else INK
            ax.text(across, up, name, ha="center", va="center", color=ink, fontsize=TEXT - 1)
        for side, word in ((-1, "left"), (1, "right")):
            ax.text(0.92 * side, 0.85, word, ha="center")
        ax.set(aspect="equal", xlim=(-1.15, 1.15), ylim=(-1.12, 1.15), title=title)
        ax.set_axis_off()
        key = figure.colorbar(discs, location="bottom", label=quantity, shrink=0.7, pad=0.01)
        key.locator = MaxNLocator(4)
        return ax

    texts = [f"{name}: {value:.3g}" for name, value in zip(names, shades, strict=True)]
    hover = {"kind": "points", "x": np.round(x, 3).tolist(), "y": np.round(y, 3).tolist()}
    picture = chart(f"{title}: {quantity}", draw, (NARROW, 3.9), texts=texts, **hover)
    highest = np.argsort(np.negative(shades), kind="stable")[:5]
    return {**picture, "highest": [names[i] for i in highest if shades[i] > 0]}
