"""A two-way model of embedded series: a state's centre, plus a subject's offset, plus noise.

Offsets are random effects. ``prior`` is the noise's variance over theirs, and so the number of
series with no offset that each subject is credited with.
"""

import numpy as np

from .._types import Array, Floats

_ROUNDS, _SEARCH_STEPS = 2, 5
# Where states overlap, an offset along them and a mix of them cannot be told apart, and a search
# fits the noise. So its result counts only if it leaves at most this share of what was unexplained.
_CLEARER = 0.5


def centred_by(vectors: Array, groups: Array) -> Array:
    """The vectors with each group's mean moved to that of all."""
    means = _sums(vectors, groups) / np.bincount(groups)[:, None]
    return vectors - (means - vectors.mean(axis=0, dtype=float)).astype(vectors.dtype)[groups]


def prior_of(vectors: Array, groups: Array) -> float:
    """The variance within subjects over that between them; at most 1, as states inflate it."""
    total = vectors.var(axis=0, dtype=float).sum()
    within = centred_by(vectors, groups).var(axis=0, dtype=float).sum()
    return float(np.clip(within / max(total - within, 1e-12), 1e-3, 1))


def counts_of(groups: Array, states: Array, k: int) -> Array:
    """``(groups, k)``: the series of each group in each state."""
    return np.bincount(groups * k + states, minlength=(groups.max() + 1) * k).reshape(-1, k)


def centres_of(vectors: Array, groups: Array, states: Array, prior: float) -> Floats:
    """The centres of least `cost_of`."""
    counts = counts_of(groups, states, states.max() + 1)
    weighed = counts.T / (counts.sum(axis=1) + prior)
    return np.linalg.solve(
        np.diag(counts.sum(axis=0)) - weighed @ counts,
        _sums(vectors, states) - weighed @ _sums(vectors, groups),
    )


def cost_of(vectors: Array, groups: Array, states: Array, prior: float) -> float:
    """The squares that the best centres and offsets leave, plus ``prior`` times the offsets'."""
    centres, cost = centres_of(vectors, groups, states, prior), 0.0
    for own in (groups == group for group in range(groups.max() + 1)):
        residuals = vectors[own] - centres[states[own]]
        total = residuals.sum(axis=0)
        cost += np.square(residuals).sum() - total @ total / (len(residuals) + prior)
    return cost


def refined(vectors: Array, groups: Array, states: Array, prior: float) -> Array:
    """The states after fitting centres and subjects in turn, if that makes them much clearer."""
    first = centres = centres_of(vectors, groups, states, prior)
    moved = np.empty_like(states)
    for _ in range(_ROUNDS):
        for own in (groups == group for group in range(groups.max() + 1)):
            moved[own] = _searched(vectors[own], centres, prior)
        if len(np.unique(moved)) < len(centres):
            return states
        centres = centres_of(vectors, groups, moved, prior)
    before, after = (
        _unexplained(vectors, groups, states, first),
        _unexplained(vectors, groups, moved, centres),
    )
    return moved if after < _CLEARER * before else states


def states_of(vectors: Array, centres: Array, shares: Floats, prior: float) -> Array:
    """A new subject's states: by the usual mix, unless another is much clearer."""
    spokes, one = centres - shares @ centres, np.zeros(len(vectors), int)
    usual = (np.vecdot(spokes, spokes) - 2 * (vectors - vectors.mean(axis=0)) @ spokes.T).argmin(1)
    moved = _searched(vectors, centres, prior)
    before, after = (_unexplained(vectors, one, states, centres) for states in (usual, moved))
    return moved if after < _CLEARER * before else usual


def _searched(vectors: Array, centres: Array, prior: float) -> Array:
    """One subject's states, sought from no offset, from an even mix, and from each state alone."""
    middle = centres.mean(axis=0, dtype=float)
    along, gram = ((each - middle) @ (centres - middle).T for each in (vectors, centres))
    n, squares = len(vectors), gram.diagonal() - 2 * along
    # An offset matters only through its products with the centres.
    offsets = np.vstack([np.zeros(len(gram)), along.mean(axis=0), along.mean(axis=0) - gram])
    for _ in range(_SEARCH_STEPS):
        states = (squares + 2 * offsets[:, None]).argmin(axis=2)
        counts = np.array([np.bincount(own, minlength=len(gram)) for own in states])
        offsets = (along.sum(axis=0) - counts @ gram) / (n + prior)
    explained = np.vecdot(counts, counts @ gram - 2 * along.sum(axis=0)) / (n + prior)
    return states[(squares[np.arange(n), states].sum(axis=1) - explained).argmin()]


def _unexplained(vectors: Array, groups: Array, states: Array, centres: Array) -> float:
    """Within subjects and along the centres' span, the share of variance that the states leave."""
    axes = np.linalg.qr((centres[1:] - centres[0]).T)[0]
    places = vectors @ axes
    left, whole = (
        centred_by(x, groups).var(axis=0).sum() for x in (places - (centres @ axes)[states], places)
    )
    return float(left) / max(float(whole), 1e-30)


def _sums(vectors: Array, codes: Array) -> Floats:
    return np.array([vectors[codes == c].sum(axis=0, dtype=float) for c in range(codes.max() + 1)])
