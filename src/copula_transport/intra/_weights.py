"""Weights for views and lags, learnt without labels from signal over sampling noise."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from .._errors import InputError, listing
from .._types import Array, Floats
from ..copulas._batch import trimmed
from ..data._panel import Panel
from ._features import Features, build_features
from ._views import Plan

_NOISE_SAMPLES = 24
# Halves overstate the noise of short, smooth series, so beyond this share of signal in a view's
# variance they no longer tell a good view from a better one.
_AMPLE_SIGNAL = 0.25
_LEAST_WEIGHT = 0.05
# A copula's noise lies mostly in this many of its coordinates.
_TERMS_THAT_COUNT = 4


@dataclass(frozen=True, eq=False)
class Weights:
    """How the views' distances are combined.

    Attributes
    ----------
    shares : dict
        Each view's share of the weight; they sum to 1.
    gains : dict
        For each view, the multiplier of each of its copulas' distances, share included.
    noise : dict
        For each view, the squared distance that sampling adds, times the rows of the series.
    typical_rows : float
        Distances are corrected to the noise of series of this length.
    """

    shares: dict[str, float]
    gains: dict[str, Floats]
    noise: dict[str, float]
    typical_rows: float = 1.0


def fixed_weights(plan: Plan, weights: Mapping[str, float] | None = None) -> Weights:
    """Given weights, or equal ones, on the plain mean of each view's distances."""
    weights = dict.fromkeys(plan.views, 1.0) if weights is None else weights
    given = np.array([weights.get(view, np.nan) for view in plan.views], float)
    if not (np.isfinite(given).all() and given.min() >= 0 and given.any()):
        raise InputError(
            f"weights must give each of the views {listing(plan.views, 99)} a number, none "
            f"negative and not all zero; got {dict(weights)}."
        )
    shares = dict(zip(plan.views, (given / given.sum()).tolist(), strict=True))
    gains = {view: np.full(len(plan.view(view).groups()), shares[view]) for view in shares}
    return Weights(shares, gains, dict.fromkeys(shares, 0.0))


def learn_weights(panel: Panel, plan: Plan, embedded: Features, n_jobs: int | None) -> Weights:
    """Put every view and lag on one scale, and discount the views that hold only noise.

    A single view is left as it is, as are collections too small to show a spread.
    """
    if len(plan.views) == 1 or len(panel) < 3:
        return fixed_weights(plan)
    noise = _sampling_noise(panel, plan, embedded, n_jobs)
    trust, gains, floors = {}, {}, {}
    for view, vectors in embedded.parts.items():
        groups = plan.view(view).groups()
        spread, own_noise = (
            np.bincount(groups, values) / np.bincount(groups)
            for values in (_variances(vectors), noise[view])
        )
        # A lag on which all series agree, but for rounding, must not be blown up.
        spread = np.maximum(spread, max(1e-3 * spread.max(), 1e-9))
        noise_share = np.minimum(own_noise / spread * np.mean(1 / embedded.rows), 1).mean()
        # Only the signal that stands clear of the error in its own estimate counts.
        freedom = _TERMS_THAT_COUNT * len(groups) * min(len(panel), _NOISE_SAMPLES)
        signal = 1 - noise_share * (1 + 2 / np.sqrt(freedom))
        trust[view] = float(np.clip(signal / _AMPLE_SIGNAL, _LEAST_WEIGHT, 1))
        gains[view] = _rounded(1 / np.sqrt(2 * spread))[groups]
        floors[view] = noise_share / 2 / np.mean(1 / embedded.rows)
    total = sum(trust.values())
    shares = {view: float(_rounded(value / total)) for view, value in trust.items()}
    return Weights(
        shares,
        {view: gains[view] * shares[view] for view in shares},
        {view: float(_rounded(floors[view])) * shares[view] ** 2 for view in shares},
        float(np.median(embedded.rows)),
    )


def _variances(vectors: Array) -> Floats:
    """The variance of each copula's vector across series, without a copy of them all."""
    mean = vectors.mean(axis=0, dtype=np.float64)
    squares = np.einsum("nkf,nkf->k", vectors, vectors, dtype=np.float64)
    return (squares - len(vectors) * (mean**2).sum(axis=1)) / (len(vectors) - 1)


def _sampling_noise(
    panel: Panel, plan: Plan, embedded: Features, n_jobs: int | None
) -> dict[str, Floats]:
    """Each copula's sampling variance times the rows, from the two halves of some series."""
    chosen = np.argsort(embedded.fingerprints, kind="stable")[:_NOISE_SAMPLES]
    kept = [_half(which, trimmed(panel.values[i]).shape[1]) for i in chosen for which in range(2)]
    halves = build_features(
        panel.take(chosen.repeat(2)), plan, exact=False, n_jobs=n_jobs, kept=kept
    )
    scale = np.sqrt(embedded.rows[chosen] / 4, dtype=np.float32)[:, None, None]
    gaps = {view: np.nan_to_num(part[::2] - part[1::2]) for view, part in halves.parts.items()}
    # The variance, not the mean square: a difference that all series share is no noise.
    return {view: _variances(gap * scale) for view, gap in gaps.items()}


def _half(which: int, length: int) -> Array:
    """Alternate short blocks, so that both halves cover the whole recording."""
    return np.arange(length) // int(np.cbrt(length)) % 2 == which


def _rounded(values: Floats | float) -> Array:
    """Drop the last digits, which depend on the order in which the series were summed."""
    return np.asarray(values).astype(np.float32).astype(np.float64)
