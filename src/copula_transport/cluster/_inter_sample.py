"""What sets an inter cluster apart: the copulas between its members."""

from itertools import combinations, islice

import numpy as np
from scipy.special import stdtr

from .._errors import titled
from .._types import Array, Floats
from ..copulas._measures import rank_correlation
from ..data._ranks import MISSING
from ..data._unit_ranks import unit_ranks
from ..inference._pooled import pooled_products, pooled_tails, tail_draws
from ..inter._matched import listed_masses, mean_masses
from ..inter._ranked_pairs import align
from ..prepare._recipe import Prepared
from ..transport._embedding import embed
from ._contrast import MOST_COPULAS, Feature
from ._sample import present, representatives

_NOTABLE_GAP, _MOST_IN_TAILS = 0.05, 100
# About that of the spread of `tail_draws`.
_FREEDOM = 15


class InterSample:
    """Copulas between series, one for each channel: of two members, and of a member and another.

    Each is symmetrised, since neither series of a pair comes first.
    """

    def __init__(
        self, series: Prepared, bins: int, signed: bool, labels: Array, order: Array
    ) -> None:
        self._channels = [titled("channel", name) for name in series.panel.channels]
        self._members = (
            f"Net of {net_of}, members" if (net_of := series.recipe.net_of) else "Members"
        )
        self._ranked, self._labels = align(series.take(order)).codes, labels[order]
        self._series, self._bins, self._signed = series, bins, signed
        self.shown = ["inter"]
        self.names = [f"{name} of two series" for name in self._channels]
        if len(self._channels) == 1:
            self.names = ["two series"]
        self.views = self.shown * len(self._channels)
        self._stacks = []
        for own, rest in zip(*representatives(labels, order, MOST_COPULAS), strict=True):
            # Neighbours in a list first, so that the pairs involve as many members as they can.
            places = sorted(combinations(range(len(own)), 2), key=lambda pair: pair[1] - pair[0])
            across = [(i % len(own), len(own) + i) for i in range(len(rest))]
            x, y = np.array([*across, *islice(places, MOST_COPULAS)], int).reshape(-1, 2).T
            masses = listed_masses(align(series.take(np.r_[own, rest])), x, y, bins)
            if not signed:
                opposed = rank_correlation(masses) < 0
                masses[opposed] = masses[opposed][:, ::-1]
            masses = (masses + masses.swapaxes(2, 3)) / 2
            self._stacks.append((masses[len(across) :], masses[: len(across)]))

    def vectors(self, cluster: int, view: str) -> tuple[Array, Array]:
        """The ``(pairs, channels, F)`` embeddings, within a cluster and across its border."""
        own, rest = self._stacks[cluster]
        return embed(own) if len(own) else own, embed(rest) if len(rest) else rest

    def masses(self, cluster: int, copula: int) -> tuple[Floats, Floats]:
        """One channel's copulas, within a cluster and across its border."""
        own, rest = self._stacks[cluster]
        return present(own[:, copula]), present(rest[:, copula])

    def feature(self, cluster: int, copula: int, effect: float) -> Feature:
        """One channel, with the mean Spearman correlation of all the pairs concerned."""
        own, rest = (
            np.where(codes == MISSING, np.nan, unit_ranks(codes))
            for codes in self._codes(cluster, copula)
        )
        inside, outside = pooled_products([own, rest], [(0, 0), (0, 1)]).tolist()
        name, stacks = self.names[copula], self.masses(cluster, copula)
        return Feature(name, "inter", effect, "rank correlation", inside, outside, *stacks)

    def summary(self, cluster: int, features: list[Feature], level: float) -> str:
        """The members' rank correlation in the most telling channel, and any unequal tails."""
        if not features:
            return "A single series, so it has no pairs of members."
        first = features[0]
        channel = self.names.index(first.name)
        where = f" in {self._channels[channel]}" * (len(self._channels) > 1)
        text = (
            f"{self._members} have a rank correlation of {first.inside:z.2f} with each other{where}"
        )
        if not np.isnan(first.outside):
            text += f", against {first.outside:z.2f} with the other series"
        own = self._codes(cluster, channel)[0][:_MOST_IN_TAILS]
        return f"{text}.{_tails(own, level / len(self._channels))}"

    def between(self, x: Array, y: Array) -> Floats:
        """The copula of each of these pairs of series, averaged over the channels."""
        return mean_masses(self._series, x, y, self._bins)

    def _codes(self, cluster: int, channel: int) -> tuple[Array, Array]:
        """A cluster's ranks and the others'. Unsigned, all are turned to move with its first."""
        codes = self._ranked[:, channel]
        if not self._signed:
            ranks = unit_ranks(codes)
            opposed = ranks @ ranks[self._labels == cluster][0] < 0
            codes = np.where(opposed[:, None] & (codes != MISSING), codes.max() - codes, codes)
        return codes[self._labels == cluster], codes[self._labels != cluster]


def _tails(codes: Array, level: float) -> str:
    within = [codes[:, None]], [(0, 0)]
    ((lower, upper),) = pooled_tails(*within)
    if not abs(lower - upper) >= _NOTABLE_GAP:
        return ""
    error = np.nanstd(tail_draws(*within) @ [1, -1])
    if not 2 * stdtr(_FREEDOM, -abs(lower - upper) / max(error, 1e-12)) <= level:
        return ""
    more, less = ("lows", "highs") if lower > upper else ("highs", "lows")
    shares = f"{max(lower, upper):.2f} against {min(lower, upper):.2f}"
    return f" They share their {more} more than their {less} ({shares})."
