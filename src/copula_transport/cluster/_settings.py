"""What a clustering was asked for, and the space that follows from it."""

from dataclasses import dataclass
from typing import Any

from .._errors import InputError, check_choice, check_count
from ..copulas._empirical import check_bins
from ..data._convert import as_panel
from ..data._panel import Panel
from ..intra._distance import as_recordings
from ..prepare._usable import check_usable
from ._algorithms import ALGORITHMS
from ._spaces import Space, inter_space, intra_space


@dataclass(frozen=True)
class Settings:
    """The estimator's parameters; see `CopulaClustering`."""

    n_clusters: int | str
    by: str
    views: Any
    bins: int | None
    transform: str | None
    method: str
    weights: Any
    algorithm: str
    remove_market: bool
    signed: bool
    n_jobs: int | None

    def dependence(self, panel: Panel) -> str:
        """``by``, with "auto" resolved for this panel."""
        if self.by != "auto":
            return self.by
        table = len(panel.channels) == 1 and panel.shared_time and self.views is None
        return "inter" if table or self.remove_market else "intra"

    def load(self, X: Any) -> tuple[Panel, str]:
        """The usable panel and the kind of dependence, once the options are known to suit them."""
        by = check_choice("by", self.by, ("auto", "intra", "inter"))
        check_choice("algorithm", self.algorithm, ALGORITHMS)
        panel = check_usable(as_recordings(X) if by == "intra" else as_panel(X))
        if self.n_clusters != "auto":
            k = check_count("The number of clusters, unless 'auto',", self.n_clusters)
            if k > len(panel):
                raise InputError(f"{len(panel)} series cannot form {k} clusters. Ask for fewer.")
        by = self.dependence(panel)
        misplaced = {
            "intra": {"remove_market": self.remove_market, "signed": not self.signed},
            "inter": {
                "views": self.views is not None,
                "weights": self.weights != "learn",
                "method": self.method not in ("auto", "exact"),
                "algorithm": self.algorithm == "kmeans",
            },
        }
        for option, given in misplaced[by].items():
            if given:
                raise InputError(
                    f"{option}={getattr(self, option)!r} does not apply to {by}-dependence. "
                    "Leave it out, or change 'by'."
                )
        return panel, by

    def space(self, panel: Panel, by: str) -> tuple[Space, Panel]:
        """The series' space, and their levels with notes on all that was done to them."""
        if by == "inter":
            bins = check_bins(self.bins)
            return inter_space(panel, self.transform, bins, self.signed, self.remove_market)
        options = {name: getattr(self, name) for name in ("views", "bins", "method", "weights")}
        return intra_space(panel, self.transform, n_jobs=self.n_jobs, **options)
