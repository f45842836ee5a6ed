"""Which columns of a long table name the series, and which the channels."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._errors import InputError
from ..._types import Array
from ...data._schema import option
from ._hints import like_channels, named
from ._pivot import compress
from ._table import Axis, Column, Table

JOINER = " / "


class Keys(NamedTuple):
    """The columns that name the series, and those that name the channels."""

    series: list[Column]
    channels: list[Column]


def joint_codes(columns: list[Column], rows: int) -> tuple[Array, list[str]]:
    """A code per row for each combination of cells, and its name, in order of appearance."""
    if not columns:
        return np.zeros(rows, np.intp), [""]
    codes, names = columns[0].coded[0], columns[0].texts
    for column in columns[1:]:
        size = len(column.texts)
        codes, pairs = pd.factorize(codes * size + column.coded[0])
        names = [names[pair // size] + JOINER + column.texts[pair % size] for pair in pairs]
    return codes, names


def count_distinct(columns: list[Column], axis: Axis) -> int:
    """How many rows the time and these columns tell apart."""
    codes, names = joint_codes(columns, len(axis.codes))
    size = len(axis.times)
    return len(compress(codes * size + axis.codes, len(names) * size)[0])


def find_keys(table: Table, columns: list[Column]) -> Keys:
    """The key columns; none for a wide table."""
    schema, axis, rows = table.schema, table.axis, len(table)
    given = Keys(*(table.find(c, columns) for c in (schema.series_column, schema.channel_column)))
    settled = schema.series_column == schema.channel_column == ()
    if settled or (schema.layout == "wide" and not any(given)):
        return given
    values = table.find(schema.value_column, columns) if schema.value_column != ("*",) else []
    columns = [column for column in columns if column not in values and not column.empty.all()]
    repeats = axis is not None and len(axis.times) <= 0.75 * rows
    numeric = dict.fromkeys(filter(table.holds_numbers, columns))
    several = len(numeric) + len(values) > 1
    candidates = [c for c in columns if c not in numeric or (several and _names(c, repeats))]
    likely = any(column.name.casefold() == "value" for column in numeric)
    long = "given" if schema.layout == "long" else "likely" if likely else ""
    keys = _fewest(candidates, given, axis, rows, long)
    used = [*keys.series, *keys.channels]
    # Numbers under an unfamiliar name are a key only if nothing else tells the rows apart.
    spare = [c for c in numeric if repeats and c not in candidates and c not in used]
    if axis and spare and len(spare + values) > 1 and count_distinct(used, axis) <= 0.75 * rows:
        for column in (c for c in spare if not named(c.name, "tally", "clock")):
            few = len(column.coded[1]) <= min(rows / 5, 20 * rows / len(axis.times))
            if few and rows == count_distinct([*used, column], axis):
                if named(column.name, "counter") and np.diff(column.coded[0]).all():
                    raise _doubt(column, "count the samples of each time", "--time-column none")
                return _fewest([*used, column], given, axis, rows, long)
    if schema.layout == "long" and not used:
        raise InputError(f"No column names the series. Choose one with {option('series_column')}.")
    return keys


def _names(column: Column, times_repeat: bool) -> bool:
    """Whether a column of numbers names things. CASE and KEY are also tickers with prices."""
    if not named(column.name, "series", "channel"):
        return False
    codes, distinct = column.coded
    in_runs = np.count_nonzero(np.diff(codes)) < len(distinct) <= len(codes) / 5
    return times_repeat or (bool(in_runs) and not any("." in text for text in column.texts))


def _fewest(candidates: list[Column], given: Keys, axis: Axis | None, rows: int, long: str) -> Keys:
    """Complete the given keys with the fewest candidates that tell the rows apart.

    ``long`` is "given" or "likely" if there is a reason to expect keys though no time recurs.
    """
    fixed = [*given.series, *given.channels]
    free = [c for c in candidates if c not in fixed and 2 * len(c.texts) <= rows]
    free.sort(key=lambda c: (_role(c) != "series", len(c.texts) == 1, named(c.name, "remark")))
    # A column that is called a name is one, even if its series never share a time.
    lead = [c for c in free[:1] if _role(c) == "series" and not given.series]
    others = [c for c in free if c not in lead and len(c.texts) > 1]
    if axis is None:
        others = [c for c in others if _role(c) == "channel" and (lead or given.series)]
    elif not lead and not fixed and len(axis.times) > 0.75 * rows:
        # Sensors that each report at their own times need their key, though no time recurs.
        plain = [c for c in others if not named(c.name, "remark", "label") and not c.empty.any()]
        others = [c for c in plain if long or _role(c) == "channel"]
        if len(others) == 1 and (long == "given" or _role(others[0])):
            return Keys([], others)
        if others and long == "likely":
            raise _doubt(others[0], "be a remark on one series", "--layout wide")
    if axis is not None and others:
        most = count_distinct([*fixed, *lead, *others], axis)
        for column in sorted(others, key=lambda c: (_role(c) is not None, -free.index(c))):
            rest = [c for c in others if c is not column]
            if count_distinct([*fixed, *lead, *rest], axis) == most:
                others = rest
    series, channels = [*given.series, *lead], list(given.channels)
    if given.series:
        return Keys(series, channels + others)
    series += [c for c in others if _role(c) == "series" or given.channels]
    channels += [c for c in others if _role(c) == "channel" and c not in series]
    unknown = [c for c in others if c not in series and c not in channels]
    if len(unknown) > 1 and not channels:
        raise _doubt(unknown[0], "the channels", f"--channel-column {unknown[0].heading!r}")
    return Keys(series + unknown, channels) if channels else Keys(series, unknown)


def _doubt(column: Column, meaning: str, remedy: str) -> InputError:
    said = f"Pass {option('series_column', column.heading)}, or else {remedy}"
    return InputError(f"Column {column.title} may name the series, or {meaning}. {said}.")


def _role(column: Column) -> str | None:
    channel = named(column.name, "channel") or like_channels(column.texts[:100])
    return "series" if named(column.name, "series") else "channel" if channel else None
