"""All that a run found through time, for the terminal, the run's record and the page."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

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
class RollingMeans:
    """The mean TDC in each window: of all pairs, and of each of the ``series`` with the others.

    ``pairs`` is the matrix of means over the windows, and ``whole`` has every value, if kept.
    """

    mean: pd.Series
    series: pd.DataFrame
    pairs: pd.DataFrame
    whole: RollingTDC | None

    @classmethod
    def of(cls, parts: Iterable[RollingTDC], all_pairs: bool) -> Self:
        """Sum one part at a time. A lone part is kept, if its pairs are few or are asked for."""
        means, series, totals = [], [], np.zeros(())
        for part in parts:
            value, pairs = part.value, part.value.columns
            codes, names = pd.factorize(np.concatenate([pairs.get_level_values(i) for i in (0, 1)]))
            # For each window, the values and then whether each is known.
            both = np.stack([value.fillna(0), value.notna()])
            sums = np.array([[np.bincount(codes, np.tile(w, 2)) for w in half] for half in both])
            means.append(part.mean)
            series.append(pd.DataFrame(sums[0], value.index) / sums[1])
            totals = totals + both.sum(axis=1)
        index, matrix = name_index(names), np.full((len(names), len(names)), np.nan)
        x, y = codes.reshape(2, -1)
        matrix[x, y] = matrix[y, x] = pd.Series(totals[0]) / totals[1]
        kept = len(means) == 1 and (all_pairs or len(pairs) <= MOST_LISTED_PAIRS)
        frames = pd.concat(series).set_axis(index, axis=1), pd.DataFrame(matrix, index, index)
        return cls(pd.concat(means), *frames, part if kept else None)


@dataclass(frozen=True, eq=False)
class RegimeReview:
    """The regimes ``found`` in ``panel``, its ``moves`` between two periods, or both."""

    panel: Panel
    found: Regimes | None
    rolling: RollingMeans | None
    moves: PeriodComparison | None

    @property
    def text(self) -> str:
        """The summary of each part."""
        return "\n\n".join(part.summary() for part in (self.found, self.moves) if part)

    @cached_property
    def notes(self) -> list[Note]:
        """What was done to the data, and what was noticed in them."""
        parts = [part for part in (self.found, self.moves) if part]
        notes = list(dict.fromkeys(note for part in parts for note in part.notes))
        if self.rolling and not self.rolling.whole:
            windows, n = self.rolling.series.shape
            text = (
                f"rolling_tdc.csv was not written: it would have {windows * n * (n - 1) // 2:,} "
                "rows. rolling_means.csv has each series' mean; add --all-pairs for every pair."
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
