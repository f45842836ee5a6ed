"""General-purpose ways to compare and cluster an (N, d, T) array, from their own packages.

Series may be padded at the end with NaN. Each of `PEERS` gives a distance matrix, and the features
behind it if there are any.
"""

from functools import partial

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from scipy.stats import permutation_test, rankdata
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import euclidean_distances, silhouette_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale


def ward(distances, k):
    return fcluster(linkage(squareform(distances, checks=False), "ward"), k, "maxclust")


def _k_means(features, k):
    return KMeans(k, n_init=10, random_state=0).fit_predict(features)


def unpadded(X):
    return [series[:, ~np.isnan(series[0])] for series in X]


def resampled(X, most):
    """Series of any lengths on one length of at most ``most`` steps."""
    X = unpadded(X)
    grid = np.linspace(0, 1, min(most, max(series.shape[1] for series in X)))
    return np.array([[np.interp(grid, np.linspace(0, 1, len(c)), c) for c in x] for x in X])


def ranked(X):
    """Each channel of each series as its ranks in (0, 1), which are as blind to gain as ours."""
    return (rankdata(X, axis=2, nan_policy="omit") - 0.5) / np.isfinite(X).sum(2, keepdims=True)


def in_common_units(X):
    """Each channel standardised over the whole collection, so that none dominates by its units."""
    return (X - np.nanmean(X, (0, 2), keepdims=True)) / np.nanstd(X, (0, 2), keepdims=True)


def dtw_matrix(X, parallel=True):
    from dtaidistance import dtw_ndim

    steps = np.ascontiguousarray(resampled(X, 120).swapaxes(1, 2))
    return dtw_ndim.distance_matrix_fast(steps, parallel=parallel)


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


def recentred(X, groups, k):
    """Covariances in each subject's own tangent space, then k-means."""
    from pyriemann.estimation import Covariances
    from pyriemann.tangentspace import TangentSpace

    matrices = Covariances("oas").transform(X)
    each = [TangentSpace().fit_transform(matrices[groups == one]) for one in np.unique(groups)]
    return _k_means(np.vstack(each), k)


def paired_correlations(X, per_subject):
    """A sign-flip test of the largest change in a correlation, between alternate series."""
    a, b = np.triu_indices(X.shape[1], 1)
    found = np.array([np.corrcoef(x)[a, b] for x in X]).reshape(-1, per_subject, len(a))
    changes = found[:, ::2].mean(axis=1) - found[:, 1::2].mean(axis=1)
    return permutation_test(
        (np.arange(1, len(changes) + 1),),
        lambda signed, axis: np.abs(np.sign(signed) @ changes).max(axis=-1),
        permutation_type="samples",
        n_resamples=1999,
        alternative="greater",
    ).pvalue


def usual_clusters(distances, features, k):
    """What the peer's own users do: k-means on principal components, or else Ward's method."""
    if features is None:
        return ward(distances, k)
    return _k_means(PCA(min(20, *features.shape), random_state=0).fit_transform(features), k)


def stretched(features):
    """Distances with the 20 leading axes drawn halfway to the first, as our views' are."""
    pca = PCA(min(20, *features.shape), random_state=0)
    scores = pca.fit_transform(features)
    ratios = pca.singular_values_[0] / np.maximum(pca.singular_values_, 1e-9)
    return euclidean_distances(np.hstack([features, scores * np.sqrt(ratios - 1)]))


def added(*matrices):
    """Squared distances, each scaled to a mean of 1, added."""
    return np.sqrt(sum(one**2 / np.mean(one**2) for one in matrices))


def _of_features(features):
    features = scale(np.nan_to_num(features).reshape(len(features), -1).astype(float))
    return euclidean_distances(features), features


def _minirocket(X):
    return _of_features(minirocket_pipeline(2)[0].fit_transform(resampled(X, 500)))


def _dtw(X):
    from dtaidistance import dtw_ndim

    steps = np.ascontiguousarray(resampled(X, 30 if X.shape[1] > 20 else 60).swapaxes(1, 2))
    return dtw_ndim.distance_matrix_fast(steps, window=steps.shape[1] // 4), None


def _catch22(X):
    from pycatch22 import catch22_all

    X = resampled(X, 300)
    return _of_features([[catch22_all(c.tolist(), catch24=True)["values"] for c in x] for x in X])


def _riemann(X):
    """Log-Euclidean distances between shrunk covariance matrices."""
    from pyriemann.estimation import Covariances
    from pyriemann.geometry.base import logm

    matrices = np.concatenate([Covariances("oas").transform(x[None]) for x in unpadded(X)])
    features = logm(matrices).reshape(len(X), -1)
    return euclidean_distances(features), features


PEERS = {"MiniRocket": _minirocket, "DTW": _dtw, "catch22": _catch22, "Riemann": _riemann}
