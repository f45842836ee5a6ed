"""What sets each cluster apart, by name and in plain words."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

import numpy as np
import pandas as pd

from .._errors import InputError, check_count, listing
from ..copulas._empirical import Copula
from ._contrast import Feature, contrast, effects
from ._sample import Sample
from ._solution import Solution
from ._space import Population

# Each copula shown discounts the next of its view, which tends to say the same thing.
_REPEAT_DISCOUNT = 0.75
_LEVEL = 0.05
_SELF_TIED = ("slopes", "turns", "momentum", "moves")


@dataclass(frozen=True, eq=False)
class ClusterExplanation:
    """A cluster's number, most central series, description and most telling copulas."""

    cluster: int
    medoid: Hashable
    summary: str
    features: list[Feature]


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """The result of `CopulaClustering.explain`.

    Attributes
    ----------
    clusters : list
        For each cluster: ``cluster``, ``medoid``, ``summary`` and ``features``. A feature has a
        ``name``, ``view``, ``effect`` and ``difference``, and the copulas ``centre`` and ``rest``.

    Examples
    --------
    >>> import copula_transport as ct
    >>> explained = ct.CopulaClustering(3, by="intra").fit(ct.simulate_cds()).explain()
    >>> explained.centre(0, "1Y with 10Y")
    Copula(10 x 10 cells)
    """

    clusters: list[ClusterExplanation]
    _sample: Sample = field(repr=False)

    @property
    def names(self) -> list[str]:
        """Every copula that `centre` accepts."""
        return list(self._sample.names)

    def centre(self, cluster: int, name: str | None = None) -> Copula:
        """The Wasserstein barycentre of a cluster's copulas called ``name``; a valid TDC target.

        By default, that of the cluster's most telling copula.
        """
        if check_count("cluster", cluster, least=0) >= len(self.clusters):
            raise InputError(f"The clusters are 0 to {len(self.clusters) - 1}; got {cluster}.")
        names, features = self._sample.names, self.clusters[cluster].features
        if name is None:
            name = features[0].name if features else names[0]
        if name not in names:
            close = get_close_matches(str(name), names, cutoff=0)
            raise InputError(
                f"No copula is called {name!r}. The closest are {listing(close)}; .names has all."
            )
        own, rest = self._sample.masses(cluster, names.index(name))
        if not len(own):
            raise InputError(
                f"Cluster {cluster} has no copula of {name}: it holds too few series or rows."
            )
        return contrast(name, "", 0.0, own, rest).centre

    def to_frame(self) -> pd.DataFrame:
        """One row for each feature of each cluster."""
        columns = ["name", "view", "effect", "measure", "inside", "outside"]
        rows = [
            [one.cluster, one.medoid, *(getattr(feature, column) for column in columns)]
            for one in self.clusters
            for feature in one.features
        ]
        return pd.DataFrame(rows, columns=["cluster", "medoid", *columns])

    def __repr__(self) -> str:
        return "\n".join(
            f"Cluster {one.cluster} (most typical {listing([one.medoid])}): {one.summary}"
            for one in self.clusters
        )

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(index=False, float_format="{:.2f}".format)


def explain(
    space: Population, solution: Solution, medoids: Sequence[Hashable], top: int, real: bool
) -> Explanation:
    """Describe every cluster from a few landmarks, chosen by rank hash and not by position.

    Any cut of one group leaves its parts different, so only ``real`` clusters are said to differ.
    """
    core = space.take(solution.landmarks)
    order = np.argsort(core.fingerprints(), kind="stable")
    sample, clusters = core.sample(solution.labels[solution.landmarks], order), []
    for cluster, medoid in enumerate(medoids):
        features = _features(sample, cluster, top)
        summary = sample.summary(cluster, features, _LEVEL * real / len(medoids))
        clusters.append(ClusterExplanation(cluster, medoid, summary, features))
    return Explanation(clusters, sample)


def _features(sample: Sample, cluster: int, top: int) -> list[Feature]:
    """The copulas that differ most from the rest or, with no rest, from independence."""
    candidates = []
    for view in sample.shown:
        own, rest = sample.vectors(cluster, view)
        if not len(own):
            return []
        if len(rest):
            # A telling copula differs both consistently and by much.
            effect = effects(own, rest)
            scores = np.sqrt(effect * np.linalg.norm(own.mean(axis=0) - rest.mean(axis=0), axis=1))
        else:
            # Ranks are tied to their own changes by construction, which describes no data set,
            # and two channels' changes repeat what their ranks say.
            scores = np.linalg.norm(own.mean(axis=0), axis=1) * (view not in _SELF_TIED)
            effect = np.zeros(len(scores))
        best = [i for i in np.argsort(-scores, kind="stable")[:top] if np.isfinite(scores[i])]
        first = sample.views.index(view)
        candidates += [
            (scores[i] * _REPEAT_DISCOUNT**place, effect[i], first + i)
            for place, i in enumerate(best)
        ]
    return [
        sample.feature(cluster, i, float(effect))
        for _, effect, i in sorted(candidates, key=lambda candidate: -candidate[0])[:top]
    ]
