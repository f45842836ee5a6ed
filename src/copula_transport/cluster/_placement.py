"""Where new series fall among a model's clusters, for the terminal, the record and the page."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from .._errors import listing
from ..data._notes import Note
from ..data._panel import Panel
from ..data._summary import Summary
from ..prepare._cautions import cautions
from ._estimator import CopulaClustering


@dataclass(frozen=True, eq=False)
class Placement:
    """The ``table`` that ``model.assign`` gave for the series of ``panel``."""

    model: CopulaClustering
    panel: Panel
    table: pd.DataFrame

    @cached_property
    def summary(self) -> Summary:
        """The findings in words."""
        k, warnings = self.model.n_clusters_, cautions(self.panel)
        if doubtful := list(self.table.index[self.table["silhouette"] < 0]):
            text = f"On a border, nearer on average to another cluster: {listing(doubtful)}."
            warnings.insert(0, Note("border", text, doubtful))
        return Summary(
            f"Assigned {len(self.table):,} series to the model's {k} cluster{'s' * (k > 1)}",
            warnings=warnings,
            notes=self.panel.notes,
            left_out=self.panel.left_out,
        )
