"""Values as JSON: exactly, in the archives of models and tiles; or plainly, for other programs.

An archive is one ``.npz`` file: a JSON ``header`` and the numeric arrays that it refers to. Nothing
is ever pickled.
"""

import datetime
import io
import json
import math
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, BinaryIO
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from ._atomic import atomic_write
from ._errors import InputError
from ._types import Array

# What zipfile, NumPy, json and pandas raise on content that is not what it claims to be.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, MemoryError, RuntimeError),
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError),
)
_NUMERIC = "biufmM"


def write_archive(
    path: str | os.PathLike[str], header: dict[str, Any], key: str, content: dict[str, Any]
) -> None:
    """Write the header, with the content under ``key``, to exactly ``path``."""
    writer = Writer()
    header = {**header, key: {name: writer.write(value) for name, value in content.items()}}
    arrays: dict[str, Any] = writer.arrays
    text = np.frombuffer(json.dumps(header, allow_nan=False).encode(), np.uint8)
    # Given a name, NumPy would append ".npz" to it.
    with atomic_write(path) as partial, partial.open("wb") as file:
        np.savez(file, header=text, **arrays)


@contextmanager
def opened_archive(file: BinaryIO) -> Iterator[tuple[dict[str, Any], Callable[[str], Any]]]:
    """Yield the header, and a function that reads the content under a key. See `DAMAGE`."""
    with np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
        # NumPy stops at the end of the shape that it read, before the checksum.
        if arrays.zip is None or arrays.zip.testzip():
            raise ValueError("a checksum is wrong")
        header = json.loads(arrays["header"].tobytes()) if "header" in arrays else {}
        yield header, lambda key: {name: read(item, arrays) for name, item in header[key].items()}


def to_json(data: Any) -> str:
    """Strict JSON text with no types to restore: what is missing or infinite is null."""
    # `json.dumps` would first list every token, which for a million rows takes a gigabyte.
    json.dump(PlainWriter().write(data), text := io.StringIO(), indent=2, allow_nan=False)
    return text.getvalue()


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
        if value is None or isinstance(value, str | int):
            return value
        if isinstance(value, float) and math.isfinite(value):
            return value
        if isinstance(value, list):
            return [self.write(item) for item in value]
        return self._other(value)

    def _other(self, value: Any) -> Any:
        return dict([self._tagged(value)])

    def _tagged(self, value: Any) -> tuple[str, Any]:
        match value:
            case float():
                return "float", str(value)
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


class PlainWriter(Writer):
    """Writes what JSON lacks as the nearest thing that it has.

    A Series becomes an object by label, and a DataFrame a list of rows, which include the index
    unless it only counts them.
    """

    def _other(self, value: Any) -> Any:
        if isinstance(value, float) or value is pd.NA or value is pd.NaT:
            return None
        match value:
            case datetime.date() | datetime.time() | pd.Timedelta():
                return value.isoformat()
            case pd.DataFrame():
                counts_rows = value.index.names == [None] and value.index.dtype.kind in "iu"
                return self.write(value.reset_index(drop=counts_rows).to_dict("records"))
            case Mapping() | pd.Series():
                return {
                    str(key if isinstance(key, tuple) else self.write(key)): self.write(item)
                    for key, item in value.items()
                }
            case np.ndarray():
                return self.write(list(value) if value.ndim else value[()])
            case tuple() | pd.Index():
                return self.write(list(value))
        return str(value)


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
