"""All that a run found through time, for the terminal, the run's record and the page."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .._types import Array
from ..cluster._explain import ClusterExplanation
from ..data._names import name_index
from ..data._notes import Note
from ..data._panel import Panel
from ..data._summary import Summary
from ..prepare._cautions import cautions
from ._periods import PeriodComparison
from ._regimes import Regimes
from ._rolling import RollingTDC

# Those of 100 series. Past this, a row for each window and pair runs to tens of megabytes.
MOST_LISTED_PAIRS = 4_950
_DOUBTS = ("no_gap", "ties")


@dataclass(frozen=True, eq=False)
class RegimeReview:
    """The regimes ``found`` in ``panel``, its ``moves`` between two periods, or both.

    ``all_pairs`` asks for the rolling value of every pair, however many there are.
    """

    panel: Panel
    found: Regimes | None
    rolling: RollingTDC | None
    moves: PeriodComparison | None
    all_pairs: bool = False

    @property
    def lists_pairs(self) -> bool:
        """Whether the results hold each pair's rolling value, besides each series' mean."""
        return self.rolling is not None and (
            self.all_pairs or self.rolling.value.shape[1] <= MOST_LISTED_PAIRS
        )

    @property
    def text(self) -> str:
        """The summary of each part."""
        return "\n\n".join(part.summary() for part in (self.found, self.moves) if part)

    @cached_property
    def notes(self) -> list[Note]:
        """What was done to the data, and what was noticed in them."""
        parts = [part for part in (self.found, self.moves) if part]
        notes = list(dict.fromkeys(note for part in parts for note in part.notes))
        if self.rolling is not None and not self.lists_pairs:
            text = (
                f"rolling_tdc.csv was not written: it would have {self.rolling.value.size:,} rows. "
                "rolling_means.csv has each series' mean; add --all-pairs for every pair."
            )
            notes.append(Note("pairs_not_listed", text))
        return notes

    @cached_property
    def summary(self) -> Summary:
        """The findings in words."""
        headline, *lines = self.text.splitlines()
        doubts = [note for note in self.notes if note.code in _DOUBTS]
        return Summary(
            headline.rstrip(".:"),
            lines=lines,
            warnings=[*doubts, *cautions(self.panel)],
            notes=[note for note in self.notes if note not in doubts],
            left_out=self.panel.left_out,
        )

    def explained(self) -> list[ClusterExplanation]:
        """What sets each regime's windows apart, if there are several regimes of windows."""
        model = self.found.model if self.found else None
        return model.explain(top=2).clusters if model is not None and model.n_clusters_ > 1 else []

    @cached_property
    def means(self) -> pd.DataFrame:
        """Each series' mean TDC with the others: a row for each window, and a column for each."""
        if self.rolling is None:
            return pd.DataFrame()
        value, (names, ends) = self.rolling.value, self._pairs
        columns = [value.iloc[:, own].mean(axis=1) for own, _ in ends]
        return pd.concat(columns, axis=1).set_axis(names, axis=1)

    def partners(self, count: int) -> Iterator[pd.Series]:
        """For each column of `means`, the mean TDC of the series that are closest to it."""
        if self.rolling is None:
            return
        means, (names, ends) = self.rolling.value.mean().to_numpy(), self._pairs
        for own, others in ends:
            yield pd.Series(means[own], names[others]).dropna().nlargest(count)

    @cached_property
    def _pairs(self) -> tuple[pd.Index, list[tuple[Array, Array]]]:
        """The names; and for each, the places of its pairs and the other series in them."""
        assert self.rolling is not None
        pairs = self.rolling.value.columns
        codes, names = pd.factorize(np.concatenate([pairs.get_level_values(i) for i in (0, 1)]))
        others = np.roll(codes, len(pairs))
        places = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
        return name_index(names), [(own % len(pairs), others[own]) for own in places]
