"""All that a run found through time, for the terminal, the run's record and the page."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..cluster._explain import ClusterExplanation
from ..data._panel import Panel
from ..data._summary import Summary
from ..prepare._cautions import cautions
from ._periods import PeriodComparison
from ._regimes import Regimes
from ._rolling import RollingTDC


@dataclass(frozen=True, eq=False)
class RegimeReview:
    """The regimes ``found`` in ``panel``, its ``moves`` between two periods, or both."""

    panel: Panel
    found: Regimes | None
    rolling: RollingTDC | None
    moves: PeriodComparison | None

    @property
    def text(self) -> str:
        """The summary of each part."""
        return "\n\n".join(part.summary() for part in (self.found, self.moves) if part)

    @cached_property
    def summary(self) -> Summary:
        """The findings in words."""
        headline, *lines = self.text.splitlines()
        notes = (note for part in (self.found, self.moves) if part for note in part.notes)
        return Summary(
            headline.rstrip(".:"),
            lines=lines,
            warnings=cautions(self.panel),
            notes=tuple(dict.fromkeys(notes)),
            left_out=self.panel.left_out,
        )

    def explained(self) -> list[ClusterExplanation]:
        """What sets each regime's windows apart, if there are several regimes of windows."""
        model = self.found.model if self.found else None
        return model.explain(top=2).clusters if model is not None and model.n_clusters_ > 1 else []

    def by_series(self, count: int) -> Iterator[tuple[Hashable, pd.Series, pd.Series]]:
        """Each name, its mean TDC with the others by window, and its closest on average."""
        if self.rolling is None:
            return
        value = self.rolling.value
        sides = np.concatenate([value.columns.get_level_values(side) for side in (0, 1)])
        (codes, names), means = pd.factorize(sides), value.mean().to_numpy()
        x, y = codes.reshape(2, -1)
        for code, name in enumerate(names):
            own = np.flatnonzero((x == code) | (y == code))
            partners = pd.Series(means[own], names[(x + y - code)[own]])
            yield name, value.iloc[:, own].mean(axis=1), partners.dropna().nlargest(count)
