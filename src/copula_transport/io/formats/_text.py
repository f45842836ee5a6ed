"""CSV and its relatives: look at the first rows, then make one typed pass with pandas."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from ..._errors import InputError, LimitError
from ...data._notes import Note
from .._hints import named
from .._options import Options, option
from ..table._header import (
    DATE,
    HEAD_ROWS,
    NUMBER,
    NoTable,
    data_start,
    dates_across,
    kind,
    kinds_of,
)
from ..table._numbers import PLAIN, evident_decimal, is_missing
from ..table._table import Column, Table, clean, from_rows

MAX_COLUMNS = 200_000
_HEAD_CHARACTERS = 200_000
_ATTEMPTS = 5
_LONGEST_REMARK = 20
_LONGEST_LINE = 50_000_000
_SEPARATORS = (";", "\t", ",", "|")
_USUAL_MARKS = ("", "NA", "N/A", "NaN", "nan", "null", "NULL", "#N/A", "#N/A N/A", ".", "-")
# A table has too few words to tell code pages apart, so only the Western one is a candidate.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def find_encoding(path: Path, options: Options) -> str:
    """The encoding that was given, or the one that chardet finds."""
    from chardet import detect

    if options.encoding:
        return options.encoding
    data = path.read_bytes()
    found = detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False)
    if found["encoding"] is None:
        raise InputError(f"It is not text in a known encoding. Name one with {option('encoding')}.")
    return found["encoding"]


def read_text(path: Path, options: Options) -> Table:
    """Read a delimited text file."""
    encoding = find_encoding(path, options)
    with path.open(encoding=encoding) as stream:
        lines = _head(stream)
    separator = "\t" if options.separator == "tab" else options.separator or _separator(lines)
    notes = []
    if encoding == "cp1252" and not options.encoding:
        said = "Read the text as Western Windows (cp1252). Other code pages need --encoding."
        notes.append(Note("encoding", said))
    reader = _reader(lines, separator)
    rows, ends = [], [0]
    for row in reader:
        rows.append([clean(cell) for cell in row])
        ends.append(reader.line_num)  # type: ignore[attr-defined]
    if (width := max(map(len, rows), default=0)) > MAX_COLUMNS:
        raise LimitError(f"It has {width:,} columns; the limit is {MAX_COLUMNS:,}. Split the file.")
    kinds = kinds_of(rows, options.missing)
    if options.layout != "rows" and dates_across(rows, kinds) is not None:
        with path.open(encoding=encoding) as stream:
            table = from_rows(list(_reader(stream, separator)), options, "line")
        table.separator, table.notes = separator, notes + table.notes
        return table
    start = data_start(rows, kinds, options)
    if start == len(rows):
        raise NoTable("It has a header but no data.")
    numbers = [rows[start + i][j] for i, j in np.argwhere(kinds[start:] == NUMBER)]
    decimal = options.decimal or evident_decimal(numbers) or ("." if separator == "," else None)
    source = _Source(path, encoding, separator, ends[start], max(map(len, rows[start:])))
    frame = source.read(rows[:start], rows[start:], decimal, options)
    return Table(
        rows[:start],
        [Column(i, cells) for i, (_, cells) in enumerate(frame.items())],
        source.locate,
        dated=bool((kinds[start:] == DATE).sum(axis=0).max() > (len(rows) - start) / 2),
        decimal=decimal,
        separator=separator,
        notes=notes,
    )


class _Source:
    """The data rows of a text file."""

    def __init__(self, path: Path, encoding: str, separator: str, skip: int, width: int) -> None:
        self.path, self.encoding, self.separator = path, encoding, separator
        self.skip, self.width = skip, width

    def read(
        self, header: list[list[str]], rows: list[list[str]], decimal: str | None, options: Options
    ) -> pd.DataFrame:
        """Columns of plain numbers as floats, and the others as categories of text."""
        keyed = options.series_column or options.channel_column or options.label_column
        floats, marks, longest = [], {*_USUAL_MARKS, *options.missing}, 0
        for j in range(self.width if decimal else 0):
            cells = [row[j] for row in rows if j < len(row)]
            plain = [cell for cell in cells if PLAIN[decimal or "."].fullmatch(cell)]
            others = set(cells).difference(plain, options.missing)
            # Names such as 007 and 2.50 stay as typed, so whatever may be a key is read as text.
            key = any(j < len(row) and named(row[j], "series", "channel") for row in header)
            repeats = 0 < len(set(plain)) <= len(plain) / 2
            padded = any(cell.isdigit() and cell != str(int(cell[:15])) for cell in plain)
            if key or padded or (repeats and (keyed or all(map(str.isdigit, plain)))):
                continue
            if all(map(is_missing, others)) and (plain or not others - {""}):
                floats.append(j)
                marks |= others
                longest = max(longest, max(map(len, plain), default=0))
        settings = {
            "na_values": dict.fromkeys(floats, sorted(marks)),
            "decimal": decimal or ".",
        }
        # Before pandas 3.1 the default parser is quicker, but exact only up to 15 digits.
        if longest > 15 and np.lib.NumpyVersion(pd.__version__) < "3.1.0":
            settings["float_precision"] = "round_trip"
        for _ in range(_ATTEMPTS):
            try:
                return self._parse(floats, settings)
            except pd.errors.ParserError as error:
                self._widen(error)
            except UnicodeError:
                raise
            except ValueError:
                # A later cell is no plain number. As text it can be parsed, or named in an error.
                floats, settings = [], {}
        raise InputError(f"Its rows have differing numbers of fields. Check {option('separator')}.")

    def _parse(self, floats: list[int], settings: dict[str, Any]) -> pd.DataFrame:
        # Not "category": from pandas 3.1 that reads 007 as the number 7.
        types = dict.fromkeys(range(self.width), "object") | dict.fromkeys(floats, "float64")
        with self.path.open(encoding=self.encoding) as stream:
            for _ in range(self.skip):
                stream.readline()
            frame = pd.read_csv(
                stream,
                sep=r"\s+" if self.separator == " " else self.separator,
                header=None,
                names=range(self.width),
                dtype=types,
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=self.width > 1,
                **settings,
            )
        for j in set(types).difference(floats):
            # Not astype: pandas 3 would first copy every cell into an Arrow string.
            frame[j] = pd.Categorical.from_codes(*pd.factorize(frame[j].to_numpy(), sort=True))
        return frame

    def _widen(self, error: Exception) -> None:
        """Make room for a longer row. Whether it is a remark or a fault is judged later."""
        if unclosed := re.search(r"EOF inside string starting at row (\d+)", str(error)):
            line = self.skip + int(unclosed[1]) + 1
            raise InputError(f"A quotation mark near line {line} is never closed.") from error
        found = re.search(r"in line (\d+), saw (\d+)", str(error))
        if found is None:
            raise error
        if int(found[2]) > self.width + _LONGEST_REMARK:
            raise InputError(
                f"Line {self.skip + int(found[1])} has {found[2]} fields, where the first rows "
                f"have {self.width}. Remove it, or quote text that holds the separator."
            ) from error
        self.width = int(found[2])

    def locate(self, row: int) -> str:
        with self.path.open(encoding=self.encoding) as stream:
            reader = _reader(islice(stream, self.skip, None), self.separator)
            filled = (r for r in reader if self.width == 1 or len(r) > 1 or "".join(r).strip())
            next(islice(filled, row, None), None)
            return f"line {self.skip + reader.line_num}"  # type: ignore[attr-defined]


def _head(stream: TextIO) -> list[str]:
    lines: list[str] = []
    size = 0
    while len(lines) < HEAD_ROWS and (size < _HEAD_CHARACTERS or len(lines) < 30):
        line = stream.readline(_LONGEST_LINE)
        if not line:
            break
        size += len(line)
        if size >= _LONGEST_LINE:
            raise LimitError(f"Its first lines exceed {_LONGEST_LINE:,} characters. Split it.")
        lines.append(line)
    return lines


def _reader(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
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
        widths = Counter(len(row) > 1 for row in rows)
        if widths[True] > widths[False] and not (separator == " " and any(scores.values())):
            cells = (cell.strip() for row in rows for cell in row)
            scores[separator] = sum(len(cell) for cell in cells if kind(cell) >= NUMBER)
    return max(scores, key=scores.__getitem__, default=",")
