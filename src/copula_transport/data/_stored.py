"""The values of a large collection, which stay in their file or their own type until used."""

import mmap
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import prod
from typing import Any, cast

import numpy as np

from .._memory import check_memory
from .._types import Array, Floats

# More values than this are neither converted whole nor kept in memory as they are read.
MOST_HELD = 2**24
_VALUES_AT_ONCE, _SERIES_AT_ONCE = 2**19, 256

Treatment = Callable[[Floats], Floats]


class Stored(Sequence[Floats]):
    """Series as ``views`` of any numeric type, often of a mapped file. Each is given as float64."""

    def __init__(self, views: Iterable[Array]) -> None:
        self.views = list(views)

    def __len__(self) -> int:
        return len(self.views)

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            return Stored(self.views[position])
        values = np.array(self.views[position], float, order="C")
        _release(self.views[position])
        return values

    def __iter__(self) -> Iterator[Floats]:
        for _, some in _chunks(self.views):
            yield from (np.array(view, float, order="C") for view in some)

    def __reduce__(self) -> tuple[Any, ...]:
        """One array is far quicker to send or to hash than many."""
        if len({(view.shape, view.dtype) for view in self.views}) != 1:
            return Stored, (self.views,)
        return Stored, (np.concatenate([some for _, some in _chunks(self.views)]),)


class _Derived:
    """Stands for a function of a view, and computes it whenever it is read."""

    dtype = np.dtype(float)

    def __init__(self, view: Array, function: Treatment, shape: tuple[int, int]) -> None:
        self.base, self.function, self.shape, self.size = view, function, shape, prod(shape)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Floats:
        return np.array(self.function(np.asarray(self.base, float)), order="C")

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index].copy()


def derived(
    values: Sequence[Floats], functions: Iterable[Treatment], channels: int, rows: Iterable[int]
) -> Stored:
    """A function of each series, with so many channels and rows, that takes no memory."""
    each = zip(views_of(values), functions, rows, strict=True)
    return Stored(cast(Array, _Derived(view, f, (channels, int(n)))) for view, f, n in each)


def is_too_much(values: float) -> bool:
    """Whether so many values are better `Stored` than held as float64."""
    return values > MOST_HELD


def views_of(values: Sequence[Floats]) -> Sequence[Array]:
    """The series as they are held, to choose among or to slice without reading them."""
    return values.views if isinstance(values, Stored) else values


def rows_of(view: Array, rows: slice) -> Array:
    """Some rows of a series. They are read-only, as a write would reach their source."""
    part = view[:, rows]
    part.flags.writeable = False
    return part


def held_like(views: list[Array], *sources: Sequence[Floats]) -> Sequence[Floats]:
    """Parts of the `views_of` the sources, as the values of a panel."""
    return Stored(views) if any(isinstance(each, Stored) for each in sources) else views


def chosen(values: Sequence[Floats], positions: Iterable[int]) -> Sequence[Floats]:
    """Some of the series, still unread."""
    views = views_of(values)
    return held_like([views[i] for i in positions], values)


def of_array(array: Array) -> Sequence[Floats] | None:
    """The series of a large array that is mapped, or would have to be copied; else None."""
    ready = array.dtype == np.float64 and array.flags.c_contiguous and _mapping(array) is None
    return None if ready or not is_too_much(array.size) else Stored(np.asarray(array))


def stacks(values: Sequence[Floats], rows: int | None = None) -> Iterator[tuple[Array, Floats]]:
    """A few series of one length at a time: their positions, and their first ``rows`` stacked."""
    for start, whole in _chunks(views_of(values)):
        some = whole if rows is None else [view[:, :rows] for view in whole]
        groups: dict[int, list[int]] = {}
        for place, view in enumerate(some):
            groups.setdefault(view.shape[1], []).append(place)
        for places in groups.values():
            group = [some[place] for place in places]
            yield (
                start + np.array(places),
                np.asarray(group if group[1:] else group[0][None], float),
            )


def extremes(values: Sequence[Floats]) -> tuple[Floats, Floats]:
    """The least and the greatest value of each series and channel; NaN if it has none."""
    low, high = np.empty((2, len(values), len(values[0])))
    for positions, stack in stacks(values):
        low[positions] = np.fmin.reduce(stack, axis=2, initial=np.nan)
        high[positions] = np.fmax.reduce(stack, axis=2, initial=np.nan)
    return low, high


def gathered(series: Iterable[Floats], source: Sequence[Floats]) -> Sequence[Floats]:
    """New series, made from ``source``. If it is `Stored`, they go to disk as they add up."""
    if not isinstance(source, Stored):
        size = sum(one.nbytes for one in source)
        check_memory(size, f"Copying {len(source):,} series", "Choose fewer, or cut windows last.")
        return list(series)
    kept: list[Array] = []
    recent: list[Floats] = []
    size = 0
    for one in series:
        recent.append(one)
        if is_too_much(size := size + one.size):
            kept, recent, size = kept + on_disk(recent), [], 0
    return Stored(kept + recent) if kept else recent


def on_disk(series: Sequence[Floats]) -> list[Array]:
    """Views of the series in a temporary file, which has no name and goes when they do."""
    places = []
    with tempfile.TemporaryFile() as file, np.errstate(over="ignore"):
        for _, some in _chunks(series):
            wide = np.concatenate(some, axis=None)
            narrow = wide.astype(np.float32)
            flat: Array = narrow if ((narrow == wide) | np.isnan(wide)).all() else wide
            starts = file.tell() + flat.itemsize * np.cumsum([0, *(one.size for one in some[:-1])])
            places += [(x.shape, flat.dtype, at) for x, at in zip(some, starts, strict=True)]
            file.write(flat.data)
            file.write(bytes(-file.tell() % wide.itemsize))
        file.flush()
        mapped = np.memmap(file, np.uint8, "r")
    return [np.ndarray(shape, dtype, mapped, start) for shape, dtype, start in places]


def _chunks(views: Sequence[Array]) -> Iterator[tuple[int, Sequence[Array]]]:
    start = 0
    while start < len(views):
        sizes = np.cumsum([view.size for view in views[start : start + _SERIES_AT_ONCE]])
        some = views[start : start + max(int(sizes.searchsorted(_VALUES_AT_ONCE)), 1)]
        yield start, some
        for view in {id(view.base): view for view in some}.values():
            _release(view)
        start += len(some)


def _mapping(array: Any) -> mmap.mmap | None:
    """The mapping behind an array, unless it is private and may hold changes."""
    while isinstance(array, np.ndarray | _Derived):
        if isinstance(array, np.memmap) and isinstance(array.base, mmap.mmap):
            return None if array.mode == "c" else array.base
        array = array.base
    return None


def _release(view: Array) -> None:
    """Pages that were read stay in the system's cache, and no longer count as this process's."""
    if hasattr(mmap, "MADV_DONTNEED") and (mapping := _mapping(view)) is not None:
        mapping.madvise(mmap.MADV_DONTNEED)
