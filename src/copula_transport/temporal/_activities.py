"""The activities in one long recording: their number, and where each spell starts and ends."""

from dataclasses import dataclass
from itertools import pairwise
from math import isqrt
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from .._errors import InputError, LimitError, check_count
from .._types import Array, Floats
from ..cluster._algorithms import numbered
from ..data._notes import Note
from ..data._panel import Panel
from ..data._rates import in_seconds
from ..data._times import show_roughly
from ..data._windows import window_rows
from ..parallel._task import one_blas_thread
from ._blocks import WINDOW, block_points
from ._change_points import ChangePoints
from ._local_copulas import mean_correlation
from ._segments import find_states

MAX_BLOCKS = 20_000
_SHORTEST_BLOCK, _MOST_DEFAULT_BLOCKS = 3, 4_000


@dataclass(frozen=True, eq=False, repr=False)
class Boundaries(ChangePoints):
    """Where one activity gives way to another. They are fitted, and so have no p-values."""

    def summary(self) -> str:
        """The boundaries in words."""
        shown = ", ".join(map(show_roughly, self.times[:12])) + ", ..." * (len(self.times) > 12)
        return f"The activity changes at {shown}." if self.times else "The activity never changes."


@dataclass(frozen=True, eq=False)
class Activities:
    """Spells by row: the first of each, the one after its last, and its state.

    ``windows`` lie end to end, and ``typical`` is the start of each state's most typical one.
    """

    lows: Array
    highs: Array
    states: Array
    windows: pd.DataFrame
    typical: pd.Series
    changes: Boundaries
    window: int


def find_activities(series: Panel, window: Any, n_regimes: int | str) -> Activities:
    """Segment one prepared series. Rows without any value belong to no spell."""
    count = None if n_regimes == "auto" else check_count("n_regimes, unless 'auto',", n_regimes)
    time, rows = series.time(0), np.flatnonzero(~np.isnan(series.values[0]).all(axis=0))
    values, block = series.values[0][:, rows], _block(series, len(rows), window)
    with one_blas_thread():
        points = block_points(values, block)
        states = find_states(points, count)
    states = numbered(states, np.arange(len(states)))
    by_row = states[np.minimum(np.arange(len(rows)) // block, len(states) - 1)]
    turns = np.flatnonzero(np.diff(by_row)) + 1
    opens = np.union1d(np.append(0, turns), np.flatnonzero(np.diff(rows) > block) + 1)
    closes = np.append(opens[1:], len(rows))
    windows = _windows(points, states, values, time[rows], block)
    typical = windows.loc[windows.groupby("regime")["silhouette"].idxmax()]
    edges = [0, *turns, len(rows)]
    levels = [_correlation(values[:, low:high]) for low, high in pairwise(edges)]
    table = pd.DataFrame({"time": time[rows[turns]], "p_value": np.nan, "kind": "activity"})
    pairs = pd.DataFrame(columns=["time", "x", "y", "before", "after", "distance"])
    text = f"Sought spells of about {WINDOW * block:,} rows or more, to within {block:,} rows."
    notes = (*series.notes, Note("activities", text))
    changes = Boundaries(
        np.nan, table.assign(before=levels[:-1], after=levels[1:]), pairs, block, notes
    )
    return Activities(
        rows[opens],
        rows[closes - 1] + 1,
        by_row[opens],
        windows,
        typical.set_index("regime")["start"],
        changes,
        WINDOW * block,
    )


def _block(series: Panel, rows: int, window: Any) -> int:
    """A window of twice the root of the rows lets both the windows and their number grow."""
    if window is None:
        block = max(isqrt(rows) // 4, rows // _MOST_DEFAULT_BLOCKS, _SHORTEST_BLOCK)
    else:
        timed = series if str(window).isdecimal() else in_seconds(series)
        lows, highs, _ = window_rows(timed.time(0), window, None)
        block = max(round(np.median(highs - lows) / WINDOW), 1)
    if rows < 4 * WINDOW * block:
        raise InputError(
            f"Activities need at least four windows of {WINDOW * block} rows, and there are "
            f"{rows} rows. Use a longer recording or a shorter window."
        )
    if rows // block > MAX_BLOCKS:
        raise LimitError(
            f"A window of {window} gives {rows // block // WINDOW:,} windows; the limit is "
            f"{MAX_BLOCKS // WINDOW:,}. Use a longer window, or a part of the recording."
        )
    return block


def _windows(
    points: Floats, states: Array, values: Floats, time: pd.Index, block: int
) -> pd.DataFrame:
    """Each window's commonest state, and how much nearer it is to that centre than to the next."""
    count, size = len(points) // WINDOW, WINDOW * block
    members = np.eye(states.max() + 1)[states]
    own = members[: count * WINDOW].reshape(count, WINDOW, -1).sum(axis=1).argmax(axis=1)
    means = points[: count * WINDOW].reshape(count, WINDOW, -1).mean(axis=1)
    gaps = cdist(means, members.T @ points / members.sum(axis=0)[:, None])
    near, lows = gaps[np.arange(count), own], np.arange(count) * size
    gaps[np.arange(count), own] = np.inf
    far = gaps.min(axis=1) if states.any() else near
    return pd.DataFrame(
        {
            "start": time[lows],
            "end": time[lows + size - 1],
            "regime": own,
            "silhouette": (far - near) / np.maximum(np.maximum(far, near), 1e-300),
            "correlation": [_correlation(values[:, low : low + size]) for low in lows],
        }
    )


def _correlation(values: Floats) -> float:
    return mean_correlation(values) if values.shape[1] > 2 else np.nan
