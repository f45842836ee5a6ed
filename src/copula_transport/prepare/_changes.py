"""The step from levels to changes: prices move together in their changes, not their levels."""

from dataclasses import replace
from functools import partial

import numpy as np

from .._errors import InputError, listing
from .._types import Array, Floats
from ..data._notes import Note
from ..data._panel import Panel
from ..data._stored import derived, extremes, stacks
from ..data._times import distinct_times

# What is taken of one channel of one series. Arrays of kinds hold positions in these tuples.
KINDS = ("none", "diff", "log", "diff twice")
DESCRIPTIONS = ("the values as given", "differences", "log changes", "second differences")
NONE, DIFF, LOG, TWICE = range(4)
_ROWS_LOST = np.array([0, 1, 1, 2])


def rows_lost(kinds: Array) -> Array:
    """The first rows of each series, on which a change cannot end in every channel."""
    return _ROWS_LOST[kinds].max(axis=-1)


def changes(values: Floats, kinds: Array) -> Floats:
    """The changes of ``(..., channels, rows)`` values, each on the row where it ends."""
    if not kinds.any():
        return values
    result = np.full(values.shape, np.nan)
    for kind in np.flatnonzero(np.bincount(kinds.ravel())).tolist():
        own = ... if (kinds == kind).all() else kinds == kind
        result[own, _ROWS_LOST[kind] :] = steps(values[own], kind)
    return result


def steps(values: Floats, kind: int) -> Floats:
    """One kind of change between neighbouring rows, along the last axis.

    Equal steps must stay tied, but 1.3 - 1.2 and 2.3 - 2.2 differ in floating point, and that
    noise follows the level. So changes are rounded a little above the noise of their row.
    """
    if kind == NONE:
        return values
    if kind == LOG:
        exact, size = np.log(values[..., 1:] / values[..., :-1]), np.ones(1)
    else:
        exact = np.diff(values, _ROWS_LOST[kind])
        size = np.fmax.reduce(np.abs(values), axis=-1, keepdims=True, initial=1e-290)
    scale = 10.0 ** (13 - np.ceil(np.log10(size)))
    # A step that is small because its own level is small is not noise.
    return np.where(np.abs(exact) * scale > 1e4, np.round(exact * scale) / scale, exact)


def own_changes(series: Floats, kinds: Array) -> Floats:
    """`changes` of one series. A row with no value is a day off, which the next change spans."""
    if not kinds.any() or (open_rows := ~np.isnan(series).all(axis=0)).all():
        return changes(series, kinds)
    result = np.full(series.shape, np.nan)
    result[:, open_rows] = changes(series[:, open_rows], kinds)
    return result


def with_changes(panel: Panel, kinds: Array) -> Panel:
    """Each series' changes on its own calendar, without the rows before the first."""
    if not kinds.any():
        return panel
    lost = int(rows_lost(kinds).max())
    later = {id(time): time[lost:] for time in distinct_times(panel.times or [])}
    times = panel.times and [later[id(time)] for time in panel.times]
    if panel.is_windows:
        each = (partial(_later_changes, own, lost) for own in kinds)
        rows = np.maximum(panel.lengths - lost, 0)
        return replace(panel, values=derived(panel.values, each, kinds.shape[1], rows), times=times)
    values: dict[int, Floats] = {}
    for positions, stack in stacks(panel.values):
        moves = changes(stack, kinds[positions])[..., lost:].copy()
        for i in np.flatnonzero(np.any(np.isnan(stack).all(axis=1), axis=1)):
            moves[i] = _later_changes(kinds[positions[i]], lost, stack[i])
        values.update(zip(positions.tolist(), moves, strict=True))
    return replace(panel, values=[values[i] for i in range(len(panel))], times=times)


def _later_changes(kinds: Array, lost: int, series: Floats) -> Floats:
    return own_changes(series, kinds)[:, lost:]


def check_logs(panel: Panel, kinds: Array) -> None:
    """Name the first value that has no logarithm, where one is to be taken."""
    if LOG in kinds and (bad := (extremes(panel.values)[0] <= 0) & (kinds == LOG)).any():
        position, channel = np.argwhere(bad)[0]
        row = int(np.argmax((values := panel.values[position][channel]) <= 0))
        raise InputError(
            f"Log changes need positive values, but {panel.where(position, channel, row)} is "
            f"{values[row]:g}. Use the transform 'diff', or mark it as missing."
        )


def commonest(kinds: Array) -> list[str]:
    """For each channel, the kind that most series took; on a draw, a change before none."""
    counts = np.array([(kinds == kind).sum(axis=0) for kind in range(len(KINDS))])
    return [KINDS[::-1][kind] for kind in counts[::-1].argmax(axis=0)]


def describe(panel: Panel, kinds: Array, reason: str) -> list[Note]:
    """A note for each kind of change that was taken, which names its series or channels."""
    notes = []
    for kind in sorted(set(kinds.ravel().tolist()) - {NONE}, reverse=True):
        own = kinds == kind
        series = [panel.names[i] for i in np.flatnonzero(own.any(axis=1))]
        channels = [panel.channels[c] for c in np.flatnonzero(own.any(axis=0))]
        parts = [f" of channel {listing(channels, 4)}"] * (len(channels) < len(panel.channels))
        parts += [f" of {listing(series, 4)}"] * (not own[:, own.any(axis=0)].all())
        text = f"Took {DESCRIPTIONS[kind]}{''.join(parts)}{reason}."
        notes.append(Note("changes", text, () if own.all() else series))
    return notes


def with_even_changes(panel: Panel, kinds: Array) -> Panel:
    """`with_changes`, less those that span more dates of the collection than is usual for them."""
    moves = with_changes(panel, kinds)
    if not kinds.any():
        return moves
    moves = replace(moves, values=list(moves.values))  # They are changed in place.
    (dates, where), count = panel.calendar(), 0
    for series, own, changed, at in zip(panel.values, moves.values, kinds, where, strict=True):
        rows = np.flatnonzero(~np.isnan(series).all(axis=0))
        spans, lost = np.diff(np.arange(len(dates))[at][rows]), series.shape[1] - own.shape[1]
        if len(spans):
            long = rows[1:][spans > np.median(spans)] - lost
            own[np.ix_(changed != NONE, long[long >= 0])] = np.nan
            count += len(long)
    text = (
        f"Left out {count:,} changes that span a day off, since they hold more than a day's news."
    )
    return moves.noting(Note("days_off", text)) if count else moves
