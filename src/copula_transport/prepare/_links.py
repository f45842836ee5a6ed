"""The step that holds all other series fixed, so that only direct links remain.

Each series is regressed, in normal scores, on its neighbours. Two series that are not neighbours
are compared by those residuals. Two that are get residuals of their own, on the neighbours of both.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._types import Array, Floats
from ..data._panel import Panel
from ._residuals import latent_scores

_MOST_EXACT_VALUES = 20_000_000
_MOST_COMPONENTS, _IMPUTATIONS = 8, 6


class Links(NamedTuple):
    """The pairs ``first[k]``, ``second[k]`` with residuals of their own: all firsts, then seconds.

    ``spent`` is the share of the rows that a regression uses up.
    """

    first: Array
    second: Array
    panel: Panel
    spent: float


def without_others(moves: Panel) -> tuple[Panel, Links]:
    """Each series' residual on the union of the dates, and those of the neighbours."""
    dates, table = moves.joined()
    models = [_Model(latent_scores(channel)) for channel in table.swapaxes(0, 1)]
    linked = np.any([model.neighbours | model.neighbours.T for model in models], axis=0)
    first, second = np.nonzero(np.triu(linked))

    def left(*positions: int) -> Floats:
        return np.stack([model.residuals(list(positions)) for model in models], axis=1)

    pairs = [left(*pair) for pair in zip(first.tolist(), second.tolist(), strict=True)]
    values = [pair[side] for side in (0, 1) for pair in pairs]
    names = [moves.names[position] for position in (*first, *second)]
    own = Panel(names, moves.channels, values, [dates] * len(names), shared_time=True)
    most = max(model.neighbours.sum(axis=1).mean() for model in models)
    each = [left(position)[0] for position in range(len(moves))]
    panel = replace(moves, values=each, times=[dates] * len(moves))
    return panel, Links(first, second, own, float(most / len(dates)))


class _Model:
    """One channel. All other series are neighbours if they are few for the rows."""

    def __init__(self, scores: Floats) -> None:
        (n, rows), self.missing = scores.shape, np.isnan(scores)
        scores = _completed(scores)
        few = n <= min(3 * rows**0.5, rows / 3) and n * n * rows <= _MOST_EXACT_VALUES
        self.scores = scores if few else _without_components(scores)
        self.products = self.scores @ self.scores.T + 1e-6 * np.eye(n)
        self.neighbours = ~np.eye(n, dtype=bool) if few else _selected(self.products, rows)

    def residuals(self, positions: list[int]) -> Floats:
        held = np.asarray(self.neighbours[positions].any(axis=0))
        held[positions] = False
        among = self.products[held]
        weights = np.linalg.solve(among[:, held], among[:, positions])
        left = self.scores[positions] - weights.T @ self.scores[held]
        return np.where(self.missing[positions], np.nan, left.round(9))


def _without_components(scores: Floats) -> Floats:
    """Remove the factors that pervade all series, counted by Ahn and Horenstein's ratio."""
    left, sizes, right = np.linalg.svd(scores, full_matrices=False)
    values = np.r_[(sizes**2).sum() / np.log(len(sizes)), sizes**2].clip(1e-9)
    count = (values[:-1] / values[1:])[: min(_MOST_COMPONENTS, len(sizes) // 4) + 1].argmax()
    return scores - left[:, :count] * sizes[:count] @ right[:count]


def _selected(products: Floats, rows: int) -> Array:
    """Forward selection, while the best addition beats the best of so many noises."""
    n = len(products)
    chosen, most = np.zeros((n, n), bool), max(rows // 10, 1)
    for i in range(n):
        shared, own, steps = products[i].copy(), products.diagonal().copy(), np.empty((most, n))
        for count in range(most):
            gains = shared**2 / (np.maximum(own, 1e-6) * max(own[i], 1e-6))
            gains[chosen[i]] = gains[i] = 0
            if gains[best := gains.argmax()] * (rows - count) < 2 * np.log(n):
                break
            chosen[i, best] = True
            step = (products[best] - steps[:count, best] @ steps[:count]) / own[best] ** 0.5
            steps[count], shared, own = step, shared - step[i] * step, own - step**2
    return chosen


def _completed(scores: Floats) -> Floats:
    """Draw each missing score given the others of its row (stochastic EM).

    A mean in its place would let the missing series link its neighbours on those rows.
    """
    missing, filled = np.isnan(scores), np.nan_to_num(scores)
    (n, rows), noise = scores.shape, np.empty(scores.shape)
    # The rows seed the draws, and the series' own scores order them, whatever their positions.
    order = np.argsort(filled @ np.cos(np.arange(rows)))
    generator = np.random.default_rng(0)
    for _ in range(_IMPUTATIONS * missing.any()):
        covariance = filled @ filled.T / rows
        precision = np.linalg.inv(covariance + min(n / rows, 1) ** 2 * np.eye(n))
        noise[order] = generator.standard_normal(scores.shape)
        for s in order[missing[order].any(axis=1)]:  # One sweep of Gibbs sampling
            own, weight = missing[s], precision[s, s]
            filled[s, own] += noise[s, own] / weight**0.5 - precision[s] @ filled[:, own] / weight
    return filled
