"""The clusters at every well-supported level, from the distances that a fit already holds."""

from functools import partial

import numpy as np
import pandas as pd

from .._types import Array
from ._algorithms import canonical_order, numbered
from ._choose_k import evidence_for_k
from ._graph import nearest
from ._landmarks import compare
from ._outliers import NEIGHBOURS
from ._solution import Solution, core_partitions, spread_to_all, tally
from ._space import Population


def evidence_of(solution: Solution, by: str) -> pd.DataFrame:
    """The evidence that chose k, or else that which an automatic choice would have had."""
    if solution.evidence is not None and "level" in solution.evidence:
        return solution.evidence
    scores = solution.isolation[solution.landmarks]
    return evidence_for_k(core_partitions(solution.distances, scores)[1], by)


def level_labels(
    space: Population, solution: Solution, evidence: pd.DataFrame, n_jobs: int | None
) -> dict[int, Array]:
    """By ascending k, the labels of all series: the fitted ones, and those of each other level."""
    landmarks, distances, n = solution.landmarks, solution.distances, len(solution.labels)
    order, partitions = core_partitions(distances, solution.isolation[landmarks])
    core, levels = space.take(landmarks), {}
    for k in evidence.index[evidence["level"]].tolist():
        found = core.merged(spread_to_all(distances, order, partitions.labels(k, "auto")[0]))
        if found.max() not in (0, solution.labels.max()):
            levels[int(found.max()) + 1] = labels = np.empty(n, int)
            labels[landmarks] = found
    rest = np.setdiff1d(np.arange(n), landmarks)
    if levels and len(rest):
        # Models in earlier formats did not keep the neighbours, but kept every series' features.
        summary = partial(nearest, count=NEIGHBOURS)
        neighbours, gaps = solution.near or compare(space, rest, core, summary, n_jobs)
        for labels in levels.values():
            labels[rest] = tally(labels[landmarks][neighbours], gaps)
    rank = np.full(n, n)
    rank[landmarks[canonical_order(distances)]] = np.arange(len(landmarks))
    levels = {k: numbered(labels, rank) for k, labels in levels.items()}
    return dict(sorted({**levels, int(solution.labels.max()) + 1: solution.labels}.items()))
