"""How much a series remembers of its past, judged from its ranks. It decides the null."""

import numpy as np
from scipy.fft import dct
from scipy.special import chdtrc

from .._types import Array
from ._rank_scores import N_SCORES, RESPONSES, rank_scores

_LEVEL_AND_SPREAD = np.eye(N_SCORES)[RESPONSES][:2]
_LAGS = 10
_SLOWEST = 4
# The ratio in `wanders` is near 1 for noise, 3 for AR(1) at 0.9 over 500 rows, 100 for a walk.
_WANDERING_RATIO = 8


def is_memoryless(codes: Array) -> bool:
    """Whether the level and the spread of ``(channels, rows)`` codes pass Ljung-Box tests."""
    scores = rank_scores(codes, _LEVEL_AND_SPREAD).reshape(-1, codes.shape[-1])
    scores = scores[scores.any(axis=1)]
    n = scores.shape[1]
    lags = np.arange(1, min(_LAGS, n // 5) + 1)
    products = np.array([np.vecdot(scores[:, lag:], scores[:, :-lag]) for lag in lags])
    box = n * (n + 2) / (n - lags) @ (products / np.vecdot(scores, scores)) ** 2
    return bool(chdtrc(len(lags), box.max()) > 0.05 / len(scores))


def wanders(codes: Array) -> Array:
    """For ``(..., channels, rows)`` codes, whether some channel never settles within the sample.

    The spectrum of such a channel is still rising at the lowest frequencies: a walk, with or
    without noise on top, or a trend. Shifts are no valid null when both series wander.
    """
    slowest = int(np.clip(codes.shape[-1] // 8, 1, _SLOWEST))
    power = dct(rank_scores(codes, _LEVEL_AND_SPREAD[:1])[..., 0, :])[..., 1:] ** 2
    slow, faster = power[..., :slowest], power[..., 2 * slowest : 10 * slowest]
    return np.any(slow.mean(axis=-1) > _WANDERING_RATIO * faster.mean(axis=-1), axis=-1)
