"""Which columns are keys, which are values, and which are skipped."""

import numpy as np

from ..._errors import InputError, listing
from ..._types import Array
from ...data._names import pick
from ...data._notes import Note
from .._hints import named
from .._options import Names, Options, option
from ._header import NoTable
from ._keys import Keys, count_distinct, infer_keys, joint_codes
from ._table import Column, Table
from ._times import Axis
from ._values import holds_numbers


def chosen(names: Names, columns: list[Column]) -> list[Column]:
    """The columns that an option names."""
    if names is None:
        return []
    known = [column.name or str(column.position + 1) for column in columns]
    return [columns[i] for i in pick(names, known, "column")]


def find_keys(columns: list[Column], axis: Axis | None, options: Options) -> Keys:
    """The key columns; none for a wide table."""
    given = Keys(chosen(options.series_column, columns), chosen(options.channel_column, columns))
    if options.layout == "wide" and not any(given):
        return given
    values = chosen(options.value_column, columns)
    columns = [column for column in columns if column not in values and not column.empty.all()]
    rows = len(columns[0].cells) if columns else 0
    repeats = axis is not None and len(axis.times) <= 0.75 * rows
    numeric = [column for column in columns if holds_numbers(column, options)]
    candidates = list(set(columns).difference(numeric))
    candidates += [
        c for c in numeric if _numeric_key(c, repeats) and len(numeric) + len(values) > 1
    ]
    likely = any(column.name.casefold() == "value" for column in numeric)
    long = "given" if options.layout == "long" else "likely" if likely else ""
    keys = infer_keys(sorted(candidates, key=lambda c: c.position), given, axis, rows, long)
    if axis is not None and repeats and len(numeric) + len(values) > 1:
        used = [*keys.series, *keys.channels]
        # Numbers under an unfamiliar name are a key only if nothing else tells the rows apart.
        spare = [c for c in numeric if c not in candidates and c not in used]
        if len(spare) + len(values) > 1 and count_distinct(used, axis) <= 0.75 * rows:
            for column in spare:
                if 5 * len(column.coded[1]) <= rows == count_distinct([*used, column], axis):
                    return infer_keys([*used, column], given, axis, rows, long)
    if options.layout == "long" and not any(keys):
        raise InputError(f"No column names the series. Choose one with {option('series_column')}.")
    return keys


def _numeric_key(column: Column, times_repeat: bool) -> bool:
    """Whether a column of numbers names things. CASE and KEY are also tickers with prices."""
    if not named(column.name, "series", "channel"):
        return False
    codes, distinct = column.coded
    in_runs = np.count_nonzero(np.diff(codes)) < len(distinct) <= len(codes) / 5
    return times_repeat or (bool(in_runs) and not any("." in text for text in column.texts))


def value_columns(spare: list[Column], keys: Keys, table: Table, options: Options) -> list[Column]:
    """The columns of measurements. The others are noted, each with the reason."""
    if options.value_column is not None:
        return chosen(options.value_column, spare)
    reasons: dict[str, list[Column]] = {}
    several = any(keys) and len(spare) > 1
    owner = joint_codes(keys.series, len(spare[0].cells))[0] if several else None
    named_ones = any(column.name for column in table.columns)
    for column in spare:
        if column.empty.all() and (any(keys) or not column.name or named(column.name, "remark")):
            reason = "empty"
        elif not holds_numbers(column, options):
            reason = "not numbers (--series-column makes a column name the series)"
        elif named_ones and _is_index(column):
            reason = "row numbers"
        elif named(column.name, "label") and len(spare) > 1 and len(column.coded[1]) < 100:
            reason = "classes, not measurements (--value-column keeps it)"
        elif owner is not None and _constant_within(column, owner):
            reason = "constant within each series"
        else:
            reason = ""
        reasons.setdefault(reason, []).append(column)
    values = reasons.pop("", [])
    plain = [column for column in values if named(column.name, "value")]
    if keys.channels and len(plain) == 1 and len(values) > 1:
        reasons["not the value (see --value-column)"] = [c for c in values if c not in plain]
        values = plain
    for reason, columns in reasons.items():
        titles = ", ".join(column.title for column in columns[:8])
        more = f" and {len(columns) - 8} more" if len(columns) > 8 else ""
        table.notes.append(Note("skipped", f"Skipped column {titles}{more}: {reason}."))
    if not values or all(column.empty.all() for column in values):
        raise NoTable(f"None of its columns ({listing(c.name for c in table.columns)}) has values.")
    return values


def _constant_within(column: Column, owner: Array) -> bool:
    cells = (
        column.cells.to_numpy(float, na_value=np.nan) if column.typed == "f" else column.coded[0]
    )
    last = np.empty(owner.max() + 1)
    last[owner] = cells
    return np.array_equal(cells, last[owner], equal_nan=True)


def _is_index(column: Column) -> bool:
    """Row numbers as pandas and R write them, perhaps of a table that was filtered or sorted."""
    unnamed = not column.name or column.name.startswith("Unnamed: ")
    if not unnamed and not named(column.name, "counter") and column.name.lower() not in ("id", "#"):
        return False
    if not all(text.isdigit() for text in column.texts):
        return False
    counting = column.texts == [str(int(column.texts[0]) + i) for i in range(len(column.cells))]
    return counting or (unnamed and column.position == 0)
