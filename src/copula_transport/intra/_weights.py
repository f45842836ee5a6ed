"""Weights for views and lags, learnt without labels from signal over sampling noise."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._errors import InputError, listing
from .._types import Array, Floats
from ..copulas._views import AMPLITUDE_VIEWS
from ..data._panel import Panel
from ..data._ranks import trimmed
from ..parallel._tiles import run_tasks
from ._axes import Spectrum, spectrum
from ._earned import explained_share, neighbours_by
from ._features import Features, build_features
from ._views import Plan

# Weights are learnt on so many series, and the noise on the halves of the first few.
_SAMPLES, _NOISE_SAMPLES = 500, 24
# Halves overstate the noise of short, smooth series, so beyond this share of signal they no
# longer tell a good view from a better one.
_AMPLE_SIGNAL = 0.5
_LEAST_WEIGHT = 0.05
# An amplitude view that is wholly borne out has this share of the weight of all the own ranks.
_FULLY_EARNED = 0.5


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
    stretches : dict
        For embedded views, the axes along which differences count for more; see `Spectrum`.
    """

    shares: dict[str, float]
    gains: dict[str, Floats]
    noise: dict[str, float]
    typical_rows: float = 1.0
    stretches: dict[str, Array] = field(default_factory=dict)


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


def learn_weights(
    panel: Panel, plan: Plan, embedded: Features, stretch: bool, n_jobs: int | None
) -> Weights:
    """Put every view and lag on one scale, and weigh each view by the signal that it holds.

    A single view is left as it is, as are collections too small to show a spread.
    """
    if len(plan.views) == 1 or len(panel) < 3:
        return fixed_weights(plan)
    # In the order of the rank hash, so that the order of the series changes no bit.
    chosen = np.argsort(embedded.fingerprints, kind="stable")[:_SAMPLES]
    # A few stuck sensors differ from the rest in every view, and would pass for its signal.
    stuck = np.array([_has_constant_channel(panel.values[i]) for i in chosen.tolist()])
    chosen = chosen[~stuck] if stuck.mean() < 1 / 3 else chosen
    per_row = float(np.mean(1 / embedded.rows[chosen]))
    errors = _sampling_errors(panel, plan, embedded, chosen[:_NOISE_SAMPLES], n_jobs)
    tasks = [
        (part[chosen], errors[view] * per_row**0.5, plan.view(view).groups(), stretch)
        for view, part in embedded.parts.items()
    ]
    scales, spectra = {}, {}
    results = run_tasks(_examine, tasks, n_jobs=n_jobs, label="Weights")
    for view, (scales[view], *found) in zip(embedded.parts, results, strict=True):
        spectra[view] = Spectrum(*found)
    shares, gains, noise = _shares(spectra), {}, {}
    for view, own in spectra.items():
        variance = own.variance or 1.0
        gains[view] = scales[view] * shares[view] / np.sqrt(2 * variance)
        noise[view] = min(own.noise / variance, 1) / 2 / per_row * shares[view] ** 2
    stretches = {view: own.stretches for view, own in spectra.items() if len(own.stretches)}
    return Weights(shares, gains, noise, float(np.median(embedded.rows)), stretches)


def _examine(vectors: Array, errors: Array, groups: Array, stretch: bool) -> tuple[Any, ...]:
    """A view's `_scales`, then the fields of its `spectrum` on those scales."""
    vectors, errors = _centred(vectors), _centred(errors)
    scales = _scales(vectors, groups)
    unit = (scales / np.sqrt(len(groups))).astype(np.float32).repeat(vectors.shape[2])
    vectors, errors = vectors.reshape(len(vectors), -1), errors.reshape(len(errors), -1)
    vectors *= unit
    return scales, *spectrum(vectors, errors * unit, stretch)


def _shares(spectra: dict[str, Spectrum]) -> dict[str, float]:
    """Weights by signal. Those of amplitude views must also be earned, as a gain is no noise."""
    trust = {
        view: float(np.clip(one.signal / _AMPLE_SIGNAL, _LEAST_WEIGHT, 1))
        for view, one in spectra.items()
    }
    own = [view for view in spectra if view not in AMPLITUDE_VIEWS]
    if 0 < len(own) < len(spectra):
        trusts = [trust[view] for view in own]
        neighbours = neighbours_by([spectra[view] for view in own], trusts)
        for view in spectra.keys() - own:
            earned = _FULLY_EARNED * explained_share(spectra[view], neighbours) * sum(trusts)
            trust[view] = max(trust[view] * earned, _LEAST_WEIGHT)
    return {view: value / sum(trust.values()) for view, value in trust.items()}


def _scales(vectors: Array, groups: Array) -> Floats:
    """For each part of centred vectors, the multiplier that gives its group a variance of 1."""
    variances = np.einsum("nkf,nkf->kf", vectors, vectors).sum(axis=1, dtype=float)
    variances /= len(vectors) - 1
    spread = np.bincount(groups, variances) / np.bincount(groups)
    # A lag on which all series agree, but for rounding, must not be blown up.
    return np.maximum(spread, max(1e-3 * spread.max(), 1e-9))[groups] ** -0.5


def _has_constant_channel(series: Floats) -> bool:
    return bool((np.fmin.reduce(series, axis=1) == np.fmax.reduce(series, axis=1)).any())


def _centred(vectors: Array) -> Array:
    """From the first, so that equal vectors give exactly zero."""
    vectors = vectors - vectors[0]
    vectors -= vectors.mean(axis=0)
    return vectors


def _sampling_errors(
    panel: Panel, plan: Plan, embedded: Features, chosen: Array, n_jobs: int | None
) -> dict[str, Array]:
    """Draws of each view's sampling error times the root of the rows, from two halves of each."""
    kept = [_half(which, trimmed(panel.values[i]).shape[1]) for i in chosen for which in range(2)]
    halves = build_features(
        panel.take(chosen.repeat(2)), plan, exact=False, n_jobs=n_jobs, kept=kept
    )
    scale = np.sqrt(embedded.rows[chosen] / 4, dtype=np.float32)[:, None, None]
    return {view: np.nan_to_num(x[::2] - x[1::2]) * scale for view, x in halves.parts.items()}


def _half(which: int, length: int) -> Array:
    """Alternate short blocks, so that both halves cover the whole recording."""
    return np.arange(length) // int(np.cbrt(length)) % 2 == which
