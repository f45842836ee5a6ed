"""General-purpose ways to cluster an (N, d, T) array into k groups, from their own packages."""

from functools import partial

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale


def _ward(observations, k):
    return fcluster(linkage(observations, "ward"), k, "maxclust")


def _k_means(features, k):
    return KMeans(k, n_init=10, random_state=0).fit_predict(features)


def resampled(X, most):
    """Series of any lengths on one length of at most ``most`` steps."""
    length = min(most, max(series.shape[1] for series in X))
    grid = np.linspace(0, 1, length)
    return np.array([[np.interp(grid, np.linspace(0, 1, len(c)), c) for c in x] for x in X])


def pearson(X, k):
    return _ward(np.array([np.nan_to_num(np.corrcoef(x)).ravel() for x in X]), k)


def riemann(X, k):
    from pyriemann.estimation import Covariances
    from pyriemann.geometry.distance import pairwise_distance

    distances = pairwise_distance(Covariances("oas").fit_transform(X), metric="riemann")
    return _ward(squareform(distances, checks=False), k)


def dtw_matrix(X, parallel=True):
    from dtaidistance import dtw_ndim

    steps = np.ascontiguousarray(resampled(X, 120).swapaxes(1, 2))
    return dtw_ndim.distance_matrix_fast(steps, parallel=parallel)


def dtw(X, k):
    return _ward(squareform(dtw_matrix(X), checks=False), k)


def catch22(X, k):
    from pycatch22 import catch22_all

    features = [[catch22_all(c.tolist(), catch24=True)["values"] for c in x] for x in X]
    return _k_means(scale(np.nan_to_num(features).reshape(len(X), -1)), k)


def minirocket_pipeline(k):
    from aeon.transformations.collection.convolution_based import MiniRocket

    return make_pipeline(
        MiniRocket(n_kernels=2000, random_state=0, n_jobs=-1),
        StandardScaler(),
        PCA(20, random_state=0),
        KMeans(k, n_init=10, random_state=0),
    )


def minirocket(X, k):
    return minirocket_pipeline(k).fit_predict(X)


def minirocket_by_silhouette(X):
    """The best of 2 to 10 clusters."""
    features = minirocket_pipeline(2)[:-1].fit_transform(X)
    return max(
        (_k_means(features, k) for k in range(2, 11)), key=partial(silhouette_score, features)
    )


def kasba(X, k):
    from aeon.clustering import KASBA

    return KASBA(n_clusters=k, random_state=0).fit_predict(resampled(X, 100))


PEERS = {peer.__name__: peer for peer in (pearson, riemann, dtw, catch22, minirocket, kasba)}
