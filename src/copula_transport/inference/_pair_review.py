"""What a table of pairs comes to, for the terminal, the run's record and the page."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._types import Array, Floats
from ..data._names import name_index
from ..data._notes import Note
from ..data._panel import Panel
from ..data._summary import Summary
from ..inter._matched import mean_masses
from ..prepare._cautions import cautions
from ..prepare._recipe import Prepared

WEAK_CORRELATION = 0.1
_PLAIN = ("together", "opposite", "none")
MEANINGS = {
    "together": "moving together",
    "opposite": "moving in opposite directions",
    "other": "dependent with no direction",
    "lower_tail": "sharing their lows most",
    "upper_tail": "sharing their highs most",
    "both_tails": "sharing both extremes",
    "light_tails": "seldom sharing extremes",
    "v": "in the shape of a V",
}


@dataclass(frozen=True, eq=False)
class PairReview:
    """A `pair_table` of ``series``, read at the false-discovery rate ``alpha``.

    ``panel`` holds the same series as they were read, before anything was taken out of them.
    """

    table: pd.DataFrame
    series: Prepared
    alpha: float
    bins: int
    panel: Panel

    @cached_property
    def dependent(self) -> Array:
        """Which rows of the table are discoveries."""
        return (self.table["pvalue_adjusted"] <= self.alpha).to_numpy()

    @cached_property
    def hinted(self) -> Array:
        """Which rows are no discoveries, and have a pattern from the second, wider test alone."""
        return (self.table["pattern"].fillna("none") != "none").to_numpy() & ~self.dependent

    @property
    def missed(self) -> pd.DataFrame:
        """The pairs with a pattern that correlation does not see, by either test."""
        shaped = self.table["pattern"].notna() & ~self.table["pattern"].isin(_PLAIN)
        return self.table[shaped & (self.table["spearman"].abs() < WEAK_CORRELATION)]

    @property
    def patterns(self) -> dict[str, int]:
        """How many discoveries show each pattern, the commonest first."""
        return self.table["pattern"][self.dependent].value_counts().to_dict()

    def readable(self, count: int) -> pd.DataFrame:
        """The first pairs, without the columns that say nothing about any of them."""
        rows = self.table.head(count)
        idle = ["note"] * all(rows["note"] == "") + ["lag", "lag_tdc"] * (not rows["lag"].any())
        return rows.drop(columns=idle)

    def strongest(self, count: int) -> pd.DataFrame:
        """The first pairs that have a value."""
        return self.table.head(count).dropna(subset="calibrated")

    def to_dict(self, top: int) -> dict[str, Any]:
        """The counts, and the ``top`` pairs."""
        return {
            "transform": self.table.attrs["transform"],
            "null": self.table.attrs["null"],
            "alpha": self.alpha,
            "n_pairs": len(self.table),
            "n_tested": int(self.table["pvalue"].count()),
            "n_significant": int(self.dependent.sum()),
            "patterns": self.patterns,
            "n_hinted": int(self.hinted.sum()),
            "n_noted": int((self.table["note"] != "").sum()),
            "median": self.table["calibrated"].median() if self.table["tdc"].count() else np.nan,
            "strongest": self.strongest(top),
            "warnings": self.summary.warnings,
        }

    @cached_property
    def summary(self) -> Summary:
        """The findings in words."""
        n_pairs, n_tested = len(self.table), self.table["pvalue"].count()
        headline = f"None of the {n_pairs:,} pairs could be tested"
        lines, warnings = [], cautions(self.panel)
        if n_tested:
            found = self.dependent.sum()
            claim = "directly linked" if self.series.links else "dependent"
            claim = "more than a correlation" if self.table.attrs["null"] == "gaussian" else claim
            headline = (
                f"{found:,} of {n_tested:,} tested pairs {'is' if found == 1 else 'are'} {claim}"
            )
            if not found:  # Too few rows give the same result as no dependence.
                headline = f"No pair is clearly {claim}, of {n_tested:,} tested"
            lines.append(
                f"Among {len(self.series):,} series, at a false-discovery rate of "
                f"{100 * self.alpha:g}%, by a test that allows for each series' own memory."
            )
        if counts := [
            f"{count:,} {MEANINGS.get(name, f'in the pattern {name!r}')}"
            for name, count in self.patterns.items()
        ]:
            lines.append(f"Patterns: {', '.join(counts)}.")
        if hinted := self.hinted.sum():
            lines.append(
                f"Not counted{' as links' * bool(self.series.links)}: {hinted:,} more "
                f"{'pair passes' if hinted == 1 else 'pairs pass'} only a second test, for U "
                "shapes, waves and shared volatility. The table gives "
                f"{'it' if hinted == 1 else 'each'} a pattern, beside an adjusted p-value above "
                f"{self.alpha:g}."
            )
        if 0 < n_tested < n_pairs:
            text = f"{n_pairs - n_tested:,} of {n_pairs:,} pairs could not be tested."
            warnings.insert(0, Note("untested", f"{text} The note of each gives the reason."))
        elif noted := (self.table["note"] != "").sum():
            lines.append(f"Pairs with a note: {noted:,}.")
        notes, left_out = self.table.attrs["notes"], self.series.panel.left_out
        return Summary(headline, "", lines, warnings, notes, left_out)

    def partners(self, count: int) -> pd.DataFrame:
        """Each series' ``count`` strongest pairs, as rows of the table with that series as x."""
        scored = self.table.dropna(subset="calibrated")[["x", "y", "calibrated", "pattern"]]
        both = pd.concat([scored, scored.rename(columns={"x": "y", "y": "x"})])
        return both.sort_index(kind="stable").groupby("x", sort=False).head(count)

    def copulas(self, pairs: pd.DataFrame) -> list[Floats]:
        """The copula of each of these rows, averaged over the channels."""
        x, y = (np.array([*map(self.series.panel.position, pairs[side])]) for side in "xy")
        return [*mean_masses(self.series, x, y, self.bins)]

    def signed(self, positions: Array) -> tuple[Floats, Floats]:
        """Among some series: the calibrated TDC, negative for opposite movers; and distances."""
        names = name_index(self.series.panel.names[i] for i in positions)
        x, y = names.get_indexer(self.table["x"]), names.get_indexer(self.table["y"])
        strength = self.table["calibrated"].clip(lower=0)
        signed = strength.where(self.table["target"] != "countermonotone", -strength).to_numpy()
        x, y, signed = (values[(x >= 0) & (y >= 0)] for values in (x, y, signed))
        values = np.eye(len(names))
        values[x, y] = values[y, x] = signed
        return values, np.sqrt((1 - np.nan_to_num(values).clip(-1, 1)) / 2)
