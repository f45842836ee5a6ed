"""The windows of one long series, clustered by their dependence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, check_count, listing
from .._types import Array
from ..cluster._estimator import CopulaClustering
from ..cluster._one_group import SIGNIFICANCE
from ..data._notes import Note
from ..data._panel import Panel
from ..data._times import show_roughly, show_time
from ..data._windows import Windows
from ..prepare._dead_quotes import fresh_moves
from ..prepare._prepare import prepare, prepare_timeline
from ..prepare._recipe import Prepared
from ..prepare._usable import faults
from ._activities import find_activities
from ._change_points import ChangePoints, find_changes
from ._local_copulas import mean_correlation

_BLOCKS_PER_WINDOW = 2
_CLEAR_SILHOUETTE = 0.25
# A channel that fails in more of the windows is left out, so that the timeline stays whole.
_MOST_WINDOWS_LOST = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Regimes:
    """The result of `regimes`. Regime 0 is the commonest.

    Attributes
    ----------
    windows : DataFrame
        A row per window: ``start``, ``end`` (its last row), ``regime``, ``silhouette``, and
        ``correlation``, the mean rank correlation of the pairs of channels.
    periods : DataFrame
        The timeline: ``start``, ``end``, ``regime`` and ``n_rows`` of each unbroken spell. A
        row that lies in several windows follows the one whose middle is nearest.
    table : DataFrame
        By regime: its ``share`` of the rows, its ``spells``, its mean ``correlation`` and the
        start of its most ``typical`` window.
    changes : ChangePoints
        The change points of the same series; for activities, their boundaries.
    model : CopulaClustering or None
        Fitted on windows that share no row. None for activities, which are not clusters of windows.
    time : pandas.Index
        The time of every row.
    window, step : int or str
    transform : str
        What "auto" came to.
    notes : tuple of Note

    Examples
    --------
    >>> import copula_transport as ct
    >>> ct.regimes(ct.simulate_cds().select(channels="5Y"), window=100).headline
    'One regime in 10 windows of 100 rows'
    """

    windows: pd.DataFrame
    periods: pd.DataFrame
    table: pd.DataFrame
    changes: ChangePoints
    model: CopulaClustering | None
    time: pd.Index
    window: int | str
    step: int | str
    transform: str
    notes: tuple[Note, ...]

    @property
    def n_regimes(self) -> int:
        """The number of regimes."""
        return len(self.table) if self.model is None else self.model.n_clusters_

    @property
    def labels(self) -> pd.Series:
        """The regime of every row, by its time; -1 where there is none."""
        labels = np.full(len(self.time), -1)
        lows = self.time.get_indexer(self.periods["start"])
        for low, spell in zip(lows, self.periods.itertuples(), strict=True):
            labels[low : low + spell.n_rows] = spell.regime
        return pd.Series(labels, self.time, name="regime")

    @property
    def current(self) -> int:
        """Today's regime: that of the newest rows."""
        return int(self.periods["regime"].iloc[-1])

    @property
    def headline(self) -> str:
        """The finding in one line."""
        length = f"{self.window} rows" if str(self.window).isdecimal() else self.window
        count = "One regime" if self.n_regimes == 1 else f"{self.n_regimes} regimes"
        if self.model is None:
            return f"{count} in {len(self.periods)} spell{'s' * (len(self.periods) > 1)}"
        return f"{count} in {len(self.windows)} windows of {length}"

    def summary(self, most: int = 12) -> str:
        """The regimes, their first ``most`` spells and the change points, in words."""
        lines = [f"{self.headline}:"]
        lines += [
            f"  regime {row.Index}: {row.share:.0%} of the time, "
            + f"mean rank correlation {row.correlation:.2f}, " * pd.notna(row.correlation)
            + f"typical window from {show_roughly(row.typical)}"
            for row in self.table.itertuples()
        ]
        if self.n_regimes > 1:
            lines += ["", "Timeline:"]
            lines += [
                f"  {show_roughly(row.start)} to {show_roughly(row.end)}  regime {row.regime}"
                for row in self.periods.head(most).itertuples()
            ]
            lines += [f"  and {len(self.periods) - most} more spells"] * (len(self.periods) > most)
            since, today = map(show_time, self.periods[["start", "end"]].iloc[-1])
            lines += ["", f"Now ({today}): regime {self.current}, since {since}."]
        return "\n".join([*lines, "", self.changes.summary()])

    def __repr__(self) -> str:
        return "\n".join([self.summary(), *self.notes])


