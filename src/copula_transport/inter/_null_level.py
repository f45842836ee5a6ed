"""The mean TDC of independent series, and the calibration that removes it.

The level depends only on the settings, the rows, the ties and the memory. It is simulated from a
fixed seed for a *stand-in*, which has these rounded, so that the pairs of a large collection share
a few simulations. Its odds are sampling noise over the distance to the targets. Both can be
computed for any rows and ties, which carries the level over from the stand-in to the pair.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from .._types import Array, Floats
from ..copulas._counting import block_copulas, paired_copulas
from ..copulas._memory import autoregressive
from ..copulas._ties import longest_tie, sides
from ..data._ranks import rank_codes
from ._noise import flow_noise
from ._scorer import TOLERANCE, Scorer

_STANDARD_ERROR = 0.0015
_MOST_BATCHES = 8
_BATCH = 64
_MEMORY_STEP = 0.1
_EXACT_ROWS = 100
_VALUES_AT_ONCE = 2**20
# The noise is taken for normal if both series are expected to be off their commonest values
# together on so many rows. For the two diagonals, the stand-in then needs no ties.
_NORMAL_ROWS = 10
# More memory than this adds mostly smooth noise, which ties blur less than they do the rest.
_FAINT_MEMORY = 0.25

# The number of rows, and the start and end of each run of ties.
Pattern = tuple[int, tuple[tuple[int, int], ...]]


def calibrate(value: Floats | float, level: Floats | float) -> Floats:
    """Rescale linearly, so that the null level becomes 0 and 1 stays 1."""
    return np.asarray(np.subtract(value, level) / np.maximum(1 - level, TOLERANCE))


def settled_mean(draw: Callable[[], Floats]) -> float:
    """The mean of batches of draws, taken until its standard error is small or they run out."""
    values = draw()
    for _ in range(_MOST_BATCHES - 1):
        if values.var(ddof=1) <= _STANDARD_ERROR**2 * len(values):
            break
        values = np.append(values, draw())
    return float(values.mean())


def null_levels(scorer: Scorer, x_ties: Array, y_ties: Array, memory: Floats) -> Floats:
    """The mean TDC of independent series, for each of n pairs of ties.

    ``memory`` is the product of the two series' `persistence`. Without any, rows are shuffled.
    """
    if not len(memory):
        return np.empty(0)
    ties, n = np.stack([x_ties, y_ties], axis=1), x_ties[:, 1, -1]
    runs = _long_runs(ties)
    # With a forget set or a blurred plan, the cost from independence is not just noise.
    carried = scorer.from_independence and scorer.method == "exact"
    tied = runs[..., :-1].any(axis=(1, 2, 3)) & carried
    if carried and all(target.sign for target in scorer.targets):
        normal = (n[:, None] - longest_tie(ties)).prod(axis=1) >= _NORMAL_ROWS * n
        runs[normal & (memory < _FAINT_MEMORY), ..., :-1] = 0
    # In steps of a tenth in the standard deviation of a correlation.
    steps = np.round(np.arctanh(memory.clip(0, 0.999)) / _MEMORY_STEP).astype(int)
    keys = np.column_stack([runs.reshape(len(n), -1), steps])
    _, firsts, which = np.unique(
        keys.view(f"V{keys[0].nbytes}").ravel(), return_index=True, return_inverse=True
    )
    found, symmetric = [], scorer.symmetric
    for pair in firsts:
        x, y = (_coarsen(side.tobytes()) for side in runs[pair])
        x, y = (y, x) if symmetric and y < x else (x, y)
        usual = _stand_in_odds(scorer, x, y) if tied.any() else np.nan
        found.append((_simulate(scorer, x, y, int(steps[pair])), x[0], usual))
    levels, rows, usual_odds = np.array(found)[which].T
    noise = levels * np.sqrt(rows / n) if scorer.from_independence else levels.copy()
    if tied.any():
        noise[tied] *= _odds(scorer, x_ties[tied], y_ties[tied]) / usual_odds[tied]
    return noise / (noise + 1 - levels)


def _odds(scorer: Scorer, x_ties: Array, y_ties: Array) -> Floats:
    """What the odds of the level are proportional to, at a given number of rows."""
    return flow_noise(x_ties, y_ties) / np.maximum(scorer.reach(x_ties, y_ties), TOLERANCE)


@lru_cache(maxsize=2**16)
def _stand_in_odds(scorer: Scorer, x: Pattern, y: Pattern) -> float:
    ties = paired_copulas(_codes(x)[None], _codes(y)[None], scorer.bins).ties
    return float(_odds(scorer, *sides(ties))[0])


def _long_runs(ties: Array) -> Array:
    """The ties, with 0 for runs of less than half a bin, which blur too little to matter."""
    n, bins = ties[..., 1, -1:], ties.shape[-1] - 1
    kept = ties[..., 1, :] - ties[..., 0, :] > np.maximum(1, n / (2 * bins))
    kept[..., -1] = True
    return ties * kept[..., None, :]


@lru_cache(maxsize=2**14)
def _coarsen(packed: bytes) -> Pattern:
    """Round the rows to two digits and the ends of runs to about half a bin.

    The ends are rounded in log-odds, which keeps the frequency of a rare value within about 10%.
    """
    ties = np.frombuffer(packed, np.int64).reshape(2, -1)
    n, bins = int(ties[1, -1]), ties.shape[1] - 1
    runs = ties[:, ties[1] > ties[0]].T
    rows = n if n < _EXACT_ROWS else round(n, 2 - len(str(n)))
    if n >= _EXACT_ROWS:
        inner = (runs > 0) & (runs < n)
        step = 2 / max(bins, 10)
        log_odds = step * np.round(np.log(runs[inner] / (n - runs[inner])) / step)
        ends = np.round(rows / (1 + np.exp(-log_odds))).clip(1, rows - 1)
        runs = np.where(runs == n, rows, 0)
        runs[inner] = ends
    return rows, tuple(sorted({(start, end) for start, end in runs.tolist()}))


@lru_cache(maxsize=2**16)
def _simulate(scorer: Scorer, x: Pattern, y: Pattern, memory: float) -> float:
    x_codes, y_codes = _codes(x), _codes(y)
    rng = np.random.default_rng(0)
    step = max(1, _VALUES_AT_ONCE // len(x_codes))

    def shuffled(count: int) -> Floats:
        if memory:
            sides_drawn = [_with_memory(codes, count, memory, rng) for codes in (x_codes, y_codes)]
            pairs = np.arange(count).repeat(2).reshape(count, 2)
        else:
            sides_drawn = [
                x_codes[None],
                np.array([rng.permutation(y_codes) for _ in range(count)]),
            ]
            pairs = np.indices((1, count)).reshape(2, -1).T
        masses, ties = block_copulas(sides_drawn[0][None], sides_drawn[1][None], pairs, scorer.bins)
        return scorer.score(masses[0], *sides(ties[0])).value

    def draw() -> Floats:
        return np.hstack([shuffled(min(step, _BATCH - done)) for done in range(0, _BATCH, step)])

    return settled_mean(draw)


def _with_memory(codes: Array, count: int, memory: float, rng: np.random.Generator) -> Array:
    """Ascending codes in the orders of AR(1) series."""
    return codes[
        rank_codes(autoregressive(np.tanh(memory * _MEMORY_STEP) ** 0.5, (count, len(codes)), rng))
    ]


def _codes(pattern: Pattern) -> Array:
    codes = np.arange(pattern[0], dtype=np.int32)
    for start, end in pattern[1]:
        codes[start:end] = start
    return codes
