"""Which series of a large collection are compared with each other."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from .._types import Array, Floats
from ..data._panel import Panel
from ._graph import nearest, nearest_others
from ._outliers import NEIGHBOURS, are_outliers
from ._space import Population, Space
from ._stream import Stream, Summary

MAX_LANDMARKS = 2_000
_ROWS_AT_ONCE = 2_048
# One landmark in so many is a probe, and as many places are open to series far from all probes.
_PROBE_EVERY = 10
# A stream describes each series twice, so it begins only at a few hundred megabytes: so many
# series for each landmark, or so many values. A channel's features count as some more rows.
_SERIES_HELD, _VALUES_HELD, _ROWS_OF_FEATURES = 10, 5e7, 500


def most_landmarks(n_clusters: int | str) -> int:
    """Each cluster needs one."""
    return max(MAX_LANDMARKS, 0 if isinstance(n_clusters, str) else n_clusters)


def is_large(panel: Panel) -> bool:
    """Whether the features of all but the landmarks are better made again than kept."""
    if len(panel) <= MAX_LANDMARKS:
        return False
    values = len(panel.channels) * (panel.lengths + _ROWS_OF_FEATURES).sum()
    return len(panel) > _SERIES_HELD * MAX_LANDMARKS or bool(values > _VALUES_HELD)


def choose_landmarks(space: Population, n_clusters: int | str, n_jobs: int | None) -> Array:
    """Ascending positions: a sample by rank hash, and the series that such a sample would miss."""
    most = most_landmarks(n_clusters)
    if len(space) <= most:
        return np.arange(len(space))
    order, count = np.argsort(space.fingerprints(), kind="stable"), most // _PROBE_EVERY
    probes, others = space.take(order[:count]), order[count:]
    usual = nearest_others(probes.distances(None, n_jobs), NEIGHBOURS)[1].mean(axis=1)
    (far,) = compare(space, others, probes, partial(_remoteness, usual), n_jobs)
    farthest = np.argsort(-far, kind="stable")[:count]
    remote = others[farthest[are_outliers(far)[farthest]]]
    return np.sort(np.append(remote, order[~np.isin(order, remote)][: most - len(remote)]))


def _remoteness(usual: Floats, distances: Floats) -> tuple[Array, ...]:
    """Several neighbours count, since one member of a rare group may be a probe itself."""
    near, gaps = nearest(distances, NEIGHBOURS)
    return (gaps.mean(axis=1) / (np.median(usual[near], axis=1) + 1e-300),)


def compare(
    space: Population, positions: Array, reference: Space, summary: Summary, n_jobs: int | None
) -> list[Array]:
    """What ``summary`` makes of the distances from each of ``positions`` to the ``reference``.

    It is given a few rows at a time, and returns arrays with an entry for each.
    """
    # In the order in which they are stored, which is how a disk reads best.
    ordered = np.sort(positions)
    if isinstance(space, Stream):
        blocks = space.summaries(ordered, reference, summary, n_jobs)
    else:
        blocks = _summaries(space, ordered, reference, summary, n_jobs)
    rows, parts = zip(*blocks, strict=True)
    places = np.argsort(np.concatenate(rows))[ordered.searchsorted(positions)]
    return [np.concatenate(column)[places] for column in zip(*parts, strict=True)]


def _summaries(
    space: Population, positions: Array, reference: Space, summary: Summary, n_jobs: int | None
) -> Iterator[tuple[Array, tuple[Array, ...]]]:
    step = max(_ROWS_AT_ONCE * MAX_LANDMARKS // max(len(reference), MAX_LANDMARKS), 1)
    for start in range(0, len(positions), step):
        rows = positions[start : start + step]
        yield rows, summary(space.take(rows).distances(reference, n_jobs))
