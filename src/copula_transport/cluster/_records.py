"""Python and pandas values as JSON plus numeric arrays, with their types kept and no pickle."""

import datetime
from collections.abc import Callable, Mapping
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from .._errors import InputError
from .._types import Array

_NUMERIC = "biufmM"


class Writer:
    """Turns values into JSON, and collects in ``arrays`` those that the JSON refers to.

    What JSON lacks is written as an object with one key, which names the type.
    """

    def __init__(self) -> None:
        self.arrays: dict[str, Array] = {}

    def write(self, value: Any) -> Any:
        """The JSON form of ``value``."""
        if isinstance(value, np.datetime64 | np.timedelta64):
            value = pd.array([value])[0]
        elif isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not np.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list):
            return [self.write(item) for item in value]
        kind, content = self._tagged(value)
        return {kind: content}

    def _tagged(self, value: Any) -> tuple[str, Any]:
        match value:
            case np.ndarray() if value.dtype.kind in _NUMERIC:
                name = f"array{len(self.arrays)}"
                self.arrays[name] = value
                return "array", name
            case tuple() | np.ndarray():
                return "tuple", self.write(list(value))
            case set() | frozenset():
                return "set", self.write(sorted(value, key=str))
            case Mapping():
                return "dict", self.write([[key, item] for key, item in value.items()])
            case bytes():
                return "bytes", value.hex()
            case datetime.datetime():
                return "timestamp", self.write(pd.DatetimeIndex([value]))
            case datetime.date():
                return "date", value.isoformat()
            case datetime.time():
                return "time", value.isoformat()
            case datetime.timedelta():
                return "timedelta", self.write(pd.TimedeltaIndex([value]))
            case pd.Period():
                return "period", [value.ordinal, value.freqstr]
            case pd.DataFrame():
                columns = {name: column.to_numpy() for name, column in value.items()}
                return "table", self.write([columns, value.index])
            case pd.DatetimeIndex() if value.tz is not None:
                instants = value.tz_convert(None).to_numpy()
                return "zoned_index", self.write([instants, _zone_name(value.tz), value.name])
            case pd.PeriodIndex():
                return "period_index", self.write([value.asi8, value.freqstr, value.name])
            case pd.Index():
                items = value.to_numpy()
                numeric = items.dtype.kind in _NUMERIC
                return "index", self.write([items if numeric else list(items), value.name])
        raise InputError(
            f"{value!r} cannot be saved: it is a {type(value).__name__}. Name series and channels "
            "by text, numbers, dates or tuples of these."
        )


def read(record: Any, arrays: Mapping[str, Array]) -> Any:
    """The value that a `Writer` wrote."""
    if isinstance(record, list):
        return [read(item, arrays) for item in record]
    if not isinstance(record, dict):
        return record
    ((kind, content),) = record.items()
    return arrays[content] if kind == "array" else _READERS[kind](read(content, arrays))


def _zone_name(zone: datetime.tzinfo) -> str | float:
    """The IANA name, or else the fixed offset in seconds. Other zones become UTC."""
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    return name or (zone.utcoffset(None) or datetime.timedelta()).total_seconds()


def _zoned_index(instants: Array, zone: str | float, name: Any) -> pd.Index:
    in_utc = pd.DatetimeIndex(instants, name=name).tz_localize("UTC")
    if isinstance(zone, str):
        # ZoneInfo checks the name; pandas then picks its own library of zones.
        return in_utc.tz_convert(ZoneInfo(zone).key)
    return in_utc.tz_convert(datetime.timezone(datetime.timedelta(seconds=zone)))


_READERS: dict[str, Callable[[Any], Any]] = {
    "float": float,
    "tuple": tuple,
    "set": frozenset,
    "dict": dict,
    "bytes": bytes.fromhex,
    "timestamp": lambda index: index[0],
    "timedelta": lambda index: index[0],
    "date": datetime.date.fromisoformat,
    "time": datetime.time.fromisoformat,
    "period": lambda parts: pd.Period(ordinal=parts[0], freq=parts[1]),
    "table": lambda parts: pd.DataFrame(*parts),
    "zoned_index": lambda parts: _zoned_index(*parts),
    "period_index": lambda parts: pd.PeriodIndex.from_ordinals(
        parts[0], freq=parts[1], name=parts[2]
    ),
    "index": lambda parts: pd.Index(parts[0], name=parts[1], tupleize_cols=False),
}
