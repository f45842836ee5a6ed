"""Excel and OpenDocument workbooks, through python-calamine."""

import re
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

from ..._errors import LimitError, require
from ...data._names import pick
from ...data._schema import Names
from .._files import check_archive
from .._part import Notes

MAX_SHEET_CELLS = 100_000_000
_FILLED_CELL = re.compile(rb'c [^>]*?r="([A-Z]{1,3})(\d+)"[^>/]*><(?!/)')


def sheets(path: Path, wanted: Names, notes: Notes) -> Iterator[tuple[str, list[list[Any]]]]:
    """The name and the rows of each chosen sheet; by default, of each visible one."""
    calamine = require("python_calamine", "Reading a workbook", "python-calamine")
    for xml in _members(path, "xl/worksheets/"):
        _check_range(xml)
    with path.open("rb") as stream:
        book = calamine.CalamineWorkbook.from_filelike(stream)
    found = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    merges = not any(_members(path, "mimetype"))  # calamine has none for OpenDocument
    for each in [found[i] for i in pick(wanted or "*", [s.name for s in found], "sheet")]:
        if not wanted and each.visible != calamine.SheetVisibleEnum.Visible:
            notes.add("skipped", f"Skipped the hidden sheet {each.name!r}.")
            continue
        sheet = book.get_sheet_by_name(each.name, load_merged_cells=merges)
        cells = sheet.to_python(skip_empty_area=False) if sheet.height else []
        rows = [[_clock(c) if isinstance(c, timedelta) else c for c in row] for row in cells]
        # A cell that is merged down a column holds for each of its rows.
        for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else []:
            for row in rows[top + 1 : bottom + 1] if left == right else []:
                row[left : left + 1] = rows[top][left : left + 1]
        yield each.name, rows


def day_zero(path: Path) -> str:
    """The day from which the workbook's serial numbers count."""
    old = any(re.search(rb'date1904="(1|true)"', xml) for xml in _members(path, "xl/workbook."))
    return "1904-01-01" if old else "1899-12-30"


def _clock(duration: timedelta) -> str:
    minutes, seconds = divmod(round(duration.total_seconds(), 3), 60)
    return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"


def _members(path: Path, prefix: str) -> Iterator[bytes]:
    if zipfile.is_zipfile(path):
        check_archive(path)
        with zipfile.ZipFile(path) as archive:
            yield from (archive.read(n) for n in archive.namelist() if n.startswith(prefix))


def _check_range(xml: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one far-off value can exhaust the memory."""
    cells = re.findall(rb'dimension ref="\w+:([A-Z]{1,3})(\d+)"', xml[:4096])
    for _ in ("as declared, with formatted blanks", "as filled"):
        letters = max((each for each, _ in cells), key=lambda each: (len(each), each), default=b"")
        rows = max((int(row) for _, row in cells), default=0)
        size = rows * sum((letter - 64) * 26**i for i, letter in enumerate(letters[::-1]))
        if size <= MAX_SHEET_CELLS:
            return
        cells = _FILLED_CELL.findall(xml)
    raise LimitError(
        f"A sheet's values reach cell {letters.decode()}{rows}, which makes {size:,} cells; the "
        f"limit is {MAX_SHEET_CELLS:,}. Delete the stray ones, or save the sheet as CSV."
    )
