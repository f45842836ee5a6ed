"""The named copulas of a few series of each cluster: the material of an explanation."""

from typing import Protocol

import numpy as np

from .._types import Array, Floats
from ._contrast import Feature


class Sample(Protocol):
    """``names`` and ``views`` have an entry for each copula; the views ``shown`` are ranked."""

    names: list[str]
    views: list[str]
    shown: list[str]

    def vectors(self, cluster: int, view: str) -> tuple[Array, Array]:
        """The ``(n, copulas, F)`` embeddings of a view, in a cluster and elsewhere."""

    def masses(self, cluster: int, copula: int) -> tuple[Floats, Floats]:
        """The stacks of one copula, in a cluster and elsewhere."""

    def feature(self, cluster: int, copula: int, effect: float) -> Feature:
        """One copula in a cluster against the same one elsewhere."""

    def summary(self, cluster: int, features: list[Feature], level: float) -> str:
        """What sets a cluster apart. The chance that it claims a false difference is ``level``."""


def representatives(labels: Array, order: Array, most: int) -> tuple[list[Array], list[Array]]:
    """For each cluster, its first members in ``order``, and as many of the others.

    The others are taken evenly through the other clusters, in proportion to their sizes.
    """
    grouped = order[np.argsort(labels[order], kind="stable")]
    own, rest = [], []
    for cluster in range(labels.max() + 1):
        others = grouped[labels[grouped] != cluster]
        count = min(len(others), most)
        own.append(grouped[labels[grouped] == cluster][:most])
        rest.append(others[(2 * np.arange(count) + 1) * len(others) // max(2 * count, 1)])
    return own, rest


def present(masses: Floats) -> Floats:
    """The copulas that have rows behind them."""
    return masses[~np.isnan(masses[:, 0, 0])]
