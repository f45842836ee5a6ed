"""Events: labelled spans of a recording, some of which mark it as bad or as joined."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, listing
from .._types import Array
from ._collection import C, Collection
from ._notes import Note
from ._rates import in_seconds

# As MNE, EEGLAB and BrainVision name them.
_JOIN = re.compile(r"(bad |edge )?boundary|edge.*|new segment.*", re.IGNORECASE)
_BAD = re.compile(r"bad(?![a-z])", re.IGNORECASE)
_LABEL_COLUMNS = ("label", "trial_type", "description", "value")


def event_table(series: Any, start: Any, end: Any, label: Any) -> pd.DataFrame:
    """Events as a panel holds them."""
    table = pd.DataFrame(
        {"start": start, "end": end, "label": pd.Series(list(label), dtype=object)}
    )
    names = series if isinstance(series, list) else [series] * len(table)
    table.insert(0, "series", pd.Series(names, dtype=object))
    return table


def from_onsets(series: Any, onset: Any, duration: Any, label: Any) -> pd.DataFrame:
    """Events from their onsets and durations in seconds."""
    onset, duration = np.asarray(onset, float), np.nan_to_num(np.asarray(duration, float))
    start, end = (pd.to_timedelta(each, unit="s") for each in (onset, onset + duration))
    return event_table(series, start, end, label)


def from_row_labels(series: Hashable, time: pd.Index, labels: Any) -> pd.DataFrame:
    """An event for each run of one label. Rows without a label are in none."""
    codes, known = pd.factorize(np.asarray(labels, object))
    firsts = np.flatnonzero(np.diff(codes, prepend=-2))
    edges = time.append(time[-1:] + (time[-1] - time[-2]))[np.append(firsts, len(time))]
    table = event_table(
        series, edges[:-1], edges[1:], np.array([*known, None], object)[codes[firsts]]
    )
    return table[codes[firsts] >= 0]


def given_events(panel: C, table: Any) -> C:
    """Attach a user's table, whose columns are those of ``Panel.events`` or of a BIDS file."""
    columns = list(table.columns) if isinstance(table, pd.DataFrame) else []
    label = next((table[name] for name in _LABEL_COLUMNS if name in columns), None)
    if label is None or not ("onset" in columns or "start" in columns):
        raise InputError(
            "events must be a table with the columns 'onset' and 'duration' (in seconds) or "
            "'start' and 'end', and 'label'; and 'series', if there are several."
        )
    names = {str(name): name for name in panel.names}
    if "series" not in columns and len(panel) > 1 and not panel.shared_time:
        raise InputError("The events need a column 'series' that says whose recording each is in.")
    if "series" not in columns:
        each = [table.assign(series=name) for name in names]
        return given_events(panel, pd.concat(each, ignore_index=True))
    if unknown := sorted(set(map(str, table["series"])) - set(names)):
        raise InputError(f"The events name series {listing(unknown)}; there are {listing(names)}.")
    series = [names[str(name)] for name in table["series"]]
    if "onset" in columns:
        panel = in_seconds(panel)
        events = from_onsets(series, table["onset"], table.get("duration", 0.0), label)
    else:
        events = event_table(
            series, table["start"].array, table.get("end", table["start"]).array, label
        )
    events = events.dropna().reset_index(drop=True)
    kinds = {
        kind if kind in "Mm" else "f"
        for kind in (events["start"].dtype.kind, panel.time(0).dtype.kind)
    }
    if len(kinds) > 1:
        raise InputError(
            "The events and the series count time differently. Give the series a rate, or the "
            "events a 'start' and an 'end' like the series' own times."
        )
    return with_events(panel, events)


def with_events(panel: C, events: pd.DataFrame) -> C:
    """The panel with these events, and without the values in those that are marked bad.

    They replace its own, but for bad spans and joins.
    """
    earlier = None if panel.events is None else panel.events[is_bad(panel.events["label"])]
    panel = replace(panel, events=events if len(events) else None)
    values, masked = list(panel.values), {}
    for position, name in enumerate(panel.names):
        lows, highs, labels = spans(panel, position)
        if (bad := is_bad(labels) & (highs > lows)).any():
            values[position] = values[position].copy()
            for low, high in zip(lows[bad], highs[bad], strict=True):
                values[position][:, low:high] = np.nan
            masked[name] = int(bad.sum())
    if earlier is not None and len(earlier):
        panel = replace(panel, events=pd.concat([events, earlier], ignore_index=True))
    text = f"Took the rows of {sum(masked.values()):,} spans that are marked bad as missing."
    return replace(panel, values=values).noting(*[Note("bad_spans", text, masked)] * bool(masked))


def spans(panel: Collection, position: int) -> tuple[Array, Array, Array]:
    """Of each event of one series: its first row, the row after its last, and its label."""
    own = panel.events_of(position)
    if own is None:
        return np.empty(0, int), np.empty(0, int), np.empty(0, object)
    lows, highs = (row_at(panel, position, own[end]) for end in ("start", "end"))
    return lows, highs, own["label"].to_numpy()


def row_at(panel: Collection, position: int, moments: Any) -> Array:
    """The first row from each moment on; of a signal, the nearest row."""
    time, rate, moments = panel.time(position), panel.rates[position], pd.Index(moments)
    if rate > 0 and time.dtype.kind in "Mm":
        time, moments = time.as_unit("ns"), moments.as_unit("ns") - pd.Timedelta(round(5e8 / rate))
    return time.searchsorted(moments)


def is_bad(labels: Iterable[Any]) -> Array:
    """Which labels mark a bad span or a join, and not a condition."""
    texts = map(str, labels)
    return np.array([bool(_BAD.match(text) or _JOIN.fullmatch(text)) for text in texts], bool)


def joins(panel: Collection, position: int) -> Array:
    """The rows at which another recording was joined on."""
    lows, _, labels = spans(panel, position)
    return lows[np.array([bool(_JOIN.fullmatch(str(label))) for label in labels], bool)]


def spoilt(panel: Collection, position: int, lows: Array, highs: Array) -> Array:
    """Which of these ranges of rows overlap a bad span, or hold a join."""
    starts, ends, labels = spans(panel, position)
    starts, ends = (np.sort(each[is_bad(labels)]) for each in (starts, ends))
    return starts.searchsorted(highs) > ends.searchsorted(lows, "right")


def commonest_labels(panel: Collection, position: int, lows: Array, highs: Array) -> list[Any]:
    """For each range of rows, the label that covers more than half of it, or None."""
    starts, ends, labels = spans(panel, position)
    best, most = np.full(len(lows), None, object), (highs - lows) / 2
    for label in dict.fromkeys(labels[~is_bad(labels) & (ends > starts)]):
        own, size = labels == label, panel.lengths[position] + 1
        depth = (np.bincount(starts[own], None, size) - np.bincount(ends[own], None, size)).cumsum()
        before = np.append(0, (depth > 0).cumsum())
        covered = before[highs] - before[lows]
        best[covered > most], most = label, np.maximum(most, covered)
    return list(best)
