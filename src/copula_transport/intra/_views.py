"""How each view describes a batch of series, and compares two descriptions."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from .._errors import titled
from .._types import Array, Floats
from ..copulas._batch import Batch, padded
from ..copulas._counting import joint_mass
from ..copulas._gaussian import gaussian_distances, gaussian_vectors, score_correlation
from ..copulas._views import (
    COPULA_VIEWS,
    Block,
    blocks,
    copula_names,
    copulas_of,
    count_of,
    in_time,
    terms_of,
)
from ..data._collection import MIN_ROWS
from ..data._ranks import mid_ranks, rank_codes
from ..transport._embedding import cosines, embed, pair_damping
from ..transport._emd import cross_emd, seconds_per_solve
from ..transport._points import point_emd
from ._vectors import VECTOR_VIEWS, part_labels, vectors_of

MAX_JOINT_CELLS = 4_096


@dataclass(frozen=True, eq=False)
class Plan:
    """Everything that decides which copulas are taken from a series and how they are compared.

    A view in ``chosen`` has only those of its copulas: rows of a block's number and two channels.
    A covariance matrix holds ``together`` channels, or else all.
    """

    views: tuple[str, ...]
    n_channels: int
    bins: int
    lags: tuple[int, ...]
    ground: str = "cityblock"
    solver: str = "exact"
    reg: float | None = None
    gaussian_metric: str = "bures"
    margin_scale: Floats | None = None
    knots: Floats | None = None
    rate: float | None = None
    together: int | None = None
    chosen: dict[str, Array] = field(default_factory=dict)

    def blocks(self, view: str) -> list[Block]:
        """The copulas of one of the `COPULA_VIEWS`."""
        every = blocks(view, self.n_channels, self.lags)
        if (chosen := self.chosen.get(view)) is None:
            return every
        return [one._replace(pairs=chosen[chosen[:, 0] == i, 1:]) for i, one in enumerate(every)]

    def embedded(self, batch: Batch, views: Sequence[str]) -> dict[str, Array]:
        """Each view's ``(series, K, F)`` vectors, whose distances rank like the exact ones."""
        own = {view: self.blocks(view) for view in views if view in COPULA_VIEWS}
        found = {}
        if own:  # All at once, as they have variables in common.
            basis, gains = cosines(self.bins), pair_damping(self.bins)
            terms, n_rows = terms_of([*chain(*own.values())], batch, basis, gains)
            end = 0
            for view, its_blocks in own.items():
                start, end = end, end + count_of(its_blocks)
                _check_rows(view, batch, n_rows[:, start:end])
                found[view] = terms[:, start:end].reshape(len(terms), end - start, -1)
        return {v: found[v] if v in found else self.view(v).embedded(batch) for v in views}

    def view(self, name: str) -> "View":
        """The view called ``name``."""
        if name == "joint":
            on_grid = self.n_channels <= 2 or self.bins**self.n_channels <= MAX_JOINT_CELLS
            return (JointGrid if on_grid else JointPoints)(self, name)
        if name in VECTOR_VIEWS:
            return Vectors(self, name)
        return (Gaussian if name == "gaussian" else PairCopulas)(self, name)


class TooFewRows(Exception):
    """Arguments: the series' place in its batch, the view, the copula's place, and its rows."""


def _check_rows(view: str, batch: Batch, n_rows: Array) -> None:
    least = 2 if view in COPULA_VIEWS and view != "pairs" else MIN_ROWS
    if batch.kept is None and n_rows.min() < least:
        series, part = np.argwhere(n_rows < least)[0]
        raise TooFewRows(series, view, part, n_rows[series, part])


@dataclass(frozen=True)
class View:
    """A view gives each series K parts, usually copulas; here they lie on a grid."""

    plan: Plan
    name: str

    def groups(self) -> Array:
        """For each part, the group whose weight it shares: one group for each lag."""
        return np.zeros(1, int)

    def names(self, channels: Sequence[Hashable]) -> list[str]:
        """What each part is, in words."""
        return ["all channels together"]

    def described(self, batch: Batch) -> Array:
        """What `exact` compares, of shape ``(series, K, ...)``."""
        raise NotImplementedError

    def embedded(self, batch: Batch) -> Array:
        """See `Plan.embedded`."""
        masses = self.described(batch)
        return embed(masses, masses.ndim - 2)

    def exact(self, a: Array, b: Array, upper_only: bool) -> Floats:
        """The mean distance over the parts, between two stacks of descriptions."""
        plan = self.plan
        return cross_emd(
            a, b, upper_only=upper_only, ground=plan.ground, method=plan.solver, reg=plan.reg
        )

    def grid(self, rows: int) -> tuple[int, ...]:
        """The shape of one part's description, for series of so many rows."""
        return (self.plan.bins,) * 2

    def seconds(self, rows: int) -> float:
        """The rough cost of one exact comparison."""
        plan = self.plan
        return len(self.groups()) * seconds_per_solve(self.grid(rows), plan.ground, plan.solver)

    def _complete_codes(self, batch: Batch) -> list[Array]:
        codes = [rank_codes(one[:, ~np.isnan(one).any(axis=0)]) for one in batch.kept_values()]
        _check_rows(self.name, batch, np.array([[one.shape[1]] for one in codes]))
        return codes


