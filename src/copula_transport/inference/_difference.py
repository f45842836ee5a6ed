"""Whether conditions differ in their copulas, and in which."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, check_count, listing
from .._types import Array, Seed
from ..copulas._views import COPULA_VIEWS, DEFAULT_VIEWS
from ..data._convert import as_panel
from ..data._filters import BANDS, Band
from ..data._groups import per_series
from ..data._notes import Note
from ..data._panel import Panel
from ..data._rates import known_rates
from ..data._schema import option
from ..intra._distance import as_recordings
from ..intra._features import build_features, make_plan
from ..intra._views import Plan
from ..parallel._task import one_blas_thread
from ..prepare._prepare import prepare
from ..transport._embedding import pair_damping
from ._design import Design, design_of
from ._difference_result import DifferenceResult
from ._relabelling import judge, relabellings


@dataclass(frozen=True, eq=False)
class _Family:
    """One view of all series, in one band."""

    plan: Plan
    view: str
    vectors: Array
    band: str | None = None
    envelope: bool = False


def difference_test(
    X: Any,
    labels: Any = None,
    *,
    groups: Any = None,
    views: str | Sequence[str] | None = None,
    bands: Any = None,
    amplitude: bool = False,
    bins: int | None = None,
    transform: str | None = "auto",
    alpha: float = 0.05,
    n_resamples: int = 9_999,
    rng: Seed = 0,
    n_jobs: int | None = -1,
) -> DifferenceResult:
    """Test whether two or more conditions differ in their dependence, and find where.

    Each subject's embedded copulas are averaged by condition. If subjects have several conditions,
    the labels are shuffled within each; otherwise whole subjects are. Every copula is scored by
    the share of its variance that the conditions explain, and the chance of any false finding
    among them is held at ``alpha`` (Westfall and Young 1993).

    Parameters
    ----------
    X : collection of series
        Windows, epochs or recordings; see `as_panel`.
    labels, groups : list, dict or Series, optional
        Each series' condition and subject; by default, the panel's. Without groups, each
        recording is taken as independent of the others.
    views : names, optional
        The copulas to search; by default `DEFAULT_VIEWS` and "lags".
    bands : "all", or a list of bands as in `Panel.band`, optional
        Also search, in each band, the pairs of channels and the pairs of their envelopes.
    amplitude, bins, transform, n_jobs
        As in `CopulaClustering`.
    alpha : float
    n_resamples : int
        The relabellings to draw. If there are no more than that, all are used.
    rng : int or numpy.random.Generator

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> X = np.random.default_rng(0).normal(size=(48, 3, 200))
    >>> subject, task = np.arange(48) // 4, np.arange(48) % 2
    >>> X[:, 2] += 0.5 * task[:, None] * X[:, 0]
    >>> found = ct.difference_test(X, task, groups=subject, views="pairs")
    >>> found.design, found.pvalue < 0.001, found.significant["name"].tolist()
    ('within', True, ['channel 0 with channel 2'])
    """
    count = check_count("n_resamples", n_resamples)
    if not isinstance(alpha, Real) or not 0 < alpha < 1:
        raise InputError(f"alpha must be between 0 and 1; got {alpha!r}.")
    panel = _labelled(as_panel(as_recordings(X), groups=groups), labels)
    series = prepare(panel, transform, by="intra").moves
    plan = make_plan(series, (*DEFAULT_VIEWS, "lags") if views is None else views, bins, amplitude)
    features = build_features(series, plan, exact=False, n_jobs=n_jobs)
    design = design_of(series, features.fingerprints)
    families = [_Family(plan, view, part) for view, part in features.parts.items()]
    order = np.argsort(features.fingerprints, kind="stable")
    tables, parts = [], []
    for family in (*families, *_in_bands(series, bands, bins, amplitude, n_jobs)):
        means = _means(family.vectors[order], design.units[order])
        tables.append(_described(family, series, means, design))
        parts.append(_directions(means, design.strata))
    labellings = relabellings(design.labels, design.strata, count, np.random.default_rng(rng))
    with one_blas_thread():
        verdict = judge(parts, labellings)
    table = pd.concat(tables, ignore_index=True).assign(
        effect=verdict.shares, statistic=verdict.scores, pvalue_adjusted=verdict.adjusted
    )
    table = table.sort_values("statistic", ascending=False, kind="stable", ignore_index=True)
    notes = [*series.notes, *design.notes]
    # With two conditions, each relabelling may have a mirror image that scores the same.
    if len(labellings) * alpha < 2:
        text = (
            f"There are only {len(labellings)} relabellings, too few for a p-value well under "
            f"{alpha:g}. The test needs more subjects, or a larger n_resamples."
        )
        notes.append(Note("few_subjects", text))
    about = (design.kind, design.conditions, design.n_subjects, len(labellings) - 1)
    return DifferenceResult(verdict.pvalue, table, *about, float(alpha), tuple(notes), design.unit)


def _labelled(panel: Panel, labels: Any) -> Panel:
    """The series that have a condition."""
    known = panel.labels if labels is None else per_series(panel, labels, "labels")
    if known is None or not known.count():
        raise InputError(
            f"The series have no conditions to compare. Give them with {option('labels')}, or cut "
            "epochs or windows from a recording that has events."
        )
    panel = replace(panel, labels=known)
    if lacking := list(known.index[known.isna()]):
        text = f"Left out {len(lacking):,} series without a condition: {listing(lacking, 4)}."
        panel = panel.take(np.flatnonzero(known.notna())).noting(Note("left_out", text, lacking))
    return panel


def _in_bands(
    series: Panel, bands: Any, bins: int | None, amplitude: bool, n_jobs: int | None
) -> Iterator[_Family]:
    if isinstance(bands, str):
        top = known_rates(series, "A search in bands").min() / 2
        every = [name for name, (_, high) in BANDS.items() if high < top]
        bands = every if bands == "all" else bands.split(",")
    elif isinstance(bands, tuple | list) and bands and isinstance(bands[0], Real):
        bands = [bands]
    for given in () if bands is None else bands:
        name = given if isinstance(given, str) and given in BANDS else Band.of(given).name
        narrow, view = series.band(given), "pairs" if len(series.channels) > 1 else "lags"
        for envelope, signal in enumerate((narrow, narrow.envelope())):
            views = [view, "levels"] if envelope and amplitude else [view]
            plan = make_plan(signal, views, bins, False)
            for own, part in build_features(signal, plan, exact=False, n_jobs=n_jobs).parts.items():
                yield _Family(plan, own, part, name, bool(envelope))


def _means(vectors: Array, codes: Array) -> Array:
    each = range(codes.max() + 1)
    return np.array([vectors[codes == code].mean(axis=0, dtype=float) for code in each])


def _directions(means: Array, strata: Array) -> Array:
    """Each unit's deviation at unit length, so that no one subject decides the test."""
    deviations = means - _means(means, strata)[strata]
    deviations /= np.maximum(np.linalg.norm(deviations, axis=(1, 2), keepdims=True), 1e-6)
    return (deviations - _means(deviations, strata)[strata]).astype(np.float32)


