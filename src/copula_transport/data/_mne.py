"""MNE's recordings and epochs as panels, with their annotations and subjects."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, listing
from ._events import from_onsets, with_events
from ._notes import Note
from ._panel import Panel

BRAIN = ("eeg", "mag", "grad", "seeg", "ecog", "dbs", "csd", "hbo", "hbr")


def side_channels(item: Any) -> list[str]:
    """Beside brain signals, the channels of other types: eyes, heart, muscles and the like."""
    kinds = dict(zip(item.ch_names, item.get_channel_types(), strict=True))
    others = [name for name, kind in kinds.items() if kind not in (*BRAIN, "stim")]
    return others if set(kinds.values()) & set(BRAIN) else []


def mne_panel(item: Any, unwanted: list[str] | None = None, name: Hashable = 0) -> Panel:
    """A recording as one series, or epochs as many, without triggers and ``unwanted`` channels.

    By default those are the bad ones and the `side_channels`.
    """
    unwanted = [*item.info["bads"], *side_channels(item)] if unwanted is None else unwanted
    kinds = zip(item.ch_names, item.get_channel_types(), strict=True)
    good = [i for i, (own, kind) in enumerate(kinds) if kind != "stim" and own not in unwanted]
    if not good:
        raise InputError("Every channel is a trigger or is marked bad.")
    with import_module("mne").use_log_level("error"):
        values = np.asarray(item.get_data(picks=good), dtype=float)
        events = _events(item, name) if hasattr(item, "first_time") else None
    channels, time = [item.ch_names[i] for i in good], pd.to_timedelta(item.times, unit="s")
    skipped = [own for own in item.ch_names if own not in channels]
    text = f"Skipped bad and trigger channels, and those not of the brain: {listing(skipped, 99)}."
    notes = (Note("skipped", text),) if skipped else ()
    if values.ndim == 2:
        panel = Panel([name], channels, [values], [time], notes=notes)
        return panel if events is None else with_events(panel, events)
    if not len(values):
        causes = listing(dict.fromkeys(why for log in item.drop_log for why in log))
        raise InputError(f"All the epochs were rejected, for {causes}. Loosen MNE's rejection.")
    names = item.selection.tolist()
    conditions = {code: label for label, code in item.event_id.items()}
    labels = pd.Series([conditions[code] for code in item.events[:, 2]], index=names, dtype=object)
    rows = list(np.ascontiguousarray(values))
    return Panel(names, channels, rows, [time] * len(names), labels=labels, notes=notes)


def _events(raw: Any, name: Hashable) -> pd.DataFrame:
    """The annotations, and the steps of the trigger channel."""
    marks = raw.annotations
    events = [
        from_onsets(name, marks.onset - raw.first_time, marks.duration, marks.description.tolist())
    ]
    with suppress(ValueError):  # There is no trigger channel.
        rows, _, codes = import_module("mne").find_events(raw, shortest_event=1).T
        events.append(
            from_onsets(name, (rows - raw.first_samp) / raw.info["sfreq"], 0, map(str, codes))
        )
    return pd.concat(events, ignore_index=True)


def mne_panels(items: Mapping[Hashable, Any]) -> Panel:
    """Several recordings, or the epochs of several subjects, on the channels that all can use."""
    bad = [own for item in items.values() for own in (*item.info["bads"], *side_channels(item))]
    panels: dict[Hashable, Panel] = {}
    for key, item in items.items():
        try:
            panel = mne_panel(item, bad, key)
        except InputError as error:
            raise InputError(f"In {str(key)!r}: {error}") from error
        channels = next(iter(panels.values()), panel).channels
        if odd := set(channels) ^ set(panel.channels):
            raise InputError(
                f"Channel {listing(sorted(odd, key=str))} is in only one of {str(key)!r} and "
                f"{str(next(iter(panels)))!r}. Pick the channels that all share."
            )
        panels[key] = panel.with_channels([*map(panel.channels.index, channels)])
    every = [(key, panel, i) for key, panel in panels.items() for i in range(len(panel))]
    names = [key if p.labels is None else f"{key}/{p.names[i]}" for key, p, i in every]
    events = [panel.events for panel in panels.values() if panel.events is not None]
    joined = Panel(
        names,
        channels,
        [panel.values[i] for _, panel, i in every],
        [panel.time(i) for _, panel, i in every],
        notes=tuple(dict.fromkeys(note for panel in panels.values() for note in panel.notes)),
        events=pd.concat(events, ignore_index=True) if events else None,
    )
    if all(panel.labels is None for panel in panels.values()):
        return joined
    labels = [None if panel.labels is None else panel.labels.iloc[i] for _, panel, i in every]
    groups = pd.Series([key for key, _, _ in every], names, object)
    return replace(joined, labels=pd.Series(labels, names, object), groups=groups)
