"""Whether the same clusters come back from perturbed data."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score

from .._types import Array, Floats
from ..data._names import name_index
from ..data._notes import Note
from ..data._panel import Panel
from ..parallel._progress import progress_bar
from ._algorithms import canonical_order
from ._layout import spread_sample
from ._outliers import are_outliers
from ._rows import half, random_blocks
from ._solution import Solution, cluster_matrix, vote
from ._space import Population, Space

TESTS = ("resampling", "halves", "dropping")
STABLE, UNSTABLE = 0.85, 0.7
_LASTING, _SHUFFLES = 0.5, 199
_DROPPED_SHARE = 0.2
_FEWEST_GROUPS = 3
_UNSCORED = -1
RUNS, _FEWEST_RUNS, _SECONDS = 20, 5, 5
# Series for each cluster, on average.
_LEAST_SAMPLED = 15


@dataclass(frozen=True, eq=False, repr=False)
class Stability:
    """The result of `CopulaClustering.stability`. What could not be tested is NaN.

    Attributes
    ----------
    clusters : DataFrame
        For each cluster and test, its mean Jaccard similarity with its best match in each run.
    series : DataFrame
        For each series and test, the share of runs in which it stays with its cluster.
    overall : dict
        For each test, the mean ARI of the runs with the fitted clusters.
    between_halves : float
        The ARI of the first half's clusters with the second's. These share no data, so unlike
        the other figures it is near 0 for clusters that are mere noise.
    chance_of_halves : float
        How often halves of noise, whose clusters are unrelated, would agree as well.
    notes : tuple of Note
        What was left out of the tests.

    Examples
    --------
    >>> import copula_transport as ct
    >>> model = ct.CopulaClustering(by="inter").fit(ct.simulate_cds())
    >>> model.stability(n_resamples=5).verdicts.tolist()
    ['stable', 'stable', 'stable']
    """

    clusters: pd.DataFrame
    series: pd.DataFrame
    overall: dict[str, float]
    between_halves: float
    chance_of_halves: float
    notes: tuple[Note, ...]

    @property
    def halves_agree(self) -> bool:
        """Whether ``between_halves`` is 0.5 or more, and beyond what noise would give."""
        chance = self.chance_of_halves > 0.05 and self.between_halves < 1
        return self.between_halves >= _LASTING and not chance

    @property
    def verdicts(self) -> pd.Series:
        """For each cluster "stable", "doubtful", "unstable" or "untested".

        It goes by the lower of resampling and dropping: from 0.85, from 0.7, and below. Those
        runs share rows with the fit, and noise can pass them. So no cluster is "stable" unless
        the two halves of the period, which share none, agree as well.
        """
        lowest = self.clusters[["resampling", "dropping"]].min(axis=1, skipna=False)
        cases = [(lowest >= STABLE) & self.halves_agree, lowest >= UNSTABLE, lowest < UNSTABLE]
        words = np.select(cases, ["stable", "doubtful", "unstable"], "untested")
        return pd.Series(words, lowest.index, name="verdict")

    def __repr__(self) -> str:
        overall = ", ".join(f"{test} {ari:.2f}" for test, ari in self.overall.items())
        lines = [
            self.clusters.join(self.verdicts).to_string(float_format="{:.2f}".format),
            f"ARI with the fitted clusters: {overall}. Between halves: {self.between_halves:.2f}.",
        ]
        return "\n".join([*lines, *self.notes])

    def _repr_html_(self) -> str:
        table = self.clusters.join(self.verdicts).to_html(float_format="{:.2f}".format)
        rest = repr(self).splitlines()[-1 - len(self.notes) :]
        return table + "".join(f"<p>{line}</p>" for line in rest)


def stability(
    space: Population,
    solution: Solution,
    panel: Panel,
    n_resamples: int,
    rng: Any,
    n_jobs: int | None,
) -> Stability:
    """Cluster the landmarks again under each perturbation, with the fitted k and algorithm."""
    landmarks = solution.landmarks
    labels, k = solution.labels[landmarks], int(solution.labels.max()) + 1
    runs: dict[str, list[Array]] = {test: [] for test in TESTS}
    notes, by_group = [], []
    if k == 1:
        runs = {test: [labels, labels] for test in TESTS}
        notes.append("A single cluster cannot change, so these figures say nothing.")
    else:
        groups = None if panel.groups is None else panel.groups.to_numpy()[landmarks]
        groups = groups if groups is not None and len(set(groups)) >= _FEWEST_GROUPS else None
        by_group = [] if groups is None else [Note("groups", "Stability drops whole subjects.")]
        core = space.take(landmarks), solution, groups
        with progress_bar("Stability", 2 * n_resamples + 2) as advance:
            for test, found in _runs(*core, n_resamples, np.random.default_rng(rng), n_jobs):
                runs[test].append(found)
                advance()
        notes += _omissions(runs, len(solution.labels))
    scores = {test: [_compare(labels, found, k) for found in runs[test]] for test in TESTS}
    clusters, series, overall = (
        {test: pd.DataFrame([run[part] for run in scores[test]]).mean() for test in TESTS}
        for part in range(3)
    )
    return Stability(
        pd.DataFrame(clusters).rename_axis("cluster"),
        _by_name(pd.DataFrame(series), landmarks, panel.names),
        {test: float(ari.iloc[0]) for test, ari in overall.items()},
        _ari(*runs["halves"]),
        _chance(*runs["halves"]),
        (*(Note("untested", text) for text in notes), *by_group),
    )


def affordable(
    space: Population, solution: Solution, groups: pd.Series | None = None
) -> tuple[Solution, int]:
    """Enough landmarks and runs for a test of a few seconds, by a rule on the size alone.

    Given ``groups``, the sample is of whole ones, if a few of them hold every cluster.
    """
    order = canonical_order(solution.distances)
    labels, size = solution.labels[solution.landmarks[order]], len(order)
    while True:
        kept = np.sort(order[spread_sample(labels, size)])
        per_pair = 1e-4 if solution.algorithm == "kmeans" else 1e-6
        seconds = space.take(solution.landmarks[kept]).seconds() + per_pair * size**2 / 2
        size = int(0.9 * size)
        if seconds <= _SECONDS / _FEWEST_RUNS or size < _LEAST_SAMPLED * (labels.max() + 1):
            break
    if groups is not None:
        codes = pd.factorize(groups.to_numpy()[solution.landmarks[order]])[0]
        count = np.bincount(codes).cumsum().searchsorted(len(kept), "right")
        if count >= _FEWEST_GROUPS and len(set(labels[codes < count])) == labels.max() + 1:
            kept = np.sort(order[codes < count])
    distances = solution.distances[np.ix_(kept, kept)]
    sample = replace(solution, landmarks=solution.landmarks[kept], distances=distances)
    return sample, int(np.clip(_SECONDS / seconds, _FEWEST_RUNS, RUNS))


def _runs(
    space: Space,
    solution: Solution,
    groups: Array | None,
    n_resamples: int,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Iterator[tuple[str, Array]]:
    labels = solution.labels[solution.landmarks]
    # As in the fit: with an automatic k, outliers join a cluster only afterwards.
    aside = are_outliers(solution.isolation[solution.landmarks]) & (solution.evidence is not None)

    def clustered(positions: Array, part: Space, distances: Floats) -> Array:
        found, k = np.full(len(labels), _UNSCORED), int(labels.max()) + 1
        main, late = np.flatnonzero(~aside[positions]), np.flatnonzero(aside[positions])
        if len(main) > k:
            among = distances[np.ix_(main, main)]
            found[positions[main]] = own = cluster_matrix(
                part.take(main), among, k, solution.algorithm, np.ones(len(main)), n_jobs
            )[0]
            if len(late):
                found[positions[late]] = vote(distances[np.ix_(late, main)], own)[0]
        return found

    on_rows, order = space.on_rows(n_jobs), canonical_order(solution.distances)
    for which in range(2):
        yield "halves", clustered(*on_rows(partial(half, which), True))
    for _ in range(n_resamples):
        rows = partial(random_blocks, int(rng.integers(2**63)))
        yield "resampling", clustered(*on_rows(rows, False))
        if groups is None:
            kept = _survivors(labels, rng.permutation(order))
        else:
            kept = _surviving_groups(groups, order, rng)
        yield "dropping", clustered(kept, space.take(kept), solution.distances[np.ix_(kept, kept)])


def _survivors(labels: Array, shuffled: Array) -> Array:
    """All but a fifth of the series. No cluster is emptied: k would then force a false split."""
    firsts = np.unique(labels[shuffled], return_index=True)[1]
    dropped = np.delete(shuffled, firsts)[::-1][: max(round(_DROPPED_SHARE * len(labels)), 1)]
    return np.setdiff1d(shuffled, dropped)


def _surviving_groups(groups: Array, order: Array, rng: np.random.Generator) -> Array:
    """The series of all but a fifth of the groups, as a subject's series vouch for each other."""
    codes, names = pd.factorize(groups[order])
    dropped = rng.permutation(len(names))[: max(round(_DROPPED_SHARE * len(names)), 1)]
    return np.sort(order[~np.isin(codes, dropped)])


