"""Arrays, lists and pandas objects to a `Panel`."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._errors import InputError, LimitError, listing
from .._types import Array, Floats
from ._collection import MAX_CHANNELS, MIN_ROWS
from ._events import given_events
from ._foreign import native_collection, native_series, with_numpy_times
from ._groups import with_groups, with_labels
from ._panel import Panel
from ._rates import with_rate
from ._stored import of_array, stacks

SINGLE_CHANNEL = "value"
_LARGEST_EXACT_INTEGER = 2**53


class _Series(NamedTuple):
    values: Floats
    channels: list[Hashable] | None
    time: pd.Index | None


def as_panel(
    X: Any,
    *,
    rate: float | None = None,
    groups: Any = None,
    labels: Any = None,
    events: pd.DataFrame | None = None,
) -> Panel:
    """Convert a collection of series to a `Panel`.

    Parameters
    ----------
    X : Panel, array, list, dict or DataFrame
        Arrays have time last: ``(N, d, T)``, or ``(N, T)`` for one-channel series observed
        side by side. A list or a dict holds series of any lengths, each ``(T,)``, ``(d, T)``
        or a pandas object. Frames have time in rows: a DataFrame is one series per column,
        or per ``(series, channel)`` with two-level columns. Channels are matched by name.
        A large 3-D array is not copied, so it may be mapped from a file that memory cannot hold.
        Polars frames, xarray objects, and MNE epochs and recordings are accepted too. A list or a
        dict of epochs becomes one panel, with a group for each item.
    rate : float, optional
        The sampling rate in Hz, for signals without times.
    groups, labels : list, dict or Series, optional
        Each series' subject, and its known class: in the order of the series, or by their names.
        Labels that vary over time, given as an array for each series, become events.
    events : DataFrame, optional
        With the columns of ``Panel.events``, or with ``onset`` and ``duration`` in seconds in
        place of ``start`` and ``end``. Labels that begin with "BAD" mark rows as missing.

    Examples
    --------
    >>> import copula_transport as ct, pandas as pd
    >>> panel = ct.as_panel({"a": pd.DataFrame({"x": [1, 3, 2], "y": [5, 4, 6]})})
    >>> panel.names, panel.channels, panel.values[0].shape
    (['a'], ['x', 'y'], (2, 3))
    """
    panel = _converted(X)
    panel = with_groups(panel if rate is None else with_rate(panel, rate), groups)
    panel = panel if events is None else given_events(panel, events)
    return panel if labels is None else with_labels(panel, labels)


def _converted(X: Any) -> Panel:
    if isinstance(X, Panel):
        return X
    X = native_collection(X)
    if isinstance(X, Panel):
        return checked(X)
    if isinstance(X, pd.DataFrame):
        return _from_table(X)
    if isinstance(X, Mapping):
        return from_series(list(X), list(X.values()))
    if isinstance(X, list | tuple):
        items = [native_series(item) for item in X]
        return from_series(_list_names(items), items)
    if isinstance(X, str) or hasattr(X, "__fspath__"):
        raise InputError(f"Expected series, not a path. Load the file first: ct.read({str(X)!r}).")
    stored = of_array(X) if _is_plain_cube(X) else None
    array = _floats(X, "The collection") if stored is None else X
    if array.ndim not in (2, 3) or not array.size:
        raise InputError(
            "A collection is an array of shape (series, channels, time), or a list of series; "
            f"got shape {array.shape}."
        )
    side_by_side = array.ndim == 2
    _check_layout(array.shape, has_channels=not side_by_side)
    array = array[:, None] if side_by_side else array
    names, channels = list[Hashable](range(len(array))), list[Hashable](range(array.shape[1]))
    panel = Panel(names, channels, stored or list(array), shared_time=side_by_side)
    return checked(panel)


def _is_plain_cube(X: Any) -> bool:
    """Whether ``X`` is a 3-D array whose series can each be converted by itself."""
    if not isinstance(X, np.ndarray) or np.ma.isMaskedArray(X) or X.ndim != 3:
        return False
    return X.dtype.kind == "f" or (X.dtype.kind in "biu" and X.itemsize < 8)


def from_series(names: Sequence[Hashable], items: Sequence[Any]) -> Panel:
    """Build a panel from series that are each ``(T,)``, ``(d, T)`` or a pandas object."""
    if not len(items):
        raise InputError("The collection is empty. Pass at least one series.")
    items = in_one_order(names, items)
    parts = [_one_series(item, name) for name, item in zip(names, items, strict=True)]
    channels = next((part.channels for part in parts if part.channels), None)
    channels = channels or list(range(len(parts[0].values)))
    values = [
        in_channel_order(part.values, part.channels, channels, name)
        for name, part in zip(names, parts, strict=True)
    ]
    times = [part.time for part in parts if part.time is not None]
    panel = Panel(list(names), channels, values, times if len(times) == len(parts) else None)
    as_text = panel.times is not None and any(map(pd.api.types.is_string_dtype, times))
    if as_text and not all(times[0].equals(time) for time in times):
        raise InputError(
            "The series are indexed by different text labels, whose order in time is "
            "unknown. Convert the index with pandas.to_datetime."
        )
    dated = all(isinstance(part.time, pd.DatetimeIndex | pd.PeriodIndex) for part in parts)
    vectors = all(not _is_list_of_channels(item) and np.ndim(item) == 1 for item in items)
    vectors = vectors and bool(np.ptp(panel.lengths) == 0)
    return checked(replace(panel, shared_time=dated or vectors))


def in_one_order(names: Sequence[Hashable], items: Sequence[Any]) -> list[Any]:
    """Give arrays the row order that the pandas objects beside them get when they are sorted.

    An array has no times, so its rows can only go with the rows of the others as given.
    """
    items = [native_series(item) for item in items]
    indexes = {i: item.index for i, item in enumerate(items) if _is_pandas(item)}
    if len(indexes) in (0, len(items)) or any(map(_is_list_of_channels, items)):
        return items
    owners = [f"Series {str(name)!r}" for name in names]
    arrays = {i: _floats(item, owners[i]) for i, item in enumerate(items) if i not in indexes}
    if len({each.shape[-1:] for each in (*indexes.values(), *arrays.values())}) > 1:
        return items
    time, *others = (_time_index(index, owners[i]) for i, index in indexes.items())
    if not all(time.equals(other) for other in others):
        raise InputError(
            f"{owners[min(arrays)]} has no index, and the indexes of the others differ, so their "
            "rows cannot be matched. Give every series an index, or pass them all as arrays."
        )
    if _in_order(time):
        return items
    order = time.argsort()
    return [arrays[i].take(order, axis=-1) if i in arrays else each for i, each in enumerate(items)]


def as_panels(X: Any, Y: Any) -> tuple[Panel, Panel]:
    """Two collections whose rows will be matched; see `in_one_order` for one without times."""
    given = [native_collection(X), native_collection(Y)]
    panels = [as_panel(each) for each in given]
    if (panels[0].times is None) != (panels[1].times is None):
        side = int(panels[0].times is None)
        timed, plain = given[side], panels[1 - side]
        if not isinstance(timed, Panel):
            items = timed.values() if isinstance(timed, Mapping) else timed
            items = [timed] if _is_pandas(timed) else list(items)
            names = [*panels[side].names[: len(items)], *plain.names]
            values = in_one_order(names, [*items, *plain.values])[len(items) :]
            panels[1 - side] = replace(plain, values=values)
    return panels[0], panels[1]


def as_pair(x: Any, y: Any) -> Panel:
    """Two series as a panel, named ``x`` and ``y`` unless they carry distinct names."""
    x, y = native_series(x), native_series(y)
    named = _list_names([x, y])
    return from_series(["x", "y"] if named == [0, 1] else named, [x, y])


def with_channels(X: Any, channels: list[Any]) -> Panel:
    """A collection with these channels, in this order: by name if both sides have names."""
    panel = as_panel(X)
    named = all(own != list(range(len(own))) for own in (panel.channels, channels))
    own = panel.channels if named else None
    # The series share their channels, so the first shows what is to be done, or what is wrong.
    first = panel.values[0]
    if in_channel_order(first, own, channels, panel.names[0]) is not first:
        panel = panel.with_channels([*map(panel.channels.index, channels)])
    return replace(panel, channels=channels)


def in_channel_order(
    values: Floats, own: list[Hashable] | None, wanted: list[Hashable], name: Hashable
) -> Floats:
    """Order one series' channels as ``wanted``: by name where it has names, else as given."""
    if len(values) == len(wanted) and (own is None or own == wanted or len(wanted) == 1):
        return values
    if own is None:
        raise InputError(
            f"Series {str(name)!r} has shape {values.shape}, but {len(wanted)} channels are "
            "expected. Each series is (channels, time), with the same channels."
        )
    missing = [channel for channel in wanted if channel not in own]
    extra = [channel for channel in own if channel not in wanted]
    if missing or extra:
        faults = [f"lacks channel {listing(missing)}"] if missing else []
        faults += [f"has channel {listing(extra)}, which the others lack"] if extra else []
        raise InputError(
            f"Series {str(name)!r} {' and '.join(faults)}. Choose the channels that all share."
        )
    return values[[own.index(channel) for channel in wanted]]


