"""How far a clustering agrees with plain correlation, and with known labels."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from sklearn.metrics.pairwise import euclidean_distances

from .._errors import InputError, listing
from .._types import Array, Floats
from ..copulas._batch import trimmed
from ..copulas._views import MAX_CHANNEL_PAIRS
from ..data._panel import Panel
from ..prepare._changes import with_changes
from ._algorithms import cut, tree
from ._solution import Solution
from ._spaces import IntraSpace, Space


def agreement(
    space: Space, solution: Solution, levels: Panel | None, known: pd.Series | None
) -> pd.DataFrame:
    """The ARI and AMI with a correlation clustering (given ``levels``), and ``known`` labels."""
    labels, landmarks, rows = solution.labels, solution.landmarks, {}
    if levels is not None:
        # Any two methods agree on one cluster, and on a cluster for each series.
        k = labels.max() + 1
        rows["correlation"] = [np.nan, np.nan]
        if 1 < k < len(landmarks):
            moves = with_changes(levels.take(landmarks), space.kind)
            plain = cut(tree(correlation_distances(space, moves), "ward"), k)
            rows["correlation"] = _scores(plain, labels[landmarks])
    if known is not None:
        classes = pd.factorize(known)[0]
        rows["labels"] = _scores(classes[classes >= 0], labels[classes >= 0])
    return pd.DataFrame.from_dict(rows, orient="index", columns=["ari", "ami"])


def known_labels(labels: Any, names: Sequence[Hashable]) -> pd.Series:
    """One label for each series, by name or by position; missing where there is none."""
    if isinstance(labels, Mapping | pd.Series):
        by_name = dict(labels.items())
        known = pd.Series([by_name.get(name) for name in names], dtype=object)
    elif np.ndim(labels) == 1 and len(labels) == len(names):
        known = pd.Series(list(labels), dtype=object)
    else:
        raise InputError(
            f"labels must hold one label for each of the {len(names)} series, or map their names "
            f"to labels; got the shape {np.shape(labels)}."
        )
    if known.count() < min(2, len(names)):
        raise InputError(
            f"labels cover {known.count()} of the series, which are called {listing(names, 4)}. "
            "Index them by those names, or pass a list in the order of the series."
        )
    return known


def correlation_distances(space: Space, moves: Panel) -> Floats:
    """What a user of Pearson's correlation would cluster.

    Inter: ``sqrt((1 - r) / 2)``, with r averaged over channels. Intra: the Euclidean distance
    between correlation matrices or, with one channel, between autocorrelations.
    """
    if not isinstance(space, IntraSpace):
        table = moves.joined()[1]
        mean = sum(_pearson(table[:, c]) for c in range(table.shape[1])) / table.shape[1]
        return np.sqrt(np.maximum(1 - (mean if space.signed else np.abs(mean)), 0) / 2)
    if len(moves.channels) == 1:
        lags = space.metric.plan.lags
        return euclidean_distances([_autocorrelations(trimmed(x)[0], lags) for x in moves.values])
    a, b = np.triu_indices(len(moves.channels), 1)
    some = np.s_[:: -(-len(a) // MAX_CHANNEL_PAIRS)]
    return euclidean_distances([_pearson(series)[a[some], b[some]] for series in moves.values])


def _scores(a: Array, b: Array) -> list[float]:
    return [adjusted_rand_score(a, b), adjusted_mutual_info_score(a, b)]


def _pearson(rows: Floats) -> Floats:
    """Correlations of rows, each pair on its shared columns; zero where there is no evidence."""
    if np.isnan(rows).any():
        return np.nan_to_num(pd.DataFrame(rows.T).corr().to_numpy())
    return np.corrcoef(rows / np.abs(rows).max(axis=1, keepdims=True))


def _autocorrelations(values: Floats, lags: Sequence[int]) -> list[float]:
    centred = np.nan_to_num(values - np.nanmean(values))
    centred /= np.abs(centred).max()
    return [centred[lag:] @ centred[:-lag] / (centred @ centred) for lag in lags]
