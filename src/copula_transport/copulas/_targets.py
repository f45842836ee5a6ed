"""Targets: the patterns of dependence that a user names, as bivariate copulas."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, check_choice, listing
from .._types import Array, Floats
from ..data._convert import from_series
from ..data._ranks import rank_codes
from ..prepare._usable import check_usable
from ._counting import paired_copulas
from ._empirical import Copula, check_bins, complete_codes
from ._families import FAMILIES, cell_masses, family_mass
from ._ties import through_ties

_TAIL = 0.25
_FINE_CELLS = 240
_POINTS_PER_CELL = 64


def _v(u: Floats, v: Floats) -> Floats:
    return np.clip(u - (1 - v) / 2, 0, v)


def _inverted_v(u: Floats, v: Floats) -> Floats:
    return u - _v(u, 1 - v)


def _independent_above(start: float, u: Floats, v: Floats) -> Floats:
    return (u - start).clip(0) * (v - start).clip(0) / (1 - start)


def _lower_tail(u: Floats, v: Floats) -> Floats:
    return np.minimum(u, v).clip(0, _TAIL) + _independent_above(_TAIL, u, v)


# Distribution functions, P(U <= u, V <= v).
_SHAPES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "comonotone": np.minimum,
    "countermonotone": lambda u, v: (u + v - 1).clip(0),
    "cross": lambda u, v: (np.minimum(u, v) + (u + v - 1).clip(0)) / 2,
    "v": _v,
    "inverted_v": _inverted_v,
    "circle": lambda u, v: (_v(u, (2 * v).clip(0, 1)) + _inverted_v(u, (2 * v - 1).clip(0))) / 2,
    "step": lambda u, v: 2 * u.clip(0, 0.5) * v.clip(0, 0.5) + _independent_above(0.5, u, v),
    "lower_tail": _lower_tail,
    "upper_tail": lambda u, v: u + v - 1 + _lower_tail(1 - u, 1 - v),
    "independence": np.multiply,
}
TARGETS = (*(name for name in _SHAPES if name != "independence"), "sine", *FAMILIES)
DEFAULT_TARGETS = ("comonotone", "countermonotone")


@dataclass(frozen=True, eq=False)
class Target:
    """A named copula, with x along the first axis.

    Attributes
    ----------
    mass : ndarray of shape (bins, bins)
    symmetric : bool
        Whether swapping x and y leaves it unchanged.
    sign : int
        1 for the diagonal, -1 for the anti-diagonal, else 0.
    independent : bool
        Whether it is independence, which no ties can change.
    cdf : ndarray
        Its distribution function at the corners of a grid that subdivides the bins.
    digest : str
        A hash of ``cdf``.
    """

    name: str
    mass: Floats = field(repr=False)
    symmetric: bool
    sign: int
    independent: bool
    cdf: Floats = field(repr=False)
    digest: str = field(repr=False)

    def with_ties(self, x_ties: Array, y_ties: Array) -> Floats:
        """Its ``(n, bins, bins)`` masses under n pairs of ties; of independence, just one."""
        if self.independent:
            return self.mass[None]
        return through_ties(self.cdf, self.sign, x_ties, y_ties)


def target_copula(target: Any, *, bins: int | None = None) -> Copula:
    """The copula that a target stands for, with x along the first axis.

    Parameters
    ----------
    target : str, callable, array or Copula
        A name in `TARGETS` or ``"independence"``; a function ``y = f(x)`` on (0, 1); a sample of
        shape ``(2, n)``, or a DataFrame of two columns; or a copula or square table of counts,
        on any grid.
    bins : int, default `DEFAULT_BINS`

    Examples
    --------
    >>> import copula_transport as ct
    >>> ct.target_copula(lambda x: -x**3, bins=2).mass.round(9).tolist()
    [[0.0, 0.5], [0.5, 0.0]]
    """
    return Copula(_resolve(target, "target", check_bins(bins)).mass.copy())


def resolve_targets(targets: Any, bins: int) -> list[Target]:
    """Resolve one target, a sequence of them, or a mapping from names to targets."""
    if isinstance(targets, Mapping):
        names, items = [str(name) for name in targets], list(targets.values())
    else:
        items = _as_list(targets)
        names = [_name(item, position) for position, item in enumerate(items)]
    if not items:
        raise InputError(f"Give at least one target, such as {listing(DEFAULT_TARGETS)}.")
    names = [name if name not in names[:i] else f"{name}_{i}" for i, name in enumerate(names)]
    return [_resolve(item, name, bins) for name, item in zip(names, items, strict=True)]


def _as_list(targets: Any) -> list[Any]:
    if isinstance(targets, set | frozenset):
        return sorted(targets, key=str)
    if isinstance(targets, np.ndarray) and (targets.ndim == 3 or targets.dtype.kind in "UO"):
        return list(targets)
    if not isinstance(targets, list | tuple):
        return [targets]
    is_row = len(targets) and isinstance(targets[0], list | tuple | np.ndarray | pd.Series)
    return [targets] if is_row and np.ndim(targets[0]) == 1 else list(targets)


def _name(target: Any, position: int) -> str:
    if isinstance(target, str | Target):
        return str(target) if isinstance(target, str) else target.name
    name = getattr(target, "__name__", "")
    return name if name.isidentifier() else f"target_{position}"


def _resolve(target: Any, name: str, bins: int) -> Target:
    if isinstance(target, Target):
        if len(target.mass) == bins:
            return replace(target, name=name)
        target = cell_masses(target.cdf)
    if isinstance(target, str):
        check_choice("A target's name", target, (*TARGETS, "independence"))
        known = _built_in(target, bins)
        return known if name == target else replace(known, name=name)
    cells = _fine_cells(bins)
    if callable(target):
        return _from_fine(name, _of_function(target, name, cells), bins)
    try:
        table = np.asarray(target, dtype=float)
    except (TypeError, ValueError):
        table = np.empty(0)
    is_frame = isinstance(target, pd.DataFrame)
    if table.ndim == 2 and table.shape[0] == table.shape[1] > 1:
        return _from_fine(name, _of_table(table, name, cells), bins)
    if table.ndim == 2 and table.shape[is_frame] == 2:
        sample = check_usable(from_series([name], [target]))
        return _from_fine(name, _of_codes(complete_codes(sample, 0), cells), bins)
    found = f"shape {table.shape}" if table.size > 1 else repr(target)
    raise InputError(
        f"Target {name!r} must be a name, a function y = f(x), a sample of shape (2, n), or a "
        f"copula of two channels; got {found}."
    )


@lru_cache(maxsize=64)
def _built_in(name: str, bins: int) -> Target:
    cells = _fine_cells(bins)
    if name in FAMILIES:
        fine = family_mass(name, cells)
    elif name == "sine":
        fine = _of_function(lambda x: np.sin(2 * np.pi * x).round(12), name, cells)
    else:
        edges = np.linspace(0, 1, cells + 1)
        return _from_cdf(name, _SHAPES[name](edges[:, None], edges), bins)
    return _from_fine(name, fine, bins)


def _fine_cells(bins: int) -> int:
    return bins * max(2, -(-_FINE_CELLS // bins))


def _from_fine(name: str, fine: Floats, bins: int) -> Target:
    return _from_cdf(name, np.pad(fine.cumsum(axis=0).cumsum(axis=1), (1, 0)), bins)


def _from_cdf(name: str, cdf: Floats, bins: int) -> Target:
    step = (len(cdf) - 1) // bins
    mass = cell_masses(cdf[::step, ::step])
    mass[mass < 1e-15] = 0.0
    sign = int(np.trace(mass) > 1 - 1e-12) - int(np.trace(mass[::-1]) > 1 - 1e-12)
    symmetric = bool(sign or np.abs(cdf - cdf.T).max() < 1e-12)
    independent = bool(np.abs(cdf - np.outer(cdf[:, -1], cdf[-1])).max() < 1e-12)
    digest = sha256(cdf.tobytes()).hexdigest()
    return Target(name, mass, symmetric, sign, independent, cdf, digest)


def _of_function(function: Callable[[Any], Any], name: str, cells: int) -> Floats:
    """The copula of (U, f(U)), from evenly spaced points."""
    n = cells * _POINTS_PER_CELL
    x = (np.arange(n) + 0.5) / n
    with np.errstate(all="ignore"):
        try:
            y = np.asarray(function(x.copy()), dtype=float).reshape(n)
        except (TypeError, ValueError, AttributeError):  # It takes one number at a time.
            y = np.array([function(point) for point in x.tolist()], dtype=float)
    if y.shape != x.shape or not np.isfinite(y).all():
        raise InputError(f"Target {name!r} must give one finite number for every x in (0, 1).")
    if y.min() == y.max():
        raise InputError(f"Target {name!r} is constant on (0, 1). Give a function that varies.")
    return _of_codes(rank_codes(np.array([x, y])), cells)


def _of_codes(codes: Array, cells: int) -> Floats:
    return paired_copulas(codes[:1], codes[1:], cells).masses[0]


def _of_table(table: Floats, name: str, cells: int) -> Floats:
    """The copula of a histogram: each row and column spreads over its own rank interval."""
    if not np.isfinite(table).all() or table.min() < 0 or not table.any():
        raise InputError(
            f"The mass of target {name!r} must be finite, not negative, and not all zero."
        )
    table = table / table.max()
    table /= table.sum()
    edges = np.linspace(0, 1, cells + 1)
    spreads = []
    for margin in (table.sum(axis=1)[:, None], table.sum(axis=0)[:, None]):
        reached = (edges - (margin.cumsum(axis=0) - margin)).clip(0, margin)
        spreads.append(np.diff(reached / np.where(margin > 0, margin, 1)))
    return spreads[0].T @ table @ spreads[1]
