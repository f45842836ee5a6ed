"""A table whose header is set apart from its data, whichever format it came from."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..._types import Array
from ...data._foreign import to_pandas_table
from ...data._notes import Note
from .._options import Options
from ._header import DATE, HEAD_ROWS, data_start, dates_across, kinds_of

_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00\u200b\ufeff]")


def clean(cell: Any) -> str:
    """A cell as text, without the spacing and invisible marks that would split one name in two."""
    if isinstance(cell, float):
        return "" if cell != cell else repr(float(cell)).removesuffix(".0")
    text = " ".join(str(cell).split())
    if text.isascii() and text.isprintable():
        return text
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).strip()


@dataclass(eq=False)
class Column:
    """One column of data: floats, times, or text that is looked at once per distinct cell."""

    position: int
    cells: pd.Series
    name: str = ""

    @property
    def typed(self) -> str:
        """NumPy's letter: f for numbers, M for dates, m for durations and O for text."""
        kind = self.cells.dtype.kind
        return "f" if kind in "biuf" else kind if kind in "Mm" else "O"

    @property
    def title(self) -> str:
        """The column in a message."""
        return repr(self.name) if self.name else f"number {self.position + 1}"

    @cached_property
    def coded(self) -> tuple[Array, pd.Index]:
        """Each row's code, and the distinct cells in order of appearance."""
        codes, distinct = pd.factorize(self.cells, use_na_sentinel=False)
        if self.typed != "O":
            return codes, pd.Index(distinct)
        distinct = np.array(distinct, object)
        distinct[pd.isna(distinct)] = ""
        merged, texts = pd.factorize(np.array([clean(cell) for cell in distinct], object))
        return codes if len(texts) == len(distinct) else merged[codes], pd.Index(texts, object)

    @cached_property
    def texts(self) -> list[str]:
        """The distinct cells as text."""
        return [clean(cell) if cell is not pd.NA else "" for cell in self.coded[1]]

    @cached_property
    def empty(self) -> Array:
        """Which rows have nothing in this column."""
        if self.typed != "O":
            return self.cells.isna().to_numpy()
        return np.asarray(self.coded[1] == "")[self.coded[0]]

    def text(self, row: int) -> str:
        """One cell as text."""
        return "" if self.empty[row] else clean(self.cells.iloc[row]).removesuffix(" 00:00:00")


@dataclass
class Table:
    """Rows of names above columns of data.

    ``locate`` says where a row of the data is in the file. ``decimal`` is the decimal mark
    where the format or the first rows have settled it.
    """

    header: list[list[str]]
    columns: list[Column]
    locate: Callable[[int], str]
    dated: bool = False
    decimal: str | None = None
    separator: str | None = None
    notes: list[Note] = field(default_factory=list)

    def keep_rows(self, keep: Array) -> None:
        """Drop the other rows, and still know where each one came from."""
        rows, locate = np.flatnonzero(keep), self.locate
        self.columns = [Column(c.position, c.cells.iloc[rows], c.name) for c in self.columns]
        self.locate = lambda row: locate(int(rows[row]))


def from_rows(rows: Sequence[Sequence[Any]], options: Options, unit: str = "row") -> Table:
    """A table from all its cells, which are text or, from a workbook, numbers and dates."""
    head = [[clean(cell) for cell in row] for row in rows[:HEAD_ROWS]]
    kinds, notes = kinds_of(head, options.missing), list[Note]()
    across = None if unit == "column" or options.layout == "rows" else dates_across(head, kinds)
    if across is not None:
        width = len(rows[across])
        full = [row for row in rows[across:] if sum(cell != "" for cell in row) > 1]
        padded = [[*row[:width], *[""] * (width - len(row))] for row in full]
        table = from_rows(list(zip(*padded, strict=True)), options, "column")
        table.header = [["date", *row[1:]] for row in table.header]
        table.notes.append(
            Note("layout", "The dates run across the columns, so each row was read as a column.")
        )
        if skipped := sum(any(row) for row in rows) - len(full):
            table.notes.append(Note("skipped", f"Skipped {skipped} rows of titles or remarks."))
        return table
    start = data_start(head, kinds, options)
    numbers = [i for i in range(start, len(rows)) if any(cell != "" for cell in rows[i])]
    frame = pd.DataFrame([rows[i] for i in numbers], dtype=object)
    columns = [Column(i, _typed(cells)) for i, (_, cells) in enumerate(frame.items())]
    fractions = any(isinstance(c, float) and c % 1 for row in rows[start:HEAD_ROWS] for c in row)
    header = [[_heading(cell) for cell in row] for row in rows[:start]]
    return Table(
        header,
        columns,
        lambda row: f"{unit} {numbers[row] + 1}",
        dated=bool((kinds[start:] == DATE).sum(axis=0).max() > (len(head) - start) / 2),
        decimal="." if fractions else None,
        notes=notes,
    )


def _heading(cell: Any) -> str:
    """Formulas leave noise in numeric names, such as 4.9999998 for five years."""
    return f"{cell:.6g}" if isinstance(cell, float) and abs(cell) < 1e5 else clean(cell)


def _typed(cells: pd.Series) -> pd.Series:
    filled = cells.where(cells != "")
    numeric = pd.api.types.infer_dtype(filled) in ("floating", "integer", "mixed-integer-float")
    return filled.astype(float) if numeric else filled


def from_frame(frame: Any) -> Table:
    """A table from a pandas or Polars frame. An index that says something becomes columns."""
    frame = to_pandas_table(frame)
    levels = frame.columns.nlevels
    labels = [label if levels > 1 else (label,) for label in frame.columns]
    cells = [column.reset_index(drop=True) for _, column in frame.items()]
    if not (isinstance(frame.index, pd.RangeIndex) and frame.index.name is None):
        index = [pd.Series(frame.index.get_level_values(i)) for i in range(frame.index.nlevels)]
        cells = [*index, *cells]
        labels = [*((name or "",) * levels for name in frame.index.names), *labels]
    columns = [
        Column(i, each.dt.to_timestamp() if isinstance(each.dtype, pd.PeriodDtype) else each)
        for i, each in enumerate(cells)
    ]
    header = [[clean(label[level]) for label in labels] for level in range(levels)]
    return Table(header, columns, lambda row: f"row {row + 1}")
