"""The Wasserstein barycentre of copulas."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._errors import InputError, SolverError, listing
from .._types import Array, Floats
from ..copulas._empirical import Copula, check_bins
from ._points import SAFE_EXPONENT, as_mass, as_weights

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
    shares: Array = np.bincount(which.ravel(), weights[weights > 0])
    with np.errstate(all="ignore"):
        centre = _debiased_sinkhorn(distinct.reshape(-1, *grid), shares)
    return _copula_of(centre / centre.sum())


def _debiased_sinkhorn(masses: Floats, shares: Floats) -> Floats:
    """The iteration of Janati, Cuturi and Gramfort (2020), for the squared Euclidean cost.

    On a grid its kernel is a blur along each axis in turn. POT's general form needs a table of all
    pairs of cells, and importing POT loads PyTorch and JAX where they are installed.
    """
    axes, bins = masses.ndim - 1, masses.shape[1]
    costs = (np.subtract.outer(np.arange(bins), np.arange(bins)) / bins) ** 2
    # The kernel is one cell wide, or as narrow as float64 allows.
    kernel = np.exp(-costs / max(1 / bins**2, axes * costs.max() / SAFE_EXPONENT))

    def blurred(stack: Floats) -> Floats:
        for _ in range(axes):  # Each product moves the first axis to the end.
            stack = stack.reshape(len(stack), bins, -1).swapaxes(1, 2) @ kernel
        return stack.reshape(len(stack), -1)

    targets = masses.reshape(len(masses), -1)
    scalings, correction = np.ones_like(targets), np.ones_like(targets[:1])
    centre = correction
    for sweep in range(_MAX_SWEEPS):
        reached = blurred(targets / blurred(scalings))
        previous, centre = centre, correction * np.exp(shares @ np.log(reached))
        scalings = centre / reached
        correction = np.sqrt(correction * centre / blurred(correction))
        # The changes do not fall steadily, so an early lull must not end it.
        settled = np.abs(centre - previous).max() < _TOLERANCE / centre.size
        if settled and sweep > 20 and sweep % 10 == 9:
            return centre.reshape(masses.shape[1:])
    raise SolverError("The barycentre did not converge. Use fewer bins.")


def barycentre(copulas: Iterable[Any], *, weights: Any = None) -> Copula:
    """The Wasserstein barycentre of copulas: their average by moving mass, not by mixing it.

    It approximates the mass with the least weighted sum of squared Wasserstein-2 distances to
    the copulas, by the debiased Sinkhorn iteration, and then makes its margins uniform.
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
    check_bins(shapes[0][0], len(shapes[0]))
    for i, mass in enumerate(masses):
        if any(np.ptp(_margin(mass, axis)) > 1e-6 for axis in range(mass.ndim)):
            raise InputError(
                f"copulas[{i}] is not a copula: its margins are not uniform. "
                "Build it with empirical_copula."
            )
    channels = {copula.channels if isinstance(copula, Copula) else () for copula in copulas}
    centre = barycentre_mass(np.stack(masses), weights)
    return Copula(centre, channels.pop() if len(channels) == 1 else ())
