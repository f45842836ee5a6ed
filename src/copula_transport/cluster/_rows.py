"""Some of the rows of each series, as the tests of stability choose them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from .._types import Array, Floats
from ..data._panel import Panel
from ..data._stored import derived, is_too_much

# Given the rows' places on a clock and the clock's length, which of the rows to keep.
Rows = Callable[[Array, int], Array]


def half(which: int, places: Array, span: int) -> Array:
    """The first or the second half of the period."""
    return (places >= span // 2) == which


def random_blocks(seed: int, places: Array, span: int) -> Array:
    """One of every two neighbouring blocks of about ``sqrt(span) / 2`` rows.

    Half of the rows, drawn without replacement, vary around the whole as much as a bootstrap
    sample does, and add no ties. Drawing within pairs covers the whole period.
    """
    rng, length = np.random.default_rng(seed), max(int(np.sqrt(span) / 2), 1)
    block = (places + int(rng.random() * 2 * length)) // length
    return rng.integers(2, size=span // length + 2)[block // 2] == block % 2


class Clocks:
    """Series cut to their extents. With ``shared``, all have one clock; otherwise each its own."""

    def __init__(self, panel: Panel, shared: bool) -> None:
        extents = [extent(one) for one in panel.values]
        self.panel = cut(panel, extents)
        clocks = [(np.arange(span), span) for span in self.panel.lengths.tolist()]
        if shared:
            dates, where = panel.calendar()
            places = np.arange(len(dates))
            clocks = [(places[at][own], len(dates)) for at, own in zip(where, extents, strict=True)]
        self._keys = [(places.tobytes(), span) for places, span in clocks]
        self._clocks = dict(zip(self._keys, clocks, strict=True))

    def masks(self, rows: Rows) -> list[Array]:
        """For each series, the rows to keep."""
        distinct = {key: rows(*clock) for key, clock in self._clocks.items()}
        return [distinct[key] for key in self._keys]


def extent(values: Floats) -> Array:
    """The rows from the first that holds a value to the last."""
    present = np.asarray(~np.isnan(values).all(axis=0))
    return np.logical_or.accumulate(present) & np.logical_or.accumulate(present[::-1])[::-1]


def cut(panel: Panel, masks: list[Array]) -> Panel:
    """Each series on the rows of its mask."""
    cuts = [partial(np.compress, mask, axis=1) for mask in masks]
    if not panel.shared_time and is_too_much(len(panel.channels) * panel.lengths.sum()):
        values: Sequence[Floats] = derived(
            panel.values, cuts, len(panel.channels), map(np.sum, masks)
        )
    else:
        values = [own(one) for own, one in zip(cuts, panel.values, strict=True)]
    if not panel.times:
        return replace(panel, values=values)
    # Series that shared an index still do, which spares joining it with itself.
    keys = [(id(time), mask.tobytes()) for time, mask in zip(panel.times, masks, strict=True)]
    distinct = dict(zip(keys, zip(panel.times, masks, strict=True), strict=True))
    times = {key: time[mask] for key, (time, mask) in distinct.items()}
    return replace(panel, values=values, times=[times[key] for key in keys])
