"""A permutation test of many vectors at once, with the error controlled over all of them.

Each part is scored by the share of its variance that the conditions explain, standardised over the
relabellings. The largest score finds a difference in a few parts, and their sum one that is spread
thinly. Both are judged together by the smaller of their p-values, as in Westfall and Young's
method, so a part is significant only if the whole test is.
"""

from itertools import islice, product
from math import factorial, prod
from typing import NamedTuple

import numpy as np

from .._errors import LimitError
from .._types import Array, Floats
from ..parallel._progress import progress_bar

_VALUES_AT_ONCE, _MOST_LABELS = 4_000_000, 400_000_000
# Scores are in single precision, and those this close are ties.
_TIE = 1e-3


class Verdict(NamedTuple):
    """The p-value of the whole, and each part's explained share, score and adjusted p-value."""

    pvalue: float
    shares: Floats
    scores: Floats
    adjusted: Floats


def relabellings(labels: Array, strata: Array, count: int, rng: np.random.Generator) -> Array:
    """The labels, then ``count`` shuffles within ``strata``; or every one, if there are fewer."""
    members = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    sizes = [np.bincount(labels[own]).tolist() for own in members]
    total = prod(factorial(sum(own)) // prod(map(factorial, own)) for own in sizes)
    if min(total, count) * len(labels) * (labels.max() + 1) > _MOST_LABELS:
        raise LimitError(
            f"{count:,} relabellings of {len(labels):,} subjects or series do not fit in memory. "
            "Give the series' groups, or lower n_resamples."
        )
    found = np.tile(labels, (min(total, count + 1), 1))
    if total <= count + 1:
        every = product(*(_orders(labels[own].tolist()) for own in members))
        found[1:, np.concatenate(members)] = np.reshape(
            [np.concatenate(each) for each in islice(every, 1, None)], (-1, len(labels))
        )
    else:
        for own in members:
            found[1:, own] = rng.permuted(found[1:, own], axis=1)
    return found


def _orders(items: list[int]) -> list[list[int]]:
    """Every distinct order of the items, the given one first."""
    orders: list[tuple[list[int], list[int]]] = [([], items)]
    for _ in items:
        orders = [
            ([*done, item], rest[: rest.index(item)] + rest[rest.index(item) + 1 :])
            for done, rest in orders
            for item in dict.fromkeys(rest)
        ]
    return [done for done, _ in orders]


def judge(parts: list[Array], labellings: Array) -> Verdict:
    """Test centred ``(units, K, F)`` vectors against the first of the ``labellings``."""
    count, sizes = len(labellings), np.bincount(labellings[0])
    members = [(labellings == label).astype(np.float32) for label in range(1, len(sizes))]
    largest, total = np.full(count, -np.inf), np.zeros(count)
    shares, scores, batches = [], [], []
    for part in parts:
        step = max(_VALUES_AT_ONCE // (count * part.shape[2]), 1)
        batches += [part[:, start : start + step] for start in range(0, part.shape[1], step)]
    with progress_bar("Relabellings", len(batches)) as advance:
        for batch in batches:
            share = _explained(batch, members, sizes)
            shares.append(share[0].copy())
            share -= share.mean(axis=0, dtype=float).astype(np.float32)
            share /= np.maximum(np.sqrt(np.square(share).mean(axis=0, dtype=float)), 1e-4)
            scores.append(share[0].copy())
            largest, total = np.maximum(largest, share.max(axis=1)), total + share.sum(axis=1)
            advance()
    own, total = np.concatenate(scores), total / max(total.std(), 1e-4)
    least = np.minimum(_reaching(largest, largest), _reaching(total, total))
    ordered = np.sort(least)
    adjusted = ordered.searchsorted(_reaching(largest, own), "right") / count
    pvalue = ordered.searchsorted(least[0], "right") / count
    return Verdict(float(pvalue), np.concatenate(shares), own, adjusted)


def _explained(vectors: Array, members: list[Array], sizes: Array) -> Array:
    """``(labellings, K)``: the sum of squares between conditions, over the whole sum."""
    flat = vectors.swapaxes(1, 2).reshape(len(vectors), -1)
    sums = [(member @ flat).reshape(len(member), -1, vectors.shape[1]) for member in members]
    # The vectors are centred, so the first condition's sum is minus that of the others.
    if len(sums) == 1:
        between = np.einsum("pfk,pfk->pk", sums[0], sums[0]) * float((1 / sizes).sum())
    else:
        each = zip([np.sum(sums, axis=0), *sums], sizes.tolist(), strict=True)
        between = sum(np.einsum("pfk,pfk->pk", own, own) / size for own, size in each)
    return between / np.maximum(np.einsum("ukf,ukf->k", vectors, vectors), 1e-10)


def _reaching(draws: Floats, values: Floats) -> Array:
    """How many of the draws reach each value."""
    return len(draws) - np.sort(draws).searchsorted(values - _TIE)
