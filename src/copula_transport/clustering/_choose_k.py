"""How many clusters there are, if any."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd
from scipy.linalg import eigvalsh

from .._types import Array, Floats
from ._algorithms import WELL_SEPARATED, cut, silhouettes, tree
from ._graph import affinities
from ._one_group import tightness

MAX_AUTOMATIC_K = 40
SIGNIFICANCE = 0.01
# Structure that is significant but faint counts only if the evidence is overwhelming.
_VISIBLE_SILHOUETTE, _OVERWHELMING_SCORE = 0.1, 8
_MOST_REFINED, _MOST_ADDED, _MUCH_BETTER = 12, 4, 1.4


def evidence_for_k(distances: Floats) -> pd.DataFrame:
    """For each k: the eigengap, Ward's silhouette, and a score and p-value against one group."""
    ks = np.arange(2, min(MAX_AUTOMATIC_K, len(distances) // 2) + 1)
    evidence = pd.DataFrame(index=pd.Index(ks, name="k"))
    evidence["eigengap"] = _eigengaps(distances, ks)
    return evidence.join(_against_one_group(distances, ks))


def best_k(distances: Floats, evidence: pd.DataFrame, labels_for: Callable[[int], Array]) -> int:
    """One without clear structure; else the k with the widest eigengap, or one near it.

    The widest gap marks the coarsest level of nested groups. So if a few more clusters leave
    no structure inside any of them, that complete account is preferred. So is one with fewer
    clusters and a much better silhouette, since a small graph can show gaps by chance.
    """
    if not _has_structure(evidence, _VISIBLE_SILHOUETTE):
        return 1
    widest = int(evidence["eigengap"].idxmax())

    @cache
    def is_one_group(members: tuple[int, ...]) -> bool:
        ks = np.arange(2, min(4, len(members) // 3) + 1)
        inside = _against_one_group(distances[np.ix_(members, members)], ks)
        return not _has_structure(inside, _VISIBLE_SILHOUETTE / 2)

    silhouette = evidence["silhouette"]
    for k in evidence.loc[: min(widest + _MOST_ADDED, _MOST_REFINED)].index:
        if k < widest and silhouette[k] < max(_MUCH_BETTER * silhouette[widest], WELL_SEPARATED):
            continue
        labels = labels_for(k)
        largest_first = np.argsort(-np.bincount(labels), kind="stable")
        if all(is_one_group(tuple(np.flatnonzero(labels == c))) for c in largest_first):
            return k
    return widest


def _against_one_group(distances: Floats, ks: Array) -> pd.DataFrame:
    table = pd.DataFrame(index=ks, columns=["silhouette", "score", "p_value"], dtype=float)
    if len(ks):
        merges = tree(distances, "ward")
        table["silhouette"] = [silhouettes(distances, cut(merges, k)).mean() for k in ks]
        table["score"], table["p_value"] = tightness(distances, ks)
    return table


def _has_structure(table: pd.DataFrame, visible: float) -> bool:
    clear = (table["silhouette"] >= visible) | (table["score"] >= _OVERWHELMING_SCORE)
    return bool((clear & (table["p_value"] <= SIGNIFICANCE)).any())


def _eigengaps(distances: Floats, ks: Array) -> Floats:
    """k loosely linked groups give the graph's Laplacian k small eigenvalues, then a jump."""
    sizes = 2.0 ** np.floor(np.log2(np.clip(len(distances) / ks, 4, 16)))
    gaps = np.empty(len(ks))
    for size in np.unique(sizes):
        laplacian = 1 - eigvalsh(affinities(distances, size))[::-1]
        own = ks[sizes == size]
        gaps[sizes == size] = (laplacian[own] - laplacian[own - 1]) / np.sqrt(laplacian[own])
    return gaps
