"""Which columns of a long table name the series, and which the channels."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._errors import InputError, listing
from ..._types import Array
from .._hints import like_channels, named
from .._options import option
from ._pivot import compress
from ._table import Column
from ._times import Axis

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


def infer_keys(
    candidates: list[Column], given: Keys, axis: Axis | None, rows: int, long: str
) -> Keys:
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
            raise InputError(
                f"Column {others[0].title} may name the series, or be a remark on one series. "
                f"Pass {option('series_column', others[0].name)} or --layout wide."
            )
    if axis is not None and others:
        most = count_distinct([*fixed, *lead, *others], axis)
        for column in sorted(others, key=lambda c: (_role(c) is not None, -free.index(c))):
            rest = [c for c in others if c is not column]
            if count_distinct([*fixed, *lead, *rest], axis) == most:
                others = rest
    series = [*given.series, *lead]
    channels = list(given.channels)
    if given.series:
        return Keys(series, channels + others)
    series += [c for c in others if _role(c) == "series" or given.channels]
    channels += [c for c in others if _role(c) == "channel" and c not in series]
    unknown = [c for c in others if c not in series and c not in channels]
    if len(unknown) > 1 and not channels:
        raise InputError(
            f"Columns {listing(c.name for c in unknown)} could each name the series or the "
            f"channels. Say which, as in {option('series_column', unknown[0].name)}."
        )
    return Keys(series + unknown, channels) if channels else Keys(series, unknown)


def _role(column: Column) -> str | None:
    if named(column.name, "series"):
        return "series"
    if named(column.name, "channel") or like_channels(column.texts[:100]):
        return "channel"
    return None
