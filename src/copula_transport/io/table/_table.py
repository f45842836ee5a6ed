"""A table whose header is set apart from its data, whichever format it came from."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._types import Array, Floats
from ...data._foreign import to_pandas_table, with_numpy_times
from ...data._names import pick
from ...data._schema import Names, Schema
from .._part import Notes
from ._numbers import is_missing, is_number, to_numbers

_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00\u200b\ufeff]")

# To become series, a table is in memory as its columns, their codes, and the series themselves.
BYTES_PER_CELL = 30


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
    def heading(self) -> str:
        """The name, or else the number from 1."""
        return self.name or str(self.position + 1)

    @property
    def place(self) -> str:
        """The column by its position, in a schema."""
        return f"#{self.position + 1}"

    @property
    def title(self) -> str:
        """The column in a message."""
        return repr(self.name) if self.name else f"number {self.position + 1}"

    @cached_property
    def coded(self) -> tuple[Array, pd.Index]:
        """Each row's code, and the distinct cells in order of appearance."""
        codes, distinct = pd.factorize(self.cells, use_na_sentinel=False)
        if self.typed != "O":
            return codes, with_numpy_times(pd.Index(distinct))
        distinct = np.array(distinct, object)
        distinct[pd.isna(distinct)] = ""
        merged, texts = pd.factorize(np.array([clean(cell) for cell in distinct], object))
        return codes if len(texts) == len(distinct) else merged[codes], pd.Index(texts, object)

    @cached_property
    def texts(self) -> list[str]:
        """The distinct cells as text."""
        return [clean(cell) if cell is not pd.NA else "" for cell in self.coded[1]]

    @cached_property
    def numbers(self) -> Floats:
        """The cells of a column that is typed as numbers."""
        return self.cells.to_numpy(dtype=float, na_value=np.nan)

    @cached_property
    def empty(self) -> Array:
        """Which rows have nothing in this column."""
        if self.typed != "O":
            return np.isnan(self.numbers) if self.typed == "f" else self.cells.isna().to_numpy()
        return self.where(lambda text: not text)

    def where(self, test: Callable[[str], bool]) -> Array:
        """Which rows have a text that passes the test."""
        return np.array([test(text) for text in self.texts], bool)[self.coded[0]]

    def text(self, row: int) -> str:
        """One cell as text."""
        return "" if self.empty[row] else clean(self.cells.iloc[row]).removesuffix(" 00:00:00")


class Axis(NamedTuple):
    """Ascending distinct times, and each row's position among them (-1 for none)."""

    times: pd.Index
    codes: Array


@dataclass
class Table:
    """Rows of names above columns of data, and the schema as far as it is settled.

    ``locate`` says where a row of the data is in the file, ``names_row`` is the row of the
    header that names the columns, and ``day_zero`` is where spreadsheet dates count from.
    ``in_rows`` says that the header is made of a file's first rows, which a schema can count.
    """

    header: list[list[str]]
    columns: list[Column]
    locate: Callable[[int], str]
    schema: Schema
    notes: Notes = field(default_factory=Notes)
    names_row: int | None = None
    axis: Axis | None = None
    in_rows: bool = False
    day_zero: str = "1899-12-30"
    file: Path = Path()
    sheet: str | None = None

    def __len__(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0

    def settle(self, **found: Any) -> None:
        """Enter what was inferred in the schema; columns go by a name that is theirs alone."""
        for role, columns in found.items():
            if role.endswith("_column") and all(isinstance(c, Column) for c in columns):
                taken = Counter(column.name for column in self.columns) | Counter({"": 2})
                found[role] = [c.name if taken[c.name] < 2 else c.place for c in columns]
        self.schema = replace(self.schema, **found)

    def find(self, names: Names, among: list[Column] | None = None) -> list[Column]:
        """The columns that an attribute of the schema names."""
        among = [] if not names else self.columns if among is None else among
        known = {c.place: [i] for i, c in enumerate(among)}
        known |= {c.heading: [i] for i, c in enumerate(among)}
        found = (known.get(n) or pick(n, [c.heading for c in among], "column") for n in names or ())
        return [among[i] for i in dict.fromkeys(chain.from_iterable(found))]

    def others(self, *groups: Iterable[Column]) -> list[Column]:
        """The columns that are in none of the groups."""
        used = {column.position for group in groups for column in group}
        return [column for column in self.columns if column.position not in used]

    def keep_rows(self, keep: Array) -> None:
        """Drop the other rows, and still know where each one came from."""
        rows, locate = np.flatnonzero(keep), self.locate
        self.columns = [Column(c.position, c.cells.iloc[rows], c.name) for c in self.columns]
        self.locate = lambda row: locate(int(rows[row]))
        self.axis = self.axis and Axis(self.axis.times, self.axis.codes[rows])

    def holds_numbers(self, column: Column) -> bool:
        """Whether more of the distinct cells are numbers than are text, or all are missing."""
        if column.typed != "O":
            return column.typed == "f"
        texts = (t for t in column.texts[:2000] if t not in self.schema.missing)
        numbers = [is_number(t) for t in islice(filterfalse(is_missing, texts), 200)]
        return 2 * sum(numbers) >= len(numbers)

    def floats(self, column: Column, rows: Array | slice = slice(None)) -> Floats:
        """Some rows of a column as numbers, with NaN for whatever is not one."""
        if column.typed == "f":
            return column.numbers[rows]
        codes, used = pd.factorize(column.coded[0][rows])
        texts = [column.texts[code] for code in used]
        return to_numbers(texts, self.schema.decimal or ".", self.schema.missing)[0][codes]


def from_frame(frame: Any, schema: Schema) -> Table:
    """A table from a pandas or Polars frame. An index that says something becomes columns."""
    frame = to_pandas_table(frame)
    levels = frame.columns.nlevels
    labels = [label if levels > 1 else (label,) for label in frame.columns]
    cells = [column.reset_index(drop=True) for _, column in frame.items()]
    if not (isinstance(frame.index, pd.RangeIndex) and frame.index.name is None):
        index = [pd.Series(frame.index.get_level_values(i)) for i in range(frame.index.nlevels)]
        cells = [*index, *cells]
        labels = [*((name or "",) * levels for name in frame.index.names), *labels]
    cells = [c.dt.to_timestamp() if isinstance(c.dtype, pd.PeriodDtype) else c for c in cells]
    columns = [Column(i, each) for i, each in enumerate(cells)]
    header = [[clean(label[level]) for label in labels] for level in range(levels)]
    return Table(header, columns, lambda row: f"row {row + 1}", replace(schema, header_row=None))
