"""The target dependence coefficient through time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, LimitError, printable
from .._types import Array, Floats
from ..copulas._batch import padded
from ..copulas._targets import DEFAULT_TARGETS
from ..data._collection import MIN_ROWS
from ..data._convert import as_pair, as_panel
from ..data._names import name_index
from ..data._notes import Note
from ..data._panel import Panel
from ..data._windows import window_rows
from ..inter._engine import pair_scores
from ..inter._matched import Matched
from ..inter._ranked_pairs import SECONDS_PER_JOINED_VALUE, align_table, map_pairs
from ..inter._scorer import Scorer, Scores, make_scorer
from ..parallel._tiles import fill_matrix
from ..prepare._changes import rows_lost
from ..prepare._factors import as_given
from ..prepare._prepare import prepare
from ..prepare._timeline import channels_as_series

MAX_VALUES = 50_000_000


@dataclass(frozen=True, eq=False, repr=False)
class RollingTDC:
    """The result of `rolling_tdc`.

    Each frame has a row per window, dated at its last row so that it looks only back, and a
    column per pair ``(x, y)``.

    Attributes
    ----------
    value, target, n_rows : DataFrame
        As in `tdc`. The value is NaN where a pair shares too few rows, or one side is nearly
        constant on them: a lone move of a stale quote can score 1 by chance.
    signed : DataFrame
        The signed value behind `tdc_matrix`'s distance: negative for opposite movers.
    notes : tuple of Note
        What was done to the data.

    Examples
    --------
    >>> import copula_transport as ct
    >>> spreads = ct.simulate_cds().select(channels="5Y")
    >>> rolling = ct.rolling_tdc(spreads, window=200, transform="log")
    >>> rolling.value.shape, len(rolling.to_frame())
    ((4, 66), 264)
    """

    value: pd.DataFrame
    signed: pd.DataFrame
    target: pd.DataFrame
    n_rows: pd.DataFrame
    notes: tuple[Note, ...]

    @property
    def mean(self) -> pd.Series:
        """For each window, the mean value of the pairs that have one."""
        return self.value.mean(axis=1).rename("mean_tdc")

    def to_frame(self) -> pd.DataFrame:
        """One row for each window and pair."""
        keys = self.value.index.to_frame(index=False).merge(
            self.value.columns.to_frame(index=False), how="cross"
        )
        fields = ("value", "signed", "target", "n_rows")
        return keys.assign(**{name: getattr(self, name).to_numpy().ravel() for name in fields})

    def __repr__(self) -> str:
        table = self.value.to_string(max_rows=10, max_cols=6, float_format="{:.3f}".format)
        title = "Rolling TDC: {} windows x {} pairs".format(*self.value.shape)
        return printable("\n".join([title, table, *self.notes]))


def rolling_tdc(
    X: Any,
    y: Any = None,
    *,
    window: int | str,
    step: int | str | None = None,
    given: Any = None,
    targets: Any = DEFAULT_TARGETS,
    forget: Any = None,
    bins: int | None = None,
    transform: str | None = "auto",
    n_jobs: int | None = -1,
) -> RollingTDC:
    """The `tdc` of every pair of series in each window, ranked within the window.

    Parameters
    ----------
    X : collection of series
        As in `tdc_matrix`. The channels of a lone series are compared with each other.
    y : series, optional
        If given, X is one series too, and the result has one pair.
    window, step : int or str
        As in `Panel.windows`. They count changes, if changes are taken.
    given, targets, forget, bins, n_jobs
        As in `tdc_matrix`.
    transform : {"auto", "none", "diff", "log"}
        As in `tdc`. "auto" decides once, for all windows.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> x = np.random.default_rng(0).normal(size=200)
    >>> y = np.concatenate([x[:100], -x[100:]])
    >>> ct.rolling_tdc(x, y, window=100).signed["x", "y"].tolist()
    [1.0, -1.0]
    """
    panel = as_panel(X) if y is None else as_pair(X, y)
    given = as_given(given, *[X] if y is None else [X, y])
    scorer = make_scorer(targets, forget, bins)
    return next(rolling_parts(panel, window, step, given, transform, scorer, n_jobs))


def rolling_parts(
    panel: Panel,
    window: int | str,
    step: int | str | None,
    given: Any,
    transform: str | None,
    scorer: Scorer,
    n_jobs: int | None,
    *,
    to_end: bool = False,
    most: int | None = None,
) -> Iterator[RollingTDC]:
    """`rolling_tdc` whole, or in parts of about ``most`` values. ``to_end`` is as in `Windows`."""
    series = prepare(
        channels_as_series(panel) if len(panel) == 1 else panel, transform, given=given
    )
    levels = series.panel
    if len(levels) < 2:
        raise InputError("A rolling TDC needs two series, or one with two channels.")
    time, table = levels.joined()
    lead = int(rows_lost(series.kinds).max())
    lows, highs, notes = window_rows(time[lead:], window, step)
    if to_end and (rest := len(time) - lead - highs[-1]):
        lows, highs = np.append(lows, lows[-1] + rest), np.append(highs, highs[-1] + rest)
    first, second = np.triu_indices(len(levels), 1)
    if most is None and len(lows) * len(first) > MAX_VALUES:
        raise LimitError(
            f"{len(lows):,} windows of {len(first):,} pairs make {len(lows) * len(first):,} "
            f"values; the limit is {MAX_VALUES:,}. Use a longer step, or fewer series."
        )
    engine = Matched(scorer, MIN_ROWS)
    d, rows = table.shape[1], int((highs - lows).max())
    names = name_index(levels.names)
    pairs = pd.MultiIndex.from_arrays([names[first], names[second]], names=["x", "y"])
    count = len(lows) if most is None else max(1, most // len(first))
    for start in range(0, len(lows), count):
        low, high = lows[start : start + count], highs[start : start + count] + lead
        found = fill_matrix(
            _tile,
            (low, high),
            (first, second),
            args=(table, series.kinds, engine),
            seconds_per_pair=engine.seconds(d, rows) + SECONDS_PER_JOINED_VALUE * d * rows,
            n_jobs=n_jobs,
            label="Rolling TDC",
        )
        scores, ends = Scores.unstacked(found), time[high - 1].rename("end")
        fields = scores.value, scores.signed, scorer.target_names(scores), scores.n_rows.astype(int)
        value, signed, target, n_rows = (pd.DataFrame(field, ends, pairs) for field in fields)
        empty = int(np.isnan(value.to_numpy()).sum())
        text = "the pair has too few rows there, or is constant or nearly so"
        missing = [Note("missing", f"{empty:,} values are missing: {text}.")] * bool(empty)
        yield RollingTDC(value, signed, target, n_rows, (*levels.notes, *notes, *missing))


def _tile(
    windows: tuple[Array, ...],
    pairs: tuple[Array, ...],
    upper_only: bool,
    table: Floats,
    kinds: Array,
    engine: Matched,
) -> Floats:
    """The fields of `Scores` for each window and pair. Each series' window is ranked once."""
    used, sides = np.unique(np.concatenate(pairs), return_inverse=True)
    cut = padded([table[s, :, low:high] for low, high in zip(*windows, strict=True) for s in used])
    series = align_table(cut, np.tile(kinds[used], (len(windows[0]), 1)))
    offsets = len(used) * np.arange(len(windows[0]))[:, None]
    i, j = ((offsets + side).ravel() for side in sides.reshape(2, -1))
    found = map_pairs(partial(pair_scores, engine), series, series, i, j)
    if not engine.scorer.symmetric:
        back = Scores.unstacked(map_pairs(partial(pair_scores, engine), series, series, j, i))
        signed = Scores.unstacked(found).signed
        signed[:] = (signed + back.signed) / 2
    return found.reshape(len(offsets), -1, found.shape[1])
