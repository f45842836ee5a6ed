"""Random halves of the rows, for the spread of anything that is measured on them."""

import numpy as np

from .._types import Array


def random_blocks(seed: int, places: Array, span: int) -> Array:
    """One of every two neighbouring blocks of about ``sqrt(span) / 2`` rows.

    Half of the rows, drawn without replacement, vary around the whole as much as a bootstrap
    sample does, and add no ties. Drawing within pairs covers the whole period.
    """
    rng, length = np.random.default_rng(seed), max(int(np.sqrt(span) / 2), 1)
    block = (places + int(rng.random() * 2 * length)) // length
    return rng.integers(2, size=span // length + 2)[block // 2] == block % 2
