"""NumPy's ``.npy`` and ``.npz`` files. Nothing is ever unpickled."""

import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..._errors import InputError, listing
from ..._types import Array
from ...data._checks import check_time_is_last
from ...data._collection import check_cells
from ...data._convert import as_panel
from ...data._groups import with_groups, with_labels
from ...data._panel import Panel
from ...data._rates import with_rate
from ...data._schema import Schema
from ...data._stored import is_too_much
from .._files import check_archive
from .._part import Notes, Part

_EXTRAS = ("y", "labels", "names", "channels", "group", "groups", "rate")


def read_array(path: Path, schema: Schema) -> Part:
    """Read one array, or an archive of ``X`` with its labels, or of one array per series."""
    arrays, notes = _load(path), Notes()
    extras = {key: arrays.pop(key) for key in _EXTRAS if key in arrays and _main(arrays)}
    array = arrays.pop(main) if (main := _main(arrays)) else None
    panel = as_panel(arrays if array is None else np.atleast_2d(array))
    if array is None:
        notes.add("layout", "Read each array as one series.")
    elif arrays:
        notes.add("skipped", f"Skipped the arrays {listing(arrays)}.")
    if array is not None and not schema.as_written and "channels" not in extras:
        check_time_is_last(array)
    rate, classes = extras.pop("rate", None), extras.get("y", extras.get("labels", ()))
    if (
        array is not None
        and array.ndim == 2
        and np.shape(classes) == array.shape[1:] != (len(array),)
    ):
        recording = Panel(
            [""], [*map(str, extras.get("channels", panel.names))], [np.vstack(panel.values)]
        )
        notes.add("labels", "Read one recording, with a label for each row.")
        return Part(
            _at(with_labels(recording, np.asarray(classes).astype(str)), rate).noting(*notes),
            schema,
        )
    texts = {"names": [*map(str, panel.names)], "channels": [*map(str, panel.channels)]}
    for key, values in extras.items():
        if values.shape not in ((size := len(texts.get(key, panel)),), (size, 1)):
            raise InputError(f"Array {key!r} has shape {values.shape}; expected ({size},).")
        texts[key] = values.ravel().astype(str).tolist()
    if array is not None and array.ndim < 3 and not extras:
        rows = [np.concatenate(panel.values)]
        return Part(
            _at(Panel([""], [*texts["names"]], rows, notes=tuple(notes)), rate), schema, loose=True
        )
    if labels := texts.get("y", texts.get("labels")):
        notes.add("labels", "Known labels are in the archive.")
        panel = replace(panel, labels=pd.Series(labels, texts["names"], object))
    panel = replace(panel, names=[*texts["names"]], channels=[*texts["channels"]])
    panel = with_groups(panel, texts.get("group", texts.get("groups")))
    return Part(_at(panel, rate).noting(*notes), schema)


def _at(panel: Panel, rate: Array | None) -> Panel:
    return panel if rate is None else with_rate(panel, rate)


def _load(path: Path) -> dict[str, Array]:
    try:
        if not zipfile.is_zipfile(path):
            # Mapping first checks the declared shape against the size of the file.
            mapped = np.load(path, allow_pickle=False, mmap_mode="r")
            if mapped.ndim == 3 and is_too_much(mapped.size):
                return {"X": mapped}
            check_cells(mapped.shape, "Reading it")
            return {"X": np.array(mapped)}
        check_archive(path)
        with np.load(path, allow_pickle=False) as archive:
            return dict(archive)
    except ValueError as error:
        if "pickle" not in str(error) and "Python objects" not in str(error):
            raise
    raise InputError("Pickles can run code, and are never loaded. Save plain numbers or strings.")


def _main(arrays: dict[str, Array]) -> str | None:
    """The array that holds all the series, if one does."""
    cubes = [key for key, array in arrays.items() if array.ndim == 3]
    if len(cubes) > 1 and "X" not in arrays:
        raise InputError(f"Arrays {listing(cubes)} each hold a collection. Save one as 'X'.")
    return "X" if "X" in arrays else next(iter(cubes or (arrays if len(arrays) == 1 else ())), None)
