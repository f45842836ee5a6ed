"""Naming a dependence: a direction only where the evidence gives one."""

from functools import cache

import numpy as np
import pandas as pd

from .._types import Array, Floats
from ..copulas._targets import DEFAULT_TARGETS
from ..data._notes import Note
from ..inter._ranked_pairs import RankedPairs
from ._aim import Aim
from ._rank_scores import N_SCORES, N_WAVES
from ._shifts import scan
from ._shuffles import Shuffles

NO_NULL = Note(
    "no_null", "No p-value: the test is of independence, and the forget set asks for another null."
)
# Dependence that the targets do not look for is reported at this share of the error rate.
UNSOUGHT_SHARE = 0.2
# A target is named in place of a direction if its squared z-score is larger by this much.
_CLEAR_LEAD = 10
_LEVEL, _SPREAD = N_WAVES, N_WAVES + 1
# Pairs of scores of x and y: both spreads; then U shapes and waves, each way round.
_BENDS = [(wave, _LEVEL) for wave in (1, 2, 3)]
_UNDIRECTED = [(_SPREAD, _SPREAD), *_BENDS, *(pair[::-1] for pair in _BENDS)]


@cache
def direction() -> Aim:
    """Together, then opposite."""
    return Aim.at(DEFAULT_TARGETS)


@cache
def undirected() -> Aim:
    """The smoothest shapes that have no direction, with either sign; shared volatility first."""
    unit = np.eye(N_SCORES)
    mixes = [(sign * unit[[a]], unit[[b]]) for a, b in _UNDIRECTED for sign in (1, -1)]
    return Aim(("shared volatility", *["other"] * (len(mixes) - 1)), tuple(mixes))


def pattern_of(x: Array, y: Array) -> str:
    """What dependent ``(channels, rows)`` codes show, in the pair of channels that shows most."""
    pairs = RankedPairs(x[:, None], y[:, None], *np.indices((len(x), len(y))).reshape(2, -1))
    directed, others = scan(direction(), pairs), scan(undirected(), pairs)
    best, shaped = directed.statistic.argmax(), others.statistic.argmax()
    ahead = directed.statistic[best] >= others.statistic[shaped]
    if directed.pvalue[best] * len(pairs.i) <= 0.05 * (1 if ahead else UNSOUGHT_SHARE**2):
        return ("together", "opposite")[directed.target[best]]
    # One burst is a single event to the shifts. That there is dependence is settled, though.
    z = undirected()(pairs.x[pairs.i[shaped]], pairs.y[pairs.j[shaped]], Shuffles(0, 0))[0]
    return undirected().names[z.argmax()] if z.max() ** 2 > _CLEAR_LEAD else "other"


def patterns(names: Array, sought: Floats, signed: Floats, found: Array, unsought: Array) -> Array:
    """The pattern of each pair of a table.

    ``names`` and ``sought`` are the best target, or None for a direction, and its z-score;
    ``signed`` is that of the direction. ``found`` and ``unsought`` say which pairs are discoveries
    of the test that was asked for, and of the wider one.
    """
    directions = np.where(signed > 0, "together", "opposite").astype(object)
    has_direction = signed**2 > _CLEAR_LEAD
    leads = pd.notna(names) & ((sought**2 > signed**2 + _CLEAR_LEAD) | ~has_direction)
    otherwise = np.where(unsought, np.where(has_direction, directions, "other"), "none")
    return np.where(found, np.where(leads, names, directions), otherwise)
