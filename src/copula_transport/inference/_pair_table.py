"""Every pair of a collection in one table, with p-values adjusted for their number."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from .._errors import InputError, LimitError, check_choice
from .._types import Array, Floats
from ..copulas._targets import DEFAULT_TARGETS
from ..data._convert import as_panel
from ..data._names import name_index
from ..data._panel import Panel
from ..inter._comparison import Comparison
from ..inter._matched import Matched
from ..inter._null_level import calibrate
from ..inter._pair_tiles import OfPairs, pair_matrix
from ..inter._ranked_pairs import Aligned, RankedPairs, align
from ..inter._scorer import Scores, make_scorer
from ..prepare._factors import as_given
from ..prepare._prepare import prepare
from ..prepare._recipe import Prepared
from ._aim import Aim
from ._gaussian import SHAPES
from ._lead_lag import lagged_values
from ._pair_tests import Shaped, Tested, pair_shapes, pair_tests
from ._patterns import NO_NULL, UNSOUGHT_SHARE, patterns

MAX_SERIES = 5_000
_BYTES_PER_PAIR = 400
_SECONDS_PER_SHIFT = 5e-9


def pair_table(
    X: Any,
    *,
    given: Any = None,
    beyond: str | None = None,
    targets: Any = DEFAULT_TARGETS,
    forget: Any = None,
    bins: int | None = None,
    transform: str | None = "auto",
    fdr: str = "bh",
    alpha: float = 0.05,
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """The TDC of every pair of series, with a p-value that is valid for time series.

    The p-value is that of `tdc_test` under all circular shifts. Where it would be below one over
    the number of rows, it comes from a conservative normal tail instead. Nothing is random.

    Parameters
    ----------
    X : collection of series
        As in `tdc_matrix`.
    given : "market", "others", names or data, optional
        What to hold fixed, in level and in spread: the factor that all series share; named series,
        which are then not listed; or outside factors. "others" tests each pair given all other
        series, so that only direct links remain.
    beyond : {None, "gaussian"}
        With "gaussian", the p-values and ``pattern`` are those of `shape_test`, and the table gains
        ``lower_tail``, ``upper_tail`` and ``gaussian_tail``.
    targets, forget, bins
        As in `tdc`. If they are not symmetric in x and y, each pair is tested both ways round, and
        listed the way that fits. The p-value tests independence, so a forget set leaves it NaN.
    transform : {"auto", "none", "diff", "log"}
        As in `tdc`.
    fdr : {"bh", "by"}
        Benjamini-Hochberg, or Benjamini-Yekutieli, which holds under any dependence between the
        p-values.
    alpha : float
        The false-discovery rate at which ``pattern`` names a dependence.
    n_jobs : int
        Threads to use; -1 is all cores. The result does not depend on it.

    Returns
    -------
    DataFrame
        Columns ``x``, ``y``, ``tdc``, ``calibrated``, ``target``, ``pattern``, ``pvalue``,
        ``pvalue_adjusted``, ``n_rows``, ``spearman``, ``lag``, ``lag_tdc`` and ``note``, by
        descending calibrated TDC. ``lag`` is the rows, up to three, by which y follows x, where a
        test finds them closer so than on the same row; otherwise it is 0.
        ``pattern`` is "together", "opposite", a target's name, "other" or "none"; unlike
        ``target``, which is merely the nearest, it rests on a test. A pair that cannot be
        scored has NaN, and the reason in ``note``. ``attrs`` holds the ``transform`` that was
        taken, the ``null``, what was ``given`` and the ``notes`` on the data.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 300))
    >>> table = ct.pair_table({"a": a, "b": b, "c": noise - 2 * a})
    >>> table.loc[table.pvalue_adjusted < 0.001, ["x", "y", "pattern"]].to_numpy().tolist()
    [['a', 'c', 'opposite']]
    """
    series = prepare(
        check_size(as_panel(X)), transform, given=as_given(given, X), direct=True, strict=False
    )
    return tabulate(series, targets, forget, bins, fdr, alpha, n_jobs, beyond)


def tabulate(
    series: Prepared,
    targets: Any,
    forget: Any,
    bins: int | None,
    fdr: str,
    alpha: float,
    n_jobs: int | None,
    beyond: str | None = None,
) -> pd.DataFrame:
    """The `pair_table` of prepared series."""
    check_choice("fdr", fdr, ("bh", "by"))
    if beyond is not None:
        check_choice("beyond", beyond, ("gaussian",))
    if not 0 < alpha < 1:
        raise InputError(f"alpha must lie between 0 and 1, such as 0.05; got {alpha:g}.")
    scorer, panel = make_scorer(targets, forget, bins), series.panel
    comparison = Comparison(engine := Matched(scorer, series.least_moves), series, n_jobs)
    aim = Aim.at(targets) if scorer.symmetric else Aim.at(targets).either_way()
    first, second = np.triu_indices(len(panel), 1)
    scores, levels, tests, wandering = _measured(engine, comparison, aim)
    if series.links:  # The regressions used up some of the rows.
        for pvalue in (tests.pvalue, tests.wider_pvalue):
            pvalue[:] = 2 * ndtr(ndtri(pvalue / 2) * np.sqrt(1 - series.links.spent))
    calibrated = calibrate(scores.value, levels)
    tests.pvalue[np.isnan(scores.value[first, second])] = np.nan
    tests.wider_pvalue[np.isnan(tests.pvalue)] = np.nan
    best = np.nan_to_num(tests.target).astype(int)
    adjusted = _adjusted(tests.pvalue, fdr)
    shapes = [None if target.sign else target.name for target in scorer.targets]
    pattern = patterns(
        np.array(2 * shapes, object)[best],
        tests.statistic,
        tests.signed,
        adjusted <= alpha,
        _adjusted(tests.wider_pvalue, fdr) <= UNSOUGHT_SHARE * alpha,
    )
    # Each pair is listed once: the way round that fits its pattern, or else has the larger value.
    named, larger = (
        np.isin(pattern, [name for name in shapes if name]),
        calibrated[second, first] > calibrated[first, second],
    )
    pairs = tuple(
        np.where(np.where(named, best >= len(shapes), larger), [second, first], [first, second])
    )
    names, n_rows = name_index(panel.names), scores.n_rows[pairs].astype(int)
    lags = np.where(tests.lag_pvalue <= alpha / len(first), tests.lag, 0).astype(int)
    lags = np.where(pairs[0] == first, lags, -lags)
    lagged = scores.value[pairs]
    lagged[lags != 0] = lagged_values(comparison, *(one[lags != 0] for one in (*pairs, lags)))
    table = pd.DataFrame(
        {
            "x": names[pairs[0]],
            "y": names[pairs[1]],
            "tdc": scores.value[pairs],
            "calibrated": calibrated[pairs],
            "target": scorer.target_names(scores)[pairs],
            "pattern": pd.Series(pattern).mask(np.isnan(tests.pvalue)),
            "pvalue": tests.pvalue,
            "pvalue_adjusted": adjusted,
            "n_rows": n_rows,
            "spearman": tests.spearman,
            "lag": lags,
            "lag_tdc": lagged,
            "note": _test_notes(
                tests.pvalue, n_rows, tests.n_rows, wandering[first] | wandering[second]
            ),
        }
    )
    notes = panel.notes
    if beyond:
        even = series if series.links else series.changed_to(series.even_moves)
        notes = even.panel.notes
        tester = replace(comparison, series=even)
        shaped = Shaped(*_tested(tester, _settled(tester)[0], pair_shapes, 2))
        table = _with_shapes(table, shaped, fdr, alpha)
    elif not scorer.from_independence:
        table[["pvalue", "pvalue_adjusted"]], notes = np.nan, (*notes, NO_NULL)
    faults = comparison.faults(scores, strict=False)
    for row in np.flatnonzero(table["tdc"].isna()):
        table.at[row, "note"] = faults.get((names[first[row]], names[second[row]]), "")
    table = table.sort_values("calibrated", ascending=False, kind="stable", ignore_index=True)
    table.attrs = {"transform": series.recipe.transform, "null": beyond or "shift", "notes": notes}
    table.attrs["given"] = "others" if series.links else series.recipe.net_of or None
    return table


def _measured(
    engine: Matched, comparison: Comparison, aim: Aim
) -> tuple[Scores, Floats, Tested, Array]:
    """Matrices of scores and null levels, the tests of each pair, and which series wander."""
    aligned, wandering = _settled(comparison)
    test, effort = partial(pair_tests, aim), len(aim.names) + 2
    # Where the tests are of the very pairs that are scored, one join serves both.
    along = engine.scorer.symmetric and not wandering.any()
    function = partial(_scored, engine, test if along else None)
    table = comparison.table(function, "Pairs", along * _seconds(aligned, effort))
    n = len(Scores._fields)
    if along:
        tests = table[..., n + 1 :][np.triu_indices(len(table), 1)].T
    else:
        tests = _tested(comparison, aligned, test, effort)
    return Scores.unstacked(table[..., :n]), table[..., n], Tested(*tests), wandering


def _scored(engine: Matched, test: OfPairs | None, batches: Iterable[RankedPairs]) -> Floats:
    batches = list(batches)
    scores, levels = engine.measure_with_levels(batches)
    tests = [test(batches)] if test else []
    return np.column_stack([*scores.over_channels(), levels.mean(axis=1), *tests])


def _settled(comparison: Comparison) -> tuple[Aligned, Array]:
    """The series as they are tested, and which of them have to be differenced for that."""
    series = comparison.series
    if series.recipe.asked != "auto":  # No shift is a valid null for series that still wander.
        settled = prepare(series.moves, "auto", strict=False)
        if settled.kinds.any():
            return align(settled), np.asarray(settled.kinds.any(axis=1))
    return comparison.sides[0], np.zeros(len(series), bool)


def _tested(comparison: Comparison, aligned: Aligned, test: OfPairs, effort: int) -> Floats:
    """The ``(fields, pairs)`` of a test, for the upper triangle."""
    seconds = _seconds(aligned, effort)
    found = pair_matrix(test, aligned, seconds=seconds, n_jobs=comparison.n_jobs, label="P-values")
    return comparison.with_links(found, test, mirror=True)[np.triu_indices(len(found), 1)].T


def _seconds(aligned: Aligned, effort: int) -> float:
    return _SECONDS_PER_SHIFT * max(aligned.codes[0].size, 100) * effort


def _with_shapes(table: pd.DataFrame, shaped: Shaped, fdr: str, alpha: float) -> pd.DataFrame:
    pvalue = np.where(table["tdc"].isna(), np.nan, shaped.pvalue)
    adjusted, names = _adjusted(pvalue, fdr), np.array(SHAPES, object)
    pattern = np.where(adjusted <= alpha, names[np.nan_to_num(shaped.shape).astype(int)], "none")
    notes = table["note"].mask(np.isnan(pvalue) & table["pvalue"].notna(), "Too short for a shape.")
    return table.drop(columns="note").assign(
        pattern=pd.Series(pattern).mask(np.isnan(pvalue)),
        pvalue=pvalue,
        pvalue_adjusted=adjusted,
        **{name: getattr(shaped, name) for name in Shaped._fields[2:]},
        note=notes,
    )


def check_size(panel: Panel) -> Panel:
    """Refuse too few series for a table, or too many."""
    n = len(panel)
    if n < 2:
        raise InputError(f"A table of pairs needs at least 2 series; got {n}.")
    if n > MAX_SERIES:
        pairs = n * (n - 1) // 2
        raise LimitError(
            f"{n:,} series make {pairs:,} pairs, about {pairs * _BYTES_PER_PAIR / 1e9:,.0f} GB; "
            f"the limit is {MAX_SERIES:,} series. Choose fewer series."
        )
    return panel


def _adjusted(pvalues: Floats, method: str) -> Floats:
    from scipy.stats import false_discovery_control

    adjusted, tested = pvalues.copy(), ~np.isnan(pvalues)
    if tested.any():
        adjusted[tested] = false_discovery_control(pvalues[tested], method=method)
    return adjusted


def _test_notes(pvalues: Floats, n_rows: Array, n_tested: Floats, wandering: Array) -> Array:
    notes = np.full(len(pvalues), "", object)
    for row in np.flatnonzero(n_tested < n_rows):
        notes[row] = f"The p-value and rho use the {n_tested[row]:.0f} rows with every channel."
    notes[wandering] = "The values wander, so the p-value and rho are those of their changes."
    notes[np.isnan(pvalues)] = "Not tested: too few rows have every channel, or one hardly moves."
    return notes
