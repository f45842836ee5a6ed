"""More series than memory holds features for: each batch is described only when it is needed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from .._errors import InputError
from .._types import Array, Floats
from ..data._notes import Note, merged
from ..data._panel import Panel
from ..parallel._tiles import run_tasks
from ..prepare._recipe import Prepared, Recipe
from ._intra_space import IntraSpace
from ._space import Space

# A batch takes a few tenths of a second, and some tens of megabytes.
_SERIES_AT_ONCE, _VALUES_AT_ONCE, _EXACT_PAIRS_AT_ONCE = 1_024, 2**23, 4_096

Summary = Callable[[Floats], tuple[Array, ...]]


@dataclass(frozen=True, eq=False)
class Stream:
    """A `Population` of ``size`` series, of which those at the positions ``held`` are ``known``.

    The others are read from ``panel`` and treated as new series are. A loaded model has no panel.
    ``keys`` are the `fingerprints`.
    """

    known: IntraSpace
    held: Array
    size: int
    panel: Panel | None = None
    keys: Array | None = None
    n_jobs: int | None = None

    @property
    def recipe(self) -> Recipe:
        return self.known.recipe

    @property
    def method(self) -> str:
        return self.known.method

    @property
    def weights(self) -> dict[str, float]:
        return self.known.weights

    def __len__(self) -> int:
        return self.size

    def take(self, positions: Array) -> IntraSpace:
        if (places := self._places(positions)).min(initial=0) >= 0:
            whole = np.array_equal(places, np.arange(len(self.known)))
            return self.known if whole else self.known.take(places)
        space, series = self.known.place(self._series().take(positions), self.n_jobs)
        return replace(space, moves=series.moves)

    def holding(self, positions: Array) -> Self:
        """The same series, of which just these are known."""
        return replace(self, known=self.take(positions), held=positions)

    def place(self, panel: Panel, n_jobs: int | None) -> tuple[Space, Prepared]:
        return self.known.place(panel, n_jobs)

    def search(
        self, one: Space, others: Array, count: int, n_jobs: int | None
    ) -> tuple[Floats, float]:
        """Without the panel, all but the known series are infinitely far."""
        distances = np.full(len(self), np.inf)
        others = others if self.panel is not None else others[self._places(others) >= 0]
        for rows, (found,) in self.summaries(others, one, _only_column, n_jobs):
            distances[rows] = found
        return distances, 0.0

    def fingerprints(self) -> Array:
        assert self.keys is not None
        return self.keys

    def ties(self, positions: Array) -> Floats:
        return self.take(positions).features.ties

    def summaries(
        self, positions: Array, reference: Space, summary: Summary, n_jobs: int | None
    ) -> Iterator[tuple[Array, tuple[Array, ...]]]:
        """A few positions at a time, with the summary of their distances to ``reference``.

        A worker gets the values of one batch, and returns only the summary.
        """
        assert isinstance(reference, IntraSpace)
        reference, known = replace(reference, moves=None), self._places(positions) >= 0
        if known.any():
            yield (
                positions[known],
                summary(self.take(positions[known]).distances(reference, n_jobs)),
            )
        if not known.all():
            most = _EXACT_PAIRS_AT_ONCE / len(reference) if reference.metric.exact else np.inf
            groups = _batches(panel := self._series(), positions[~known], most)
            tasks = [(panel.take(rows), reference, summary) for rows in groups]
            results = run_tasks(_summarise, tasks, n_jobs=n_jobs, label="Series")
            yield from zip(groups, results, strict=True)

    def _places(self, positions: Array) -> Array:
        return pd.Index(self.held).get_indexer(positions)

    def _series(self) -> Panel:
        if self.panel is None:
            raise InputError(
                f"A saved model of {len(self):,} series describes only its {len(self.held):,} "
                "landmarks. Give the series itself in place of its name."
            )
        return self.panel


def bare(panel: Panel) -> Panel:
    """Only what a recipe needs, with times of their own so that any batch is treated alike."""
    clocks = {rows: pd.RangeIndex(rows) for rows in np.unique(panel.lengths).tolist()}
    times = panel.times or [clocks[rows] for rows in panel.lengths.tolist()]
    fields = panel.names, panel.channels, panel.values, times, panel.shared_time
    return Panel(*fields, origins=panel.origins)


def replay_notes(recipe: Recipe, panel: Panel) -> list[Note]:
    """What the recipe does to a `bare` panel. A series that it refuses is found before the work."""
    groups = _batches(panel, np.arange(len(panel)))
    return merged(recipe.replay(panel.take(rows)).panel.notes for rows in groups)


def _batches(panel: Panel, positions: Array, most: float = np.inf) -> list[Array]:
    """The positions in order, in groups of about equal work."""
    values = len(panel.channels) * panel.lengths[positions]
    work = np.maximum(values / _VALUES_AT_ONCE, 1 / min(most, _SERIES_AT_ONCE)).cumsum()
    ends = work.searchsorted(np.linspace(0, work[-1], int(work[-1]) + 2)[1:-1], "right")
    return [rows for rows in np.split(positions, ends) if len(rows)]


def _summarise(batch: Panel, reference: IntraSpace, summary: Summary) -> tuple[Array, ...]:
    return summary(reference.place(batch, 1)[0].distances(reference, 1))


def _only_column(distances: Floats) -> tuple[Array, ...]:
    return (distances[:, 0],)
