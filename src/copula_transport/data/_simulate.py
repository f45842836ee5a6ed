"""Simulated credit curves, for examples and tests."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from .._errors import check_count
from .._types import Floats, Seed
from ._collection import MIN_ROWS
from ._panel import Panel

_TENOR_YEARS = {"6M": 0.5, "1Y": 1, "2Y": 2, "3Y": 3, "5Y": 5, "7Y": 7, "10Y": 10}
# For each sector: how much of a move twists the curve, and how much is the tenor's own.
_SECTORS = {"BANK": (0.2, 0.15), "ENERGY": (1.0, 0.2), "RETAIL": (0.2, 0.9)}


def simulate_cds(*, n_names: int = 12, n_days: int = 1000, rng: Seed = 0) -> Panel:
    """Simulate daily CDS-like spread curves, in basis points. No real quotes are used.

    Names belong to three sectors, given in ``labels``. Names of one sector share a factor, so
    they move together, and share the way that their curve moves: in parallel, with twists, or
    tenor by tenor. Moves have heavy tails, and about 3% of quotes are stale.

    Examples
    --------
    >>> import copula_transport as ct
    >>> curves = ct.simulate_cds(n_names=6, n_days=250)
    >>> len(curves), curves["SIM_BANK_1"].shape
    (6, (250, 7))
    """
    check_count("n_names", n_names)
    check_count("n_days", n_days, least=MIN_ROWS + 1)
    generator = np.random.default_rng(rng)

    def shocks(*shape: int) -> Floats:
        return generator.standard_t(4, (*shape, n_days))

    years = np.array(list(_TENOR_YEARS.values()))[:, None]
    twist = np.linspace(-1, 1, len(years))[:, None]
    market, factors = shocks(), dict(zip(_SECTORS, shocks(len(_SECTORS)), strict=True))
    sectors = [list(_SECTORS)[i * len(_SECTORS) // n_names] for i in range(n_names)]
    curves = []
    for sector in sectors:
        twisting, own = _SECTORS[sector]
        level = 0.4 * market + 0.75 * factors[sector] + 0.5 * shocks()
        moves = level + twisting * twist * shocks() + own * shocks(len(years))
        curve = generator.uniform(40, 200) * years**0.4 * np.exp(0.008 * moves.cumsum(axis=1))
        quoted = np.where(generator.random(curve.shape) < 0.03, 0, np.arange(n_days))
        last_quote = np.maximum.accumulate(quoted, axis=1)
        curves.append(np.take_along_axis(curve, last_quote, axis=1).round(2))
    names: list[Hashable] = [
        f"SIM_{sector}_{sectors[:i].count(sector) + 1}" for i, sector in enumerate(sectors)
    ]
    return Panel(
        names,
        list(_TENOR_YEARS),
        curves,
        [pd.bdate_range("2020-01-01", periods=n_days, name="date")] * n_names,
        shared_time=True,
        labels=pd.Series(sectors, index=names, name="sector"),
    )
