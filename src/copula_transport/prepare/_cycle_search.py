"""Finding a fixed cycle in the level or the spread of a series: a line in its spectrum."""

from functools import lru_cache
from itertools import pairwise

import numpy as np
from scipy.fft import next_fast_len, rfft
from scipy.ndimage import uniform_filter1d
from scipy.special import fdtrc

from .._types import Array, Floats

# Quarters, working days, days, months and hours. Each is tested with all its harmonics.
USUAL_PERIODS = (4, 5, 7, 12, 24)
FEWEST_REPEATS = 6
_PADDING, _MOST_ROWS, _WIDEST_BAND = 4, 2**14, 128
# The median of so many exponential variables is about as steady as the mean of one.
_MEDIAN_COST = 2.1
_SLOW_ROWS = 25
# Weeks of a year and hours of a week, whose lines are too broad to tell them from their neighbours.
_LONG_PERIODS = (52, 168)
_FREE_PERIOD = 12


def cycle_pvalues(signals: Floats, places: Array) -> tuple[Floats, Floats]:
    """For centred ``(n, rows)`` signals at these places: the p-values, and the strongest line.

    There is a column for each of `USUAL_PERIODS`, and a last one for a line at any frequency,
    allowing for the search. A line is compared with the median power around it (Fisher's test on a
    local scale), so memory and a wandering rhythm are no cycle.
    """
    places = places[places < _MOST_ROWS]
    signals, rows = signals[:, : len(places)], int(places[-1]) + 1
    size = next_fast_len(_PADDING * rows, real=True)
    edges, power = _bands(rows, size), _relative_power(signals, places, size)
    if len(places) < rows:  # Gaps that recur turn a slow swing into a line, so it must go too.
        quick = (signals - uniform_filter1d(signals, _SLOW_ROWS)) * (signals != 0)
        power = np.minimum(power, _relative_power(quick, places, size))
    widths = np.diff(edges) / _PADDING / _MEDIAN_COST
    lines, peaks = np.empty((2, len(signals), len(widths)))
    for band, (low, high) in enumerate(pairwise(edges)):
        low = max(low, FEWEST_REPEATS * size // rows)
        peaks[:, band] = low + power[:, low:high].argmax(axis=1)
        lines[:, band] = power[:, low:high].max(axis=1)
    lines = rows * fdtrc(2, 2 * widths, lines)
    pvalues = np.ones((len(signals), len(USUAL_PERIODS) + 1))
    for column, period in enumerate(USUAL_PERIODS):
        if rows >= FEWEST_REPEATS * period:
            bins = np.round(np.arange(1, period // 2 + 1) * size / period).astype(int)
            bins = bins.clip(max=size // 2)
            # The highest harmonic of an even period has one degree of freedom, the others two.
            weights = np.where(2 * np.arange(1, len(bins) + 1) == period, 1, 2)
            bands = np.searchsorted(edges, bins, "right") - 1
            freedom = 2 * sum(widths[band] for band in set(bands))
            ratio = power[:, bins] @ weights / (period - 1)
            # A smooth cycle has all its power in the first.
            smooth = fdtrc(2, 2 * widths[bands[0]], power[:, bins[0]])
            pvalues[:, column] = (2 * np.minimum(fdtrc(period - 1, freedom, ratio), smooth)).clip(
                max=1
            )
    pvalues[:, -1] = lines.min(axis=1)
    return pvalues, peaks[np.arange(len(peaks)), lines.argmin(axis=1)] / size


def _relative_power(signals: Floats, places: Array, size: int) -> Array:
    """The periodogram, once lag-one memory is removed, over its mean in each band."""
    even = np.zeros((len(signals), places[-1] + 1), np.float32)
    even[:, places] = signals
    before, after = even[:, :-1], even[:, 1:]
    memory = np.vecdot(before, after) / np.maximum(np.vecdot(even, even), 1e-9)
    power = np.abs(rfft(after - memory[:, None] * before, size)) ** 2
    for low, high in pairwise(_bands(even.shape[1], size)):
        own = np.sort(power[:, low:high:_PADDING])
        power[:, low:high] /= own[:, own.shape[1] // 2, None] / np.float32(np.log(2)) + 1e-12
    return power


@lru_cache(maxsize=64)
def _bands(rows: int, size: int) -> tuple[int, ...]:
    """The edges of bands that widen from the lowest frequencies, where spectra are steepest."""
    edges = [FEWEST_REPEATS // 2]
    while (width := min(max(2 * edges[-1], 24), _WIDEST_BAND)) * 2 + edges[-1] <= rows // 2:
        edges.append(edges[-1] + width)
    return (*(edge * size // rows for edge in edges), size // 2 + 1)


def phases(places: Array, period: float, count: int) -> Array:
    """The part of the cycle, of ``count``, in which each place falls."""
    return ((places % period + (period == int(period)) / 2) * (count / period)).astype(int)


def best_cycle(places: Array, signal: Floats, frequency: float) -> tuple[float, int]:
    """The period that fits best near a line, and the number of parts to cut it in.

    The line may be a harmonic of a whole number of rows, or have no whole period at all.
    """
    reach, longest = 0.5 / min(places[-1] + 1, _MOST_ROWS), (places[-1] + 1) / FEWEST_REPEATS
    while reach > 1e-3 / places[-1]:
        trials = frequency + reach * np.linspace(-1, 1, 7)
        waves = (np.exp(2j * np.pi * trial * places) for trial in trials)
        frequency, reach = trials[np.argmax([abs(wave @ signal) for wave in waves])], reach / 3
    whole = {*_LONG_PERIODS, *(round(harmonic / frequency) for harmonic in range(1, 13))}
    cycles: list[tuple[float, int]] = [
        (period, period) for period in sorted(whole) if 1 < period <= longest
    ]
    cycles += [
        (period, period // part)
        for period in _LONG_PERIODS
        for part in (2, 4, 6)
        if period <= longest
    ]
    cycles += [(1 / frequency, count) for count in (8, 16, 32, 64, 128, 256)]
    cycles = [
        (period, min(count, max(len(signal) // FEWEST_REPEATS, 2))) for period, count in cycles
    ]
    costs = []
    for period, count in cycles:
        # Akaike's criterion, with a higher price for a period that the data chose.
        chosen = count if period == int(period) else _FREE_PERIOD
        fit = len(signal) * np.log(unexplained(signal, phases(places, period, count)))
        costs.append(fit + 2 * count + chosen * (period not in _LONG_PERIODS))
    return cycles[int(np.argmin(costs))]


def unexplained(signal: Floats, parts: Array) -> float:
    """The share of a centred signal's variance that the means of its parts leave."""
    explained = np.bincount(parts, signal) ** 2 / np.maximum(np.bincount(parts), 1)
    return max(1 - explained.sum() / (signal @ signal), 1e-12)
