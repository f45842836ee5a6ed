"""Polars, xarray and MNE objects as pandas ones, without importing those libraries."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from .._errors import InputError, listing
from ._mne import mne_panel, mne_panels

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
        panel = mne_panel(item)
        if panel.labels is not None:
            raise InputError("Epochs are a collection of series, and one series is needed here.")
        return panel[0]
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
        return mne_panel(items)
    if isinstance(items, Mapping | list | tuple) and len(items):
        named = items if isinstance(items, Mapping) else dict(enumerate(items))
        if all(_library(item) == "mne" for item in named.values()):
            return mne_panels(named)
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
