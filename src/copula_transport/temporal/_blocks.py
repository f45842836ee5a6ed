"""A long recording as a sequence of points, one for each short block of rows.

Each channel, and its Haar details at each scale, is ranked over the whole recording. A copula's
embedding is a mean of cosines of those ranks, so the mean of some blocks' points is the embedding
of all their rows, and any span is described at no further cost.
"""

from collections.abc import Iterator

import numpy as np

from .._eigen import leading_eigen
from .._types import Floats
from ..data._ranks import mid_ranks, rank_codes

# The blocks in a window, which is the shortest spell.
WINDOW = 8
_AXES = 64
_MOST_PAIRS = 2_016


def block_points(values: Floats, block: int) -> Floats:
    """``(blocks, axes)``, scaled so that each view adds equally to the variance of windows."""
    scales = [2**power for power in range((2 * block).bit_length())]
    views: dict[str, list[Floats]] = {"level": [_law(_wave(values), 3, block)]}
    for scale in scales:
        for view, part in _details(values, scale, block):
            views.setdefault(view, []).append(part)
    points = np.hstack([_scaled(np.hstack(parts)) for parts in views.values()])
    if points.shape[1] <= _AXES:
        return points
    if points.shape[1] < len(points):
        return points @ leading_eigen(points.T @ points, _AXES)[1]
    squares, frame = leading_eigen(points @ points.T, _AXES)
    return frame * np.sqrt(np.maximum(squares, 0))


def window_means(points: Floats) -> Floats:
    """The mean of every run of `WINDOW` points."""
    sums = np.vstack([np.zeros(points.shape[1]), points.cumsum(axis=0)])
    return (sums[WINDOW:] - sums[:-WINDOW]) / WINDOW


def _scaled(points: Floats) -> Floats:
    points = points - points.mean(axis=0)
    return points / max(np.sqrt(window_means(points).var(axis=0).sum()), 1e-9)


def _details(values: Floats, scale: int, block: int) -> Iterator[tuple[str, Floats]]:
    """At one scale: the law of the details and of their size, and their two copulas."""
    rows, padded = values.shape[1], np.pad(values, ((0, 0), (scale, scale)), "reflect")
    sums = padded[:, :-1]
    for step in (2**power for power in range(scale.bit_length() - 1)):
        # Doubling, unlike a running total, gives equal stretches exactly equal sums.
        sums = sums[:, step:] + sums[:, :-step]
    details = sums[:, scale : scale + rows] - sums[:, :rows]
    wave = _wave(details)
    yield "detail", _law(wave, 4, block)
    yield "size", _law(_wave(np.abs(details)), 3, block)
    wave = np.nan_to_num(wave)
    yield "lag", _in_blocks(wave * np.roll(wave, 2 * scale, axis=1), block).mean(axis=2)
    a, b = np.triu_indices(len(values), 1)
    near = np.argsort(b - a, kind="stable")[:_MOST_PAIRS]
    pieces = _in_blocks(wave, block)
    yield "pairs", np.array([(piece @ piece.T)[a[near], b[near]] for piece in pieces]) / block


def _wave(values: Floats) -> Floats:
    """The first cosine of each value's rank in the whole recording."""
    return np.cos(np.pi * mid_ranks(rank_codes(values)))


def _law(wave: Floats, terms: int, block: int) -> Floats:
    """The embedded law of the ranks in each block. A missing value adds nothing to it."""
    means, before, cosine = [], np.ones(wave.shape), wave
    for frequency in range(1, terms + 1):
        means.append(np.nansum(_in_blocks(cosine, block), axis=2) / (block * frequency))
        before, cosine = cosine, 2 * wave * cosine - before
    return np.hstack(means)


def _in_blocks(values: Floats, block: int) -> Floats:
    """``(blocks, channels, block)``, without the rows after the last full one."""
    count = values.shape[1] // block
    return values[:, : count * block].reshape(len(values), count, block).swapaxes(0, 1)
