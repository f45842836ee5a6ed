"""Every pair of a collection in one table, with p-values adjusted for their number."""

from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, LimitError, check_choice
from .._types import Array, Floats
from ..copulas._targets import DEFAULT_TARGETS
from ..data._convert import as_panel
from ..data._panel import Panel
from ..inter._scorer import make_scorer
from ..inter._shared_rows import align, joining_seconds
from ..inter._tdc_matrix import tdc_matrix
from ..parallel._tiles import fill_matrix
from ..prepare._changes import Resolved, plan_changes
from ._pair_tests import pair_tests_tile
from ._statistics import Aim

MAX_SERIES = 5_000
_BYTES_PER_PAIR = 400
_SECONDS_PER_SHIFT = 1e-8


def pair_table(
    X: Any,
    *,
    targets: Any = DEFAULT_TARGETS,
    forget: Any = None,
    bins: int | None = None,
    transform: str | None = "auto",
    fdr: str = "bh",
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """The TDC of every pair of series, with a p-value that is valid for time series.

    The p-value is that of `tdc_test` under all circular shifts. Where it would be below one over
    the number of rows, it comes from a conservative normal tail instead. Nothing is random.

    Parameters
    ----------
    X : collection of series
        As in `tdc_matrix`.
    targets, forget, bins
        As in `tdc`. If they are not symmetric in x and y, each pair is listed both ways round.
        The p-value depends on ``targets`` alone.
    transform : {"auto", "none", "diff", "log"}
        ``"auto"`` takes changes if the collection looks like prices or spreads.
    fdr : {"bh", "by"}
        Benjamini-Hochberg, or Benjamini-Yekutieli, which holds under any dependence between the
        p-values.
    n_jobs : int
        Threads to use; -1 is all cores. The result does not depend on it.

    Returns
    -------
    DataFrame
        Columns ``x``, ``y``, ``tdc``, ``calibrated``, ``target``, ``pvalue``, ``pvalue_adjusted``,
        ``n_rows``, ``spearman`` and ``note``, by descending calibrated TDC. A pair that cannot be
        scored has NaN, and the reason in ``note``. ``attrs`` holds the ``transform`` that was
        taken, the ``null`` and the ``notes`` on the data.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 300))
    >>> table = ct.pair_table({"a": a, "b": b, "c": noise - 2 * a})
    >>> table.loc[table.pvalue_adjusted < 0.001, ["x", "y", "target"]].to_numpy().tolist()
    [['a', 'c', 'countermonotone']]
    """
    check_choice("fdr", fdr, ("bh", "by"))
    aim = Aim.at(targets)
    symmetric = make_scorer(targets, forget, bins).symmetric
    panel, kind = plan_changes(_check_size(as_panel(X)), transform)
    matrix = tdc_matrix(
        panel,
        targets=targets,
        forget=forget,
        bins=bins,
        transform=Resolved(kind),
        unusable="nan",
        n_jobs=n_jobs,
    )
    series = align(panel, kind)
    # A pair with dates of its own also needs scores and spectra of its own.
    seconds = _SECONDS_PER_SHIFT * max(series.codes[0].size, 100) + 2 * joining_seconds(series)
    tests = fill_matrix(
        pair_tests_tile,
        series,
        args=(aim, kind),
        seconds_per_pair=seconds * len(aim.names),
        mirror=symmetric,
        n_jobs=n_jobs,
        label="P-values",
    )
    others = ~np.eye(len(panel), dtype=bool)
    pairs = np.nonzero(np.triu(others) if symmetric else others)
    pvalue, spearman, n_tested, differenced = tests[pairs].T
    names = pd.Index(panel.names, tupleize_cols=False)
    n_rows = matrix.n_rows.to_numpy()[pairs]
    table = pd.DataFrame(
        {
            "x": names[pairs[0]],
            "y": names[pairs[1]],
            "tdc": matrix.value.to_numpy()[pairs],
            "calibrated": matrix.calibrated.to_numpy()[pairs],
            "target": matrix.target.to_numpy()[pairs],
            "pvalue": pvalue,
            "pvalue_adjusted": _adjusted(pvalue, fdr),
            "n_rows": n_rows,
            "spearman": spearman,
            "note": _test_notes(pvalue, n_rows, n_tested, differenced),
        }
    )
    for row in np.flatnonzero(table["tdc"].isna()):
        first, second = sorted((pairs[0][row], pairs[1][row]))
        table.at[row, "note"] = matrix.left_out[panel.names[first], panel.names[second]]
    table = table.sort_values("calibrated", ascending=False, kind="stable", ignore_index=True)
    table.attrs = {"transform": kind, "null": "shift", "notes": panel.notes}
    return table


def _check_size(panel: Panel) -> Panel:
    n = len(panel)
    if n < 2:
        raise InputError(f"A table of pairs needs at least 2 series; got {n}.")
    if n > MAX_SERIES:
        pairs = n * (n - 1) // 2
        raise LimitError(
            f"{n:,} series make {pairs:,} pairs, about {pairs * _BYTES_PER_PAIR / 1e9:,.0f} GB; "
            f"the limit is {MAX_SERIES:,} series. Choose fewer series."
        )
    return panel


def _adjusted(pvalues: Floats, method: str) -> Floats:
    from scipy.stats import false_discovery_control

    adjusted, tested = pvalues.copy(), ~np.isnan(pvalues)
    if tested.any():
        adjusted[tested] = false_discovery_control(pvalues[tested], method=method)
    return adjusted


def _test_notes(pvalues: Floats, n_rows: Array, n_tested: Floats, differenced: Floats) -> Array:
    notes = np.full(len(pvalues), "", object)
    for row in np.flatnonzero(n_tested < n_rows):
        notes[row] = f"The p-value and rho use the {n_tested[row]:.0f} rows with every channel. "
    notes[differenced == 1] += "Both wander, so the p-value is for their changes in rank."
    notes[np.isnan(pvalues)] = "Not tested: too few rows have every channel, or one is constant."
    return np.array([note.rstrip() for note in notes], object)
