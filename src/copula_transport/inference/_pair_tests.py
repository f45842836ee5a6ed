"""For batches of the pairs of a table: the tests under shifts or of shape, and Spearman's rho."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from .._jit import kernel
from .._types import Array, Floats
from ..copulas._memory import joint_persistence
from ..data._unit_ranks import unit_ranks
from ..inter._ranked_pairs import RankedPairs, by_length, without_gaps
from ._aim import Aim
from ._patterns import direction, undirected
from ._pooled import TAIL, gaussian_tail, tail_shares
from ._shifts import scan
from ._tested_rows import varies
from ._tied_shapes import FEWEST_ROWS, departures

# No number of pairs makes a p-value below this insignificant.
_CERTAIN = 1e-9
MAX_LAG = 3


class Tested(NamedTuple):
    """An entry for each pair; NaN where it cannot be tested."""

    pvalue: Floats
    statistic: Floats
    target: Floats  # A position among those of the aim.
    signed: Floats  # The z-score of the direction.
    wider_pvalue: Floats  # Against any direction or smooth shape.
    spearman: Floats
    lag: Floats  # The rows by which y follows x, where they are closest.
    lag_pvalue: Floats  # Against no dependence at any lag but 0.
    n_rows: Floats


class Shaped(NamedTuple):
    """An entry for each pair; NaN where it cannot be tested."""

    pvalue: Floats
    shape: Floats  # A position in `SHAPES`.
    lower_tail: Floats
    upper_tail: Floats
    gaussian_tail: Floats


def pair_shapes(batches: Iterable[RankedPairs]) -> Floats:
    """The fields of `Shaped` for each pair."""
    return without_gaps(partial(by_length, _shape), batches)


def _shape(batch: RankedPairs) -> Floats:
    results = np.full((len(batch.i), len(Shaped._fields)), np.nan)
    usable = varies(batch.x)[batch.i] & varies(batch.y)[batch.j]
    if usable.any() and (n := batch.x.shape[2]) >= FEWEST_ROWS:
        x, y, i, j = batch = batch.only(usable)
        pvalue, shape, correlation = departures(batch)
        left, right = (
            tail_shares(side.reshape(-1, n)).reshape(-1, *x.shape[1:]) for side in (x, y)
        )
        tails = [
            _products(left, right, i + len(x) * tail, j + len(y) * (tail ^ (correlation < 0)), 0)
            for tail in (0, 1)
        ]
        usual = gaussian_tail(np.abs(correlation))
        results[usable] = np.column_stack([pvalue, shape, np.hstack(tails) / (n * TAIL), usual])
    return results


def pair_tests(aim: Aim, batches: Iterable[RankedPairs]) -> Floats:
    """The fields of `Tested` for each pair."""
    return without_gaps(partial(_test, aim), batches)


def _test(aim: Aim, batch: RankedPairs) -> Floats:
    results = np.full((len(batch.i), len(Tested._fields)), np.nan)
    results[:, -1] = batch.lengths
    usable = varies(batch.x)[batch.i] & varies(batch.y)[batch.j]
    if not usable.any():
        return results
    batch = batch.only(usable)
    sought = scan(aim, batch)
    directed = sought if aim == direction() else scan(direction(), batch)
    wider = np.ones(len(batch.i)) if directed is sought else 2 * directed.pvalue
    if (open_pairs := np.minimum(sought.pvalue, wider) > _CERTAIN).any():
        shaped = scan(undirected(), batch.only(open_pairs), counted=False).pvalue
        wider[open_pairs] = np.minimum(wider[open_pairs], shaped * (1 if directed is sought else 2))
    signed = directed.statistic * np.where(directed.target, -1, 1)
    found = sought.pvalue, sought.statistic, sought.target, signed, wider.clip(max=1)
    results[usable, :-1] = np.column_stack([*found, *_by_lag(batch)])
    return results


def _by_lag(batch: RankedPairs) -> tuple[Floats, Array, Floats]:
    """Spearman's rho; the lag at which it is furthest from 0; and a p-value for that."""
    x, y, i, j = batch
    n, lags = batch.lengths, np.arange(-MAX_LAG, MAX_LAG + 1)
    reach = np.minimum(MAX_LAG, n // 10)
    weights = (np.abs(lags) <= reach[:, None]) / n[:, None]
    left, right = unit_ranks(x), unit_ranks(y)
    rho = _products(left, right, i, j, MAX_LAG) * weights
    best = np.abs(rho).max(axis=1)
    lag = lags[np.abs(rho).argmax(axis=1)].clip(-reach, reach)
    pvalue = 4 * reach * ndtr(-best * np.sqrt(n))
    if (own := (lag != 0) & (pvalue < 0.05)).any():
        x, y, i, j = batch.only(own)
        memory = np.abs(joint_persistence(x, y, i, j)).max(axis=1)
        squares = _products(unit_ranks(x) ** 2, unit_ranks(y) ** 2, i, j, MAX_LAG) * weights[own]
        variance = squares.max(axis=1).clip(1) * (1 + memory) / (1 - memory)
        pvalue[own] = 4 * reach[own] * ndtr(-best[own] * np.sqrt(n[own] / variance))
    return rho[:, MAX_LAG].clip(-1, 1), lag, pvalue


@kernel
def _products(x: Floats, y: Floats, i: Array, j: Array, reach: int) -> Floats:
    """A channel's mean sum of products of scores, with y up to ``reach`` rows off."""
    (d, n), sums = x.shape[1:], np.zeros((len(i), 2 * reach + 1))
    for k in range(len(i)):
        for c in range(d):
            for lag in range(-reach, reach + 1):
                early, late = max(-lag, 0), max(lag, 0)
                left, right = x[i[k], c, early : n - late], y[j[k], c, late : n - early]
                sums[k, lag + reach] += np.dot(left, right) / d
    return sums
