"""Excel and OpenDocument workbooks, through python-calamine."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..._errors import LimitError, require
from ...data._names import pick
from ...data._notes import Note
from .._files import check_archive
from .._options import Options

MAX_SHEET_CELLS = 100_000_000


def sheets(
    path: Path, options: Options, notes: list[Note]
) -> Iterator[tuple[str, list[list[Any]]]]:
    """The name and the rows of each chosen sheet; by default, of each visible one."""
    calamine = require("python_calamine", "Reading a workbook", "python-calamine")
    if zipfile.is_zipfile(path):
        check_archive(path)
        _check_ranges(path)
    with path.open("rb") as stream:
        book = calamine.CalamineWorkbook.from_filelike(stream)
    found = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    if options.sheet is not None:
        found = [found[i] for i in pick(options.sheet, [each.name for each in found], "sheet")]
    for each in found:
        if options.sheet is None and each.visible != calamine.SheetVisibleEnum.Visible:
            notes.append(Note("skipped", f"Skipped the hidden sheet {each.name!r}."))
            continue
        # Newer versions warn about a default for merged cells, which are not used here.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            sheet = book.get_sheet_by_name(each.name)
        yield each.name, sheet.to_python(skip_empty_area=False) if sheet.height else []


def _check_ranges(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell can exhaust the memory."""
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if not name.startswith("xl/worksheets/"):
                continue
            with archive.open(name) as part:
                found = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d+)"', part.read(4096))
            if found:
                width = sum((letter - 64) * 26**i for i, letter in enumerate(found[1][::-1]))
                if (cells := width * int(found[2])) > MAX_SHEET_CELLS:
                    raise LimitError(
                        f"A sheet reaches cell {(found[1] + found[2]).decode()}, which makes "
                        f"{cells:,} cells; the limit is {MAX_SHEET_CELLS:,}. Delete the unused "
                        "rows and columns, or save the sheet as CSV."
                    )
