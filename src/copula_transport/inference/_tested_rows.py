"""The rows on which one pair is tested: those that it shares, with every channel."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._errors import InputError, LimitError, listing
from .._types import Array
from ..data._collection import MIN_ROWS
from ..data._convert import from_series, in_one_order
from ..data._panel import Panel
from ..data._ranks import MISSING
from ..inter._faults import pair_fault
from ..inter._ranked_pairs import RankedPairs, one_pair
from ..prepare._prepare import prepare
from ..prepare._recipe import Prepared
from ..prepare._usable import check_usable

MAX_VALUES = 5_000_000


def tested_rows(
    panel: Panel, transform: str | None, given: Any, even: bool = False
) -> tuple[RankedPairs, Prepared]:
    """Prepare two series with the same channels; if ``even``, with no change over a day off."""
    size = len(panel.channels) * int(panel.lengths.max())
    if size > MAX_VALUES:
        raise LimitError(
            f"A test on {size:,} values per series needs about {size * 1e-6:.0f} GB; the limit is "
            f"{MAX_VALUES:,} values. Choose a shorter period or fewer channels."
        )
    series = prepare(panel, transform, given=given)
    series = series.changed_to(series.even_moves) if even else series
    pair = one_pair(series, gapless=True)
    if varies(pair.x) and varies(pair.y):
        return pair, series
    fault = pair_fault(panel, 0, 1, None, pair.x.shape[2])
    if len(panel.channels) == 1:
        raise InputError(f"{fault} Give series that overlap for longer, and vary there.")
    raise InputError(
        f"{fault} A test uses the rows on which every channel of {listing(panel.names)} is "
        "present; leave out the channels with the most gaps."
    )


def unmatched_rows(
    x: Any, y: Any, transform: str | None, given: Any
) -> tuple[RankedPairs, Prepared]:
    """Prepare two series, each with its own channels."""
    x, y = in_one_order(["x", "y"], [x, y])
    sides = [check_usable(from_series([name], [item])) for name, item in (("x", x), ("y", y))]
    widths = [len(side.channels) for side in sides]
    # A panel's series share their channels, so the narrower one repeats its own for the join.
    values = [np.resize(side.values[0], (max(widths), side.lengths[0])) for side in sides]
    panel = Panel(["x", "y"], list(range(max(widths))), values)
    if all(side.times for side in sides):
        panel = replace(panel, times=[side.time(0) for side in sides])
    pair, series = tested_rows(panel, transform, given)
    return pair._replace(x=pair.x[:, : widths[0]], y=pair.y[:, : widths[1]]), series


def varies(codes: Array) -> Array:
    """Whether gapless ``(..., channels, rows)`` codes are long enough, with no constant channel."""
    if codes.shape[-1] < MIN_ROWS:
        return np.zeros(codes.shape[:-2], bool)
    # Unsigned, the padding is above every code.
    moves = codes.view(f"u{codes.itemsize}").min(axis=-1) < codes.max(axis=-1)
    return np.all(moves & (codes[..., MIN_ROWS - 1] != MISSING), axis=-1)
