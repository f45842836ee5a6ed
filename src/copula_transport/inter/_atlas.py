"""The atlas of pairs: which shapes of dependence a data set holds."""

from collections.abc import Hashable
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, LimitError, check_count
from .._types import Floats
from ..copulas._empirical import Copula, check_bins
from ..copulas._measures import rank_correlation
from ..data._convert import as_panel
from ..data._names import name_index
from ..data._notes import Note
from ..data._panel import Panel
from ..prepare._prepare import prepare
from ..prepare._timeline import channels_as_series
from ..transport._barycentre import barycentre_mass
from ._faults import pair_fault
from ._matched import listed_masses
from ._pair_copulas import EmbeddedPairs, all_pairs
from ._ranked_pairs import Aligned, align
from ._shape_words import NO_DEPENDENCE, describe
from ._shapes import FINEST, MOST_AUTOMATIC_SHAPES, group, transposed

MAX_VARIABLES = 2_000
MAX_SHAPES = 50
MAX_ATLAS_BINS = 32
_MOST_AVERAGED = 200


@dataclass(frozen=True, eq=False)
class Shape:
    """One shape of dependence.

    Attributes
    ----------
    centre : Copula
        The Wasserstein barycentre of its pairs, with x along the first axis: a target for `tdc`.
    size : int
        The number of pairs.
    description : str
    typical : tuple
        The names, x then y, of the pair nearest to the middle of the group.
    symmetric : bool
        Whether x and y play the same part, as far as the data can tell.
    spearman : float
        The rank correlation of the centre.
    """

    centre: Copula
    size: int
    description: str
    typical: tuple[Hashable, Hashable]
    symmetric: bool
    spearman: float


@dataclass(frozen=True, eq=False, repr=False)
class PairAtlas:
    """The result of `pair_atlas`.

    Attributes
    ----------
    shapes : list of Shape
        The commonest first.
    pairs : DataFrame
        One row per pair, by shape and most typical first: ``x`` and ``y``, in the order that
        fits the shape; ``shape``; ``distance`` from the middle of its group, in the embedding;
        and ``n_rows``.
    left_out : dict
        Pairs that have no copula, each with the reason.
    notes : tuple of Note
        What was done to the data.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> x = np.random.default_rng(0).standard_normal(500)
    >>> list(ct.pair_atlas({"x": x, "cube": x**3, "square": x**2}).targets)
    ['shape_0', 'shape_1']
    """

    shapes: list[Shape]
    pairs: pd.DataFrame
    left_out: dict[tuple[Hashable, Hashable], str]
    notes: tuple[Note, ...]

    @property
    def targets(self) -> dict[str, Copula]:
        """The centres as ``targets`` for `tdc` and `tdc_matrix`, less those with no dependence."""
        return {
            f"shape_{number}": shape.centre
            for number, shape in enumerate(self.shapes)
            if shape.description != NO_DEPENDENCE
        }

    def to_frame(self) -> pd.DataFrame:
        """One row per shape: ``size``, ``spearman``, typical ``x`` and ``y``, ``description``."""
        rows = [(s.size, s.spearman, *s.typical, s.description) for s in self.shapes]
        columns = ["size", "spearman", "x", "y", "description"]
        return pd.DataFrame(rows, columns=columns).rename_axis("shape")

    def _title(self) -> str:
        k, n = len(self.shapes), len(self.pairs)
        return f"{k} shape{'s' * (k > 1)} of dependence among {_pairs(n)}"

    def __repr__(self) -> str:
        lines = [self._title()]
        for number, shape in enumerate(self.shapes):
            x, y = (str(name) for name in shape.typical)
            lines += [
                f"Shape {number}: {shape.description}",
                f"  {_pairs(shape.size)}, Spearman {shape.spearman:z.2f}, "
                f"most typical x = {x!r}, y = {y!r}",
            ]
        return "\n".join([*lines, *self.notes])

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(float_format="{:z.2f}".format)
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return f"<p><b>{self._title()}</b></p>{table}{notes}"


