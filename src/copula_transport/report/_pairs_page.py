"""What the page of a table of pairs shows."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..cluster._layout import arrange, spread_sample
from ..inference._pair_review import WEAK_CORRELATION, PairReview
from . import _pictures
from ._charts import against_correlation
from ._html import column, write_page
from ._pictures import MOST_IN_MATRIX, Picture
from ._style import DIVERGING

MOST_PAIRS = 125_000
_STRONGEST, _MISSED = 10, 5


def write_pairs_page(path: Path, review: PairReview, settings: Mapping[str, Any]) -> None:
    """Write ``report.html``; ``settings`` are the command's options by name."""
    panel, dependent, missed = review.series.panel, review.dependent, review.missed
    listed = review.table.head(MOST_PAIRS)
    content = {
        **review.to_dict(top=0),
        "n_series": len(panel),
        "n_channels": len(panel.channels),
        "n_listed": len(listed),
        "n_missed": len(missed),
        "weak": WEAK_CORRELATION,
        "strongest": _with_copulas(review, review.strongest(_STRONGEST)),
        "missed": _with_copulas(review, missed.head(_MISSED)),
        "matrix": _matrix(review),
        "scatter": against_correlation(listed, dependent[:MOST_PAIRS]),
        "table": {"columns": _columns(listed)},
    }
    write_page(path, "pairs", panel, panel.notes, settings, content)


def _with_copulas(review: PairReview, pairs: pd.DataFrame) -> list[Picture]:
    pictures = _pictures.copulas(review.copulas(pairs)) if len(pairs) else []
    rows = pairs.to_dict("records")
    return [{**row, "copula": picture} for row, picture in zip(rows, pictures, strict=True)]


def _matrix(review: PairReview) -> Picture:
    shown = spread_sample(np.zeros(len(review.series), int), MOST_IN_MATRIX)
    values, distances = review.signed(shown)
    apart = np.abs(np.nan_to_num(values[np.triu_indices(len(values), 1)]))
    reach, names = max(float(np.quantile(apart, 0.995)), 0.2), review.series.panel.names
    picture = _pictures.matrix(
        values, [names[i] for i in shown], arrange(distances), DIVERGING, (-reach, reach)
    )
    return {**picture, "runs": [], "clusters": None}


def _columns(table: pd.DataFrame) -> list[dict[str, Any]]:
    columns = [
        column("Series x", table["x"]),
        column("Series y", table["y"]),
        column("Calibrated", table["calibrated"], "fixed"),
        column("TDC", table["tdc"], "fixed"),
        column("Pattern", table["pattern"]),
        column("P-value", table["pvalue"], "p"),
        column("Adjusted", table["pvalue_adjusted"], "p"),
        column("Spearman", table["spearman"], "fixed"),
        column("Rows", table["n_rows"], "count"),
    ]
    return columns + [column("Note", table["note"])] * bool((table["note"] != "").any())
