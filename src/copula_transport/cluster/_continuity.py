"""From one run to the next: clusters keep their numbers, and a series moves only on evidence."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.special import stdtr

from .._errors import InputError, LimitError, listing
from .._types import Array, Floats
from ..data._notes import Note
from ._algorithms import silhouettes
from ._rows import random_blocks
from ._solution import Solution, vote
from ._space import Population, Space

# The chance that a run moves any series whose dependence has not changed.
_LEVEL = 0.01
_HALVES = 24


def continued(
    space: Population,
    solution: Solution,
    names: list[Hashable],
    previous: pd.Series,
    n_jobs: int | None,
) -> tuple[Solution, pd.DataFrame, list[Note]]:
    """The solution under the ``previous`` clusters by name; who moved, joined or left; notes."""
    if len(solution.landmarks) < len(names):
        raise LimitError(
            f"A run can continue an earlier one for up to {len(solution.landmarks):,} series; got "
            f"{len(names):,}. Use assign to place series in the earlier clusters."
        )
    old = previous.rename(str).reindex([*map(str, names)], fill_value=-1).to_numpy()
    if not (known := old >= 0).any():
        raise InputError(
            f"The earlier run has none of these series: it has {listing(previous.index, 4)}. "
            "Give a run on the same names."
        )
    fresh, distances = solution.labels, solution.distances
    offered = matched_numbers(old[known], fresh[known], fresh, int(previous.max()) + 1)
    pvalues = _move_pvalues(space.take(solution.landmarks), distances, old, offered, n_jobs)
    moves = pvalues <= _LEVEL
    for new in np.setdiff1d(offered[known], old):  # A new cluster forms whole, or not at all.
        founders = known & (offered == new)
        moves[founders] = moves[founders].mean() >= 0.5
    labels = np.where(moves, offered, old)
    for new in np.setdiff1d(offered, old):
        if new in labels or known[offered == new].mean() < 0.5:
            labels[~known & (offered == new)] = new
    placed = labels >= 0
    labels[~placed] = vote(distances[np.ix_(~placed, placed)], labels[placed])[0]
    labels, notes = _without_gaps(labels)
    if held := [names[i] for i in np.flatnonzero(~np.isnan(pvalues) & ~moves)]:
        text = (
            f"A fresh start (k = {fresh.max() + 1}) would place {listing(held, 5)} "
            "otherwise, but the evidence is too weak to move them."
        )
        notes.append(Note("held", text, held))
    own = pd.DataFrame({"series": names, "before": old, "after": labels, "pvalue": pvalues})
    gone = previous[~previous.index.map(str).isin([*map(str, names)])]
    parts = [
        own[moves].assign(change="moved"),
        own[~known].assign(change="joined"),
        pd.DataFrame({"series": gone.index, "before": gone.to_numpy(), "change": "left"}),
    ]
    rows = [row for part in parts for row in part.to_dict("records")]
    table = pd.DataFrame(rows, columns=["series", "change", "before", "after", "pvalue"])
    table[["before", "after"]] = table[["before", "after"]].astype("Int64").replace(-1, pd.NA)
    solution = replace(solution, labels=labels, silhouettes=silhouettes(distances, labels))
    return solution, table.astype({"pvalue": float}), [_account(table), *notes]


def matched_numbers(before: Array, after: Array, wanted: Array, unused: int) -> Array:
    """The ``wanted`` of the later clusters, numbered so that the most series keep their number.

    ``before`` and ``after`` are of the same series. New numbers start at ``unused``.
    """
    overlap = np.zeros((before.max() + 1, wanted.max() + 1))
    np.add.at(overlap, (before, after), 1)
    old, new = linear_sum_assignment(overlap, maximize=True)
    shared = overlap[old, new] > 0
    numbers = np.full(overlap.shape[1], -1)
    numbers[new[shared]] = old[shared]
    numbers[numbers < 0] = unused + np.arange((numbers < 0).sum())
    return numbers[wanted]


def _move_pvalues(
    space: Space, distances: Floats, old: Array, offered: Array, n_jobs: int | None
) -> Floats:
    """For each series that would move: is it nearer its new cluster than those it leaves behind?

    A whole cluster joins another if they clearly differ by less than the noise of one pair.
    The noise is the spread over random halves of the rows. NaN where no move is offered.
    """
    pvalues = np.full(len(old), np.nan)
    movers = np.flatnonzero((old >= 0) & (old != offered))
    if not len(movers):
        return pvalues
    others = np.arange(len(old)) != movers[:, None]
    ahead, company = (offered == offered[movers, None]) & others, old == old[movers, None]
    behind = company & ~ahead & others
    # Those who are offered a cluster of their own are compared with what is usual in the old one.
    alone = ~ahead.any(axis=1)

    merging = ~behind.any(axis=1) & ~alone

    def gains(matrix: Floats) -> Floats:
        """Each mover's gain; and for a merger, how far the distances are from those on all rows."""
        near, far = _mean(matrix[movers], ahead), _mean(matrix[movers], behind)
        errors = np.zeros(len(movers))
        for k in np.flatnonzero(alone):
            among = matrix[np.ix_(behind[k], behind[k])]
            near[k] = _mean(among, ~np.eye(len(among), dtype=bool)).max(initial=-np.inf)
        for cluster in np.unique(old[movers[merging]]):
            own, both = old[movers] == cluster, offered == offered[old == cluster][0]
            among, side = matrix[np.ix_(both, both)], old[both] == cluster
            across, pairs = side != side[:, None], ~np.eye(len(side), dtype=bool)
            near[own], far[own] = (_pooled(among, one) for one in (across, ~across & pairs))
            errors[own] = np.sqrt(_pooled((among - distances[np.ix_(both, both)]) ** 2, across))
        return np.array([far - near, errors])

    on_rows, draws = space.on_rows(n_jobs), []
    for seed in range(_HALVES):
        kept, _, part = on_rows(partial(random_blocks, seed), False)
        whole = np.full(distances.shape, np.nan)
        whole[np.ix_(kept, kept)] = part
        draws.append(gains(whole))
    drawn, errors = np.ma.masked_invalid(draws).swapaxes(0, 1)
    t = ((gains(distances)[0] + errors.mean(axis=0)) / drawn.std(axis=0, ddof=1)).filled(0)
    tails = stdtr((drawn.count(axis=0) - 1).clip(1), -np.nan_to_num(t))
    pvalues[movers] = tails * np.where(merging, 1, len(old))
    return pvalues.clip(max=1)


