"""What a reader must know about a clustering before relying on it."""

import numpy as np

from .._errors import listing
from .._types import Array, Floats
from ..copulas._batch import Batch
from ..data._panel import Panel
from ..prepare._changes import with_changes
from ._outliers import are_outliers
from ._solution import Solution
from ._spaces import IntraSpace, Space

_MOSTLY_EXPLAINED = 0.7
_SERIES_CHECKED = 64


def findings(solution: Solution, levels: Panel, space: Space) -> list[str]:
    """Plain sentences on a lack of structure, outliers, duplicates and likely artefacts."""
    labels, n = solution.labels, len(solution.labels)
    notes = []
    if solution.merged:
        notes.append("Merged groups that differ only by tick size (share of ties) or length.")
    if solution.evidence is not None and not labels.any():
        reason = "one group explains the distances" if len(solution.evidence) else "too few series"
        notes.append(f"There is no clear structure: {reason}, so all form one cluster.")
    outliers = np.flatnonzero(are_outliers(solution.isolation))
    if len(outliers):
        notes.append(
            f"Outliers, far from all others: {listing(levels.names[i] for i in outliers)}."
        )
    if len(solution.landmarks) < n:
        notes.append(
            f"Clustered {len(solution.landmarks):,} landmark series, and gave each of the other "
            f"{n - len(solution.landmarks):,} the cluster of its nearest landmarks."
        )
    first, second = solution.landmarks[np.argwhere(solution.distances == 0).T]
    if (labels[first] != labels[second]).any():
        notes.append("Identical series are in different clusters, to reach the number asked for.")
    sample = _some_of_each(labels)
    if isinstance(space, IntraSpace):
        ties = space.features.ties[sample]
    else:
        moves = with_changes(levels.take(sample), space.kind)
        ties = np.concatenate([Batch(series[None]).tie_shares() for series in moves.values])
    low, high = _explained_range(ties, labels[sample])
    if high - low > 0.05:
        notes.append(
            f"The clusters follow the share of ties, from {low:.0%} in one to {high:.0%} in "
            "another. They may reflect stale quotes or tick size, not dependence; try longer steps."
        )
    return notes


def _some_of_each(labels: Array) -> Array:
    each = max(_SERIES_CHECKED // (labels.max() + 1), 3)
    return np.concatenate([np.flatnonzero(labels == c)[:each] for c in range(labels.max() + 1)])


def _explained_range(values: Floats, labels: Array) -> tuple[float, float]:
    """The least and greatest cluster mean, if clusters explain most of the variance; else zeros."""
    means = np.bincount(labels, values) / np.bincount(labels)
    freedom = len(values) - len(means)
    if freedom < 1:
        return 0.0, 0.0
    unexplained = ((values - means[labels]) ** 2).sum() / freedom
    explained = unexplained < (1 - _MOSTLY_EXPLAINED) * values.var(ddof=1)
    return (means.min(), means.max()) if explained else (0.0, 0.0)
