"""The Wasserstein barycentre of copulas."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._errors import InputError, SolverError
from .._types import Floats
from ..copulas._empirical import Copula
from ._emd import cell_centres
from ._points import SAFE_EXPONENT, as_mass, as_weights, ground_costs

_MAX_SWEEPS = 5000
_TOLERANCE = 1e-3


def _copula_of(mass: Floats) -> Floats:
    """Stretch each axis until its margin is uniform, as ranking does to a sample."""
    for axis, bins in enumerate(mass.shape):
        slabs = np.moveaxis(mass, axis, 0)
        margin = slabs.reshape(bins, -1).sum(axis=1)
        below = np.cumsum(margin) - margin
        edges = np.linspace(0, 1, bins + 1)[:, None]
        reached = np.clip((edges - below) / np.maximum(margin, 1e-300), 0, 1)
        mass = np.moveaxis(np.tensordot(np.diff(reached, axis=0), slabs, 1), 0, axis)
    return np.ascontiguousarray(mass / mass.sum())


def barycentre_mass(masses: Floats, weights: Any = None) -> Floats:
    """The barycentre of clean ``(n, *grid)`` copula masses; see `barycentre`."""
    masses = np.asarray(masses, dtype=np.float64)
    grid = masses.shape[1:]
    weights = as_weights(weights, len(masses), "weights")
    # Sorting and merging the inputs makes the result independent of their order.
    distinct, which = np.unique(
        masses[weights > 0].reshape(-1, masses[0].size), axis=0, return_inverse=True
    )
    if len(distinct) == 1:
        return distinct.reshape(grid)

    import ot

    centres = cell_centres(grid)
    costs = ground_costs(centres, centres, "sqeuclidean")
    reg = max(1 / max(grid) ** 2, costs.max() / SAFE_EXPONENT)
    with np.errstate(all="ignore"):
        centre, log = ot.bregman.barycenter_debiased(
            distinct.T,
            costs,
            reg,
            np.bincount(which.ravel(), weights[weights > 0]),
            numItermax=_MAX_SWEEPS,
            stopThr=_TOLERANCE,
            log=True,
            warn=False,
        )
    if not (log["err"][-1] < _TOLERANCE and np.isfinite(centre).all()):
        raise SolverError("The barycentre did not converge. Use fewer bins.")
    return _copula_of(centre.reshape(grid) / centre.sum())


def barycentre(copulas: Iterable[Any], *, weights: Any = None) -> Copula:
    """The Wasserstein barycentre of copulas: their average by moving mass, not mixing it."""
    copulas = list(copulas)
    masses = [as_mass(copula, f"copulas[{i}]") for i, copula in enumerate(copulas)]
    if len({mass.shape for mass in masses}) != 1:
        raise InputError("barycentre needs one or more copulas, all on one grid.")
    return Copula(barycentre_mass(np.stack(masses), weights))
