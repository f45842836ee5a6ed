"""A confidence interval for the TDC, by circular block bootstrap."""

from numbers import Real
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from .._errors import InputError, check_count
from .._types import Floats, Seed
from ..copulas._memory import strongest_persistence
from ._engine import Engine
from ._null_level import calibrate
from ._ranked_pairs import RankedPairs

_CODES_PER_BATCH = 2**21


class ConfidenceInterval(NamedTuple):
    """The ends of an interval for the TDC."""

    low: float
    high: float


def default_block_length(rho: float, n: int) -> int:
    """The cube root of the rows, lengthened by the AR(1) plug-in rule for persistent series."""
    length = (n * max(1.0, 6 * (rho / (1 - rho**2)) ** 2)) ** (1 / 3)
    return int(np.ceil(min(length, n / 4)))


def bootstrap(
    engine: Engine, pair: RankedPairs, n_resamples: int, block_length: int | None, rng: Seed
) -> tuple[Floats, float]:
    """The TDC of resamples of whole blocks of rows, the same in both series; and the blocks."""
    x, y, n = pair.x[0], pair.y[0], pair.x.shape[2]
    check_count("n_resamples", n_resamples, least=20)
    rho = strongest_persistence(np.vstack([x, y]))
    if block_length is None:
        block_length = default_block_length(rho, n)
    if 2 * check_count("block_length", block_length) > n:
        raise InputError(f"block_length must be at most half of the {n} rows; got {block_length}.")
    generator = np.random.default_rng(rng)
    batch = max(1, _CODES_PER_BATCH // x.size)
    values = []
    for done in range(0, n_resamples, batch):
        count = min(batch, n_resamples - done)
        starts = generator.integers(n, size=(count, -(-n // block_length), 1))
        rows = (starts + np.arange(block_length)).reshape(count, -1)[:, :n] % n
        x_draws, y_draws = (np.ascontiguousarray(side[:, rows].swapaxes(0, 1)) for side in (x, y))
        values.append(engine.measure([RankedPairs.matched(x_draws, y_draws)]).value)
    # A resample that misses every rare event shows no dependence; dropping it would hide that.
    resampled = np.nan_to_num(np.concatenate(values)).mean(axis=1)
    # The cuts between blocks lose this share of the variance of a product of two AR(1) series.
    lost = min(2 * rho**2 / (1 - rho**4) / block_length, 0.5)
    centre = resampled.mean()
    return centre + (resampled - centre) / np.sqrt(1 - lost), n / block_length


def check_level(confidence_level: float) -> float:
    """The level, if it is one."""
    if not isinstance(confidence_level, Real) or not 0 < confidence_level < 1:
        raise InputError(
            f"confidence_level must lie in (0, 1), like 0.95; got {confidence_level!r}."
        )
    return float(confidence_level)


def interval(
    value: float, null_level: float, resampled: Floats, blocks: float, level: float
) -> ConfidenceInterval:
    """Allow for the spread of the resamples, and for bias in either direction.

    Noise raises the value by at most what calibration takes off, which the bootstrap cannot see
    near independence. Close to a diffuse target noise lowers it, which the bootstrap does see.
    The blocks are the sample from which the spread is judged, hence Student's quantile.
    """
    spread = resampled.std(ddof=1) * np.sqrt(blocks / (blocks - 1))
    reach = stdtrit(blocks - 1, (1 + level) / 2) * spread
    low = calibrate(value - reach, null_level)
    high = value + reach + max(value - resampled.mean(), 0.0)
    return ConfidenceInterval(*np.clip([low, high], 0, 1).tolist())
