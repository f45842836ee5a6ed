"""Profiles: how a channel's rank, or its pace, runs from the start of a series to its end.

A copula with time resolves four waves over a recording, which blurs a gesture. A profile keeps one
number for each row, and so can afford many more.
"""

import numpy as np

from .._jit import kernel
from .._types import Array, Floats
from ._batch import Batch

SHAPE_WAVES, PACE_WAVES = 16, 8
_STEP = 2.0**-15


def shape_vectors(batch: Batch) -> Floats:
    """``(series, channels, waves)``: each channel's ranks in (0, 1), as a sum of cosines."""
    return cosine_terms(_unit_ranks(batch.ranks), batch, SHAPE_WAVES)[..., 1:]


def pace_vectors(batch: Batch) -> Floats:
    """``(series, channels, 1 + waves)``: how far ranks move in a row, overall and over time."""
    return cosine_terms(_paces(_unit_ranks(batch.ranks)), batch, PACE_WAVES)


def cosine_terms(values: Floats, batch: Batch, waves: int) -> Floats:
    """The mean of ``(series, channels, rows)`` values, then their first cosines over each series.

    Rows that are NaN, or that the batch does not keep, are left out. The values are overwritten.
    """
    spans = batch.lengths - (batch.values.shape[2] - values.shape[2])
    terms = np.empty((*values.shape[:2], 1 + waves))
    terms[..., :1], counts = centre(values, batch.kept_mask())
    for span in np.unique(spans).tolist():
        own = np.s_[:] if spans.min() == spans.max() else spans == span
        terms[own, :, 1:] = values[own, :, :span] @ _cosines(span, waves)
    terms[..., 1:] /= counts
    return terms


@kernel
def _cosines(span: int, waves: int) -> Floats:
    """`exactly`, by Chebyshev's recurrence."""
    table = np.empty((span, waves))
    for t in range(span):
        first = np.cos(np.pi * (t + 0.5) / span)
        before, wave = 1.0, first
        for k in range(waves):
            table[t, k] = np.rint(2**0.5 * wave / _STEP) * _STEP
            before, wave = wave, 2 * first * wave - before
    return table


@kernel
def centre(values: Floats, kept: Array) -> tuple[Floats, Floats]:
    """Leave the values `exactly` less their means, and 0 where left out; give means and counts."""
    means, counts = np.empty((2, values.shape[0], values.shape[1], 1))
    for s in range(values.shape[0]):
        for c in range(values.shape[1]):
            row, keep, total, n = values[s, c], kept[s], 0, 0
            for t in range(len(row)):
                used = keep[t] & (row[t] == row[t])
                total += int(np.int32(np.rint(row[t] / _STEP) if used else 0.0))
                n += used
            counts[s, c, 0] = max(n, 1)
            means[s, c, 0] = total * _STEP / max(n, 1)
            middle = np.rint(means[s, c, 0] / _STEP)
            for t in range(len(row)):
                used = keep[t] & (row[t] == row[t])
                row[t] = (np.rint(row[t] / _STEP) - middle) * _STEP if used else 0.0
    return means, counts


def exactly(values: Floats) -> Floats:
    """Rounded so that sums of products are exact, whatever the padding, the order or the BLAS."""
    return np.rint(values / _STEP) * _STEP


@kernel
def _unit_ranks(ranks: Array) -> Floats:
    units = np.empty(ranks.shape)
    for s in range(ranks.shape[0]):
        for c in range(ranks.shape[1]):
            own, out, n = ranks[s, c], units[s, c], 0
            for t in range(len(own)):
                n += own[t] >= 0
            for t in range(len(own)):
                out[t] = (own[t] + 1.0) / (2 * n) if own[t] >= 0 else np.nan
    return units


@kernel
def _paces(units: Floats) -> Floats:
    paces = np.empty((units.shape[0], units.shape[1], units.shape[2] - 1))
    for s in range(units.shape[0]):
        for c in range(units.shape[1]):
            own, out = units[s, c], paces[s, c]
            for t in range(len(out)):
                # The root lets a smooth channel differ from a very smooth one.
                out[t] = np.sqrt(np.abs(own[t + 1] - own[t]))
    return paces
