"""Whether level and scale, which the default cannot see, would change the clusters."""

import numpy as np
from sklearn.metrics import adjusted_rand_score

from ..copulas._views import POOLED_VIEWS
from ..data._notes import Note
from ..intra._metric import fit_metric
from ._intra_space import IntraSpace
from ._solution import Solution, solve
from ._space import Space

_MOST_SERIES = 300
_SAME_CLUSTERS = 0.8


def amplitude_notes(space: Space, solution: Solution, n_jobs: int | None) -> list[Note]:
    """A note if ``amplitude=True`` gives other clusters, on at most a few hundred series."""
    if not isinstance(space, IntraSpace) or space.moves is None or len(space) < 4:
        return []
    plan, automatic = space.metric.plan, solution.evidence is not None
    if set(plan.views) & {"margins", *POOLED_VIEWS}:
        return []
    k = "auto" if automatic else int(solution.labels.max()) + 1
    most = max(_MOST_SERIES, int(solution.labels.max()) + 1)
    space = space.take(np.argsort(space.fingerprints(), kind="stable")[:most])
    assert space.moves is not None
    fitted = fit_metric(
        space.moves,
        views=plan.views,
        amplitude=True,
        bins=plan.bins,
        weights="learn",
        n_jobs=n_jobs,
    )
    seeing = IntraSpace(space.recipe, *fitted)
    # Both are clustered here, so that they differ in nothing else.
    agreement = adjusted_rand_score(
        *(solve(one, k, "auto", n_jobs).labels for one in (space, seeing))
    )
    if agreement >= _SAME_CLUSTERS:
        return []
    text = (
        f"Level and scale were ignored, and would change the clusters (ARI {agreement:z.2f}). If "
        "sizes can be compared from one series to the next, use amplitude=True (--amplitude)."
    )
    return [Note("amplitude", text)]
