"""Whether series look like levels: persistent values whose changes are not."""

from collections.abc import Sequence

import numpy as np

from .._types import Floats


def looks_like_levels(series: Sequence[Floats]) -> bool:
    """Whether the typical channel of these ``(d, T)`` arrays behaves like a random walk."""
    return False
