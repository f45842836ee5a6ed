"""The TDC of the stacked copula of all 2d channels, between clouds of rank points."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from .._errors import InputError, LimitError
from .._types import Array, Floats
from ..data._collection import MIN_ROWS
from ..data._ranks import mid_ranks
from ..transport._points import optimal_coupling, point_emd
from ._null_level import settled_mean
from ._ranked_pairs import RankedPairs
from ._scorer import KEPT_SHARE, Scorer, Scores

REFERENCES = ("product", "uniform")
MAX_STACKED_ROWS = 5_000
_SHUFFLES = 8


@dataclass(frozen=True)
class Stacked:
    """Scores all channels of x against all channels of y at once, as one part."""

    scorer: Scorer
    reference: str
    by_channel: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if not (
            self.scorer.from_independence and all(target.sign for target in self.scorer.targets)
        ):
            raise InputError(
                "channels='stacked' takes only the targets 'comonotone' and 'countermonotone', "
                "and no forget set. Use channels='matched' for other patterns."
            )

    def seconds(self, n_channels: int, n_rows: int) -> float:
        """The rough cost of one pair."""
        return 5e-3 + 1e-6 * n_rows**2

    def measure(self, batches: Iterable[RankedPairs]) -> Scores:
        """The ``(pairs, 1)`` scores of all batches, in order."""
        found = [
            self._score(x, y, *self._anchors(x, y))
            if usable
            else [[blank] for blank in (np.nan, np.nan, 0, np.nan, np.nan, len(x))]
            for x, y, usable in _clouds(batches)
        ]
        return Scores(*map(np.array, zip(*found, strict=True)))

    def null_levels(self, batches: Iterable[RankedPairs]) -> Floats:
        """The mean value of each pair over shuffles of the rows of one series."""
        return np.array([[self._level(x, y) if ok else np.nan] for x, y, ok in _clouds(batches)])

    def _level(self, x: Floats, y: Floats) -> float:
        anchors = self._anchors(x, y)
        rng = np.random.default_rng(0)
        shuffles = range(_SHUFFLES)
        return settled_mean(
            lambda: np.ravel([self._score(x, rng.permutation(y), *anchors).value for _ in shuffles])
        )

    def _score(
        self, x: Floats, y: Floats, independent: Floats, ends: list[tuple[Floats, float]]
    ) -> Scores:
        cloud = np.hstack([x, y])
        costs = [[self._cost(cloud, target) + handicap] for target, handicap in ends]
        away = np.array([self._cost(cloud, independent)])
        return self.scorer.ratio(away, np.array(costs), np.array([len(x)]))

    def _cost(self, a: Floats, b: Floats) -> float:
        return point_emd(a, b, **self.scorer.solver)

    def _anchors(self, x: Floats, y: Floats) -> tuple[Floats, list[tuple[Floats, float]]]:
        """The cloud that stands for independence, and each target's cloud and handicap."""
        n, d = x.shape
        signs = [target.sign for target in self.scorer.targets]
        rng = np.random.default_rng(1)
        if self.reference == "uniform":
            steps = np.tile((np.arange(n)[:, None] + 0.5) / n, d)
            ends = [(np.hstack([steps, steps[::sign]]), 0.0) for sign in signs]
            return rng.permuted(np.hstack([steps, steps]), axis=0), ends
        x, y = _sorted(x), _sorted(y)
        independent = np.hstack([x, rng.permutation(y)])
        # The squared cost has one optimum, which for one channel is the sorted matching.
        plans = {s: optimal_coupling(x, 0.5 + s * (y - 0.5), ground="sqeuclidean") for s in (1, -1)}
        clouds = {sign: np.hstack([x, y[plan.argmax(axis=1)]]) for sign, plan in plans.items()}
        heights = {1: 0.0, -1: 0.0}
        # As on the grid, a target that ties have moved towards independence pays for that.
        if (np.diff(np.sort(independent, axis=0), axis=0) == 0).any():
            heights = {sign: self._cost(independent, cloud) for sign, cloud in clouds.items()}
        due = KEPT_SHARE * max(heights.values())
        return independent, [(clouds[sign], max(due - heights[sign], 0.0)) for sign in signs]


def _sorted(points: Floats) -> Floats:
    return points[np.lexsort(points.T)]


def _clouds(batches: Iterable[RankedPairs]) -> Iterator[tuple[Floats, Floats, bool]]:
    """Each pair's rank points on its complete rows, in an order that the input cannot affect."""
    for x_codes, y_codes, rows, columns in batches:
        for i, j in zip(rows, columns, strict=True):
            codes: Array = np.vstack([x_codes[i], y_codes[j]])
            codes = codes.compress((codes >= 0).all(axis=0), axis=1)
            n = codes.shape[1]
            if n > MAX_STACKED_ROWS:
                raise LimitError(
                    f"channels='stacked' on {n:,} rows needs plans of {8 * n**2 / 1e9:.3g} GB; the "
                    f"limit is {MAX_STACKED_ROWS:,} rows. Use channels='matched', or fewer rows."
                )
            if n < MIN_ROWS or not np.ptp(codes, axis=1).all():
                yield codes.T, codes.T, False
                continue
            points = mid_ranks(codes).T
            swapped = np.roll(points, len(codes) // 2, axis=1)
            x, y = np.hsplit(min(_sorted(points), _sorted(swapped), key=np.ndarray.tobytes), 2)
            yield x, y, True
