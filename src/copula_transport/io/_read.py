"""Files, folders and tables in memory to a `Panel`."""

import os
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from .._errors import InputError, listing
from ..data._checks import mended
from ..data._convert import checked
from ..data._foreign import is_table
from ..data._panel import Panel
from ..data._rates import with_rate
from ..data._schema import Names, Schema
from ..data._stored import is_too_much
from ..data._times import distinct_times
from ._bids import with_sidecars
from ._combine import combine, put_away
from ._files import FORMATS, File, blaming, opened
from ._labels import side_file, with_labels, with_subjects
from ._part import NoTable, Notes, Part
from .formats._arrays import read_array
from .formats._edf import read_edf
from .formats._mne import read_with_mne
from .formats._parquet import read_parquet
from .formats._text import read_text
from .formats._ts import read_ts
from .formats._workbook import day_zero, sheets
from .table._apply import to_part
from .table._header import from_rows
from .table._names import name_columns
from .table._stack import slice_dates, stacked
from .table._table import Table, from_frame
from .table._times import holds_dates, read_axis, time_columns

_READERS = {"array": read_array, "ts": read_ts, "mne": read_with_mne}


def read(
    paths: Any,
    *,
    schema: Schema | str | os.PathLike[str] | None = None,
    labels: Any = None,
    groups: Any = None,
    series: Names = None,
    channels: Names = None,
    start: Any = None,
    end: Any = None,
    exclude: Names = None,
    last: int | None = None,
    orient: bool = False,
    band: Any = None,
    envelope: bool = False,
    resample: str | None = None,
    aggregate: str = "auto",
    epochs: Any = None,
    events: Names = None,
    window: int | str | None = None,
    step: int | str | None = None,
    reject: float | str | None = None,
    **settings: Any,
) -> Panel:
    """Read series from files. ``panel.schema`` and ``panel.notes`` say what was inferred.

    Parameters
    ----------
    paths : path, list of paths, or a pandas or Polars DataFrame
        Delimited text, workbooks, Parquet, ``.npy``, ``.npz``, ``.ts``, EDF, BDF, BrainVision,
        FIF and EEGLAB; also compressed, in folders or in zip archives.
    schema : Schema or path, optional
        How an earlier file was read, or the file to which that was saved.
    labels, groups : path, mapping, "folders" or a regular expression, optional
        Each series' known label, and its subject. A pattern is sought in the series' names, and
        then in the paths. With a file, ``label_column`` or ``group_column`` names a column of that
        file. BIDS names give both, and a file of labels may list the groups.
    series, channels, start, end, exclude, last
        See `Panel.select`.
    orient, band, envelope, resample, aggregate, epochs, events, window, step, reject
        See the methods of `Panel`, which run in this order. ``epochs`` is a start and an end, as
        in ``"-0.2s,0.8s"``, or ``"spans"`` for each event's own length.
    **settings
        Any attribute of `Schema`, such as ``layout``, ``time_column``, ``date_order`` or
        ``missing``. These override ``schema``.

    Raises
    ------
    InputError
        If a file is damaged or has two plausible readings. The message names the remedy.

    Examples
    --------
    >>> import copula_transport as ct, pandas as pd
    >>> rows = {"date": ["2024-01", "2024-02"] * 2, "name": [*"xxyy"], "close": [1.5, 2, 4, 3]}
    >>> ct.read(pd.DataFrame(rows)).names
    ['x', 'y']
    """
    if step is not None and window is None:
        raise InputError("A step is the distance between windows. Give the window's length too.")
    sides = {"label_column": side_file(labels), "group_column": side_file(groups)}
    columns = {name: settings.pop(name, None) if path else None for name, path in sides.items()}
    if isinstance(groups, str) and groups.isidentifier() and groups != "folders":
        settings["group_column"], groups = groups, None
    base = Schema.load(schema) if isinstance(schema, str | os.PathLike) else schema or Schema()
    if not isinstance(base, Schema):
        raise InputError("schema must be a Schema, or the path of a saved one.")
    given = {name: value for name, value in settings.items() if value is not None}
    given["missing"] = dict.fromkeys([*base.missing, *Schema(**given).missing])
    base, notes = replace(base, **given), Notes()
    if is_table(paths):
        parts = [to_part(name_columns(from_frame(paths, base)))]
    else:
        with opened(_path_list(paths), notes) as files:
            aside = [path.resolve() for path in sides.values() if path]
            data = [file for file in files if not aside or file.path.resolve() not in aside]
            parts = _parts(data, base, channels, notes)
    cuts = (band, epochs, events, window, reject)
    as_signal = orient or envelope or any(each is not None for each in cuts)
    panel, sources = combine(parts, channels, as_signal)
    panel = with_subjects(
        _timed(panel.noting(*notes), base.rate), groups, sources, columns["group_column"]
    )
    panel = with_labels(panel, labels, sources, columns["label_column"])
    panel = panel if base.as_written else mended(panel)
    panel = checked(
        panel.select(
            series=series, channels=channels, start=start, end=end, exclude=exclude, last=last
        )
    )
    panel = panel.orient() if orient else panel
    panel = panel if band is None else panel.band(band)
    panel = panel.envelope() if envelope else panel
    panel = panel if resample is None else panel.resample(resample, aggregate=aggregate)
    if epochs is not None or events is not None:
        panel = panel.epochs(*_span(epochs), events=events)
    panel = panel if window is None else panel.windows(window, step=step)
    return panel if reject is None else panel.reject(reject)


