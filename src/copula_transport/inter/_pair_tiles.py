"""A function of ranked pairs, on all pairs of a collection, in parallel."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from .._types import Array
from ..parallel._tiles import fill_matrix
from ._ranked_pairs import Aligned, RankedPairs, joining_seconds, map_pairs

OfPairs = Callable[[Iterable[RankedPairs]], Array]


def pair_matrix(
    function: OfPairs,
    rows: Aligned,
    columns: Aligned | None = None,
    *,
    seconds: float,
    mirror: bool = True,
    n_jobs: int | None,
    label: str,
) -> Array:
    """`map_pairs` as a matrix, for a function that takes about so many ``seconds`` a pair."""
    seconds += joining_seconds(rows, columns or rows)
    return fill_matrix(
        _tile,
        rows,
        columns,
        args=(function,),
        seconds_per_pair=seconds,
        mirror=mirror,
        n_jobs=n_jobs,
        label=label,
    )


def _tile(
    rows: Sequence[Array], columns: Sequence[Array], upper_only: bool, function: OfPairs
) -> Array:
    wanted = np.ones((len(rows[0]), len(columns[0])), bool)
    i, j = np.nonzero(np.triu(wanted) if upper_only else wanted)
    found = map_pairs(function, Aligned(*rows), Aligned(*columns), i, j)
    tile = np.zeros(wanted.shape + found.shape[1:], found.dtype)
    tile[i, j] = found
    return tile
