"""Level and scale, from each channel's ranks among the values of the whole collection.

Pooled ranks ignore the units, and any increasing map that all series share, but not a series' own
gain. Each view is scaled so that its distances are of the size of a copula's.
"""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np
from scipy.special import ndtri

from .._jit import kernel, plain
from .._types import Array, Floats
from ._batch import Batch
from ._margins import quantiles
from ._profiles import centre, cosine_terms, exactly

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
    longest = max(one.shape[1] for one in series)
    each = min(max(_VALUES_POOLED // len(series), _FEWEST_POOLED), longest)
    pool = np.empty((len(series[0]), len(series), each))
    for position, one in enumerate(series):
        pool[:, position] = quantiles(one, each)
    return quantiles(pool.reshape(len(pool), -1), KNOTS)


def pooled_places(values: Floats, knots: Floats) -> Array:
    """Where ``(series, channels, rows)`` values lie among the `pooled_knots`; -1 for NaN."""
    return _places(plain(values), plain(knots))


@kernel
def _places(values: Floats, knots: Floats) -> Array:
    places, below = np.empty(values.shape, np.int16), np.empty(values.shape[2], np.uint32)
    for c in range(values.shape[1]):
        own, through = knots[c], np.full(KNOTS, KNOTS)
        for k in range(KNOTS - 2, -1, -1):
            through[k] = through[k + 1] if own[k] == own[k + 1] else k + 1
        for s in range(len(values)):
            # A search without branches, a step at a time for all rows so that they overlap.
            row, step = values[s, c], KNOTS // 2
            below[:] = 0
            while step:
                for t in range(len(row)):
                    below[t] += step * (own[np.uint32(below[t] + step - 1)] < row[t])
                step //= 2
            for t in range(len(row)):
                at = below[t]
                place = at + through[at] if own[at] == row[t] else 2 * (at + (own[at] < row[t]))
                places[s, c, t] = -1 if np.isnan(row[t]) else place
    return places


def level_vectors(batch: Batch) -> Floats:
    """``(series, channels, quantiles)`` of the pooled normal scores."""
    scores = np.where(batch.kept_mask()[:, None], _looked_up(_SCORES, batch), np.nan)
    return np.nan_to_num(quantiles(scores)) / 16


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
    kept = batch.kept_mask()
    sizes = [centre(np.abs(details), kept)[0] for details in _haar_details(batch, lags)]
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
    for lag in lags:
        yield _details(sums, counts, batch.lengths, min(lag, batch.reach))


@kernel
def _details(sums: Floats, counts: Floats, lengths: Array, h: int) -> Floats:
    details = np.full((len(sums), sums.shape[1], sums.shape[2] - 2 * h), np.nan)
    for s in range(len(sums)):
        for c in range(sums.shape[1]):
            total, n, out = sums[s, c], counts[s, c], details[s, c]
            for t in range(lengths[s] + 1 - 2 * h):  # A stretch with no values has no mean.
                middle, end = np.uint64(t + h), np.uint64(t + 2 * h)
                later = (total[end] - total[middle]) / (n[end] - n[middle])
                out[t] = later - (total[middle] - total[t]) / (n[middle] - n[t])
    return details


def covariance_vectors(batch: Batch, together: int) -> Floats:
    """``(series, channels, together)``: the logarithm of the pooled scores' covariance matrix."""
    scores = _looked_up(_SCORES, batch)
    return _logarithm(_covariances(scores, batch, together), _RESOLUTION)[:, : scores.shape[1]]


def channels_together(n_channels: int) -> int:
    """How many successive channels share a covariance matrix, so that its size stays bounded."""
    return ceil(n_channels / ceil(n_channels / _MOST_TOGETHER))


def _covariances(values: Floats, batch: Batch, together: int) -> Floats:
    """``(series, groups, together, together)``. Constant channels fill the last group.

    The values are overwritten.
    """
    spare = np.full((len(values), -values.shape[1] % together, values.shape[2]), np.nan)
    centred = np.hstack([values, spare]) if spare.size else values
    counts = centre(centred, batch.kept_mask())[1]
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
