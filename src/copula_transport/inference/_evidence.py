"""The statistic of the test with no hint: evidence for any smooth dependence."""

import numpy as np

from .._types import Array, Floats
from ..data._ranks import rank_codes
from ._rank_scores import N_RESPONSES, N_SCORES, N_WAVES, RESPONSES, WAVES, rank_scores
from ._shifts import Shifts
from ._shuffles import Shuffles, gram

_OCTAVES = 2.0 ** np.arange(5)
# The squared z-score of the dependence looked for: about the least that a test can find.
_SIGNAL = 10.0
_SCORES_AT_ONCE = 2**22


def evidence(x: Array, y: Array, null: Shuffles | Shifts) -> Floats:
    """The log Bayes factor for smooth dependence, as ``(1 + n_resamples, 1)``.

    Each alternative says that one response of one channel follows a random curve of a channel of
    the other series, whose waves lie around one octave. Its likelihood ratio has a closed form
    in the z-scores. The statistic is their mean, with simpler alternatives weighing more.
    """
    octaves_away = np.log2(np.arange(1, N_WAVES + 1)[:, None] / _OCTAVES)
    variances = np.exp(-2 * octaves_away**2)
    variances *= _SIGNAL / variances.sum(axis=0)
    prior = np.outer(np.arange(1, N_RESPONSES + 1) ** -3.0, 1 / _OCTAVES)
    offset = np.log(prior / (2 * prior.sum())) - np.log1p(variances).sum(axis=0) / 2
    gain = variances / (1 + variances) / 2

    (x, x_shares), (y, y_shares) = _with_common_factor(x), _with_common_factor(y)
    basis = np.eye(N_SCORES)
    # Channels go together where memory allows, since each call draws the resamples anew.
    per_channel = N_WAVES * (x.shape[1] + N_RESPONSES * len(y) * null.n_resamples)
    step, parts = max(1, _SCORES_AT_ONCE // per_channel), []
    for x_part, y_part in ((WAVES, RESPONSES), (RESPONSES, WAVES)):
        right = rank_scores(y, basis[y_part]).reshape(-1, y.shape[1])
        for start in range(0, len(x), step):
            some = slice(start, start + step)
            left = rank_scores(x[some], basis[x_part])
            z = null.coefficients(left.reshape(-1, x.shape[1]), right)
            z = z.reshape(len(z), *left.shape[:2], len(y), -1)
            z = z.transpose((0, 1, 3, 4, 2) if x_part is WAVES else (0, 1, 3, 2, 4))
            shares = np.log(np.outer(x_shares[some], y_shares))[..., None, None]
            parts.append(_log_sum((z**2 @ gain + offset + shares).reshape(len(z), -1)))
    return _log_sum(np.hstack(parts))


def _log_sum(logs: Floats) -> Floats:
    top = logs.max(axis=1, keepdims=True)
    return top + np.log(np.exp(logs - top).sum(axis=1, keepdims=True))


def _with_common_factor(codes: Array) -> tuple[Array, Floats]:
    """Add the first principal component, with half the prior: it pools weak links."""
    d = len(codes)
    if d == 1:
        return codes, np.ones(1)
    levels = rank_scores(codes, np.eye(N_SCORES)[RESPONSES][:1])[:, 0]
    loadings = np.linalg.eigh(gram(levels).round(6))[1][:, -1]
    factor = rank_codes((loadings @ levels).round(9)[None])
    return np.vstack([codes, factor]), np.append(np.full(d, 0.5 / d), 0.5)
