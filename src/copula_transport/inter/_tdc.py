"""The target dependence coefficient of one pair of series."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError
from .._types import Floats, Seed
from ..copulas._targets import DEFAULT_TARGETS
from ..data._convert import as_pair
from ..data._names import channel_position, name_index
from ..data._notes import Note
from ..prepare._factors import as_given
from ..prepare._prepare import prepare
from ._engine import Engine, first_faults, make_engine
from ._faults import pair_fault
from ._interval import ConfidenceInterval, bootstrap, check_level, interval
from ._null_level import calibrate
from ._ranked_pairs import RankedPairs, one_pair
from ._routes import Routes, routes
from ._scorer import Scores, make_scorer


@dataclass(frozen=True, eq=False, repr=False)
class TDCResult:
    """The result of `tdc`. With several channels, values and costs are means over them.

    Attributes
    ----------
    value : float
        From 0, at independence or on the forget set, to 1 on a target.
    target : str
        The nearest target; over several channels, the one that earns most of the value.
    signed : float
        The value, with each channel negated whose nearest target is countermonotone.
    forget_cost, target_cost : float
        The transport costs to the nearest of the forget set, and to the nearest target.
    n_rows : int
        The shared rows that were used; the fewest of any channel.
    notes : tuple of Note
        What was done to the data.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 500))
    >>> result = ct.tdc(x, x + noise)
    >>> low, high = result.confidence_interval()
    >>> low < result.calibrated < result.value < high
    True
    """

    value: float
    target: str
    signed: float
    forget_cost: float
    target_cost: float
    n_rows: int
    notes: tuple[Note, ...]
    _engine: Engine
    _pair: RankedPairs
    _scores: Scores
    _parts: list[Any]

    @cached_property
    def _null_levels(self) -> Floats:
        return self._engine.null_levels([self._pair])[0]

    @property
    def null_level(self) -> float:
        """The mean value of independent series with these ties and this memory; simulated."""
        return float(self._null_levels.mean())

    @property
    def calibrated(self) -> float:
        """``(value - null_level) / (1 - null_level)``: 0 on average under independence."""
        return float(calibrate(self.value, self.null_level))

    @property
    def per_channel(self) -> pd.DataFrame:
        """The result of each matched channel, or one row for the stacked copula."""
        scores = Scores(*(field[0] for field in self._scores))
        columns = {
            "value": scores.value,
            "target": self._engine.scorer.target_names(scores).tolist(),
            "calibrated": calibrate(scores.value, self._null_levels),
            "forget_cost": scores.forget_cost,
            "target_cost": scores.target_cost,
            "n_rows": scores.n_rows,
        }
        return pd.DataFrame(columns, name_index(self._parts, "channel"))

    def confidence_interval(
        self,
        confidence_level: float = 0.95,
        *,
        n_resamples: int = 499,
        block_length: int | None = None,
        rng: Seed = 0,
    ) -> ConfidenceInterval:
        """An interval for the TDC that unlimited rows would give, by circular block bootstrap.

        It allows for the bias of ``value`` as well as its spread, so it reaches from below
        ``calibrated`` to above ``value``, within [0, 1].

        Parameters
        ----------
        confidence_level : float
        n_resamples : int
        block_length : int, optional
            Rows per block. By default the cube root of the rows, and more for persistent series.
        rng : int or numpy.random.Generator
        """
        level = check_level(confidence_level)
        if not self._engine.by_channel:
            raise InputError(
                "The bootstrap does not hold for channels='stacked': repeated rows distort "
                "transport between points. Use channels='matched'."
            )
        resampled, blocks = bootstrap(self._engine, self._pair, n_resamples, block_length, rng)
        return interval(self.value, self.null_level, resampled, blocks, level)

    def routes(self, channel: Any = None) -> Routes:
        """The pair's copula, each target and forget copula under its ties, and the cost of each.

        They are means over the channels, or those of one ``channel``. `plot_tdc` draws them.
        """
        if not self._engine.by_channel:
            raise InputError("A stacked copula has too many axes to draw. Use channels='matched'.")
        some = slice(None) if channel is None else [channel_position(channel, self._parts)]
        return routes(self._engine.scorer, self._pair.x[0, some], self._pair.y[0, some])

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        over = f", mean of {len(self._parts)} channels" if len(self._parts) > 1 else ""
        lines = [
            f"TDC {self.value:.3f}, nearest target {self.target!r} ({self.n_rows} rows{over})",
            f"  transport cost: {self.forget_cost:.4f} from "
            f"{' or '.join(copula.name for copula in self._engine.scorer.forget)}, "
            f"{self.target_cost:.4f} to the target",
        ]
        if self._engine.by_channel:  # The stacked null level takes seconds.
            lines.append(f"  calibrated: {self.calibrated:.3f} (null level {self.null_level:.3f})")
        return "\n".join([*lines, *(f"  {note}" for note in self.notes)])


def tdc(
    x: Any,
    y: Any,
    *,
    given: Any = None,
    targets: Any = DEFAULT_TARGETS,
    forget: Any = None,
    bins: int | None = None,
    transform: str | None = "auto",
    channels: str = "matched",
    reference: str = "product",
    ground: str = "cityblock",
    method: str = "exact",
    reg: float | None = None,
) -> TDCResult:
    """The target dependence coefficient: how far a pair lies from independence to a target.

    With C the pair's copula, it is ``EMD(forget, C) / (EMD(forget, C) + EMD(C, target))``, each
    cost taken to the nearest of its set. Every target is given the pair's own ties.

    Parameters
    ----------
    x, y : array of shape (T,) or (d, T), or a pandas object with time in rows
        pandas objects are joined on their index, and their channels matched by name.
    given : series or collection of series, optional
        Factors to hold fixed, in level and in spread, however curved the exposure to each.
    targets : a target, a sequence of them, or a mapping from names to targets
        Each is a name in `TARGETS`, a function ``y = f(x)`` on (0, 1), a sample of shape
        ``(2, n)`` or a copula. The result is symmetric in x and y if every target is.
    forget : as ``targets``, optional
        The patterns that score 0, in place of ``"independence"``.
    bins : int, default `DEFAULT_BINS`
    transform : {"auto", "none", "diff", "log"}
        Changes to take, after the series are joined; see `take_changes`. With any but ``"none"``,
        dead quotes are missing and cycles are held fixed.
    channels : {"matched", "stacked"}
        The mean over matched channels, or the copula of all 2d channels at once.
    reference : {"product", "uniform"}
        Independence for the stacked copula: of x from y, or of all 2d channels as in the paper.
    ground, method, reg
        As in `emd`.

    Returns
    -------
    TDCResult

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> x = np.random.default_rng(0).normal(size=500)
    >>> result = ct.tdc(x, np.exp(-x))
    >>> result.value, result.target
    (1.0, 'countermonotone')
    """
    scorer = make_scorer(targets, forget, bins, ground=ground, method=method, reg=reg)
    series = prepare(as_pair(x, y), transform, given=as_given(given, x, y))
    panel, pair = series.panel, one_pair(series)
    engine = make_engine(scorer, channels, reference, series)
    scores = engine.measure([pair])
    whole = Scores(*(field[0] for field in scores.over_channels()))
    if np.isnan(whole.value):
        channel, n_rows = first_faults(engine, [pair])[0]
        fault = pair_fault(panel, 0, 1, channel if engine.by_channel else None, n_rows)
        raise InputError(f"{fault} Check that they cover the same period.")
    return TDCResult(
        float(whole.value),
        scorer.targets[whole.nearest].name,
        float(whole.signed),
        float(whole.forget_cost),
        float(whole.target_cost),
        int(whole.n_rows),
        panel.notes,
        engine,
        pair,
        scores,
        panel.channels if engine.by_channel else ["stacked"],
    )
