"""What a panel holds, and what in it could mislead a rank-based analysis."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._errors import listing, printable
from .._types import Array, Floats
from ..data._checks import missing_codes, signs_are_marks
from ..data._convert import as_panel
from ..data._panel import Panel
from ..data._times import show_time
from ._changes import DIFF, steps
from ._dead_quotes import dead_runs, run_lengths
from ._levels import kinds_by_channel, kinds_by_series
from ._usable import faults

_SHOWN = 30
_FEW_ROWS = 30
_LONG = 0.9
_MANY_MISSING = 0.05
_MANY_TIES = 0.3
_SPLITS = np.log([1.5, 2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 50, 100])


class Finding(NamedTuple):
    """One thing to know about some series, and what to do about it.

    Examples
    --------
    >>> import copula_transport as ct
    >>> finding = ct.inspect(ct.simulate_cds(n_names=2)).findings[0]
    >>> finding.kind, finding.series
    ('levels', ['SIM_BANK_1', 'SIM_ENERGY_1'])
    """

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
        The data; ``panel.schema`` and ``panel.notes`` say how they were read.
    table : DataFrame
        A row per series: the ``first`` and ``last`` time with a value; the ``rows`` between
        them; the ``missing`` share of those; ``ties``, the share of values (for levels, of
        changes) that equal the most common one, averaged over channels; ``stale``, the longest
        run of one value; the ``flat`` (or empty) channels; and whether it looks like ``levels``.
    findings : list of Finding
        Each has a ``kind``, the ``series`` concerned, the ``problem`` and its ``remedy``.

    Examples
    --------
    >>> import copula_transport as ct
    >>> ct.inspect(ct.simulate_cds()).table["levels"].all().item()
    True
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
        if self.panel.schema is not None:
            lines += ["", "Schema (--save-schema writes it, and --schema reads it)"]
            for name, value in self.panel.schema.settings().items():
                said = listing(value) if isinstance(value, tuple) else repr(value)
                lines += [f"  {name}: {said}"] if said else []
        lines += ["", shown.rename_axis(None).to_string()]
        if len(shown) < len(self.table):
            lines.append(f"... and {len(self.table) - len(shown):,} more series (--all lists them)")
        lines += ["", "Findings" if self.findings else "No findings."]
        lines += [f"  {f.problem}\n    {f.remedy}" for f in self.findings]
        return printable("\n".join(lines))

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
            "schema": self.panel.schema and self.panel.schema.to_dict(),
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

    Examples
    --------
    >>> import copula_transport as ct, numpy as np
    >>> X = np.random.default_rng(0).normal(size=(3, 100))
    >>> X[1, 7] = -999
    >>> [(finding.kind, finding.series) for finding in ct.inspect(X).findings]
    [('sentinel', [1])]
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
        *_odd_values(panel),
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
    runs = [run_lengths(values) for values in present]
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
        "frozen": any(dead_runs(*each).any() for each in zip(present, runs, strict=True)),
    }


def _tied_share(values: Floats) -> float:
    most = np.unique(values, return_counts=True)[1].max()
    return most / len(values) if most > 1 else 0.0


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
        "Such a stretch is taken as missing in prices and other levels, and in pairs of series.",
    )
    yield finding(
        "levels",
        table["levels"],
        "They look like levels (prices, spreads or rates), which seem dependent even when not",
        "Their changes are taken by default; --transform overrides that.",
    )


def _odd_values(panel: Panel) -> Iterator[Finding]:
    for code, places in missing_codes(panel).items():
        names = list(dict.fromkeys(panel.names[i] for i, _ in places))
        problem = f"The value {code:g} is far from all others in {listing(names, 5)}."
        remedy = "If it means no value, replace it with NaN, as `read` does without --as-written."
        yield Finding("sentinel", names, problem, remedy)
    pairs = zip(panel.names, panel.values, strict=True)
    names = [name for name, series in pairs if any(map(signs_are_marks, series))]
    yield Finding(
        "signs",
        names,
        f"Values turn negative and back while their size runs on: {listing(names, 5)}.",
        "If the minus is only a mark, take absolute values. If these are angles, unwrap them.",
    )
    splits = {
        panel.names[i]: f"{panel.where(i, channel, row)} (times {values[row] / before:.2f})"
        for i in range(len(panel) if panel.shared_time else 0)
        for channel, values in enumerate(panel.values[i])
        for row, before in _splits(values)
    }
    yield Finding(
        "split",
        list(splits),
        f"Is it a split? The level jumps by a round ratio and stays there in "
        f"{'; '.join(list(splits.values())[:3])}"
        + (f"; and {len(splits) - 3} more series." if len(splits) > 3 else "."),
        "If so, use adjusted prices. Unadjusted, each split is one extreme change.",
    )


def _splits(values: Floats) -> Iterator[tuple[int, float]]:
    """Where a price moves for good by a ratio such as 2 or 1/3, and the price before."""
    rows = np.flatnonzero(~np.isnan(values))
    if len(rows) < 10 or (values[rows] <= 0).any():
        return
    logs = np.log(values[rows])
    steps = np.diff(logs)
    for i in np.flatnonzero(np.abs(steps[1:-2]) > 0.3) + 1:
        # A rate near zero moves by such ratios in the ordinary way, as its neighbours show.
        usual = np.quantile(np.abs(np.r_[steps[max(i - 20, 0) : i], steps[i + 1 : i + 21]]), 0.9)
        lasting = np.median(logs[i + 1 : i + 6]) - np.median(logs[max(i - 4, 0) : i + 1])
        round_ratio = np.abs(abs(steps[i]) - _SPLITS).min() < max(2 * usual, 0.02)
        if round_ratio and 0 < 8 * usual < abs(steps[i]) and abs(lasting / steps[i] - 1) < 0.3:
            yield int(rows[i + 1]), values[rows[i]]


def _across_series(panel: Panel, table: pd.DataFrame) -> Iterator[Finding]:
    first_seen: dict[int, Hashable] = {}
    copies = {}
    for name, series in zip(panel.names, panel.values, strict=True):
        original = first_seen.setdefault(hash(series.tobytes()), name)
        if original != name and not np.isnan(series).all():
            copies[name] = original
    pairs = "; ".join(f"{str(a)!r} equals {str(b)!r}" for a, b in list(copies.items())[:5])
    yield Finding("copy", list(copies), f"Exact copies: {pairs}.", "Keep one, with --series.")
    if panel.shared_time:
        partial = list(
            table.index[(table["rows"] > 0) & (table["rows"] < _LONG * table["rows"].max())]
        )
        yield Finding(
            "span",
            partial,
            f"Short histories, under {_LONG:.0%} of the longest: {listing(partial, 5)}.",
            "Only their own pairs lose rows. To compare all on one period, use --start and --end.",
        )
