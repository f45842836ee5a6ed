"""The faults of the data that a reader of any result should be told of."""

import numpy as np

from ..data._notes import Note
from ..data._panel import Panel
from ._inspect import inspect

_KINDS = ("short", "span", "missing", "ties", "stale")
_MOST_CHANNELS = 10_000


def cautions(panel: Panel) -> list[Note]:
    """Short histories, gaps, ties and stuck values; of a vast panel, in a sample of its series."""
    count, scope = max(_MOST_CHANNELS // len(panel.channels), 1), ""
    if count < len(panel):
        scope = f" Only {count:,} series were checked; `inspect` checks all."
        panel = panel.take(np.linspace(0, len(panel) - 1, count).astype(int))
    return [
        Note(f"data_{found.kind}", f"{found.problem} {found.remedy}{scope}", found.series)
        for found in inspect(panel).findings
        if found.kind in _KINDS
    ]
