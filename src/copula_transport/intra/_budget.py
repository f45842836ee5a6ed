"""A fixed number of copulas for each view, however many channels there are.

Among thousands of copulas most repeat each other, and an even sample of them gives nearly the same
distances. But a sample would miss the few pairs in which series may differ. So all are screened by
a plain correlation, which costs a fiftieth of a copula, and half of the places go by that.
"""

from dataclasses import replace
from itertools import chain

import numpy as np

from .._jit import kernel, lean_kernel
from .._types import Array, Floats
from ..copulas._batch import Batch, padded, similar_lengths
from ..copulas._views import COPULA_VIEWS, Block, blocks, by_scale, count_of, placed
from ..data._panel import Panel
from ..data._ranks import sample_order, trimmed
from ..parallel._tiles import run_tasks
from ._views import Plan

BUDGET = 64
_SERIES_SCREENED, _PAIRS_SCREENED = 32, 2**18
_VALUES_PER_TASK = 2**19
# The length of a standardised variable. No product of two can then overflow 32 bits.
_UNIT = 2**14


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
    found = _correlations(panel, list(chain(*over.values())), n_jobs)
    spread, strength = found.var(axis=0), np.abs(found.mean(axis=0))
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


def _correlations(panel: Panel, all_blocks: list[Block], n_jobs: int | None) -> Array:
    """For a few series, the correlation of the two variables of each copula."""
    series = [trimmed(panel.values[i]) for i in sample_order(panel.values)[:_SERIES_SCREENED]]
    lengths = np.array([one.shape[1] for one in series])
    groups = similar_lengths(lengths, lengths * len(panel.channels) / _VALUES_PER_TASK)
    tasks = [([series[i] for i in group], all_blocks) for group in groups]
    return np.vstack(list(run_tasks(_screen, tasks, n_jobs=n_jobs, label="Screening")))


def _screen(series: list[Floats], all_blocks: list[Block]) -> Array:
    found = np.empty((len(series), count_of(all_blocks)), np.float32)
    for places, codes, pairs in by_scale(placed(all_blocks), Batch(padded(series))):
        _write_correlations(codes, pairs, places, found)
    return found


@kernel
def _write_correlations(codes: Array, pairs: Array, places: Array, found: Array) -> None:
    """Sums are in integers, which vectorise. A missing row counts as the mean."""
    n_variables, rows = codes.shape[1:]
    scores = np.zeros((n_variables, -(-rows // 64) * 64), np.int16)
    for s in range(len(codes)):
        for v in range(n_variables):
            _standardise(codes[s, v], scores[v])
        for k in range(len(pairs)):
            a, b, total = np.uint64(pairs[k, 0]), np.uint64(pairs[k, 1]), np.int32(0)
            for t in range(scores.shape[1]):
                total = np.int32(total + np.int32(scores[a, t]) * np.int32(scores[b, t]))
            found[s, places[k]] = total / _UNIT**2


@lean_kernel
def _standardise(codes: Array, scores: Array) -> None:
    n = total = squares = 0
    for t in range(len(codes)):
        code = max(codes[t], 0)
        n, total, squares = n + (codes[t] >= 0), total + code, squares + code * code
    mean = total / max(n, 1)
    variation = squares - total * mean
    centre, scale = np.float32(mean), np.float32(_UNIT / variation**0.5 if variation > 0.1 else 0)
    for t in range(len(codes)):
        scores[t] = np.int32(np.rint((np.float32(codes[t]) - centre) * scale)) * (codes[t] >= 0)
