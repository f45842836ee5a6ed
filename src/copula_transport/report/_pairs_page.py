"""What the page of a table of pairs shows."""

from typing import Any

import numpy as np
import pandas as pd

from .._types import Array, Floats
from ..copulas._counting import paired_copulas
from ..copulas._empirical import check_bins
from ..data._collection import MIN_ROWS
from ..data._panel import Panel
from ..inter._shared_rows import pair_codes
from ..prepare._changes import plan_changes
from . import _pictures
from ._arrange import arrange, spread_sample
from ._charts import against_correlation
from ._html import column
from ._pictures import MOST_IN_MATRIX, Picture
from ._style import DIVERGING

MOST_PAIRS = 125_000
_STRONGEST, _MISSED = 10, 5
_WEAK_CORRELATION = 0.1
_MONOTONE = ("comonotone", "countermonotone")


def pairs_content(
    table: pd.DataFrame, panel: Panel, alpha: float, bins: int | None
) -> dict[str, Any]:
    """The variables of ``pairs.html``. The table is ordered from the strongest pair down."""
    dependent = (table["pvalue_adjusted"] <= alpha).to_numpy()
    listed = table.head(MOST_PAIRS)
    shaped = dependent & ~table["target"].isin(_MONOTONE)
    missed = table[shaped & (table["spearman"].abs() < _WEAK_CORRELATION)]
    levels, kind = plan_changes(panel, table.attrs["transform"])
    strongest = table.head(_STRONGEST).dropna(subset="calibrated")
    return {
        "alpha": alpha,
        "transform": kind,
        "n_series": len(panel),
        "n_channels": len(panel.channels),
        "n_pairs": len(table),
        "n_listed": len(listed),
        "n_tested": int(table["pvalue"].count()),
        "n_dependent": int(dependent.sum()),
        "n_missed": len(missed),
        "weak": _WEAK_CORRELATION,
        "median": table["calibrated"].median(),
        "targets": list(table["target"][dependent].value_counts().items()),
        "strongest": _with_copulas(strongest, levels, kind, check_bins(bins)),
        "missed": _with_copulas(missed.head(_MISSED), levels, kind, check_bins(bins)),
        "matrix": _matrix(table, panel),
        "scatter": against_correlation(listed, dependent[:MOST_PAIRS]),
        "table": {"columns": _columns(listed)},
    }


def _with_copulas(pairs: pd.DataFrame, levels: Panel, kind: str, bins: int) -> list[Picture]:
    rows = pairs.to_dict("records")
    codes = [
        pair_codes(levels, levels.position(r["x"]), levels.position(r["y"]), kind) for r in rows
    ]
    masses = [_mean_copula(x, y, bins) for x, y in codes]
    pictures = _pictures.copulas(masses) if masses else []
    return [{**row, "copula": picture} for row, picture in zip(rows, pictures, strict=True)]


def _mean_copula(x: Array, y: Array, bins: int) -> Floats:
    counted = paired_copulas(x, y, bins)
    return counted.masses[counted.n_rows >= MIN_ROWS].mean(axis=0)


def _matrix(table: pd.DataFrame, panel: Panel) -> Picture:
    shown = spread_sample(np.zeros(len(panel), int), MOST_IN_MATRIX)
    names = pd.Index([panel.names[i] for i in shown], tupleize_cols=False)
    x, y = names.get_indexer(table["x"]), names.get_indexer(table["y"])
    strength = table["calibrated"].clip(lower=0)
    signed = strength.where(table["target"] != "countermonotone", -strength).to_numpy()
    x, y, signed = (values[(x >= 0) & (y >= 0)] for values in (x, y, signed))
    values = np.eye(len(names))
    # Where both directions are listed, the second assignment gives each its own value.
    values[y, x] = signed
    values[x, y] = signed
    distances = np.sqrt((1 - np.nan_to_num(values + values.T).clip(-2, 2) / 2) / 2)
    reach = float(np.quantile(np.abs(np.nan_to_num(signed)), 0.995)) if len(signed) else 0.0
    scale = -max(reach, 0.2), max(reach, 0.2)
    picture = _pictures.matrix(values, list(names), arrange(distances), DIVERGING, scale)
    return {**picture, "runs": [], "clusters": None}


def _columns(table: pd.DataFrame) -> list[dict[str, Any]]:
    columns = [
        column("Series x", table["x"]),
        column("Series y", table["y"]),
        column("Calibrated", table["calibrated"], "fixed"),
        column("TDC", table["tdc"], "fixed"),
        column("Nearest target", table["target"]),
        column("P-value", table["pvalue"], "p"),
        column("Adjusted", table["pvalue_adjusted"], "p"),
        column("Spearman", table["spearman"], "fixed"),
        column("Rows", table["n_rows"], "count"),
    ]
    return columns + [column("Note", table["note"])] * bool((table["note"] != "").any())
