"""The TDC formula, on batches of pair copulas."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError
from .._jit import kernel
from .._types import Array, Floats
from ..copulas._empirical import check_bins
from ..copulas._targets import DEFAULT_TARGETS, Target, resolve_targets
from ..copulas._ties import longest_tie
from ..transport._emd import paired_emd, seconds_per_solve
from ..transport._points import check_solver

# Costs this close are equal: the difference is rounding.
TOLERANCE = 1e-12
# A target is handicapped if ties leave it less than this share of its due distance from
# independence. The two diagonals on a grid mirror each other, so they are due all of it.
KEPT_SHARE = 0.5


class Scores(NamedTuple):
    """The TDC of copulas, as arrays of one shape. One that cannot be scored has the value NaN."""

    value: Floats
    signed: Floats
    nearest: Array  # A position among the targets.
    forget_cost: Floats
    target_cost: Floats
    n_rows: Array

    @classmethod
    def unstacked(cls, table: Floats) -> "Scores":
        """From an array with the fields along its last axis."""
        return cls(*np.moveaxis(table, -1, 0))

    def over_channels(self) -> "Scores":
        """Means over the last axis. The nearest target is the one that earns most of the value."""
        earned = [
            ((self.value + TOLERANCE) * (self.nearest == k)).sum(axis=-1)
            for k in range(self.nearest.max() + 1)
        ]
        return Scores(
            self.value.mean(axis=-1),
            self.signed.mean(axis=-1),
            np.argmax(earned, axis=0),
            self.forget_cost.mean(axis=-1),
            self.target_cost.mean(axis=-1),
            self.n_rows.min(axis=-1),
        )


@dataclass(frozen=True)
class Scorer:
    """Resolved settings of the TDC, from `make_scorer`. Equal settings compare equal."""

    targets: tuple[Target, ...] = field(compare=False)
    forget: tuple[Target, ...] = field(compare=False)
    digest: str
    bins: int
    ground: str
    method: str
    reg: float | None

    @property
    def symmetric(self) -> bool:
        """Whether swapping x and y changes nothing."""
        return all(copula.symmetric for copula in (*self.targets, *self.forget))

    @property
    def from_independence(self) -> bool:
        """Whether independence alone scores 0."""
        return all(np.ptp(copula.mass) < TOLERANCE for copula in self.forget)

    @property
    def solver(self) -> dict[str, Any]:
        """The options of the transport functions."""
        return {"ground": self.ground, "method": self.method, "reg": self.reg}

    @property
    def seconds(self) -> float:
        """The rough cost of scoring one copula."""
        closed = sum(self._has_bounds(target) for target in self.targets)
        solves = len(self.forget) + 2 * (len(self.targets) - closed)
        return 1e-5 + solves * seconds_per_solve((self.bins,) * 2, self.ground, self.method)

    def score(self, masses: Floats, x_ties: Array, y_ties: Array) -> Scores:
        """Score ``(n, bins, bins)`` copulas, given the ties of each side of each."""
        ties = (x_ties, y_ties)
        away = self._costs(masses, self.forget, ties, np.zeros((len(self.forget), len(masses))))
        toward = self._costs(masses, self.targets, ties, self._handicaps(x_ties, y_ties))
        return self.ratio(away.min(axis=0), toward, x_ties[:, 1, -1])

    def ratio(self, forget_cost: Floats, target_costs: Floats, n_rows: Array) -> Scores:
        """The formula, on ``(n,)`` and ``(targets, n)`` costs; the first target wins a draw."""
        least = target_costs.min(axis=0)
        nearest = (target_costs <= least + TOLERANCE).argmax(axis=0)
        away, toward = (np.where(cost > TOLERANCE, cost, 0.0) for cost in (forget_cost, least))
        value = away / np.maximum(away + toward, TOLERANCE)
        signs = np.array([-1 if target.sign < 0 else 1 for target in self.targets])
        return Scores(value, value * signs[nearest], nearest, away, toward, n_rows)

    def target_names(self, scores: Scores) -> Array:
        """The name of each nearest target; None where there is no value."""
        names = np.array([*(target.name for target in self.targets), None], dtype=object)
        return names[np.where(np.isnan(scores.value), -1, scores.nearest).astype(int)]

    def _has_bounds(self, copula: Target) -> bool:
        return bool(copula.sign) and (self.ground, self.method) == ("cityblock", "exact")

    def _costs(
        self, masses: Floats, copulas: tuple[Target, ...], ties: tuple[Array, Array], extra: Floats
    ) -> Floats:
        """``extra`` plus the EMD to each copula; only a lower bound where it cannot be least."""
        low, high = extra.copy(), np.full_like(extra, np.inf)
        for k, copula in enumerate(copulas):
            if self._has_bounds(copula):
                bounds = _diagonal_bounds(masses, copula.with_ties(*ties), copula.sign)
                low[k], high[k] = extra[k] + bounds
        for k, copula in enumerate(copulas):
            unsettled = (high[k] - low[k] > TOLERANCE) & (low[k] <= high.min(axis=0) + TOLERANCE)
            if unsettled.any():
                some = slice(None) if unsettled.all() else unsettled
                shaped = copula.with_ties(ties[0][some], ties[1][some])
                costs = paired_emd(masses[some], shaped, **self.solver)
                low[k, some] = high[k, some] = extra[k, some] + costs
        return low

    def reach(self, x_ties: Array, y_ties: Array) -> Floats:
        """The target cost of independence itself, under each pair of ties."""
        return np.maximum(*self._heights(x_ties, y_ties)).min(axis=0)

    def _handicaps(self, x_ties: Array, y_ties: Array) -> Floats:
        """What each target's cost gains because ties have moved it close to independence.

        Two rare events that never coincide are exactly countermonotone, yet that is what
        independence looks like too. So a target pays for the distance from independence that it
        has lost, compared with the better preserved of the two diagonals.
        """
        handicaps = np.zeros((len(self.targets), len(x_ties)))
        tied = np.maximum(longest_tie(x_ties), longest_tie(y_ties)) > 1
        if tied.any():
            heights, due = self._heights(x_ties[tied], y_ties[tied])
            handicaps[:, tied] = np.maximum(due - heights, 0)
        return handicaps

    def _heights(self, x: Array, y: Array) -> tuple[Floats, Floats]:
        """Each target's distance from independence under these ties, and the distance it is due."""
        shape = (len(self.targets), len(x))
        if (x == x[0]).all() and (y == y[0]).all():
            x, y = x[:1], y[:1]
        flat = np.full((len(x), self.bins, self.bins), self.bins**-2.0)

        def height(target: Target) -> Floats:
            return self._costs(flat, (target,), (x, y), np.zeros((1, len(x))))[0]

        def full_height(target: Target) -> float:
            return float(paired_emd(flat[:1], target.mass[None], **self.solver)[0])

        diagonals = resolve_targets(DEFAULT_TARGETS, self.bins)
        known = {diagonal.sign: height(diagonal) for diagonal in diagonals}
        heights = [known[one.sign] if one.sign else height(one) for one in self.targets]
        shares = [
            1 if one.sign else KEPT_SHARE * full_height(one) / full_height(diagonals[0])
            for one in self.targets
        ]
        due = np.outer(shares, np.maximum(known[1], known[-1]))
        return np.broadcast_to(heights, shape), np.broadcast_to(due, shape)


