"""Polars, xarray and MNE objects as pandas ones, without importing those libraries."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, listing
from ._notes import Note
from ._panel import Panel

_TIME_NAMES = ("time", "times", "date", "dates", "datetime", "timestamp", "t", "sample", "step")
_CHANNEL_NAMES = ("channel", "channels", "variable", "feature", "tenor", "maturity", "field")


def _library(item: Any) -> str | None:
    roots = {kind.__module__.partition(".")[0] for kind in type(item).__mro__}
    return next((name for name in ("polars", "xarray", "mne") if name in roots), None)


def is_table(item: Any) -> bool:
    """Whether this is a pandas or Polars frame."""
    return isinstance(item, pd.DataFrame) or (_library(item) == "polars" and hasattr(item, "lazy"))


def to_pandas_table(frame: Any) -> pd.DataFrame:
    """A pandas or Polars frame as a pandas one with the same columns."""
    if isinstance(frame, pd.DataFrame):
        return frame
    # Column by column, because to_pandas needs pyarrow.
    return pd.DataFrame({column.name: _from_polars(column) for column in frame.lazy().collect()})


def _from_polars(column: Any) -> pd.Series:
    """NumPy has no time zones, so Polars hands over UTC and the zone is put back."""
    cells, zone = pd.Series(column.to_numpy()), getattr(column.dtype, "time_zone", None)
    return cells.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else cells


def with_numpy_times(index: pd.Index) -> pd.Index:
    """An index of Arrow dates or durations as pandas' own kind; any other as it is."""
    if not isinstance(index.dtype, pd.ArrowDtype) or index.dtype.kind not in "Mm":
        return index
    times = index.array.__arrow_array__().to_pandas(date_as_object=False)
    return pd.Index(times).rename(index.name)


def native_series(item: Any) -> Any:
    """One series as a pandas object with time in rows; anything else is returned as it is."""
    library = _library(item)
    if library == "polars":
        return _indexed(item) if is_table(item) else pd.Series(item.to_numpy(), name=item.name)
    if library == "xarray":
        array = _time_last(item)
        if array.ndim > 2:
            raise InputError(f"One series has time and channels; got dimensions {array.dims}.")
        return array.T.to_pandas()
    if library == "mne":
        values, channels, time = _mne_data(item)
        if values.ndim > 2:
            raise InputError("Epochs are a collection of series. Pass them whole, not in a list.")
        return pd.DataFrame(values.T, index=time, columns=channels)
    return item


def native_collection(items: Any) -> Any:
    """A collection as a Panel, dict or pandas frame; anything else is returned as it is."""
    library = _library(items)
    if library == "xarray":
        array = _time_last(items)
        if array.ndim == 3:
            if str(array.dims[0]).lower() in _CHANNEL_NAMES:
                array = array.transpose(array.dims[1], array.dims[0], ...)
            names = array.get_index(array.dims[0])
            if names.has_duplicates:
                raise InputError(f"Series names repeat: {listing(names[names.duplicated()])}.")
            return {name: each.T.to_pandas() for name, each in zip(names, array, strict=True)}
    if library == "mne":
        return _mne_panel(items)
    converted = native_series(items)
    return converted.to_frame() if library and isinstance(converted, pd.Series) else converted


def _indexed(frame: Any) -> pd.DataFrame:
    """Polars has no index, so the column of dates becomes one."""
    table = to_pandas_table(frame)
    times = [name for name, column in table.items() if column.dtype.kind in "Mm"]
    times = times or [name for name in table if name.lower() in ("time", "date", "timestamp")]
    return table.set_index(times[0]) if times else table


def _time_last(item: Any) -> Any:
    array = item.to_dataarray("variable") if hasattr(item, "data_vars") else item
    if not 1 <= array.ndim <= 3:
        raise InputError(f"Expected series, channels and time; got dimensions {array.dims}.")
    times = [dim for dim in array.dims if array[dim].dtype.kind == "M"]
    times = times or [dim for dim in array.dims if str(dim).lower() in _TIME_NAMES]
    return array.transpose(..., times[0]) if times else array


def _mne_data(item: Any) -> tuple[Any, list[Hashable], pd.Index]:
    """The channels that are neither marked bad nor triggers."""
    kinds = zip(item.ch_names, item.get_channel_types(), strict=True)
    good = [i for i, (n, kind) in enumerate(kinds) if kind != "stim" and n not in item.info["bads"]]
    if not good:
        raise InputError("Every channel is a trigger or is marked bad.")
    values = np.asarray(item.get_data(picks=good), dtype=float)
    return values, [item.ch_names[i] for i in good], pd.to_timedelta(item.times, unit="s")


def _mne_panel(item: Any) -> Panel:
    values, channels, time = _mne_data(item)
    skipped = [name for name in item.ch_names if name not in channels]
    text = f"Skipped bad and trigger channels: {listing(skipped, 99)}."
    notes = (Note("skipped", text),) if skipped else ()
    if values.ndim == 2:
        return Panel([0], channels, [values], [time], notes=notes)
    names = item.selection.tolist()
    events = {code: name for name, code in item.event_id.items()}
    labels = pd.Series([events[code] for code in item.events[:, 2]], index=names, dtype=object)
    rows = list(np.ascontiguousarray(values))
    return Panel(names, channels, rows, [time] * len(names), labels=labels, notes=notes)
