"""Series compared in pairs, by the signed TDC distance: the `Space` of inter-dependence."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Self

import numpy as np

from .._errors import InputError
from .._types import Array, Floats
from ..copulas._batch import Batch
from ..data._notes import Note
from ..data._panel import Panel
from ..data._ranks import trimmed
from ..data._times import show_time
from ..inter._comparison import Comparison
from ..inter._matched import Matched
from ..inter._scorer import make_scorer
from ..prepare._recipe import Prepared, Recipe
from ..prepare._timeline import side_by_side
from ..prepare._usable import faults
from ._inter_sample import InterSample
from ._pearson import between_series
from ._rows import Clocks, Rows, cut


@dataclass(frozen=True, eq=False)
class InterSpace:
    """It holds the series themselves, since each new one is joined with them on its dates."""

    series: Prepared
    bins: int
    signed: bool
    method: ClassVar[str] = "exact"

    @property
    def recipe(self) -> Recipe:
        return self.series.recipe

    @property
    def weights(self) -> dict[str, float]:
        return {}

    def __len__(self) -> int:
        return len(self.series)

    def take(self, positions: Array) -> Self:
        return replace(self, series=self.series.take(positions))

    def place(self, panel: Panel, n_jobs: int | None) -> tuple[Self, Prepared]:
        fitted = self.series.panel.calendar()[0]
        if not panel.times and fitted.dtype.kind == "i":
            rows = max([fitted.max(), *self.recipe.holidays]) + 1
            if (panel.lengths != rows).any():
                raise InputError(
                    f"The new series have no times, so each needs the {rows} rows of the "
                    "fitted ones: inter-dependence compares series over the same period."
                )
        series = self.recipe.replay(panel)
        own = series.panel.calendar()[0]
        if len(shared := own[own.isin(fitted)]) and panel.times:
            span = f"{len(shared):,} rows from {show_time(shared[0])} to {show_time(shared[-1])}"
            unused = f"; the other {len(own) - len(shared):,} are not used" * (
                len(shared) < len(own)
            )
            note = Note("dates", f"Compared on the {span} that the model also has{unused}.")
            series = replace(series, panel=series.panel.noting(note))
        return replace(self, series=series), series

    def distances(self, other: Self | None, n_jobs: int | None) -> Floats:
        comparison = self._comparison(self.series, n_jobs)
        if other is not None:
            panel = side_by_side(self.series.panel, other.series.panel)
            both = Prepared(panel, np.vstack([self.series.kinds, other.series.kinds]), self.recipe)
            comparison = replace(comparison, series=both, n_first=len(self))
        scores = comparison.scores()
        comparison.faults(scores, strict=True)
        return comparison.distances(scores, self.signed)

    def search(
        self, one: Self, others: Array, count: int, n_jobs: int | None
    ) -> tuple[Floats, float]:
        return one.distances(self, n_jobs)[0], 0.0

    def fingerprints(self) -> Array:
        batches = (Batch(trimmed(one)[None]) for one in self.series.panel.values)
        return np.concatenate([batch.fingerprints() for batch in batches])

    def ties(self, positions: Array) -> Floats:
        moves = self.series.take(positions).moves
        return np.concatenate([Batch(one[None]).tie_shares() for one in moves.values])

    def merged(self, labels: Array) -> Array:
        return labels

    def k_means(self, start: Array, n_jobs: int | None) -> Array:
        raise InputError(
            "algorithm='kmeans' does not apply to inter-dependence. Leave it out, or change 'by'."
        )

    def sample(self, labels: Array, order: Array) -> InterSample:
        return InterSample(self.series, self.bins, self.signed, labels, order)

    def correlation_distances(self) -> Floats:
        return between_series(self.series.moves, self.signed)

    def seconds(self) -> float:
        n, panel = len(self), self.series.panel
        return n * (n - 1) / 2 * len(panel.channels) * (3e-5 + 3e-9 * float(panel.lengths.mean()))

    def on_rows(self, n_jobs: int | None) -> Callable[[Rows, bool], tuple[Array, Self, Floats]]:
        series = self.series
        dates, where = series.panel.calendar()
        places = (
            np.arange(len(dates))[at][~np.isnan(one).all(axis=0)]
            for at, one in zip(where, series.panel.values, strict=True)
        )
        # Where calendars differ, a pair must be joined before its changes are taken.
        if not any((np.diff(own) > 1).any() for own in places):
            series = series.changed_to(series.moves)
        return partial(self._on_rows, series, Clocks(series.panel, shared=True), n_jobs)

    def _on_rows(
        self, series: Prepared, clocks: Clocks, n_jobs: int | None, rows: Rows, contiguous: bool
    ) -> tuple[Array, Self, Floats]:
        kept = replace(series, panel=cut(clocks.panel, clocks.masks(rows)))
        usable = np.setdiff1d(np.arange(len(kept)), list(faults(kept.panel)))
        if len(usable) < 2:
            return usable[:0], self, np.empty((0, 0))
        comparison = self._comparison(kept.take(usable), n_jobs)
        distances = comparison.distances(comparison.scores(), self.signed)
        missing, scored = np.isnan(distances), np.ones(len(usable), bool)
        counts, hashes = missing.sum(axis=1), None
        while counts.any():
            hashes = self.take(usable).fingerprints() if hashes is None else hashes
            worst = np.lexsort((hashes, counts))[-1]
            scored[worst] = False
            counts = (counts - missing[worst]) * scored
        return usable[scored], self.take(usable[scored]), distances[np.ix_(scored, scored)]

    def _comparison(self, series: Prepared, n_jobs: int | None) -> Comparison:
        return Comparison(
            Matched(make_scorer(bins=self.bins), self.series.least_moves), series, n_jobs
        )
