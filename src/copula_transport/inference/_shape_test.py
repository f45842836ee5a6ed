"""Is a pair more than its correlation?"""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from .._errors import InputError
from .._types import Seed
from ..data._convert import as_pair
from ..data._notes import Note
from ..prepare._factors import as_given
from ._gaussian import SHAPES
from ._pooled import TAIL, gaussian_tail, tail_draws, tail_intervals
from ._significance import as_seed
from ._tested_rows import tested_rows
from ._tied_shapes import FEWEST_ROWS, departures

_IN_WORDS = {
    "lower_tail": "they share their lows more than their highs",
    "upper_tail": "they share their highs more than their lows",
    "both_tails": "they share both extremes more than their correlation implies",
    "v": "one follows the size of the other, as in a V",
    "light_tails": "their tails are lighter than their correlation implies",
    "none": "nothing shows beyond their correlation",
}


@dataclass(frozen=True, eq=False, repr=False)
class ShapeResult:
    """The outcome of `shape_test`.

    Attributes
    ----------
    pvalue : float
        For the null that the copula is Gaussian, allowing for all the shapes that were tried.
    pattern : {"lower_tail", "upper_tail", "both_tails", "v", "light_tails", "none"}
        How it departs; "none" if the p-value is over 0.05.
    correlation : float
        That of the normal scores. If it is negative, x's lower tail is paired with y's upper.
    tails : DataFrame
        For the "lower" and the "upper" tenth: the chance that one series is there when the other
        is (``coefficient``), its 95% interval (``low``, ``high``), and the ``gaussian`` value.
    n_rows : int
    notes : tuple of Note

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 500))
    >>> tails = ct.shape_test(x, x + noise).tails
    >>> bool((tails["low"] < tails["gaussian"]).all() and (tails["gaussian"] < tails["high"]).all())
    True
    """

    pvalue: float
    pattern: str
    correlation: float
    tails: pd.DataFrame
    n_rows: int
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        words = _IN_WORDS[self.pattern]
        if self.correlation < 0 and self.pattern.endswith("tail"):
            words = f"with y turned upside down, {words}"
        lines = [
            f"p = {self.pvalue:.3g} for a Gaussian copula of correlation {self.correlation:.2f} "
            f"({self.n_rows} rows): {words}",
            *(
                f"  {row.Index} {TAIL:.0%}: {row.coefficient:.2f} ({row.low:.2f} to "
                f"{row.high:.2f}), where a Gaussian pair has {row.gaussian:.2f}"
                for row in self.tails.itertuples()
            ),
        ]
        return "\n".join([*lines, *(f"  {note}" for note in self.notes)])


def shape_test(
    x: Any, y: Any, *, given: Any = None, transform: str | None = "auto", rng: Seed = 0
) -> ShapeResult:
    """Test whether a pair's copula is Gaussian, at the pair's own correlation.

    Third and fourth moments of the normal scores, along and across the diagonal, look for a
    heavier lower tail, upper tail or both, and for a V. Their null allows for memory and ties.

    Parameters
    ----------
    x, y : array of shape (T,) or (d, T), or a pandas object with time in rows
        With several channels, the test is of each matched channel, and the tails are means.
    given, transform
        As in `tdc`.
    rng : int, Generator or None
        The seed by which heavy ties are broken.

    Returns
    -------
    ShapeResult

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> rng = np.random.default_rng(0)
    >>> x, y = -rng.exponential(size=(2, 500)) / rng.gamma(1, size=500)
    >>> ct.shape_test(x, y).pattern
    'lower_tail'
    """
    pair, series = tested_rows(as_pair(x, y), transform, as_given(given, x, y), even=True)
    if (n := pair.x.shape[2]) < FEWEST_ROWS:
        raise InputError(
            f"A shape needs at least {FEWEST_ROWS} shared rows; got {n}. Give longer series."
        )
    pvalue, shape, correlation = (one[0] for one in departures(pair, as_seed(rng)))
    sides, link = [pair.x, pair.y if correlation >= 0 else pair.y.max() - pair.y], [(0, 1)]
    tails = pd.DataFrame(
        tail_intervals(sides, link, tail_draws(sides, link))[0],
        pd.Index(["lower", "upper"], name="tail"),
        ["coefficient", "low", "high"],
    ).assign(gaussian=gaussian_tail(abs(correlation)))
    pattern = SHAPES[shape] if pvalue <= 0.05 else "none"
    return ShapeResult(float(pvalue), pattern, float(correlation), tails, n, series.panel.notes)
