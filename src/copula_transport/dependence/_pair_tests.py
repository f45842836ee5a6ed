"""One tile of the pairs table: a shift p-value and Spearman's rho for each pair."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from .._types import Array, Floats
from ..copulas._ranks import mid_ranks, rank_codes
from ..panel._changes import changes
from ._memory import wanders
from ._shared_rows import Aligned, shared_codes
from ._shift_scan import Scanner
from ._statistics import Aim
from ._test_rows import complete, varies

FIELDS = ("pvalue", "spearman", "n_tested", "differenced")
_BLOCK_VALUES = 200_000


def pair_tests_tile(
    rows: tuple[Array, ...], columns: tuple[Array, ...], upper_only: bool, aim: Aim, kind: str
) -> Floats:
    """The `FIELDS` of each pair, along the last axis; NaN where it cannot be tested."""
    tile = np.full((len(rows[0]), len(columns[0]), len(FIELDS)), np.nan)
    for i, j, x, y in shared_codes(Aligned(*rows), Aligned(*columns), kind):
        if upper_only and i.min() > j.max():
            continue
        for (a, x_rows), (b, y_rows) in product(_same_gaps(x), _same_gaps(y)):
            kept = x_rows & y_rows
            tile[np.ix_(i[a], j[b])] = _test_block(aim, x[a][..., kept], y[b][..., kept])
    return tile


def _same_gaps(codes: Array) -> Iterator[tuple[Array, Array]]:
    """Blocks of series whose complete rows are the same, each with those rows."""
    masks = complete(codes)
    groups: dict[bytes, list[int]] = {}
    for position, mask in enumerate(masks):
        groups.setdefault(mask.tobytes(), []).append(position)
    step = max(1, _BLOCK_VALUES // max(1, codes[0].size))
    for members in groups.values():
        for start in range(0, len(members), step):
            yield np.array(members[start : start + step]), masks[members[0]]


def _test_block(aim: Aim, x: Array, y: Array) -> Floats:
    block = np.full((len(x), len(y), len(FIELDS)), np.nan)
    block[..., 2] = x.shape[-1]
    usable = varies(x), varies(y)
    if not (usable[0].any() and usable[1].any()):
        return block
    x, y = x[usable[0]], y[usable[1]]
    pvalues = _pvalues(aim, x, y)
    drifting = wanders(x), wanders(y)
    differenced = np.outer(*drifting)
    if differenced.any():
        steps = (_rank_steps(side[chosen]) for side, chosen in zip((x, y), drifting, strict=True))
        pvalues[np.ix_(*drifting)] = _pvalues(aim, *steps)
    spearman = _unit_ranks(x) @ _unit_ranks(y).T / x.shape[1]
    fields = np.broadcast_arrays(pvalues, spearman.clip(-1, 1), x.shape[-1], differenced)
    block[np.ix_(*usable)] = np.stack(fields, axis=-1)
    return block


def _pvalues(aim: Aim, x: Array, y: Array) -> Floats:
    scanner = Scanner(aim, y)
    series = zip(*aim.candidates(x, 0), strict=True)
    return np.array([scanner.scan(list(scores)).pvalue for scores in series])


def _mid_ranks(codes: Array) -> Floats:
    return mid_ranks(np.ascontiguousarray(codes).reshape(-1, codes.shape[-1])).reshape(codes.shape)


def _rank_steps(codes: Array) -> Array:
    return rank_codes(changes(_mid_ranks(codes), "diff"))


def _unit_ranks(codes: Array) -> Floats:
    centred = _mid_ranks(codes) - 0.5
    return (centred / np.linalg.norm(centred, axis=-1, keepdims=True)).reshape(len(codes), -1)
