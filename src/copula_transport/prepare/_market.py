"""The step that removes the factor that all series share, so that smaller groups can show."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from .._types import Floats
from ..data._panel import Panel
from ..data._ranks import normal_scores
from ._residuals import latent_scores

_ROUNDS, _MOST_LOADING = 200, 0.99


def market_factor(moves: Panel) -> Panel:
    """One series: on each date and channel, a draw of the factor of a one-factor model.

    Given its best estimate, series would seem opposed, as each has lent its own noise to it.
    Given a draw from its posterior, they are independent if one factor is all that they share.
    The date decides the draw.
    """
    dates, table = moves.joined()
    noise = ndtri((pd.util.hash_pandas_object(dates).to_numpy() // 2**12 + 0.5) / 2**52)
    factor = np.array([_draw(latent_scores(channel), noise) for channel in table.swapaxes(0, 1)])
    return Panel(["market"], moves.channels, [factor.round(9)], [dates], shared_time=True)


def _draw(scores: Floats, noise: Floats) -> Floats:
    """Fit the loadings to all products of two different series, by least squares (minres)."""
    known, scores = (~np.isnan(scores)).astype(float), np.nan_to_num(scores)
    loadings = np.full(len(scores), 0.5)
    for _ in range(_ROUNDS):
        fitted = scores @ (loadings @ scores) - loadings * np.vecdot(scores, scores)
        weights = known @ (loadings**2 @ known) - loadings**2 * known.sum(axis=1)
        step = (fitted / np.maximum(weights, 1e-12)).clip(-_MOST_LOADING, _MOST_LOADING) - loadings
        loadings += step / 2
        if np.abs(step).max() < 1e-6:
            break
    # The model's own weights leave no bias, but favour tight sectors. Equal ones leave a bias of
    # about one over the number of series, which is lost in noise once they are many for the rows.
    own, share = 1 - loadings**2, 1 / (1 + (len(scores) / 3) ** 2 / scores.shape[1])
    weights = loadings / own
    weights = share * weights + (1 - share) * np.abs(weights).mean() * np.sign(weights)
    signal, error = (weights * loadings) @ known, (weights**2 * own) @ known + 1e-12
    total = signal**2 + error
    return signal * (weights @ scores) / total + noise * np.sqrt(error / total)


def without_linear_market(moves: Panel, market: Panel) -> Panel:
    """The residuals of each channel's normal scores, regressed on the market: model format 1.

    A row on which a series did not move is missing: its residual would be the market itself,
    negated, and stale series would seem to move together.
    """
    residuals = []
    for position, values in enumerate(moves.values):
        factor = market["market"].reindex(moves.time(position)).to_numpy().T
        scores = normal_scores(values)
        stale = (values == 0) & ((values == 0).mean(axis=1, keepdims=True) > 0.05)
        scores[stale | np.isnan(factor)] = np.nan
        factor = np.where(np.isnan(scores), 0.0, factor)
        energy = np.maximum((factor**2).sum(axis=1, keepdims=True), 1e-300)
        beta = np.nansum(scores * factor, axis=1, keepdims=True) / energy
        residuals.append(scores - beta * factor)
    return replace(moves, values=residuals)
