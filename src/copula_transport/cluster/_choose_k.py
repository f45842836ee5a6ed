"""How many clusters there are, if any."""

from collections.abc import Callable
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.linalg import eigvalsh

from .._types import Array, Floats
from ._algorithms import WELL_SEPARATED, cut, silhouettes, tree
from ._graph import affinities
from ._one_group import tightness

MOST_TESTED_K = 40
SIGNIFICANCE = 0.01
# Structure that is significant but faint counts only if the evidence is overwhelming.
_VISIBLE_SILHOUETTE, _OVERWHELMING_SCORE = 0.1, 8
_MOST_REFINED, _MOST_ADDED, _MUCH_BETTER = 12, 4, 1.4
# Past 40 merges, neighbouring heights of one cloud differ by a few per cent.
_LEAST_MEAN_SIZE, _CLEAR_JUMP = 3, 1.15
# If ten of the first rotations are as tight as the data, the rest cannot make it significant.
_PILOT_ROTATIONS, _HOPELESS = 49, 0.2


def evidence_for_k(distances: Floats) -> pd.DataFrame:
    """For each k: the eigengap, Ward's silhouette, and a score and p-value against one group."""
    ks = np.arange(2, min(MOST_TESTED_K, len(distances) // 2) + 1)
    evidence = pd.DataFrame(index=pd.Index(ks, name="k"))
    evidence["eigengap"] = _eigengaps(distances, ks)
    return evidence.join(_against_one_group(distances, ks))


def best_k(distances: Floats, evidence: pd.DataFrame, labels_for: Callable[[int], Array]) -> int:
    """One without clear structure; else the k with the widest eigengap, or one near it.

    The widest gap marks the coarsest level of nested groups. So if a few more clusters leave
    no structure inside any of them, that complete account is preferred. A small graph can also show
    gaps by chance, so fewer are taken if two clusters are one group, or if they fit much better.
    """
    if many := _many_groups(distances, evidence["silhouette"].max()):
        return many
    if not _has_structure(evidence, _VISIBLE_SILHOUETTE):
        return 1
    widest = int(evidence["eigengap"].idxmax())

    @cache
    def is_one_group(members: tuple[int, ...]) -> bool:
        ks = np.arange(2, min(4, len(members) // 3) + 1)
        inside = distances[np.ix_(members, members)]
        if not len(ks) or tightness(inside, ks, _PILOT_ROTATIONS)[1].min() > _HOPELESS:
            return True
        return not _has_structure(_against_one_group(inside, ks), _VISIBLE_SILHOUETTE / 2)

    def splits_one_group(labels: Array) -> bool:
        members, silhouette = _closest_two(distances, labels)
        return silhouette < _VISIBLE_SILHOUETTE / 2 and is_one_group(tuple(members))

    while 2 < widest <= _MOST_REFINED and splits_one_group(labels_for(widest)):
        widest -= 1
    gap, silhouette = evidence["eigengap"], evidence["silhouette"]
    for k in evidence.loc[: min(widest + _MOST_ADDED, _MOST_REFINED)].index:
        if k < widest and silhouette[k] < max(_MUCH_BETTER * silhouette[widest], WELL_SEPARATED):
            continue
        # Slices of a continuum are each one group too, but leave no gap and fit no better.
        if k > widest and gap[k] < gap[widest] / 2 and silhouette[k] < silhouette[widest]:
            break
        labels = labels_for(k)
        largest_first = np.argsort(-np.bincount(labels), kind="stable")
        if all(is_one_group(tuple(np.flatnonzero(labels == c))) for c in largest_first):
            return k
    return widest


def _many_groups(distances: Floats, best_silhouette: float) -> int | None:
    """A k past the evidence, if Ward's tree divides there more sharply than anywhere else."""
    ks = np.arange(2, len(distances) // _LEAST_MEAN_SIZE + 1)
    if not len(ks) or ks[-1] <= MOST_TESTED_K:
        return None
    merges = tree(distances, "ward")
    heights = merges[::-1, 2]
    jumps = heights[ks - 2] / np.maximum(heights[ks - 1], 1e-300)
    k = int(ks[jumps.argmax()])
    if k <= MOST_TESTED_K or jumps.max() < _CLEAR_JUMP:
        return None
    silhouette = silhouettes(distances, cut(merges, k)).mean()
    return k if silhouette > max(best_silhouette, _VISIBLE_SILHOUETTE / 2) else None


def _closest_two(distances: Floats, labels: Array) -> tuple[Array, float]:
    """The members of the two least separated clusters, and their silhouette against each other."""
    found = []
    for pair in combinations(range(labels.max() + 1), 2):
        members = np.flatnonzero(np.isin(labels, pair))
        sides = (labels[members] == pair[1]).astype(int)
        found.append((members, silhouettes(distances[np.ix_(members, members)], sides).mean()))
    return min(found, key=lambda item: item[1])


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
