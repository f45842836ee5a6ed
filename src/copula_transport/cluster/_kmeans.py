"""k-means whose centres are Wasserstein barycentres."""

from dataclasses import replace
from math import prod

import numpy as np

from .._errors import InputError, LimitError, listing
from .._types import Array, Floats
from ..data._panel import Panel
from ..intra._features import Features, build_features
from ..intra._metric import Metric
from ..intra._views import JointGrid, PairCopulas, Plan, Vectors
from ..parallel._tiles import run_tasks
from ..transport._barycentre import barycentre_mass
from ..transport._embedding import embed

MAX_ROUNDS = 30
MAX_ROUND_SECONDS = 600
_COPULAS_PER_TASK = 16


def k_means(
    metric: Metric, features: Features, moves: Panel, start_labels: Array, n_jobs: int | None
) -> Array:
    """Lloyd's iterations from ``start_labels``, which number the clusters from 0, none empty.

    A centre holds the barycentre of each of its members' copulas, and a series goes to the
    nearest centre by the metric. Barycentres minimise a squared Euclidean cost and not
    that metric, so the iterations may cycle; the tightest clusters seen are then returned.
    """
    labels, n_clusters = np.asarray(start_labels), int(np.max(start_labels)) + 1
    _check_job(metric.plan, len(features), n_clusters)
    if n_clusters in (1, len(features)):
        return labels
    masses = features.parts
    if not metric.exact:
        masses = build_features(moves, metric.plan, exact=True, n_jobs=n_jobs).parts
    distances, changed = np.empty((len(features), n_clusters)), np.arange(n_clusters)
    seen: list[tuple[float, Array]] = []
    for _ in range(MAX_ROUNDS):
        centres = _centres(
            metric, features, masses, [labels == cluster for cluster in changed], n_jobs
        )
        distances[:, changed] = metric.distances(features, centres, n_jobs)
        seen.append((np.square(distances[np.arange(len(labels)), labels]).sum(), labels))
        moved = _reassigned(distances, labels)
        if (moved == labels).all():
            return labels
        if any((moved == earlier).all() for _, earlier in seen):
            break
        changed, labels = np.union1d(labels[moved != labels], moved[moved != labels]), moved
    return min(seen, key=lambda entry: entry[0])[1]


def _check_job(plan: Plan, n_series: int, n_clusters: int) -> None:
    views = [view for name in plan.views if not isinstance(view := plan.view(name), Vectors)]
    gridless = [view.name for view in views if not isinstance(view, PairCopulas | JointGrid)]
    if gridless:
        raise InputError(
            f"k-means averages copulas on a grid, and the view {listing(gridless)} has no grid "
            "here. Leave out that view, or use the algorithm 'kmedoids'."
        )
    counts = [len(view.groups()) for view in views]
    cells = [prod(view.grid(0)) for view in views]
    # A fixed formula: finer grids need more sweeps, as well as longer ones.
    seconds = sum(
        count * (2e-3 * n_clusters + size**2 * (1e-7 * n_clusters + 1e-8 * n_series))
        for count, size in zip(counts, cells, strict=True)
    )
    if seconds > MAX_ROUND_SECONDS and 1 < n_clusters < n_series:
        raise LimitError(
            f"k-means needs {sum(counts) * n_clusters:,} barycentres on up to {max(cells):,} "
            f"cells, roughly {seconds / 60:,.0f} minutes a round on one core; the limit is "
            f"{MAX_ROUND_SECONDS // 60}. Use the algorithm 'kmedoids' or 'ward', or fewer views, "
            "channels or bins."
        )


def _centres(
    metric: Metric,
    features: Features,
    masses: dict[str, Floats],
    members: list[Array],
    n_jobs: int | None,
) -> Features:
    """The clusters' centres, described as series of the typical length would be."""
    places = [
        (view, cluster, np.s_[first : first + _COPULAS_PER_TASK])
        for view, part in masses.items()
        for cluster in range(len(members))
        for first in range(0, part.shape[1], _COPULAS_PER_TASK)
    ]
    tasks = [(masses[view][members[cluster], cut],) for view, cluster, cut in places]
    parts = {view: np.empty((len(members), *part.shape[1:])) for view, part in masses.items()}
    results = run_tasks(_barycentres, tasks, n_jobs=n_jobs, label="Barycentres")
    for (view, cluster, cut), found in zip(places, results, strict=True):
        parts[view][cluster, cut] = found
    if not metric.exact:
        parts = {view: embed(x, x.ndim - 2) if x.ndim > 3 else x for view, x in parts.items()}
    rows = np.full(len(members), int(np.median(features.rows)))
    return replace(features.take(np.zeros(len(members), int)), parts=parts, rows=rows)


def _barycentres(masses: Floats) -> Floats:
    if masses.ndim == 3:  # Vectors, whose centre is their mean.
        return masses.mean(axis=0, dtype=float)
    return np.array([barycentre_mass(copulas) for copulas in masses.swapaxes(0, 1)])


def _reassigned(distances: Floats, labels: Array) -> Array:
    """Move each series to a strictly nearer centre; a cluster about to empty keeps its best."""
    own = distances[np.arange(len(labels)), labels]
    moved = np.where(distances.min(axis=1) < own, distances.argmin(axis=1), labels)
    while len(empty := np.setdiff1d(labels, moved)):
        moved[np.where(labels == empty[0], own, np.inf).argmin()] = empty[0]
    return moved
