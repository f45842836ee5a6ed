"""What sets each cluster apart, by name and in plain words."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

import numpy as np
import pandas as pd

from .._errors import InputError, check_count, listing, titled
from .._types import Floats
from ..copulas._empirical import Copula
from ..data._panel import Panel
from ._contrast import Feature, contrast, effects, measures
from ._samples import InterSample, IntraSample
from ._solution import Solution
from ._spaces import IntraSpace, Space

# Each copula shown discounts the next of its view, which tends to say the same thing.
_REPEAT_DISCOUNT = 0.75
_CLEAR_EFFECT = 0.5
_STRONG_CORRELATION = 0.2

Sample = IntraSample | InterSample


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
    space: Space, solution: Solution, levels: Panel, medoids: Sequence[Hashable], top: int
) -> Explanation:
    """Describe every cluster from a few landmarks, chosen by rank hash and not by position."""
    levels = replace(levels, channels=[titled("channel", name) for name in levels.channels])
    labels, landmarks = solution.labels, solution.landmarks
    order = landmarks[np.argsort(space.take(landmarks).fingerprints(), kind="stable")]
    sample: Sample = (
        IntraSample(space, levels, labels, order)
        if isinstance(space, IntraSpace)
        else InterSample(space, levels.channels, labels, order)
    )
    clusters = []
    for cluster, medoid in enumerate(medoids):
        features = _features(sample, cluster, top)
        if isinstance(space, IntraSpace):
            summary = _intra_summary(features)
            if space.metric.weights.shares.get("margins") and labels.any():
                summary += _margins_summary(space, sample, cluster, levels.channels)
        else:
            summary = _inter_summary(features, len(levels.channels), space.market is not None)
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
            # Ranks are tied to their own changes by construction, which describes no data set.
            scores = np.linalg.norm(own.mean(axis=0), axis=1) * (view not in ("slopes", "momentum"))
            effect = np.zeros(len(scores))
        best = [i for i in np.argsort(-scores, kind="stable")[:top] if np.isfinite(scores[i])]
        first = sample.views.index(view)
        candidates += [
            (scores[i] * _REPEAT_DISCOUNT**place, effect[i], first + i)
            for place, i in enumerate(best)
        ]
    measure = "rank correlation" if isinstance(sample, InterSample) else None
    return [
        contrast(sample.names[i], sample.views[i], effect, *sample.masses(cluster, i), measure)
        for _, effect, i in sorted(candidates, key=lambda candidate: -candidate[0])[:top]
    ]


def _intra_summary(features: list[Feature]) -> str:
    if not features:
        return "Its channels share too few rows to be described in pairs."
    if np.isnan(features[0].outside):
        strong = [one for one in features[:2] if abs(one.inside) >= _STRONG_CORRELATION]
        links = "; ".join(f"{one.name}, {one.difference}" for one in strong)
        return f"Most strongly linked: {links}." if strong else "No rank correlation stands out."
    clear = [one for one in features[:2] if one.effect >= _CLEAR_EFFECT]
    if not clear:
        return "No single copula sets it clearly apart."
    links = ", and ".join(f"{one.difference} for {one.name}" for one in clear)
    return f"Compared with the other series, it has {links}."


def _margins_summary(
    space: IntraSpace, sample: Sample, cluster: int, channels: Sequence[Hashable]
) -> str:
    own, rest = sample.vectors(cluster, "margins")
    scores = effects(own, rest)
    best = int(scores.argmax())
    if scores[best] < _CLEAR_EFFECT:
        return ""
    name = space.metric.plan.view("margins").names(channels)[best]
    gap = own[:, best].mean(axis=0) - rest[:, best].mean(axis=0)
    if abs(gap.mean()) < np.abs(gap).mean() / 2:
        direction = "wider" if gap[-1] > gap[0] else "narrower"
        return f" Its margins are {direction} in {name}."
    return f" Its margins are {'higher' if gap.mean() > 0 else 'lower'} in {name}."


def _inter_summary(features: list[Feature], n_channels: int, residuals: bool) -> str:
    if not features:
        return "A single series, so it has no pairs of members."
    first = features[0]
    where = f" in {first.name.removesuffix(' of two series')}" * (n_channels > 1)
    text = (
        f"{'Net of the market, members' if residuals else 'Members'} have a rank correlation of "
        f"{first.inside:z.2f} with each other{where}"
    )
    if not np.isnan(first.outside):
        text += f", against {first.outside:z.2f} with the other series"
    return f"{text}.{_tails(first._own)}"


def _tails(masses: Floats) -> str:
    found = measures(masses)
    lower, upper = found["lower tail"].mean(), found["upper tail"].mean()
    if abs(lower - upper) < 0.1:
        return ""
    more, less = ("lows", "highs") if lower > upper else ("highs", "lows")
    shares = f"{max(lower, upper):.2f} against {min(lower, upper):.2f}"
    return f" They share their {more} more than their {less} ({shares})."
