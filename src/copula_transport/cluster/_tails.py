"""Tail coefficients, pooled over all pairs within each cluster and between each two."""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr

from .._types import Array
from ..data._panel import Panel
from ..data._ranks import mid_ranks, rank_codes
from ..inference._pooled import HALVES, gaussian_tail, pooled_products, pooled_tails, tail_draws


def tail_table(moves: Panel, labels: Array, signed: bool) -> pd.DataFrame:
    """See `CopulaClustering.tails`."""
    values, rows = moves.joined()[1], {}
    if not signed:  # Opposite movers are turned to go with their cluster's first member.
        ranks = np.nan_to_num(mid_ranks(rank_codes(values[:, 0])) - 0.5)
        firsts = np.unique(labels, return_index=True)[1][labels]
        values[np.vecdot(ranks, ranks[firsts]) < 0] *= -1
    codes = rank_codes(values)
    for one, other in combinations_with_replacement(range(labels.max() + 1), 2):
        if one == other and (labels == one).sum() < 2:
            continue
        channels = [
            [codes[labels == label, channel] for label in {one, other}]
            for channel in range(codes.shape[1])
        ]
        tails = np.mean([pooled_tails(*sides) for sides in channels], axis=0)
        draws = np.mean([tail_draws(*sides) for sides in channels], axis=0)
        rho = np.mean(
            [pooled_products(*(ndtri(mid_ranks(s)) for s in sides)) for sides in channels]
        )
        margins = ndtri(0.975) * draws.std(axis=0)
        t = abs(tails[0] - tails[1]) / max(np.diff(draws).std(), 1e-12)
        ends = np.array([tails, tails - margins, tails + margins]).T.clip(0, 1)
        rows[one, other] = [*ends.ravel(), gaussian_tail(rho), 2 * stdtr(HALVES // 2, -t)]
    columns = [tail + end for tail in ("lower", "upper") for end in ("", "_low", "_high")]
    index = pd.MultiIndex.from_tuples(list(rows), names=["cluster", "other"])
    table = pd.DataFrame(list(rows.values()), index, [*columns, "gaussian", "pvalue"])
    return table.assign(pvalue=(table["pvalue"] * len(table)).clip(upper=1))
