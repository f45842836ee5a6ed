"""Work on many vectors, taken a few at a time."""

import numpy as np

from ._types import Array

_VALUES_AT_ONCE = 2**16

# glibc keeps freed memory only up to twice the largest block that was ever freed. Below that, each
# chunk's work space goes back to the system and is faulted in again, adding up to half the time.
# So free a large block once. It is never touched, and costs nothing.
np.empty(2**24, np.uint8)


def chunks(positions: Array, values_each: int) -> list[Array]:
    """The positions, a few at a time, so that their values stay in the cache."""
    step = max(1, _VALUES_AT_ONCE // max(values_each, 1))
    return [positions[start : start + step] for start in range(0, len(positions), step)]
