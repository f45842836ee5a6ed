"""Views: the families of copulas that are taken from one series."""

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from .._errors import titled
from .._types import Array, Floats
from ..data._times import show_rows
from ._batch import Batch, reach
from ._counting import block_copulas, block_terms, is_dense
from ._variables import RANK, TIME, Side, codes_of, sides

DEFAULT_VIEWS = ("pairs", "slopes", "moves", "turns", "momentum", "timing", "shape", "pace")
AMPLITUDE_VIEWS = ("levels", "course", "power", "covariance")
# The views that are families of two-dimensional copulas.
COPULA_VIEWS = ("pairs", "slopes", "moves", "turns", "momentum", "timing", "lags", "time")
# The views that rank against the whole collection.
POOLED_VIEWS = (*AMPLITUDE_VIEWS, "rhythms")
VIEWS = (*DEFAULT_VIEWS, *POOLED_VIEWS, "lags", "time", "joint", "gaussian", "margins")
MAX_CHANNEL_PAIRS = 8_192
# "moves" has a copula for each lag, so with many channels it pairs each with the next few only.
_ALL_MOVES, _NEAR_CHANNELS = 8, 3

_ROWS = re.compile(r"(\d+)-row|(?<=lag )(\d+)")


class Block(NamedTuple):
    """Copulas of one kind of variable at row t with another at row t + lag."""

    left: int
    right: int
    lag: int
    pairs: Array
    label: str

    @property
    def scale(self) -> int:
        """The rows that a change or the lag spans."""
        return max(self.left, self.right, self.lag)


