"""The simple alternative: distances from Pearson's correlation."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import euclidean_distances

from .._types import Floats
from ..copulas._views import MAX_CHANNEL_PAIRS
from ..data._panel import Panel
from ..data._ranks import trimmed


def between_series(moves: Panel, signed: bool) -> Floats:
    """``sqrt((1 - r) / 2)``, with r averaged over channels."""
    table = moves.joined()[1]
    mean = sum(_pearson(table[:, c]) for c in range(table.shape[1])) / table.shape[1]
    return np.sqrt(np.maximum(1 - (mean if signed else np.abs(mean)), 0) / 2)


def within_series(moves: Panel, lags: Sequence[int]) -> Floats:
    """Between correlation matrices or, with one channel, between autocorrelations."""
    if len(moves.channels) == 1:
        return euclidean_distances([_autocorrelations(trimmed(x)[0], lags) for x in moves.values])
    a, b = np.triu_indices(len(moves.channels), 1)
    some = np.s_[:: -(-len(a) // MAX_CHANNEL_PAIRS)]
    return euclidean_distances([_pearson(series)[a[some], b[some]] for series in moves.values])


def _pearson(rows: Floats) -> Floats:
    """Correlations of rows, each pair on its shared columns; zero where there is no evidence."""
    if np.isnan(rows).any():
        return np.nan_to_num(pd.DataFrame(rows.T).corr().to_numpy())
    return np.corrcoef(rows / np.abs(rows).max(axis=1, keepdims=True))


def _autocorrelations(values: Floats, lags: Sequence[int]) -> list[float]:
    centred = np.nan_to_num(values - np.nanmean(values))
    centred /= np.abs(centred).max()
    return [centred[lag:] @ centred[:-lag] / (centred @ centred) for lag in lags]
