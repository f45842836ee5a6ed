"""Which of two series leads, by how many rows, and whether the search found more than chance."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .._chunks import chunks
from .._errors import InputError, check_count
from .._jit import plain
from .._types import Array, Floats
from ..copulas._targets import DEFAULT_TARGETS
from ..data._collection import MIN_ROWS
from ..data._convert import as_pair
from ..data._notes import Note
from ..data._ranks import MISSING
from ..inter._comparison import Comparison
from ..inter._matched import Matched
from ..inter._null_level import calibrate
from ..inter._ranked_pairs import RankedPairs, align, map_pairs
from ..inter._scorer import make_scorer
from ..prepare._factors import as_given
from ._aim import Aim
from ._patterns import NO_NULL
from ._shifts import scan
from ._tested_rows import tested_rows

DEFAULT_MAX_LAG = 10


@dataclass(frozen=True, eq=False, repr=False)
class LeadLagResult:
    """The result of `lead_lag`. At lag k, ``x[t]`` is paired with ``y[t + k]``.

    Attributes
    ----------
    lag : int
        The lag with the largest z-score. It is positive when x leads.
    value : float
        The TDC at that lag.
    target : str
        The target with the largest z-score at that lag.
    pvalue : float
        For independence at every lag, allowing for the search over lags and targets.
    statistic : float
        The largest z-score.
    by_lag : DataFrame
        By lag: ``tdc``, ``calibrated``, the nearest ``target``, ``z`` and ``n_rows``; for
        signals, also ``lag_ms``.
    null, transform, n_resamples, n_rows, notes
        As in `tdc_test`. The null is always ``"shift"``, and uses every shift.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> x = np.random.default_rng(0).normal(size=200)
    >>> ct.lead_lag(x, np.roll(x, 1), max_lag=2).by_lag["tdc"].idxmax()
    1
    """

    lag: int
    value: float
    target: str
    pvalue: float
    statistic: float
    by_lag: pd.DataFrame
    null: str
    transform: str
    n_resamples: int
    n_rows: int
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        order = ("neither leads", "x leads", "y leads")[np.sign(self.lag)]
        if self.lag and "lag_ms" in self.by_lag:
            order += f" by {abs(self.by_lag.loc[self.lag, 'lag_ms']):.4g} ms"
        return (
            f"Best of {len(self.by_lag)} lags: {self.lag} ({order}), TDC {self.value:.3f}, "
            f"target {self.target!r}\n  p = {self.pvalue:.3g} allowing for the search "
            f"({self.n_rows} rows, transform {self.transform!r})"
        ) + "".join(f"\n  {note}" for note in self.notes)


def lead_lag(
    x: Any,
    y: Any,
    *,
    max_lag: int | None = None,
    given: Any = None,
    targets: Any = DEFAULT_TARGETS,
    forget: Any = None,
    bins: int | None = None,
    transform: str | None = "auto",
) -> LeadLagResult:
    """TDC over a range of lags, with the best lag and a p-value that allows for the search.

    Parameters
    ----------
    x, y : array of shape (T,) or (d, T), or a pandas object with time in rows
        Lags count the complete rows that the two share.
    max_lag : int, optional
        Lags run from ``-max_lag`` to ``max_lag``, which is at most a quarter of the rows.
        By default 10, or less for a short series.
    given, targets, forget, bins
        As in `tdc`. The best lag depends on ``targets`` alone. A forget set leaves no p-value.
    transform : {"auto", "none", "diff", "log"}
        ``"auto"`` takes changes of series that wander, as `tdc_test` does.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 400))
    >>> result = ct.lead_lag(x, np.roll(x, 3) + noise)
    >>> result.lag, result.pvalue < 1e-6
    (3, True)
    """
    aim = Aim.at(targets)
    pair, series = tested_rows(as_pair(x, y), transform, as_given(given, x, y))
    n = pair.x.shape[2]
    most = min(n // 4, n - MIN_ROWS)
    reach = min(DEFAULT_MAX_LAG, most) if max_lag is None else check_count("max_lag", max_lag, 0)
    if reach > most:
        raise InputError(
            f"max_lag is {reach}, but {n} shared rows allow at most {most}. "
            "Lower it, or give longer series."
        )
    scanned = scan(aim, pair, reach)
    lags = pd.RangeIndex(-reach, reach + 1, name="lag")
    engine = Matched(make_scorer(targets, forget, bins))
    table = pd.concat(
        _at_lags(engine, pair, lags[some]) for some in chunks(np.arange(len(lags)), pair.x.size)
    ).assign(z=scanned.z[0], n_rows=n - np.abs(lags))
    if rate := series.panel.rate:
        table["lag_ms"] = 1000 * lags / rate
    best = int(scanned.best[0])
    return LeadLagResult(
        lag=best - reach,
        value=float(table["tdc"].iloc[best]),
        target=aim.names[scanned.target[0]],
        pvalue=float(scanned.pvalue[0]) if engine.scorer.from_independence else np.nan,
        statistic=float(scanned.statistic[0]),
        by_lag=table,
        null="shift",
        transform=series.recipe.transform,
        n_resamples=n - 1,
        n_rows=n,
        notes=(*series.panel.notes, *[NO_NULL] * (not engine.scorer.from_independence)),
    )


def _at_lags(engine: Matched, pair: RankedPairs, lags: pd.Index) -> pd.DataFrame:
    """The TDC of x with y so many rows later."""
    n, reach = pair.y.shape[2], np.abs(lags).max()
    y = np.pad(pair.y[0], ((0, 0), (reach, reach)), constant_values=MISSING)
    later = np.array([y[:, start : start + n] for start in reach + lags])
    batch = [RankedPairs(pair.x, later, np.zeros(len(lags), int), np.arange(len(lags)))]
    scores, levels = engine.measure_with_levels(batch)
    found = scores.over_channels()
    columns = {
        "tdc": found.value,
        "calibrated": calibrate(found.value, levels.mean(axis=1)),
        "target": engine.scorer.target_names(found),
    }
    return pd.DataFrame(columns, lags)


def lagged_values(comparison: Comparison, i: Array, j: Array, lags: Array) -> Floats:
    """The TDC of each series i with series j so many of their shared rows later."""

    def values(lag: int, batches: Iterable[RankedPairs]) -> Floats:
        early, late = np.s_[: -abs(lag)], np.s_[abs(lag) :]
        left, right = (early, late) if lag > 0 else (late, early)
        shifted = (
            RankedPairs(plain(x[..., left]), plain(y[..., right]), a, b) for x, y, a, b in batches
        )
        return comparison.engine.measure(shifted).over_channels().value

    found, series = np.empty(len(i)), comparison.sides[0]
    if comparison.series.links and len(i):
        paired, i, j = comparison.series.paired(i, j)
        series = align(paired)
    for lag in set(lags.tolist()):
        own = lags == lag
        found[own] = map_pairs(partial(values, lag), series, series, i[own], j[own])
    return found