def _compare(labels: Array, found: Array, k: int) -> tuple[Floats, Floats, list[float]]:
    """Each cluster's best Jaccard similarity, whether each series stays, and the ARI."""
    scored = found != _UNSCORED
    shared = np.bincount(labels[scored] * k + found[scored], minlength=k * k).reshape(k, k)
    sizes = shared.sum(axis=1)
    jaccard = shared / np.maximum(sizes[:, None] + shared.sum(axis=0) - shared, 1)
    # Matches are one to one, so of two clusters that merge only one has stayed.
    match = linear_sum_assignment(jaccard, maximize=True)[1]
    return (
        np.where(sizes > 0, jaccard.max(axis=1), np.nan),
        np.where(scored, found == match[labels], np.nan),
        [_ari(labels, found)],
    )


def _ari(a: Array, b: Array) -> float:
    both = (a != _UNSCORED) & (b != _UNSCORED)
    a, b = a[both], b[both]
    if len(a) < 2:
        return np.nan
    # Most runs repeat the clusters, and scoring one takes longer than clustering a few series.
    same = len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))
    return 1.0 if same else float(adjusted_rand_score(a, b))


def _chance(a: Array, b: Array) -> float:
    """The share of shuffles of ``b`` that put as many pairs together in both."""
    both = (a != _UNSCORED) & (b != _UNSCORED)
    if both.sum() < 2:
        return np.nan
    # In an order that the labels alone decide.
    a, b = np.array(sorted(zip(a[both], b[both], strict=True))).T
    shuffles = np.random.default_rng(0).permuted(np.tile(b, (_SHUFFLES, 1)), axis=1)
    together = np.array(
        [(np.bincount(a * (b.max() + 1) + one) ** 2).sum() for one in (b, *shuffles)]
    )
    return float(np.mean(together >= together[0]))


def _omissions(runs: dict[str, list[Array]], n_series: int) -> Iterator[str]:
    n_tested = len(runs["halves"][0])
    if n_tested < n_series:
        yield f"Stability was tested on a sample of {n_tested:,} of the {n_series:,} series."
    for test, found in runs.items():
        missed = np.array(found) == _UNSCORED
        void = missed.all(axis=1)
        if void.any():
            yield f"Too few series or rows for {void.sum()} of the {len(void)} runs of {test}."
        if test != "dropping" and missed[~void].any():
            count = missed[~void].any(axis=0).sum()
            yield f"{count:,} series had too few usable rows for some runs of {test}."


def _by_name(table: pd.DataFrame, landmarks: Array, names: Sequence[Hashable]) -> pd.DataFrame:
    index = name_index(names, "series")
    return table.set_axis(landmarks).reindex(range(len(names))).set_axis(index)
