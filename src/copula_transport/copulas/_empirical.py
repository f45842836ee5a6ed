"""The empirical copula of one series."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._errors import InputError, LimitError, check_count
from .._types import Array, Floats
from ..data._collection import MIN_ROWS
from ..data._convert import from_series
from ..data._panel import Panel
from ..data._ranks import rank_codes
from ..prepare._usable import check_usable
from ._counting import joint_mass

DEFAULT_BINS = 10
MAX_BINS = 256
MAX_GRID_CELLS = 2**20


@dataclass(frozen=True, eq=False)
class Copula:
    """A copula on a regular grid of the unit cube.

    Attributes
    ----------
    mass : ndarray of shape ``(bins,) * d``
        Sums to 1, with uniform margins. Axis i is channel i, lowest ranks first.
    channels : tuple
        The names of the axes, where they are known.
    n_rows : int or None
        The observations behind an empirical copula.

    Examples
    --------
    >>> import copula_transport as ct
    >>> copula = ct.target_copula("comonotone", bins=2)
    >>> copula.bins, copula.mass.tolist()
    (2, [[0.5, 0.0], [0.0, 0.5]])
    """

    mass: Floats
    channels: tuple[Any, ...] = ()
    n_rows: int | None = None

    @property
    def bins(self) -> int:
        """Cells along each axis."""
        return len(self.mass)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.mass, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        rows = "" if self.n_rows is None else f", from {self.n_rows} rows"
        return f"Copula({' x '.join(map(str, self.mass.shape))} cells{rows})"


def check_bins(bins: int | None, dimensions: int = 2) -> int:
    """Resolve ``bins``, and refuse an oversized grid before it is allocated."""
    bins = DEFAULT_BINS if bins is None else check_count("bins", bins, least=2)
    if bins > MAX_BINS or bins**dimensions > MAX_GRID_CELLS:
        exponent = dimensions * np.log10(bins)
        size = f"{8 * bins**dimensions / 1e9:.3g} GB" if exponent < 30 else "beyond any memory"
        raise LimitError(
            f"{bins} bins on {dimensions} channels make a grid of about 10^{exponent:.0f} cells "
            f"({size}); the limit is {MAX_GRID_CELLS:,} cells and {MAX_BINS} bins. "
            "Use fewer bins or channels, or the 'pairs' view."
        )
    return bins


def complete_codes(panel: Panel, position: int) -> Array:
    """Rank codes of one series on the rows where all of its channels are present."""
    values = panel.values[position]
    codes = rank_codes(values[:, ~np.isnan(values).any(axis=0)])
    if codes.shape[1] < MIN_ROWS:
        raise InputError(
            f"The channels of series {str(panel.names[position])!r} share {codes.shape[1]} rows, "
            f"and at least {MIN_ROWS} are needed. Leave out the channels with the most gaps."
        )
    if not codes.any(axis=1).all():
        raise InputError(
            f"The {panel.where(position, int(codes.any(axis=1).argmin()))} is constant on the "
            "rows that all channels share. Leave out that channel."
        )
    return codes


def empirical_copula(x: Any, *, bins: int | None = None) -> Copula:
    """The empirical (checkerboard) copula of one series.

    Each observation's mass is spread evenly over its rank interval, and tied values share
    the union of theirs. Margins are exactly uniform, and nothing is random.

    Parameters
    ----------
    x : array of shape (T,) or (d, T), or a pandas object with time in rows
        Rows with a missing channel are not used; ``n_rows`` counts the rest.
    bins : int, default `DEFAULT_BINS`
        Cells along each axis.

    Examples
    --------
    >>> import copula_transport as ct
    >>> ct.empirical_copula([[1, 2, 3, 4, 5, 6], [1, 4, 9, 16, 25, 36]], bins=2).mass.tolist()
    [[0.5, 0.0], [0.0, 0.5]]
    """
    panel = from_series(["x"], [x])
    bins = check_bins(bins, len(panel.channels))
    codes = complete_codes(check_usable(panel), 0)
    return Copula(joint_mass(codes, bins), tuple(panel.channels), codes.shape[1])
