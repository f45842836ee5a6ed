"""The target dependence coefficient of all pairs of a collection."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, LimitError, check_choice
from .._types import Array, Floats
from ..copulas._targets import DEFAULT_TARGETS
from ..data._convert import as_panel, as_panels, with_channels
from ..data._panel import Panel
from ..parallel._tiles import fill_matrix
from ..prepare._changes import plan_changes
from ..prepare._usable import check_usable
from ._matched import Matched
from ._null_level import calibrate
from ._scorer import make_scorer
from ._shared_rows import Aligned, align, joining_seconds, pair_fault
from ._tdc_engine import Engine, Summary, make_engine, null_tile, score_tile

MAX_ENTRIES = 10_000**2
_BYTES_PER_ENTRY = 80


@dataclass(frozen=True)
class _Job:
    """The prepared series. ``columns`` is None when they are compared with each other."""

    engine: Engine
    kind: str
    rows: Aligned
    columns: Aligned | None
    n_jobs: int | None

    def fill(self, tile: Callable[..., Floats], label: str, effort: float = 1.0) -> Floats:
        _, n_channels, n_dates = self.rows.codes.shape
        joining = joining_seconds(self.rows, self.columns or self.rows)
        return fill_matrix(
            tile,
            self.rows,
            self.columns,
            args=(self.engine, self.kind),
            seconds_per_pair=effort * self.engine.seconds(n_channels, n_dates) + joining,
            mirror=self.engine.scorer.symmetric,
            n_jobs=self.n_jobs,
            label=label,
        )

    def scores(self) -> Summary:
        return Summary(*np.moveaxis(self.fill(score_tile, "TDC"), -1, 0))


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
    notes : tuple of str
        What was done to the data.
    """

    value: pd.DataFrame
    target: pd.DataFrame
    distance: pd.DataFrame
    n_rows: pd.DataFrame
    left_out: dict[tuple[Hashable, Hashable], str]
    notes: tuple[str, ...]
    _job: _Job

    @cached_property
    def null_level(self) -> pd.DataFrame:
        """The mean value of each pair under independence; simulated on first use."""
        # Small tiles, since under heavy ties many pairs need a simulation of their own.
        levels = self._job.fill(null_tile, "Null levels", effort=32)
        return pd.DataFrame(levels, self.value.index, self.value.columns, copy=False)

    @cached_property
    def calibrated(self) -> pd.DataFrame:
        """``(value - null_level) / (1 - null_level)``: 0 on average under independence."""
        values = calibrate(self.value.to_numpy(), self.null_level.to_numpy())
        return pd.DataFrame(values, self.value.index, self.value.columns, copy=False)

    def __repr__(self) -> str:
        names = ", ".join(target.name for target in self._job.engine.scorer.targets)
        skipped = [f"{len(self.left_out)} pairs have no value; see .left_out."]
        lines = [
            "TDC of {} x {} series; targets: {}".format(*self.value.shape, names),
            self.value.to_string(max_rows=10, max_cols=8, float_format="{:.3f}".format),
            *self.notes,
            *(skipped if self.left_out else []),
        ]
        return "\n".join(lines)


def tdc_matrix(
    X: Any,
    Y: Any = None,
    *,
    targets: Any = DEFAULT_TARGETS,
    forget: Any = None,
    bins: int | None = None,
    transform: str | None = "none",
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
    targets, forget, bins, transform, channels, reference, ground, method, reg
        As in `tdc`. ``transform="auto"`` decides once for all series.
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
    panel = first if Y is None else _side_by_side(first, second)
    panel, kind = plan_changes(check_usable(panel) if strict else panel, transform)
    engine = make_engine(scorer, channels, reference, len(panel.channels))
    series = align(panel, kind)
    rows, columns = (Aligned(*(part[cut] for part in series)) for cut in (np.s_[:n], np.s_[-m:]))
    job = _Job(engine, kind, rows, None if Y is None else columns, n_jobs)
    found = job.scores()
    left_out = _faults(panel, found, job, strict)

    def frame(values: Array) -> pd.DataFrame:
        index, labels = (pd.Index(side.names, tupleize_cols=False) for side in (first, second))
        return pd.DataFrame(values, index, labels, dtype=values.dtype, copy=False)

    return TDCMatrix(
        frame(found.value.copy()),
        frame(found.targets(scorer)),
        frame(_distances(found, job, signed)),
        frame(found.n_rows.astype(int)),
        left_out,
        panel.notes,
        job,
    )


def _side_by_side(first: Panel, second: Panel) -> Panel:
    """Both collections as one panel, whose names may repeat."""
    return Panel(
        first.names + second.names,
        first.channels,
        first.values + with_channels(second, first.channels).values,
        first.times + second.times if first.times and second.times else None,
        shared_time=first.shared_time,
        notes=tuple(dict.fromkeys(first.notes + second.notes)),
    )


def _faults(
    panel: Panel, found: Summary, job: _Job, strict: bool
) -> dict[tuple[Hashable, Hashable], str]:
    missing = np.isnan(found.value)
    offset = len(panel) - missing.shape[1]
    places = np.argwhere(np.triu(missing) if job.columns is None else missing)
    reasons = {}
    for i, j in places:
        channel = int(found.faulty_part[i, j]) if isinstance(job.engine, Matched) else None
        reason = pair_fault(panel, i, offset + j, channel, int(found.n_rows[i, j]))
        if strict:
            others = f" In all, {len(places):,} pairs have such a fault." * (len(places) > 1)
            remedy = "that series" if i == offset + j else "one of the two series"
            raise InputError(f"{reason} Leave out {remedy}.{others}")
        reasons[panel.names[i], panel.names[offset + j]] = reason
    return reasons


def _distances(found: Summary, job: _Job, signed: bool) -> Floats:
    field = "signed" if signed else "value"
    similarity = getattr(found, field)
    if not job.engine.scorer.symmetric:
        back = found
        if job.columns is not None:
            back = replace(job, rows=job.columns, columns=job.rows).scores()
        similarity = (similarity + getattr(back, field).T) / 2
    distances = np.sqrt((1 - similarity) / 2)
    if job.columns is None:
        np.fill_diagonal(distances, 0.0)
    return distances
