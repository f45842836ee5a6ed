"""What a table of pairs comes to, for the terminal, the run's record and the page."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._types import Array, Floats
from ..data._names import name_index
from ..inter._matched import listed_masses
from ..inter._ranked_pairs import align
from ..prepare._recipe import Prepared

WEAK_CORRELATION = 0.1
_PLAIN = ("together", "opposite", "none")


@dataclass(frozen=True, eq=False)
class PairReview:
    """A `pair_table` of ``series``, read at the false-discovery rate ``alpha``."""

    table: pd.DataFrame
    series: Prepared
    alpha: float
    bins: int

    @cached_property
    def dependent(self) -> Array:
        """Which rows of the table are discoveries."""
        return (self.table["pvalue_adjusted"] <= self.alpha).to_numpy()

    @property
    def missed(self) -> pd.DataFrame:
        """The dependent pairs that correlation does not see."""
        shaped = self.table["pattern"].notna() & ~self.table["pattern"].isin(_PLAIN)
        return self.table[shaped & (self.table["spearman"].abs() < WEAK_CORRELATION)]

    @property
    def patterns(self) -> dict[str, int]:
        """How many pairs show each pattern, the commonest first."""
        return self.table["pattern"].value_counts().drop("none", errors="ignore").to_dict()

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
            "n_noted": int((self.table["note"] != "").sum()),
            "median": self.table["calibrated"].median() if self.table["tdc"].count() else np.nan,
            "strongest": self.strongest(top),
        }

    def copulas(self, pairs: pd.DataFrame) -> list[Floats]:
        """The copula of each of these rows, averaged over the channels."""
        if pairs.empty:
            return []
        positions = [self.series.panel.position(name) for name in (*pairs["x"], *pairs["y"])]
        x, y = np.arange(len(positions)).reshape(2, -1)
        return [*listed_masses(align(self.series.take(positions)), x, y, self.bins).mean(axis=1)]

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
