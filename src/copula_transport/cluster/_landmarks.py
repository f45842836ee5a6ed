"""Which series of a large collection are compared with each other."""

from collections.abc import Iterator

import numpy as np

from .._types import Array, Floats
from ._graph import nearest, nearest_others
from ._outliers import NEIGHBOURS, are_outliers
from ._space import Space

MAX_LANDMARKS = 2_000
_ROWS_AT_ONCE = 2_048
# One landmark in so many is a probe, and as many places are open to series far from all probes.
_PROBE_EVERY = 10


def choose_landmarks(space: Space, least: int, n_jobs: int | None) -> Array:
    """Ascending positions: a sample by rank hash, and the series that such a sample would miss."""
    most = max(MAX_LANDMARKS, least)
    if len(space) <= most:
        return np.arange(len(space))
    order, count = np.argsort(space.fingerprints(), kind="stable"), most // _PROBE_EVERY
    probes, others = space.take(order[:count]), order[count:]
    usual = nearest_others(probes.distances(None, n_jobs), NEIGHBOURS)[1].mean(axis=1)
    blocks = (
        nearest(block, NEIGHBOURS) for _, block in distance_blocks(space, others, probes, n_jobs)
    )
    # Several neighbours count, since one member of a rare group may be a probe itself.
    far = np.concatenate(
        [gaps.mean(axis=1) / (np.median(usual[near], axis=1) + 1e-300) for near, gaps in blocks]
    )
    farthest = np.argsort(-far, kind="stable")[:count]
    remote = others[farthest[are_outliers(far)[farthest]]]
    return np.sort(np.append(remote, order[~np.isin(order, remote)][: most - len(remote)]))


def distance_blocks(
    space: Space, positions: Array, reference: Space, n_jobs: int | None
) -> Iterator[tuple[Array, Floats]]:
    """A few of ``positions`` at a time, with their distances to the ``reference`` series."""
    step = max(_ROWS_AT_ONCE * MAX_LANDMARKS // max(len(reference), MAX_LANDMARKS), 1)
    for start in range(0, len(positions), step):
        rows = positions[start : start + step]
        yield rows, space.take(rows).distances(reference, n_jobs)
