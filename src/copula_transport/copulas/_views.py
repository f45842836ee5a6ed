"""Views: the families of copulas that are taken from one series."""

import re
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .._errors import titled
from .._types import Array, Floats
from ..data._ranks import kept_rows
from ..data._times import show_rows
from ._batch import Batch
from ._counting import block_copulas, block_terms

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

# A variable is the time index, a channel's rank, or its change in rank over so many rows.
_TIME, _RANK = -1, 0
_ROWS = re.compile(r"(\d+)-row|(?<=lag )(\d+)")


class Block(NamedTuple):
    """Copulas of one kind of variable at row t with another at row t + lag."""

    left: int
    right: int
    lag: int
    pairs: Array
    label: str


def choose_lags(lengths: Array) -> tuple[int, ...]:
    """1, 2, 4, ... up to a third of the median length, and within reach of nine series in ten."""
    short, median = np.quantile(lengths, [0.1, 0.5], method="lower")
    longest = max(min(median // 3, reach(short)), 1)
    return tuple(2**power for power in range(int(longest).bit_length()))


def blocks(view: str, n_channels: int, lags: Sequence[int]) -> list[Block]:
    """The two-dimensional copulas that make up one of the `COPULA_VIEWS`."""
    each = np.arange(n_channels)
    own, with_time = np.column_stack([each, each]), np.column_stack([each, 0 * each])
    match view:
        case "pairs":
            return [Block(_RANK, _RANK, 0, _channel_pairs(n_channels, False), "{a} with {b}")]
        case "slopes":
            pairs = _channel_pairs(n_channels, True)
            return [Block(_RANK, 1, 0, pairs, "{a} with the next change in {b}")]
        case "time":
            return [Block(_RANK, _TIME, 0, with_time, "{a} with time")]
        case "lags":
            return [Block(_RANK, _RANK, h, own, f"{{a}} with itself at lag {h}") for h in lags]
        case "moves":
            a, b = np.triu_indices(n_channels, 1)
            near = np.column_stack([a, b])[(b - a <= _NEAR_CHANNELS) | (n_channels <= _ALL_MOVES)]
            label = "the {}-row change in {{a}} with that in {{b}}"
            return [Block(h, h, 0, near, label.format(h)) for h in lags]
        case "turns":
            label = "{{a}} with its next {}-row change"
            return [Block(_RANK, h, 0, own, label.format(h)) for h in lags]
        case "momentum":
            label = "the {}-row change in {{a}} with the next"
            return [Block(h, h, h, own, label.format(h)) for h in lags]
        case "timing":
            label = "the {}-row change in {{a}} with time"
            return [Block(h, _TIME, 0, with_time, label.format(h)) for h in lags]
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


def copulas_of(block: Block, batch: Batch, bins: int) -> tuple[Floats, Array]:
    """A block's ``(series, pairs, bins, bins)`` masses, and the rows behind each."""
    counted = block_copulas(*_sides(block, batch), block.pairs, bins)
    return counted.masses, counted.n_rows


def terms_of(block: Block, batch: Batch, basis: Floats, gains: Floats) -> tuple[Array, Array]:
    """The `block_terms` of a block."""
    return block_terms(*_sides(block, batch), block.pairs, basis, gains)


def _sides(block: Block, batch: Batch) -> tuple[Array, Array]:
    """Both variables' codes, row against row. Series too short for the lag use their longest."""
    most = reach(batch.lengths.min())
    lag = min(block.lag, most)
    left, right = (_variable(batch, min(kind, most)) for kind in (block.left, block.right))
    rows = min(left.shape[2], right.shape[2] - lag)
    left, right = left[..., :rows], right[..., lag : lag + rows]
    if batch.kept is None:
        return left, right
    return kept_rows(left, batch.kept), kept_rows(right, batch.kept)


def reach(length: int) -> int:
    """The longest lag, a power of two, that leaves two successive changes to compare twice."""
    return 2 ** max(int(length - 2).bit_length() - 2, 0)


def _variable(batch: Batch, kind: int) -> Array:
    if kind == _TIME:
        n_series, _, rows = batch.ranks.shape
        return np.arange(rows, dtype=batch.ranks.dtype).reshape(1, 1, -1).repeat(n_series, axis=0)
    return batch.ranks if kind == _RANK else batch.rank_changes(kind)


@lru_cache(maxsize=8)
def _channel_pairs(n_channels: int, ordered: bool) -> Array:
    """All pairs of channels or, past `MAX_CHANNEL_PAIRS`, those at evenly spaced offsets."""
    a, b = np.indices((n_channels, n_channels)).reshape(2, -1)
    wanted = np.ones(len(a), bool) if ordered else a < b
    stride = -(-wanted.sum() // MAX_CHANNEL_PAIRS) or 1
    wanted &= (b - a) % stride == 0
    return np.column_stack([a[wanted], b[wanted]])
