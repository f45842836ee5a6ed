"""BrainVision, FIF and EEGLAB recordings and epochs, through MNE."""

from dataclasses import replace
from pathlib import Path

from ..._errors import require
from ...data._convert import checked
from ...data._mne import mne_panel, side_channels
from ...data._schema import Schema
from .._part import Part


def read_with_mne(path: Path, schema: Schema) -> Part:
    """Read the signals in SI units, timed from the start of the recording or from each event."""
    mne = require("mne", f"Reading {path.suffix} files")
    with mne.use_log_level("error"):
        if path.stem.endswith(("-epo", "_epo")):
            data = mne.read_epochs(path)
        else:
            try:
                data = mne.io.read_raw(path)
            except TypeError:  # how MNE says that an EEGLAB file holds several trials
                data = mne.io.read_epochs_eeglab(path)
        # Channels that are bad here are left out of every file, once all are read.
        bad, panel = [*data.info["bads"], *side_channels(data)], checked(mne_panel(data, [], ""))
    if panel.labels is None:
        return Part(panel, schema, bad=bad)
    labels = panel.labels.rename(str)
    return Part(replace(panel, names=list(labels.index), labels=labels), schema, bad=bad)
