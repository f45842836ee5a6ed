"""Finding a fixed cycle in the level or the spread of a series: a line in its spectrum."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.fft import next_fast_len, rfft
from scipy.ndimage import uniform_filter1d
from scipy.special import fdtrc

from .._jit import kernel, plain
from .._types import Array, Floats

# Quarters, working days, days, months and hours. Each is tested with all its harmonics.
USUAL_PERIODS = (4, 5, 7, 12, 24)
FEWEST_REPEATS = 6
_PADDING, _MOST_ROWS, _WIDEST_BAND = 4, 2**14, 128
# The median of so many exponential variables is about as steady as the mean of one.
_MEDIAN_COST = 2.1
_EXPONENTIAL_MEDIAN = np.float32(np.log(2))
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
    layout = _layout(rows)
    power = _relative_power(signals, places, layout)
    if len(places) < rows:  # Gaps that recur turn a slow swing into a line, so it must go too.
        quick = (signals - uniform_filter1d(signals, _SLOW_ROWS)) * (signals != 0)
        power = np.minimum(power, _relative_power(quick, places, layout))
    starts = (max(edge, FEWEST_REPEATS * layout.size // rows) for edge in layout.edges)
    bands = zip(starts, layout.edges[1:], strict=False)
    peaks = np.array([low + power[:, low:high].argmax(axis=1) for low, high in bands]).T
    each = np.arange(len(signals))
    lines = rows * fdtrc(2, layout.band_freedom, power[each[:, None], peaks])
    whole, smooth = fdtrc(*layout.freedom, power[:, layout.bins] @ layout.weights)
    usual = np.where(layout.tested, np.minimum(2 * np.minimum(whole, smooth), 1), 1)
    strongest = each, lines.argmin(axis=1)
    return np.column_stack([usual, lines[strongest]]), peaks[strongest] / layout.size


class _Layout(NamedTuple):
    """Where the tests look in the periodogram of so many rows.

    Each usual period has two: one of all its harmonics, and one of the first alone, which holds
    all the power of a smooth cycle.
    """

    size: int
    edges: tuple[int, ...]  # Of bands that widen from the lowest, where spectra are steepest.
    band_freedom: Floats
    tested: Array  # (periods,)
    bins: Array  # (harmonics,): those of all periods
    weights: Floats  # (2, harmonics, periods)
    freedom: Floats  # (2, 2, 1, periods): of the numerators, then of the denominators


@lru_cache(maxsize=256)
def _layout(rows: int) -> _Layout:
    size, starts = next_fast_len(_PADDING * rows, real=True), [FEWEST_REPEATS // 2]
    while (width := min(max(2 * starts[-1], 24), _WIDEST_BAND)) * 2 + starts[-1] <= rows // 2:
        starts.append(starts[-1] + width)
    edges = (*(start * size // rows for start in starts), size // 2 + 1)
    band_freedom, periods = 2 * np.diff(edges) / _PADDING / _MEDIAN_COST, np.array(USUAL_PERIODS)
    period, harmonic = np.array([(p, h) for p in periods for h in range(1, p // 2 + 1)]).T
    bins = np.round(harmonic * size / period).astype(int).clip(max=size // 2)
    own, bands = period[:, None] == periods, np.searchsorted(edges, bins, "right") - 1
    # The highest harmonic of an even period has one degree of freedom, the others two.
    shares = np.where(2 * harmonic == period, 1, 2) / (period - 1)
    weights = np.array([own * shares[:, None], own & (harmonic == 1)[:, None]])
    below = [[band_freedom[np.unique(bands[on > 0])].sum() for on in test.T] for test in weights]
    freedom = np.array([[periods - 1, 0 * periods + 2], below])[:, :, None]
    return _Layout(
        size, edges, band_freedom, rows >= FEWEST_REPEATS * periods, bins, weights, freedom
    )


def _relative_power(signals: Floats, places: Array, layout: _Layout) -> Array:
    """The periodogram, once lag-one memory is removed, over its mean in each band."""
    power = np.abs(rfft(_whitened(plain(signals), plain(places), layout.size))) ** 2
    for low, high in pairwise(layout.edges):
        own = np.sort(power[:, low:high:_PADDING])
        power[:, low:high] /= own[:, own.shape[1] // 2, None] / _EXPONENTIAL_MEDIAN + 1e-12
    return power


@kernel
def _whitened(signals: Floats, places: Array, size: int) -> Array:
    """The signals at their places, less what the last row foretells, and padded with zeros."""
    padded, even = np.zeros((len(signals), size), np.float32), np.zeros(places[-1] + 1)
    for s in range(len(signals)):
        for t in range(len(places)):
            even[np.uint64(places[t])] = signals[s, t]
        memory = np.dot(even[:-1], even[1:]) / max(np.dot(even, even), 1e-9)
        for t in range(len(even) - 1):
            padded[s, t] = even[t + 1] - memory * even[t]
    return padded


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
