"""Series observed side by side, seen as one series that runs through time, and the reverse."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, listing
from ..data._convert import SINGLE_CHANNEL, as_panel, checked, with_channels
from ..data._notes import Note
from ..data._panel import Panel
from ._usable import check_usable


def one_series(X: Any) -> Panel:
    """One series whose channels are those of all series."""
    is_vector = isinstance(X, pd.Series) or (isinstance(X, np.ndarray) and X.ndim == 1)
    panel = as_panel([X] if is_vector else X)
    if len(panel) == 1:
        return panel
    if not panel.shared_time:
        raise InputError(
            f"These are {len(panel)} separate recordings ({listing(panel.names, 4)}), and a "
            "timeline follows one. Choose it with --series NAME, or panel.select(series=NAME)."
        )
    time, table = check_usable(panel).joined()
    names: list[Hashable] = panel.names
    text = f"Took the {len(panel)} series as the channels of one."
    if len(panel.channels) > 1:
        names = [f"{name} {channel}" for name in panel.names for channel in panel.channels]
        text = (
            f"Took all {len(names)} channels of the {len(panel)} series together; choose "
            "one series or one channel to follow it alone."
        )
    values, notes = [table.reshape(len(names), -1)], (*panel.notes, Note("layout", text))
    return checked(Panel(["all"], names, values, [time], True, notes=notes))


def channels_as_series(panel: Panel) -> Panel:
    """Every channel of every series, as a series of its own."""
    if len(panel.channels) == 1:
        return panel
    names = [(name, channel) for name in panel.names for channel in panel.channels]
    return Panel(
        list(names if len(panel) > 1 else panel.channels),
        [SINGLE_CHANNEL],
        [channel[None] for series in panel.values for channel in series],
        panel.times and [time for time in panel.times for _ in panel.channels],
        shared_time=True,
        notes=panel.notes,
    )


def timed(panel: Panel) -> Panel:
    """Give rows that match by position their numbers as times, which survive dropping rows."""
    if panel.times or not panel.joinable:
        return panel
    return replace(panel, times=[panel.time(0)] * len(panel))


def side_by_side(first: Panel, second: Panel) -> Panel:
    """Both collections as one panel, whose names may repeat."""
    return Panel(
        first.names + second.names,
        first.channels,
        [*first.values, *with_channels(second, first.channels).values],
        first.times + second.times if first.times and second.times else None,
        shared_time=first.shared_time,
        notes=tuple(dict.fromkeys(first.notes + second.notes)),
    )
