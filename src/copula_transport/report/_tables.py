"""Any frame as a table of a page. Cells are formatted here, and the script only moves them."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..data._times import show_time
from ._pictures import packed
from ._style import shortened

MOST_CELLS = 2_000_000
_COLUMN_CHARACTERS = 4_000_000
_MOST_CROSSED = 40
_P_VALUE = re.compile(r"^p_?value")
_TITLES = {
    "x": "Series x",
    "y": "Series y",
    "tdc": "TDC",
    "lag_tdc": "TDC at lag",
    "lag_ms": "Lag (ms)",
    "pvalue": "P-value",
    "p_value": "P-value",
    "pvalue_adjusted": "Adjusted p",
    "n_rows": "Rows",
    "label": "Known label",
    "group": "Subject",
}


def table(frame: pd.DataFrame, names: Sequence[str] = (), listed: int = 2_000) -> dict[str, Any]:
    """Every column of a frame. ``names`` are those that name series.

    The first ``listed`` rows are also written out, for print and for readers without scripts.
    """
    made = [_column(str(key), values) for key, values in frame.items()]
    rows = [[one["words"][codes[row]] for one, codes in made] for row in range(len(frame[:listed]))]
    columns = [
        {**one, "codes": packed(codes), "names": key in names}
        for key, (one, codes) in zip(frame, made, strict=True)
    ]
    return {"columns": columns, "rows": rows, "n": len(frame), "listed": listed}


def _column(key: str, values: pd.Series) -> tuple[dict[str, Any], np.ndarray]:
    """Each distinct text once, and each row's code; numbers and times sort by their codes."""
    kind = values.dtype.kind
    say: Callable[[Any], str] = show_time
    if kind == "f" and _P_VALUE.search(key):
        values, say = values.map("{:.1e}".format).astype(float), "{:.2g}".format
    elif kind == "f":
        values, say = values.round(3), "{:z.3f}".format
    elif kind == "b":
        say = {True: "yes", False: "no"}.__getitem__
    ordered = kind in "fiubmM"
    codes, distinct = pd.factorize(values, sort=ordered)
    words = [say(value) for value in distinct]
    if sum(map(len, words)) > _COLUMN_CHARACTERS:
        words = [shortened(word, max(_COLUMN_CHARACTERS // len(words), 12)) for word in words]
    plain = key.replace("_", " ")
    column = {
        "title": _TITLES.get(key, plain[:1].upper() + plain[1:]),
        "style": "cluster" if key in ("cluster", "regime") else "number" if ordered else "text",
        "words": [*words, ""],
    }
    return column, np.where(codes < 0, len(words), codes)


def crossed(counts: pd.DataFrame, title: str) -> dict[str, Any]:
    """Counts with a column for each cluster, and each one's share of its row."""
    shown = counts.iloc[:_MOST_CROSSED, :_MOST_CROSSED]
    shares = shown.div(counts.sum(axis=1).iloc[:_MOST_CROSSED], axis=0)
    return {
        "title": title,
        "clusters": shown.columns.tolist(),
        "rows": [
            (name, list(zip(row, part, strict=True)))
            for name, row, part in zip(shown.index, shown.values, shares.values, strict=True)
        ],
        "cut": shown.shape != counts.shape,
    }
