"""Which series changed cluster between two periods."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from .._errors import InputError, listing
from .._types import Array
from ..cluster._continuity import matched_numbers
from ..cluster._estimator import CopulaClustering
from ..cluster._settings import Settings
from ..data._convert import as_panel
from ..data._notes import Note
from ..data._times import show_time
from ..prepare._factors import as_given
from ..prepare._timeline import channels_as_series
from ..prepare._usable import fault_reasons, faults


@dataclass(frozen=True, eq=False, repr=False)
class PeriodComparison:
    """The result of `compare_periods`.

    Attributes
    ----------
    members : DataFrame
        By series: its cluster ``before`` and ``after``, whether it ``moved``, and its silhouette
        in each period. Later clusters take the number of the earlier one that they overlap most,
        or a new number. Those that follow their cluster into a merger or a split have not moved.
        A move with a silhouette near 0 is that of a series on a border.
    ari : float
        The adjusted Rand index between the periods: 1 if nothing moved, near 0 by chance.
    before, after : CopulaClustering
        The model of each period, with its own numbering.
    split
        The first time of the later period.
    left_out : dict
        Series that cannot be clustered in both periods, each with the reason.
    notes : tuple of Note

    Examples
    --------
    >>> import copula_transport as ct
    >>> periods = ct.compare_periods(ct.simulate_cds(), "2022-01-01", by="inter")
    >>> periods.ari, periods.flows.shape
    (1.0, (3, 3))
    """

    members: pd.DataFrame
    ari: float
    before: CopulaClustering
    after: CopulaClustering
    split: Any
    left_out: dict[Hashable, str]
    notes: tuple[Note, ...]

    @property
    def moved(self) -> list[Hashable]:
        """The series that changed cluster."""
        return list(self.members.index[self.members["moved"]])

    @property
    def flows(self) -> pd.DataFrame:
        """How many series went from each earlier cluster (rows) to each later one (columns)."""
        return pd.crosstab(self.members["before"], self.members["after"])

    @property
    def mergers(self) -> dict[int, list[int]]:
        """For each later cluster that took over most of several earlier ones, their numbers."""
        return _gathered(self.flows)

    @property
    def splits(self) -> dict[int, list[int]]:
        """For each earlier cluster that makes up most of several later ones, their numbers."""
        return _gathered(self.flows.T)

    def summary(self) -> str:
        """The moves in words."""
        lines = [
            f"{len(self.moved)} of {len(self.members)} series changed cluster at "
            f"{show_time(self.split)} (clusters: {self.before.n_clusters_} before, "
            f"{self.after.n_clusters_} after; adjusted Rand index {self.ari:.2f})."
        ]
        lines += [f"  clusters {_and(old)} merged into {new}" for new, old in self.mergers.items()]
        lines += [f"  cluster {old} split into {_and(new)}" for old, new in self.splits.items()]
        for (old, new), group in self.members[self.members["moved"]].groupby(["before", "after"]):
            lines.append(f"  cluster {old} -> {new}: {listing(group.index)}")
        lines += [f"  left out {name}: {why}" for name, why in self.left_out.items()]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return "\n".join([self.summary(), *self.notes])


def compare_periods(
    X: Any, split: Any, *, transform: str | None = "auto", **options: Any
) -> PeriodComparison:
    """Cluster the series before ``split`` and from it on, and say which changed cluster.

    Parameters
    ----------
    X : collection of series
        As in `CopulaClustering`. The channels of a lone series are taken as the series.
    split : date, duration or row number
        The start of the later period, as ``start`` in `Panel.select`.
    transform : {"auto", "none", "diff", "log"}
        See `take_changes`. It is decided once, for both periods.
    **options
        Parameters of `CopulaClustering`, such as ``n_clusters`` and ``by``.

    Examples
    --------
    >>> import copula_transport as ct
    >>> ct.compare_periods(ct.simulate_cds(), "2022-01-01", by="inter").moved
    []
    """
    panel = as_panel(X)
    if panel.times is None:
        panel = replace(panel, times=[panel.time(position) for position in range(len(panel))])
    panel = channels_as_series(panel) if len(panel) == 1 else panel
    options["given"] = as_given(options.get("given"), X)
    models = [CopulaClustering(transform=transform, **options) for _ in range(2)]
    series = Settings(**models[0].get_params()).prepare(panel, strict=False)
    levels = series.panel
    later = levels.select(start=split)
    first = min(time[0] for time in later.times or [] if len(time))
    stops = levels.lengths - later.lengths
    earlier = replace(
        levels,
        values=[series[:, :stop] for series, stop in zip(levels.values, stops, strict=True)],
        times=[levels.time(position)[:stop] for position, stop in enumerate(stops)],
    )
    periods = {
        "before": replace(series, panel=earlier),
        "after": replace(series, panel=replace(later, notes=levels.notes)),
    }
    left_out = {
        name: f"{side} the split, {reason}"
        for side, period in periods.items()
        for name, reason in fault_reasons(
            levels, faults(period.moves), range(len(levels.channels))
        ).items()
    }
    kept = [position for position, name in enumerate(levels.names) if name not in left_out]
    if len(kept) < 2:
        example = "".join(f" For {name!r}, {why}." for name, why in list(left_out.items())[:1])
        raise InputError(
            f"Fewer than two series can be clustered on both sides of {split}.{example} "
            "Choose a split that more series span."
        )
    before, after = (
        model.fit_prepared(period.take(kept))
        for model, period in zip(models, periods.values(), strict=True)
    )
    renumbered = matched_numbers(before.labels_, after.labels_, after.labels_, before.n_clusters_)
    members = pd.DataFrame(
        {
            "before": before.labels_,
            "after": renumbered,
            "moved": _moved(before.labels_, renumbered),
            "silhouette_before": before.members_["silhouette"],
            "silhouette_after": after.members_["silhouette"],
        }
    )
    notes = [
        Note(note.code, f"{side.capitalize()} the split: {note}", note.series)
        for side, model in zip(periods, (before, after), strict=True)
        for note in model.notes_
        if note not in levels.notes
    ]
    ari = float(adjusted_rand_score(before.labels_, after.labels_))
    return PeriodComparison(members, ari, before, after, first, left_out, (*levels.notes, *notes))


def _moved(before: Array, after: Array) -> Array:
    """Whether each series left its cluster, other than with most of it or of its new one."""
    flows = pd.crosstab(before, after)
    moved = before != after
    for new, old in _gathered(flows).items():
        moved &= ~((after == new) & np.isin(before, old))
    for source, parts in _gathered(flows.T).items():
        moved &= ~((before == source) & np.isin(after, parts))
    return moved


def _gathered(flows: pd.DataFrame) -> dict[int, list[int]]:
    """The columns that hold most of several rows, with those rows. One series is no cluster."""
    most = flows.gt(flows.sum(axis=1) / 2, axis=0) & (flows > 1)
    return {column: list(flows.index[rows]) for column, rows in most.items() if rows.sum() > 1}


def _and(numbers: list[int]) -> str:
    return f"{', '.join(map(str, numbers[:-1]))} and {numbers[-1]}"
