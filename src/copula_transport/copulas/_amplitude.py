"""Level and scale, from each channel's ranks among the values of the whole collection.

Pooled ranks ignore the units, and any increasing map that all series share, but not a series' own
gain. Each view is scaled so that its distances are of the size of a copula's.
"""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np
from scipy.special import ndtri

from .._types import Array, Floats
from ._batch import Batch
from ._margins import quantiles
from ._profiles import cosine_terms, exactly, summable

KNOTS, _VALUES_POOLED, _FEWEST_POOLED = 4_096, 2**17, 16
_WAVES, _MOST_TOGETHER = 4, 64
# About the step between two knots, in normal scores: a smaller spread cannot be measured.
_RESOLUTION = 1e-3
_SHRINKAGE = 0.01
# A value's place is twice the knots below it, plus those that it equals.
_RANKS = (np.arange(2 * KNOTS + 1) + 1) / (2 * KNOTS + 2)
_SCORES = exactly(ndtri(_RANKS))


def pooled_knots(series: Sequence[Floats]) -> Floats:
    """For each channel, order statistics of all series together, each series counting equally."""
    each = max(_VALUES_POOLED // len(series), _FEWEST_POOLED)
    return quantiles(np.hstack([quantiles(one, each) for one in series]), KNOTS)


def pooled_places(values: Floats, knots: Floats) -> Array:
    """Where ``(series, channels, rows)`` values lie among the `pooled_knots`; -1 for NaN."""
    places = np.empty(values.shape, np.int16)
    for channel, own in enumerate(knots):
        below = own.searchsorted(values[:, channel])
        at = np.minimum(below, len(own) - 1)
        through = own.searchsorted(own, "right")[at]
        places[:, channel] = below + np.where(own[at] == values[:, channel], through, below)
    places[np.isnan(values)] = -1
    return places


def level_vectors(batch: Batch) -> Floats:
    """``(series, channels, quantiles)`` of the pooled normal scores."""
    return np.nan_to_num(quantiles(summable(_looked_up(_SCORES, batch), batch)[0])) / 16


def course_vectors(batch: Batch) -> Floats:
    """``(series, channels, terms)``: the embedded law of the pooled rank and the time."""
    terms = []
    for wave in range(1, _WAVES + 1):
        values = _looked_up(2**0.5 * np.cos(np.pi * wave * _RANKS), batch)
        damping = np.pi * np.hypot(wave, np.arange(_WAVES + 1))
        terms.append(cosine_terms(values, batch, _WAVES) / damping)
    return np.concatenate(terms, axis=2)


def power_vectors(batch: Batch, lags: Sequence[int]) -> Floats:
    """``(series, lags * channels, 1)``: the log mean size of the Haar details at each scale."""
    each = (summable(np.abs(details), batch) for details in _haar_details(batch, lags))
    sizes = [np.nansum(own, axis=2, keepdims=True) / n_rows for own, n_rows in each]
    return np.log(np.hstack(sizes) + _RESOLUTION) / 8


def rhythm_vectors(batch: Batch, lags: Sequence[int], together: int) -> Floats:
    """``(series, lags * channels, together)``: the log covariance of the details at each scale.

    On this scale a subject's own mixing of the sources is nearly a constant, and can be removed.
    """
    logs = []
    for details in _haar_details(batch, lags):
        covariances = _covariances(details, batch, together)
        # A common reference leaves an axis with no variance, whose logarithm would be all noise.
        total = np.einsum("sgcc->s", covariances)[:, None, None]
        floor = _SHRINKAGE * total / details.shape[1] + _RESOLUTION**2
        logs.append(_logarithm(covariances, floor)[:, : details.shape[1]])
    return np.hstack(logs)


def _haar_details(batch: Batch, lags: Sequence[int]) -> Iterator[Floats]:
    """At each scale, the change in the pooled scores' mean from one stretch to the next."""
    scores = _looked_up(_SCORES, batch)
    sums, counts = (
        np.pad(part, ((0, 0), (0, 0), (1, 0))).cumsum(axis=2)
        for part in (np.nan_to_num(scores), (~np.isnan(scores)).astype(float))
    )
    inside = np.arange(scores.shape[2]) < batch.lengths[:, None, None]
    for lag in lags:
        h = min(lag, batch.reach)
        with np.errstate(invalid="ignore"):  # A stretch with no values has no mean.
            means = (sums[..., h:] - sums[..., :-h]) / (counts[..., h:] - counts[..., :-h])
        yield np.where(inside[..., 2 * h - 1 :], means[..., h:] - means[..., :-h], np.nan)


def covariance_vectors(batch: Batch, together: int) -> Floats:
    """``(series, channels, together)``: the logarithm of the pooled scores' covariance matrix."""
    scores = _looked_up(_SCORES, batch)
    return _logarithm(_covariances(scores, batch, together), _RESOLUTION)[:, : scores.shape[1]]


def channels_together(n_channels: int) -> int:
    """How many successive channels share a covariance matrix, so that its size stays bounded."""
    return ceil(n_channels / ceil(n_channels / _MOST_TOGETHER))


def _covariances(values: Floats, batch: Batch, together: int) -> Floats:
    """``(series, groups, together, together)``. Constant channels fill the last group."""
    spare = np.full((len(values), -values.shape[1] % together, values.shape[2]), np.nan)
    scores, counts = summable(np.hstack([values, spare]) if spare.size else values, batch)
    centred = np.nan_to_num(scores - exactly(np.nansum(scores, axis=2, keepdims=True) / counts))
    centred, counts = (x.reshape(len(x), -1, together, x.shape[2]) for x in (centred, counts))
    return centred @ centred.mT / np.sqrt(counts * counts.mT)


def _logarithm(covariances: Floats, floor: Floats | float) -> Floats:
    """A row for each channel."""
    values, vectors = np.linalg.eigh(covariances)
    logs = np.log(np.maximum(values, 0) + floor)
    rows = (vectors * logs[:, :, None]) @ vectors.mT / 16
    return rows.reshape(len(rows), -1, rows.shape[-1])


def _looked_up(table: Floats, batch: Batch) -> Floats:
    assert batch.places is not None
    return np.append(table, np.nan)[batch.places]
