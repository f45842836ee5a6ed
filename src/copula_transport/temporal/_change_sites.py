"""Once a change is found between two runs of blocks: on which row, and in which pairs."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._types import Array, Floats
from ..transport._emd import paired_emd
from ._local_copulas import LocalCopulas, known_mean

_PLACES_PER_BLOCK = 16
_REACH = 3
_MOST_PAIRS_FOLLOWED = 1_000


def locate(local: LocalCopulas, starts: Array, scores: Array, before: slice, after: slice) -> int:
    """The row at which a sliding block stops resembling ``before`` more than ``after``."""
    old, new, error = _contrast(scores, before, after)
    telling = np.argsort(-np.nansum(((new - old) / error) ** 2, axis=1))[:_MOST_PAIRS_FOLLOWED]
    old, new, error = old[telling], new[telling], error[telling]
    local = replace(local, pairs=local.pairs[telling])
    cut, half = starts[after.start], local.length // 2
    # Stay short of the middle of each run, so that changes keep their order.
    back, on = (
        min(_REACH * local.length, (run.stop - run.start) * half - 1) for run in (before, after)
    )
    rows = np.arange(cut - back, cut + on, max(local.length // _PLACES_PER_BLOCK, 1))
    weights = (new - old) / error**2
    leaning = [
        np.nansum((local.scores(row[None] - half)[0] - (old + new) / 2) * weights) for row in rows
    ]
    return int(rows[np.append(0, np.cumsum(leaning[:-1])).argmin()])


def changed_pairs(
    local: LocalCopulas, starts: Array, scores: Array, before: slice, after: slice, top: int
) -> tuple[tuple[str, float, float], list[tuple[Any, ...]]] | None:
    """The kind of change and the mean correlations; then the pairs that changed most.

    Pairs are ordered by their change against their own noise, so a tight pair that loosens a
    little can come before a loose one that wanders. None if the runs share no pair.
    """
    old, new, error = _contrast(scores, before, after)
    effects = np.nan_to_num((new - old) / error) ** 2
    known = np.flatnonzero(~np.isnan(new - old)[:, 0])
    most = known[np.argsort(-effects[known].sum(axis=1), kind="stable")[:top]]
    if not len(known):
        return None
    moved = ((new - old) ** 2 - error**2)[most].sum(axis=0)
    kind = "shape" if moved.argmax() else "strength"
    runs, shown = (starts[before], starts[after]), replace(local, pairs=local.pairs[most])
    earlier, later = (known_mean(np.array([*map(local.correlations, run)])) for run in runs)
    distances = paired_emd(*(known_mean(np.array([*map(shown.masses, run)])) for run in runs))
    rows = zip(*local.pairs[most].T, earlier[most], later[most], distances, strict=True)
    return (kind, earlier[known].mean(), later[known].mean()), list(rows)


def _contrast(scores: Array, before: slice, after: slice) -> tuple[Floats, Floats, Floats]:
    """The mean scores of two runs, and the standard error of their difference."""
    old, new = known_mean(scores[before]), known_mean(scores[after])
    residuals = np.concatenate([scores[before] - old, scores[after] - new])
    n_old, n_new = (np.isfinite(scores[run]).sum(axis=0).clip(1) for run in (before, after))
    variance = known_mean(residuals**2) * (1 / n_old + 1 / n_new)
    return old, new, np.maximum(np.sqrt(variance), 1e-7)
