"""How to read a file: what the user says of it, and then what inference adds."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields
from numbers import Real
from pathlib import Path
from typing import Any, Self

from .._atomic import atomic_write
from .._errors import InputError, check_choice, check_count, listing

VERSION = 1
DATE_ORDERS = ("dmy", "mdy", "ymd")
_CHOICES = {
    "layout": ("auto", "long", "wide", "one-series", "rows"),
    "duplicates": ("error", "first", "last"),
    "decimal": (".", ","),
    "date_order": DATE_ORDERS,
}
Names = Sequence[str] | None


@dataclass(frozen=True, kw_only=True)
class Schema:
    """How a file is read. ``panel.schema`` holds what `read` inferred; None is left to infer.

    Each attribute is a keyword of `read`, and an option of the commands.

    Attributes
    ----------
    layout : {"auto", "long", "wide", "one-series", "rows"}
        Whether key columns name the series, or each column, table or row is one.
    sheet, encoding, separator, header_row
        The sheets to read; the text's encoding and field separator (one character or
        ``"tab"``); the row of column names, counted from 1, or 0 for none.
    time_column, series_column, channel_column, value_column, label_column, skip_column
        The columns in each role, by name, by pattern, or by position as in ``"#2"``. An empty
        list or ``"none"`` says that there is none, and ``"*"`` makes values of all the rest.
        Labels that change within a series become its events.
    group_column
        The column that names each series' subject.
    split : str
        What joins series and channel in column names, as ``"_"`` does in ``IBM_5Y``.
    decimal, date_order, date_format, missing
        ``"."`` or ``","``; ``"dmy"``, ``"mdy"`` or ``"ymd"``; a `strptime` format; and more
        marks for a missing value.
    duplicates : {"error", "first", "last"}
        Which of several rows with the same time, series and channel to keep.
    rate : float
        The sampling rate in Hz of rows without times; in EDF and BDF with several, the one to read.
    as_written : bool
        Take the numbers as they are, though they look like missing codes, wrong signs, totals,
        a matrix or a transposed array.

    Examples
    --------
    >>> import copula_transport as ct, pandas as pd
    >>> frame = pd.DataFrame({"date": ["01/02/24", "13/02/24"], "a": [1.5, 2.5]})
    >>> schema = ct.read(frame).schema
    >>> schema.time_column, schema.date_order
    (('date',), 'dmy')
    >>> ct.read(frame[:1], schema=schema)["a"].index[0].month
    2
    """

    layout: str = "auto"
    sheet: Names = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    time_column: Names = None
    series_column: Names = None
    channel_column: Names = None
    value_column: Names = None
    label_column: Names = None
    group_column: Names = None
    skip_column: Names = None
    split: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    date_format: str | None = None
    missing: Sequence[str] = ()
    duplicates: str = "error"
    rate: float | None = None
    as_written: bool = False

    def __post_init__(self) -> None:
        for name, value in self.settings().items():
            if name in _CHOICES:
                check_choice(name, value, _CHOICES[name])
            elif name.endswith(("_column", "sheet", "missing")):
                several = isinstance(value, Iterable) and not isinstance(value, str)
                names = tuple(str(each).strip() for each in (value if several else [value]))
                nothing = value is None or (names == ("none",) and name.endswith("_column"))
                object.__setattr__(self, name, () if nothing else names)
            elif name == "header_row":
                object.__setattr__(self, name, check_count(name, value, least=0))
            elif name == "separator" and value != "tab" and len(str(value)) != 1:
                raise InputError(f"separator must be one character or 'tab'; got {value!r}.")
            elif not isinstance(value, {"rate": Real, "as_written": bool}.get(name, str)):
                raise InputError(f"{name} cannot be {value!r}. See help(ct.Schema).")

    def __repr__(self) -> str:
        return f"Schema({', '.join(f'{k}={v!r}' for k, v in self.settings().items())})"

    def settings(self) -> dict[str, Any]:
        """The attributes that differ from their defaults, as keywords of `read`."""
        own = ((each, getattr(self, each.name)) for each in fields(self))
        return {each.name: v for each, v in own if repr(v) != repr(each.default)}

    def to_dict(self) -> dict[str, Any]:
        """Every attribute as plain values, with the version of the format."""
        return {"version": VERSION, **asdict(self)}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the schema as JSON, to edit or to pass back as ``schema=``."""
        with atomic_write(path) as partial:
            text = json.dumps(self.to_dict(), indent=2, ensure_ascii=False, default=float)
            partial.write_text(text + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read what `save` wrote. Attributes that are null or left out are inferred."""
        try:
            saved = json.loads(Path(path).expanduser().read_bytes())
            if not isinstance(saved, dict) or saved.pop("version", None) != VERSION:
                raise InputError(f'this release reads only those with "version": {VERSION}')
            if unknown := saved.keys() - (known := asdict(cls())):
                raise InputError(f"it has {listing(unknown)}, not among {listing(known, 99)}")
            return cls(**{name: value for name, value in saved.items() if value is not None})
        except (OSError, ValueError) as error:
            remedy = "Correct it, or write a new one with inspect --save-schema"
            raise InputError(f"Schema {path}: {str(error).rstrip('.')}. {remedy}.") from error


def option(name: str, value: object = None) -> str:
    """Spell an option for both the command and Python."""
    flag = "--" + name.replace("_", "-")
    if value is None:
        return f"{flag} (in Python, {name}=)"
    typed = str(value) if str(value).replace("-", "").isalnum() else repr(value)
    return f"{flag} {typed} (in Python, {name}={value!r})"
