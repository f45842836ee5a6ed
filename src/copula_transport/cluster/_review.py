"""All that is known of a clustering, for the terminal, the run's record and the page."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import pandas as pd

from ..data._notes import Note
from ..data._panel import Panel
from ._estimator import CopulaClustering
from ._explain import Explanation
from ._findings import FINDINGS
from ._stability import UNSTABLE, Stability
from ._summary import describe, finding

_FEATURE_KEYS = ("name", "view", "effect", "measure", "inside", "outside")


@dataclass(frozen=True, eq=False)
class Review:
    """A ``model`` of the series in ``panel``, with its checks. ``stability`` may be untested."""

    model: CopulaClustering
    panel: Panel
    explanation: Explanation
    agreement: pd.DataFrame
    stability: Stability | None

    @classmethod
    def of(cls, model: CopulaClustering, panel: Panel, stability: bool | None) -> Self:
        """Run the checks; that of stability if asked or, for None, if it is cheap."""
        wanted = model.stability_is_cheap() if stability is None else stability
        tested = model.stability() if wanted and model.n_clusters_ > 1 else None
        return cls(model, panel, model.explain(), model.agreement(), tested)

    @cached_property
    def evidence(self) -> pd.DataFrame:
        """For each k."""
        return self.model.evidence()

    @property
    def warnings(self) -> list[Note]:
        """The notes on the clusters, as opposed to those on the data."""
        return [note for note in self.model.notes_ if note.code in FINDINGS] + self.model.advice()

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
        return {"finding": finding(results), **results, "left_out": self.panel.left_out}