def _pooled(values: Floats, wanted: Array) -> float:
    return float(_mean(values.reshape(1, -1), wanted.reshape(1, -1))[0])


def _mean(values: Floats, wanted: Array) -> Floats:
    return np.ma.masked_array(values, ~wanted | np.isnan(values)).mean(axis=1).filled(np.nan)


def _without_gaps(labels: Array) -> tuple[Array, list[Note]]:
    """The last clusters take the numbers of any that have emptied."""
    used, notes = np.unique(labels), []
    for old, new in zip(used[used >= len(used)], np.setdiff1d(range(len(used)), used), strict=True):
        labels = np.where(labels == old, new, labels)
        notes.append(
            Note("renumbered", f"Cluster {new} emptied, and cluster {old} has its number.")
        )
    return labels, notes


def _account(changes: pd.DataFrame) -> Note:
    moved = changes[changes["change"] == "moved"]
    routes = [
        f"{listing(own['series'])} from {before} to {after}"
        for (before, after), own in moved.groupby(["before", "after"])
    ]
    parts = [f"Moved: {'; '.join(routes)}." if routes else "No series moved."]
    for change in ("joined", "left"):
        if len(names := changes["series"][changes["change"] == change]):
            parts.append(f"{change.capitalize()}: {listing(names)}.")
    return Note("continued", f"Continued an earlier run. {' '.join(parts)}", changes["series"])
