"""How far an amplitude view is borne out by something other than its own spread.

A sensor's arbitrary gain is as repeatable as a real difference in amplitude, so sampling noise
cannot tell them apart. But a gain has nothing to do with how the series moves, and forms no groups.
"""

import numpy as np

from .._types import Array, Floats
from ._axes import Spectrum

_NEIGHBOURS, _GROUPS = 5, 4


def neighbours_by(spectra: list[Spectrum], trusts: list[float]) -> Array:
    """Each series' nearest others, by the weighted sum of these views' distances."""
    distances = sum(
        trust * np.sqrt(_squares(one.gram) / max(one.variance, 1e-300))
        for one, trust in zip(spectra, trusts, strict=True)
    )
    n = len(spectra[0].gram)
    ranked = np.argsort(distances + np.diag(np.full(n, np.inf)), axis=1, kind="stable")
    return ranked[:, : np.clip(n // 4, 1, _NEIGHBOURS)]


def explained_share(view: Spectrum, neighbours: Array) -> float:
    """The share of a view's variance that ``neighbours`` explain, or else its own gaps do."""
    if view.variance <= 0:
        return 0.0
    by_gaps = _grouped(view.leading) * view.leading.var(ddof=1) / view.variance
    near = np.take_along_axis(_squares(view.gram), neighbours, axis=1).mean()
    return float(max(1 - near / (2 * view.variance), by_gaps))


def _grouped(values: Floats) -> float:
    """1 if the widest gaps leave tight groups; 0 if no tighter than slices of an even spread."""
    ordered = np.sort(values)
    cuts = np.sort(np.argsort(np.diff(ordered), kind="stable")[1 - _GROUPS :]) + 1
    within = sum(len(part) * part.var() for part in np.split(ordered, cuts))
    return float(max(1 - _GROUPS**2 * within / (len(values) * values.var()), 0))


def _squares(gram: Floats) -> Floats:
    return np.maximum(gram.diagonal() + gram.diagonal()[:, None] - 2 * gram, 0)
