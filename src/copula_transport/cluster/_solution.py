"""From a space to clusters, in time and memory linear in the number of series."""

from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np
import pandas as pd

from .._types import Array, Floats
from ._algorithms import Partitions, canonical_order, numbered, silhouettes
from ._choose_k import best_k, evidence_for_k
from ._graph import nearest, nearest_others
from ._landmarks import choose_landmarks, compare
from ._outliers import NEIGHBOURS, are_copies, are_outliers, isolation
from ._space import Population, Space
from ._stream import Stream


@dataclass(frozen=True, eq=False)
class Solution:
    """Clusters of all series. Past `MAX_LANDMARKS`, only that many are compared with each other.

    Attributes
    ----------
    labels, silhouettes, isolation : ndarray
        One entry per series.
    landmarks : ndarray
        The ascending positions of the series in ``distances``.
    evidence : DataFrame or None
        For each k, if k was chosen automatically.
    merged : bool
        Whether the automatic k merged clusters that differ only by tick size or length.
    near : tuple of ndarray, or None
        For the series that are no landmarks, in order: the `nearest` of those, and how far each is.
    """

    labels: Array
    silhouettes: Floats
    isolation: Floats
    landmarks: Array
    distances: Floats
    algorithm: str
    evidence: pd.DataFrame | None
    merged: bool = False
    near: tuple[Array, Array] | None = None


def solve(
    space: Population,
    n_clusters: int | str,
    algorithm: str,
    n_jobs: int | None,
    landmarks: Array | None = None,
) -> Solution:
    """Cluster the landmarks, and give every other series the cluster of its neighbours."""
    landmarks = choose_landmarks(space, n_clusters, n_jobs) if landmarks is None else landmarks
    whole = len(space) == len(landmarks) and not isinstance(space, Stream)
    core = cast(Space, space) if whole else space.take(landmarks)
    distances = core.distances(None, n_jobs)
    neighbours, gaps = nearest_others(distances, NEIGHBOURS)
    usual = gaps[:, :1].sum(axis=1)
    scores = isolation(neighbours, gaps, usual)
    found, used, evidence = cluster_matrix(core, distances, n_clusters, algorithm, scores, n_jobs)
    n_found = found.max()
    if evidence is not None:
        found = core.merged(found)

    labels, fit, alone = np.empty(len(space), int), np.empty(len(space)), np.empty(len(space))
    labels[landmarks], fit[landmarks] = found, silhouettes(distances, found)
    alone[landmarks] = scores
    rest, near = np.setdiff1d(np.arange(len(space)), landmarks), None
    if len(rest):
        placed = compare(space, rest, core, partial(placing, found), n_jobs)
        labels[rest], fit[rest], neighbours, gaps = placed
        alone[rest] = isolation(neighbours, gaps, usual)
        near = neighbours, gaps.astype(np.float32)
    rank = np.full(len(space), len(space))
    rank[landmarks[canonical_order(distances)]] = np.arange(len(landmarks))
    labels, merged = numbered(labels, rank), bool(found.max() < n_found)
    return Solution(labels, fit, alone, landmarks, distances, used, evidence, merged, near)


def placing(labels: Array, distances: Floats) -> tuple[Array, ...]:
    """Each row's cluster and silhouette among columns with these labels; its `nearest` columns."""
    found, neighbours, gaps = vote(distances, labels)
    narrow = np.min_scalar_type(len(labels))
    return found, silhouettes(distances, labels, found), neighbours.astype(narrow), gaps


def cluster_matrix(
    space: Space,
    distances: Floats,
    n_clusters: int | str,
    algorithm: str,
    scores: Floats,
    n_jobs: int | None,
) -> tuple[Array, str, pd.DataFrame | None]:
    """Labels, the algorithm that gave them and the evidence for k, whatever the series' order.

    An automatic k is found among the `core_partitions`, and the other series join afterwards.
    """
    evidence = None
    if isinstance(n_clusters, str):
        order, partitions = core_partitions(distances, scores)
        evidence = evidence_for_k(partitions, space.recipe.by)
        n_clusters = best_k(evidence)
    else:
        order = canonical_order(distances)
        partitions = Partitions(distances[np.ix_(order, order)])
    if algorithm == "auto" and space.recipe.net_of:
        # Residuals form tight groups among series tied to nothing, whose neighbours are noise.
        algorithm = "average"
    if algorithm == "kmeans":
        start = partitions.labels(n_clusters, "ward")[0]
        found, used = space.take(order).k_means(start, n_jobs), algorithm
    else:
        found, used = partitions.labels(n_clusters, algorithm)
    return spread_to_all(distances, order, found), used, evidence


def core_partitions(distances: Floats, scores: Floats) -> tuple[Array, Partitions]:
    """The series that decide k, in order: no copies, and no outliers by isolation ``scores``."""
    order = canonical_order(distances)
    order = order[~(are_outliers(scores) | are_copies(distances))[order]]
    return order, Partitions(distances[np.ix_(order, order)])


def spread_to_all(distances: Floats, positions: Array, found: Array) -> Array:
    """Labels for every series, from those ``found`` for some."""
    labels = np.empty(len(distances), int)
    labels[positions] = found
    aside = np.setdiff1d(np.arange(len(distances)), positions)
    if len(aside):
        labels[aside] = vote(distances[np.ix_(aside, positions)], found)[0]
    return labels


def vote(distances: Floats, labels: Array) -> tuple[Array, Array, Floats]:
    """Each row's label by its nearest columns; those columns; and their distances."""
    neighbours, gaps = nearest(distances, NEIGHBOURS)
    return tally(labels[neighbours], gaps), neighbours, gaps


def tally(labels: Array, gaps: Floats) -> Array:
    """The winner among each row's neighbours. One at distance zero decides alone."""
    gaps = gaps.astype(float) + 1e-300
    weights = (gaps[:, :1] / gaps) ** 2
    votes = np.stack([((labels == own[:, None]) * weights).sum(axis=1) for own in labels.T], axis=1)
    return labels[np.arange(len(labels)), votes.argmax(axis=1)]