def _described(family: _Family, series: Panel, means: Array, design: Design) -> pd.DataFrame:
    """A row for each copula: what it is, and its correlation in each condition."""
    plan, channels = family.plan, series.channels
    where = f", in the envelope of {family.band}" if family.envelope else f", in {family.band}"
    names = [name + where * bool(family.band) for name in plan.view(family.view).names(channels)]
    correlations = np.full((len(design.conditions), len(names)), np.nan)
    if family.view in COPULA_VIEWS:
        places = [
            # The second variable is -1 where it is the time.
            (
                channels[a],
                channels[b] if one.right >= 0 else None,
                one.scale,
            )
            for one in plan.blocks(family.view)
            for a, b in one.pairs.tolist()
        ]
        correlations = _means(means[..., 0], design.labels) / pair_damping(plan.bins)[0, 0]
    else:
        own = [None] if family.view in ("joint", "gaussian") else channels
        lags = plan.lags if family.view in ("power", "rhythms") else [0] * len(names)
        places = [(channel, None, lag) for lag in lags for channel in own][: len(names)]
    table = pd.DataFrame(places, columns=["x", "y", "lag"], dtype=object).astype({"lag": int})
    table.insert(0, "name", names)
    table.insert(1, "view", family.view)
    table["lag_ms"], table["band"] = 1000 * table["lag"] / (series.rate or np.nan), family.band
    each = zip(design.conditions, correlations, strict=True)
    return table.assign(**{f"in {condition}": values for condition, values in each})
