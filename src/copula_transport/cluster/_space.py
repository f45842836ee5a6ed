"""What clustering asks of a notion of nearness. Intra and inter each provide it."""

from collections.abc import Callable
from typing import Any, Protocol, Self

from .._types import Array, Floats
from ..data._panel import Panel
from ..prepare._recipe import Prepared, Recipe
from ._rows import Rows
from ._sample import Sample


class Population(Protocol):
    """Some series, which may be too many to compare with each other. Any few are a `Space`."""

    @property
    def recipe(self) -> Recipe:
        """How the series were prepared; its ``by`` names the kind of space."""

    @property
    def method(self) -> str:
        """How copulas are compared."""

    @property
    def weights(self) -> dict[str, float]:
        """Each view's share of the distance."""

    def __len__(self) -> int: ...

    def take(self, positions: Array) -> "Space":
        """Some of the series."""

    def place(self, panel: Panel, n_jobs: int | None) -> tuple["Space", Prepared]:
        """New series that the recipe has `shaped`, treated as these were."""

    def search(
        self, one: Any, others: Array, count: int, n_jobs: int | None
    ) -> tuple[Floats, float]:
        """Distances from ``one``, which may be infinite beyond the nearest; the share spared."""

    def fingerprints(self) -> Array:
        """A hash of each series' ranks: an order that ignores names and positions."""

    def ties(self, positions: Array) -> Floats:
        """The share of each of these series' values that repeat their channel's commonest."""


class Space(Population, Protocol):
    """Some series, and how far each is from another."""

    def take(self, positions: Array) -> Self:
        """Some of the series."""

    def distances(self, other: Self | None, n_jobs: int | None) -> Floats:
        """Each of these against each of ``other``, or against each other."""

    def merged(self, labels: Array) -> Array:
        """The labels, with clusters joined that differ only by an artefact of the distance."""

    def k_means(self, start: Array, n_jobs: int | None) -> Array:
        """Labels from Lloyd's iterations on barycentres."""

    def on_rows(self, n_jobs: int | None) -> Callable[[Rows, bool], tuple[Array, Self, Floats]]:
        """A function of the rows to keep, and of whether they are contiguous.

        It returns the positions of the series that keep enough, their space and their distances.
        """

    def seconds(self) -> float:
        """The rough cost of that function, from the size alone."""

    def sample(self, labels: Array, order: Array) -> Sample:
        """Named copulas of each cluster, from its first members in ``order``."""

    def correlation_distances(self) -> Floats:
        """What a user of Pearson's correlation would cluster."""
