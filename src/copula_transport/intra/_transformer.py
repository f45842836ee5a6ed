"""The embedding as a scikit-learn transformer."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._types import Array
from ..data._names import name_index
from ..data._panel import Panel
from ..prepare._prepare import prepare
from ._distance import as_recordings
from ._features import Features
from ._metric import fit_metric


class CopulaEmbedding(TransformerMixin, BaseEstimator):
    """Turn each series into a vector whose Euclidean distances rank like the intra distance.

    Parameters
    ----------
    views, amplitude, bins, weights, n_jobs
        As in `distance_matrix`.
    changes : {"auto", "none", "diff", "log"}
        The ``transform`` of `take_changes`, under another name as this class has that method.

    Attributes
    ----------
    weights_ : dict
        Each view's share of the weight.
    changes_ : str
        What "auto" came to.
    recipe_ : Recipe
        The preparation, which ``transform`` replays.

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
        amplitude: bool = False,
        bins: int | None = None,
        weights: str | Mapping[str, float] = "learn",
        changes: str | None = "auto",
        n_jobs: int | None = -1,
    ) -> None:
        self.views = views
        self.amplitude = amplitude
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
        panel = as_recordings(X)
        return self._named(self._vectors(self._fit(panel)), panel)

    def transform(self, X: Any) -> Array:
        """One float32 row for each series."""
        check_is_fitted(self)
        series = self.recipe_.replay(self.recipe_.shaped(X))
        vectors = self._vectors(self._metric.features(series.moves, self.n_jobs))
        return self._named(vectors, series.panel)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The view, copula and coefficient behind each column, and last the stretched axes."""
        check_is_fitted(self)
        names = [
            f"{view}: {copula} [{term}]"
            for view, n_terms in self._terms.items()
            for copula in self._metric.plan.view(view).names(self.channels_)
            for term in range(n_terms)
        ]
        stretches = self._metric.weights.stretches
        names += [f"{view}: axis {i}" for view in stretches for i in range(len(stretches[view]))]
        return np.array(names, dtype=object)

    def _fit(self, X: Any) -> Features:
        series = prepare(as_recordings(X), self.changes, by="intra")
        options = {name: value for name, value in self.get_params().items() if name != "changes"}
        self._metric, features = fit_metric(series.moves, method="embedding", **options)
        self._terms = {view: part.shape[2] for view, part in features.parts.items()}
        self.recipe_, self.channels_ = series.recipe, list(series.recipe.channels)
        self.n_features_in_ = len(self.channels_)
        self.weights_, self.changes_ = dict(self._metric.weights.shares), self.recipe_.transform
        return features

    def _named(self, vectors: Array, panel: Panel) -> Array:
        """Under ``set_output``, name the rows, or they would get a frame's index: its times."""
        chosen = getattr(self, "_sklearn_output_config", {}).get("transform")
        pandas = (chosen or get_config()["transform_output"]) == "pandas"
        return pd.DataFrame(vectors, name_index(panel.names), copy=False) if pandas else vectors

    def _vectors(self, features: Features) -> Array:
        weights, columns = self._metric.weights, {}
        for view, part in features.parts.items():
            scale = weights.gains[view] / np.sqrt(part.shape[1])
            columns[view] = (part * scale.astype(np.float32)[:, None]).reshape(len(part), -1)
        # Unlike the BLAS, einsum sums each row alike, wherever it stands.
        along = [np.einsum("nc,ac->na", columns[v], axes) for v, axes in weights.stretches.items()]
        return np.hstack([*columns.values(), *along])


def collection_tags(tags: Tags) -> Tags:
    """Declare that the input is a collection of series, not a table of features."""
    tags.input_tags.three_d_array = True
    tags.input_tags.two_d_array = False
    tags.input_tags.allow_nan = True
    return tags
