"""Transport between weighted points, on POT's solvers, with every answer checked."""

from numbers import Real
from typing import Any

import numpy as np

from .._errors import InputError, LimitError, SolverError, check_choice
from .._types import Floats

GROUNDS = ("cityblock", "euclidean", "sqeuclidean")
METHODS = ("exact", "sinkhorn")
REG_PER_AXIS = 0.01  # The default regularisation grows with the dimension, as costs do.
MAX_PLAN_ENTRIES = 2**25

_MAX_PIVOTS = 2**31 - 1
_OPTIMAL = 1  # POT's result code
_MAX_SWEEPS = 100_000
_SINKHORN_WORK = 2e10  # entries of the plan visited before giving up
_STAGES = 10
_MISPLACED = 1e-5  # the mass by which a Sinkhorn plan may miss its margins
# Scalings reach exp(cost / reg), and their products must stay inside float64.
SAFE_EXPONENT = 300


def check_solver(ground: str, method: str, reg: float | None) -> None:
    """Refuse an unknown ground cost or method, and a regularisation that cannot be used."""
    check_choice("ground", ground, GROUNDS)
    check_choice("method", method, METHODS)
    if reg is None:
        return
    if method != "sinkhorn":
        raise InputError("reg applies only to method='sinkhorn'. Leave it out, or set that method.")
    if isinstance(reg, bool) or not isinstance(reg, Real) or not 0 < reg < np.inf:
        raise InputError(f"reg must be a positive number; got {reg!r}.")


def check_plan_size(n: int, m: int) -> None:
    """Refuse a dense transport problem before it is allocated."""
    if n * m > MAX_PLAN_ENTRIES:
        raise LimitError(
            f"Transport between {n:,} and {m:,} points or cells needs {8 * n * m / 1e9:.3g} GB for "
            f"the plan alone; the limit is {MAX_PLAN_ENTRIES:,} pairs of them. Use fewer bins or "
            "rows, or the exact cityblock distance on a grid."
        )


def _as_floats(obj: Any, what: str) -> Floats:
    try:
        array = np.asarray(obj)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its type is {array.dtype}")
        array = np.asarray(array, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must be an array of real numbers: {error}.") from error
    if array.ndim == 0 or array.size == 0:
        raise InputError(f"{what} must be a non-empty array; got shape {array.shape}.")
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(array))[0].tolist()
        raise InputError(f"{what} has a missing or infinite value at {where}. Remove it.")
    return array


def as_mass(obj: Any, what: str) -> Floats:
    """A copula, or an array of counts or weights, as float64 mass that sums to 1."""
    mass = _as_floats(obj, what)
    if mass.min() < 0:
        where = np.argwhere(mass < 0)[0].tolist()
        raise InputError(f"{what} has negative mass at {where}. Pass counts or probabilities.")
    if not mass.any():
        raise InputError(f"{what} has no mass: every entry is zero. Pass counts or probabilities.")
    mass = np.ldexp(mass, -np.frexp(mass.max())[1])  # Exact, and the sum cannot overflow.
    return mass / mass.sum()


def as_weights(weights: Any, count: int, what: str) -> Floats:
    """``count`` weights that sum to 1; equal ones by default."""
    mass = as_mass(np.ones(count) if weights is None else weights, what)
    if mass.shape != (count,):
        raise InputError(f"{what} must have shape ({count},); got {mass.shape}.")
    return mass


def ground_costs(x: Floats, y: Floats, ground: str) -> Floats:
    """The cost of moving unit mass from each point of ``x`` to each point of ``y``."""
    from scipy.spatial.distance import cdist

    check_plan_size(len(x), len(y))
    costs = cdist(x, y, ground)
    if not np.isfinite(costs).all():
        raise SolverError("A distance between two points overflows. Rescale the points.")
    return costs


def exact_plan(a: Floats, b: Floats, costs: Floats) -> Floats:
    import ot

    # POT's tolerances are absolute, so tiny costs would all look equal to it.
    scaled = costs / (costs.max() or 1.0)
    plan, log = ot.emd(a, b, scaled, numItermax=_MAX_PIVOTS, log=True, center_dual=False)
    if log["result_code"] != _OPTIMAL:
        raise SolverError(f"POT's exact solver stopped before the optimum: {log['warning']}")
    return plan