class PairCopulas(View):
    """Families of two-dimensional copulas."""

    def groups(self) -> Array:
        sizes = [len(block.pairs) for block in self.plan.blocks(self.name)]
        return np.repeat(np.arange(len(sizes)), sizes)

    def names(self, channels: Sequence[Hashable]) -> list[str]:
        return copula_names(self.plan.blocks(self.name), channels, self.plan.rate)

    def described(self, batch: Batch) -> Array:
        masses, n_rows = copulas_of(self.plan.blocks(self.name), batch, self.plan.bins)
        _check_rows(self.name, batch, n_rows)
        return masses


class JointGrid(View):
    """The paper's distance, on the grid."""

    def grid(self, rows: int) -> tuple[int, ...]:
        return (self.plan.bins,) * self.plan.n_channels

    def described(self, batch: Batch) -> Array:
        return np.array([[joint_mass(one, self.plan.bins)] for one in self._complete_codes(batch)])


class JointPoints(View):
    """The paper's distance where the grid would be too large: between the rank points."""

    def grid(self, rows: int) -> tuple[int, ...]:
        return (self.plan.n_channels, rows)

    def seconds(self, rows: int) -> float:
        return seconds_per_solve((rows,), "euclidean", self.plan.solver)

    def described(self, batch: Batch) -> Array:
        return padded([mid_ranks(one) for one in self._complete_codes(batch)])[:, None]

    def embedded(self, batch: Batch) -> Array:
        # The lowest frequencies of a joint copula are those of its pairs.
        pairs = self.plan.embedded(batch, ["pairs"])["pairs"]
        return pairs.reshape(len(pairs), 1, -1)

    def exact(self, a: Array, b: Array, upper_only: bool) -> Floats:
        plan = self.plan
        left, right = ([one[:, ~np.isnan(one[0])].T for one in side[:, 0]] for side in (a, b))
        distances = np.zeros((len(a), len(b)))
        for i, x in enumerate(left):
            for j in range(i + 1 if upper_only else 0, len(b)):
                distances[i, j] = point_emd(
                    x, right[j], ground=plan.ground, method=plan.solver, reg=plan.reg
                )
        return distances


class Gaussian(View):
    """Correlation matrices of normal scores."""

    def grid(self, rows: int) -> tuple[int, ...]:
        return (self.plan.n_channels,) * 2

    def seconds(self, rows: int) -> float:
        return 1e-5 + 5e-9 * self.plan.n_channels**3

    def described(self, batch: Batch) -> Array:
        present = (batch.ranks >= 0).astype(np.float32)
        shared = (present @ present.swapaxes(1, 2)).min(axis=(1, 2)).astype(int)
        _check_rows(self.name, batch, shared[:, None])
        return np.array([[score_correlation(one)] for one in batch.kept_values()])

    def embedded(self, batch: Batch) -> Array:
        vectors = gaussian_vectors(self.described(batch), self.plan.gaussian_metric)
        return vectors.reshape(len(vectors), 1, -1).astype(np.float32)

    def exact(self, a: Array, b: Array, upper_only: bool) -> Floats:
        return gaussian_distances(a[:, 0], b[:, 0], self.plan.gaussian_metric)


class Vectors(View):
    """Views that are vectors to begin with, so that every method gives the same distance."""

    def groups(self) -> Array:
        return np.arange(len(part_labels(self.name, self.plan.lags))).repeat(self.plan.n_channels)

    def names(self, channels: Sequence[Hashable]) -> list[str]:
        labels = [in_time(each, self.plan.rate) for each in part_labels(self.name, self.plan.lags)]
        return [label.format(titled("channel", name)) for label in labels for name in channels]

    def seconds(self, rows: int) -> float:
        return 1e-8 * self.plan.n_channels

    def described(self, batch: Batch) -> Array:
        plan = self.plan
        together = plan.together or plan.n_channels
        vectors = vectors_of(self.name, batch, plan.lags, plan.margin_scale, together)
        return vectors.astype(np.float32)

    def embedded(self, batch: Batch) -> Array:
        return self.described(batch)
