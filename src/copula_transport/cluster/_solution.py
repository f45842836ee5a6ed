"""From a space to clusters, in time and memory linear in the number of series."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._types import Array, Floats
from ._algorithms import Partitions, canonical_order, numbered, silhouettes
from ._choose_k import best_k, evidence_for_k
from ._graph import nearest, nearest_others
from ._landmarks import choose_landmarks, distance_blocks
from ._outliers import NEIGHBOURS, are_copies, are_outliers, isolation
from ._space import Space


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
    """

    labels: Array
    silhouettes: Floats
    isolation: Floats
    landmarks: Array
    distances: Floats
    algorithm: str
    evidence: pd.DataFrame | None
    merged: bool = False


def solve(space: Space, n_clusters: int | str, algorithm: str, n_jobs: int | None) -> Solution:
    """Cluster the landmarks, and give every other series the cluster of its neighbours."""
    landmarks = choose_landmarks(space, 0 if isinstance(n_clusters, str) else n_clusters, n_jobs)
    core = space if len(space) == len(landmarks) else space.take(landmarks)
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
    rest = np.setdiff1d(np.arange(len(space)), landmarks)
    for rows, block in distance_blocks(space, rest, core, n_jobs):
        labels[rows], neighbours, gaps = vote(block, found)
        fit[rows] = silhouettes(block, found, labels[rows])
        alone[rows] = isolation(neighbours, gaps, usual)
    rank = np.full(len(space), len(space))
    rank[landmarks[canonical_order(distances)]] = np.arange(len(landmarks))
    labels, merged = numbered(labels, rank), bool(found.max() < n_found)
    return Solution(labels, fit, alone, landmarks, distances, used, evidence, merged)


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
    """Each row's label by its nearest columns; those columns; and their distances.

    Votes are weighted so that a neighbour at distance zero decides alone.
    """
    neighbours, gaps = nearest(distances, NEIGHBOURS)
    neighbour_labels = labels[neighbours]
    weights = ((gaps[:, :1] + 1e-300) / (gaps + 1e-300)) ** 2
    votes = ((neighbour_labels[:, :, None] == neighbour_labels[:, None]) * weights[:, None]).sum(2)
    return neighbour_labels[np.arange(len(votes)), votes.argmax(axis=1)], neighbours, gaps
