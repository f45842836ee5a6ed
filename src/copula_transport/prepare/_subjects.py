"""Ranking each channel within a subject, which removes that subject's gains and offsets."""

from dataclasses import replace

import numpy as np

from .._memory import check_memory
from ..data._groups import group_codes
from ..data._panel import Panel
from ..data._ranks import mid_ranks, rank_codes


def ranked_within(panel: Panel) -> Panel:
    """Each value as its rank among all those of its channel in its group."""
    size = 8 * len(panel.channels) * panel.lengths.sum()
    remedy = "Choose fewer series; for windows, a longer step."
    check_memory(size, f"Aligning {len(panel):,} series", remedy)
    groups, values = group_codes(panel, "Aligning"), list(panel.values)
    for group in range(groups.max() + 1):
        own = np.flatnonzero(groups == group)
        ranks = mid_ranks(rank_codes(np.hstack([values[position] for position in own])))
        pieces = np.split(ranks, panel.lengths[own].cumsum()[:-1], axis=1)
        for position, piece in zip(own, pieces, strict=True):
            values[position] = np.ascontiguousarray(piece)
    return replace(panel, values=values)
