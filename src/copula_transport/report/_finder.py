"""What a page shows of one series, when a reader looks it up."""

from collections.abc import Iterable, Sequence

import numpy as np

from .._types import Floats
from ._figures import Picture
from ._pictures import MOST_POINTS, copulas

MOST_PORTRAYED = 2_000
_POINTS_IN_ALL, _FEWEST_POINTS, _BINS = 160_000, 60, 10


def trace_points(n_series: int) -> int:
    """How many points each series' outline can have."""
    return int(np.clip(_POINTS_IN_ALL // max(n_series, 1), _FEWEST_POINTS, MOST_POINTS))


def entry(
    name: object,
    near: Iterable[tuple[object, str]],
    trace: Picture,
    masses: Sequence[tuple[str, Floats]] = (),
) -> Picture:
    """A series, its nearest others each with a remark, its outline and its named copulas."""
    pictures = copulas([mass for _, mass in masses], [title for title, _ in masses], _BINS)
    return {
        "name": str(name),
        "near": [(str(other), remark) for other, remark in near],
        "trace": trace,
        "copulas": [_still(picture) for picture in pictures],
    }


def _still(picture: Picture) -> Picture:
    return {key: value for key, value in picture.items() if key != "hover"}
