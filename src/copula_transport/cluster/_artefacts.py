"""Clusters that differ only by their tick size, or by their length, are one cluster."""

from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components

from .._types import Array
from ..copulas._views import COPULA_VIEWS, DEFAULT_VIEWS
from ..intra._features import Features
from ..transport._embedding import embed, embedded_distances

# With more ties than this a series' dependence is too blurred to say that it matches another's.
MOST_TIES = 0.4
_LEAST_TIE_GAP, _LEAST_LENGTH_RATIO = 0.1, 1.5
# Rounding that ties a share s of the changes lowers a rank correlation by up to about s / 2,
# which is this many times s in the embedding.
_SHIFT_PER_TIE = 0.5 / (np.pi * np.sqrt(2))
# The embedded copula of T independent rows lies this far from its law, times sqrt(T).
_NOISE_OF_ONE_ROW = 0.44
_MOST_MEMBERS = 64


def merge_artefacts(labels: Array, features: Features) -> Array:
    """Merge clusters of distinct ties or lengths, if those can explain all that differs."""
    if not set(features.parts) <= {*DEFAULT_VIEWS, *COPULA_VIEWS}:
        return labels
    groups = [np.flatnonzero(labels == c)[:_MOST_MEMBERS] for c in range(labels.max() + 1)]
    same = np.zeros((len(groups),) * 2, bool)
    for a, b in combinations(range(len(groups)), 2):
        allowed = 0.0
        fewer, more = _distinct_levels(features.ties[groups[a]], features.ties[groups[b]])
        if fewer + _LEAST_TIE_GAP < more <= MOST_TIES:
            allowed += _SHIFT_PER_TIE * more
        short, long = _distinct_levels(features.rows[groups[a]], features.rows[groups[b]])
        if long > _LEAST_LENGTH_RATIO * short:
            allowed += _NOISE_OF_ONE_ROW / np.sqrt(short)
        same[a, b] = allowed > 0 and _largest_shift(features, groups[a], groups[b]) <= allowed
    return connected_components(same, directed=False)[1].astype(int)[labels]


def _distinct_levels(first: Array, second: Array) -> tuple[float, float]:
    """The lower and the higher median, or zeros if the two samples overlap."""
    low, high = sorted((first, second), key=lambda values: float(np.median(values)))
    if np.quantile(low, 0.6) >= np.quantile(high, 0.4):
        return 0.0, 0.0
    return float(np.median(low)), float(np.median(high))


def _largest_shift(features: Features, first: Array, second: Array) -> float:
    """The distance between the two groups' means, in the view where it is greatest."""
    shifts = []
    for view in features.parts.keys() - {"pace"}:  # Ties are a slow pace by their nature.
        part = features.parts[view]
        means = np.array([part[group].mean(axis=0) for group in (first, second)])
        vectors = embed(means) if means.ndim == 4 else means
        shifts.append(embedded_distances(vectors, vectors)[0, 1])
    return max(shifts, default=np.inf)
