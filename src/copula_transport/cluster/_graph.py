"""The neighbour graph behind spectral clustering and the choice of k."""

import numpy as np

from .._types import Array, Floats

# A faint link between all series keeps the eigenvectors off small isolated pieces.
_BACKGROUND = 0.02


def nearest(distances: Floats, count: int) -> tuple[Array, Floats]:
    """The columns of each row's ``count`` smallest distances, nearest first, and their values."""
    count = min(count, distances.shape[1])
    columns = np.sort(np.argpartition(distances, max(count - 1, 0), axis=1)[:, :count], axis=1)
    values = np.take_along_axis(distances, columns, axis=1)
    order = np.argsort(values, axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1), np.take_along_axis(values, order, axis=1)


def nearest_others(distances: Floats, count: int) -> tuple[Array, Floats]:
    """`nearest` within one collection, where a series is not its own neighbour."""
    others = distances.copy()
    np.fill_diagonal(others, np.inf)
    return nearest(others, min(count, len(others) - 1))


def links(distances: Floats, cluster_size: float) -> Floats:
    """The adjacency of a graph that suits clusters of about ``cluster_size``.

    Distances are first divided by each series' local scale, so that noisy series and dense
    regions do not take all the links. Links then fade with the rank of the neighbour.
    """
    n = len(distances)
    scale = nearest_others(distances, int(np.clip(cluster_size, 2, 40)))[1].mean(axis=1)
    scale = np.sqrt(np.maximum(scale, 1e-3 * scale.mean() + 1e-300))
    reach = np.clip(cluster_size / 4, 1, 5)
    columns, _ = nearest_others(distances / scale / scale[:, None], int(10 * reach))
    graph = np.zeros((n, n))
    np.put_along_axis(graph, columns, np.exp(-np.arange(columns.shape[1]) / reach)[None], axis=1)
    return graph + graph.T


def affinities(graph: Floats) -> Floats:
    """The normalised adjacency, whose leading eigenvectors follow the clusters."""
    graph = graph + _BACKGROUND * graph.mean()
    degrees = np.sqrt(graph.sum(axis=1))
    return graph / degrees / degrees[:, None]


def modularity(graph: Floats, labels: Array) -> float:
    """Newman's: the share of the links that stay inside clusters, less the share by chance."""
    degrees = graph.sum(axis=1)
    inside = graph.sum(where=labels == labels[:, None]) / degrees.sum()
    return float(inside - np.square(np.bincount(labels, degrees) / degrees.sum()).sum())
