"""Nearest neighbours of one series. Exact searches skip the solves that bounds make needless."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from .._errors import InputError, check_count, listing
from .._types import Array, Floats
from ..cluster._spaces import IntraSpace, Space, intra_space
from ..data._convert import with_channels
from ..data._panel import Panel
from ..prepare._usable import check_usable
from ..transport._bounds import cross_bounds
from ._distance import as_recordings
from ._features import Features
from ._metric import Metric
from ._views import JointGrid, JointPoints, PairCopulas, Plan, View

if TYPE_CHECKING:
    from ..cluster._estimator import CopulaClustering

_LARGEST_BATCH = 512


def nearest_neighbours(
    query: Any,
    X: Any,
    *,
    count: int = 5,
    views: str | Sequence[str] | None = None,
    bins: int | None = None,
    weights: str | Mapping[str, float] = "equal",
    transform: str | None = "none",
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """The series of a collection nearest to one series, by the exact intra distance.

    The answer is that of sorting a row of ``distance_matrix(X, method="exact")``, but lower
    bounds rule out most series without solving their transport problems.

    Parameters
    ----------
    query : name or series
        The name of a series of ``X``, which is then not its own neighbour; or a new series, of
        shape ``(T,)`` or ``(d, T)`` or a pandas object with time in rows.
    X : collection of series
    count : int
        How many to return, if there are so many.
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
    count, panel = check_count("count", count), check_usable(as_recordings(X))
    query = _resolve(query, panel.names, panel.channels)
    space, levels = intra_space(
        panel, transform, views=views, bins=bins, method="exact", weights=weights, n_jobs=n_jobs
    )
    table = _search(space, panel.names, query, count, n_jobs)[1]
    table.attrs["notes"] = levels.notes
    return table


def neighbours(model: "CopulaClustering", series: Any, count: int = 5) -> pd.DataFrame:
    """The ``series``, ``distance`` and ``cluster`` of the fitted series nearest to one series."""
    check_is_fitted(model)
    count, query = check_count("count", count), _resolve(series, model.names_, model.channels_)
    positions, table = _search(model._space, model.names_, query, count, model.n_jobs)
    table["cluster"] = model.labels_[positions]
    return table


def _resolve(query: Any, names: list[Hashable], channels: list[Hashable]) -> int | Panel:
    """The position of a named series, or a new one as a panel."""
    if pd.api.types.is_hashable(query):
        if query in names:
            return names.index(query)
        is_tuple = isinstance(query, tuple) and not all(isinstance(item, Real) for item in query)
        if is_tuple or pd.api.types.is_scalar(query):
            by_text = {str(name): name for name in names}
            close = [repr(by_text[text]) for text in get_close_matches(str(query), by_text)]
            hint = f"Did you mean {' or '.join(close)}?" if close else f"Try {listing(names)}."
            raise InputError(f"No series is called {query!r}. {hint}")
    panel = with_channels(query if isinstance(query, Panel) else {"query": query}, channels)
    if len(panel) > 1:
        raise InputError(f"Neighbours are found for one series at a time; got {len(panel)}.")
    return panel


def _search(
    space: Space, names: list[Hashable], query: int | Panel, count: int, n_jobs: int | None
) -> tuple[Array, pd.DataFrame]:
    one = space.take(np.array([query])) if isinstance(query, int) else space.place(query, n_jobs)
    others = np.arange(len(space))
    others = np.delete(others, query) if isinstance(query, int) else others
    if isinstance(one, IntraSpace) and isinstance(space, IntraSpace) and _has_bounds(one.metric):
        distances, skipped = _pruned(one, space.features, others, count, n_jobs)
    else:
        distances, skipped = one.distances(space, n_jobs)[0], 0.0
    best = others[np.argsort(distances[others], kind="stable")[:count]]
    found = pd.Index([names[position] for position in best], tupleize_cols=False)
    table = pd.DataFrame({"series": found, "distance": distances[best]})
    table.attrs["skipped"] = skipped
    return best, table


def _has_bounds(metric: Metric) -> bool:
    return metric.method == "exact" and metric.plan.ground == "cityblock"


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
    query: IntraSpace, features: Features, others: Array, count: int, n_jobs: int | None
) -> tuple[Floats, float]:
    """Distances, infinite for series proved not to be among the nearest; and the share skipped.

    The distance is a sum over views. Each term starts as a bound and is replaced by its value,
    until the sum passes the distance of the last of the nearest series found so far.
    """
    plan = query.metric.plan

    def term(name: str, positions: Array | slice, kind: type[Plan] = Plan) -> Floats:
        metric = replace(query.metric, plan=kind(**{**vars(plan), "views": (name,)}))
        a, b = (replace(f, parts={name: f.parts[name]}) for f in (query.features, features))
        return metric.distances(a, b.take(positions), n_jobs)[0]

    terms, solves = np.zeros((len(plan.views), len(features))), {}
    for row, name in enumerate(plan.views):
        view = plan.view(name)
        if isinstance(view, PairCopulas | JointGrid | JointPoints):
            solves[row] = int(np.count_nonzero(query.metric.weights.gains[name]))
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