def make_scorer(
    targets: Any = None,
    forget: Any = None,
    bins: int | None = None,
    *,
    ground: str = "cityblock",
    method: str = "exact",
    reg: float | None = None,
) -> Scorer:
    """Check and resolve the options of `tdc`."""
    bins = check_bins(bins)
    check_solver(ground, method, reg)
    sought = resolve_targets(DEFAULT_TARGETS if targets is None else targets, bins)
    ignored = resolve_targets("independence" if forget is None else forget, bins)
    for target in sought:
        for other in ignored:
            if np.abs(target.mass - other.mass).sum() < 1e-6:
                raise InputError(
                    f"On {bins} bins, target {target.name!r} is the same copula as "
                    f"{other.name!r}, which scores 0. Choose another target, or more bins."
                )
    digest = " against ".join(" ".join(one.digest for one in side) for side in (sought, ignored))
    return Scorer(tuple(sought), tuple(ignored), digest, bins, ground, method, reg)


@kernel
def _diagonal_bounds(masses: Floats, targets: Floats, sign: int) -> Floats:
    """Lower and upper bounds, ``(2, n)``, on the cityblock EMD to nearly diagonal copulas.

    Below: mass must lose at least its excess distance from the diagonal. Above: equal margins
    let it move along rows only, or along columns only. Without ties the two meet as a rule.
    """
    n, bins = masses.shape[:2]
    bounds = np.empty((2, n))
    for pair in range(n):
        excess = along_rows = along_columns = 0.0
        for a in range(bins):
            peak = a if sign > 0 else bins - 1 - a
            # Each line is summed by itself, so that the processor can work on several at once.
            row_flow = column_flow = away = in_row = in_column = 0.0
            for b in range(bins):
                surplus = masses[pair, a, b] - targets[pair, a, b]
                away += surplus * abs(b - peak)
                row_flow += surplus
                column_flow += masses[pair, b, a] - targets[pair, b, a]
                in_row += abs(row_flow)
                in_column += abs(column_flow)
            excess += away
            along_rows += in_row
            along_columns += in_column
        bounds[0, pair] = abs(excess) / bins
        bounds[1, pair] = min(along_rows, along_columns) / bins
    return bounds