def checked(panel: Panel) -> Panel:
    """Return the panel if its names are distinct, its size allowed and its values finite."""
    check_distinct(panel.names, "Series names")
    check_distinct(panel.channels, "Channel names")
    if len(panel.channels) > MAX_CHANNELS:
        raise LimitError(
            f"The series have {len(panel.channels):,} channels; the limit is {MAX_CHANNELS:,}. "
            "Choose fewer channels, and check that time is last in arrays and in rows in frames."
        )
    for positions, stack in stacks(panel.values):
        if np.isinf(stack).any():
            place, channel, row = np.argwhere(np.isinf(stack))[0]
            raise InputError(
                f"There is an infinite value in {panel.where(positions[place], channel, row)}. "
                "Correct it, or mark it as missing."
            )
    return panel


def _from_table(frame: pd.DataFrame) -> Panel:
    if frame.empty or frame.columns.nlevels > 2:
        raise InputError(
            "A table needs time in rows, and one column per series or per (series, channel); "
            f"got shape {frame.shape} with {frame.columns.nlevels} levels of columns."
        )
    values, columns, time = _from_frame(frame, "The table")
    if frame.columns.nlevels == 1:
        rows, times = list(values[:, None]), [time] * len(columns)
        return checked(Panel(columns, [SINGLE_CHANNEL], rows, times, shared_time=True))
    owners, names = pd.factorize(frame.columns.get_level_values(0), use_na_sentinel=False)
    labels = frame.columns.get_level_values(1)
    channels = list(labels[owners == 0])
    rows = [
        in_channel_order(values[owners == i], list(labels[owners == i]), channels, name)
        for i, name in enumerate(names)
    ]
    return checked(Panel(list(names), channels, rows, [time] * len(names), shared_time=True))