def pair_atlas(
    X: Any,
    *,
    n_shapes: int | str = "auto",
    bins: int | None = None,
    transform: str | None = "auto",
    n_jobs: int | None = -1,
) -> PairAtlas:
    """Cluster the copulas of all pairs of variables, to show which shapes of dependence occur.

    A pair has no order, so a copula and its transpose are one shape. Pairs are grouped through
    the embedding, and nothing is random.

    Parameters
    ----------
    X : table or one series
        A DataFrame with a variable in each column, an array of shape ``(variables, T)``, or a
        `Panel` of one series or of series observed side by side, where every channel of every
        series is a variable. Each pair uses its own shared rows.
    n_shapes : int or "auto"
        "auto" adds shapes, up to 12, while all differ by more than twice one pair's sampling
        error.
    bins : int, default `DEFAULT_BINS`
    transform : {"auto", "none", "diff", "log"}
        See `take_changes`.
    n_jobs : int
        Threads to use; -1 is all cores. The result does not depend on it.

    Returns
    -------
    PairAtlas

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> x = np.random.default_rng(0).standard_normal(500)
    >>> for shape in ct.pair_atlas({"x": x, "cube": x**3, "square": x**2}).shapes:
    ...     print(shape.size, shape.description)
    2 very strong V shape: y is high at both extremes of x
    1 very strong positive dependence
    """
    wanted = None if n_shapes == "auto" else check_count("n_shapes, unless 'auto',", n_shapes)
    bins, panel = check_bins(bins), _variables(as_panel(X))
    _check_job(panel, wanted, bins)
    series = prepare(panel, transform)
    panel, variables = series.panel, align(series)
    pairs, left_out = _usable(all_pairs(variables, bins, n_jobs), panel)
    found = group(pairs.vectors, pairs.noise, wanted)
    k, notes = len(found.centres), list(panel.notes)
    if wanted and k < wanted:
        raise InputError(f"The pairs differ too little to form {wanted} shapes. Ask for fewer.")
    if not wanted and k == MOST_AUTOMATIC_SHAPES:
        notes.append(Note("limit", f"Stopped at {k} shapes; n_shapes can ask for more."))
    if left_out:
        text = f"Left out {_pairs(len(left_out))} with no copula; see .left_out."
        notes.append(Note("left_out", text))

    _, firsts, sizes = np.unique(found.labels, return_index=True, return_counts=True)
    labels = np.argsort(np.lexsort((firsts, -sizes)))[found.labels]
    names, pairs = name_index(panel.names), pairs.turned(found.turned)
    shapes, tables = [], []
    for number in range(k):
        own = pairs.take(labels == number)
        mass, symmetric = _centre(own, variables, bins)
        distances = np.linalg.norm(own.vectors - own.vectors.mean(axis=0), axis=1)
        averaged = min(len(distances), _MOST_AVERAGED)
        words, turn = describe(mass, max(2 * np.sqrt(own.noise.mean() / averaged), FINEST))
        order = np.argsort(distances, kind="stable")
        own = own.take(order)
        x, y = np.sort([own.x, own.y], axis=0) if symmetric else (own.x, own.y)
        x, y, mass = (y, x, mass.T.copy()) if turn else (x, y, mass)
        typical = (panel.names[x[0]], panel.names[y[0]])
        rho = float(rank_correlation(mass))
        shapes.append(Shape(Copula(mass), len(x), words, typical, symmetric, rho))
        table = pd.DataFrame({"x": names[x], "y": names[y], "shape": number})
        tables.append(table.assign(distance=distances[order], n_rows=own.n_rows))
    return PairAtlas(shapes, pd.concat(tables, ignore_index=True), left_out, tuple(notes))


def _variables(panel: Panel) -> Panel:
    if len(panel) > 1 and panel.channels[1:] and not panel.shared_time:
        raise InputError(
            f"These {len(panel)} series are separate recordings, so only the channels of one can "
            "be paired. Pass one series, such as X[0] or panel[name]."
        )
    return channels_as_series(panel)


def _pairs(count: int) -> str:
    return f"{count:,} pair{'s' * (count > 1)}"


def _check_job(panel: Panel, n_shapes: int | None, bins: int) -> None:
    n_pairs = len(panel) * (len(panel) - 1) // 2
    if not n_pairs:
        raise InputError("An atlas needs two or more variables: columns, or channels of a series.")
    if n_shapes and n_shapes > n_pairs:
        raise InputError(f"{_pairs(n_pairs)} cannot form {n_shapes} shapes. Ask for fewer.")
    if len(panel) > MAX_VARIABLES:
        raise LimitError(
            f"{len(panel):,} variables make {n_pairs:,} pairs, about {n_pairs * 8e-7:,.1f} GB; the "
            f"limit is {MAX_VARIABLES:,} variables. Choose fewer, and check that an array has "
            "time last."
        )
    if bins > MAX_ATLAS_BINS or (n_shapes or 0) > MAX_SHAPES:
        raise LimitError(
            f"An atlas has at most {MAX_ATLAS_BINS} bins and {MAX_SHAPES} shapes; got {bins} bins "
            f"and n_shapes={n_shapes or 'auto'!r}. Ask for fewer."
        )


def _usable(
    pairs: EmbeddedPairs, panel: Panel
) -> tuple[EmbeddedPairs, dict[tuple[Hashable, Hashable], str]]:
    bad = pairs.take(~pairs.usable)
    left_out = {
        (panel.names[i], panel.names[j]): pair_fault(panel, i, j, None, n_rows)
        for i, j, n_rows in zip(*np.sort([bad.x, bad.y], axis=0), bad.n_rows, strict=True)
    }
    if not pairs.usable.any():
        raise InputError(
            f"No pair has a copula. {next(iter(left_out.values()))} Give variables that vary over "
            "a common period."
        )
    return pairs.take(pairs.usable), left_out


def _centre(own: EmbeddedPairs, variables: Aligned, bins: int) -> tuple[Floats, bool]:
    """The barycentre of an even sample of one group, and whether the group is symmetric."""
    n, middle = len(own.x), own.vectors.mean(axis=0)
    # Turning each pair to face the centre lines up their noise, which would pass for asymmetry.
    skew = np.linalg.norm(middle - transposed(middle)) / 2
    symmetric = bool(skew <= max((1 + 2 / np.sqrt(n)) * np.sqrt(own.skew_noise.mean()), FINEST))
    count = min(n, _MOST_AVERAGED)
    picked = ((np.arange(count) + 0.5) * n / count).astype(int)
    masses = listed_masses(variables, own.x[picked], own.y[picked], bins)[:, 0]
    if not symmetric:
        return barycentre_mass(masses), False
    mass = barycentre_mass(np.concatenate([masses, masses.swapaxes(1, 2)]))
    return (mass + mass.T) / 2, True
