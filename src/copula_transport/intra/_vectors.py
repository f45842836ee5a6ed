"""The views that describe each channel by a vector, and not by a mass on a grid."""

from collections.abc import Sequence

from .._types import Floats
from ..copulas._amplitude import (
    course_vectors,
    covariance_vectors,
    level_vectors,
    power_vectors,
    rhythm_vectors,
)
from ..copulas._batch import Batch
from ..copulas._margins import margin_vectors
from ..copulas._profiles import pace_vectors, shape_vectors

_PLAIN = {
    "shape": (shape_vectors, "the shape of {}"),
    "pace": (pace_vectors, "the pace of {}"),
    "levels": (level_vectors, "the values of {}"),
    "course": (course_vectors, "the course of {}"),
}
VECTOR_VIEWS = (*_PLAIN, "covariance", "power", "rhythms", "margins")


def rhythm_lags(lags: Sequence[int]) -> Sequence[int]:
    """All but the three longest, whose few independent details give no covariance."""
    return lags[: max(len(lags) - 3, 1)]


def part_labels(view: str, lags: Sequence[int]) -> list[str]:
    """In words, each part that the view has for a channel, whose name goes in the braces."""
    if view == "covariance":
        return ["the covariances of {}"]
    if view == "power":
        return [f"the size of the {lag}-row changes in {{}}" for lag in lags]
    if view == "rhythms":
        return [f"the covariances of the {lag}-row changes in {{}}" for lag in rhythm_lags(lags)]
    return ["the values of {}", "the spread of {}"] if view == "margins" else [_PLAIN[view][1]]


def vectors_of(
    view: str, batch: Batch, lags: Sequence[int], scale: Floats | None, together: int
) -> Floats:
    """A view's ``(series, parts, F)`` vectors; ``scale`` is that of the margins.

    A covariance matrix holds ``together`` successive channels.
    """
    if view == "margins":
        assert scale is not None
        return margin_vectors(batch.kept_values(), scale)
    if view == "rhythms":
        return rhythm_vectors(batch, rhythm_lags(lags), together)
    if view == "covariance":
        return covariance_vectors(batch, together)
    return power_vectors(batch, lags) if view == "power" else _PLAIN[view][0](batch)
