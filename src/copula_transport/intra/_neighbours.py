"""Nearest neighbours of one series. Exact searches skip the solves that bounds make needless."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._errors import check_choice, check_count
from .._types import Array, Floats
from ..data._names import name_index
from ..data._query import resolve_query
from ..prepare._prepare import prepare
from ..transport._bounds import cross_bounds
from ._distance import as_recordings
from ._features import Features
from ._metric import Metric, fit_metric
from ._views import JointGrid, JointPoints, PairCopulas, Plan, View

_LARGEST_BATCH = 512


def nearest_neighbours(
    query: Any,
    X: Any,
    *,
    count: int = 5,
    views: str | Sequence[str] | None = None,
    bins: int | None = None,
    method: str = "exact",
    weights: str | Mapping[str, float] = "equal",
    transform: str | None = "auto",
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """The series of a collection nearest to one series, by the intra distance.

    The answer is that of sorting a row of `distance_matrix` with the same ``method``. Lower
    bounds rule out most series without solving their transport problems.

    Parameters
    ----------
    query : name or series
        The name of a series of ``X``, which is then not its own neighbour; or a new series, of
        shape ``(T,)`` or ``(d, T)`` or a pandas object with time in rows.
    X : collection of series
    count : int
        How many to return, if there are so many.
    method : {"exact", "embedding"}
        The embedding is several times as fast, and ranks series nearly alike.
    views, bins, weights, transform, n_jobs
        As in `distance_matrix`. Lags, weights and the transform are settled on ``X`` alone.

    Returns
    -------
    DataFrame
        ``series`` and ``distance``, nearest first; ties are in the order of ``X``.
        ``attrs["skipped"]`` is the share of transport problems that were not solved.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> t = np.arange(100.0)
    >>> X = {"opposed": [t, -t], "together": [t, t**2], "wave": [t, np.sin(t)]}
    >>> ct.nearest_neighbours([t, t], X, count=2, views="pairs")["series"].tolist()
    ['together', 'wave']
    """
    count, panel = check_count("count", count), as_recordings(X)
    check_choice("method", method, ("exact", "embedding"))
    query = resolve_query(query, panel.names, panel.channels)
    series = prepare(panel, transform, by="intra")
    metric, features = fit_metric(
        series.moves, views=views, bins=bins, method=method, weights=weights, n_jobs=n_jobs
    )
    others = np.arange(len(panel))
    if isinstance(query, int):
        one, others = features.take(others[[query]]), np.delete(others, query)
    else:
        one = metric.features(series.recipe.replay(query).moves, n_jobs)
    distances, skipped = search(metric, one, features, others, count, n_jobs)
    table = nearest_table(panel.names, distances, others, count, skipped)[1]
    table.attrs["notes"] = series.panel.notes
    return table


def search(
    metric: Metric, one: Features, features: Features, others: Array, count: int, n_jobs: int | None
) -> tuple[Floats, float]:
    """Distances from ``one``, which may be infinite beyond the nearest; and the share skipped."""
    if metric.method == "exact" and metric.plan.ground == "cityblock":
        return _pruned(metric, one, features, others, count, n_jobs)
    return metric.distances(one, features, n_jobs)[0], 0.0


def nearest_table(
    names: list[Hashable], distances: Floats, others: Array, count: int, skipped: float
) -> tuple[Array, pd.DataFrame]:
    """The positions of the nearest of ``others``, and their names and distances."""
    best = others[np.argsort(distances[others], kind="stable")[:count]]
    table = pd.DataFrame(
        {"series": name_index(names[i] for i in best), "distance": distances[best]}
    )
    table.attrs["skipped"] = skipped
    return best, table


class _GridBounds(View):
    def groups(self) -> Array:
        return Plan.view(self.plan, self.name).groups()

    def exact(self, a: Array, b: Array, upper_only: bool) -> Floats:
        return cross_bounds(a, b)


class _BoundingPlan(Plan):
    """Compares by lower bounds. A metric rises with each EMD, so it yields a lower bound too."""

    def view(self, name: str) -> View:
        return _GridBounds(self, name)


def _pruned(
    metric: Metric, one: Features, features: Features, others: Array, count: int, n_jobs: int | None
) -> tuple[Floats, float]:
    """Distances, infinite for series proved not to be among the nearest; and the share skipped.

    The distance is a sum over views. Each term starts as a bound and is replaced by its value,
    until the sum passes the distance of the last of the nearest series found so far.
    """
    plan = metric.plan

    def term(name: str, positions: Array | slice, kind: type[Plan] = Plan) -> Floats:
        single = replace(metric, plan=kind(**{**vars(plan), "views": (name,)}))
        a, b = (replace(f, parts={name: f.parts[name]}) for f in (one, features))
        return single.distances(a, b.take(positions), n_jobs)[0]

    terms, solves = np.zeros((len(plan.views), len(features))), {}
    for row, name in enumerate(plan.views):
        view = plan.view(name)
        if isinstance(view, PairCopulas | JointGrid | JointPoints):
            solves[row] = int(np.count_nonzero(metric.weights.gains[name]))
        if not isinstance(view, JointPoints):  # Rank points have no bound but zero.
            terms[row] = term(name, slice(None), _BoundingPlan if row in solves else Plan)
    # Views that take the least time for their part of the distance go first.
    seconds = [plan.view(name).seconds(int(features.rows.max())) for name in plan.views]
    rows = sorted(solves, key=lambda row: -terms[row].mean() / seconds[row])

    distances, limit, solved, size = np.full(len(features), np.inf), np.inf, 0, count
    waiting = others[np.argsort(sum(terms[:, others]), kind="stable")]
    while len(waiting):
        batch, waiting = waiting[:size], waiting[size:]
        for row in rows:
            if len(batch):
                terms[row, batch] = term(plan.views[row], batch)
                solved += solves[row] * len(batch)
                batch = batch[sum(terms[:, batch]) <= limit]
        distances[batch] = sum(terms[:, batch])
        if len(waiting):
            limit = np.partition(distances, count - 1)[count - 1]
            waiting = waiting[sum(terms[:, waiting]) <= limit]
        size = min(2 * size, _LARGEST_BATCH)
    whole = sum(solves.values()) * len(others)
    return distances, float(1 - solved / whole) if whole else 0.0
