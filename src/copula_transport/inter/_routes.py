"""The terms of one pair's TDC, laid out to be drawn."""

from dataclasses import replace
from typing import NamedTuple

from .._types import Array, Floats
from ..copulas._counting import paired_copulas
from ..copulas._targets import Target
from ..copulas._ties import sides
from ._scorer import Scorer, Scores


class Route(NamedTuple):
    """A target or forget copula under the pair's ties, and the cost of reaching it."""

    name: str
    mass: Floats
    cost: float
    nearest: bool


class Routes(NamedTuple):
    """A pair's copula and TDC, as means over so many channels, and the routes from it."""

    mass: Floats
    value: float
    n_channels: int
    forget: list[Route]
    targets: list[Route]


def routes(scorer: Scorer, x: Array, y: Array) -> Routes:
    """Score ``(channels, rows)`` codes against each target and forget copula alone."""
    masses, both = paired_copulas(x, y, scorer.bins)
    ties = sides(both)

    def scored(**chosen: tuple[Target]) -> Scores:
        return replace(scorer, **chosen).score(masses, *ties).over_channels()  # type: ignore[arg-type]

    def fan(copulas: tuple[Target, ...], costs: list[float], nearest: int) -> list[Route]:
        return [
            Route(copula.name, copula.with_ties(*ties).mean(axis=0), costs[k], k == nearest)
            for k, copula in enumerate(copulas)
        ]

    whole = scored()
    away = [float(scored(forget=(one,)).forget_cost) for one in scorer.forget]
    toward = [float(scored(targets=(one,)).target_cost) for one in scorer.targets]
    return Routes(
        masses.mean(axis=0),
        float(whole.value),
        len(masses),
        fan(scorer.forget, away, away.index(min(away))),
        fan(scorer.targets, toward, int(whole.nearest)),
    )
