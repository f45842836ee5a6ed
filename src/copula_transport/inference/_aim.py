"""The statistic of the tests that are aimed at targets."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from .._errors import InputError
from .._types import Array, Floats
from ..copulas._empirical import check_bins
from ..copulas._targets import Target, resolve_targets
from ._rank_scores import N_RESPONSES, N_SCORES, N_WAVES, RESPONSES, WAVES, cell_scores, rank_scores
from ._shuffles import Shuffles, gram

TARGET_BINS = 60
_ENERGY_KEPT = 0.99


class Sums(NamedTuple):
    """An aim's candidates as signed sums of products, with each score and each sum listed once.

    The scores of a side are its `rank_scores` under that side's mix, channel after channel.
    """

    mixes: tuple[Floats, Floats]
    products: Array  # (products, 2): positions among the scores of x and of y
    starts: Array  # (sums + 1,): where each sum's products begin
    which: Array  # (candidates,): positions among the sums
    signs: Array  # (candidates,)


@dataclass(frozen=True, eq=False)
class Aim:
    """The score of a pair against each target, blurred by noise in x or in y.

    For a target with coefficients ``t[j, k]`` on wave j of one variable and response k of the
    other, the score is the sum of ``t[j, k] / k**2`` times the pair's own coefficients, taken both
    ways round. It is stored as a few products of a function of x and a function of y.
    """

    names: tuple[str, ...]
    mixes: tuple[tuple[Floats, Floats], ...]

    @classmethod
    def at(cls, targets: Any, bins: int | None = None) -> "Aim":
        resolved = resolve_targets(targets, TARGET_BINS if bins is None else check_bins(bins))
        return cls(tuple(each.name for each in resolved), tuple(map(_factors, resolved)))

    def either_way(self) -> "Aim":
        """The same targets, followed by each with x and y swapped."""
        return Aim(2 * self.names, (*self.mixes, *(pair[::-1] for pair in self.mixes)))

    @cached_property
    def _key(self) -> bytes:
        return b"/".join(mix.tobytes() for pair in self.mixes for mix in pair)

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Aim) and self._key == other._key

    def candidates(self, codes: Array, side: int) -> Iterator[Floats]:
        """For ``(series, channels, rows)`` codes, each candidate's ``(series, R, rows)`` scores.

        A candidate is a target on all matched channels together, or on one of them.
        """
        for mixes in self.mixes:
            scores = rank_scores(codes, mixes[side])
            yield scores.reshape(len(codes), -1, codes.shape[-1])
            if codes.shape[1] > 1:
                yield from scores.swapaxes(0, 1)

    def target(self, candidate: Any, n_candidates: int) -> Any:
        """The position of the target of a candidate, or of each in an array."""
        return candidate * len(self.names) // n_candidates

    def __call__(self, x: Array, y: Array, null: Shuffles) -> Floats:
        """The z-score of each candidate, as ``(1 + n_resamples, candidates)``."""
        sides = zip(self.candidates(x[None], 0), self.candidates(y[None], 1), strict=True)
        return np.hstack([null.z_scores(left, right)[:, 0] for left, right in sides])


@lru_cache(maxsize=64)
def sums_of(aim: Aim, n_channels: int) -> Sums:
    """The `Aim.candidates` of series with so many channels. Opposite targets share their sums."""
    functions: tuple[dict[Any, int], ...] = {}, {}
    targets, signs = [], []
    for left, right in aim.mixes:
        signs.append(np.sign(left.flat[np.abs(left).argmax()]))
        sides = zip(functions, (signs[-1] * left, right), strict=True)
        targets.append([[seen.setdefault(tuple(f), len(seen)) for f in mix] for seen, mix in sides])
    channels = range(n_channels)
    parts = [channels, *([c] for c in channels if n_channels > 1)]
    sums: dict[tuple[tuple[int, int], ...], int] = {}
    which = []
    for (a, b), part in product(targets, parts):
        own = tuple(
            (c * len(functions[0]) + f, c * len(functions[1]) + g)
            for c, (f, g) in product(part, zip(a, b, strict=True))
        )
        which.append(sums.setdefault(own, len(sums)))
    return Sums(
        (np.array([*functions[0]]), np.array([*functions[1]])),
        np.vstack([*sums]),
        np.cumsum([0, *map(len, sums)]),
        np.array(which),
        np.repeat(signs, len(parts)),
    )


def _factors(target: Target) -> tuple[Floats, Floats]:
    # A direction is a diagonal against the other one. What they have in common is not one.
    diagonal = np.eye(len(target.mass)) / len(target.mass)
    mass = diagonal - diagonal[::-1] if target.sign else target.mass
    mixes = _low_rank_score(mass.tobytes(), len(mass))
    if mixes is None:
        raise InputError(
            f"Target {target.name!r} looks like independence on {len(target.mass)} bins, so a test "
            "cannot aim at it. Choose another target or more bins, or use independence_test."
        )
    return (target.sign or 1) * mixes[0], mixes[1]


@lru_cache(maxsize=64)
def _low_rank_score(mass: bytes, bins: int) -> tuple[Floats, Floats] | None:
    """Mixes of the scores of x and of y, whose products sum to nearly all of a target's score."""
    cells = cell_scores(bins)
    damping = np.zeros((N_SCORES, N_SCORES))
    damping[WAVES, RESPONSES] = np.arange(1, N_RESPONSES + 1) ** -2.0
    # Patterns too fine for the responses in both variables, such as a chessboard.
    fine = slice(N_RESPONSES, N_WAVES)
    damping[fine, fine] = np.arange(N_RESPONSES + 1, N_WAVES + 1) ** -2.0
    weights = (damping + damping.T) * (cells @ np.frombuffer(mass).reshape(bins, bins) @ cells.T)
    values, vectors = np.linalg.eigh(gram(cells) / bins)
    root = vectors * np.sqrt(values.clip(0))
    u, sizes, vt = np.linalg.svd(root.T @ weights @ root)
    if sizes[0] < 1e-8:
        return None
    energy = np.cumsum(sizes**2)
    smallest = sizes[np.searchsorted(energy, _ENERGY_KEPT * energy[-1])]
    # Equal singular values stay together, so that a symmetric target keeps a symmetric score.
    kept = sizes > smallest * (1 - 1e-6)
    scale = np.sqrt(sizes[kept] * sizes[0])[:, None]
    return vt[kept] @ root.T @ weights.T / scale, u.T[kept] @ root.T @ weights / scale
