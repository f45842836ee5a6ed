"""Clusters across subjects: how many they share, and whether clusters only tell them apart."""

import numpy as np
import pandas as pd

from .._types import Array, Floats
from ..data._notes import Note
from ._algorithms import MOST_SPECTRAL, Partitions, canonical_order, silhouettes
from ._graph import links, modularity
from ._solution import vote

_MOSTLY = 0.5


def shared_k(distances: Floats, groups: Array) -> int | None:
    """The k of the best quality, as in `best_k`, but judged on pairs from different subjects.

    A subject's series in one state are alike for many reasons, and would each pass for a cluster.
    """
    order = canonical_order(distances)
    distances, apart = distances[np.ix_(order, order)], groups[order] != groups[order, None]
    if not apart.any():
        return None
    partitions, across, qualities = Partitions(distances), distances * apart, {}
    graph = links(np.where(apart, distances, distances.max()), len(order) / 4) * apart
    for k in range(2, min(MOST_SPECTRAL, len(order) // 2) + 1):
        labels = partitions.labels(k, "auto")[0]
        counts, own = apart @ np.eye(k)[labels], (np.arange(len(labels)), labels)
        means = np.where(
            counts, across @ np.eye(k)[labels] / np.maximum(counts, 1), distances.max()
        )
        near, means[own] = means[own], np.inf
        far = means.min(axis=1)
        qualities[k] = modularity(graph, labels) + 2 * np.mean(
            (far - near) / np.maximum(far, near).clip(1e-300)
        )
    return max(qualities, key=qualities.__getitem__, default=None)


def placing_by_centres(labels: Array, among: Floats, distances: Floats) -> tuple[Array, ...]:
    """`placing`, in the cluster with the nearest centre, given the distances ``among`` the columns.

    A new subject's nearest series tend to be one other subject's, which would decide a vote alone.
    """
    found, neighbours, gaps = vote(distances, labels)
    weights = np.eye(labels.max() + 1)[labels] / np.bincount(labels)
    central = (distances**2 @ weights - np.diag(weights.T @ among**2 @ weights) / 2).argmin(axis=1)
    found = np.where(gaps[:, 0] > 0, central, found)
    return found, silhouettes(distances, labels, found), neighbours, gaps


def subject_notes(labels: Array, groups: pd.Series | None, aligned: bool) -> list[Note]:
    """A note if, beyond chance, most pairs from one subject share a cluster, or the reverse."""
    if groups is None or not labels.any() or not 1 < groups.nunique() < len(groups):
        return []
    codes = pd.factorize(groups)[0]
    both, subject, cluster = map(_share_of_pairs, (codes * len(labels) + labels, codes, labels))
    # The adjusted Wallace coefficients, which unlike the ARI allow for k unlike the subjects'.
    follows = max(
        (both / a - b) / (1 - b) for a, b in [(subject, cluster), (cluster, subject)] if a
    )
    if follows < _MOSTLY:
        return []
    remedy = "" if aligned else " For states that they share, use align=True (--align)."
    return [
        Note(
            "subjects",
            f"The clusters mostly follow the subjects ({follows:.0%} beyond chance).{remedy}",
        )
    ]


def _share_of_pairs(codes: Array) -> float:
    sizes = np.unique(codes, return_counts=True)[1]
    return float(sizes @ (sizes - 1) / (len(codes) * (len(codes) - 1)))
