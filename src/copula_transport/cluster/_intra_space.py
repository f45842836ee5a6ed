"""Series as their own copulas: the `Space` of intra-dependence."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from .._errors import naming_pair
from .._types import Array, Floats
from ..data._collection import MIN_ROWS
from ..data._panel import Panel
from ..intra._features import Features
from ..intra._metric import Metric
from ..intra._neighbours import search
from ..prepare._recipe import Prepared, Recipe
from ..prepare._usable import faults
from ._artefacts import merge_artefacts
from ._intra_sample import IntraSample
from ._pearson import within_series
from ._rows import Clocks, Rows, cut, extent


@dataclass(frozen=True, eq=False)
class IntraSpace:
    """``moves`` are the prepared series behind the features. They are never saved."""

    recipe: Recipe
    metric: Metric
    features: Features
    moves: Panel | None = None

    @property
    def method(self) -> str:
        return self.metric.method

    @property
    def weights(self) -> dict[str, float]:
        return dict(self.metric.weights.shares)

    @property
    def _series(self) -> Panel:
        assert self.moves is not None
        return self.moves

    def __len__(self) -> int:
        return len(self.features)

    def take(self, positions: Array) -> Self:
        moves = self.moves and self.moves.take(positions)
        return replace(self, features=self.features.take(positions), moves=moves)

    def place(self, panel: Panel, n_jobs: int | None) -> tuple[Self, Prepared]:
        series = self.recipe.replay(panel)
        features = self.metric.features(series.moves, n_jobs)
        return replace(self, features=features, moves=None), series

    def distances(self, other: Self | None, n_jobs: int | None) -> Floats:
        with naming_pair(*(s.moves.names if s.moves else None for s in (self, other or self))):
            return self.metric.distances(self.features, other.features if other else None, n_jobs)

    def search(
        self, one: Self, others: Array, count: int, n_jobs: int | None
    ) -> tuple[Floats, float]:
        return search(self.metric, one.features, self.features, others, count, n_jobs)

    def fingerprints(self) -> Array:
        return self.features.fingerprints

    def ties(self, positions: Array) -> Floats:
        return self.features.ties[positions]

    def merged(self, labels: Array) -> Array:
        return merge_artefacts(labels, self.features)

    def k_means(self, start: Array, n_jobs: int | None) -> Array:
        from ._kmeans import k_means

        return k_means(self.metric, self.features, self._series, start, n_jobs)

    def sample(self, labels: Array, order: Array) -> IntraSample:
        return IntraSample(self.metric, self.features, self._series, labels, order)

    def correlation_distances(self) -> Floats:
        return within_series(self._series, self.metric.plan.lags)

    def seconds(self) -> float:
        n, rows, plan = len(self), float(self._series.lengths.mean()), self.metric.plan
        pairs, copulas = n * (n - 1) / 2, sum(p.shape[1] for p in self.features.parts.values())
        exact = self.metric.exact * sum(plan.view(view).seconds(int(rows)) for view in plan.views)
        return n * copulas * (rows + 500) * 3e-9 + pairs * (copulas * 4e-10 + exact)

    def on_rows(self, n_jobs: int | None) -> Callable[[Rows, bool], tuple[Array, Self, Floats]]:
        shared = self._series.shared_time and self._series.joinable
        return partial(self._on_rows, Clocks(self._series, shared), n_jobs)

    def _on_rows(
        self, clocks: Clocks, n_jobs: int | None, rows: Rows, contiguous: bool
    ) -> tuple[Array, Self, Floats]:
        """The lags and weights stay as they were fitted."""
        masks, whole = clocks.masks(rows), "joint" in self.metric.plan.views
        kept = cut(clocks.panel, masks)
        usable = np.setdiff1d(np.arange(len(kept)), list(faults(kept, stuck_allowed=True)))
        usable = usable[[_shares_enough(kept.values[i], whole) for i in usable]]
        if len(usable) < 2:
            return usable[:0], self, np.empty((0, 0))
        series, masks = clocks.panel.take(usable), [masks[i] for i in usable]
        if contiguous:  # A half is a shorter series, whose longest lags are shortened to fit.
            series = cut(kept.take(usable), [extent(kept.values[i]) for i in usable])
            masks = [np.ones(n, bool) for n in series.lengths]
        parts = self.metric.features(series, n_jobs, kept=masks).parts
        scored = np.ones(len(usable), bool)
        for part in parts.values():
            scored &= ~np.isnan(part[..., 0]).any(axis=tuple(range(1, part.ndim - 1)))
        if scored.sum() < 2:
            return usable[:0], self, np.empty((0, 0))
        # Half the rows have twice the sampling noise, which the metric corrects for.
        weights = replace(self.metric.weights, typical_rows=self.metric.weights.typical_rows / 2)
        fitted = self.features.take(usable)
        features = replace(fitted, parts=parts, rows=fitted.rows / 2)
        space = replace(
            self,
            metric=replace(self.metric, weights=weights),
            features=features,
            moves=self._series.take(usable),
        ).take(np.flatnonzero(scored))
        return usable[scored], space, space.distances(None, n_jobs)


def _shares_enough(values: Floats, all_channels: bool) -> bool:
    """Whether all channels, or else every two, share enough rows."""
    present = ~np.isnan(values)
    if all_channels or present.all():
        return bool(present.all(axis=0).sum() >= MIN_ROWS)
    return bool((present.astype(np.float32) @ present.T).min() >= MIN_ROWS)
