"""NumPy's ``.npy`` and ``.npz`` files, and Parquet. Nothing is ever unpickled."""

import zipfile
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..._errors import InputError, listing, require
from ..._types import Array
from ...data._collection import check_cells
from ...data._convert import as_panel
from ...data._notes import Note
from ...data._panel import Panel
from .._files import check_archive, check_size
from .._part import Part
from ..table._table import Table, from_frame

_EXTRAS = ("y", "labels", "names", "channels")


def read_array(path: Path) -> Part:
    """Read one array, or an archive of ``X`` with its labels, or of one array per series."""
    arrays = _load(path)
    extras = {key: arrays.pop(key) for key in _EXTRAS if key in arrays and _main(arrays)}
    main = _main(arrays)
    if main is None:
        return Part(
            _with_text_names(as_panel(arrays)).noting(
                Note("layout", "Read each array as one series.")
            )
        )
    array = arrays.pop(main)
    panel = _with_text_names(as_panel(np.atleast_2d(array)))
    if arrays:
        panel = panel.noting(Note("skipped", f"Skipped the arrays {listing(arrays)}."))
    if array.ndim < 3 and not extras:
        rows = np.concatenate(panel.values)
        table = replace(panel, names=[""], channels=panel.names, values=[rows], shared_time=False)
        return Part(table, loose=True)
    for key, values in extras.items():
        size = len(panel.channels if key == "channels" else panel)
        if values.shape not in ((size,), (size, 1)):
            raise InputError(f"Array {key!r} has shape {values.shape}; expected ({size},).")
    texts = {key: values.ravel().astype(str).tolist() for key, values in extras.items()}
    names = texts.get("names", panel.names)
    panel = replace(panel, names=names, channels=texts.get("channels", panel.channels))
    if labels := texts.get("y", texts.get("labels")):
        panel = replace(panel, labels=pd.Series(labels, index=names, dtype=object))
        panel = panel.noting(Note("labels", "Known labels are in the archive."))
    return Part(panel)


def _load(path: Path) -> dict[str, Array]:
    try:
        if not zipfile.is_zipfile(path):
            # Mapping first checks the declared shape against the size of the file.
            return {"X": np.array(np.load(path, allow_pickle=False, mmap_mode="r"))}
        check_archive(path)
        with np.load(path, allow_pickle=False) as archive:
            return dict(archive)
    except ValueError as error:
        if "pickle" in str(error) or "Python objects" in str(error):
            raise InputError(
                "It is not a plain array. Pickled objects are never loaded, since they can run "
                "code: save numbers, and text as a string array."
            ) from error
        raise


def _main(arrays: dict[str, Array]) -> str | None:
    """The array that holds all the series, if one does."""
    cubes = [key for key, array in arrays.items() if array.ndim == 3]
    if "X" in arrays:
        return "X"
    if len(cubes) > 1:
        raise InputError(f"Arrays {listing(cubes)} each hold a collection. Save one as 'X'.")
    return cubes[0] if cubes else next(iter(arrays)) if len(arrays) == 1 else None


def _with_text_names(panel: Panel) -> Panel:
    names, channels = (list[Hashable](map(str, each)) for each in (panel.names, panel.channels))
    return replace(panel, names=names, channels=channels)


def read_parquet(path: Path) -> Table:
    """Read a Parquet file, after checking the size that it declares."""
    parquet = require("pyarrow.parquet", "Reading Parquet", "pyarrow")
    about = parquet.read_metadata(path)
    check_cells((about.num_rows, about.num_columns), "Reading it")
    check_size(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
    table = parquet.read_table(path)
    return from_frame(table.to_pandas(strings_to_categorical=True, date_as_object=False))
