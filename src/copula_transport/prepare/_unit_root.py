"""A Bayes factor for a unit root, from the low frequencies of a series' ranks.

This is Müller and Watson's low-frequency test. The first cosine transforms of a series are nearly
independent and normal, with variances that follow its spectrum: flat if it settles, and falling
as the square of the frequency if it wanders. Noise at high frequencies, such as that of rounding
or of a bid-ask bounce, changes neither. Only the order of the values is used.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.fft import dct

from .._chunks import chunks
from .._jit import kernel, plain
from .._types import Array, Floats

FEWEST_ROWS = 8
# Below this, noise and a walk can look alike, so noise is not sure to be noise.
_SHORT = 50
_QUANTILES = np.arange(1, 16) / 16
# A series settles if it returns to its middle in a tenth of its rows, and this often in all.
_SLOWEST_RETURN, _FEWEST_RETURNS = 0.1, 60


def unit_root_evidence(channels: Sequence[Floats]) -> Floats:
    """For each vector without gaps, the log Bayes factor of wandering against settling.

    It is 0 for one that is too short to judge, and minus infinity for plain noise or a constant.
    """
    evidence, lengths = np.zeros(len(channels)), np.array([len(values) for values in channels])
    for n in set(lengths[lengths >= FEWEST_ROWS].tolist()):
        for some in chunks(np.flatnonzero(lengths == n), n):
            evidence[some] = _evidence(np.array([channels[i] for i in some.tolist()], float))
    return evidence


def _evidence(values: Floats) -> Floats:
    n = values.shape[1]
    ranks, moves = _coarse_ranks(values, plain(np.sort(values)[:, (n * _QUANTILES).astype(int)]))
    precisions, offsets, n_wandering = _models(n)
    terms = precisions.shape[1]
    power = dct(ranks, overwrite_x=True)[:, 1 : terms + 1] ** 2
    fits = offsets - terms / 2 * np.log(np.maximum(power @ precisions.T, 1e-300))
    odds = np.exp(fits - fits.max(axis=1, keepdims=True)) + 1e-300
    evidence = np.log(odds[:, :n_wandering].mean(axis=1) / odds[:, n_wandering:].mean(axis=1))
    # A slow return differs from a walk only in degree, and must not part two alike series.
    evidence[(odds.argmax(axis=1) == n_wandering) & (evidence < 0)] /= 3
    noise = (odds[:, -1] > 0.05) & (n >= _SHORT)
    # One or two steps in a long series are a level that is seldom set, wherever they fall.
    stepped = (moves <= 2) & (n >= _SHORT)
    evidence[stepped], noise[stepped] = np.inf, False
    return np.where(noise | (moves == 0), -np.inf, evidence)


@kernel
def _coarse_ranks(values: Floats, cuts: Floats) -> tuple[Floats, Array]:
    """Twice the cuts below each value, plus those equal to it; and how often each vector moves."""
    ranks, moves = np.zeros(values.shape), np.zeros(len(values), np.int64)
    for v in range(len(values)):
        own, out = values[v], ranks[v]
        for cut in cuts[v]:
            for t in range(len(own)):
                out[t] += np.float64(own[t] > cut) + np.float64(own[t] >= cut)
        for t in range(len(own) - 1):
            moves[v] += own[t] != own[t + 1]
    return ranks, moves


@lru_cache(maxsize=256)
def _models(n: int) -> tuple[Floats, Floats, int]:
    """Each model's precisions of the cosine transforms, and its log determinant.

    The models that wander come first, and their number last. The final one is white noise.
    """
    angles = np.pi / n * np.arange(1, min(n - 1, max(64, int(2 * n**0.5))) + 1)

    def autoregression(rate: float) -> Floats:
        return 1 / (rate**2 + (1 - rate) * (2 - 2 * np.cos(angles)))

    def noisy_walk(frequency: float) -> Floats:  # The noise outweighs the walk above it.
        return autoregression(0) + (n / (np.pi * frequency)) ** 2

    least = min(max(_SLOWEST_RETURN, _FEWEST_RETURNS / n), 1)
    corners = max(n**0.5 / 2, 8) * 2.0 ** np.arange(3)
    wandering = [autoregression(0), autoregression(least / 4), *map(noisy_walk, corners)]
    settling = [autoregression(min(rate, 1)) for rate in (least, 2 * least, max(least, 0.5))]
    # A walk that makes a fortieth of the variance misleads less than its removal would.
    spectra = np.array([*wandering, *settling, noisy_walk(n**0.5 / 8), autoregression(1)])
    return 1 / spectra, -np.log(spectra).sum(axis=1) / 2, len(wandering)
