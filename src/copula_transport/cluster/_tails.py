"""Tail coefficients, pooled over all pairs within each cluster and between each two."""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr

from .._jit import plain
from .._types import Array
from ..data._panel import Panel
from ..data._ranks import mid_ranks, rank_codes
from ..data._unit_ranks import unit_ranks
from ..inference._pooled import HALVES, gaussian_tail, pooled_products, tail_draws, tail_intervals


def tail_table(moves: Panel, labels: Array, signed: bool) -> pd.DataFrame:
    """See `CopulaClustering.tails`."""
    values = moves.joined()[1]
    if not signed:  # Opposite movers are turned to go with their cluster's first member.
        ranks = unit_ranks(rank_codes(values[:, 0]))
        firsts = np.unique(labels, return_index=True)[1][labels]
        values[np.vecdot(ranks, ranks[firsts]) < 0] *= -1
    groups = [rank_codes(values[labels == label]) for label in range(labels.max() + 1)]
    links = [
        (one, other)
        for one, other in combinations_with_replacement(range(len(groups)), 2)
        if one != other or len(groups[one]) > 1
    ]
    draws = tail_draws(groups, links)
    ends = tail_intervals(groups, links, draws)
    t = np.abs(ends[:, 0, 0] - ends[:, 1, 0]) / np.maximum((draws @ [1, -1]).std(axis=0), 1e-12)
    channels = range(values.shape[1])
    scores = ([ndtri(mid_ranks(plain(one[:, c]))) for one in groups] for c in channels)
    return pd.DataFrame(
        ends.reshape(len(links), -1),
        pd.MultiIndex.from_tuples(links, names=["cluster", "other"]),
        [tail + end for tail in ("lower", "upper") for end in ("", "_low", "_high")],
    ).assign(
        gaussian=gaussian_tail(np.mean([pooled_products(own, links) for own in scores], axis=0)),
        pvalue=(2 * stdtr(HALVES // 2, -t) * len(links)).clip(max=1),
    )
