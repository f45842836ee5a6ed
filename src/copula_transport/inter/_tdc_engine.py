"""What the pair form and the matrix form of the TDC share."""

from typing import NamedTuple

import numpy as np

from .._errors import InputError, check_choice
from .._types import Array, Floats
from ._matched import Matched, Measured
from ._scorer import TOLERANCE, Scorer
from ._stacked import REFERENCES, Stacked
from ._tile import Tile

Engine = Matched | Stacked
CHANNEL_MODES = ("matched", "stacked")


class Summary(NamedTuple):
    """One number of each kind per pair, over its channels."""

    value: Floats
    signed: Floats
    nearest: Array
    n_rows: Array
    faulty_part: Array  # The first that cannot be scored, where the value is NaN.

    def targets(self, scorer: Scorer) -> Array:
        """The name of each nearest target; None where there is no value."""
        names = np.array([*(target.name for target in scorer.targets), None], dtype=object)
        return names[np.where(np.isnan(self.value), -1, self.nearest).astype(int)]


def make_engine(scorer: Scorer, channels: str, reference: str, n_channels: int) -> Engine:
    """Choose how several channels are combined. With one channel, all ways are the same."""
    check_choice("channels", channels, CHANNEL_MODES)
    check_choice("reference", reference, REFERENCES)
    if reference == "uniform" and channels != "stacked":
        raise InputError(
            "reference='uniform' applies to the stacked copula: set channels='stacked'."
        )
    return (
        Stacked(scorer, reference) if channels == "stacked" and n_channels > 1 else Matched(scorer)
    )


def summarise(measured: Measured, scorer: Scorer) -> Summary:
    """Average over channels. The nearest target is the one that earns the most of the value."""
    value, nearest = measured.scores[:2]
    signs = np.array([-1 if target.sign < 0 else 1 for target in scorer.targets])
    earned = np.array(
        [((value + TOLERANCE) * (nearest == k)).sum(axis=1) for k in range(len(signs))]
    )
    faulty = np.isnan(value)
    part = faulty.argmax(axis=1)
    rows_there = measured.n_rows[np.arange(len(part)), part]
    return Summary(
        value.mean(axis=1),
        (value * signs[nearest]).mean(axis=1),
        earned.argmax(axis=0),
        np.where(faulty.any(axis=1), rows_there, measured.n_rows.min(axis=1)),
        part,
    )


def score_tile(
    rows: tuple[Array, ...], columns: tuple[Array, ...], upper_only: bool, engine: Engine, kind: str
) -> Floats:
    """A tile for `fill_matrix`, with the fields of `Summary` along its last axis."""
    tile = Tile(rows, columns, upper_only, kind)
    return tile.arrange(np.column_stack(summarise(engine.measure(tile), engine.scorer)))


def null_tile(
    rows: tuple[Array, ...], columns: tuple[Array, ...], upper_only: bool, engine: Engine, kind: str
) -> Floats:
    """A tile of the mean values under independence."""
    tile = Tile(rows, columns, upper_only, kind)
    return tile.arrange(engine.null_levels(tile).mean(axis=1))
