"""The step that cuts a recording at its events."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, listing
from .._types import Array
from ._collection import MIN_ROWS, C, Collection
from ._events import is_bad, row_at, spans, spoilt
from ._names import pick
from ._notes import Note
from ._rates import in_seconds, known_rates
from ._times import elapsed, show_time, to_duration
from ._windows import Cut, pieces


@dataclass(frozen=True)
class Epochs:
    """See `Panel.epochs`."""

    start: Any
    end: Any
    events: list[str] | None

    @classmethod
    def of(cls, panel: Collection, start: Any, end: Any, events: Any) -> "Epochs":
        """Resolve the events' names, and the times as seconds."""
        known = _conditions(panel)
        if not known:
            raise InputError(
                "These series have no events. Read a file with annotations, name a column of "
                "labels, or pass as_panel(X, events=table); or cut windows instead."
            )
        chosen = None if events is None else [known[i] for i in pick(events, known, "event")]
        if start is None and end is None:
            return cls(None, None, chosen)
        try:
            start, end = (_seconds(each) for each in (start or 0, end))
            if not start < end:
                raise ValueError("the end is not after the start")
        except (TypeError, ValueError) as error:
            raise InputError(
                "An epoch runs from a start to a later end, counted from its event, such as "
                f"-0.2s and 0.8s; got {start} and {end}."
            ) from error
        return cls(start, end, chosen)

    def __str__(self) -> str:
        which = "each event" if self.events is None else f"the events {listing(self.events)}"
        if self.end is None:
            return f"Cut an epoch for the length of {which}."
        return f"Cut epochs from {self.start:g} s to {self.end:g} s around {which}."

    def apply(self, panel: C) -> C:
        if self.end is not None:
            known_rates(panel := in_seconds(panel), "Cutting epochs")
        cuts, times, lost = [], [], dict[Hashable, str]()
        for position, name in enumerate(panel.names):
            onsets, lows, highs, labels = self._rows(panel, position)
            faults = {
                "it runs past the recording": (lows < 0) | (highs > panel.lengths[position]),
                "it overlaps a bad span or a join": spoilt(panel, position, lows, highs),
                f"it has under {MIN_ROWS} rows": highs - lows < MIN_ROWS,
            }
            time, rate, taken = panel.time(position), panel.rates[position], set()
            for i, onset in enumerate(onsets):
                title = f"{name}@{show_time(time[onset])}"
                title += f" {labels[i]}" * (title in taken)
                if fault := next((why for why, which in faults.items() if which[i]), None):
                    lost[title] = fault
                elif title not in taken:
                    cuts.append(Cut(title, position, lows[i], highs[i], labels[i]))
                    rows = np.arange(lows[i], highs[i]) - onset
                    times.append(elapsed(rows, rate) if rate > 0 else pd.Index(rows))
                taken.add(title)
        if not cuts:
            why = f": {next(iter(lost.values()))}" if lost else ""
            raise InputError(
                f"No event gives an epoch{why}. Give a start and an end that fit, such as "
                "--epochs 0s,1s (in Python, epochs('0s', '1s'))."
            )
        cut = {one.source for one in cuts}
        lost |= {name: "it has no epoch" for i, name in enumerate(panel.names) if i not in cut}
        notes = [Note("epochs", f"{str(self)[:-1]}: {len(cuts):,} in all.")]
        for why in dict.fromkeys(lost.values()):
            names = [name for name in lost if lost[name] == why]
            notes.append(Note("left_out", f"Left out {listing(names, 4)}: {why}.", names))
        epochs = replace(pieces(panel, cuts), times=times, left_out={**panel.left_out, **lost})
        return epochs.noting(*notes)

    def replay(self, panel: C) -> C:
        if _conditions(panel):
            return panel.after(self)
        return panel.noting(
            Note("not_replayed", "The new series have no events, so each is an epoch.")
        )

    def _rows(self, panel: Collection, position: int) -> tuple[Array, Array, Array, Array]:
        """Each wanted event's row, its epoch's first row and the one after its last, its label."""
        onsets, highs, labels = spans(panel, position)
        if (events := panel.events_of(position)) is None:
            return onsets, onsets, highs, labels
        texts = [str(label) for label in labels]
        wanted = ~is_bad(labels) if self.events is None else np.isin(texts, self.events)
        # An event outside a selected period would otherwise be moved to its edge.
        wanted &= onsets < panel.lengths[position]
        lows = onsets
        if self.end is not None:
            rate = panel.rates[position]
            wanted &= row_at(panel, position, events["start"] + pd.Timedelta(round(1e9 / rate))) > 0
            lows, highs = (onsets + round(each * rate) for each in (self.start, self.end))
        return onsets[wanted], lows[wanted], highs[wanted], labels[wanted]


def _conditions(panel: Collection) -> list[str]:
    labels = [] if panel.events is None else panel.events["label"].unique()
    return sorted(
        {str(label) for label, bad in zip(labels, is_bad(labels), strict=True) if not bad}
    )


def _seconds(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return to_duration(value) / pd.Timedelta("1s")
