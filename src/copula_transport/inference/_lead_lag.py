"""Which of two series leads, by how many rows, and whether the search found more than chance."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, check_count
from ..copulas._ranks import MISSING
from ..copulas._targets import DEFAULT_TARGETS
from ..data._collection import MIN_ROWS
from ..inter._matched import Matched
from ..inter._null_level import calibrate
from ..inter._scorer import make_scorer
from ..inter._shared_rows import Joined, chunks, one_pair
from ..inter._tdc_engine import summarise
from ._shift_scan import scan
from ._statistics import Aim
from ._test_rows import Rows, matched_rows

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
        By lag: ``tdc``, ``calibrated``, the nearest ``target``, ``z`` and ``n_rows``.
    null, transform, n_resamples, n_rows
        As in `tdc_test`. The null is always ``"shift"``, and uses every shift.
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

    def __repr__(self) -> str:
        order = ("neither leads", "x leads", "y leads")[np.sign(self.lag)]
        return (
            f"Best of {len(self.by_lag)} lags: {self.lag} ({order}), TDC {self.value:.3f}, "
            f"target {self.target!r}\n  p = {self.pvalue:.3g} allowing for the search "
            f"({self.n_rows} rows, transform {self.transform!r})"
        )


def lead_lag(
    x: Any,
    y: Any,
    *,
    max_lag: int | None = None,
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
    targets, forget, bins
        As in `tdc`. The best lag and the p-value depend on ``targets`` alone.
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
    rows = matched_rows(x, y, transform)
    n = rows.x.shape[1]
    most = min(n // 4, n - MIN_ROWS)
    reach = min(DEFAULT_MAX_LAG, most) if max_lag is None else check_count("max_lag", max_lag, 0)
    if reach > most:
        raise InputError(
            f"max_lag is {reach}, but {n} shared rows allow at most {most}. "
            "Lower it, or give longer series."
        )
    scanned = scan(aim, one_pair(rows.x, rows.y), reach)
    lags = pd.RangeIndex(-reach, reach + 1, name="lag")
    engine = Matched(make_scorer(targets, forget, bins))
    table = pd.concat(
        _at_lags(engine, rows, lags[some]) for some in chunks(np.arange(len(lags)), rows.x.size)
    ).assign(z=scanned.z[0], n_rows=n - np.abs(lags))
    best = int(scanned.best[0])
    return LeadLagResult(
        lag=best - reach,
        value=float(table["tdc"].iloc[best]),
        target=aim.names[scanned.target[0]],
        pvalue=float(scanned.pvalue[0]),
        statistic=float(scanned.z[0, best]),
        by_lag=table,
        null="shift",
        transform=rows.transform,
        n_resamples=n - 1,
        n_rows=n,
    )


def _at_lags(engine: Matched, rows: Rows, lags: pd.Index) -> pd.DataFrame:
    """The TDC of x with y so many rows later."""
    n, reach = rows.y.shape[1], np.abs(lags).max()
    y = np.pad(rows.y, ((0, 0), (reach, reach)), constant_values=MISSING)
    later = np.array([y[:, start : start + n] for start in reach + lags])
    batch = [Joined(rows.x[None], later, np.zeros(len(lags), int), np.arange(len(lags)))]
    found = summarise(engine.measure(batch), engine.scorer)
    columns = {
        "tdc": found.value,
        "calibrated": calibrate(found.value, engine.null_levels(batch).mean(axis=1)),
        "target": found.targets(engine.scorer),
    }
    return pd.DataFrame(columns, lags)
