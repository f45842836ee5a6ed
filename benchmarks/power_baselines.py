"""The coefficients that the power study compares against. Larger means more dependent."""

import contextlib
import io

import numpy as np
from scipy.stats import chatterjeexi, rankdata


def pearson(x, y):
    return abs(np.corrcoef(x, y)[0, 1])


def distance_correlation(x, y):
    import dcor

    return dcor.distance_correlation(x, y)


def mic(x, y):
    import fast_mine

    problem = fast_mine.MineProblem(x, y, len(x))
    return fast_mine.mine_mic(fast_mine.mine_compute_score(problem, fast_mine.MineParameter()))


def ace(x, y):
    from ace.ace import ACESolver

    solver = ACESolver()
    solver.specify_data_set([x], y)
    with contextlib.redirect_stdout(io.StringIO()):
        solver.solve()
    return pearson(solver.x_transforms[0], solver.y_transform)


def rdc(x, y):
    """The top canonical correlation of sines of 20 random projections of (rank / n, 1)."""
    ranks = rankdata([x, y], axis=1)
    rng = np.random.default_rng(ranks[:, :8].astype(int).ravel())  # New projections per sample.
    bases = []
    for own in ranks:
        slopes, phases = rng.normal(scale=1 / 12, size=(2, 20, 1))
        bases.append(_orthonormal(np.sin(slopes * own / len(own) + phases)))
    return np.linalg.norm(bases[0] @ bases[1].T, 2)


def _orthonormal(features):
    """The features are nearly collinear: keep each that has 1e-7 of its norm left to add."""
    rest = features - features.mean(axis=1, keepdims=True)
    floor, basis = 1e-7 * np.linalg.norm(rest, axis=1), []
    while (adds := np.linalg.norm(rest, axis=1) > floor).any():
        first = rest[adds.argmax()]
        basis.append(first / np.linalg.norm(first))
        rest -= np.outer(rest @ basis[-1], basis[-1])
    return np.linalg.qr(np.transpose(basis)).Q.T


def xi(x, y):
    return chatterjeexi(x, y).statistic


BASELINES = {
    "Pearson": pearson,
    "dCor": distance_correlation,
    "RDC": rdc,
    "xi": xi,
    "MIC": mic,
    "ACE": ace,
}
RANK_BASED = {"RDC", "xi", "MIC"}
SLOW = {"MIC", "ACE"}
PUBLISHED_NAMES = {"Pearson": "cor", "dCor": "dCor", "RDC": "RDC", "MIC": "MIC", "ACE": "ACE"}
