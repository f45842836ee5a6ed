"""The two notions of nearness, intra and inter, behind one interface."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError
from .._types import Array, Floats
from ..copulas._batch import Batch, trimmed
from ..data._panel import Panel
from ..inter._tdc_matrix import tdc_matrix
from ..intra._features import Features
from ..intra._metric import Metric, fit_metric
from ..prepare._changes import Resolved, plan_changes, take_changes, with_changes, without_rows
from ..prepare._market import market_factor, without_market
from ..prepare._timeline import timed
from ..prepare._usable import check_usable


@dataclass(frozen=True, eq=False)
class IntraSpace:
    """Series as their copulas. ``kind`` is the change taken, after dropping ``holidays``.

    ``moves`` are the fitted series after that change, from which k-means builds the copulas
    that an embedding lacks. They are never saved.
    """

    kind: str
    metric: Metric
    features: Features
    holidays: pd.Index
    moves: Panel | None = None

    def __len__(self) -> int:
        return len(self.features)

    def take(self, positions: Array) -> "IntraSpace":
        """Some of the series."""
        moves = self.moves and self.moves.take(positions)
        return replace(self, features=self.features.take(positions), moves=moves)

    def place(self, panel: Panel, n_jobs: int | None) -> "IntraSpace":
        """Other series, as given by the user, treated as these were."""
        levels = without_rows(panel, self.holidays) if panel.joinable else panel
        prepared = check_usable(take_changes(check_usable(levels), Resolved(self.kind)))
        return replace(self, features=self.metric.features(prepared, n_jobs), moves=None)

    def distances(self, other: "Space | None", n_jobs: int | None) -> Floats:
        """Each of these against each of ``other``, or against each other."""
        assert not isinstance(other, InterSpace)
        return self.metric.distances(self.features, other.features if other else None, n_jobs)

    def fingerprints(self) -> Array:
        """A hash of each series' ranks."""
        return self.features.fingerprints


@dataclass(frozen=True, eq=False)
class InterSpace:
    """Series compared in pairs, by the signed TDC distance.

    ``series`` are levels, since each pair is joined before its changes are taken. With a
    ``market`` factor they are the residuals of the changes. ``holidays`` are the filled-forward
    dates that were dropped.
    """

    kind: str
    bins: int
    signed: bool
    series: Panel
    market: Panel | None
    holidays: pd.Index

    def __len__(self) -> int:
        return len(self.series)

    def take(self, positions: Array) -> "InterSpace":
        """Some of the series."""
        return replace(self, series=self.series.take(positions))

    def place(self, panel: Panel, n_jobs: int | None) -> "InterSpace":
        """Other series, as given by the user, treated as these were."""
        fitted = self.series.calendar()[0]
        if not panel.times and fitted.dtype.kind == "i":
            rows = max([fitted.max(), *self.holidays]) + 1
            if (panel.lengths != rows).any():
                raise InputError(
                    f"The new series have no times, so each needs the {rows} rows of the "
                    "fitted ones: inter-dependence compares series over the same period."
                )
        series = without_rows(timed(check_usable(panel)), self.holidays)
        plan_changes(series, Resolved(self.kind))
        if self.market is not None:
            series = without_market(with_changes(series, self.kind), self.market)
        return replace(self, series=series)

    def distances(self, other: "Space | None", n_jobs: int | None) -> Floats:
        """Each of these against each of ``other``, or against each other."""
        assert not isinstance(other, IntraSpace)
        return tdc_matrix(
            self.series,
            other and other.series,
            bins=self.bins,
            transform="none" if self.market else Resolved(self.kind),
            signed=self.signed,
            n_jobs=n_jobs,
        ).distance.to_numpy()

    def fingerprints(self) -> Array:
        """A hash of each series' ranks."""
        return np.concatenate(
            [Batch(trimmed(one)[None]).fingerprints() for one in self.series.values]
        )


Space = IntraSpace | InterSpace


def intra_space(panel: Panel, transform: str | None, **options: Any) -> tuple[IntraSpace, Panel]:
    """The space of a usable panel, and its levels with notes on what was done to them."""
    panel = timed(panel) if panel.joinable else panel
    levels, kind = plan_changes(panel, transform)
    moves = levels if kind == "none" else check_usable(with_changes(levels, kind))
    metric, features = fit_metric(moves, **options)
    bare = replace(moves, labels=None, origins=None)
    return IntraSpace(kind, metric, features, _dropped(panel, levels), bare), levels


def inter_space(
    panel: Panel, transform: str | None, bins: int, signed: bool, remove_market: bool
) -> tuple[InterSpace, Panel]:
    """The space of a usable panel, and its levels with notes on what was done to them."""
    panel = timed(panel)
    levels, kind = plan_changes(panel, transform)
    holidays = _dropped(panel, levels)
    series, market = levels, None
    if remove_market:
        if len(panel) < 3:
            raise InputError("Removing the market factor needs at least 3 series.")
        moves = with_changes(levels, kind)
        market = market_factor(moves)
        series = without_market(moves, market).noting("Removed the common market factor.")
    return InterSpace(kind, bins, signed, series, market, holidays), replace(
        levels, notes=series.notes
    )


def _dropped(before: Panel, after: Panel) -> pd.Index:
    """The times of the holidays that `plan_changes` dropped."""
    if after.values is before.values:
        return pd.RangeIndex(0)
    return before.calendar()[0].difference(after.calendar()[0])
