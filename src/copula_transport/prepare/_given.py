"""The step that holds factors fixed: each series is joined with them, and keeps its residual."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._types import Array, Floats
from ..data._panel import Panel
from ._changes import DIFF, NONE, changes
from ._residuals import latent_scores, residuals


class Factors(NamedTuple):
    """Series to hold fixed, and the change that each takes. One channel serves all channels."""

    panel: Panel
    kinds: Array


def without_factors(panel: Panel, kinds: Array, factors: Factors) -> Panel:
    """What remains of the changes of each series, on the dates that it shares with the factors."""
    dates, table = factors.panel.joined()
    values = [np.full(one.shape, np.nan) for one in panel.values]
    alike: dict[tuple[bytes, int, int], list[tuple[int, Array]]] = {}
    places: dict[int, Array] = {}
    for position, series in enumerate(panel.values):
        time = panel.time(position)
        if panel.times is None or id(time) not in places:
            places[id(time)] = dates.get_indexer(time)
        at, present = places[id(time)], ~np.isnan(series).all(axis=0)
        for channel, kind in enumerate(kinds[position].tolist()):
            known = ~np.isnan(table[:, channel % table.shape[1], at]).any(axis=0)
            rows = np.flatnonzero(present & (at >= 0) & known)
            key = at[rows].tobytes(), channel, kind and DIFF
            alike.setdefault(key, []).append((position, rows))
    for (shared, channel, kind), members in alike.items():
        if not len(at := np.frombuffer(shared, np.intp)):
            continue
        own = channel % table.shape[1]
        levels = np.array([panel.values[position][channel, rows] for position, rows in members])
        moves = changes(levels, kinds[[position for position, _ in members], channel])
        covariates = _covariates(table[:, own, at], factors.kinds[:, own], kind, at)
        moves[:, np.isnan(covariates).any(axis=0)] = np.nan
        found = residuals(latent_scores(moves), covariates)
        for (position, rows), residual in zip(members, found, strict=True):
            values[position][channel, rows] = residual
    return replace(panel, values=values)


def _covariates(levels: Floats, kinds: Array, series_kind: int, places: Array) -> Floats:
    """Each factor as it is best taken and, if that differs, as the series were taken."""
    own = changes(levels, kinds)
    if series_kind == NONE:
        return np.vstack([own, levels[kinds != NONE]])
    # A return says nothing of the date before it, which a change over a day off takes in.
    own[np.ix_(kinds == NONE, np.diff(places, prepend=places[0]) > 1)] = np.nan
    return np.vstack([own, np.diff(levels[kinds == NONE], prepend=np.nan)])
