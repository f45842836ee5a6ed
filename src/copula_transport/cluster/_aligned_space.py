"""Series as their own copulas, less what is particular to their subjects."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from .._errors import InputError, listing
from .._types import Array, Floats
from ..copulas._views import DEFAULT_VIEWS
from ..data._groups import group_codes
from ..data._notes import Note
from ..data._panel import Panel
from ..intra._features import Features
from ..intra._metric import fit_metric
from ..intra._views import Plan
from ..intra._weights import Weights, fixed_weights, learn_weights
from ..parallel._task import one_blas_thread
from ..prepare._recipe import Prepared
from ..prepare._subjects import ranked_within
from ._alignment import Alignment
from ._intra_space import IntraSpace
from ._offsets import centred_by
from ._rows import Rows
from ._solution import solve
from ._subjects import shared_k

# Ranked within a subject, amplitude is free of gain and need not earn its weight.
SHARES = {"rhythms": 0.5, "levels": 0.15}


@dataclass(frozen=True, eq=False)
class AlignedSpace(IntraSpace):
    """``features`` are aligned, and ``moves`` are ranked within their groups."""

    alignment: Alignment = field(kw_only=True)

    @property
    def n_states(self) -> int:
        """The number of states that the subjects were aligned on."""
        return len(self.alignment.shares)

    def place(self, panel: Panel, n_jobs: int | None) -> tuple[Self, Prepared]:
        series = self.recipe.replay(panel)
        moves, notes = series.moves, []
        if moves.groups is None:
            moves = replace(moves, groups=pd.Series("new", moves.names))
            notes.append(
                Note("aligned", "The new series have no groups, so are taken as one subject's.")
            )
        features = self.metric.features(ranked_within(moves), n_jobs)
        aligned = self._aligned(features, moves)
        # A fitted series keeps its place, whichever others come with it.
        fitted = pd.Series(range(len(self)), self.features.fingerprints)
        known = (
            fitted[~fitted.index.duplicated(keep=False)].reindex(features.fingerprints).to_numpy()
        )
        seen = ~np.isnan(known)
        for view, part in aligned.parts.items():
            part[seen] = self.features.parts[view][known[seen].astype(int)]
        notes += [] if seen.all() else _notes(moves)
        series = replace(series, panel=series.panel.noting(*notes))
        return replace(self, features=aligned, moves=None), series

    def on_rows(self, n_jobs: int | None) -> Callable[[Rows, bool], tuple[Array, Self, Floats]]:
        unaligned = super().on_rows(n_jobs)

        def aligned(rows: Rows, contiguous: bool) -> tuple[Array, Self, Floats]:
            positions, space, distances = unaligned(rows, contiguous)
            if not len(positions):
                return positions, space, distances
            space = replace(space, features=self._aligned(space.features, space._series))
            return positions, space, space.distances(None, n_jobs)

        return aligned

    def _aligned(self, features: Features, moves: Panel) -> Features:
        flat = _Flat(features, self.metric.weights, moves)
        with one_blas_thread():
            return flat.features(self.alignment.apply(flat.vectors(), flat.groups))


class _Flat:
    """Features as weighted vectors and back, in an order that ignores positions and names."""

    def __init__(self, features: Features, weights: Weights, moves: Panel) -> None:
        self._features, self.order = features, np.argsort(features.fingerprints, kind="stable")
        self.groups = pd.factorize(group_codes(moves, "Aligning")[self.order])[0]
        # A view without weight is still aligned, but hardly steers the others.
        self._scales = {
            view: (np.maximum(gains, 1e-6) / np.sqrt(len(gains))).astype(np.float32)[:, None]
            for view, gains in weights.gains.items()
        }

    def vectors(self) -> Array:
        parts = (part[self.order] * self._scales[v] for v, part in self._features.parts.items())
        return np.hstack([part.reshape(len(part), -1) for part in parts])

    def features(self, vectors: Array) -> Features:
        old = self._features.parts
        ends = np.cumsum([part[0].size for part in old.values()])
        pieces = np.split(vectors[np.argsort(self.order)], ends[:-1], axis=1)
        parts = {
            view: piece.reshape(old[view].shape) / self._scales[view]
            for view, piece in zip(old, pieces, strict=True)
        }
        return replace(self._features, parts=parts)


def aligned_space(
    series: Prepared, n_clusters: int | str, n_jobs: int | None, options: dict[str, Any]
) -> AlignedSpace:
    """Fit the metric on centred subjects, then the subjects' offsets along with the states."""
    sizes = np.bincount(group_codes(series.panel, "Aligning"))
    if np.median(sizes) < 2:
        raise InputError(
            "Aligning needs several series from each subject, and most have one. Cut windows or "
            "epochs first, or leave align out."
        )
    moves = ranked_within(replace(series.moves, labels=None, origins=None))
    views, weights = options["views"], options["weights"]
    if views is None and not isinstance(weights, Mapping):
        views = (*DEFAULT_VIEWS, *SHARES)
    metric, features = fit_metric(moves, n_jobs=n_jobs, learn=_learn, **options | {"views": views})
    centred = _centred(features, metric.weights, moves)
    recipe = replace(series.recipe, notes=(*series.recipe.notes, *_notes(series.panel)))
    # Centring is the better start when subjects differ most, and no centring when their mixes do.
    solution = solve(space := IntraSpace(recipe, metric, centred), n_clusters, "auto", n_jobs)
    if n_clusters == "auto" and solution.labels.any():
        k = shared_k(solution.distances, group_codes(moves, "Aligning")[solution.landmarks])
        solution = solve(space, k, "auto", n_jobs) if k else solution
    first = solution.labels
    second = solve(
        IntraSpace(recipe, metric, features), int(first.max()) + 1, "auto", n_jobs
    ).labels
    flat = _Flat(features, metric.weights, moves)
    guesses = [states[flat.order] for states in (first, second)]
    alignment, vectors = Alignment.fit(flat.vectors(), flat.groups, guesses)
    return AlignedSpace(recipe, metric, flat.features(vectors), moves, alignment=alignment)


