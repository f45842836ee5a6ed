"""A fixed number of copulas for each view, however many channels there are.

Among thousands of copulas most repeat each other, and an even sample of them gives nearly the same
distances. But a sample would miss the few pairs in which series may differ. So all are screened by
four cheap correlations, of each variable and of its distance from its middle, and half of the
places go by those.
"""

from dataclasses import replace
from functools import reduce
from itertools import chain
from operator import iadd

import numpy as np

from .._jit import lean_kernel
from .._types import Array, Floats
from ..copulas._batch import Batch, padded, similar_lengths
from ..copulas._views import COPULA_VIEWS, Block, blocks, by_scale, count_of, placed
from ..data._panel import Panel
from ..data._ranks import sample_order, trimmed
from ..parallel._tiles import run_tasks
from ._views import Plan

BUDGET = 96
_SERIES_SCREENED, _PAIRS_SCREENED = 32, 2**18
_VALUES_PER_TASK = 2**19
# The length of a standardised variable. No product of two can then overflow 32 bits.
_UNIT = 2**14
# The embedding's weights for the waves that the four correlations resemble.
_DAMPING = tuple((f**2 + g**2) ** -0.5 / _UNIT**2 for f in (1, 2) for g in (1, 2))


def within_budget(plan: Plan, panel: Panel, n_jobs: int | None, budget: int = BUDGET) -> Plan:
    """The plan with about ``budget`` copulas in each view that has more, as many for each lag."""
    every = {
        view: blocks(view, plan.n_channels, plan.lags, _PAIRS_SCREENED)
        for view in plan.views
        if view in COPULA_VIEWS
    }
    over = {view: own for view, own in every.items() if count_of(own) > budget}
    if not over:
        return replace(plan, chosen={})
    spread, strength = _screened(panel, list(chain(*over.values())), n_jobs)
    chosen, end = {}, 0
    for view, own in over.items():
        rows = []
        for number, block in enumerate(own):
            start, end = end, end + len(block.pairs)
            count = -(-budget // len(own))
            picks = _picks(spread[start:end], strength[start:end], count, number / len(own))
            rows.append(np.column_stack([np.full(len(picks), number), block.pairs[picks]]))
        chosen[view] = np.vstack(rows)
    return replace(plan, chosen=chosen)


def _picks(spread: Floats, strength: Floats, count: int, phase: float) -> Array:
    """Half by how much they differ between series, an eighth by strength, and the rest evenly."""
    # Steps of the golden ratio cover a range evenly however soon they stop, and never fall into
    # step with the number of channels.
    even = (phase + np.arange(4 * count) * 0.6180339887498949) % 1 * len(spread)
    queue = [_greatest(spread, -(-count // 2)), _greatest(strength, count // 8), even.astype(int)]
    return np.sort(list(dict.fromkeys(np.concatenate(queue).tolist()))[:count])


def _greatest(scores: Floats, count: int) -> Array:
    if not count:
        return np.empty(0, int)
    leading = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return leading[np.argsort(-scores[leading], kind="stable")[:count]]


def _screened(panel: Panel, all_blocks: list[Block], n_jobs: int | None) -> tuple[Floats, Floats]:
    """For each copula, over a few series, its correlations' variance and their mean's square."""
    series = [trimmed(panel.values[i]) for i in sample_order(panel.values)[:_SERIES_SCREENED]]
    lengths = np.array([one.shape[1] for one in series])
    groups = similar_lengths(lengths, lengths * len(panel.channels) / _VALUES_PER_TASK)
    tasks = [([series[i] for i in group], all_blocks) for group in groups]
    means = reduce(iadd, run_tasks(_screen, tasks, n_jobs=n_jobs, label="Screening")) / len(series)
    strength = np.einsum("kf,kf->k", means[:, :4], means[:, :4])
    return means[:, 4] - strength, strength


def _screen(series: list[Floats], all_blocks: list[Block]) -> Floats:
    """For each copula, the sums of its four correlations, and of all their squares."""
    sums = np.zeros((count_of(all_blocks), 5))
    for places, codes, pairs in by_scale(placed(all_blocks), Batch(padded(series))):
        scores = np.zeros((codes.shape[1], 2, -(-codes.shape[2] // 32) * 32), np.int16)
        _add_correlations(codes, pairs, places, scores, sums)
    return sums


@lean_kernel
def _add_correlations(
    codes: Array, pairs: Array, places: Array, scores: Array, sums: Floats
) -> None:
    """Products are summed in integers, which vectorise. A missing row counts as the mean."""
    whole = np.int32
    for s in range(len(codes)):
        for v in range(codes.shape[1]):
            _standardise(codes[s, v], codes[s, v], scores[v, 0])
            _standardise(scores[v, 0], codes[s, v], scores[v, 1])
        for k in range(len(pairs)):
            x, y = scores[np.uint64(pairs[k, 0])], scores[np.uint64(pairs[k, 1])]
            p = q = r = u = whole(0)
            for t in range(x.shape[1]):
                a, b, c, d = whole(x[0, t]), whole(x[1, t]), whole(y[0, t]), whole(y[1, t])
                p, q, r, u = whole(p + a * c), whole(q + a * d), whole(r + b * c), whole(u + b * d)
            for f, total in enumerate((p, q, r, u)):
                sums[np.uint64(places[k]), f] += total * _DAMPING[f]
                sums[np.uint64(places[k]), 4] += (total * _DAMPING[f]) ** 2


@lean_kernel
def _standardise(values: Array, codes: Array, scores: Array) -> None:
    """The values' sizes, on the rows that have a code."""
    n, total, squares = 0, 0, 0
    for t in range(len(codes)):
        value = np.uint32(abs(values[t]) * (codes[t] >= 0))
        n, total, squares = n + (codes[t] >= 0), total + int(value), squares + int(value * value)
    mean = total / max(n, 1)
    variation = squares - total * mean
    centre, scale = np.float32(mean), np.float32(_UNIT / variation**0.5 if variation > 0.1 else 0)
    for t in range(len(codes)):
        scores[t] = np.int32(np.rint((abs(np.float32(values[t])) - centre) * scale)) * (
            codes[t] >= 0
        )