def _one_series(item: Any, name: Hashable) -> _Series:
    owner = f"Series {str(name)!r}"
    if isinstance(item, pd.Series):
        return _Series(*_from_frame(item.to_frame(SINGLE_CHANNEL), owner))
    if isinstance(item, pd.DataFrame):
        return _Series(*_from_frame(item, owner))
    if _is_list_of_channels(item):
        # Channels with their own indexes are joined on them, as whole series are.
        time, table = from_series(range(len(item)), item).joined()
        return _Series(table[:, 0], None, time)
    array = _floats(item, owner)
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(
            f"{owner} must have shape (time,) or (channels, time); got shape {array.shape}."
        )
    if array.ndim == 2:
        _check_layout(array.shape, has_channels=True)
    return _Series(np.atleast_2d(array), None, None)


def _from_frame(frame: pd.DataFrame, owner: str) -> tuple[Floats, list[Hashable], pd.Index]:
    check_distinct(list(frame.columns), f"{owner}: column names")
    time = _time_index(frame.index, owner)
    if all(dtype == np.float64 for dtype in frame.dtypes):
        values = frame.to_numpy().T
    else:
        values = np.array(
            [_floats(column, f"{owner}, column {label!r},") for label, column in frame.items()]
        )
    if not _in_order(time):
        order = time.argsort()
        values, time = values[:, order], time[order]
    return np.ascontiguousarray(values), list(frame.columns), time


def _is_pandas(item: Any) -> bool:
    return isinstance(item, pd.Series | pd.DataFrame)


def _is_list_of_channels(item: Any) -> bool:
    listed = isinstance(item, list | tuple) and len(item) > 0
    return listed and all(isinstance(channel, pd.Series) for channel in item)


