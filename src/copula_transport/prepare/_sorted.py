"""Rows that are independent, and only seem to trend because they were sorted by one channel."""

from collections.abc import Sequence

import numpy as np

from .._types import Floats

# The changes of independent noise have an autocorrelation of -0.5, and those of a walk of 0.
_MIDWAY, _ERRORS = -0.25, 2.3
_HEAD = 8


def is_sorted(channels: Sequence[Floats]) -> bool:
    """Whether one channel is in order, and each other is a curve of it, perhaps with noise.

    Beside a running total or a count of the rows, some other channel has a memory of its own.
    """
    if len(channels) < 2 or len({len(values) for values in channels}) > 1:
        return False
    heads = np.diff([values[:_HEAD] for values in channels])
    for position in np.flatnonzero(~((heads > 0).any(axis=1) & (heads < 0).any(axis=1))).tolist():
        gaps = np.diff(channels[position])
        if (gaps > 0).any() != (gaps < 0).any():
            others = (np.diff(values) for i, values in enumerate(channels) if i != position)
            return all(_is_curve(moves, gaps) or _is_noise(moves) for moves in others)
    return False


def _is_curve(moves: Floats, gaps: Floats) -> bool:
    """Whether the slope seldom turns; with any noise it does half of the time."""
    slopes = moves[gaps != 0] / gaps[gaps != 0]
    bends = np.diff(slopes)
    bends = np.sign(bends) * (np.abs(bends) > 1e-6 * np.abs(slopes[1:]))
    return not moves[gaps == 0].any() and (bends[1:] * bends[:-1] < 0).sum() <= len(bends) / 8


def _is_noise(moves: Floats) -> bool:
    moves = moves.clip(*np.quantile(moves, [0.02, 0.98]))
    moves = moves - moves.mean()
    return bool(
        moves[1:] @ moves[:-1] < min(_MIDWAY, -_ERRORS / len(moves) ** 0.5) * (moves @ moves)
    )
