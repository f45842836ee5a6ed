"""CSV and its relatives: look at the first rows, then make one typed pass with pandas."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from ..._errors import InputError, LimitError
from ...data._schema import Schema, option
from .._part import NoTable
from ..table._header import HEAD_ROWS, NUMBER, data_start, dates_across, from_rows, kind, kinds_of
from ..table._hints import named
from ..table._numbers import PLAIN, evident_decimal, is_missing
from ..table._table import Column, Table, clean

MAX_COLUMNS = 200_000
_HEAD_CHARACTERS = 200_000
_LONGEST_REMARK = 20
_LONGEST_LINE = 50_000_000
_SEPARATORS = (";", "\t", ",", "|")
_USUAL_MARKS = ("", "NA", "N/A", "NaN", "nan", "null", "NULL", "#N/A", "#N/A N/A", ".", "-")
# A table has too few words to tell code pages apart, so only the Western one is a candidate.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def find_encoding(path: Path) -> str:
    """The encoding that chardet finds."""
    from chardet import detect

    data = path.read_bytes()
    found = detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False)
    if found["encoding"] is None:
        raise InputError(f"It is not text in a known encoding. Name one with {option('encoding')}.")
    return found["encoding"]


def read_text(path: Path, schema: Schema) -> Table:
    """Read a delimited text file."""
    encoding = schema.encoding or find_encoding(path)
    with path.open(encoding=encoding) as stream:
        lines = _head(stream)
    separator = "\t" if schema.separator == "tab" else schema.separator or _separator(lines)
    schema, reader = replace(schema, separator=separator), _reader(lines, separator)
    rows, ends = [], [0]
    for row in reader:
        rows.append([clean(cell) for cell in row])
        ends.append(reader.line_num)
    if (width := max(map(len, rows), default=0)) > MAX_COLUMNS:
        raise LimitError(f"It has {width:,} columns; the limit is {MAX_COLUMNS:,}. Split the file.")
    kinds = kinds_of(rows, schema.missing)
    if dates_across(rows, kinds, schema):
        with path.open(encoding=encoding) as stream:
            table = from_rows(list(_reader(stream, separator)), schema, "line")
    elif (start := data_start(rows, kinds, schema)) == len(rows):
        raise NoTable("It has a header but no data.")
    else:
        numbers = [rows[start + i][j] for i, j in np.argwhere(kinds[start:] == NUMBER)]
        decimal = schema.decimal or evident_decimal(numbers) or ("." if separator == "," else None)
        width = max(map(len, rows[start:]))
        source = _Source(path, encoding, separator, ends[start], width, width + _LONGEST_REMARK)
        schema = replace(schema, decimal=decimal)
        columns = source.read(*_numeric_types(rows[:start], rows[start:], schema))
        table = Table(rows[:start], columns, source.locate, schema, in_rows=True)
    if encoding == "cp1252" and not schema.encoding:
        table.notes.add("encoding", "Read the text as cp1252. Other code pages need --encoding.")
    return table


def _numeric_types(header: list[Any], rows: list[Any], schema: Schema) -> tuple[Any, Any]:
    """The columns that begin with plain numbers, and the settings under which pandas reads them."""
    keyed = schema.series_column or schema.channel_column or schema.label_column
    types, marks, longest = {}, {*_USUAL_MARKS, *schema.missing}, 0
    for j in range(max(map(len, rows)) if schema.decimal else 0):
        cells = [row[j] for row in rows if j < len(row)]
        plain = [cell for cell in cells if PLAIN[schema.decimal or "."].fullmatch(cell)]
        others = set(cells).difference(plain, schema.missing)
        size, digits = max(map(len, plain), default=0), all(map(str.isdigit, plain))
        # Names such as 007 and 2.50 stay as typed, so whatever may be a key is read as text.
        key = any(j < len(row) and named(row[j], "series", "channel") for row in header)
        repeats = 0 < len(set(plain)) <= len(plain) / 2 and (keyed or digits)
        padded = any(cell.isdigit() and cell != "0" and cell[0] == "0" for cell in plain)
        if key or padded or repeats or not all(map(is_missing, others)):
            continue
        if digits and 15 < size < 20 and not others:  # floats would round times in nanoseconds
            types[j] = "int64"
        elif plain or not others - {""}:
            types[j], marks, longest = "float64", marks | others, max(longest, size)
    settings = {"na_values": dict.fromkeys(types, sorted(marks)), "decimal": schema.decimal or "."}
    # Before pandas 3.1 the default parser is quicker, but exact only up to 15 digits.
    if longest > 15 and np.lib.NumpyVersion(pd.__version__) < "3.1.0":
        settings["float_precision"] = "round_trip"
    return types, settings


@dataclass
class _Source:
    """The data rows of a text file."""

    path: Path
    encoding: str
    separator: str
    skip: int
    width: int
    widest: int

    def read(self, types: dict[int, str], settings: dict[str, Any]) -> list[Column]:
        """The columns with these types, and the others as categories of text."""
        try:
            return self._parse(types, settings)
        except pd.errors.ParserError as error:
            if unclosed := re.search(r"EOF inside string starting at row (\d+)", str(error)):
                line = self.skip + int(unclosed[1]) + 1
                raise InputError(f"A quotation mark near line {line} is never closed.") from error
            if not (found := re.search(r"in line (\d+), saw (\d+)", str(error))):
                raise
            if int(found[2]) > self.widest:
                said = f"Line {self.skip + int(found[1])} has {found[2]} fields"
                raise InputError(f"{said}. Remove it, or quote its text.") from error
            # Make room for a longer row. Whether it is a remark or a fault is judged later.
            return replace(self, width=int(found[2])).read(types, settings)
        except (ValueError, OverflowError):
            if not types:
                raise
            # A later cell is no plain number. As text it can be parsed, or named in an error.
            return self.read({}, {})

    def _parse(self, types: dict[int, str], settings: dict[str, Any]) -> list[Column]:
        with self.path.open(encoding=self.encoding) as stream:
            for _ in range(self.skip):
                stream.readline()
            frame = pd.read_csv(
                stream,
                sep=r"\s+" if self.separator == " " else self.separator,
                names=range(self.width),
                # Not "category": from pandas 3.1 that reads 007 as the number 7.
                dtype=dict.fromkeys(range(self.width), "object") | types,
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=self.width > 1,
                **settings,
            )
        for j in set(frame).difference(types):
            # Not astype: pandas 3 would first copy every cell into an Arrow string.
            frame[j] = pd.Categorical.from_codes(*pd.factorize(frame[j].to_numpy(), sort=True))
        return [Column(i, cells) for i, (_, cells) in enumerate(frame.items())]

    def locate(self, row: int) -> str:
        with self.path.open(encoding=self.encoding) as stream:
            reader = _reader(islice(stream, self.skip, None), self.separator)
            filled = (r for r in reader if self.width == 1 or len(r) > 1 or "".join(r).strip())
            next(islice(filled, row, None), None)
            return f"line {self.skip + reader.line_num}"


def _head(stream: TextIO) -> list[str]:
    lines, size = list[str](), 0
    for line in islice(iter(lambda: stream.readline(_LONGEST_LINE), ""), HEAD_ROWS):
        lines.append(line)
        if (size := size + len(line)) >= _LONGEST_LINE:
            raise LimitError(f"Its first lines exceed {_LONGEST_LINE:,} characters. Split it.")
        if size > _HEAD_CHARACTERS and len(lines) >= 30:
            break
    return lines


def _reader(lines: Iterable[str], separator: str) -> Any:
    if separator == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(lines: list[str]) -> str:
    """The separator that splits most rows, and leaves the most text as numbers and dates."""
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):
        return declared[1]
    scores: dict[str, int] = {}
    sample = [line[:2000] for line in lines if line.strip()][-60:]
    for separator in (*_SEPARATORS, " "):
        rows = list(_reader(sample, separator))
        splits = 2 * sum(len(row) > 1 for row in rows) > len(rows)
        if splits and not (separator == " " and any(scores.values())):
            cells = (cell.strip() for row in rows for cell in row)
            scores[separator] = sum(len(cell) for cell in cells if kind(cell) >= NUMBER)
    return max(scores, key=scores.__getitem__, default=",")