def choose_lags(lengths: Array) -> tuple[int, ...]:
    """1, 2, 4, ... up to a third of the median length, and within reach of nine series in ten."""
    short, median = np.quantile(lengths, [0.1, 0.5], method="lower")
    longest = max(min(median // 3, reach(short)), 1)
    return tuple(2**power for power in range(int(longest).bit_length()))


@lru_cache(maxsize=32)
def blocks(
    view: str, n_channels: int, lags: tuple[int, ...], most_pairs: int = MAX_CHANNEL_PAIRS
) -> list[Block]:
    """The two-dimensional copulas that make up one of the `COPULA_VIEWS`."""
    each = np.arange(n_channels)
    own, with_time = np.column_stack([each, each]), np.column_stack([each, 0 * each])
    match view:
        case "pairs":
            pairs = _channel_pairs(n_channels, False, most_pairs)
            return [Block(RANK, RANK, 0, pairs, "{a} with {b}")]
        case "slopes":
            pairs = _channel_pairs(n_channels, True, most_pairs)
            return [Block(RANK, 1, 0, pairs, "{a} with the next change in {b}")]
        case "time":
            return [Block(RANK, TIME, 0, with_time, "{a} with time")]
        case "lags":
            return [Block(RANK, RANK, h, own, f"{{a}} with itself at lag {h}") for h in lags]
        case "moves":
            ahead = _NEAR_CHANNELS if n_channels > _ALL_MOVES else n_channels - 1
            a, b = each.repeat(ahead), (each[:, None] + np.arange(1, ahead + 1)).ravel()
            near = np.column_stack([a, b])[b < n_channels]
            label = "the {}-row change in {{a}} with that in {{b}}"
            return [Block(h, h, 0, near, label.format(h)) for h in lags]
        case "turns":
            label = "{{a}} with its next {}-row change"
            return [Block(RANK, h, 0, own, label.format(h)) for h in lags]
        case "momentum":
            label = "the {}-row change in {{a}} with the next"
            return [Block(h, h, h, own, label.format(h)) for h in lags]
        case "timing":
            label = "the {}-row change in {{a}} with time"
            return [Block(h, TIME, 0, with_time, label.format(h)) for h in lags]
    raise KeyError(view)


def copula_names(
    view_blocks: Sequence[Block], channels: Sequence[Hashable], rate: float | None = None
) -> list[str]:
    """What each copula of a view is, in words."""
    names = [titled("channel", name) for name in channels]
    labels = [(in_time(block.label, rate), block.pairs) for block in view_blocks]
    return [label.format(a=names[a], b=names[b]) for label, pairs in labels for a, b in pairs]


def in_time(label: str, rate: float | None) -> str:
    """A label with its numbers of rows as times, if there is a sampling rate."""
    return (
        _ROWS.sub(lambda rows: show_rows(int(rows[1] or rows[2]), rate), label) if rate else label
    )


def copulas_of(all_blocks: Sequence[Block], batch: Batch, bins: int) -> tuple[Floats, Array]:
    """These blocks' ``(series, copulas, bins, bins)`` masses, and the rows behind each."""
    masses = np.empty((len(batch.ranks), count_of(all_blocks), bins, bins))
    n_rows = np.empty(masses.shape[:2], np.int64)
    for places, codes, pairs in by_scale(placed(all_blocks), batch):
        counted = block_copulas(codes, codes, pairs, bins)
        masses[:, places], n_rows[:, places] = counted.masses, counted.n_rows
    return masses, n_rows


def terms_of(
    all_blocks: Sequence[Block], batch: Batch, basis: Floats, gains: Floats
) -> tuple[Array, Array]:
    """The `block_terms` of these blocks' copulas, one after another."""
    terms = np.empty((len(batch.ranks), count_of(all_blocks), *gains.shape), np.float32)
    n_rows, scattered = np.empty(terms.shape[:2], np.int64), []
    for places, block in placed(all_blocks):
        if is_dense(block.pairs, batch.ranks.shape[1]):
            both = sides(block.left, block.right, block.lag, batch)
            a, b = (codes_of([side], np.arange(batch.ranks.shape[1]), batch) for side in both)
            terms[:, places], n_rows[:, places] = block_terms(a, b, block.pairs, basis, gains)
        else:
            scattered.append((places, block))
    for places, codes, pairs in by_scale(scattered, batch):
        terms[:, places], n_rows[:, places] = block_terms(codes, codes, pairs, basis, gains)
    return terms, n_rows


def count_of(all_blocks: Sequence[Block]) -> int:
    """How many copulas these blocks have."""
    return sum(len(block.pairs) for block in all_blocks)


def placed(all_blocks: Sequence[Block]) -> list[tuple[Array, Block]]:
    """Each block, after the places of its copulas among them all."""
    ends = accumulate(len(block.pairs) for block in all_blocks)
    each = zip(ends, all_blocks, strict=True)
    return [(np.arange(end - len(block.pairs), end), block) for end, block in each]


def by_scale(
    some: Sequence[tuple[Array, Block]], batch: Batch
) -> Iterator[tuple[Array, Array, Array]]:
    """For each lag of `placed` blocks: the places, the variables' codes, and each copula's two.

    Views share their variables at a lag, and memory does not grow with the number of lags.
    """
    for scale in sorted({block.scale for _, block in some}):
        places, own = zip(*(one for one in some if one[1].scale == scale), strict=True)
        known: dict[Side, int] = {}
        numbers = []
        for block in own:
            both = sides(block.left, block.right, block.lag, batch)
            firsts = [known.setdefault(side, len(known)) * batch.ranks.shape[1] for side in both]
            numbers.append(block.pairs + firsts)
        pairs = np.concatenate(numbers)
        used = np.bincount(pairs.ravel()) > 0
        codes = codes_of(list(known), np.flatnonzero(used), batch)
        yield np.concatenate(places), codes, (used.cumsum() - 1)[pairs]


def _channel_pairs(n_channels: int, ordered: bool, most: int) -> Array:
    """All pairs of channels or, past ``most``, those at evenly spaced offsets."""
    a, b = np.indices((n_channels, n_channels)).reshape(2, -1)
    wanted = np.ones(len(a), bool) if ordered else a < b
    stride = -(-wanted.sum() // most) or 1
    wanted &= (b - a) % stride == 0
    return np.column_stack([a[wanted], b[wanted]])
