"""What a comparison of conditions found."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._errors import listing
from ..data._notes import Note
from ..data._panel import Panel
from ..data._summary import Summary

_WARNINGS = ("few_subjects", "independent", "artefacts", "not_brain")


@dataclass(frozen=True, eq=False, repr=False)
class DifferenceResult:
    """The result of `difference_test`.

    Attributes
    ----------
    pvalue : float
        Of the hypothesis that the conditions differ in none of the copulas.
    table : DataFrame
        A row for each copula, clearest first: its ``name`` and ``view``, the channels ``x`` and
        ``y``, the ``lag`` in rows and as ``lag_ms``, and the ``band``. ``in CONDITION`` is its mean
        correlation there, of the cosines of the ranks, which is close to Spearman's. ``effect`` is
        the share of its variance that the conditions explain, ``statistic`` is that share
        standardised, and ``pvalue_adjusted`` allows for the whole search.
    design : {"between", "within"}
        Whether whole subjects were relabelled, or the conditions within each.
    conditions : list
    n_subjects, n_resamples : int
    alpha : float
    notes : tuple of Note
    unit : {"subject", "recording", "spell", "series"}
        What was taken as independent, and so what ``n_subjects`` counts.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> X = np.random.default_rng(0).normal(size=(12, 2, 100))
    >>> found = ct.difference_test(X, ["patient", "control"] * 6)
    >>> found.design, found.conditions, len(found.significant)
    ('between', ['control', 'patient'], 0)
    """

    pvalue: float
    table: pd.DataFrame
    design: str
    conditions: list[Any]
    n_subjects: int
    n_resamples: int
    alpha: float
    notes: tuple[Note, ...]
    unit: str = "subject"

    @property
    def significant(self) -> pd.DataFrame:
        """The rows of ``table`` whose adjusted p-value is at most ``alpha``."""
        return self.table[self.table["pvalue_adjusted"] <= self.alpha]

    @property
    def channels(self) -> pd.Series:
        """For each channel in a `significant` copula, the number that it is in."""
        pairs = self.significant[["x", "y"]].stack().dropna().droplevel(1)
        once = pairs.reset_index().drop_duplicates().iloc[:, 1]
        return once.value_counts().rename_axis("channel").rename("copulas")

    def summary(self, most: int = 10) -> str:
        """The verdict and the ``most`` clearest copulas, in words."""
        found, differ = self.significant, self.pvalue <= self.alpha
        verdict = "The conditions {} differ" if differ else "No difference was found between {}"
        how = "within each of" if self.design == "within" else "among"
        units = f"{self.n_subjects:,} {self.unit.removesuffix('s')}s"
        lines = [
            f"{verdict.format(listing(self.conditions))} (p = {self.pvalue:.2g}).",
            f"Labels were shuffled {self.n_resamples:,} times {how} {units}.",
        ]
        if differ and found.empty:
            count = len(self.table)
            lines += [
                "",
                f"The difference is spread out: none of {count:,} copulas shows it alone.",
            ]
        elif differ:
            lines += [
                "",
                f"{len(found):,} of {len(self.table):,} copulas differ, allowing for the search:",
            ]
            lines += [self._line(row) for row in found.head(most).to_dict("records")]
            lines += [f"  and {len(found) - most:,} more"] * (len(found) > most)
            lines += [f"Most often in channel {listing(self.channels.index[:5])}."] * bool(
                len(self.channels)
            )
        return "\n".join(lines)

    def _line(self, row: dict[str, Any]) -> str:
        each = [(row[f"in {condition}"], condition) for condition in self.conditions]
        said = ", ".join(f"{value:z.2f} in {name}" for value, name in each if np.isfinite(value))
        return (
            f"  {row['name']} (p = {row['pvalue_adjusted']:.2g})"
            + f": correlation {said}" * bool(said)
        )

    def review(self, panel: Panel) -> Summary:
        # Not documented for users: what the command prints, and its page shows.
        headline, verdict, *lines = self.summary().splitlines()
        warnings = [note for note in self.notes if note.code in _WARNINGS]
        notes = [note for note in self.notes if note not in warnings]
        return Summary(headline.rstrip("."), verdict, lines[1:], warnings, notes, panel.left_out)

    def __repr__(self) -> str:
        return "\n".join([self.summary(), *self.notes])