def _in_order(time: pd.Index) -> bool:
    return bool(pd.api.types.is_string_dtype(time) or time.is_monotonic_increasing)


def _time_index(index: pd.Index, owner: str) -> pd.Index:
    if index.nlevels > 1:
        raise InputError(f"{owner} has a multi-level index. Unstack it so that rows are times.")
    if index.hasnans:
        raise InputError(f"{owner} has no time in row {np.argmax(index.isna())}. Drop that row.")
    index = with_numpy_times(index)
    if index.dtype.kind != "M" and index.inferred_type in {"string", "date", "datetime"}:
        index = _as_dates(index, owner)
    if index.has_duplicates:
        raise InputError(
            f"{owner} repeats the time {listing(index[index.duplicated()].unique())}. "
            "Keep one row for each time; ct.read(frame) reads a long table."
        )
    return index


def _as_dates(index: pd.Index, owner: str) -> pd.Index:
    """ISO text or Python objects as dates. Offsets that differ, as across a clock change, go."""
    instants = pd.to_datetime(index, format="ISO8601", errors="coerce", utc=True)
    if instants.hasnans or not len(index):
        return index
    zoned = index.astype(str).str.contains(r"[T ]\d.*[-+Z]").any()
    stamps = [pd.Timestamp(each) for each in (index if zoned else index[:1])]
    offsets = {stamp.utcoffset() for stamp in stamps}
    if len(offsets) == 1:
        return instants.tz_convert(stamps[0].tz)
    if None in offsets:
        raise InputError(f"{owner} has times with and without a time zone. Give them all one.")
    local = pd.DatetimeIndex([stamp.tz_localize(None) for stamp in stamps], name=index.name)
    return local if local.is_normalized else instants


def _floats(data: Any, owner: str) -> Floats:
    if isinstance(data, pd.Series) and data.hasnans:
        data = data.to_numpy(dtype=None if data.dtype.kind == "f" else object, na_value=np.nan)
    if np.ma.isMaskedArray(data):
        data = np.ma.filled(data.astype(float), np.nan)
    try:
        array = np.asarray(data)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its type is {array.dtype}")
        floats = np.asarray(array, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{owner} must hold only numbers ({error}). Put dates in the index, pass series of "
            "unequal lengths as a list, and read a long table with ct.read(frame)."
        ) from error
    integers = array.dtype.kind in "iu" and array.ndim and array.size
    if integers and np.abs(floats).max() >= _LARGEST_EXACT_INTEGER:
        return np.apply_along_axis(_order_preserving_floats, -1, array)
    return floats


def _order_preserving_floats(integers: Array) -> Floats:
    """Floats would merge such integers, so use their offsets or, failing that, their ranks."""
    if int(integers.max()) - int(integers.min()) < _LARGEST_EXACT_INTEGER:
        return (integers - integers.min()).astype(float)
    return np.unique(integers, return_inverse=True)[1].astype(float)


def _check_layout(shape: tuple[int, ...], has_channels: bool) -> None:
    across, rows = shape[-2:]
    # Real recordings reach about seven channels per row, and short ones up to 64 channels.
    too_wide = has_channels and across > 64 and across >= 10 * rows
    if too_wide or rows < MIN_ROWS <= across:
        axes = ["series"] * (len(shape) - 1 - has_channels) + ["channels"] * has_channels
        raise InputError(
            f"An array of shape {shape} looks transposed: the expected layout is "
            f"({', '.join(axes)}, time), with time last and at least {MIN_ROWS} rows. Use "
            "array.swapaxes(-1, -2), or pass DataFrames if the shape is right."
        )


def _list_names(items: Sequence[Any]) -> list[Hashable]:
    names = [item.name if isinstance(item, pd.Series) else None for item in items]
    distinct = None not in names and len(set(names)) == len(names)
    return names if distinct else list(range(len(items)))


def check_distinct(labels: Sequence[Hashable], what: str) -> None:
    """Refuse repeated names, and list them."""
    if len(set(labels)) < len(labels):
        index = pd.Index(labels, tupleize_cols=False)
        repeated = index[index.duplicated()].unique()
        raise InputError(f"{what} repeat: {listing(repeated)}. Rename or drop the copies.")
