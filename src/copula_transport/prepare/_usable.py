"""Which series carry enough signal to rank."""

from collections.abc import Container, Hashable
from dataclasses import replace

import numpy as np

from .._errors import InputError, listing
from ..data._collection import MIN_ROWS, check_cells
from ..data._notes import Note
from ..data._panel import Panel
from ..data._stored import stacks

_CONSTANT = "is constant, so it has no ranks"


def faults(panel: Panel, stuck_allowed: bool = False) -> dict[int, dict[int, str]]:
    """For each series with an empty, too short or constant channel: channel to fault.

    With ``stuck_allowed``, a constant channel is no fault in a series where another one moves.
    """
    found: dict[int, dict[int, str]] = {}
    # Most series are cleared by their first few rows.
    cleared = panel.lengths >= MIN_ROWS
    for positions, heads in stacks(panel.values, MIN_ROWS):
        cleared[positions] &= (heads[..., 1:] != heads[..., :1]).any(axis=2).all(axis=1)
        cleared[positions] &= ~np.isnan(heads).any(axis=(1, 2))
    for position in np.flatnonzero(~cleared).tolist():
        series = panel.values[position]
        counts = series.shape[1] - np.isnan(series).sum(axis=1)
        low, high = (end.reduce(series, axis=1, initial=np.nan) for end in (np.fmin, np.fmax))
        for channel in np.flatnonzero((counts < MIN_ROWS) | (low == high)).tolist():
            fault = _CONSTANT if counts[channel] else "is empty"
            if 0 < counts[channel] < MIN_ROWS:
                fault = f"has only {counts[channel]} rows, and at least {MIN_ROWS} are needed"
            found.setdefault(position, {})[channel] = fault
    if stuck_allowed:
        for position, bad in found.items():
            if len(bad) < len(panel.channels):
                found[position] = {c: fault for c, fault in bad.items() if fault != _CONSTANT}
    return {position: bad for position, bad in found.items() if bad}


def stuck_note(panel: Panel) -> Note:
    """A note on the series in which some channels are constant."""
    found = faults(panel)
    names = [panel.names[position] for position in found]
    channels = [panel.channels[channel] for channel in sorted(set().union(*found.values()))]
    text = (
        f"A channel is constant in {len(names):,} series ({listing(names)}): {listing(channels)}. "
        "There it counts as independent of everything."
    )
    return Note("constant", text, names)


def check_usable(panel: Panel, stuck_allowed: bool = False) -> Panel:
    """Return the panel, or name its first of the `faults`."""
    found = faults(panel, stuck_allowed)
    if not found:
        return panel
    position = next(iter(found))
    channel, fault = next(iter(found[position].items()))
    others = f" In all, {len(found):,} series have such a fault." if len(found) > 1 else ""
    remedy = "that series or that channel" if len(panel.channels) > 1 else "that series"
    raise InputError(f"The {panel.where(position, channel)} {fault}. Leave out {remedy}.{others}")


def leave_out_unusable(panel: Panel, least: int = 1, stuck_allowed: bool = False) -> Panel:
    """Leave out what `check_usable` would refuse, and record it in the panel.

    A channel that is faulty in most series is left out of all of them; otherwise the series
    goes. If fewer than ``least`` series would remain, the first fault is raised.
    """
    found = faults(panel)
    if not found:
        return panel
    n_channels = len(panel.channels)
    partly = [bad for bad in found.values() if len(bad) < n_channels]
    n_alive = len(panel) - (len(found) - len(partly))
    counts = np.bincount([channel for bad in partly for channel in bad], minlength=n_channels)
    kept = np.flatnonzero(2 * counts <= n_alive)
    reasons = fault_reasons(panel, faults(panel, True) if stuck_allowed else found, kept)
    if not len(kept) or len(panel) - len(reasons) < least:
        check_usable(panel)
    notes = [
        Note(
            "left_out",
            f"Left out channel {str(panel.channels[channel])!r}: it is empty or constant "
            f"in {counts[channel]} of {n_alive} series.",
        )
        for channel in np.flatnonzero(2 * counts > n_alive)
    ]
    usable = without_series(panel, reasons)
    return usable.with_channels(kept).noting(*notes) if notes else usable


def fault_reasons(
    panel: Panel, found: dict[int, dict[int, str]], channels: Container[int]
) -> dict[Hashable, str]:
    """By the name of each series, its first fault among these channels."""
    reasons = {}
    for position, bad in found.items():
        channel = next((channel for channel in bad if channel in channels), None)
        if channel is not None:
            subject = f"channel {str(panel.channels[channel])!r}" if panel.channels[1:] else "it"
            reasons[panel.names[position]] = f"{subject} {bad[channel]}"
    return reasons


def without_series(panel: Panel, reasons: dict[Hashable, str]) -> Panel:
    """The panel without the series that have a reason to go, which it records."""
    kept = panel.take([i for i, name in enumerate(panel.names) if name not in reasons])
    return replace(kept, left_out={**panel.left_out, **reasons})


def leave_out_disjoint(panel: Panel, least: int = 2) -> Panel:
    """Leave out series until every two share enough dates to be compared; record it in the panel.

    The series that misses the most others goes first, and the shorter one on a tie. If fewer than
    ``least`` would remain, nothing is left out, and the comparison will name a pair.
    """
    union, rows = panel.calendar()
    check_cells((len(panel), len(union)), "Joining the series on their times")
    present = np.zeros((len(panel), len(union)), bool)
    for slot, own_rows, series in zip(present, rows, panel.values, strict=True):
        slot[own_rows] = ~np.isnan(series).all(axis=0)
    if present.all(axis=0).sum() > MIN_ROWS:
        return panel
    calendars, kinds, sizes = np.unique(present, axis=0, return_inverse=True, return_counts=True)
    shared = calendars.astype(np.float32) @ calendars.T.astype(np.float32)
    # One row more than the least, since changes lose one.
    apart, kinds = shared <= MIN_ROWS, kinds.ravel()
    misses = apart @ sizes
    reasons = {}
    while misses.max() > 0:
        worst = np.lexsort((shared.diagonal(), -misses))[0]
        for position in np.flatnonzero(kinds == worst):
            reasons[panel.names[position]] = f"it shares too few dates with {misses[worst]} series"
        misses -= apart[worst] * sizes[worst]
        misses[worst] = -1
    return panel if len(panel) - len(reasons) < least else without_series(panel, reasons)


def seldom_moving(moves: Panel, least: int) -> dict[Hashable, str]:
    """By name, the series with a channel that leaves its commonest value too seldom."""
    reasons: dict[Hashable, str] = {}
    for name, series in zip(moves.names, moves.values, strict=True):
        ordered = np.sort(series)
        rows = (~np.isnan(ordered)).sum(axis=1)
        middle = ordered[np.arange(len(series)), rows // 2 - (rows > 0), None]
        counts = (np.abs(series - middle) > 0).sum(axis=1)
        if (seldom := counts < np.minimum(least, rows / 4)).any():
            c = int(seldom.argmax())
            subject = f"channel {str(moves.channels[c])!r}" if moves.channels[1:] else "it"
            reasons[name] = f"{subject} moves on only {counts[c]} of its {rows[c]:,} rows"
    return reasons
