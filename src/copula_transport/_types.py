"""Array aliases shared by the whole package."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Seed = int | np.random.Generator | None
