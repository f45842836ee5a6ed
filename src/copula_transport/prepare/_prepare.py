"""Fitting a recipe: the one stage between a panel and its ranks."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._errors import InputError, check_choice, listing
from ..data._convert import as_panel
from ..data._notes import Note
from ..data._panel import Panel
from ._changes import (
    KINDS,
    NONE,
    check_logs,
    commonest,
    describe,
)
from ._closes import needed_span
from ._dead_quotes import without_filled_rows
from ._factors import as_given, split_given
from ._given import Factors
from ._levels import kinds_by_channel, kinds_by_series
from ._links import without_others
from ._market import market_factor
from ._recipe import Prepared, Recipe
from ._signals import at_one_rate
from ._timeline import channels_as_series, one_series, timed
from ._usable import (
    check_usable,
    leave_out_unusable,
)

TRANSFORMS = ("auto", "none", "diff", "log")


def prepare(
    panel: Panel,
    transform: str | None,
    *,
    by: str = "inter",
    given: Any = None,
    direct: bool = False,
    spans: bool = False,
    strict: bool = True,
    least: int | None = None,
    all_pairs: bool = False,
) -> Prepared:
    """Fit a recipe to a panel, and apply it.

    An unusable series is left out if at least ``least`` others remain. Otherwise it is an error if
    ``strict``. With ``all_pairs``, so is one that shares too few dates with some other.
    ``direct`` allows ``given="others"``, and ``spans`` lengthens changes where closes differ.
    """
    panel, held = split_given(panel, given)
    if held.others and not direct:
        raise InputError(
            "given='others' gives each pair its own residuals, so it serves pair_table, tdc_matrix "
            "of one collection, and the pairs command. Here give 'market', names or data."
        )
    panel = timed(screened(panel.loaded(), by, least, strict))
    n_notes = len(panel.notes)
    series = _with_kinds(panel, transform, by).without_holidays().alive()
    series = series if least is None else series.usable(least, all_pairs)
    series = series.checked() if strict else series
    if held.factors is not None:
        own = _with_kinds(held.factors, "none" if series.recipe.asked == "none" else "auto", by)
        factors = Factors(without_filled_rows(own.alive().panel, own.kinds), own.kinds)
        text = f"Held fixed, in level and in spread: {listing(own.panel.names)}."
        series = _using(series, Note("given", text, own.panel.names), factors=factors)
    if spans and series.recipe.cleans and (span := needed_span(series.moves)) > 1:
        text = (
            "Some series move with others a row later, as markets that close at different times "
            f"do. So changes were averaged over {span} rows."
        )
        series = _using(series, Note("closes", text), span=span)
    series = series.conditioned()
    if held.market:
        text = (
            "Removed the common market factor, in level and in spread. It is these series' own "
            "average, so groups that make up much of it seem opposed to each other."
        )
        note, even = Note("market", text), series.changed_to(series.even_moves)
        series = _using(even, note, market=market_factor(even.panel)).without_market()
    if held.others:
        residuals, links = without_others(series.even_moves)
        note = Note("direct", "Held all other series fixed, so that only direct links remain.")
        series = replace(series.changed_to(residuals), links=links).noting(note)
    return replace(series, recipe=replace(series.recipe, notes=series.panel.notes[n_notes:]))


def screened(panel: Panel, by: str, least: int | None, strict: bool = True) -> Panel:
    """The start of `prepare`, which needs every series but only a few in memory at a time."""
    panel = at_one_rate(panel) if by == "intra" else panel
    panel = panel if least is None else leave_out_unusable(panel, least, by == "intra")
    return check_usable(panel, by == "intra") if strict else panel


def prepare_timeline(X: Any, transform: str | None, given: Any) -> Prepared:
    """Series side by side as the channels of one, once ``given`` is held fixed."""
    if given is None:
        return prepare(one_series(X), transform, by="intra")
    panel = as_panel(X)
    panel = channels_as_series(panel) if len(panel) == 1 else panel
    series = prepare(panel, transform, given=as_given(given, X))
    whole = prepare(one_series(series.moves), "none", by="intra")
    return replace(whole, recipe=replace(whole.recipe, changes=series.recipe.changes))


def _using(series: Prepared, note: Note, **fitted: Any) -> Prepared:
    return replace(series.noting(note), recipe=replace(series.recipe, **fitted))


def _with_kinds(panel: Panel, transform: str | None, by: str) -> Prepared:
    """The start of a recipe: which change each series and channel takes."""
    transform = check_choice("transform", "none" if transform is None else transform, TRANSFORMS)
    shape, sorted_rows = (len(panel), len(panel.channels)), False
    kinds = np.full(shape, NONE if transform == "auto" else KINDS.index(transform), np.int8)
    if transform != "auto":
        check_logs(panel, kinds)
    elif by == "intra":
        kinds[:] = kinds_by_channel(panel)
    elif (own := kinds_by_series(panel)) is not None:
        kinds = own
    else:
        text = "The rows are sorted by one of the series, so they are taken as independent draws."
        panel, sorted_rows = panel.noting(Note("sorted", text)), True
    cleans = transform != "none" and not sorted_rows
    recipe = Recipe(
        by,
        transform,
        panel.steps,
        panel.channels,
        commonest(kinds),
        sorted_rows,
        cleans,
        rate=panel.rate,
    )
    reason = ", because the series look like levels (prices, spreads or rates)"
    return Prepared(
        panel.noting(*describe(panel, kinds, reason * (transform == "auto"))), kinds, recipe
    )


def take_changes(X: Any, transform: str | None = "auto") -> Panel:
    """Turn each series into its changes, and record that in the panel's notes.

    A difference is ``x[t] - x[t - 1]``, and a log change ``log(x[t] / x[t - 1])``.

    Parameters
    ----------
    X : collection of series
        See `as_panel`.
    transform : {"auto", "none", "diff", "log"}
        ``"auto"`` takes changes of each series and channel that wanders as a price does, by a
        test for a unit root: log changes, unless differences are more alike over time.

    Returns
    -------
    Panel
        With one row fewer, if changes were taken.

    Examples
    --------
    >>> import copula_transport as ct
    >>> ct.take_changes([[1, 2, 4, 7, 11, 16]], "diff").values[0].tolist()
    [[1.0, 2.0, 3.0, 4.0, 5.0]]
    """
    panel = as_panel(X).loaded()
    series = _with_kinds(timed(panel), transform, "inter" if panel.shared_time else "intra")
    moves = series.without_holidays().alive().moves
    return moves if panel.times else replace(moves, times=None)
