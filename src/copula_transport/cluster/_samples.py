"""The named copulas of a few series of each cluster: the material of an explanation."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import combinations, islice

import numpy as np

from .._types import Array, Floats
from ..copulas._batch import Batch, padded, similar_lengths, trimmed
from ..copulas._views import DEFAULT_VIEWS, blocks, copulas_of
from ..data._panel import Panel
from ..inter._matched import listed_masses
from ..inter._shared_rows import align
from ..intra._features import build_features
from ..prepare._changes import with_changes
from ..transport._embedding import embed
from ._spaces import InterSpace, IntraSpace

MOST_COPULAS = 24


def representatives(labels: Array, order: Array) -> tuple[list[Array], list[Array]]:
    """For each cluster, its first members in ``order``, and as many of the others.

    The others are taken evenly through the other clusters, in proportion to their sizes.
    """
    grouped = order[np.argsort(labels[order], kind="stable")]
    own, rest = [], []
    for cluster in range(labels.max() + 1):
        others = grouped[labels[grouped] != cluster]
        count = min(len(others), MOST_COPULAS)
        own.append(grouped[labels[grouped] == cluster][:MOST_COPULAS])
        rest.append(others[(2 * np.arange(count) + 1) * len(others) // max(2 * count, 1)])
    return own, rest


class IntraSample:
    """Copulas within series. Views with no two-dimensional copulas are shown through ``pairs``.

    ``names`` and ``views`` have one entry per copula.
    """

    def __init__(self, space: IntraSpace, levels: Panel, labels: Array, order: Array) -> None:
        plan = space.metric.plan
        self._space, self._levels = space, levels
        self._sides = representatives(labels, order)
        self._series: dict[int, Floats] = {}
        used = [view for view in plan.views if space.metric.weights.shares[view] > 0]
        shown = ["pairs" if view in ("joint", "gaussian") else view for view in used]
        fallback = ["pairs" if plan.n_channels > 1 else "lags"]
        self.shown = list(dict.fromkeys(v for v in shown if v in DEFAULT_VIEWS)) or fallback
        self.names, self.views, self._sources = [], [], []
        # Any copula can be asked for by name, but only those of the views shown are ranked.
        for view in dict.fromkeys([*self.shown, *DEFAULT_VIEWS]):
            names = plan.view(view).names(levels.channels)
            self.names += names
            self.views += [view] * len(names)
            for block in blocks(view, plan.n_channels, plan.lags):
                self._sources += [(block, pair) for pair in block.pairs.tolist()]

    def vectors(self, cluster: int, view: str) -> tuple[Array, Array]:
        """The ``(series, copulas, F)`` embeddings of a view, in a cluster and elsewhere."""
        own, rest = (self._vectors(side[cluster], view) for side in self._sides)
        return own, rest

    def masses(self, cluster: int, copula: int) -> tuple[Floats, Floats]:
        """One copula of the cluster's series, and of the others."""
        own, rest = (self._masses(side[cluster], copula) for side in self._sides)
        return _present(own), _present(rest)

    def _vectors(self, positions: Array, view: str) -> Array:
        if not len(positions):
            return np.empty((0, 0, 0))
        part = self._space.features.parts.get(view)
        if part is not None:
            return embed(part[positions]) if part.ndim == 4 else part[positions]
        plan = replace(self._space.metric.plan, views=(view,))
        moves = with_changes(self._levels.take(positions), self._space.kind)
        # With a choice of rows, a copula that has none is NaN and not an error.
        kept = [np.ones(trimmed(one).shape[1], bool) for one in moves.values]
        return build_features(moves, plan, exact=False, n_jobs=1, kept=kept).parts[view]

    def _masses(self, positions: Array, copula: int) -> Floats:
        (block, (a, b)), bins = self._sources[copula], self._space.metric.plan.bins
        new = [i for i in positions.tolist() if i not in self._series]
        if new:
            moves = with_changes(self._levels.take(new), self._space.kind)
            self._series.update(zip(new, map(trimmed, moves.values), strict=True))
        series = [self._series[i][[b, a]] for i in positions.tolist()]
        lengths = np.array([one.shape[1] for one in series], int)
        masses = np.empty((len(series), bins, bins))
        for group in similar_lengths(lengths, 0 * lengths):
            batch = Batch(padded([series[i] for i in group]))
            found, rows = copulas_of(block._replace(pairs=np.array([[1, 0]])), batch, bins)
            masses[group] = np.where(rows[:, :, None] > 1, found[:, 0], np.nan)
        return masses


class InterSample:
    """Copulas between series, one for each channel: of two members, and of a member and another.

    Each is symmetrised, since neither series of a pair comes first.
    """

    def __init__(
        self, space: InterSpace, channels: Sequence[Hashable], labels: Array, order: Array
    ) -> None:
        self.shown = ["inter"]
        self.names = [f"{name} of two series" for name in channels]
        if len(channels) == 1:
            self.names = ["two series"]
        self.views = self.shown * len(channels)
        self._stacks = []
        for own, rest in zip(*representatives(labels, order), strict=True):
            # Neighbours in a list first, so that the pairs involve as many members as they can.
            places = sorted(combinations(range(len(own)), 2), key=lambda pair: pair[1] - pair[0])
            across = [(i % len(own), len(own) + i) for i in range(len(rest))]
            masses = _pair_masses(space, np.r_[own, rest], [*across, *islice(places, MOST_COPULAS)])
            self._stacks.append((masses[len(across) :], masses[: len(across)]))

    def vectors(self, cluster: int, view: str) -> tuple[Array, Array]:
        """The ``(pairs, channels, F)`` embeddings, within a cluster and across its border."""
        own, rest = self._stacks[cluster]
        return embed(own) if len(own) else own, embed(rest) if len(rest) else rest

    def masses(self, cluster: int, copula: int) -> tuple[Floats, Floats]:
        """One channel's copulas, within a cluster and across its border."""
        own, rest = self._stacks[cluster]
        return _present(own[:, copula]), _present(rest[:, copula])


def _pair_masses(space: InterSpace, positions: Array, pairs: list[tuple[int, int]]) -> Floats:
    kind, bins = "none" if space.market else space.kind, space.bins
    aligned = align(space.series.take(positions), kind)
    first, second = np.array(pairs, int).reshape(-1, 2).T
    masses = listed_masses(aligned, first, second, kind, bins)
    if not space.signed:
        rank = np.arange(bins) - (bins - 1) / 2
        opposed = rank @ masses @ rank < 0
        masses[opposed] = masses[opposed][:, ::-1]
    return (masses + masses.swapaxes(2, 3)) / 2


def _present(masses: Floats) -> Floats:
    return masses[~np.isnan(masses[:, 0, 0])]
