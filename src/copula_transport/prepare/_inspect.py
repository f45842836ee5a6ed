"""What a panel holds, and what in it could mislead a rank-based analysis."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._errors import listing
from .._types import Array, Floats
from ..data._convert import as_panel
from ..data._panel import Panel
from ..data._times import show_time
from ._changes import DIFF, steps
from ._levels import kinds_by_channel, kinds_by_series
from ._usable import faults

_SHOWN = 30
_FEW_ROWS = 30
_MANY_MISSING = 0.05
_MANY_TIES = 0.3
_STALE_ROWS = 10
_SENTINELS = (-9999.0, -999.0, -999.9, -999.99, -99.99, -99999.0, 9999.0, 99999.0)


class Finding(NamedTuple):
    """One thing to know about some series, and what to do about it."""

    kind: str
    series: list[Hashable]
    problem: str
    remedy: str


@dataclass(frozen=True, repr=False, eq=False)
class Inspection:
    """The result of `inspect`.

    Attributes
    ----------
    panel : Panel
        The data; ``panel.notes`` says how they were read.
    table : DataFrame
        A row per series: the ``first`` and ``last`` time with a value; the ``rows`` between
        them; the ``missing`` share of those; ``ties``, the share of values (for levels, of
        changes) that equal the most common one, averaged over channels; ``stale``, the longest
        run of one value; the ``flat`` (or empty) channels; and whether it looks like ``levels``.
    findings : list of Finding
        Each has a ``kind``, the ``series`` concerned, the ``problem`` and its ``remedy``.
    """

    panel: Panel
    table: pd.DataFrame
    findings: list[Finding]

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{escape(f.problem)} {escape(f.remedy)}</li>" for f in self.findings)
        table = self._readable().to_html(max_rows=_SHOWN)
        return f"{self.panel._repr_html_()}{table}<ul>{items}</ul>"

    def _readable(self) -> pd.DataFrame:
        share = "{:.1%}".format
        formats = {"missing": share, "ties": share, "levels": {True: "yes", False: "no"}.get}
        formats |= dict.fromkeys(("first", "last"), lambda t: "-" if pd.isna(t) else show_time(t))
        formats["flat"] = lambda channels: listing(channels, 2) or "-"
        return self.table.assign(**{name: self.table[name].map(f) for name, f in formats.items()})

    def summary(self, *, every: bool = False) -> str:
        """The inspection as text: the first 30 series, or ``every`` one."""
        size, series, channels = repr(self.panel).splitlines()[:3]
        shown = self._readable().iloc[: None if every else _SHOWN]
        lines = [size.removeprefix("Panel: "), series, channels]
        if self.panel.notes or self.panel.left_out:
            lines += ["", "How it was read", *(f"  {note}" for note in self.panel.notes)]
            lines += [f"  Left out {name}: {why}." for name, why in self.panel.left_out.items()]
        lines += ["", shown.rename_axis(None).to_string()]
        if len(shown) < len(self.table):
            lines.append(f"... and {len(self.table) - len(shown):,} more series (--all lists them)")
        lines += ["", "Findings" if self.findings else "No findings."]
        lines += [f"  {f.problem}\n    {f.remedy}" for f in self.findings]
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        """The inspection as plain data for JSON, with the version of its layout."""
        times = {name: self._readable()[name].replace("-", None) for name in ("first", "last")}
        table = self.table.assign(**times)
        if self.panel.labels is not None:
            table = table.assign(label=self.panel.labels.to_numpy())
        table = table.reset_index().astype(object)
        return {
            "version": 1,
            "channels": self.panel.channels,
            "shared_time": self.panel.shared_time,
            "notes": list(self.panel.notes),
            "left_out": {str(name): why for name, why in self.panel.left_out.items()},
            "series": table.where(table.notna(), None).to_dict("records"),
            "findings": [finding._asdict() for finding in self.findings],
        }


def inspect(X: Any) -> Inspection:
    """Describe each series, and list what could mislead an analysis, with remedies.

    Parameters
    ----------
    X : collection of series
        For files, pass the result of `read`.
    """
    panel = as_panel(X)
    unusable = faults(panel)
    kinds = kinds_by_series(panel) if panel.shared_time else kinds_by_channel(panel)
    changed = np.broadcast_to(0 if kinds is None else kinds, (len(panel), len(panel.channels)))
    rows = [
        _describe(panel, i, list(unusable.get(i, ())), bool(changed[i].any()))
        for i in range(len(panel))
    ]
    index = pd.Index(panel.names, name="series", tupleize_cols=False)
    table = pd.DataFrame(rows, index=index, dtype=object)
    table = table.astype(
        {"rows": int, "missing": float, "ties": float, "stale": int, "levels": bool}
    )
    suspect = table.pop("frozen").to_numpy(bool)
    alive = table["flat"].map(len) < len(panel.channels)
    findings = [
        *_faults(panel, unusable),
        *_quality(table, alive, suspect),
        *_across_series(panel, table),
    ]
    return Inspection(panel, table, [finding for finding in findings if finding.series])


def _describe(panel: Panel, position: int, flat: list[int], levels: bool) -> dict[str, Any]:
    series, time = panel.values[position], panel.time(position)
    known = np.flatnonzero(~np.isnan(series).all(axis=0))
    span = series[:, known[0] : known[-1] + 1] if len(known) else series[:, :0]
    alive = np.delete(span, flat, axis=0)
    levels = levels and bool(alive.size)
    described = alive if len(alive) else span[~np.isnan(span).all(axis=1)]
    present = [values[~np.isnan(values)] for values in described]
    runs = [_runs(values) for values in present]
    ranked = [steps(values, DIFF) if levels else values for values in present]
    return {
        "first": time[known[0]] if len(known) else None,
        "last": time[known[-1]] if len(known) else None,
        "rows": span.shape[1],
        "missing": np.isnan(span).mean() if span.size else 1.0,
        "ties": np.mean([_tied_share(values) for values in ranked]) if ranked else 0.0,
        "stale": max((int(lengths.max()) for lengths in runs), default=0),
        "flat": [panel.channels[channel] for channel in flat],
        "levels": levels,
        "frozen": any(map(_frozen, runs)),
    }


def _runs(values: Floats) -> Array:
    return np.diff(np.flatnonzero(np.r_[True, values[1:] != values[:-1], True]))


def _tied_share(values: Floats) -> float:
    most = np.unique(values, return_counts=True)[1].max()
    return most / len(values) if most > 1 else 0.0


def _frozen(runs: Array) -> bool:
    """Whether the longest run is more than the repeats elsewhere in the channel explain."""
    longest = runs.max()
    repeat = (runs.sum() - longest - (len(runs) - 1) + 1) / (runs.sum() - longest + 2)
    return bool(longest >= _STALE_ROWS and len(runs) * repeat ** (longest - 1) < 1e-5)


def _faults(panel: Panel, unusable: dict[int, dict[int, str]]) -> Iterator[Finding]:
    cases = [
        f"{panel.where(position, channel)} {fault}"
        for position, bad in unusable.items()
        for channel, fault in bad.items()
    ]
    more = f"; and {len(cases) - 5} more" if len(cases) > 5 else ""
    yield Finding(
        "unusable",
        [panel.names[position] for position in unusable],
        f"Nothing to rank: {'; '.join(cases[:5])}{more}.",
        "The commands leave these out and say so. To keep a series that has other good channels, "
        "choose those with --channels.",
    )


def _quality(table: pd.DataFrame, alive: pd.Series, frozen: Array) -> Iterator[Finding]:
    def finding(kind: str, mask: Any, problem: str, remedy: str) -> Finding:
        names = list(table.index[mask & alive])
        return Finding(kind, names, f"{problem}: {listing(names, 5)}.", remedy)

    yield finding(
        "short",
        table["rows"] < _FEW_ROWS,
        f"Fewer than {_FEW_ROWS} rows, so their copulas are mostly noise",
        "Use a longer period or window if there is one, and read the results as rough.",
    )
    yield finding(
        "missing",
        table["missing"] > _MANY_MISSING,
        f"Over {_MANY_MISSING:.0%} of the values are missing",
        "Each pair uses the rows that it shares. Do not fill the gaps; --resample, --start or "
        "--channels can avoid them.",
    )
    yield finding(
        "ties",
        table["ties"] > _MANY_TIES,
        f"Over {_MANY_TIES:.0%} of the values, or of the changes of levels, are one tied value",
        "Ties hide dependence, and clusters may follow their share. For quotes that rarely move, "
        "use --resample weekly.",
    )
    yield finding(
        "stale",
        frozen,
        "One value repeats for longer than chance allows, as when a quote or sensor is stuck",
        "Mark that stretch as missing, or avoid it with --start and --end.",
    )
    yield finding(
        "levels",
        table["levels"],
        "They look like levels (prices, spreads or rates), which seem dependent even when not",
        "The commands take changes if the whole collection looks so; --transform diff or log "
        "forces it. In Python, call take_changes first.",
    )


def _across_series(panel: Panel, table: pd.DataFrame) -> Iterator[Finding]:
    marked: dict[float, list[Hashable]] = {}
    first_seen: dict[int, Hashable] = {}
    copies = {}
    for name, series in zip(panel.names, panel.values, strict=True):
        for mark in np.unique(series[np.isin(series, _SENTINELS)]):
            others = np.abs(series[(series != mark) & ~np.isnan(series)])
            if 2 * others.max(initial=0) < abs(mark):
                marked.setdefault(mark, []).append(name)
        original = first_seen.setdefault(hash(series.tobytes()), name)
        if original != name and not np.isnan(series).all():
            copies[name] = original
    for mark, names in marked.items():
        problem = f"The value {mark:g} is far from all others in {listing(names, 5)}."
        yield Finding("sentinel", names, problem, f"If it means no value, pass --missing={mark:g}.")
    pairs = "; ".join(f"{str(a)!r} equals {str(b)!r}" for a, b in list(copies.items())[:5])
    yield Finding("copy", list(copies), f"Exact copies: {pairs}.", "Keep one, with --series.")
    if panel.shared_time:
        partial = list(table.index[(table["rows"] > 0) & (table["rows"] < table["rows"].max() / 2)])
        yield Finding(
            "span",
            partial,
            f"Less than half as many rows as the longest series: {listing(partial, 5)}.",
            "Only their own pairs lose rows. To compare all on one period, use --start and --end.",
        )
