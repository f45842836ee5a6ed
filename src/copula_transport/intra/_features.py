"""A panel's copulas, built once and in parallel, ready for any number of comparisons."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._errors import InputError, LimitError, check_choice
from .._memory import check_memory
from .._types import Array, Floats
from ..copulas._amplitude import channels_together, pooled_knots, pooled_places
from ..copulas._batch import Batch, all_trimmed, padded, similar_lengths
from ..copulas._empirical import check_bins
from ..copulas._gaussian import GAUSSIAN_METRICS
from ..copulas._margins import pooled_scale
from ..copulas._views import AMPLITUDE_VIEWS, DEFAULT_VIEWS, POOLED_VIEWS, VIEWS, choose_lags
from ..data._panel import Panel
from ..data._stored import chosen
from ..parallel._tiles import run_tasks
from ..transport._embedding import FREQUENCIES
from ._vectors import VECTOR_VIEWS
from ._views import Plan, TooFewRows

MAX_FEATURE_BYTES = 12e9
_NEEDS_TWO_CHANNELS = ("pairs", "moves", "joint", "gaussian")
# A batch takes a few hundredths of a second: a copula costs its rows plus a fixed part.
_ROWS_PER_BATCH, _ROWS_PER_COPULA, _BATCHES_WANTED = (5e6, 3e7), 300, 4
_MOST_VALUES = 2**20  # so that a batch of many channels stays in the cache


@dataclass(frozen=True, eq=False)
class Features:
    """For each view, an array with one entry per series; their rows, ties and rank hash."""

    parts: dict[str, Array]
    rows: Array
    ties: Floats
    fingerprints: Array

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: Array | slice) -> "Features":
        """The features of some of the series."""
        parts = {view: part[positions] for view, part in self.parts.items()}
        return Features(
            parts, self.rows[positions], self.ties[positions], self.fingerprints[positions]
        )


def make_plan(
    panel: Panel,
    views: str | Sequence[str] | None,
    bins: int | None,
    amplitude: bool,
    **options: Any,
) -> Plan:
    """Check the options, and fit the lags and the pooled scales to a usable panel."""
    n_channels = len(panel.channels)
    asked = DEFAULT_VIEWS if views is None else (views,) if isinstance(views, str) else views
    asked = (*asked, *AMPLITUDE_VIEWS) if amplitude else asked
    names = tuple(dict.fromkeys(check_choice("A view", view, VIEWS) for view in asked))
    usable = tuple(view for view in names if n_channels > 1 or view not in _NEEDS_TWO_CHANNELS)
    if not usable:
        need = f"The views {names} need two or more channels" if names else "No view was given"
        raise InputError(f"{need}. Use 'lags', or compare the series with each other (inter).")
    series, lengths = all_trimmed(panel.values)
    plan = Plan(
        usable,
        n_channels,
        check_bins(bins),
        choose_lags(lengths),
        margin_scale=pooled_scale(series) if "margins" in usable else None,
        knots=pooled_knots(series) if set(usable) & set(POOLED_VIEWS) else None,
        rate=panel.rate,
        together=channels_together(n_channels),
        **options,
    )
    check_choice("gaussian_metric", plan.gaussian_metric, GAUSSIAN_METRICS)
    return plan


def build_features(
    panel: Panel,
    plan: Plan,
    *,
    exact: bool,
    n_jobs: int | None,
    kept: list[Array] | None = None,
) -> Features:
    """Describe every series: by its copulas if ``exact``, else by their embedding.

    ``kept`` masks the rows of each `trimmed` series that are used. A copula left with none is NaN.
    """
    series, lengths = all_trimmed(panel.values)
    n_copulas = _check_size(plan, lengths, exact)
    cost = n_copulas * (lengths + _ROWS_PER_COPULA)
    cost = cost / np.clip(cost.sum() / (_BATCHES_WANTED - 0.5), *_ROWS_PER_BATCH)
    cost = np.maximum(cost, lengths * plan.n_channels / _MOST_VALUES)
    groups = list(similar_lengths(lengths, cost))
    tasks = [
        (
            chosen(series, group),
            kept and [kept[i] for i in group],
            plan,
            exact,
        )
        for group in groups
    ]
    parts: dict[str, Array] = {}
    rows, ties, fingerprints = (np.empty(len(panel), dtype) for dtype in (int, float, np.uint64))
    results = run_tasks(_describe_batch, tasks, n_jobs=n_jobs, label="Copulas")
    for group, (found, facts, fault) in zip(groups, results, strict=True):
        rows[group], ties[group], fingerprints[group] = facts
        if fault:
            place, view, part, count = fault
            raise InputError(
                f"In series {str(panel.names[group[place]])!r}, the copula of "
                f"{plan.view(view).names(panel.channels)[part]} has only {count} rows without a "
                f"gap. Leave out that series, its channel with the most gaps, or the view {view!r}."
            )
        for view, block in found.items():
            if view not in parts:
                parts[view] = _allocate(plan, view, block, lengths, exact)
            parts[view][group, ..., : block.shape[-1]] = block
    return Features(parts, rows, ties, fingerprints)


def _allocate(plan: Plan, view: str, block: Array, lengths: Array, exact: bool) -> Array:
    if exact and view == "joint":  # Rank points are as many as the rows.
        return np.full((len(lengths), 1, *plan.view(view).grid(lengths.max())), np.nan)
    return np.empty((len(lengths), *block.shape[1:]), block.dtype)


def _describe_batch(
    series: Sequence[Floats], kept: list[Array] | None, plan: Plan, exact: bool
) -> tuple[dict[str, Array], list[Array], list[Any] | None]:
    values, mask = padded(series), padded([m[None] for m in kept])[:, 0] == 1 if kept else None
    batch = Batch(values, mask, None if plan.knots is None else pooled_places(values, plan.knots))
    try:
        if exact:
            found = {view: plan.view(view).described(batch) for view in plan.views}
        else:
            found = plan.embedded(batch, plan.views)
        fault = None
    except TooFewRows as error:
        place, view, part, count = error.args
        found, fault = {}, [int(place), view, int(part), int(count)]
    return (
        found,
        [batch.present // plan.n_channels, batch.tie_shares(), batch.fingerprints()],
        fault,
    )


def _check_size(plan: Plan, lengths: Array, exact: bool) -> int:
    """Refuse features that would not fit in memory; return the copulas of one series."""
    views = [plan.view(name) for name in plan.views]
    counts = [len(view.groups()) for view in views]
    sizes = [
        8 * np.prod(view.grid(lengths.max()))
        if exact and view.name not in VECTOR_VIEWS
        else 4 * FREQUENCIES**2
        for view in views
    ]
    size = len(lengths) * np.dot(counts, np.array(sizes, float))
    what = f"{sum(counts):,} copulas for each of {len(lengths):,} series"
    remedy = "Use method='embedding', or fewer" if exact else "Use fewer"
    remedy += " views, channels or series; for windows, a longer step."
    if size > MAX_FEATURE_BYTES:
        raise LimitError(
            f"{what} need {size / 1e9:,.0f} GB; the limit is {MAX_FEATURE_BYTES / 1e9:.0f} GB. "
            + remedy
        )
    # Learning the weights, and choosing among the series, each take about one more copy.
    check_memory(2 * size, f"Keeping {what}", remedy)
    return sum(counts)
