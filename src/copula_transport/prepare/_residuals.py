"""Residuals of normal scores from a smooth function of factors, in level and in spread."""

import numpy as np

from .._types import Floats
from ..data._collection import MIN_ROWS
from ..data._ranks import normal_scores, own_generator, rank_codes
from ._dead_quotes import stale_rows

_RIDGE = 1e-6
_SPREAD_ROUNDS = 3


def latent_scores(moves: Floats) -> Floats:
    """The normal scores of ``(series, rows)`` changes, with stale ones missing and ties broken.

    The residual of a tied value is the factor itself, negated, so ties would seem to move together.
    """
    moves = np.array([np.where(stale_rows(one), np.nan, one) for one in moves])
    codes = np.where(np.isnan(moves), np.nan, rank_codes(moves))
    for one in codes:
        counts = np.bincount(one[~np.isnan(one)].astype(int), minlength=1)
        if counts.sum() - counts.max() < min(MIN_ROWS, counts.sum() / 4):  # It hardly moves.
            one[:] = np.nan
        one += own_generator(one).random(len(one)) / 2
    return normal_scores(codes)


def residuals(scores: Floats, factors: Floats) -> Floats:
    """``(score - mean) / spread`` for ``(series, rows)`` scores, both additive cubic splines.

    The mean is fitted twice, the second time weighted by the spread. NaN stays NaN.
    """
    known = ~np.isnan(scores)
    basis, scores = _basis(factors, int(np.median(known.sum(axis=1)))), np.nan_to_num(scores)
    plain, weights = _Fit(basis, known.astype(float)), known.astype(float)
    for _ in range(2):
        errors = scores - _Fit(basis, weights)(scores)
        sizes, log_spread = np.abs(errors), np.zeros(scores.shape)
        sizes /= np.maximum((sizes * known).sum(axis=1) / known.sum(axis=1).clip(1), 1e-9)[:, None]
        for _ in range(_SPREAD_ROUNDS):  # Fisher scoring of a gamma model with a log link
            log_spread += plain(sizes / np.exp(log_spread) - 1).clip(-1, 1)
        weights = known * np.exp(-2 * log_spread.clip(-1.5))
    return np.where(known, errors / np.exp(log_spread), np.nan)


class _Fit:
    """Weighted least squares on one basis, with other weights for each series."""

    def __init__(self, basis: Floats, weights: Floats) -> None:
        grams = np.array([(basis * own) @ basis.T for own in weights])
        self.inverses = np.linalg.inv(grams + _RIDGE * np.eye(len(basis)))
        self.basis, self.weights = basis, weights

    def __call__(self, values: Floats) -> Floats:
        sums = (values * self.weights) @ self.basis.T
        return (self.inverses @ sums[..., None])[..., 0] @ self.basis


def _basis(factors: Floats, n_rows: int) -> Floats:
    """A constant, and for each factor's normal score as many terms as the rows can bear."""
    from scipy.interpolate import BSpline

    terms = max(1, min(round(n_rows ** (1 / 3)), n_rows // (15 * len(factors))))
    degree, parts = min(terms, 3), [np.ones((1, factors.shape[1]))]
    for score in np.nan_to_num(normal_scores(factors)):
        reach = np.abs(score).max() + 1e-9
        inner = np.linspace(-1, 1, terms - degree + 2)[1:-1] * 0.75 * reach
        knots = np.r_[[-reach] * (degree + 1), inner, [reach] * (degree + 1)]
        parts.append(BSpline.design_matrix(score, knots, degree).toarray().T[1:])
    return np.vstack(parts)
