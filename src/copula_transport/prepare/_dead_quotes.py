"""The step that takes a quote for missing while it stands still for longer than chance allows."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace

import numpy as np
from scipy.special import kolmogorov

from .._errors import listing
from .._types import Array, Floats
from ..data._notes import Note
from ..data._panel import Panel
from ..data._stored import held_like, stacks, views_of

_SHORTEST_RUN, _CHANCE = 10, 1e-5
# Rounding makes no change about as common as one tick. Stale quotes make it far more so.
_STALE_RATIO, _LEAST_STALE = 4, 0.02
_STEADY_LEVEL = 0.01


def run_lengths(values: Floats) -> Array:
    """The lengths of the runs of one value."""
    return np.diff(np.flatnonzero(np.r_[True, values[1:] != values[:-1], True]))


def dead_runs(values: Floats, lengths: Array) -> Array:
    """Which runs of a vector are longer than chance allows, given its `run_lengths`.

    A row repeats the last as often as its value occurs elsewhere, as with rare events, or as often
    as most runs suggest, as with a rate that is seldom set.
    """
    dead = (lengths >= _SHORTEST_RUN) & (len(lengths) > 1)
    if dead.any():
        kinds, counts = np.unique(values, return_counts=True)
        own = counts[kinds.searchsorted(values[np.cumsum(lengths)[dead] - 1])]
        elsewhere = (own - lengths[dead] + 1) / (len(values) - lengths[dead] + 2)
        median, longer = np.median(lengths), ((lengths > 1).sum() + 1) / (len(lengths) + 2)
        repeat = np.maximum(elsewhere, max(longer, 0.5 ** (1 / median) * (median > 1)))
        dead[dead] = len(lengths) * repeat ** (lengths[dead] - 1.0) < _CHANCE
    return dead


def without_dead_quotes(panel: Panel, judged: Array) -> Panel:
    """Blank all but the first row of each dead run, in the ``(series, channels)`` judged."""
    values, suspect = list(views_of(panel.values)), judged.copy()
    counts: dict[Hashable, int] = {}
    for positions, stack in stacks(panel.values if judged.any() else []):
        # No run can be long enough unless it holds two rows that are half as far apart.
        suspect[positions] &= ~(np.abs(np.diff(stack[..., :: _SHORTEST_RUN // 2])) > 0).all(axis=2)
    for position in np.flatnonzero(suspect.any(axis=1)).tolist():
        series = panel.values[position]
        for channel in np.flatnonzero(suspect[position]):
            rows = np.flatnonzero(~np.isnan(series[channel]))
            lengths = run_lengths(series[channel, rows])
            if (dead := dead_runs(series[channel, rows], lengths)).any():
                blank = np.repeat(dead, lengths)
                blank[np.cumsum(lengths) - lengths] = False
                values[position] = series = series.copy()
                series[channel, rows[blank]] = np.nan
                name = panel.names[position] if len(panel) > 1 else panel.channels[channel]
                counts[name] = counts.get(name, 0) + int(blank.sum())
    if not counts:
        return panel
    text = (
        f"Took {sum(counts.values()):,} values as missing, where a quote stood still for longer "
        f"than chance allows: {listing(counts, 5)}."
    )
    panel = replace(panel, values=held_like(values, panel.values))
    return panel.noting(Note("dead_quotes", text, counts))


def stale_rows(moves: Floats) -> Array:
    """The rows of a vector of changes on which the quote was not updated, if there are many.

    They are the zeros, where there are moves of both signs and rounding does not explain them.
    """
    zeros, others = moves == 0, moves[np.abs(moves) > 0]
    if zeros.mean() < _LEAST_STALE or not (len(others) and others.min() < 0 < others.max()):
        return np.zeros(len(moves), bool)
    # A tick is the size of the few smallest moves near the zeros, since it may change over time.
    # In log changes one tick has many sizes.
    near = np.abs(moves[(np.convolve(zeros, np.ones(5))[2:-2] > 0) & (np.abs(moves) > 0)])
    tick = np.quantile(near, 0.01) if len(near) else 0
    ticks = np.count_nonzero(np.abs(others) <= 1.5 * tick) / 2
    return zeros & (zeros.sum() > _STALE_RATIO * ticks)


def fresh_moves(moves: Panel) -> Panel:
    """One series without its stale changes, nor those that then catch up, if their share varies."""
    stale = np.array([stale_rows(channel) for channel in moves.values[0]])
    if not any(_varies(channel) for channel in stale if channel.any()):
        return moves
    names = [moves.channels[channel] for channel in np.flatnonzero(stale.any(axis=1))]
    text = (
        f"Left out {stale.sum():,} stale quotes, and the move after each, since a change in their "
        f"share would pass for one of dependence: {listing(names, 5)}."
    )
    stale[:, 1:] |= stale[:, :-1].copy()
    values = [np.where(stale, np.nan, moves.values[0])]
    return replace(moves, values=values).noting(Note("stale_quotes", text, names))


def _varies(marked: Array) -> bool:
    """Whether the share of marked rows changes over time, by a CUSUM test."""
    excess = np.abs(np.cumsum(marked - marked.mean())).max()
    return bool(kolmogorov(excess / np.sqrt(len(marked) * marked.var())) < _STEADY_LEVEL)


def without_filled_rows(panel: Panel, kinds: Array) -> Panel:
    """Take a level that repeats the last for a day off, unless rounding explains such rows.

    A quote that stands still on most rows is one that is seldom set, and stays.
    """
    values, counts = list(panel.values), Counter[Hashable]()
    for position, channel in np.argwhere(kinds).tolist():
        rows = np.flatnonzero(~np.isnan(values[position][channel]))
        sizes = np.abs(np.diff(values[position][channel, rows]))
        if 0 < (still := sizes == 0).sum() < len(sizes) / 2:
            ticks = np.count_nonzero(sizes[~still] <= 1.5 * sizes[~still].min()) / 2
            if still.sum() > _STALE_RATIO * ticks:
                values[position] = values[position].copy()
                values[position][channel, rows[1:][still]] = np.nan
                counts[panel.names[position]] += int(still.sum())
    text = f"Took {counts.total():,} repeated quotes for days off: {listing(counts, 4)}."
    return replace(panel, values=values).noting(Note("filled", text, counts)) if counts else panel
