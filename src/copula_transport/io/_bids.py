"""What a BIDS folder says beside each recording: its events, and its channels' types."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..data._events import given_events
from ..data._mne import BRAIN
from ._part import Part


def with_sidecars(part: Part, path: Path) -> Part:
    """The recording at ``path``, with its ``_events.tsv`` and ``_channels.tsv`` if it has them."""
    if (channels := _sidecar(path, "channels")) is not None and "name" in channels:
        kinds = channels.reindex(columns=["type", "status"]).map(str)
        brain = kinds["type"].str.lower().str.endswith(BRAIN)
        unwanted = (kinds["status"] == "bad") | (~brain & brain.any())
        bad = [name for name in channels["name"][unwanted] if name in part.panel.channels]
        part = replace(part, bad=[*dict.fromkeys([*part.bad, *bad])])
    events = _sidecar(path, "events")
    if events is None or "onset" not in events or events.empty or len(part.panel) > 1:
        return part
    events = events.dropna(axis=1, how="all")
    if not {"trial_type", "value"} & {*events}:
        events["label"] = "event"
    # The table is the record of the events, so it replaces the file's own markers.
    return replace(part, panel=given_events(part.panel, events))


def _sidecar(path: Path, kind: str) -> pd.DataFrame | None:
    table = path.with_name(f"{path.stem.rpartition('_')[0]}_{kind}.tsv")
    if not path.name.startswith("sub-") or not table.is_file():
        return None
    return pd.read_csv(table, sep="\t", dtype=str, na_values="n/a", encoding="utf-8-sig")
