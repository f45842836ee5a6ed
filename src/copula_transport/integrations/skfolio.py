"""The TDC as a distance estimator for skfolio's hierarchical portfolios."""

from typing import Any, Self

import pandas as pd
from skfolio.distance import BaseDistance
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from ..copulas._targets import DEFAULT_TARGETS
from ..inter._tdc_matrix import tdc_matrix

__all__ = ["TDCDistance"]


class TDCDistance(BaseDistance):
    """Codependence and distance between assets, from the target dependence coefficient.

    Parameters
    ----------
    targets, forget, bins, signed, n_jobs
        As in `copula_transport.tdc_matrix`.

    Attributes
    ----------
    codependence_ : ndarray of shape (n_assets, n_assets)
        The TDC, negative for opposite movers if ``signed``. It is symmetric, with a unit diagonal.
    distance_ : ndarray of shape (n_assets, n_assets)
        ``sqrt((1 - codependence_) / 2)``.
    n_features_in_ : int
    feature_names_in_ : ndarray
        Set when the columns of X are all strings.

    Examples
    --------
    >>> import numpy as np
    >>> from skfolio.optimization import HierarchicalRiskParity
    >>> returns = np.random.default_rng(0).normal(0, 0.01, size=(250, 6))
    >>> HierarchicalRiskParity(distance_estimator=TDCDistance()).fit(returns).weights_.shape
    (6,)
    """

    def __init__(
        self,
        *,
        targets: Any = DEFAULT_TARGETS,
        forget: Any = None,
        bins: int | None = None,
        signed: bool = True,
        n_jobs: int | None = -1,
    ) -> None:
        self.targets = targets
        self.forget = forget
        self.bins = bins
        self.signed = signed
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: None = None) -> Self:
        """Measure returns of shape ``(n_observations, n_assets)``, each pair on its shared rows."""
        returns = validate_data(self, X, ensure_all_finite="allow-nan")
        table = pd.DataFrame(returns, columns=getattr(self, "feature_names_in_", None))
        result = tdc_matrix(table, **self.get_params(deep=False))
        self.distance_ = result.distance.to_numpy(copy=True)
        self.codependence_ = 1 - 2 * self.distance_**2
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