def _sinkhorn_plan(a: Floats, b: Floats, costs: Floats, reg: float) -> Floats:
    import ot

    sweeps = int(min(_MAX_SWEEPS, _SINKHORN_WORK / costs.size))
    # POT measures the miss in the Euclidean norm.
    options = {"stopThr": _MISPLACED / (2 * np.sqrt(len(b))), "warn": False}
    with np.errstate(all="ignore"):
        if costs.max() / reg - np.log(min(a.min(), b.min())) <= SAFE_EXPONENT:
            plan = ot.sinkhorn(a, b, costs, reg, numItermax=sweeps, **options)
        else:
            # Logarithms cannot underflow but converge slowly, so approach reg from above.
            f, g = np.zeros(len(a)), np.zeros(len(b))
            for stage in np.geomspace(max(reg, costs.max() / 20), reg, _STAGES):
                options["numItermax"] = sweeps // (10 if stage == reg else 500) + 1
                plan, log = ot.bregman.sinkhorn_log(
                    a, b, costs, stage, warmstart=(f / stage, g / stage), log=True, **options
                )
                f, g = log["log_u"] * stage, log["log_v"] * stage
        misplaced = np.abs(plan.sum(axis=1) - a).sum() + np.abs(plan.sum(axis=0) - b).sum()
    if not misplaced <= _MISPLACED:
        raise SolverError(
            f"Sinkhorn did not converge with reg={reg:g}. Raise reg, or use method='exact'."
        )
    return plan


def solve(
    x: Floats, y: Floats, a: Floats, b: Floats, ground: str, method: str, reg: float | None
) -> tuple[Floats, float]:
    """The plan and its cost, between clean points that all carry mass."""
    first, second = (a.tobytes(), x.tobytes()), (b.tobytes(), y.tobytes())
    if first > second:  # One order for both calls makes the result exactly symmetric.
        plan, cost = solve(y, x, b, a, ground, method, reg)
        return plan.T, cost
    costs = ground_costs(x, y, ground)
    if first == second:  # Nothing needs to move, and an entropic plan would still spread it.
        plan = np.diag(a)
    elif method == "sinkhorn":
        plan = _sinkhorn_plan(a, b, costs, REG_PER_AXIS * x.shape[1] if reg is None else float(reg))
    else:
        plan = exact_plan(a, b, costs)
    return plan, float((plan * costs).sum())


def _solve_clouds(
    x: Any, y: Any, x_weights: Any, y_weights: Any, ground: str, method: str, reg: float | None
) -> tuple[Floats, float]:
    check_solver(ground, method, reg)
    x, y = _as_floats(x, "x"), _as_floats(y, "y")
    if x.ndim != 2 or x.shape[1:] != y.shape[1:]:
        raise InputError(f"x and y must have shapes (n, d) and (m, d); got {x.shape}, {y.shape}.")
    check_plan_size(len(x), len(y))
    a, b = as_weights(x_weights, len(x), "x_weights"), as_weights(y_weights, len(y), "y_weights")
    used, cost = solve(x[a > 0], y[b > 0], a[a > 0], b[b > 0], ground, method, reg)
    if a.all() and b.all():
        return used, cost
    plan = np.zeros((len(x), len(y)))
    plan[np.ix_(a > 0, b > 0)] = used
    return plan, cost


def point_emd(
    x: Any,
    y: Any,
    *,
    ground: str = "cityblock",
    method: str = "exact",
    reg: float | None = None,
    x_weights: Any = None,
    y_weights: Any = None,
) -> float:
    """The transport cost between clouds of shapes ``(n, d)`` and ``(m, d)``."""
    return _solve_clouds(x, y, x_weights, y_weights, ground, method, reg)[1]


def optimal_coupling(
    x: Any,
    y: Any,
    *,
    ground: str = "cityblock",
    method: str = "exact",
    reg: float | None = None,
    x_weights: Any = None,
    y_weights: Any = None,
) -> Floats:
    """The ``(n, m)`` plan whose cost `point_emd` returns."""
    return _solve_clouds(x, y, x_weights, y_weights, ground, method, reg)[0]
