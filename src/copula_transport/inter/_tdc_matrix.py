"""The target dependence coefficient of all pairs of a collection."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from .._errors import InputError, LimitError, check_choice, printable
from .._types import Array
from ..copulas._targets import DEFAULT_TARGETS
from ..data._convert import as_panel, as_panels
from ..data._names import name_index
from ..data._notes import Note
from ..prepare._factors import as_given
from ..prepare._prepare import prepare
from ..prepare._timeline import side_by_side
from ._comparison import Comparison
from ._engine import make_engine
from ._null_level import calibrate
from ._scorer import make_scorer

MAX_ENTRIES = 10_000**2
_BYTES_PER_ENTRY = 80


@dataclass(frozen=True, eq=False, repr=False)
class TDCMatrix:
    """The result of `tdc_matrix`. In each frame the row is x and the column is y.

    Attributes
    ----------
    value, target, n_rows : DataFrame
        As in `tdc`.
    distance : DataFrame
        ``sqrt((1 - s) / 2)`` for the signed value s. Among one collection it is symmetric, with
        a zero diagonal: for asymmetric targets, s is the mean of both directions.
    left_out : dict
        With ``unusable="nan"``, the reason for each ``(x, y)`` that has no value. Among one
        collection each pair is listed once, the earlier series first.
    notes : tuple of Note
        What was done to the data.

    Examples
    --------
    >>> import copula_transport as ct
    >>> matrix = ct.tdc_matrix(ct.simulate_cds(), transform="log")
    >>> matrix.calibrated.shape, matrix.target.iloc[0, 1]
    ((12, 12), 'comonotone')
    """

    value: pd.DataFrame
    target: pd.DataFrame
    distance: pd.DataFrame
    n_rows: pd.DataFrame
    left_out: dict[tuple[Hashable, Hashable], str]
    notes: tuple[Note, ...]
    _comparison: Comparison

    @cached_property
    def null_level(self) -> pd.DataFrame:
        """The mean value of each pair under independence; simulated on first use."""
        levels = self._comparison.null_levels()
        return pd.DataFrame(levels, self.value.index, self.value.columns, copy=False)

    @cached_property
    def calibrated(self) -> pd.DataFrame:
        """``(value - null_level) / (1 - null_level)``: 0 on average under independence."""
        values = calibrate(self.value.to_numpy(), self.null_level.to_numpy())
        return pd.DataFrame(values, self.value.index, self.value.columns, copy=False)

    def __repr__(self) -> str:
        names = ", ".join(target.name for target in self._comparison.engine.scorer.targets)
        skipped = [f"{len(self.left_out)} pairs have no value; see .left_out."]
        lines = [
            "TDC of {} x {} series; targets: {}".format(*self.value.shape, names),
            self.value.to_string(max_rows=10, max_cols=8, float_format="{:.3f}".format),
            *self.notes,
            *(skipped if self.left_out else []),
        ]
        return printable("\n".join(lines))


def tdc_matrix(
    X: Any,
    Y: Any = None,
    *,
    given: Any = None,
    targets: Any = DEFAULT_TARGETS,
    forget: Any = None,
    bins: int | None = None,
    transform: str | None = "auto",
    signed: bool = True,
    channels: str = "matched",
    reference: str = "product",
    ground: str = "cityblock",
    method: str = "exact",
    reg: float | None = None,
    unusable: str = "raise",
    n_jobs: int | None = -1,
) -> TDCMatrix:
    """The `tdc` of every pair of series, each pair on its own shared rows.

    Parameters
    ----------
    X : collection of series
        An array of shape ``(N, T)`` or ``(N, d, T)``, a DataFrame with time in rows, a list, a
        dict or a `Panel`.
    Y : collection of series, optional
        Compare each series of X with each of Y, in place of X with itself.
    given : "market", "others", names or data, optional
        What to hold fixed, as in `pair_table`.
    targets, forget, bins, transform, channels, reference, ground, method, reg
        As in `tdc`.
    signed : bool
        Whether opposite movers are far apart in ``distance``, or as close as co-movers.
    unusable : {"raise", "nan"}
        What to do with a pair that shares too few rows, or is constant on them.
    n_jobs : int
        Threads to use; -1 is all cores. The result does not depend on it.

    Returns
    -------
    TDCMatrix

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> x = np.arange(50.0)
    >>> ct.tdc_matrix({"x": x, "square": x**2, "minus": -x}).distance.loc["x"].tolist()
    [0.0, 0.0, 1.0]
    """
    scorer = make_scorer(targets, forget, bins, ground=ground, method=method, reg=reg)
    strict = check_choice("unusable", unusable, ("raise", "nan")) == "raise"
    first, second = (as_panel(X),) * 2 if Y is None else as_panels(X, Y)
    n, m = len(first), len(second)
    if n * m > MAX_ENTRIES:
        raise LimitError(
            f"The TDC of {n:,} x {m:,} series needs about {_BYTES_PER_ENTRY * n * m / 1e9:,.0f} "
            f"GB; the limit is {MAX_ENTRIES:,} entries. Choose fewer series, or compute blocks of "
            "rows with tdc_matrix(X, Y)."
        )
    both = first if Y is None else side_by_side(first, second)
    series = prepare(both, transform, given=as_given(given, X), direct=Y is None, strict=strict)
    names = series.panel.names
    if len(names) < len(both):  # Some are held fixed.
        n = len({*names} & {*first.names})
        if Y is not None and not 0 < n < len(names):
            raise InputError("given names every series of X or of Y. Leave one to be compared.")
    engine = make_engine(scorer, channels, reference, series)
    comparison = Comparison(engine, series, n_jobs, None if Y is None else n)
    found = comparison.scores()
    left_out = comparison.faults(found, strict)

    def frame(values: Array) -> pd.DataFrame:
        index, labels = name_index(names[:n]), name_index(names if Y is None else names[n:])
        return pd.DataFrame(values, index, labels, dtype=values.dtype, copy=False)

    return TDCMatrix(
        frame(found.value.copy()),
        frame(scorer.target_names(found)),
        frame(comparison.distances(found, signed)),
        frame(found.n_rows.astype(int)),
        left_out,
        series.panel.notes,
        comparison,
    )