def _timed(panel: Panel, rate: float | None) -> Panel:
    """At the rate that was given. Fractional times keep their column's name, a clue to the unit."""
    called = panel.schema.time_column if panel.schema else None
    if called and panel.times and panel.times[0].dtype.kind == "f":
        named = {id(time): time.rename(called[0]) for time in distinct_times(panel.times)}
        panel = replace(panel, times=[named[id(time)] for time in panel.times])
    return panel if rate is None else with_rate(panel, rate)


def _span(epochs: Any) -> list[Any]:
    if epochs is None or epochs == "spans":
        return []
    ends = list(epochs) if isinstance(epochs, tuple | list) else str(epochs).split(",")
    return ends if len(ends) == 2 else [0, epochs]


def _path_list(paths: Any) -> list[Any]:
    several = isinstance(paths, Iterable) and not isinstance(paths, str | os.PathLike)
    listed = list(paths) if several else [paths]
    if not listed or not all(isinstance(path, str | os.PathLike) and path for path in listed):
        raise InputError("read takes paths or one DataFrame. For other objects, use as_panel.")
    return listed


def _parts(files: list[File], schema: Schema, channels: Names, notes: Notes) -> list[Part]:
    """What the files hold. Among several files or sheets, one without series is skipped."""
    found: list[Part | Table] = []
    parts: list[Part] = []
    empty: list[NoTable] = []
    size, sliced = 0, all(file.partition for file in files)
    for file in files:
        odd = file.path.suffix and file.path.suffix.lower() not in FORMATS
        said = " (not a format that is read, so taken as delimited text)" if odd else ""
        with blaming(f"{file.shown}{said}", empty):
            held = _contents(file, schema, channels, notes)
            found += [replace(each, file=file.shown) for each in held]
            size += sum(map(_size, held))
        # Unless they are the slices of one table, files need not wait for each other in memory.
        if is_too_much(size) and file is not files[-1] and not sliced:
            tables = [each for each in found if isinstance(each, Table)]
            if not (sliced := not parts and len(tables) == len(found) and any(slice_dates(tables))):
                own, found, size = _as_parts(found, empty), [], 0
                for part, panel in zip(own, put_away([part.panel for part in own]), strict=True):
                    parts.append(replace(part, panel=panel))
    tables = [each for each in found if isinstance(each, Table)]
    if tables and len(tables) == len(found) and not parts:
        keys = {file.shown: file.partition for file in files}
        found = [*stacked(tables, [keys[table.file] for table in tables])]
    parts += _as_parts(found, empty)
    if not parts:
        raise InputError(str(empty[0]) if empty else "There is no file of series to read.")
    for error in empty:
        notes.add("skipped", f"Skipped {error}")
    stems, counts = {f.shown: f.path.stem for f in files}, Counter(part.file for part in parts)
    for part in parts:
        part.sheet = part.sheet if counts[part.file] > 1 else None
        part.name = part.sheet or stems.get(part.file) or part.file.absolute().name
    return parts


def _size(held: Part | Table) -> int:
    if isinstance(held, Table):
        return len(held) * len(held.columns)
    return len(held.panel.channels) * int(held.panel.lengths.sum())


def _as_parts(found: list[Part | Table], empty: list[NoTable]) -> list[Part]:
    parts = []
    for each in found:
        with blaming(f"{each.file}: Sheet {each.sheet!r}" if each.sheet else each.file, empty):
            parts.append(to_part(each) if isinstance(each, Table) else each)
    return parts


def _contents(file: File, schema: Schema, channels: Names, notes: Notes) -> list[Any]:
    """The one part or the tables that a file holds."""
    if not file.path.stat().st_size:
        raise NoTable("The file is empty.")
    if file.format in _READERS:
        return [with_sidecars(_READERS[file.format](file.path, schema), file.path)]
    if file.format == "edf":
        return [with_sidecars(read_edf(file.path, schema, channels), file.path)]
    if file.format == "parquet":
        return [read_parquet(file.path, schema, alone=not file.partition)]
    if file.format != "workbook":
        return [name_columns(read_text(file.path, schema))]
    tables, names, zero = [], [], day_zero(file.path)
    for name, rows in sheets(file.path, schema.sheet, notes):
        names.append(name)
        with blaming(f"Sheet {name!r}", []):
            tables.append(replace(name_columns(from_rows(rows, schema)), sheet=name, day_zero=zero))
    # Beside dated sheets, the others are notes or an index.
    dated = [table for table in tables if schema.sheet is None and _has_dates(table)]
    kept = [table.sheet for table in dated or tables]
    if not kept:
        raise NoTable(f"No sheet holds a table of numbers; there are {listing(names)}.")
    if others := listing([name for name in names if name not in kept], 99):
        notes.add("skipped", f"Skipped sheet {others}: no table of{' dated' * any(dated)} numbers.")
    return dated or tables


def _has_dates(table: Table) -> bool:
    with suppress(InputError):
        time = time_columns(table, [])
        if time and not holds_dates(time[0]):
            return read_axis(time, table).times.dtype.kind == "M"
    return any(map(holds_dates, table.columns))
