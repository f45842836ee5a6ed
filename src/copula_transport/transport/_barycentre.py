"""The Wasserstein barycentre of copulas."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._errors import InputError, SolverError, listing
from .._types import Array, Floats
from ..copulas._empirical import Copula
from ._emd import cell_centres
from ._points import SAFE_EXPONENT, as_mass, as_weights, ground_costs

_MAX_SWEEPS = 5000
_TOLERANCE = 1e-3  # the last change in any cell, as a share of a cell's mean mass


def _margin(mass: Floats, axis: int) -> Floats:
    return np.moveaxis(mass, axis, 0).reshape(mass.shape[axis], -1).sum(axis=1)


def _copula_of(mass: Floats) -> Floats:
    """Stretch each axis until its margin is uniform, as ranking does to a sample."""
    for axis, bins in enumerate(mass.shape):
        margin = _margin(mass, axis)
        below = np.cumsum(margin) - margin
        edges = np.linspace(0, 1, bins + 1)[:, None]
        reached = np.clip((edges - below) / np.maximum(margin, 1e-300), 0, 1)
        stretched: Array = np.tensordot(np.diff(reached, axis=0), mass, (1, axis))
        mass = np.moveaxis(stretched, 0, axis)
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
    # The kernel is one cell wide, or as narrow as float64 allows.
    reg = max(1 / max(grid) ** 2, costs.max() / SAFE_EXPONENT)
    tolerance = _TOLERANCE / len(centres)
    with np.errstate(all="ignore"):
        centre, log = ot.bregman.barycenter_debiased(
            distinct.T,
            costs,
            reg,
            np.bincount(which.ravel(), weights[weights > 0]),
            numItermax=_MAX_SWEEPS,
            stopThr=tolerance,
            log=True,
            warn=False,
        )
    if not (log["err"][-1] < tolerance and np.isfinite(centre).all()):
        raise SolverError("The barycentre did not converge. Use fewer bins.")
    return _copula_of(centre.reshape(grid) / centre.sum())


def barycentre(copulas: Iterable[Any], *, weights: Any = None) -> Copula:
    """The Wasserstein barycentre of copulas: their average by moving mass, not by mixing it.

    It approximates the mass with the least weighted sum of squared Wasserstein-2 distances to
    the copulas, by POT's debiased Sinkhorn iteration, and then makes its margins uniform.
    The barycentre of identical copulas is that copula.

    Parameters
    ----------
    copulas : sequence of Copula or of arrays
        All on one grid, with uniform margins.
    weights : array of shape (n,), optional
        Non-negative; equal by default.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> ct.barycentre([np.eye(2)] * 5).mass.tolist()
    [[0.5, 0.0], [0.0, 0.5]]
    """
    if isinstance(copulas, Copula) or not isinstance(copulas, Iterable):
        raise InputError("barycentre takes several copulas. Pass them in a list.")
    copulas = list(copulas)
    masses = [as_mass(copula, f"copulas[{i}]") for i, copula in enumerate(copulas)]
    shapes = sorted({mass.shape for mass in masses})
    if len(shapes) != 1 or len(set(shapes[0])) != 1:
        raise InputError(
            "barycentre needs one or more copulas on one grid, with the same bins on every "
            f"axis; got shapes [{listing(shapes)}]."
        )
    for i, mass in enumerate(masses):
        if any(np.ptp(_margin(mass, axis)) > 1e-6 for axis in range(mass.ndim)):
            raise InputError(
                f"copulas[{i}] is not a copula: its margins are not uniform. "
                "Build it with empirical_copula."
            )
    channels = {copula.channels if isinstance(copula, Copula) else () for copula in copulas}
    centre = barycentre_mass(np.stack(masses), weights)
    return Copula(centre, channels.pop() if len(channels) == 1 else ())
