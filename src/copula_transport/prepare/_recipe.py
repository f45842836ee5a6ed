"""What was done to series before they were ranked, and how to do it to new ones."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from .._errors import listing
from .._types import Array
from ..data._collection import MIN_ROWS, Step
from ..data._convert import as_panel, with_channels
from ..data._notes import Note
from ..data._panel import Panel
from ._changes import (
    DESCRIPTIONS,
    KINDS,
    NONE,
    check_logs,
    describe,
    with_changes,
    with_even_changes,
)
from ._closes import over_span
from ._cycles import without_cycles
from ._dead_quotes import without_dead_quotes, without_filled_rows
from ._given import Factors, without_factors
from ._holidays import find_holidays, without_rows
from ._levels import kinds_by_series
from ._links import Links
from ._market import without_linear_market
from ._signals import like_fitted
from ._timeline import side_by_side, timed
from ._usable import (
    check_usable,
    faults,
    leave_out_disjoint,
    seldom_moving,
    stuck_note,
    without_series,
)


@dataclass(frozen=True, eq=False, repr=False)
class Recipe:
    """All that was done to some series before they were ranked. Printing it says so in words.

    A fitted estimator has one as ``recipe_``. It is saved with the model, and replayed on new
    series by ``assign``, ``predict`` and ``transform``.

    Attributes
    ----------
    by : {"inter", "intra"}
        Whether the series were prepared to be joined in pairs, or each to be described alone.
    asked : {"auto", "none", "diff", "log"}
        The ``transform`` that was given.
    steps : tuple
        The selections, resampling and windows that made the panel.
    channels : list
    changes : list of str
        For each channel, the change that most series took: "none", "diff", "log" or "diff twice".
    sorted_rows : bool
        Whether the rows were found to be sorted by one series, and so in no order of time.
    cleans : bool
        Whether dead quotes and cycles are looked for, and distances allow for few shared rows.
    holidays : pandas.Index
        The rows that were dropped, as filled forward.
    factors : Factors or None
        The named series or outside data that were held fixed.
    span : int
        The rows over which changes were averaged, for markets that close at different times.
    market : Panel or None
        The common factor that was held fixed; by a straight line if ``linear_market``.
    notes : tuple of Note
        What each step after ``steps`` did, and to which series.
    rate : float or None
        The sampling rate of signals in Hz. New ones are resampled to it.

    Examples
    --------
    >>> import copula_transport as ct
    >>> weekly = ct.simulate_cds().resample("weekly")
    >>> ct.CopulaClustering(3, transform="log").fit(weekly).recipe_
    Resampled to weekly, taking the last of the values in each period.
    Took log changes.
    """

    by: str
    asked: str
    steps: tuple[Step, ...]
    channels: list[Hashable]
    changes: list[str]
    sorted_rows: bool = False
    cleans: bool = False
    holidays: pd.Index = field(default_factory=lambda: pd.RangeIndex(0))
    market: Panel | None = None
    notes: tuple[Note, ...] = ()
    rate: float | None = None
    factors: Factors | None = None
    span: int = 1
    linear_market: bool = False

    def __repr__(self) -> str:
        plain = [f"Took {DESCRIPTIONS[KINDS.index(self.transform)]}."]
        plain += [f"Held {self.net_of} fixed."] * bool(self.net_of)
        return "\n".join(map(str, (*self.steps, *self.notes) or plain))

    @property
    def net_of(self) -> str:
        """What was held fixed, in words; empty if nothing was."""
        named = [listing(self.factors.panel.names, 4)] if self.factors else []
        return " and ".join(named + ["the market"] * (self.market is not None))

    @property
    def transform(self) -> str:
        """The commonest kind of change, as a value of ``transform``."""
        return max(sorted(self.changes), key=self.changes.count).removesuffix(" twice")

    def shaped(self, X: Any) -> Panel:
        """New series on the fitted channels, after those of ``steps`` that they have not had."""
        panel = like_fitted(as_panel(X), self.rate, self.steps)
        had = {type(step) for step in panel.steps}
        for step in self.steps:
            panel = panel if type(step) in had else step.replay(panel)
        extra = [channel for channel in panel.channels if channel not in self.channels]
        if extra and set(self.channels) < set(panel.channels) and not isinstance(extra[0], int):
            text = f"Ignored channel {listing(extra)}, which the model does not use."
            kept = [panel.channels.index(channel) for channel in self.channels]
            panel = panel.with_channels(kept).noting(Note("selected", text))
        return with_channels(panel, self.channels)

    def replay(self, panel: Panel) -> "Prepared":
        """Treat `shaped` series as the fitted ones were treated."""
        panel = timed(check_usable(panel.loaded(), stuck_allowed=self.by == "intra"))
        usual = np.array([*map(KINDS.index, self.changes)], np.int8)
        kinds = np.tile(usual, (len(panel), 1))
        if (self.by, self.asked, self.sorted_rows) == ("inter", "auto", False):
            own = kinds_by_series(panel, usual)
            kinds = kinds if own is None else own
        check_logs(panel, kinds)
        panel = panel.noting(*describe(panel, kinds, ", as the model did"))
        series = Prepared(without_rows(panel, self.holidays), kinds, self).alive()
        return series.checked().conditioned().without_market()


@dataclass(frozen=True, eq=False)
class Prepared:
    """Series that are ready to be ranked, and the recipe that made them.

    ``panel`` may still hold levels, since a pair of series is joined on its dates before its
    changes are taken. ``kinds`` says which change is due, for each series and channel.
    """

    panel: Panel
    kinds: Array
    recipe: Recipe
    links: Links | None = None

    def __len__(self) -> int:
        return len(self.panel)

    @cached_property
    def moves(self) -> Panel:
        """Each series' changes on its own calendar."""
        return with_changes(self.panel, self.kinds)

    @cached_property
    def even_moves(self) -> Panel:
        """`moves` without those over a day off, which are larger and hold two days' news."""
        return with_even_changes(without_filled_rows(self.panel, self.kinds), self.kinds)

    @property
    def least_moves(self) -> int:
        """The rows on which each side of a pair must move: a lone move scores 1 by chance."""
        return MIN_ROWS if self.recipe.cleans and self.kinds.any() else 1

    def as_read(self, read: Panel) -> Panel:
        """The series and channels that were kept, with the values that they had in ``read``."""
        kept = read.take([*map(read.position, self.panel.names)])
        kept = kept.with_channels([*map(read.channels.index, self.panel.channels)])
        return replace(kept, left_out=self.panel.left_out)

    def take(self, positions: Sequence[int] | Array) -> Self:
        """Some of the series."""
        return replace(self, panel=self.panel.take(positions), kinds=self.kinds[list(positions)])

    def paired(self, first: Array, second: Array) -> tuple[Self, Array, Array]:
        """Just what some pairs are compared by, and the positions of their two sides in it."""
        n = len(self)
        if (links := self.links) is not None:
            places = np.full((n, n), -1)
            places[links.first, links.second] = n + np.arange(len(links.first))
            places[links.second, links.first] = places[links.first, links.second] + len(links.first)
            own = places[first, second] >= 0
            first, second = np.where(
                own, [places[first, second], places[second, first]], [first, second]
            )
        whole = self if links is None else self.changed_to(side_by_side(self.panel, links.panel))
        used, sides = np.unique([first, second], return_inverse=True)
        first, second = sides.reshape(2, -1)
        return replace(whole, links=None).take(used), first, second

    def noting(self, *notes: Note) -> Self:
        """The same with more notes."""
        return replace(self, panel=self.panel.noting(*notes))

    def changed_to(self, moves: Panel) -> Self:
        """Other values in place of these series', with no change left to take."""
        kinds = np.full((len(moves), len(moves.channels)), NONE, np.int8)
        return replace(self, panel=moves, kinds=kinds)

    def without_holidays(self) -> Self:
        """Without the rows that were filled forward, which the recipe then remembers."""
        if not (self.kinds.any() and len(holidays := find_holidays(self.panel))):
            return self
        text = f"Dropped {len(holidays)} rows on which no series moved (holidays filled forward)."
        panel = without_rows(self.panel, holidays).noting(Note("holidays", text))
        return replace(self, panel=panel, recipe=replace(self.recipe, holidays=holidays))

    def alive(self) -> Self:
        """Without dead quotes. By intra, a sensor that is stuck is part of its recording."""
        judged = (self.kinds != NONE) | (self.recipe.by == "inter")
        return replace(self, panel=without_dead_quotes(self.panel, judged & self.recipe.cleans))

    def checked(self) -> Self:
        """The same, if the changes of each recording can be ranked; stuck channels are noted."""
        if self.recipe.by != "intra" or not faults(self.moves):
            return self
        note = stuck_note(check_usable(self.moves, stuck_allowed=True))
        return replace(self, panel=self.panel.noting(note))

    def without_cycles(self) -> Self:
        """With cycles held fixed. By intra, a rhythm is what is being compared."""
        if not (self.recipe.cleans and self.recipe.by == "inter"):
            return self
        panel, kinds = without_cycles(self.panel, self.kinds)
        return replace(self, panel=panel, kinds=kinds)

    def usable(self, least: int, all_pairs: bool) -> Self:
        """Without series that cannot be paired, or not with ``all_pairs``, if ``least`` remain."""
        if self.recipe.by == "intra":
            return self
        reasons = seldom_moving(self.moves, self.least_moves)
        panel = without_series(self.panel, reasons if len(self) - len(reasons) >= least else {})
        panel = leave_out_disjoint(panel, least) if all_pairs else panel
        return replace(
            self, panel=panel, kinds=self.kinds[[*map(self.panel.position, panel.names)]]
        )

    def given(self, factors: Factors | None) -> Self:
        """What remains once factors are held fixed."""
        if factors is None:
            return self
        return self.changed_to(
            without_factors(without_filled_rows(self.panel, self.kinds), self.kinds, factors)
        )

    def conditioned(self) -> Self:
        """With the recipe's factors and any cycles held fixed, and changes as long as it says."""
        factors, span = self.recipe.factors, self.recipe.span
        if span == 1:
            return self.given(factors).without_cycles()
        if factors:
            factors = Factors(over_span(with_changes(*factors), span), 0 * factors.kinds)
        return self.changed_to(over_span(self.without_cycles().moves, span)).given(factors)

    def without_market(self) -> Self:
        """What remains once the recipe's market is held fixed."""
        if (market := self.recipe.market) is None:
            return self
        if self.recipe.linear_market:
            return self.changed_to(without_linear_market(self.moves, market))
        none = np.zeros((1, len(market.channels)), np.int8)
        return self.changed_to(self.even_moves).given(Factors(market, none))
