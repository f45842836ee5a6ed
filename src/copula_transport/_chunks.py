"""Work on many vectors, taken a few at a time."""

from ._types import Array

_VALUES_AT_ONCE = 2**16


def chunks(positions: Array, values_each: int) -> list[Array]:
    """The positions, a few at a time, so that their values stay in the cache."""
    step = max(1, _VALUES_AT_ONCE // max(values_each, 1))
    return [positions[start : start + step] for start in range(0, len(positions), step)]
