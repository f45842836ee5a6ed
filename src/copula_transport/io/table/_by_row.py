"""Tables with a row per series and no times, as in the UCR archive."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from ..._errors import InputError
from ...data._convert import SINGLE_CHANNEL
from ...data._notes import Note
from ...data._panel import Panel
from .._options import Options, option
from .._part import Part
from ._keys import Keys, joint_codes
from ._roles import chosen, value_columns
from ._table import Column, Table
from ._values import holds_numbers, read_values


def _naming(table: Table, options: Options) -> list[Column]:
    first = table.columns[0]
    distinct = not holds_numbers(first, options) and len(first.texts) == len(first.cells)
    return [first] if distinct else []


def check_time_runs_down(table: Table, options: Options) -> None:
    """Stop at an undated table that is wider than long, unless its header shows the way."""
    rows, width = len(table.columns[0].cells), len(table.columns)
    names = [column.name for column in table.columns[1:]]
    numbered = all(not name or name[-1].isdigit() for name in names)
    unnamed = not any(names)
    if (
        options.layout == "auto"
        and width > rows
        and (unnamed or (numbered and _naming(table, options)))
    ):
        raise InputError(
            f"It has {rows} rows, {width} columns and no times, so either could be the series. "
            f"Pass {option('layout', 'rows')} if each row is one, or else --layout wide."
        )


def rows_part(table: Table, options: Options) -> Part:
    """Each row is a series of one channel, named by a column of text or by its position."""
    label = chosen(options.label_column, table.columns)
    naming = chosen(options.series_column, table.columns) or _naming(table, options)
    spare = [column for column in table.columns if column not in naming and column not in label]
    columns = value_columns(spare, Keys([], []), table, options)
    values = np.column_stack(read_values(columns, table, options))
    codes, texts = joint_codes(naming, len(values))
    names: list[Hashable] = [texts[code] if naming else str(i) for i, code in enumerate(codes)]
    labels = None
    if label:
        labels = pd.Series([label[0].text(i) or None for i in range(len(names))], names, object)
    notes = (*table.notes, Note("layout", "Read each row as one series."))
    return Part(Panel(names, [SINGLE_CHANNEL], list(values[:, None]), labels=labels, notes=notes))
