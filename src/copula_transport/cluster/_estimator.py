"""The scikit-learn estimator."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from html import escape
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._errors import InputError, check_count
from .._types import Array, Floats
from ..data._convert import as_panel
from ..data._names import name_index
from ..data._notes import Note
from ..data._panel import Panel
from ..data._query import resolve_query
from ..intra._distance import as_recordings
from ..intra._neighbours import nearest_table
from ..intra._transformer import collection_tags
from ..parallel._task import one_blas_thread
from ..prepare._factors import as_given
from ..prepare._recipe import Prepared
from ._agreement import agreement, known_labels
from ._algorithms import LINKAGES, medoids, silhouettes, tree
from ._aligned_space import AlignedSpace
from ._amplitude import amplitude_notes
from ._continuity import continued
from ._explain import Explanation, explain
from ._findings import findings
from ._inter_space import InterSpace
from ._landmarks import choose_landmarks, compare
from ._levels import evidence_of, level_labels
from ._outliers import are_outliers
from ._population import newcomers, population
from ._settings import Settings
from ._solution import placing, solve
from ._space import Population
from ._stability import RUNS, Stability, affordable, stability
from ._store import Fit, load_fit, save_fit
from ._stream import Stream
from ._subjects import placing_by_centres, subject_notes
from ._summary import as_text, describe
from ._tails import tail_table


class CopulaClustering(ClusterMixin, BaseEstimator):
    """Cluster series by how their channels move (intra) or how they move together (inter).

    Nothing is random: the same series give the same clusters, with the same numbers, in any
    order and on any number of workers. Printing a fitted model summarises its clusters;
    `stability`, `agreement` and `explain` say how far to trust them and what they mean.

    Parameters
    ----------
    n_clusters : int or "auto"
        "auto" gives one cluster when there is no clear structure. `levels` gives the coarser and
        finer clusters that the data also support.
    by : {"auto", "intra", "inter"}
        "auto" is inter for one-channel series that share a time axis, and intra otherwise.
    views, bins, method, weights
        As in `distance_matrix`. Only ``bins`` applies to inter, and ``method="auto"`` is the
        embedding for every view.
    amplitude : bool
        For intra: also compare level and scale, as far as the data bear them out. Use it when
        the sensors are calibrated alike.
    align : bool
        For intra: remove what is particular to each of the ``groups`` given to `fit`, to find the
        states that subjects share. Amplitude then counts, relative to each subject's own.
    transform : {"auto", "none", "diff", "log"}
        See `take_changes`. "auto" turns prices and spreads into changes.
    algorithm : {"auto", "spectral", "ward", "average", "complete", "single", "kmedoids", "kmeans"}
        "auto" is spectral; Ward for tiny or cleanly parted clusters; average linkage once the
        market is removed. "kmeans" uses Wasserstein barycentres.
    given : "market", names or data, optional
        For inter: what to hold fixed first, as in `pair_table`. Named series are not clustered.
    remove_market : bool
        The same as ``given="market"``.
    signed : bool
        For inter: whether opposite movers are far apart.
    n_jobs : int
        Threads to use; -1 is all cores.

    Attributes
    ----------
    labels_ : ndarray
        The cluster of each series. Cluster 0 is the largest.
    n_clusters_, by_, transform_, method_, algorithm_
        What "auto" came to.
    weights_ : dict
        Each view's share of the weight; empty for inter.
    members_ : DataFrame
        By series name: ``cluster``, ``silhouette``, ``outlier`` and ``medoid``.
    names_, channels_, medoids_, outliers_ : list
        Names. ``medoids_`` holds the most central series of each cluster.
    distances_ : DataFrame
        Between all series or, past 2,000, between that many landmarks.
    landmarks_ : ndarray
        The positions of the series in ``distances_``.
    recipe_ : Recipe
        The preparation, which `assign` replays.
    notes_ : tuple of Note
        What was done to the data, and what to know before relying on the result.

    Examples
    --------
    >>> import copula_transport as ct
    >>> model = ct.CopulaClustering(by="inter").fit(ct.simulate_cds())
    >>> model.n_clusters_, model.transform_
    (3, 'log')
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        by: str = "auto",
        views: str | Sequence[str] | None = None,
        amplitude: bool = False,
        align: bool = False,
        bins: int | None = None,
        transform: str | None = "auto",
        method: str = "auto",
        weights: str | Mapping[str, float] = "learn",
        algorithm: str = "auto",
        given: Any = None,
        remove_market: bool = False,
        signed: bool = True,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_clusters = n_clusters
        self.by = by
        self.views = views
        self.amplitude = amplitude
        self.align = align
        self.bins = bins
        self.transform = transform
        self.method = method
        self.weights = weights
        self.algorithm = algorithm
        self.given = given
        self.remove_market = remove_market
        self.signed = signed
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        return collection_tags(super().__sklearn_tags__())

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing. A pipeline calls this, taking the option ``transform`` for a method."""
        return self

    def __str__(self) -> str:
        return as_text(describe(self)) if hasattr(self, "labels_") else repr(self)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """A notebook shows the clusters above scikit-learn's diagram of the parameters."""
        bundle = super()._repr_mimebundle_(**options)
        if hasattr(self, "labels_"):
            bundle["text/plain"] = f"{self!r}\n{self}"
            bundle["text/html"] = f"<pre>{escape(str(self))}</pre>{bundle.get('text/html', '')}"
        return bundle

    def fit(self, X: Any, y: Any = None, *, groups: Any = None) -> Self:
        """Cluster a collection of series, from subjects ``groups`` (see `as_panel`).

        ``y`` is ignored.
        """
        panel = as_panel(as_recordings(X) if self.by == "intra" else X, groups=groups)
        self.fit_panel(panel, as_given(self.given, X))
        return self

    def fit_panel(self, panel: Panel, given: Any, least: int | None = None) -> Panel:
        # Not documented for users. Given ``least``, unusable series are left out if so many
        # remain. Returns those that were kept, with their values as they were read.
        settings = Settings(**self.get_params() | {"given": given})
        with one_blas_thread():
            space, prepared, as_read = population(settings, panel, least)
            self._fit(space, prepared)
        return as_read

    def fit_prepared(self, series: Prepared) -> Self:
        # Not documented for users: `regimes` and `cluster_periods` prepare the series themselves.
        with one_blas_thread():
            return self._fit(Settings(**self.get_params()).space(series), series.panel)

    def _fit(self, space: Population, panel: Panel) -> Self:
        shared = isinstance(space, AlignedSpace) and space.n_states > 1 and space.n_states
        landmarks = choose_landmarks(space, k := shared or self.n_clusters, self.n_jobs)
        space = space.holding(landmarks) if isinstance(space, Stream) else space
        solution = solve(space, k, self.algorithm, self.n_jobs, landmarks)
        notes = (
            *panel.notes,
            *(note for note in space.recipe.notes if note not in panel.notes),
            *findings(solution, panel.names, space),
            *subject_notes(solution.labels, panel.groups, self.align),
        )
        return self._adopt(Fit(panel.names, notes, space, solution), panel)

    def _adopt(self, fit: Fit, panel: Panel | None) -> Self:
        """Set the fitted attributes. ``panel`` is None in a model that was loaded."""
        names, self.notes_, space, solution = fit
        self._space, self._solution, self._panel = space, solution, panel
        self._derived: dict[str, Any] = {}
        self.recipe_, self.names_ = space.recipe, list(names)
        self.channels_, self.n_features_in_ = (
            list(space.recipe.channels),
            len(space.recipe.channels),
        )
        self.labels_, self.algorithm_ = solution.labels, solution.algorithm
        self.n_clusters_, self.landmarks_ = int(solution.labels.max()) + 1, solution.landmarks
        self.by_, self.transform_ = space.recipe.by, space.recipe.transform
        self.method_, self.weights_ = space.method, space.weights
        index, landmarks = name_index(names, "series"), solution.landmarks
        self.distances_ = pd.DataFrame(
            solution.distances, index[landmarks], index[landmarks].rename(None), copy=False
        )
        central = landmarks[medoids(solution.distances, solution.labels[landmarks])]
        outlying = are_outliers(solution.isolation)
        self.medoids_, self.outliers_ = list(index[central]), list(index[outlying])
        self.members_ = pd.DataFrame(
            {
                "cluster": solution.labels,
                "silhouette": solution.silhouettes,
                "outlier": outlying,
                "medoid": np.isin(np.arange(len(index)), central),
            },
            index,
        )
        return self

    def follow(self, previous: "CopulaClustering | str | os.PathLike[str]") -> pd.DataFrame:
        """Continue an earlier model, or its file: keep its numbers, and move only on evidence.

        A series that this fit would place otherwise moves if it is clearly nearer its new cluster
        than its old one; new series join their neighbours. This model takes the result.

        Returns
        -------
        DataFrame
            A row for each ``series`` that changed: the ``change`` ("moved", "joined" or "left"),
            its cluster ``before`` and ``after``, and a move's ``pvalue``, adjusted for all series.
        """
        panel = self._series("continue another")
        earlier = previous if isinstance(previous, CopulaClustering) else load_model(previous)
        check_is_fitted(earlier)
        if earlier.by_ != self.by_:
            raise InputError(
                f"The earlier run clustered by {earlier.by_}, and this one by {self.by_}. "
                "Use the same 'by' for both."
            )
        with one_blas_thread():
            solution, changes, notes = continued(
                self._space, self._solution, self.names_, earlier.members_["cluster"], self.n_jobs
            )
        notes = [*panel.notes, *notes, *findings(solution, self.names_, self._space)]
        self._adopt(Fit(self.names_, tuple(notes), self._space, solution), panel)
        return changes

    def predict(self, X: Any, *, groups: Any = None) -> Array:
        """The cluster of each new series, by a vote of its nearest fitted ones."""
        return self.assign(X, groups=groups)["cluster"].to_numpy(copy=True)

    def assign(self, X: Any, *, groups: Any = None) -> pd.DataFrame:
        """For each new series: its ``cluster``, ``silhouette``, ``nearest`` and ``distance``.

        ``recipe_`` is replayed first, so a model that was fitted on windows has a row for each
        window of a longer series. ``attrs["notes"]`` says what was done. With ``align``, each of
        the ``groups`` is aligned from the series given here, so pass all of a subject's together.
        """
        check_is_fitted(self)
        return self.assign_shaped(self.recipe_.shaped(as_panel(X, groups=groups)))

    def assign_shaped(self, panel: Panel) -> pd.DataFrame:
        # Not documented for users, as above.
        new, notes = newcomers(self._space, panel, self.n_jobs)
        known, reference = self.labels_[self.landmarks_], self._space.take(self.landmarks_)
        summary = partial(placing, known)
        if isinstance(reference, AlignedSpace):
            summary = partial(placing_by_centres, known, self._solution.distances)
        labels, fits, near, gaps = compare(
            new, np.arange(len(new)), reference, summary, self.n_jobs
        )
        columns = {
            "cluster": labels,
            "silhouette": fits,
            "nearest": self.distances_.index[near[:, 0]],
            "distance": gaps[:, 0],
        }
        table = pd.DataFrame(columns).set_axis(name_index(panel.names, "series"))
        table.attrs["notes"] = notes
        return table

    def score(self, X: Any, y: Any = None) -> float:
        """The mean silhouette of new series in the fitted clusters.

        For inter, a frame of the fitted series on other dates, which is how scikit-learn splits
        a frame, gives the silhouette of their clusters on those dates.
        """
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame) and self.by_ == "inter" and self._panel is not None:
            panel = self.recipe_.shaped(X)
            shared = panel.calendar()[0].isin(self._panel.calendar()[0]).any()
            if panel.names == self.names_ and not shared:
                distances = self._space.place(panel, self.n_jobs)[0].distances(None, self.n_jobs)
                return float(silhouettes(distances, self.labels_).mean())
        return float(self.assign(X)["silhouette"].mean())

    def evidence(self) -> pd.DataFrame:
        """The figures behind the automatic k, with a row for each candidate.

        ``p_value`` and ``score`` test against one population. If any k passes, that of the best
        ``quality`` is chosen: ``modularity``, plus twice the mean ``silhouette``, plus half the
        least if that is positive. ``level`` marks it and the other `levels`, at which ``eigengap``
        plus ``silhouette`` peaks.
        """
        return self._once("evidence", lambda: evidence_of(self._solution, self.by_)).copy()

    def levels(self) -> pd.DataFrame:
        """Each series' cluster at every well-supported k, coarse to fine, without a second fit.

        Columns are named by their k, and that of ``n_clusters_`` holds ``labels_``. Each level
        is clustered by itself, so a fine cluster may straddle two coarse ones.

        Examples
        --------
        >>> import numpy as np, copula_transport as ct
        >>> rng, sector = np.random.default_rng(0), np.arange(48) // 8
        >>> X = 1.5 * rng.normal(size=(2, 500))[sector // 3] + rng.normal(size=(6, 500))[sector]
        >>> ct.CopulaClustering().fit(X + rng.normal(size=X.shape)).levels().columns.tolist()
        [2, 6]
        """
        evidence = self.evidence()
        labels = self._once(
            "levels", lambda: level_labels(self._space, self._solution, evidence, self.n_jobs)
        )
        return pd.DataFrame(labels, self.members_.index).rename_axis(columns="k")

    def advice(self) -> list[Note]:
        # Not documented for users. It costs a small second fit, so only a summary asks for it.
        return self._once(
            "advice",
            lambda: amplitude_notes(self._space.take(self.landmarks_), self._solution, self.n_jobs),
        )

    def _once(self, key: str, compute: Callable[[], Any]) -> Any:
        check_is_fitted(self)
        if key not in self._derived:
            with one_blas_thread():
                self._derived[key] = compute()
        return self._derived[key]

    def linkage(self) -> Floats:
        """SciPy's linkage matrix of ``distances_``: the fitted linkage if any, else Ward's."""
        check_is_fitted(self)
        if len(self.distances_) < 2:
            raise InputError("A dendrogram needs at least two series.")
        return tree(
            self._solution.distances, self.algorithm_ if self.algorithm_ in LINKAGES else "ward"
        )

    def stability(self, *, n_resamples: int = RUNS, rng: Any = 0) -> Stability:
        """How well each cluster and series survives block resampling, halves and dropped series.

        Each run keeps the fitted k, weights and algorithm. All runs together cost about as much
        as ``n_resamples`` fits. If the series have three or more groups, whole groups are dropped.

        Parameters
        ----------
        n_resamples : int
            The runs of resampling, and of dropping.
        rng : int or numpy.random.Generator
        """
        panel, count = (
            self._series("test its stability"),
            check_count("n_resamples", n_resamples),
        )
        with one_blas_thread():
            return stability(self._space, self._solution, panel, count, rng, self.n_jobs)

    def quick_stability(self) -> Stability:
        # Not documented for users: what a command tests unasked, on a sample if need be.
        panel = self._series("test its stability")
        # A subject is aligned from its own series, so a sample must keep them together.
        sample, count = affordable(
            self._space, self._solution, panel.groups if self.align else None
        )
        with one_blas_thread():
            return stability(self._space, sample, panel, count, 0, self.n_jobs)

    def explain(self, *, top: int = 3) -> Explanation:
        """Each cluster's medoid, and the ``top`` copulas that set it apart, with their centres."""
        self._series("explain its clusters")
        real = self.n_clusters_ == 1 or not self.evidence()["p_value"].min() > 0.05
        return explain(self._space, self._solution, self.medoids_, check_count("top", top), real)

    def tails(self) -> pd.DataFrame:
        """For inter: how far series share their extremes, within each cluster and between two.

        Returns
        -------
        DataFrame
            By ``cluster`` and ``other``: the chance that one series is in its ``lower`` or
            ``upper`` tenth when another is, each with a 95% interval (``_low``, ``_high``); the
            ``gaussian`` value at the same mean correlation; and a ``pvalue`` for equal tails,
            adjusted for the number of rows.
        """
        self._series("measure its tails")
        if self.by_ != "inter":
            raise InputError("Tails are those of pairs of series. Fit with by='inter'.")
        return tail_table(
            cast(InterSpace, self._space).series.even_moves, self.labels_, self.signed
        )

    def agreement(self, labels: Any = None) -> pd.DataFrame:
        """The ``ari`` and ``ami`` with a clustering of Pearson correlations, and with labels.

        Parameters
        ----------
        labels : list, dict or Series, optional
            Known classes, in the order of the series or by their names. By default, those of
            the fitted panel. Series without one are not counted.
        """
        check_is_fitted(self)
        if labels is None:
            labels = self._series("be compared with correlation").labels
            labels = labels if labels is not None and labels.nunique() > 1 else None
        known = None if labels is None else known_labels(labels, self.names_)
        return agreement(self._space if self._panel else None, self._solution, known)

    def neighbours(self, series: Any, *, count: int = 5) -> pd.DataFrame:
        """The ``count`` fitted series nearest to one series, given by name or as data.

        A large collection is read again for this. Its saved model searches only the landmarks.
        """
        check_is_fitted(self)
        count, query = (
            check_count("count", count),
            resolve_query(series, self.names_, self.channels_),
        )
        others = np.arange(len(self.names_))
        if isinstance(query, int):
            one, others = self._space.take(others[[query]]), np.delete(others, query)
        else:
            one = self._space.place(query, self.n_jobs)[0]
        distances, skipped = self._space.search(one, others, count, self.n_jobs)
        others = others[np.isfinite(distances[others])]
        best, table = nearest_table(self.names_, distances, others, count, skipped)
        table["cluster"] = self.labels_[best]
        return table

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a versioned ``.npz`` file without pickle, for `load_model`."""
        check_is_fitted(self)
        # The recipe keeps the data of outside factors; the parameter keeps their names.
        given, factors = as_given(self.given), self.recipe_.factors
        given = factors.panel.names if factors and isinstance(given, Panel) else given
        save_fit(
            path,
            self.get_params() | {"given": given},
            Fit(self.names_, self.notes_, self._space, self._solution),
        )

    def _series(self, purpose: str) -> Panel:
        check_is_fitted(self)
        if self._panel is None:
            raise InputError(
                f"A loaded model cannot {purpose}, since its file does not hold the original "
                "series. Fit it on them again. It can still predict, assign and find neighbours."
            )
        return self._panel


def load_model(path: str | os.PathLike[str]) -> CopulaClustering:
    """Open a model written by `CopulaClustering.save` or by ``copula-transport cluster``.

    It gives the same ``predict``, ``assign`` and ``neighbours`` as the model that was saved,
    but for a collection so large that it was streamed: then ``neighbours`` are among the landmarks.
    Nothing in the file is executed or unpickled.

    Parameters
    ----------
    path : path
        The file, or the folder of results that holds ``model.npz``.

    Raises
    ------
    InputError
        If the file is absent, damaged, not a model, or in a newer format.

    Examples
    --------
    >>> import copula_transport as ct
    >>> curves = ct.simulate_cds()
    >>> ct.CopulaClustering(3, by="inter").fit(curves.take(range(11))).save("model.npz")
    >>> ct.load_model("model.npz").assign(curves.take([11]))["nearest"].str[:10].tolist()
    ['SIM_RETAIL']
    """
    parameters, fit = load_fit(path, CopulaClustering().get_params())
    return CopulaClustering(**parameters)._adopt(fit, None)
