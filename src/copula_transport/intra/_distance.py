"""Intra-dependence: the distance between two series' copulas."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, naming_pair
from .._types import Floats
from ..data._convert import as_pair, as_panel
from ..data._names import name_index
from ..data._panel import Panel
from ..parallel._storage import check_room
from ..prepare._prepare import prepare
from ._metric import fit_metric

_POORLY_EMBEDDED = {"joint", "gaussian"}


def copula_distance(x: Any, y: Any, **options: Any) -> float:
    """The distance between how the channels of ``x`` move and how those of ``y`` do.

    It is symmetric, and unchanged by any increasing map of any channel. It can be passed to
    aeon as a distance, though `distance_matrix` is much faster for a collection.

    Parameters
    ----------
    x, y : array of shape (T,) or (d, T), or pandas objects with time in rows
        Their lengths may differ. Channels are matched by name, or else by position.
    **options
        As in `distance_matrix`, whose defaults it shares.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> t = np.arange(100.0)
    >>> round(ct.copula_distance([t, t], [t, -t], views=("joint",)), 9)
    0.5
    """
    return float(_distances(as_pair(x, y), **{"n_jobs": 1, **options})[0][0, 1])


def distance_matrix(
    X: Any,
    *,
    views: str | Sequence[str] | None = None,
    amplitude: bool = False,
    bins: int | None = None,
    method: str = "auto",
    weights: str | Mapping[str, float] = "equal",
    transform: str | None = "auto",
    ground: str = "cityblock",
    reg: float | None = None,
    gaussian_metric: str = "bures",
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """The `copula_distance` between every two series of a collection.

    Parameters
    ----------
    X : collection of series
        An array of shape ``(N, d, T)``, a list or dict of series of any lengths, a DataFrame
        or a `Panel`.
    views : names, default `DEFAULT_VIEWS`
        What to compare, out of `VIEWS`; "joint" is the paper's. The exact distance of a family of
        copulas is the plain mean of their EMDs.
    amplitude : bool
        Add the views that see level and scale, for sensors that are calibrated alike. They rank
        each channel against the whole collection. With ``weights="learn"`` they count only as far
        as the data bear them out.
    bins : int, default `DEFAULT_BINS`
    method : {"auto", "exact", "embedding", "sinkhorn"}
        "auto" never depends on the number of series, since the methods' scales differ. It is the
        embedding, but exact with the views "joint" or "gaussian", or with another ``ground``.
    weights : "equal", "learn" or dict
        How views are combined. `CopulaClustering` uses "learn", which depends on the whole
        collection; with the others, a third series affects a distance only through the lags
        and pooled ranks. A dict also names the views, unless ``views`` does.
    transform : {"auto", "none", "diff", "log"}
        See `take_changes`.
    ground, reg
        See `emd`.
    gaussian_metric : {"bures", "fisher-rao"}
        For the "gaussian" view.
    n_jobs : int
        Threads to use; -1 is all cores. The result does not depend on it.

    Returns
    -------
    DataFrame
        Symmetric, with a zero diagonal. Its ``attrs`` give the ``method``, ``weights``,
        ``lags`` and ``bins`` that were used, and ``notes`` on what was done to the data.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> t = np.arange(100.0)
    >>> X = {"together": [t, t], "also": [t, t**2], "opposed": [t, -t]}
    >>> ct.distance_matrix(X, views="pairs", method="exact").loc["together"].round(9).tolist()
    [0.0, 0.0, 0.5]
    """
    panel = as_recordings(X)
    check_room((len(panel), len(panel)))
    solver = {"method": method, "ground": ground, "reg": reg, "gaussian_metric": gaussian_metric}
    distances, about = _distances(
        panel,
        transform,
        n_jobs,
        views=views,
        amplitude=amplitude,
        bins=bins,
        weights=weights,
        **solver,
    )
    matrix = pd.DataFrame(distances, name_index(panel.names), name_index(panel.names), copy=False)
    matrix.attrs.update(about)
    return matrix


def _distances(
    panel: Panel, transform: str | None = "auto", n_jobs: int | None = -1, **options: Any
) -> tuple[Floats, dict[str, Any]]:
    series, views = prepare(panel, transform, by="intra"), options.get("views")
    named = {views} if views is None or isinstance(views, str) else set(views)
    if options.get("method", "auto") == "auto" and named & _POORLY_EMBEDDED:
        options["method"] = "exact"
    metric, features = fit_metric(series.moves, n_jobs=n_jobs, **options)
    with naming_pair(series.panel.names, series.panel.names):
        distances = metric.distances(features, None, n_jobs)
    return distances, {
        "method": metric.method,
        "weights": metric.weights.shares,
        "lags": metric.plan.lags,
        "bins": metric.plan.bins,
        "notes": series.panel.notes,
    }


def as_recordings(X: Any) -> Panel:
    """`as_panel`, but a 2-D array is refused: it may be one series or many."""
    if isinstance(X, np.ndarray) and X.ndim == 2:
        raise InputError(
            f"Intra-dependence needs an array of shape (series, channels, time); got {X.shape}. "
            "For one-channel series, pass X[:, None, :]."
        )
    return as_panel(X)
