"""What a clustering was asked for, and the space that follows from it."""

from dataclasses import dataclass, replace
from typing import Any

from .._errors import InputError, check_choice, check_count
from .._memory import check_memory
from ..copulas._empirical import check_bins
from ..data._panel import Panel
from ..intra._metric import fit_metric
from ..prepare._prepare import prepare
from ..prepare._recipe import Prepared
from ._algorithms import ALGORITHMS
from ._aligned_space import aligned_space
from ._inter_space import InterSpace
from ._intra_space import IntraSpace
from ._landmarks import MAX_LANDMARKS
from ._space import Space

# At the peak of a fit by inter. The search for cycles takes far more than the ranks.
_BYTES_PER_VALUE, _BYTES_PER_CLEANED_VALUE, _BYTES_PER_PAIR = 15, 130, 100


@dataclass(frozen=True)
class Settings:
    """The estimator's parameters; see `CopulaClustering`."""

    n_clusters: int | str
    by: str
    views: Any
    amplitude: bool
    align: bool
    bins: int | None
    transform: str | None
    method: str
    weights: Any
    algorithm: str
    given: Any
    remove_market: bool
    signed: bool
    n_jobs: int | None

    @property
    def k(self) -> int | str:
        """``n_clusters``, once it is known to be one."""
        if self.n_clusters == "auto":
            return "auto"
        return check_count("The number of clusters, unless 'auto',", self.n_clusters)

    def dependence(self, panel: Panel) -> str:
        """``by``, resolved for this panel, once the other options are known to suit it."""
        by = check_choice("by", self.by, ("auto", "intra", "inter"))
        check_choice("algorithm", self.algorithm, ALGORITHMS)
        if by == "auto":
            table = len(panel.channels) == 1 and panel.shared_time and self.views is None
            held = self.remove_market or self.given is not None
            by = "inter" if (table and not (self.amplitude or self.align)) or held else "intra"
        misplaced = {
            "intra": {
                "given": self.given is not None,
                "remove_market": self.remove_market,
                "signed": not self.signed,
            },
            "inter": {
                "views": self.views is not None,
                "amplitude": self.amplitude,
                "align": self.align,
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
        if self.align and (self.method not in ("auto", "embedding") or self.algorithm == "kmeans"):
            raise InputError(
                "align=True moves embedded copulas, which have no exact distance or barycentre. "
                "Leave out method and algorithm='kmeans'."
            )
        return by

    def prepare(self, panel: Panel, least: int | None = None, strict: bool = True) -> Prepared:
        """Fit the recipe. Given ``least``, unusable series are left out if so many remain."""
        if self.remove_market and self.given is not None:
            raise InputError("remove_market=True means given='market'. Give only one of the two.")
        by = self.dependence(panel)
        if by == "inter":
            _check_room(panel, self.transform not in (None, "none"))
        options: dict[str, Any] = {
            "given": "market" if self.remove_market else self.given,
            "spans": by == "inter",
            "strict": strict,
            "least": least,
        }
        return prepare(panel, self.transform, by=by, all_pairs=True, **options)

    def space(self, series: Prepared) -> Space:
        """The space of prepared series."""
        if isinstance(k := self.k, int) and k > len(series):
            raise InputError(f"{len(series)} series cannot form {k} clusters. Ask for fewer.")
        if series.recipe.by == "inter":
            return InterSpace(series, check_bins(self.bins), self.signed)
        names = ("views", "amplitude", "bins", "method", "weights")
        options = {name: getattr(self, name) for name in names}
        if self.align:
            return aligned_space(series, self.n_clusters, self.n_jobs, options)
        moves = replace(series.moves, labels=None, origins=None)
        return IntraSpace(series.recipe, *fit_metric(moves, n_jobs=self.n_jobs, **options), moves)


def _check_room(panel: Panel, cleans: bool) -> None:
    """By inter, all the series are prepared at once, and all pairs of landmarks are scored."""
    values, pairs = len(panel.channels) * panel.lengths.sum(), min(len(panel), MAX_LANDMARKS) ** 2
    check_memory(
        (_BYTES_PER_CLEANED_VALUE if cleans else _BYTES_PER_VALUE) * values
        + _BYTES_PER_PAIR * pairs,
        f"Clustering {len(panel):,} series by inter",
        "Choose fewer series or a shorter period, or resample; then assign the other series.",
    )