def regimes(
    X: Any,
    *,
    window: int | str | None = None,
    step: int | str | None = None,
    n_regimes: int | str = "auto",
    given: Any = None,
    views: str | Sequence[str] | None = None,
    amplitude: bool = False,
    bins: int | None = None,
    transform: str | None = "auto",
    alpha: float = 0.05,
    block: int | None = None,
    n_jobs: int | None = -1,
) -> Regimes:
    """Cluster the windows of a series into regimes of dependence, and find its change points.

    Each window is ranked on its own, so level and volatility do not make a regime. Windows that
    share rows are alike for that reason alone, so the clusters come from windows that share
    none, and the others join their nearest.

    With ``amplitude=True`` it finds activities instead: the recording is ranked as a whole, cut
    wherever its level, scale or dependence changes, and the pieces are grouped.

    Parameters
    ----------
    X : one series, or series that share a time axis
        As in `change_points`.
    window, step : int or str, optional
        As in `Panel.windows`. By default a window is two blocks long, and none overlap but the
        last, which ends with the newest row.
    n_regimes : int or "auto"
        "auto" gives one regime unless the windows form clear clusters or the dependence changes.
    given : "market", names or data, optional
        What to hold fixed first, as in `pair_table`. A lone series' channels count as the series.
    views : str or sequence of str, optional
        As in `distance_matrix`; by default ``"pairs"``, or ``"lags"`` for a lone channel.
    amplitude : bool
        Find activities. ``window`` is then the shortest spell to seek, by default twice the root
        of the rows. Given ``views`` or ``step`` as well, windows are clustered with the amplitude
        views added.
    bins, n_jobs
        As in `CopulaClustering`.
    transform, alpha, block
        As in `change_points`.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    >>> coupled = np.arange(2000) // 400 % 2
    >>> ct.regimes([x, noise + 3 * x * coupled], window=100).periods["regime"].tolist()
    [0, 1, 0, 1, 0]
    """
    prepared = prepare_timeline(X, transform, given)
    if amplitude and views is None and step is None:
        return _activities(prepared, window, n_regimes)
    moves = fresh_moves(prepared.moves)
    changes = find_changes(moves, alpha, block)
    window = _BLOCKS_PER_WINDOW * changes.block if window is None else window
    series, time = replace(moves, notes=changes.notes, steps=()), moves.time(0)
    apart = cut = series.after(Windows(window, step, to_end=True))
    lows, highs = _rows(cut, time)
    overlapping = (lows[1:] < highs[:-1]).any()
    if overlapping:  # Windows that lie end to end, so that the step cannot change the regimes.
        apart = series.windows(window)
    channels = _steady_channels(apart)
    apart, cut = _usable(apart, channels), _usable(cut, channels)
    apart = replace(apart, notes=cut.notes)
    lows, highs = _rows(cut, time)
    least = (
        2 if n_regimes == "auto" else max(check_count("n_regimes, unless 'auto',", n_regimes), 2)
    )
    if len(apart) < least:
        raise InputError(
            f"Regimes need at least {least} windows that share no row, and a window of {window} "
            f"gives {len(apart)}. Use a shorter window."
        )
    if views is None:
        views = "pairs" if len(cut.channels) > 1 else "lags"
    fitted = prepare(apart, "none", by="intra")
    model = CopulaClustering(
        n_regimes,
        by="intra",
        views=views,
        amplitude=amplitude,
        bins=bins,
        transform="none",
        n_jobs=n_jobs,
    ).fit_prepared(fitted)
    notes = _follow_changes(model, fitted, changes) if n_regimes == "auto" else []
    members = model.members_
    if unfitted := [i for i, name in enumerate(cut.names) if name not in apart]:
        others = cut.take(unfitted)
        members = pd.concat([members, model.assign_shaped(others)])
        text = f"Clustered {len(apart)} windows that share no row; the rest joined them."
        notes.append(Note("windows", text))
    members = members.loc[cut.names]
    windows = pd.DataFrame(
        {
            "start": time[lows],
            "end": time[highs - 1],
            "regime": members["cluster"].to_numpy(),
            "silhouette": members["silhouette"].to_numpy(),
            "correlation": [mean_correlation(values) for values in cut.values],
        }
    )
    periods = _periods(time, lows, highs, windows["regime"].to_numpy())
    typical = pd.Series(time[_rows(apart, time)[0][[*map(apart.position, model.medoids_)]]])
    table = _table(periods, windows, typical)
    settings = (window, step or window, prepared.recipe.transform)
    return Regimes(
        windows, periods, table, changes, model, time, *settings, (*model.notes_, *notes)
    )


