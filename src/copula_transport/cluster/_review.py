"""All that is known of a clustering, for the terminal, the run's record and the page."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ..data._panel import Panel
from ..data._summary import Summary
from ..prepare._cautions import cautions
from ._estimator import CopulaClustering
from ._explain import Explanation
from ._portraits import Portrait, channel_effects, portraits
from ._stability import UNSTABLE, Stability
from ._summary import describe, summarise

_FEATURE_KEYS = ("name", "view", "effect", "measure", "inside", "outside")


@dataclass(frozen=True, eq=False)
class Review:
    """A ``model`` of the series in ``panel``, with its checks. ``stability`` may be untested.

    ``changes`` are those since an earlier run, if the model follows one.
    """

    model: CopulaClustering
    panel: Panel
    explanation: Explanation
    agreement: pd.DataFrame
    stability: Stability | None
    changes: pd.DataFrame | None = None

    @classmethod
    def of(
        cls,
        model: CopulaClustering,
        panel: Panel,
        stability: bool | None,
        changes: pd.DataFrame | None,
    ) -> Self:
        """Run the checks; that of stability in full if asked or, for None, in a few seconds."""
        tested = None
        if stability is not False and model.n_clusters_ > 1:
            tested = model.stability() if stability else model.quick_stability()
        return cls(model, panel, model.explain(), model.agreement(), tested, changes)

    @cached_property
    def evidence(self) -> pd.DataFrame:
        """For each k."""
        return self.model.evidence()

    @property
    def summary(self) -> Summary:
        """The findings in words."""
        return summarise(self.results)

    def nesting(self) -> dict[int, pd.DataFrame]:
        """For each level, if there are several: how its clusters (rows) share the fitted ones.

        Rows and columns are ordered so that clusters which overlap line up.
        """
        levels, fitted = self.model.levels(), self.model.labels_
        tables = {k: pd.crosstab(labels.to_numpy(), fitted) for k, labels in levels.items()}
        order = np.lexsort([table.idxmax() for table in reversed(tables.values())])
        for k, table in tables.items():
            centres = table[order] @ np.arange(len(order)) / table.sum(axis=1)
            tables[k] = table.loc[centres.sort_values(kind="stable").index, order]
        return tables if len(tables) > 1 else {}

    def portraits(self) -> list[Portrait]:
        """The neighbours and copulas of each landmark."""
        return portraits(self.model, self.explanation)

    def channel_effects(self, most: int) -> pd.DataFrame:
        """How far each channel sets each of the ``most`` largest clusters apart; intra only."""
        return channel_effects(self.model, self.explanation, most)

    def against(self, known: pd.Series) -> pd.DataFrame:
        """How many series of each known class are in each cluster, the largest class first."""
        clusters = self.model.members_["cluster"]
        counts = pd.crosstab(known.reindex(clusters.index).to_numpy(object), clusters.to_numpy())
        return counts.iloc[(-counts.sum(axis=1).to_numpy()).argsort(kind="stable")]

    @cached_property
    def results(self) -> dict[str, Any]:
        """What was found, as plain values."""
        results, tested = describe(self.model), self.stability
        for cluster, one in zip(results["clusters"], self.explanation.clusters, strict=True):
            features = [{key: getattr(f, key) for key in _FEATURE_KEYS} for f in one.features]
            cluster.update(summary=one.summary, features=features)
        results["agreement"] = self.agreement.to_dict("index")
        results["stability"] = tested and {
            "overall": tested.overall,
            "between_halves": tested.between_halves,
            "halves_agree": tested.halves_agree,
            "clusters": tested.clusters.join(tested.verdicts).reset_index().to_dict("records"),
            "wavering": list(tested.series.index[tested.series["resampling"] < UNSTABLE]),
            "notes": tested.notes,
        }
        if self.changes is not None:
            results["changes"] = self.changes.to_dict("records")
        results["warnings"] += tuple(cautions(self.panel))
        return {"finding": summarise(results).finding, **results, "left_out": self.panel.left_out}
