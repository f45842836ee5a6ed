"""The distances between series when only some of their rows are used."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .._types import Array, Floats
from ..data._collection import MIN_ROWS
from ..data._panel import Panel
from ..inter._tdc_matrix import tdc_matrix
from ..prepare._changes import Resolved, with_changes
from ..prepare._usable import faults
from ._spaces import InterSpace, IntraSpace, Space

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


class Perturber:
    """Recomputes a space from some rows, with the lags and weights that were fitted.

    Series that share time share one clock; otherwise each has its own rows as a clock.
    """

    def __init__(self, space: Space, levels: Panel, n_jobs: int | None) -> None:
        self._space, self._n_jobs = space, n_jobs
        inter = isinstance(space, InterSpace)
        series, self._kind = levels, space.kind
        if isinstance(space, InterSpace):
            series, self._kind = space.series, "none" if space.market else space.kind
        shared = inter or (series.shared_time and series.joinable)
        # Where calendars differ, a pair must be joined before its changes are taken.
        if not inter or not any(_has_holes(places) for places in _clock(series, True)[0]):
            series, self._kind = with_changes(series, self._kind), "none"
        self._series = _cut(series, [_extent(one) for one in series.values])
        clocks = list(zip(*_clock(series, shared, whole=True), strict=True))
        self._keys = [(places.tobytes(), span) for places, span in clocks]
        self._clocks = dict(zip(self._keys, clocks, strict=True))

    def distances(self, rows: Rows, *, contiguous: bool) -> tuple[Array, Space, Floats]:
        """The positions of the series that keep enough rows, their space and their distances."""
        distinct = {key: rows(*clock) for key, clock in self._clocks.items()}
        masks = [distinct[key] for key in self._keys]
        kept = _cut(self._series, masks)
        usable = np.setdiff1d(np.arange(len(kept)), list(faults(kept)))
        if len(usable) < 2:
            return usable[:0], self._space, np.empty((0, 0))
        if isinstance(self._space, InterSpace):
            return self._inter(self._space, kept, usable)
        whole = "joint" in self._space.metric.plan.views
        usable = usable[[_shares_enough(kept.values[i], whole) for i in usable]]
        if contiguous:  # A half is a shorter series, whose longest lags are shortened to fit.
            kept = _cut(kept.take(usable), [_extent(kept.values[i]) for i in usable])
            return self._intra(self._space, usable, kept, [np.ones(n, bool) for n in kept.lengths])
        return self._intra(
            self._space, usable, self._series.take(usable), [masks[i] for i in usable]
        )

    def _inter(self, space: InterSpace, kept: Panel, usable: Array) -> tuple[Array, Space, Floats]:
        distances = tdc_matrix(
            kept.take(usable),
            bins=space.bins,
            transform=Resolved(self._kind),
            signed=space.signed,
            unusable="nan",
            n_jobs=self._n_jobs,
        ).distance.to_numpy()
        missing, scored = np.isnan(distances), np.ones(len(usable), bool)
        counts, hashes = missing.sum(axis=1), None
        while counts.any():
            hashes = space.take(usable).fingerprints() if hashes is None else hashes
            worst = np.lexsort((hashes, counts))[-1]
            scored[worst] = False
            counts = (counts - missing[worst]) * scored
        return usable[scored], space.take(usable[scored]), distances[np.ix_(scored, scored)]

    def _intra(
        self, space: IntraSpace, usable: Array, series: Panel, masks: list[Array]
    ) -> tuple[Array, Space, Floats]:
        if len(usable) < 2:
            return usable[:0], space, np.empty((0, 0))
        fitted = space.features.take(usable)
        parts = space.metric.features(series, self._n_jobs, kept=masks).parts
        whole = np.ones(len(usable), bool)
        for part in parts.values():
            whole &= ~np.isnan(part[..., 0]).any(axis=tuple(range(1, part.ndim - 1)))
        # Half the rows have twice the sampling noise, which the metric corrects for.
        weights = replace(space.metric.weights, typical_rows=space.metric.weights.typical_rows / 2)
        features = replace(fitted, parts=parts, rows=fitted.rows / 2).take(np.flatnonzero(whole))
        result = replace(space, metric=replace(space.metric, weights=weights), features=features)
        if len(result) < 2:
            return usable[:0], space, np.empty((0, 0))
        return usable[whole], result, result.distances(None, self._n_jobs)


def _extent(values: Floats) -> Array:
    """The rows from the first that holds a value to the last."""
    present = np.asarray(~np.isnan(values).all(axis=0))
    return np.logical_or.accumulate(present) & np.logical_or.accumulate(present[::-1])[::-1]


def _cut(panel: Panel, masks: list[Array]) -> Panel:
    values = [one.compress(mask, axis=1) for one, mask in zip(panel.values, masks, strict=True)]
    if not panel.times:
        return replace(panel, values=values)
    # Series that shared an index still do, which spares joining it with itself.
    keys = [(id(time), mask.tobytes()) for time, mask in zip(panel.times, masks, strict=True)]
    distinct = dict(zip(keys, zip(panel.times, masks, strict=True), strict=True))
    times = {key: time[mask] for key, (time, mask) in distinct.items()}
    return replace(panel, values=values, times=[times[key] for key in keys])


def _clock(panel: Panel, shared: bool, whole: bool = False) -> tuple[list[Array], list[int]]:
    """Each series' places on its clock, and that clock's length.

    The places are those of the rows with a value or, if ``whole``, of all within its extent.
    """
    rows = [_extent(one) if whole else ~np.isnan(one).all(axis=0) for one in panel.values]
    if not shared:
        spans = [int(own.sum()) for own in rows]
        return [np.arange(span) for span in spans], spans
    dates, where = panel.calendar()
    places = [np.arange(len(dates))[at][own] for at, own in zip(where, rows, strict=True)]
    return places, [len(dates)] * len(panel)


def _has_holes(places: Array) -> bool:
    return bool((np.diff(places) > 1).any())


def _shares_enough(values: Floats, all_channels: bool) -> bool:
    """Whether all channels, or else every two, share enough rows."""
    present = ~np.isnan(values)
    if all_channels or present.all():
        return bool(present.all(axis=0).sum() >= MIN_ROWS)
    return bool((present.astype(np.float32) @ present.T).min() >= MIN_ROWS)
