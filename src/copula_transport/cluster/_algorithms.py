"""From a distance matrix to k clusters. Every algorithm is deterministic."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.linalg import eigh
from scipy.spatial.distance import cdist, squareform

from .._types import Array, Floats
from ._graph import affinities

LINKAGES = ("ward", "average", "complete", "single")
ALGORITHMS = ("auto", "spectral", *LINKAGES, "kmedoids", "kmeans")
_SMALLEST_GRAPH_CLUSTER = 4
WELL_SEPARATED = 0.5
_FAR_CLEANER = 2.5
_DIFFUSION_STEPS = 4


def partition(distances: Floats, k: int, algorithm: str) -> tuple[Array, str]:
    """Labels 0 to k - 1, none empty, and the algorithm that gave them.

    "auto" is spectral clustering, which follows clusters of any shape. It sees only who is
    whose neighbour, so Ward's method takes over when clusters are too small for a graph, or so
    far apart that their distances settle the matter.
    """
    n = len(distances)
    if k in (1, n):
        return np.arange(n) % k, "ward" if algorithm == "auto" else algorithm
    if algorithm == "kmedoids":
        return _k_medoids(distances, k), algorithm
    if algorithm == "spectral":
        return _spectral(distances, k), algorithm
    if algorithm != "auto":
        return cut(tree(distances, algorithm), k), algorithm
    ward = cut(tree(distances, "ward"), k)
    if n < _SMALLEST_GRAPH_CLUSTER * k:
        return ward, "ward"
    spectral = _spectral(distances, k)
    by_ward, by_graph = silhouettes(distances, ward), silhouettes(distances, spectral).mean()
    far_apart = by_ward.mean() > max(by_graph, WELL_SEPARATED)
    # A graph favours equal sizes, and may cut a large group while it merges small ones.
    cleaner = by_ward.min() >= 0 and by_ward.mean() > _FAR_CLEANER * by_graph
    return (ward, "ward") if far_apart or cleaner else (spectral, "spectral")


def tree(distances: Floats, method: str) -> Floats:
    """SciPy's linkage matrix."""
    return linkage(squareform(distances, checks=False), method)


def cut(merges: Floats, k: int) -> Array:
    """Undo the last k - 1 merges. Cutting by height would give fewer clusters on ties."""
    in_order = merges.copy()
    in_order[:, 2] = np.arange(len(merges))
    # Not "maxclust", which in SciPy 1.13 can give fewer than k.
    return fcluster(in_order, len(merges) - k, "distance").astype(int) - 1


def canonical_order(distances: Floats) -> Array:
    """An order of the series that depends on their distances alone, not on how they were given."""
    return np.argsort(np.sort(distances, axis=1).sum(axis=1), kind="stable")


def numbered(labels: Array, tie_breaker: Array) -> Array:
    """Number clusters from the largest down; equal ones by their least ``tie_breaker``."""
    sizes = np.bincount(labels)
    first = [tie_breaker[labels == cluster].min() for cluster in range(len(sizes))]
    return np.argsort(np.lexsort((first, -sizes)))[labels]


def medoids(distances: Floats, labels: Array) -> Array:
    """For each cluster, the member with the least total distance to the others."""
    totals = _totals_by_cluster(distances, labels)
    totals[labels[:, None] != np.arange(totals.shape[1])] = np.inf
    return totals.argmin(axis=0)


def silhouettes(distances: Floats, labels: Array, row_labels: Array | None = None) -> Floats:
    """How much nearer each row is to its own cluster than to the next, from -1 to 1.

    ``labels`` are those of the columns. Give ``row_labels`` if the rows are other series.
    """
    sizes, rows = np.bincount(labels), np.arange(len(distances))
    if len(sizes) == 1:
        return np.zeros(len(rows))
    own_labels = labels if row_labels is None else row_labels
    companions = sizes[own_labels] - (row_labels is None)
    totals = _totals_by_cluster(distances, labels)
    own = totals[rows, own_labels] / np.maximum(companions, 1)
    totals[rows, own_labels] = np.inf
    other = (totals / sizes).min(axis=1)
    return (companions > 0) * (other - own) / np.maximum(np.maximum(own, other), 1e-300)


def _totals_by_cluster(distances: Floats, labels: Array) -> Floats:
    return distances @ np.eye(labels.max() + 1)[labels]


def _spectral(distances: Floats, k: int) -> Array:
    n = len(distances)
    values, vectors = eigh(affinities(distances, n / k), subset_by_index=[n - k, n - 1])
    points = vectors * np.maximum(values, 0.1) ** _DIFFUSION_STEPS
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    labels = cut(linkage(points, "ward"), k)
    for _ in range(100):
        members = np.eye(k)[labels]
        moved = cdist(points, members.T @ points / members.sum(axis=0)[:, None]).argmin(axis=1)
        if (moved == labels).all() or len(np.unique(moved)) < k:
            break
        labels = moved
    return labels


def _k_medoids(distances: Floats, k: int) -> Array:
    """Start from Ward's medoids, and make the best swap until none lowers the total distance."""
    centres = medoids(distances, cut(tree(distances, "ward"), k))
    while True:
        to_centres = distances[centres]
        labels = to_centres.argmin(axis=0)
        labels[centres] = np.arange(k)
        best, second = np.partition(to_centres, 1, axis=0)[:2]
        with_candidate = np.minimum(distances, best)
        loss_of_centre = _totals_by_cluster(np.minimum(distances, second) - with_candidate, labels)
        costs = with_candidate.sum(axis=1)[:, None] + loss_of_centre
        costs[centres] = np.inf
        candidate, cluster = np.unravel_index(costs.argmin(), costs.shape)
        if costs[candidate, cluster] >= best.sum() * (1 - 1e-12):
            return labels
        centres[cluster] = candidate
