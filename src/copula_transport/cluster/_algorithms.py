"""From a distance matrix to k clusters. Every algorithm is deterministic."""

from functools import cached_property

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, squareform

from .._eigen import leading_eigen
from .._types import Array, Floats
from ._graph import affinities, links

LINKAGES = ("ward", "average", "complete", "single")
ALGORITHMS = ("auto", "spectral", *LINKAGES, "kmedoids", "kmeans")
# The eigenvectors that are kept for a graph, unless more clusters are asked for.
MOST_SPECTRAL = 40
_GRAPH_SIZES = (4, 8, 16, 40)
_DIFFUSION_STEPS = 4


class Partitions:
    """The clusters of one distance matrix for any k, which share their trees and graphs."""

    def __init__(self, distances: Floats) -> None:
        self.distances = distances
        self._spectra: dict[tuple[int, int], tuple[Floats, Floats]] = {}
        self._found: dict[tuple[int, str], tuple[Array, str]] = {}

    @cached_property
    def ward(self) -> Floats:
        """Ward's tree."""
        return tree(self.distances, "ward")

    def labels(self, k: int, algorithm: str) -> tuple[Array, str]:
        """Labels 0 to k - 1, none empty, and the algorithm that gave them."""
        if (k, algorithm) not in self._found:
            self._found[k, algorithm] = self._divide(k, algorithm)
        return self._found[k, algorithm]

    def eigengap(self, k: int) -> float:
        """k loosely linked groups give the graph's Laplacian k small eigenvalues, then a jump."""
        if k > MOST_SPECTRAL:
            return np.nan
        values = self._spectrum(k)[0]
        return float((values[k - 1] - values[k]) / np.sqrt(1 - values[k]))

    def _divide(self, k: int, algorithm: str) -> tuple[Array, str]:
        """The default is spectral clustering, which follows clusters of any shape.

        A graph needs a few series to a cluster, and favours equal sizes. So Ward's clusters are
        taken if they are smaller than that, or if they misplace no series and lie further apart.
        """
        distances, n = self.distances, len(self.distances)
        if k in (1, n):
            return np.arange(n) % k, "ward" if algorithm == "auto" else algorithm
        if algorithm == "kmedoids":
            return _k_medoids(distances, cut(self.ward, k)), algorithm
        if algorithm == "spectral":
            return _spectral(*self._spectrum(k), k), algorithm
        if algorithm != "auto":
            return cut(
                self.ward if algorithm == "ward" else tree(distances, algorithm), k
            ), algorithm
        ward = self.labels(k, "ward")
        if n < _GRAPH_SIZES[0] * k:
            return ward
        spectral, fit = self.labels(k, "spectral"), silhouettes(distances, ward[0])
        clean = fit.min() >= 0 and fit.mean() > silhouettes(distances, spectral[0]).mean()
        return ward if clean else spectral

    def _spectrum(self, k: int) -> tuple[Floats, Floats]:
        """Of the graph whose size is nearest to that of k equal clusters."""
        size = min(_GRAPH_SIZES, key=lambda size: abs(np.log(size * k / len(self.distances))))
        key = size, max(k, MOST_SPECTRAL + 1)
        if key not in self._spectra:
            # Single precision takes half the time, and the graph is far coarser than that.
            graph = affinities(links(self.distances, size)).astype(np.float32)
            values, vectors = leading_eigen(graph, key[1])
            self._spectra[key] = values.astype(float), vectors.astype(float)
        return self._spectra[key]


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


def _spectral(values: Floats, vectors: Floats, k: int) -> Array:
    points = vectors[:, :k] * np.maximum(values[:k], 0.1) ** _DIFFUSION_STEPS
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    labels = cut(linkage(points, "ward"), k)
    for _ in range(100):
        members = np.eye(k)[labels]
        moved = cdist(points, members.T @ points / members.sum(axis=0)[:, None]).argmin(axis=1)
        if (moved == labels).all() or len(np.unique(moved)) < k:
            break
        labels = moved
    return labels


def _k_medoids(distances: Floats, start: Array) -> Array:
    """From the medoids of ``start``, make the best swap until none lowers the total distance."""
    centres = medoids(distances, start)
    while True:
        to_centres = distances[centres]
        labels = to_centres.argmin(axis=0)
        labels[centres] = np.arange(len(centres))
        best, second = np.partition(to_centres, 1, axis=0)[:2]
        with_candidate = np.minimum(distances, best)
        loss_of_centre = _totals_by_cluster(np.minimum(distances, second) - with_candidate, labels)
        costs = with_candidate.sum(axis=1)[:, None] + loss_of_centre
        costs[centres] = np.inf
        candidate, cluster = np.unravel_index(costs.argmin(), costs.shape)
        if costs[candidate, cluster] >= best.sum() * (1 - 1e-12):
            return labels
        centres[cluster] = candidate