def _centred(features: Features, weights: Weights, moves: Panel) -> Features:
    flat = _Flat(features, weights, moves)
    return flat.features(centred_by(flat.vectors(), flat.groups))


def _learn(
    moves: Panel, plan: Plan, features: Features, stretch: bool, n_jobs: int | None
) -> Weights:
    """Weights by what differs within subjects. No axis is stretched."""
    centred = _centred(features, fixed_weights(plan), moves)
    return _with_shares(learn_weights(moves, plan, centred, False, n_jobs))


def _with_shares(weights: Weights) -> Weights:
    """The views in `SHARES` at those shares, and the others in proportion."""
    old, fixed = weights.shares, {view: SHARES[view] for view in weights.shares if view in SHARES}
    rest = sum(share for view, share in old.items() if view not in fixed)
    if not rest:
        return weights
    new = {v: fixed.get(v, share / rest * (1 - sum(fixed.values()))) for v, share in old.items()}
    return replace(
        weights,
        shares=new,
        gains={view: gains * new[view] / old[view] for view, gains in weights.gains.items()},
        noise={view: own * (new[view] / old[view]) ** 2 for view, own in weights.noise.items()},
    )


def _notes(panel: Panel) -> list[Note]:
    assert panel.groups is not None
    count = panel.groups.nunique()
    said = (
        f"Ranked each channel within its group ({count} in all), and removed the groups' offsets."
    )
    notes = [Note("aligned", said)]
    if lone := list(panel.groups.index[~panel.groups.duplicated(keep=False)]):
        text = f"Series {listing(lone)} is alone in its group, so its offset is unknown and stays."
        notes.append(Note("not_aligned", text, lone))
    labels = panel.groups[:0] if panel.labels is None else panel.labels
    if labels.nunique() > 1 and len({*zip(panel.groups, labels, strict=True)}) == count:
        text = (
            "Each group has a single label, and aligning removes what sets groups apart. To "
            "compare such labels, use difference_test (the difference command)."
        )
        notes.append(Note("not_aligned", text))
    return notes
