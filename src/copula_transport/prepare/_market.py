"""The step that removes the factor that all series share, so that smaller groups can show."""

from dataclasses import replace

import numpy as np

from ..data._panel import Panel
from ..data._ranks import normal_scores


def market_factor(moves: Panel) -> Panel:
    """One series: on each date and channel, the mean normal score of all series."""
    dates, table = replace(moves, values=[normal_scores(one) for one in moves.values]).joined()
    # Sorting makes the sum independent of the order of the series.
    total = np.nansum(np.sort(table, axis=0), axis=0)
    mean = total / np.maximum(np.isfinite(table).sum(axis=0), 1)
    return Panel(["market"], moves.channels, [mean], [dates], shared_time=True)


def without_market(moves: Panel, market: Panel) -> Panel:
    """The residuals of each channel's normal scores, regressed on the market.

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
