"""What sets an intra cluster apart: the copulas within its series."""

from dataclasses import replace

import numpy as np

from .._errors import titled
from .._types import Array, Floats
from ..copulas._batch import Batch, padded, similar_lengths
from ..copulas._views import COPULA_VIEWS, Block, copulas_of
from ..data._panel import Panel
from ..data._ranks import trimmed
from ..intra._features import Features, build_features
from ..intra._metric import Metric
from ..transport._embedding import embed
from ._contrast import Feature, contrast, effects, t_test
from ._sample import present, representatives

_MOST_SERIES = 72
_CLEAR_EFFECT = 0.5
_STRONG_CORRELATION = 0.2
_SHOWN_THROUGH = {"joint": "pairs", "gaussian": "pairs", "shape": "time"}


class IntraSample:
    """Copulas within series. Views with no two-dimensional copulas are shown through others.

    ``names`` and ``views`` have one entry per copula.
    """

    def __init__(
        self, metric: Metric, features: Features, moves: Panel, labels: Array, order: Array
    ) -> None:
        plan = metric.plan
        self._metric, self._features, self._moves = metric, features, moves
        self._channels = [titled("channel", name) for name in moves.channels]
        self._sides = representatives(labels, order, _MOST_SERIES)
        used = [view for view in plan.views if metric.weights.shares[view] > 0]
        shown = [_SHOWN_THROUGH.get(view, view) for view in used]
        fallback = ["pairs" if plan.n_channels > 1 else "lags"]
        self.shown = list(dict.fromkeys(v for v in shown if v in COPULA_VIEWS)) or fallback
        # Any copula can be asked for by name, but only those that were compared are ranked.
        whole = replace(plan, chosen={})
        known: dict[tuple[str, str], tuple[Block, list[int]]] = {}
        for own, view in [*((plan, v) for v in self.shown), *((whole, v) for v in COPULA_VIEWS)]:
            sources = [(one, pair) for one in own.blocks(view) for pair in one.pairs.tolist()]
            for name, source in zip(own.view(view).names(self._channels), sources, strict=True):
                known.setdefault((view, name), source)
        self.views, self.names = [view for view, _ in known], [name for _, name in known]
        self._sources = list(known.values())
        self._searched = sum(len(plan.view(view).groups()) for view in self.shown)

    def vectors(self, cluster: int, view: str) -> tuple[Array, Array]:
        """The ``(series, copulas, F)`` embeddings of a view, in a cluster and elsewhere."""
        own, rest = (self._vectors(side[cluster], view) for side in self._sides)
        return own, rest

    def masses(self, cluster: int, copula: int) -> tuple[Floats, Floats]:
        """One copula of the cluster's series, and of the others."""
        own, rest = (self.within(side[cluster], copula) for side in self._sides)
        return present(own), present(rest)

    def feature(self, cluster: int, copula: int, effect: float) -> Feature:
        """By the measure that differs most."""
        return contrast(
            self.names[copula], self.views[copula], effect, *self.masses(cluster, copula)
        )

    def summary(self, cluster: int, features: list[Feature], level: float) -> str:
        """The clearest copulas and, if the view counts, the clearest margin."""
        text = _summary(features, level / self._searched)
        views = [view for view in ("margins", "levels") if self._metric.weights.shares.get(view)]
        if level and views and len(self._sides[1][cluster]):
            text += self._margins_summary(cluster, views[0], level)
        return text

    def _margins_summary(self, cluster: int, view: str, level: float) -> str:
        own, rest = self.vectors(cluster, view)
        scores = effects(own, rest)
        best = int(scores.argmax())
        along = own[:, best].mean(axis=0) - rest[:, best].mean(axis=0)
        pvalue = t_test(own[:, best] @ along, rest[:, best] @ along) * own[0].size
        if scores[best] < _CLEAR_EFFECT or not pvalue <= level:
            return ""
        name = self._metric.plan.view(view).names(self._channels)[best]
        if abs(along.mean()) < np.abs(along).mean() / 2:
            return f" It has {'more' if along[-1] > along[0] else 'less'} spread in {name}."
        return f" It has a {'higher' if along.mean() > 0 else 'lower'} level in {name}."

    def _vectors(self, positions: Array, view: str) -> Array:
        if not len(positions):
            return np.empty((0, 0, 0))
        part = self._features.parts.get(view)
        if part is not None:
            return embed(part[positions]) if part.ndim == 4 else part[positions]
        plan = replace(self._metric.plan, views=(view,), knots=None)
        moves = self._moves.take(positions)
        # With a choice of rows, a copula that has none is NaN and not an error.
        kept = [np.ones(trimmed(one).shape[1], bool) for one in moves.values]
        return build_features(moves, plan, exact=False, n_jobs=1, kept=kept).parts[view]

    def channel_effects(self, cluster: int) -> Floats:
        """For each channel, the mean effect of the copulas shown that hold it."""
        scores = np.concatenate([effects(*self.vectors(cluster, view)) for view in self.shown])
        holds = np.zeros((len(scores), len(self._channels)))
        for copula, (block, (a, b)) in enumerate(self._sources[: len(scores)]):
            holds[copula, [a, a if block.right < 0 else b]] = np.isfinite(scores[copula])
        return np.nan_to_num(scores) @ holds / holds.sum(axis=0).clip(1)

    def within(self, positions: Array, copula: int) -> Floats:
        """One copula of each of these series; NaN where it has no rows."""
        (block, (a, b)), bins = self._sources[copula], self._metric.plan.bins
        series = [trimmed(self._moves.values[i])[[b, a]] for i in positions.tolist()]
        lengths = np.array([one.shape[1] for one in series], int)
        masses = np.empty((len(series), bins, bins))
        for group in similar_lengths(lengths, 0 * lengths):
            batch = Batch(padded([series[i] for i in group]))
            found, rows = copulas_of([block._replace(pairs=np.array([[1, 0]]))], batch, bins)
            masses[group] = np.where(rows[:, :, None] > 1, found[:, 0], np.nan)
        return masses


def _summary(features: list[Feature], level: float) -> str:
    if not features:
        return "Its channels share too few rows to be described in pairs."
    if np.isnan(features[0].outside):
        strong = [
            one
            for one in features[:2]
            if abs(one.inside) >= _STRONG_CORRELATION and one.pvalue <= level
        ]
        links = "; ".join(f"{one.name}, {one.difference}" for one in strong)
        return f"Most strongly linked: {links}." if strong else "No rank correlation stands out."
    clear = [one for one in features[:2] if one.effect >= _CLEAR_EFFECT and one.pvalue <= level]
    if not clear:
        return "No single copula sets it clearly apart."
    links = ", and ".join(f"{one.difference} for {one.name}" for one in clear)
    return f"Compared with the other series, it has {links}."
