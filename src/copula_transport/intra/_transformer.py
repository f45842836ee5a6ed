"""The embedding as a scikit-learn transformer."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._types import Array
from ..cluster._estimator import collection_tags
from ..cluster._spaces import IntraSpace, intra_space
from ..data._convert import with_channels
from ..prepare._usable import check_usable
from ._distance import as_recordings


class CopulaEmbedding(TransformerMixin, BaseEstimator):
    """Turn each series into a vector whose Euclidean distances rank like the intra distance.

    Parameters
    ----------
    views, bins, weights, n_jobs
        As in `distance_matrix`.
    changes : {"auto", "none", "diff", "log"}
        The ``transform`` of `take_changes`, under another name as this class has that method.

    Attributes
    ----------
    weights_ : dict
        Each view's share of the weight.
    changes_ : str
        What "auto" came to.

    Examples
    --------
    >>> import copula_transport as ct
    >>> ct.CopulaEmbedding(views="pairs").fit_transform(ct.simulate_cds()).shape
    (12, 336)
    """

    def __init__(
        self,
        *,
        views: str | Sequence[str] | None = None,
        bins: int | None = None,
        weights: str | Mapping[str, float] = "learn",
        changes: str | None = "auto",
        n_jobs: int | None = -1,
    ) -> None:
        self.views = views
        self.bins = bins
        self.weights = weights
        self.changes = changes
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = collection_tags(super().__sklearn_tags__())
        tags.transformer_tags.preserves_dtype = []
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the lags and weights from a collection of series. ``y`` is ignored."""
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Fit, and return the vectors, building the copulas only once."""
        return _vectors(self._fit(X))

    def transform(self, X: Any) -> Array:
        """One float32 row for each series."""
        check_is_fitted(self)
        return _vectors(self._space.place(with_channels(X, self.channels_), self.n_jobs))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The view, copula and coefficient behind each column."""
        check_is_fitted(self)
        names = [
            f"{view}: {copula} [{term}]"
            for view, part in self._space.features.parts.items()
            for copula in self._space.metric.plan.view(view).names(self.channels_)
            for term in range(part.shape[2])
        ]
        return np.array(names, dtype=object)

    def _fit(self, X: Any) -> IntraSpace:
        panel = check_usable(as_recordings(X))
        options = {name: getattr(self, name) for name in ("views", "bins", "weights", "n_jobs")}
        space, _ = intra_space(panel, self.changes, method="embedding", **options)
        self._space = space.take(np.arange(0))
        self.channels_, self.n_features_in_ = list(panel.channels), len(panel.channels)
        self.weights_, self.changes_ = dict(space.metric.weights.shares), space.kind
        return space


def _vectors(space: IntraSpace) -> Array:
    columns = []
    for view, part in space.features.parts.items():
        scale = space.metric.weights.gains[view] / np.sqrt(part.shape[1])
        columns.append((part * scale.astype(np.float32)[:, None]).reshape(len(part), -1))
    return np.hstack(columns)
