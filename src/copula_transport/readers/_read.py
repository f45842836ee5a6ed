"""Files to a `Panel`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..panel._convert import as_panel
from ..panel._panel import Panel


def read(paths: Any) -> Panel:
    """Read a long or wide CSV, a ``.ts`` file or an ``.npz`` archive."""
    path = Path(paths[0] if isinstance(paths, list | tuple) else paths)
    if path.suffix == ".npz":
        with np.load(path) as archive:
            return replace(as_panel(archive["X"]), labels=pd.Series(archive["y"]))
    if path.suffix == ".ts":
        rows = [line.split(":") for line in path.read_text().split("@data")[1].split()]
        cases = [np.array([part.split(",") for part in row[:-1]], float) for row in rows]
        return replace(as_panel(cases), labels=pd.Series([row[-1] for row in rows]))
    table = pd.read_csv(path)
    if table.columns[0].lower() == "date":
        table = table.set_index(table.columns[0])
    keys = list(table.select_dtypes(exclude="number"))
    if keys:
        order = table[keys].drop_duplicates().set_index(keys).index
        table = table.pivot(columns=keys, values=table.columns[-1])[order]
    return as_panel(table)
