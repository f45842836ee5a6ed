"""Parametric bivariate copulas, as mass on a grid."""

from numbers import Real

import numpy as np
from scipy import special

from .._errors import InputError, check_choice
from .._types import Floats
from ._empirical import Copula, check_bins

FAMILIES = ("gaussian", "student", "clayton", "gumbel", "frank")
DEFAULT_TAU = 0.5
DEFAULT_DF = 4.0
_ELLIPTICAL = FAMILIES[:2]
_THETA_RANGES = {"clayton": (0.0, np.inf), "gumbel": (1.0, np.inf), "frank": (-np.inf, np.inf)}
_NEGLIGIBLE = 1e-9


def family_copula(
    name: str,
    *,
    tau: float | None = None,
    rho: float | None = None,
    theta: float | None = None,
    df: float | None = None,
    bins: int | None = None,
) -> Copula:
    """A parametric copula on a grid, with uniform margins and nothing random.

    Parameters
    ----------
    name : {"gaussian", "student", "clayton", "gumbel", "frank"}
    tau : float, default 0.5
        Kendall's tau, in (-1, 1); not negative for Clayton and Gumbel.
    rho, theta : float, optional
        In place of ``tau``, the family's own parameter: the correlation ``rho`` of the
        Gaussian and Student copulas, or ``theta`` of the others.
    df : float, default 4
        The Student copula's degrees of freedom, at least 1.
    bins : int, default `DEFAULT_BINS`

    Examples
    --------
    >>> import copula_transport as ct
    >>> ct.family_copula("gaussian", rho=0.5, bins=2).mass.round(3).tolist()
    [[0.333, 0.167], [0.167, 0.333]]
    """
    return Copula(family_mass(name, check_bins(bins), tau=tau, rho=rho, theta=theta, df=df))


def family_mass(name: str, bins: int, **parameters: float | None) -> Floats:
    """The mass of `family_copula`, on a grid of any size."""
    parameter, df = _resolve(name, **parameters)
    strength = abs(parameter)
    if strength < _NEGLIGIBLE:
        name, strength = ("student", 0.0) if name == "student" else ("gumbel", 1.0)
    if name in _ELLIPTICAL:
        mass = _elliptical_mass(strength, df, bins)
    else:
        edges = np.linspace(0, 1, bins + 1)
        cdf = np.minimum.outer(edges, edges)
        cdf[1:-1, 1:-1] = _archimedean_cdf(name, strength, edges[1:-1, None], edges[1:-1])
        mass = cell_masses(cdf)
    return mass if parameter >= 0 else mass[:, ::-1].copy()


def cell_masses(cdf: Floats) -> Floats:
    """The mass of each cell, from the distribution function at the corners."""
    return np.maximum(np.diff(np.diff(cdf, axis=0), axis=1), 0.0)


def _resolve(
    name: str,
    tau: float | None = None,
    rho: float | None = None,
    theta: float | None = None,
    df: float | None = None,
) -> tuple[float, float]:
    """The family's own parameter, and the degrees of freedom (infinite unless Student)."""
    check_choice("The family", name, FAMILIES)
    label, own, other = ("rho", rho, theta) if name in _ELLIPTICAL else ("theta", theta, rho)
    if other is not None or None not in (tau, own) or (df is not None and name != "student"):
        extra = ", and df" if name == "student" else ""
        raise InputError(f"The {name} copula takes either tau or {label}{extra}.")
    df = np.inf if name != "student" else _within("df", DEFAULT_DF if df is None else df, 1, np.inf)
    if own is not None:
        return _within(label, own, *_THETA_RANGES.get(name, (-1.0, 1.0))), df
    least = 0 if name in ("clayton", "gumbel") else -1
    tau = _within(f"tau of the {name} copula", DEFAULT_TAU if tau is None else tau, least, 1)
    if name in _ELLIPTICAL:
        return float(np.sin(np.pi * tau / 2)), df
    if name == "frank":
        return _frank_theta(tau), df
    return (2 * tau if name == "clayton" else 1.0) / (1 - tau), df


def _within(label: str, value: float, low: float, high: float) -> float:
    """A lower end of 0 or 1 is allowed; other ends are degenerate."""
    if not isinstance(value, Real) or not (low < value < high or value == low >= 0):
        opening = "[" if low >= 0 else "("
        raise InputError(f"{label} must lie in {opening}{low:g}, {high:g}); got {value!r}.")
    return float(value)


def _frank_theta(tau: float) -> float:
    from scipy.optimize import brentq

    def excess(theta: float) -> float:
        rest = -np.expm1(-theta)
        debye = np.pi**2 / 6 + theta * np.log(rest) - special.spence(rest)
        return 1 - 4 / theta + 4 * debye / theta**2 - abs(tau)

    if abs(tau) < 2e-3:  # The formula cancels here, where the relation is linear.
        return 9 * tau
    return float(np.sign(tau) * brentq(excess, 1e-2, 8 / (1 - abs(tau))))


def _archimedean_cdf(name: str, theta: float, u: Floats, v: Floats) -> Floats:
    """Written about min(u, v), so that no power overflows."""
    low, high = np.minimum(u, v), np.maximum(u, v)
    if name == "clayton":
        return low * np.exp(
            -np.log1p(-((low / high) ** theta) * special.powm1(high, theta)) / theta
        )
    if name == "gumbel":
        return low ** ((1 + (np.log(high) / np.log(low)) ** theta) ** (1 / theta))
    ends = np.expm1(-theta * low) * np.expm1(-theta * (1 - high)) / -np.expm1(-theta)
    return low - np.log1p(ends * np.exp(-theta * (high - low))) / theta


def _elliptical_mass(rho: float, df: float, bins: int) -> Floats:
    """Integrate the conditional law of V over each bin of U, for rho of at least 0."""
    nodes, weights = np.polynomial.legendre.leggauss(max(3, 640 // bins))
    x = _quantile(df, (np.arange(bins)[:, None] + (nodes + 1) / 2) / bins)[..., None]
    y = _quantile(df, np.arange(1, bins) / bins)
    below = _distribution(df + 1, (y - rho * x) / _conditional_scale(rho, df, x))
    mass = np.einsum("k,ikj->ij", weights, np.diff(below, prepend=0, append=1)).clip(0)
    # Quadrature leaves the margins slightly off; the diagonal takes up the difference.
    mass = mass + mass.T
    mass /= bins * mass.sum(axis=1).max()
    return mass + np.diag(np.maximum(1 / bins - mass.sum(axis=1), 0))


def _conditional_scale(rho: float, df: float, x: Floats) -> Floats:
    return np.sqrt((1 - rho**2) * (1 + (x**2 - 1) / (df + 1)))


def _quantile(df: float, p: Floats) -> Floats:
    return special.ndtri(p) if df == np.inf else special.stdtrit(df, p)


def _distribution(df: float, x: Floats) -> Floats:
    return special.ndtr(x) if df == np.inf else special.stdtr(df, x)
