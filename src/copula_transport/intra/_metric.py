"""The combined intra distance between built features."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import iadd
from typing import Any

import numpy as np

from .._errors import InputError, check_choice
from .._types import Array, Floats
from ..copulas._views import VIEWS
from ..data._panel import Panel
from ..parallel._tiles import fill_matrix, run_tasks
from ..transport._embedding import embedded_distances
from ..transport._points import check_solver
from ._budget import within_budget
from ._features import Features, build_features, make_plan
from ._vectors import VECTOR_VIEWS
from ._views import Plan
from ._weights import Weights, fixed_weights, learn_weights

METHODS = ("auto", "exact", "embedding", "sinkhorn")
_SECONDS_WITHOUT_TILES = 0.5

Learner = Callable[[Panel, Plan, Features, bool, int | None], Weights]


@dataclass(frozen=True, eq=False)
class Metric:
    """A distance between series, with everything that it learnt from a collection."""

    plan: Plan
    weights: Weights
    method: str

    @property
    def exact(self) -> bool:
        """Whether copulas are compared by transport, as opposed to through the embedding."""
        return self.method != "embedding"

    def features(self, panel: Panel, n_jobs: int | None, **options: Any) -> Features:
        """What `distances` compares."""
        return build_features(panel, self.plan, exact=self.exact, n_jobs=n_jobs, **options)

    def distances(self, a: Features, b: Features | None, n_jobs: int | None) -> Floats:
        """Each of ``a`` against each of ``b``, or of ``a`` itself."""
        if self.exact:
            seconds = _exact_seconds(self.plan, int(a.rows.max()))
        else:
            seconds = sum(5e-9 + 2e-11 * part[0].size for part in a.parts.values())
            if b is None and len(a) ** 2 * seconds < _SECONDS_WITHOUT_TILES:
                # One symmetric product for each view is quicker, and equal bit for bit.
                tasks = [(v, a.rows, x, a.rows, x, True, self) for v, x in a.parts.items()]
                matrix = reduce(iadd, run_tasks(_view_tile, tasks, n_jobs=n_jobs, label="Views"))
                np.fill_diagonal(matrix, 0.0)
                return matrix
        rows, columns = ([side.rows, *side.parts.values()] for side in (a, b or a))
        matrix = fill_matrix(
            _tile,
            rows,
            None if b is None else columns,
            args=(self,),
            seconds_per_pair=seconds,
            n_jobs=n_jobs,
            label="Distances",
        )
        if b is None:
            np.fill_diagonal(matrix, 0.0)
        return matrix


def fit_metric(
    panel: Panel,
    *,
    n_jobs: int | None,
    views: str | Sequence[str] | None = None,
    amplitude: bool = False,
    bins: int | None = None,
    method: str = "auto",
    weights: str | Mapping[str, float] = "equal",
    ground: str = "cityblock",
    reg: float | None = None,
    gaussian_metric: str = "bures",
    learn: Learner = learn_weights,
) -> tuple[Metric, Features]:
    """Resolve the options for a usable panel, and build its features."""
    solver = "sinkhorn" if check_choice("method", method, METHODS) == "sinkhorn" else "exact"
    check_solver(ground, solver, reg)
    if method == "embedding" and ground != "cityblock":
        raise InputError(f"The embedding has no ground cost {ground!r}. Use method='exact'.")
    if views is None and isinstance(weights, Mapping) and set(weights) <= set(VIEWS):
        views = list(weights)
    options = {"ground": ground, "solver": solver, "reg": reg, "gaussian_metric": gaussian_metric}
    plan = make_plan(panel, views, bins, bool(amplitude), **options)
    if method == "auto":  # Never by the number of series: the two methods' scales differ.
        method = "embedding" if ground == "cityblock" else "exact"
    features = None
    if isinstance(weights, Mapping):
        combination = fixed_weights(plan, weights)
    elif check_choice("weights", weights, ("equal", "learn")) == "equal" or len(plan.views) == 1:
        combination = fixed_weights(plan)
    else:
        plan = within_budget(plan, panel, n_jobs)
        features = build_features(panel, plan, exact=False, n_jobs=n_jobs)
        combination = learn(panel, plan, features, method == "embedding", n_jobs)
    metric = Metric(plan, combination, method)
    if metric.exact or features is None:
        features = metric.features(panel, n_jobs)
    return metric, features


def _exact_seconds(plan: Plan, rows: int) -> float:
    return sum(plan.view(view).seconds(rows) for view in plan.views)


def _tile(a: Sequence[Array], b: Sequence[Array], upper_only: bool, metric: Metric) -> Floats:
    total = np.zeros((len(a[0]), len(b[0])))
    for name, left, right in zip(metric.plan.views, a[1:], b[1:], strict=True):
        total += _view_tile(name, a[0], left, b[0], right, upper_only, metric)
    return total


def _view_tile(
    name: str, a_rows: Array, a: Array, b_rows: Array, b: Array, upper_only: bool, metric: Metric
) -> Floats:
    weights = metric.weights
    gains = weights.gains[name]
    if metric.exact and name not in VECTOR_VIEWS:
        distances = _weighted_exact(metric.plan, name, a, b, gains, upper_only)
    else:
        stretches = weights.stretches.get(name)
        distances = embedded_distances(a, a if upper_only else b, gains[:, None], stretches)
    a_excess, b_excess = (1 / rows - 1 / weights.typical_rows for rows in (a_rows, b_rows))
    if weights.noise[name] and (a_excess.any() or b_excess.any()):
        # Shorter series are noisier, and would otherwise be far from everything.
        squares = distances**2
        corrected = squares - weights.noise[name] * np.add.outer(a_excess, b_excess)
        distances = np.sqrt(np.clip(corrected, squares / 9, squares * 9))
    return distances


def _weighted_exact(
    plan: Plan, name: str, a: Array, b: Array, gains: Floats, upper_only: bool
) -> Floats:
    total = np.zeros((len(a), len(b)))
    for gain in np.unique(gains[gains > 0]):
        same = gains == gain
        left, right = (np.ascontiguousarray(side[:, same]) for side in (a, b))
        total += gain * same.mean() * plan.view(name).exact(left, right, upper_only)
    return total
