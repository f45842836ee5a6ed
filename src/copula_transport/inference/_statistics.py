"""The two test statistics: a score aimed at targets, and evidence for any smooth dependence."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from .._errors import InputError
from .._types import Array, Floats
from ..copulas._empirical import check_bins
from ..copulas._ranks import rank_codes
from ..copulas._targets import Target, resolve_targets
from ._nulls import Null, gram
from ._rank_scores import N_RESPONSES, N_SCORES, N_WAVES, RESPONSES, WAVES, cell_scores, rank_scores

TARGET_BINS = 60
_ENERGY_KEPT = 0.99
_OCTAVES = 2.0 ** np.arange(5)
# The squared z-score of the dependence looked for: about the least that a test can find.
_SIGNAL = 10.0
_SCORES_AT_ONCE = 2**22


@dataclass(frozen=True, eq=False)
class Aim:
    """The score of a pair against each target, blurred by noise in x or in y.

    For a target with coefficients ``t[j, k]`` on wave j of one variable and response k of the
    other, the score is the sum of ``t[j, k] / k**2`` times the pair's own coefficients, taken both
    ways round. It is stored as a few products of a function of x and a function of y.
    """

    names: tuple[str, ...]
    mixes: tuple[tuple[Floats, Floats], ...]

    @classmethod
    def at(cls, targets: Any, bins: int | None = None) -> "Aim":
        resolved = resolve_targets(targets, TARGET_BINS if bins is None else check_bins(bins))
        return cls(tuple(each.name for each in resolved), tuple(map(_factors, resolved)))

    @cached_property
    def _key(self) -> bytes:
        return b"/".join(mix.tobytes() for pair in self.mixes for mix in pair)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Aim) and self._key == other._key

    def candidates(self, codes: Array, side: int) -> Iterator[Floats]:
        """For ``(series, channels, rows)`` codes, each candidate's ``(series, R, rows)`` scores.

        A candidate is a target on all matched channels together, or on one of them.
        """
        for mixes in self.mixes:
            scores = rank_scores(codes, mixes[side])
            yield scores.reshape(len(codes), -1, codes.shape[-1])
            if codes.shape[1] > 1:
                yield from scores.swapaxes(0, 1)

    def target(self, candidate: Any, n_candidates: int) -> Any:
        """The position of the target of a candidate, or of each in an array."""
        return candidate * len(self.names) // n_candidates

    def __call__(self, x: Array, y: Array, null: Null) -> Floats:
        """The z-score of each candidate, as ``(1 + n_resamples, candidates)``."""
        sides = zip(self.candidates(x[None], 0), self.candidates(y[None], 1), strict=True)
        return np.hstack([null.z_scores(left, right)[:, 0] for left, right in sides])


def _factors(target: Target) -> tuple[Floats, Floats]:
    mixes = _low_rank_score(target.mass.tobytes(), len(target.mass))
    if mixes is None:
        raise InputError(
            f"Target {target.name!r} looks like independence on {len(target.mass)} bins, so a test "
            "cannot aim at it. Choose another target or more bins, or use independence_test."
        )
    return mixes


@lru_cache(maxsize=64)
def _low_rank_score(mass: bytes, bins: int) -> tuple[Floats, Floats] | None:
    """Mixes of the scores of x and of y, whose products sum to nearly all of a target's score."""
    cells = cell_scores(bins)
    damping = np.zeros((N_SCORES, N_SCORES))
    damping[WAVES, RESPONSES] = np.arange(1, N_RESPONSES + 1) ** -2.0
    # Patterns too fine for the responses in both variables, such as a chessboard.
    fine = slice(N_RESPONSES, N_WAVES)
    damping[fine, fine] = np.arange(N_RESPONSES + 1, N_WAVES + 1) ** -2.0
    weights = (damping + damping.T) * (cells @ np.frombuffer(mass).reshape(bins, bins) @ cells.T)
    values, vectors = np.linalg.eigh(gram(cells) / bins)
    root = vectors * np.sqrt(values.clip(0))
    u, sizes, vt = np.linalg.svd(root.T @ weights @ root)
    if sizes[0] < 1e-8:
        return None
    energy = np.cumsum(sizes**2)
    smallest = sizes[np.searchsorted(energy, _ENERGY_KEPT * energy[-1])]
    # Equal singular values stay together, so that a symmetric target keeps a symmetric score.
    kept = sizes > smallest * (1 - 1e-6)
    scale = np.sqrt(sizes[kept] * sizes[0])[:, None]
    return vt[kept] @ root.T @ weights.T / scale, u.T[kept] @ root.T @ weights / scale


def evidence(x: Array, y: Array, null: Null) -> Floats:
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
