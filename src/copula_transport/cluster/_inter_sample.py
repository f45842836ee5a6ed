"""What sets an inter cluster apart: the copulas between its members."""

from itertools import combinations, islice

import numpy as np

from .._errors import titled
from .._types import Array, Floats
from ..copulas._measures import rank_correlation, tails
from ..inter._matched import listed_masses
from ..inter._ranked_pairs import align
from ..prepare._recipe import Prepared
from ..transport._embedding import embed
from ._contrast import Feature
from ._sample import MOST_COPULAS, present, representatives


class InterSample:
    """Copulas between series, one for each channel: of two members, and of a member and another.

    Each is symmetrised, since neither series of a pair comes first.
    """

    measure: str | None = "rank correlation"

    def __init__(
        self, series: Prepared, bins: int, signed: bool, labels: Array, order: Array
    ) -> None:
        self._channels = [titled("channel", name) for name in series.panel.channels]
        self._residuals = series.recipe.market is not None
        self.shown = ["inter"]
        self.names = [f"{name} of two series" for name in self._channels]
        if len(self._channels) == 1:
            self.names = ["two series"]
        self.views = self.shown * len(self._channels)
        self._stacks = []
        for own, rest in zip(*representatives(labels, order), strict=True):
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

    def summary(self, cluster: int, features: list[Feature]) -> str:
        """The members' rank correlation in the most telling channel, and their tails."""
        if not features:
            return "A single series, so it has no pairs of members."
        first = features[0]
        channel = self.names.index(first.name)
        where = f" in {self._channels[channel]}" * (len(self._channels) > 1)
        text = (
            f"{'Net of the market, members' if self._residuals else 'Members'} have a rank "
            f"correlation of {first.inside:z.2f} with each other{where}"
        )
        if not np.isnan(first.outside):
            text += f", against {first.outside:z.2f} with the other series"
        return f"{text}.{_tails(self.masses(cluster, channel)[0])}"


def _tails(masses: Floats) -> str:
    lower, upper = np.mean(tails(masses), axis=1)
    if abs(lower - upper) < 0.1:
        return ""
    more, less = ("lows", "highs") if lower > upper else ("highs", "lows")
    shares = f"{max(lower, upper):.2f} against {min(lower, upper):.2f}"
    return f" They share their {more} more than their {less} ({shares})."
