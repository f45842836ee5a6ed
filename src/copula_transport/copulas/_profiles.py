"""Profiles: how a channel's rank, or its pace, runs from the start of a series to its end.

A copula with time resolves four waves over a recording, which blurs a gesture. A profile keeps one
number for each row, and so can afford many more.
"""

import numpy as np

from .._types import Array, Floats
from ._batch import Batch

SHAPE_WAVES, PACE_WAVES = 16, 8


def shape_vectors(batch: Batch) -> Floats:
    """``(series, channels, waves)``: each channel's ranks in (0, 1), as a sum of cosines."""
    return cosine_terms(_unit_ranks(batch), batch, SHAPE_WAVES)[..., 1:]


def pace_vectors(batch: Batch) -> Floats:
    """``(series, channels, 1 + waves)``: how far ranks move in a row, overall and over time."""
    # The root lets a smooth channel differ from a very smooth one.
    return cosine_terms(np.sqrt(np.abs(np.diff(_unit_ranks(batch)))), batch, PACE_WAVES)


def cosine_terms(values: Floats, batch: Batch, waves: int) -> Floats:
    """The mean of ``(series, channels, rows)`` values, then their first cosines over each series.

    Rows that are NaN, or that the batch does not keep, are left out.
    """
    values, counts = summable(values, batch)
    means = values.sum(axis=2, keepdims=True, where=~np.isnan(values)) / counts
    centred = np.nan_to_num(values - exactly(means), copy=False)
    spans = batch.lengths - (batch.values.shape[2] - values.shape[2])
    terms = np.empty((*values.shape[:2], waves))
    for span in np.unique(spans):
        angles = np.pi * np.outer(np.arange(span) + 0.5, np.arange(1, waves + 1)) / span
        terms[spans == span] = centred[spans == span, :, :span] @ exactly(2**0.5 * np.cos(angles))
    return np.concatenate([means, terms / counts], axis=2)


def summable(values: Floats, batch: Batch) -> tuple[Floats, Array]:
    """The values `exactly`, with NaN in rows that are not kept; and the count of the others."""
    values = exactly(values)
    if batch.kept is not None:
        values = np.where(batch.kept[:, None, : values.shape[2]], values, np.nan)
    return values, np.maximum(np.count_nonzero(~np.isnan(values), axis=2, keepdims=True), 1)


def exactly(values: Floats) -> Floats:
    """Rounded so that sums of products are exact, whatever the padding, the order or the BLAS."""
    return np.rint(values * 2.0**15) * 2.0**-15


def _unit_ranks(batch: Batch) -> Floats:
    present = batch.ranks >= 0
    rows = np.count_nonzero(present, axis=2, keepdims=True)
    return np.where(present, (batch.ranks + 1.0) / np.maximum(2 * rows, 1), np.nan)
