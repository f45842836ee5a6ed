"""The two ways to score a pair of series with several channels."""

from collections.abc import Iterable

import numpy as np

from .._errors import InputError, check_choice
from .._types import Floats
from ..prepare._recipe import Prepared
from ._matched import Matched
from ._ranked_pairs import RankedPairs
from ._scorer import Scorer
from ._stacked import REFERENCES, Stacked

Engine = Matched | Stacked
CHANNEL_MODES = ("matched", "stacked")


def make_engine(scorer: Scorer, channels: str, reference: str, series: Prepared) -> Engine:
    """Choose how several channels are combined. With one channel, all ways are the same."""
    check_choice("channels", channels, CHANNEL_MODES)
    check_choice("reference", reference, REFERENCES)
    if reference == "uniform" and channels != "stacked":
        raise InputError(
            "reference='uniform' applies to the stacked copula: set channels='stacked'."
        )
    if channels == "stacked" and len(series.panel.channels) > 1:
        return Stacked(scorer, reference)
    return Matched(scorer, series.least_moves)


def pair_scores(engine: Engine, batches: Iterable[RankedPairs]) -> Floats:
    """For each pair, the fields of its `Scores` over all channels."""
    return np.column_stack(engine.measure(batches).over_channels())


def pair_null_levels(engine: Engine, batches: Iterable[RankedPairs]) -> Floats:
    """For each pair, its mean value under independence."""
    return engine.null_levels(batches).mean(axis=1)


def first_faults(engine: Engine, batches: Iterable[RankedPairs]) -> Floats:
    """For each pair, the first channel that cannot be scored, and its rows."""
    scores = engine.measure(batches)
    channel = np.isnan(scores.value).argmax(axis=1)
    return np.c_[channel, scores.n_rows[np.arange(len(channel)), channel]]
