"""Where series go in a picture: along a tree, or on a plane."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import leaves_list
from scipy.sparse.linalg import eigsh
from scipy.spatial.distance import pdist, squareform

from .._types import Array, Floats
from ._algorithms import LINKAGES, cut, tree

_SMALL = 50


class Tree(NamedTuple):
    """A dendrogram whose leaves stand at 0.5, 1.5, ...

    Attributes
    ----------
    order : ndarray
        The series at each leaf.
    links : ndarray of shape (merges, 4, 2)
        The corners of each merge, as place and height.
    clusters : ndarray
        The cluster that holds each merge, or -1.
    method : str
        How it was built, in words.
    """

    order: Array
    links: Floats
    clusters: Array
    method: str


def arrange(distances: Floats, labels: Array | None = None, algorithm: str = "ward") -> Tree:
    """A tree in which every cluster is one branch.

    It is the algorithm's own tree, or Ward's, if cutting that gives the clusters. Otherwise it is
    average linkage, first inside each cluster and then between them.
    """
    labels = np.full(len(distances), -1) if labels is None else labels
    n, k = len(labels), len(np.unique(labels))
    if n < 2:
        return Tree(np.arange(n), np.empty((0, 4, 2)), np.empty(0, int), "no linkage")
    method = algorithm if algorithm in LINKAGES else "ward"
    merges, words = tree(distances, method), f"{method.replace('ward', 'Ward')} linkage"
    if len(set(zip(cut(merges, k), labels, strict=True))) > k:
        # A constant added between clusters delays their merges, and changes nothing else.
        delay = 2 * distances.max() + 1
        merges = tree(distances + delay * (labels[:, None] != labels), "average")
        merges[n - k :, 2] -= delay
        words = "average linkage within clusters, then between them"
    order = leaves_list(_lowest_label_first(merges, labels))
    places, heights = np.empty(2 * n - 1), np.zeros(2 * n - 1)
    places[order] = np.arange(n) + 0.5
    owners = np.concatenate([labels, np.empty(n - 1, int)])
    links = np.empty((n - 1, 4, 2))
    for node, (a, b) in enumerate(merges[:, :2].astype(int), n):
        top = heights[node] = max(merges[node - n, 2], heights[a], heights[b])
        places[node] = (places[a] + places[b]) / 2
        owners[node] = owners[a] if owners[a] == owners[b] else -1
        links[node - n, :, 0] = places[[a, a, b, b]]
        links[node - n, :, 1] = heights[a], top, top, heights[b]
    return Tree(order, links, owners[n:], words)


def _lowest_label_first(merges: Floats, labels: Array) -> Floats:
    """The same tree, with its branches turned so that clusters come in order where they can."""
    turned, lowest = merges.copy(), labels.tolist()
    for merge in turned:
        merge[:2] = sorted(merge[:2], key=lambda node: lowest[int(node)])
        lowest.append(lowest[int(merge[0])])
    return turned


def runs(labels: Array) -> list[tuple[int, int, int]]:
    """The label, start and length of each run of equal labels."""
    starts = np.flatnonzero(np.diff(labels, prepend=-1))
    lengths = np.diff(starts, append=len(labels))
    return list(zip(labels[starts].tolist(), starts.tolist(), lengths.tolist(), strict=True))


def spread_sample(labels: Array, most: int) -> Array:
    """The ascending positions of at most ``most`` series, in proportion from each cluster."""
    turn = np.empty(len(labels))
    for cluster in np.unique(labels):
        members = np.flatnonzero(labels == cluster)
        # Multiples of the golden ratio are evenly spread wherever they are cut off.
        turn[members] = (np.arange(len(members)) * 0.6180339887498949) % 1
    return np.sort(np.argsort(turn, kind="stable")[:most])


def plane(distances: Floats) -> Floats:
    """``(n, 2)`` coordinates by classical scaling, the widest axis first."""
    n = len(distances)
    if not distances.any():
        return np.zeros((n, 2))
    squares = distances**2
    means = squares.mean(axis=0)
    gram = (means + means[:, None] - means.mean() - squares) / 2
    if n <= _SMALL:
        values, vectors = (part[..., -2:] for part in np.linalg.eigh(gram))
    else:
        values, vectors = eigsh(gram, 2, which="LA", v0=np.cos(np.arange(n)), tol=1e-8)
    points = (vectors * np.sqrt(values.clip(0)))[:, ::-1]
    return points * np.where((points**3).sum(axis=0) < 0, -1, 1)


def fidelity(points: Floats, distances: Floats) -> float | None:
    """The correlation of the distances on a `plane` with the true ones, if both vary."""
    flat, true = pdist(points), squareform(distances, checks=False)
    varied = len(points) > 3 and min(np.ptp(flat), np.ptp(true)) > 1e-9
    return float(np.corrcoef(flat, true)[0, 1]) if varied else None
