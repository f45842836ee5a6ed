"""What a reader must know about a clustering before relying on it."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from .._errors import listing
from .._types import Array, Floats
from ..data._notes import Note
from ._outliers import SAME, are_outliers
from ._solution import Solution
from ._space import Population

FINDINGS = (
    "merged",
    "no_structure",
    "outliers",
    "landmarks",
    "copies",
    "split_copies",
    "ties",
    "subjects",
)
_MOSTLY_EXPLAINED = 0.7
_SERIES_CHECKED = 64


def findings(solution: Solution, names: Sequence[Hashable], space: Population) -> Iterator[Note]:
    """Notes, with the codes of `FINDINGS`, on a lack of structure, outliers and artefacts."""
    labels, n = solution.labels, len(solution.labels)
    if solution.merged:
        yield Note(
            "merged", "Merged groups that differ only by tick size (share of ties) or length."
        )
    if solution.evidence is not None and not labels.any():
        reason = "one group explains the distances" if len(solution.evidence) else "too few series"
        yield Note(
            "no_structure", f"There is no clear structure: {reason}, so all form one cluster."
        )
    if outliers := [names[i] for i in np.flatnonzero(are_outliers(solution.isolation)).tolist()]:
        yield Note("outliers", f"Outliers, far from all others: {listing(outliers)}.", outliers)
    if len(solution.landmarks) < n:
        yield Note(
            "landmarks",
            f"Clustered {len(solution.landmarks):,} landmark series, and gave each of the other "
            f"{n - len(solution.landmarks):,} the cluster of its nearest landmarks.",
        )
    first, second = solution.landmarks[np.argwhere(solution.distances <= SAME).T]
    if copies := [names[i] for i in np.unique(first[first != second])]:
        text = f"Copies, each with the same ranks as another series: {listing(copies)}."
        yield Note("copies", text, copies)
    if parted := [names[i] for i in np.unique(first[labels[first] != labels[second]])]:
        text = "Identical series are in different clusters, to reach the number asked for."
        yield Note("split_copies", text, parted)
    sample = _some_of_each(labels)
    low, high = _explained_range(space.ties(sample), labels[sample])
    if high - low > 0.05:
        yield Note(
            "ties",
            f"The clusters follow the share of ties, from {low:.0%} in one to {high:.0%} in "
            "another. They may reflect stale quotes or tick size, not dependence; "
            "try longer steps.",
        )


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
