"""Slow, obvious versions of the mathematics. Nothing here imports the package."""

import itertools

import numpy as np
import ot


def bin_weights(values, bins):
    """The (T, bins) share of each observation's rank interval that falls in each bin."""
    values = np.asarray(values)
    low = (values[None, :] < values[:, None]).mean(axis=1)
    high = (values[None, :] <= values[:, None]).mean(axis=1)
    edges = np.linspace(0, 1, bins + 1)
    overlap = np.minimum(high[:, None], edges[1:]) - np.maximum(low[:, None], edges[:-1])
    return np.clip(overlap, 0, None) / (high - low)[:, None]


def copula(series, bins):
    """The checkerboard copula of a (d, T) array, on its complete rows."""
    series = np.atleast_2d(series)
    series = series[:, ~np.isnan(series).any(axis=0)]
    axes = "abcdefgh"[: len(series)]
    weights = [bin_weights(channel, bins) for channel in series]
    formula = ",".join(f"t{axis}" for axis in axes) + "->" + axes
    return np.einsum(formula, *weights) / series.shape[1]


def emd(a, b, ground="cityblock"):
    """POT's exact transport cost between two masses on one grid."""
    a, b = np.asarray(a, float), np.asarray(b, float)
    centres = np.array(list(itertools.product(*((np.arange(m) + 0.5) / m for m in a.shape))))
    cost = ot.dist(centres, centres, metric=ground)
    return float(ot.emd2(a.ravel() / a.sum(), b.ravel() / b.sum(), cost, numItermax=10**8))


def tdc(x, y, bins=10):
    """The paper's formula for two vectors without ties, against the two diagonals."""
    mass, diagonal = copula([x, y], bins), np.eye(bins)
    away = emd(mass, np.ones((bins, bins)))
    return away / (away + min(emd(mass, diagonal), emd(mass, diagonal[::-1])))
