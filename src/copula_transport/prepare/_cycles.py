"""The step that holds a cycle fixed, such as the day of the week or the hour of the day.

Two series that share only a cycle look dependent. So each value is ranked among those at the same
point of its cycle, and takes the value of that rank in the whole series.
"""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import chdtri

from .._chunks import chunks
from .._errors import listing
from .._types import Array, Floats
from ..data._notes import Note
from ..data._panel import Panel
from ..data._ranks import own_generator, rank_codes
from ..data._unit_ranks import unit_ranks
from ._changes import DIFF, LOG, own_changes, rows_lost
from ._cycle_search import (
    FEWEST_REPEATS,
    USUAL_PERIODS,
    best_cycle,
    cycle_pvalues,
    phases,
    unexplained,
)
from ._grid import even_grid

# Levels of the tests: for a usual period in the level, and for any other finding.
_USUAL, _SEARCHED = 2e-4, 1e-5
# With few repeats a cycle is easy to miss, so the series pool their evidence. They may all share
# their noise, so however many they are, the mean of -log(p) must reach a floor.
_FEW_REPEATS, _POOLED, _LEAST_MEAN, _PRESUMED = 30, 2e-3, 2.5, 0.5
_MOST_CYCLES, _LEAST_NOISE = 3, 2e-3


def without_cycles(panel: Panel, kinds: Array) -> tuple[Panel, Array]:
    """The series with their cycles held fixed, and the changes that are then due."""
    values, kinds = list(panel.values), kinds.copy()
    found: dict[str, dict[Hashable, None]] = {}
    alike: dict[int, list[int]] = {}
    for position in range(len(panel)):
        alike.setdefault(id(panel.times and panel.times[position]), []).append(position)
    for members in alike.values():
        if not panel.times or len(time := panel.time(members[0])) < FEWEST_REPEATS * 4:
            continue
        grid = even_grid(time)
        moves = np.vstack([own_changes(values[i], kinds[i]) for i in members])
        # A quote that stands still is stale, or on holiday, whatever the day.
        still = (moves == 0) & kinds[members].reshape(-1, 1).astype(bool)
        moves[still] = np.nan
        for row, periods in _hold_fixed(moves, grid.places).items():
            member, channel = divmod(row, len(panel.channels))
            i = members[member]
            values[i] = values[i].copy()
            values[i][channel] = _summed(
                np.where(still[row], 0, moves[row]), values[i][channel], kinds[i, channel]
            )
            kinds[i, channel] = DIFF if kinds[i, channel] == LOG else kinds[i, channel]
            for period in periods:
                found.setdefault(grid.in_words(period), {})[panel.names[i]] = None
    notes = [
        Note("cycle", f"Held fixed a cycle of {words} in {listing(names, 4)}.", names)
        for words, names in found.items()
    ]
    return (replace(panel, values=values).noting(*notes) if notes else panel), kinds


def _hold_fixed(moves: Floats, places: Array) -> dict[int, list[float]]:
    """Change ``moves`` in place; return the periods of each row that had a cycle."""
    found: dict[int, list[float]] = {}
    rows = np.arange(len(moves))
    for _ in range(_MOST_CYCLES):
        searched = [_search(moves[some], places) for some in chunks(rows, 2 * len(places))]
        pvalues, frequencies = (np.hstack(each) for each in zip(*searched, strict=True))
        passed = np.where(pvalues < _levels(pvalues[0], places[-1] + 1), pvalues, np.inf)
        changed = []
        for k in np.flatnonzero(passed.min(axis=(0, 2)) < 1).tolist():
            row, of_spread = int(rows[k]), bool(passed[0, k].min() >= 1)
            kept, own = ~np.isnan(moves[row]), (int(of_spread), k)
            at, signal = places[kept], unit_ranks(rank_codes(moves[row]), of_spread=of_spread)[kept]
            period, count = _chosen(passed[own], frequencies[own], at, signal)
            parts = phases(at, period, count)
            # A series that is its cycle and nothing else has no other dependence to measure.
            if unexplained(signal, parts) > _LEAST_NOISE and period not in found.get(row, ()):
                moves[row, kept] = _within(moves[row, kept], parts)
                found[row] = [*(p for p in found.get(row, ()) if period % p), period]
                changed.append(row)
        if not len(rows := np.array(changed, int)):
            break
    return found


def _search(moves: Floats, places: Array) -> tuple[Floats, Floats]:
    """`cycle_pvalues` for the ranks and for their spreads, along a new first axis."""
    codes = rank_codes(moves)
    signals = np.vstack([unit_ranks(codes), unit_ranks(codes, of_spread=True)])
    pvalues, frequencies = cycle_pvalues(signals, places)
    return pvalues.reshape(2, len(moves), -1), frequencies.reshape(2, -1)


def _chosen(passed: Floats, line: float, places: Array, signal: Floats) -> tuple[float, int]:
    """The most significant usual period, unless a line that is no harmonic of it is more so."""
    period = USUAL_PERIODS[int(passed[:-1].argmin())]
    harmonic = abs(line * period - round(line * period)) / period < 0.5 / places[-1]
    if passed[:-1].min() < 1 and (harmonic or passed[:-1].min() <= passed[-1]):
        # A divisor may be the true period. In doubt the longer one, which holds both fixed.
        divisors = [part for part in range(2, period + 1) if period % part == 0]
        fits = [len(signal) * np.log(unexplained(signal, places % part)) for part in divisors]
        period = divisors[int(np.argmin(fits + 1.5 * np.array(divisors)))]
        return period, period
    return best_cycle(places, signal, line)


def _levels(pvalues: Floats, rows: int) -> Floats:
    """The level of each test of the ranks, given their p-values, and then of their spreads."""
    levels, n = np.full((2, 1, pvalues.shape[1]), _SEARCHED), len(pvalues)
    short = rows < _FEW_REPEATS * np.array(USUAL_PERIODS)
    pooled = -np.log(np.maximum(pvalues[:, :-1], _SEARCHED)).sum(axis=0) / n
    common = (pooled > max(chdtri(2 * n, _POOLED) / (2 * n), _LEAST_MEAN)) & (
        pooled == pooled.max()
    )
    levels[0, :, :-1] = np.where(short & common, _PRESUMED, _USUAL)
    return levels


def _within(values: Floats, parts: Array) -> Floats:
    """Values in the order that they have within each part, drawn from those of all parts.

    Ranks alone would give every part the same mean exactly, and tests would count on more
    freedom than is left. So a part's ranks are those of a sample, which the series seeds.
    """
    generator = own_generator(values)
    order = np.lexsort((generator.random(len(values)), values, parts))
    drawn, result = generator.permutation(values), np.empty(len(values))
    result[order] = drawn[np.lexsort((drawn, parts))]
    groups = pd.Series(values).groupby(parts)
    return np.where(groups.transform("min") < groups.transform("max"), result, np.nan)


def _summed(moves: Floats, levels: Floats, kind: int) -> Floats:
    """Levels that have these changes, and the gaps of the earlier ones."""
    lost = int(rows_lost(np.array([kind])))
    for _ in range(lost):
        moves = np.nancumsum(moves)
    return np.where(np.isnan(levels), np.nan, moves)
