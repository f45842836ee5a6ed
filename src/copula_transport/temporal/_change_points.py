"""Dates at which the dependence between the channels of one series changes."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import pairwise
from math import isqrt
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, LimitError, check_count, listing
from .._types import Array, Seed
from ..data._notes import Note
from ..data._panel import Panel
from ..data._times import show_time
from ..prepare._dead_quotes import fresh_moves
from ..prepare._prepare import prepare_timeline
from ._change_scan import MARGIN, scan, well_covered
from ._change_sites import changed_pairs, locate
from ._local_copulas import LocalCopulas, every_pair, memory

MIN_BLOCKS, MAX_BLOCKS = 6, 2_000
MAX_COPULAS = 10_000_000
_SHORTEST_BLOCK, _USUAL_BLOCK = 10, 20
_MOST_DEFAULT_BLOCKS = 400
_NOTABLE_TIES = 0.1
# Enough to hold more than a whole cycle. Otherwise a block's copula follows its phase, which can
# drift slowly from block to block and pass for a change.
_MEMORIES_PER_BLOCK = 8


@dataclass(frozen=True, eq=False, repr=False)
class ChangePoints:
    """The result of `change_points`.

    Attributes
    ----------
    p_value : float
        Of the hypothesis that the dependence never changes.
    table : DataFrame
        A row per change, in time order: ``time`` (the first row after it), ``p_value``,
        ``kind`` ("strength" or "shape"), and the mean rank correlation ``before`` and ``after``.
    pairs : DataFrame
        The pairs ``x``, ``y`` that changed most at each ``time``: their rank correlations
        ``before`` and ``after``, and the EMD between their copulas as ``distance``.
    block : int
        The rows that were ranked together.
    notes : tuple of Note
        What was done to the data.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> steady = ct.change_points(np.random.default_rng(0).normal(size=(2, 1000)))
    >>> steady.times, steady.block
    ([], 31)
    """

    p_value: float
    table: pd.DataFrame
    pairs: pd.DataFrame
    block: int
    notes: tuple[Note, ...]

    @property
    def times(self) -> list[Any]:
        """The time, or the row number, of the first row after each change."""
        return list(self.table["time"])

    def summary(self) -> str:
        """The changes in words, one to a line."""
        if self.table.empty:
            return f"No change in dependence was found (p = {self.p_value:.3g})."
        count = len(self.table)
        lines = [f"{count} change{'s' * (count > 1)} in dependence (p = {self.p_value:.3g}):"]
        for change in self.table.itertuples():
            pair = next(self.pairs[self.pairs["time"] == change.time].itertuples())
            lines.append(
                f"  {show_time(change.time)}  p = {change.p_value:.3f}  {change.kind:8}  "
                f"correlation {change.before:.2f} -> {change.after:.2f}; most in {pair.x} with "
                f"{pair.y} ({pair.before:.2f} -> {pair.after:.2f})"
            )
        return "\n".join(lines)

    def __repr__(self) -> str:
        return "\n".join([self.summary(), *self.notes])


def change_points(
    X: Any,
    *,
    given: Any = None,
    alpha: float = 0.05,
    block: int | None = None,
    top: int = 3,
    transform: str | None = "auto",
    n_resamples: int = 999,
    rng: Seed = 0,
) -> ChangePoints:
    """Find when the copulas of the pairs of channels change, and test that they do.

    Rows are ranked within short blocks, so a change of level or scale alone is not one of
    dependence. The blocks' embedded copulas are scanned with CUSUM statistics, against the
    same blocks in random orders, and each side of a significant change is searched in turn.

    Parameters
    ----------
    X : one series, or series that share a time axis
        An array of shape ``(d, T)``, a DataFrame with time in rows, or a `Panel`. A lone
        channel is paired with its own previous row.
    alpha : float
        The chance of reporting any change in a series that has none.
    block : int, optional
        Rows per block: by default the square root of the rows, and more for persistent series.
        Changes less than two blocks apart are not told apart.
    top : int
        The pairs to name for each change.
    given : "market", names or data, optional
        What to hold fixed first, as in `pair_table`.
    transform : {"auto", "none", "diff", "log"}
        See `take_changes`. It is decided once, for the whole series.
    n_resamples : int
        Random orders per test. No p-value is below ``1 / (n_resamples + 1)``.
    rng : int or numpy.random.Generator

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 1000))
    >>> found = ct.change_points([x, noise + 2 * x * (np.arange(1000) >= 600)])
    >>> [round(time, -2) for time in found.times], found.p_value
    ([600], 0.001)
    """
    series = prepare_timeline(X, transform, given)
    return find_changes(fresh_moves(series.moves), alpha, block, top, n_resamples, rng)


def find_changes(
    series: Panel,
    alpha: float,
    block: int | None,
    top: int = 3,
    n_resamples: int = 999,
    rng: Seed = 0,
) -> ChangePoints:
    """`change_points` of the prepared moves of one series."""
    check_count("top", top)
    least = 1 / (check_count("n_resamples", n_resamples) + 1)
    if not isinstance(alpha, Real) or not least <= alpha < 1:
        raise InputError(
            f"alpha must be below 1 and, with {n_resamples} resamples, at least {least:.3g}; "
            f"got {alpha!r}."
        )
    local, names, time = _blocks(series, block)
    starts = np.linspace(0, len(time) - local.length, len(time) // local.length).astype(int)
    scores = local.scores(starts)
    notes = [
        Note("blocks", f"Searched for changes in {len(starts)} blocks of {local.length} rows.")
    ]
    tested = local.pairs[well_covered(scores)]
    if np.isfinite(scores[..., 0]).sum(axis=0).max() < MIN_BLOCKS:
        raise InputError(
            f"No two channels vary together in {MIN_BLOCKS} blocks of {local.length} rows. "
            "Choose channels that cover the same period, or resample them to common times."
        )
    if partial := [name for channel, name in enumerate(names) if channel not in tested]:
        text = (
            f"Missing or constant for long, so searched only within the periods between changes "
            f"that they cover: {listing(partial)}."
        )
        notes.append(Note("missing", text, partial))
    p_value, found = _segment(scores, alpha, n_resamples, np.random.default_rng(rng))
    edges, changes, pairs = [0, *sorted(found), len(starts)], [], []
    for before, after in pairwise(slice(*ends) for ends in pairwise(edges)):
        if not (described := changed_pairs(local, starts, scores, before, after, top)):
            continue
        when, (overall, most) = time[locate(local, starts, scores, before, after)], described
        ties = [local.tie_share(starts[run]) for run in (before, after)]
        if abs(ties[1] - ties[0]) > _NOTABLE_TIES:
            text = (
                f"At {show_time(when)} the share of tied values goes from {ties[0]:.0%} to "
                f"{ties[1]:.0%}, so rounding or stale quotes may account for part of that change."
            )
            notes.append(Note("ties", text))
        changes.append((when, found[after.start], *overall))
        pairs += [(when, names[x], names[y], *rest) for x, y, *rest in most]
    return ChangePoints(
        p_value,
        pd.DataFrame(changes, columns=["time", "p_value", "kind", "before", "after"]),
        pd.DataFrame(pairs, columns=["time", "x", "y", "before", "after", "distance"]),
        local.length,
        (*series.notes, *notes),
    )


def _blocks(series: Panel, block: int | None) -> tuple[LocalCopulas, list[Hashable], pd.Index]:
    """The rows that hold a value, ready to be cut in blocks; their channels; their times."""
    values, names, time = series.values[0], series.channels, series.time(0)
    names = names if len(names) > 1 else [names[0], "its previous row"]
    present = ~np.isnan(values).all(axis=0)
    values, time = values[:, present], time[present]
    rows, n_pairs = len(time), len(names) * (len(names) - 1) // 2
    if block is None:
        block = max(_USUAL_BLOCK, isqrt(rows), rows // _MOST_DEFAULT_BLOCKS)
        remembered = _MEMORIES_PER_BLOCK * memory(values, _MEMORIES_PER_BLOCK * block)
        block = max(block, min(remembered, rows // (2 * MIN_BLOCKS)))
        block = max(min(block, rows // MIN_BLOCKS), _SHORTEST_BLOCK)
    n_blocks = rows // check_count("block", block, _SHORTEST_BLOCK)
    if n_blocks < MIN_BLOCKS:
        remedy = "a shorter block" if block > _SHORTEST_BLOCK else "a longer period"
        raise InputError(
            f"A search for changes needs {MIN_BLOCKS} blocks of {block} rows, and there are "
            f"{rows} rows. Use {remedy}."
        )
    if n_blocks > MAX_BLOCKS or n_blocks * n_pairs > MAX_COPULAS:
        raise LimitError(
            f"{n_blocks:,} blocks of {n_pairs:,} pairs make {n_blocks * n_pairs:,} copulas; the "
            f"limits are {MAX_BLOCKS:,} blocks and {MAX_COPULAS:,} copulas. Use a longer block, "
            "or fewer channels."
        )
    return every_pair(values, block), names, time


def _segment(
    scores: Array, alpha: float, n_resamples: int, rng: np.random.Generator
) -> tuple[float, dict[int, float]]:
    """Binary segmentation: the first p-value, and that of each block that follows a change.

    A stretch gets the share of ``alpha`` that it has of the blocks, so the quiet stretches
    between true changes together raise a false alarm no more often than one quiet series.
    """
    n, found, first = len(scores), {}, None
    pending = [(0, n, 0.0)]
    while pending:
        low, high, inherited = pending.pop()
        p_value, cut = scan(scores[low:high], n_resamples, rng)
        first = first or p_value
        p_value = max(p_value * n / (high - low), inherited)
        if cut and p_value <= alpha:
            found[low + cut] = p_value
            sides = [(low, low + cut), (low + cut, high)]
            pending += [(*side, p_value) for side in sides if side[1] - side[0] >= 2 * MARGIN]
    return first or 1.0, found
