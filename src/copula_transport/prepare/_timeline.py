"""Series observed side by side, seen as one series that runs through time."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, listing
from ..data._convert import SINGLE_CHANNEL, as_panel, checked
from ..data._panel import Panel
from ._changes import plan_changes, with_changes
from ._usable import check_usable


def one_series(X: Any, transform: str | None) -> tuple[Panel, str]:
    """One series of changes whose channels are those of all series, and the kind of change."""
    panel = as_panel([X] if isinstance(X, pd.Series) or _is_vector(X) else X)
    if len(panel) > 1 and not panel.shared_time:
        raise InputError(
            f"These are {len(panel)} separate recordings ({listing(panel.names, 4)}), and a "
            "timeline follows one. Choose it with --series NAME, or panel.select(series=NAME)."
        )
    levels, kind = plan_changes(timed(check_usable(panel)), transform)
    if len(levels) > 1:
        time, table = levels.joined()
        names: list[Hashable] = levels.names
        note = f"Took the {len(levels)} series as the channels of one."
        if len(levels.channels) > 1:
            names = [f"{name} {channel}" for name in levels.names for channel in levels.channels]
            note = (
                f"Took all {len(names)} channels of the {len(levels)} series together; choose "
                "one series or one channel to follow it alone."
            )
        values = [table.reshape(len(names), -1)]
        levels = checked(Panel(["all"], names, values, [time], notes=(*levels.notes, note)))
    return with_changes(levels, kind), kind


def channels_as_series(panel: Panel) -> Panel:
    """A panel of one series as a table with a series per channel; any other panel as it is."""
    if len(panel) > 1:
        return panel
    rows, times = list(panel.values[0][:, None]), [panel.time(0)] * len(panel.channels)
    return Panel(panel.channels, [SINGLE_CHANNEL], rows, times, True, notes=panel.notes)


def timed(panel: Panel) -> Panel:
    """Give positional rows their numbers as times, which then survive dropping and cutting."""
    return panel if panel.times else replace(panel, times=[panel.calendar()[0]] * len(panel))


def _is_vector(X: Any) -> bool:
    return isinstance(X, np.ndarray) and X.ndim == 1
