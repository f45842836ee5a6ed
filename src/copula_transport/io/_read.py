"""Files, folders and tables in memory to a `Panel`."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from .._errors import InputError, listing
from ..data._convert import checked
from ..data._foreign import is_table
from ..data._notes import Note
from ..data._panel import Panel
from ._combine import combine
from ._files import File, blaming, opened
from ._labels import with_labels
from ._options import Names, Options
from ._part import Part
from .formats._arrays import read_array, read_parquet
from .formats._edf import read_edf
from .formats._text import read_text
from .formats._ts import read_ts
from .formats._workbook import sheets
from .table._header import NoTable
from .table._layout import to_part
from .table._table import Table, from_frame, from_rows


def read(
    paths: Any,
    *,
    layout: str = "auto",
    time_column: str | None = None,
    series_column: Names = None,
    channel_column: Names = None,
    value_column: Names = None,
    label_column: str | None = None,
    labels: Any = None,
    split: str | None = None,
    sheet: Names = None,
    header_row: int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    date_format: str | None = None,
    missing: Any = (),
    duplicates: str = "error",
    rate: float | None = None,
    series: Names = None,
    channels: Names = None,
    start: Any = None,
    end: Any = None,
    resample: str | None = None,
    aggregate: str = "last",
    window: int | str | None = None,
    step: int | str | None = None,
) -> Panel:
    """Read series from files, inferring their layout. ``panel.notes`` says what was inferred.

    Parameters
    ----------
    paths : path, list of paths, or a pandas or Polars DataFrame
        CSV and other delimited text, workbooks, Parquet, ``.npy``, ``.npz``, ``.ts``, EDF and
        BDF; also compressed, in folders or in zip archives.
    layout : {"auto", "long", "wide", "one-series", "rows"}
        ``"wide"`` makes each column a series, and ``"one-series"`` makes each table one series
        with a channel per column. ``"auto"`` reads a long table if it has key columns, and
        otherwise one table as wide and several as one series each. ``"rows"`` makes each row
        of an undated table a series.
    time_column, series_column, channel_column, value_column : str or list of str, optional
        The roles of columns. ``time_column="none"`` takes the rows in the order of the file.
    label_column : str, optional
        The column of known labels: in the file ``labels`` if there is one, else in the data.
    labels : path, mapping or "folders", optional
        Known labels by series name, or from the folder that holds each file.
    split : str, optional
        What joins series and channel in column names, as ``"_"`` does in ``IBM_5Y``.
    sheet : str or list of str, optional
        The sheets to read. By default, every visible sheet that holds a table.
    header_row : int, optional
        The row of column names, counted from 1; 0 if there is none.
    separator, encoding, decimal : str, optional
        The field separator (one character or ``"tab"``), text encoding and decimal mark.
    date_order : {"dmy", "mdy", "ymd"}, optional
    date_format : str, optional
        A `strptime` format, for dates that are not recognised.
    missing : str, number or list, optional
        More marks for a missing value, such as ``-999``.
    duplicates : {"error", "first", "last"}
        Which of several rows with the same time, series and channel to keep.
    rate : float, optional
        For EDF and BDF with several sampling rates, the one to read, in Hz.
    series, channels, start, end
        See `Panel.select`.
    resample, aggregate
        See `Panel.resample`.
    window, step
        See `Panel.windows`.

    Raises
    ------
    InputError
        If a file is damaged or has two plausible readings. The message names the remedy.
    """
    side_file = isinstance(labels, str | Path) and labels != "folders"
    marks = [missing] if isinstance(missing, str | int | float) else missing or ()
    options = Options(
        layout=layout,
        time_column=time_column,
        series_column=series_column,
        channel_column=channel_column,
        value_column=value_column,
        label_column=None if side_file else label_column,
        split=split,
        sheet=sheet,
        header_row=header_row,
        separator=separator,
        encoding=encoding,
        decimal=decimal,
        date_order=date_order,
        date_format=date_format,
        missing=tuple(str(mark).strip() for mark in marks),
        duplicates=duplicates,
        rate=rate,
        channels=channels,
    )
    if step is not None and window is None:
        raise InputError("A step is the distance between windows. Give the window's length too.")
    notes: list[Note] = []
    if is_table(paths):
        parts = [to_part(from_frame(paths), replace(options, header_row=None))]
    else:
        with opened(_path_list(paths), notes) as files:
            label_file = Path(labels).resolve() if side_file else None
            parts = _parts([f for f in files if f.path.resolve() != label_file], options, notes)
    panel, sources = combine(parts, options)
    panel = with_labels(panel.noting(*notes), labels, sources, label_column)
    panel = checked(panel.select(series=series, channels=channels, start=start, end=end))
    if resample is not None:
        panel = panel.resample(resample, aggregate=aggregate)
    return panel if window is None else panel.windows(window, step=step)


def _path_list(paths: Any) -> list[Any]:
    several = isinstance(paths, Iterable) and not isinstance(paths, str | os.PathLike)
    listed = list(paths) if several else [paths]
    if not listed or not all(isinstance(path, str | os.PathLike) and path for path in listed):
        raise InputError(
            "read takes a path, a list of paths or one DataFrame. For arrays and other series "
            "in memory, use as_panel."
        )
    return listed


def _parts(files: list[File], options: Options, notes: list[Note]) -> list[Part]:
    """What each file holds. Among several files, one that holds no series is skipped."""
    parts: list[Part] = []
    empty: list[NoTable] = []
    for file in files:
        try:
            with blaming(file.shown):
                found = list(_file_parts(file, options, notes))
        except NoTable as error:
            empty.append(error)
            continue
        for part in found:
            part.file = file.shown
            part.name = part.sheet if part.sheet and len(found) > 1 else file.stem
            part.sheet = part.sheet if len(found) > 1 else None
        parts += found
    if not parts:
        raise InputError(str(empty[0]) if empty else "There is no file of series to read.")
    notes += [Note("skipped", f"Skipped {error}") for error in empty]
    return parts


def _file_parts(file: File, options: Options, notes: list[Note]) -> Iterator[Part]:
    if not file.path.stat().st_size:
        raise NoTable("The file is empty.")
    if file.format == "workbook":
        yield from _sheet_parts(file, options, notes)
    elif file.format == "array":
        yield read_array(file.path)
    elif file.format == "ts":
        yield Part(read_ts(file.path, options))
    elif file.format == "edf":
        yield Part(read_edf(file.path, options))
    elif file.format == "parquet":
        yield to_part(read_parquet(file.path), replace(options, header_row=None))
    else:
        yield to_part(read_text(file.path, options), options)


def _sheet_parts(file: File, options: Options, notes: list[Note]) -> Iterator[Part]:
    """The sheets that hold series. Beside dated sheets, the others are notes or an index."""
    tables: dict[str, Table] = {}
    skipped = []
    for name, rows in sheets(file.path, options, notes):
        try:
            with blaming(f"Sheet {name!r}"):
                tables[name] = from_rows(rows, options)
        except NoTable:
            skipped.append(name)
    dated = options.sheet is None and any(table.dated for table in tables.values())
    parts = []
    for name, table in tables.items():
        try:
            with blaming(f"Sheet {name!r}"):
                part = to_part(table, options)
        except InputError as error:
            if not isinstance(error, NoTable) and (table.dated or not dated):
                raise
            skipped.append(name)
            continue
        if dated and not table.dated and part.panel.time(0).dtype.kind != "M":
            skipped.append(name)
        else:
            parts.append(replace(part, sheet=name))
    if not parts:
        raise NoTable(f"No sheet holds a table of numbers; there are {listing(skipped)}.")
    if skipped:
        notes.append(
            Note(
                "skipped",
                f"Skipped sheet {listing(skipped, 99)}: no table of{' dated' * dated} numbers.",
            )
        )
    yield from parts