def _activities(prepared: Prepared, window: int | str | None, n_regimes: int | str) -> Regimes:
    time, found = prepared.moves.time(0), find_activities(prepared.moves, window, n_regimes)
    periods = _spells(time, found.lows, found.highs, found.states)
    table, window = _table(periods, found.windows, found.typical), window or found.window
    settings = (window, window, prepared.recipe.transform, found.changes.notes)
    return Regimes(found.windows, periods, table, found.changes, None, time, *settings)


def _table(periods: pd.DataFrame, windows: pd.DataFrame, typical: pd.Series) -> pd.DataFrame:
    spells = periods.groupby("regime")
    return pd.DataFrame(
        {
            "share": spells["n_rows"].sum() / periods["n_rows"].sum(),
            "spells": spells.size(),
            "correlation": windows.groupby("regime")["correlation"].mean(),
            "typical": typical.combine_first(spells["start"].first()),
        }
    ).dropna(subset="share")


def _rows(cut: Panel, time: pd.Index) -> tuple[Array, Array]:
    """The first row of each window, and the row after its last."""
    lows = time.get_indexer([cut.time(position)[0] for position in range(len(cut))])
    return lows, lows + cut.lengths


def _failures(cut: Panel) -> Array:
    failed = np.zeros((len(cut), len(cut.channels)), bool)
    for position, channels in faults(cut).items():
        failed[position, list(channels)] = True
    return failed


def _steady_channels(cut: Panel) -> Array:
    """Which channels fail in few windows; at least two do."""
    failed = _failures(cut)
    counts = failed[~failed.all(axis=1)].sum(axis=0)
    return counts <= max(_MOST_WINDOWS_LOST * len(cut), np.sort(counts)[:2].max())


def _usable(cut: Panel, kept: Array) -> Panel:
    """Leave out the channels that are not ``kept``, then the windows in which any fails."""
    lost = _failures(cut)[:, kept].any(axis=1)
    if not kept.all():
        gone = [cut.channels[channel] for channel in np.flatnonzero(~kept)]
        text = f"Not in the regimes, as empty or constant in many windows: {listing(gone)}."
        cut = cut.with_channels(np.flatnonzero(kept)).noting(Note("left_out", text, gone))
    if lost.any():
        first = [show_time(cut.time(position)[0]) for position in np.flatnonzero(lost).tolist()]
        text = f"No regime for windows with an empty or constant channel: {listing(first)}."
        cut = cut.noting(Note("left_out", text))
    if lost.all():
        raise InputError("Every window has an empty or constant channel. Use a longer window.")
    return cut.take(np.flatnonzero(~lost))


def _follow_changes(
    model: CopulaClustering, windows: Prepared, changes: ChangePoints
) -> list[Note]:
    """Split a lone cluster if the dependence clearly changes; merge faint ones if it does not.

    The test for clusters ignores the order of the windows, so it misses regimes that overlap
    or drift into each other. The test for changes uses that order.
    """
    faint = model.members_["silhouette"].mean() < _CLEAR_SILHOUETTE
    if model.n_clusters_ > 1 and faint and changes.table.empty:
        model.set_params(n_clusters=1).fit_prepared(windows)
        text = "The windows form faint groups that do not last, so they count as one regime."
        return [Note("faint", text)]
    if model.n_clusters_ > 1 or changes.p_value > SIGNIFICANCE:
        return []
    silhouettes = model.evidence()["silhouette"].loc[: len(changes.table) + 1]
    if silhouettes.empty:
        return []
    model.set_params(n_clusters=int(silhouettes.idxmax())).fit_prepared(windows)
    return [Note("no_gap", "The dependence changes, but no clear gap separates the regimes.")]


def _periods(time: pd.Index, lows: Array, highs: Array, labels: Array) -> pd.DataFrame:
    between = (lows[:-1] + highs[:-1] + lows[1:] + highs[1:]) // 4
    between = np.clip(between, np.minimum(lows[1:], highs[:-1]), highs[:-1])
    starts, stops = np.maximum(lows, np.append(0, between)), np.append(between, highs[-1])
    stops = np.where(np.append(lows[1:] >= highs[:-1], True), highs, stops)
    opens = np.append(True, (labels[1:] != labels[:-1]) | (starts[1:] > stops[:-1]))
    return _spells(time, starts[opens], stops[np.roll(opens, -1)], labels[opens])


def _spells(time: pd.Index, starts: Array, stops: Array, labels: Array) -> pd.DataFrame:
    return pd.DataFrame(
        {"start": time[starts], "end": time[stops - 1], "regime": labels, "n_rows": stops - starts}
    )
