"""Windows and channels of a signal that hold something else: leaving them out, or saying so."""

from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
import pandas as pd

from .._errors import InputError, listing
from .._types import Array, Floats
from ._collection import C, Collection
from ._notes import Note
from ._sensors import not_brain
from ._stored import extremes

# Hampel's rule on the log of the range: so many robust standard deviations above the median,
_DEVIATIONS = 5
# and so many times the usual range, which a change of state such as closed eyes does not reach.
_RATIO = 4
_FEWEST = 8


@dataclass(frozen=True)
class Rejection:
    """See `Panel.reject`."""

    limit: float | str

    def __post_init__(self) -> None:
        number = isinstance(self.limit, Real) and not isinstance(self.limit, bool)
        if self.limit != "auto" and not (number and float(self.limit) > 0):
            raise InputError(
                "reject takes 'auto', or the greatest range of a channel in the data's own units, "
                f"such as 150e-6 for volts; got {self.limit!r}."
            )

    def __str__(self) -> str:
        limit = "far beyond its usual one" if self.limit == "auto" else f"over {self.limit:g}"
        return f"Rejected the series in which a channel's range is {limit}."

    def apply(self, panel: C) -> C:
        if self.limit == "auto" and len(panel) < _FEWEST:
            raise InputError(
                f"Rejection compares at least {_FEWEST} windows or epochs, and there are "
                f"{len(panel)} series. Cut windows first."
            )
        ranges = _ranges(panel)
        over = _unusual(panel, ranges) if self.limit == "auto" else ranges > float(self.limit)
        if over.any(axis=1).all():
            raise InputError(
                f"Every series would be rejected: the least range of any is "
                f"{np.nanmax(ranges, axis=1).min():.3g}, in the data's units. Raise the limit, "
                f"or leave out channel {str(panel.channels[over.sum(axis=0).argmax()])!r}."
            )
        reasons = {}
        for position in np.flatnonzero(over.any(axis=1)):
            worst = np.where(over[position], ranges[position], 0).argmax()
            said = f"channel {str(panel.channels[worst])!r} spans {ranges[position, worst]:.3g}"
            reasons[panel.names[position]] = f"it holds an artefact: {said}"
        text = f"Rejected {len(reasons):,} of {len(panel):,} series as artefacts"
        note = Note("rejected", f"{text}: {listing(reasons)}." if reasons else f"{text}.", reasons)
        notes = (*(each for each in panel.notes if each.code != "artefacts"), note)
        kept = panel.take(np.flatnonzero(~over.any(axis=1)))
        return replace(kept, notes=notes, left_out={**panel.left_out, **reasons})

    def replay(self, panel: C) -> C:
        """Only pieces of a recording are dropped: whole series each expect an answer."""
        return panel.after(self) if panel.origins is not None and len(panel) >= _FEWEST else panel


def flagged(panel: C) -> C:
    """Signals, with notes on likely artefacts and on eye or heart channels among EEG."""
    if np.isnan(panel.rates).any():
        return panel
    said = {note.code for note in panel.notes}
    if "not_brain" not in said and (others := not_brain(panel.channels)):
        text = f"Channel {listing(others)} is no EEG, by its name; --channels can leave it out."
        panel = panel.noting(Note("not_brain", text))
    if len(panel) < _FEWEST or said & {"artefacts", "rejected"}:
        return panel
    names = [panel.names[i] for i in np.flatnonzero(_unusual(panel, _ranges(panel)).any(axis=1))]
    text = (
        f"{len(names):,} of {len(panel):,} series swing far more than the others, and may hold "
        f"artefacts: {listing(names)}. --reject auto (in Python, panel.reject()) leaves them out."
    )
    return panel.noting(Note("artefacts", text, names)) if names else panel


def _ranges(panel: Collection) -> Floats:
    """Peak to peak, by series and channel."""
    low, high = extremes(panel.values)
    return high - low


def _unusual(panel: Collection, ranges: Floats) -> Array:
    """Against each channel's usual range: in the series' own group, if that is large enough."""
    logs = pd.DataFrame(np.log(np.where(ranges > 0, ranges, np.nan)))
    groups = np.zeros(len(panel)) if panel.groups is None else pd.factorize(panel.groups)[0]
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    codes = np.where(sizes[codes] < _FEWEST, -1, codes)
    excess = logs - logs.groupby(codes).transform("median")
    spread = 1.4826 * excess.abs().groupby(codes).transform("median")
    return (excess > np.maximum(_DEVIATIONS * spread, np.log(_RATIO))).to_numpy()
