"""How many clusters there are, if any, and at which other levels the series divide.

Unless the series pass as one population, k is that of the partition with the best quality: its
modularity, which asks whether neighbours stay together, plus twice its silhouette, which asks
whether clusters lie apart. Alone, the first cuts up large groups and the second lumps near ones.
"""

import numpy as np
import pandas as pd

from .._types import Array, Floats
from ._algorithms import MOST_SPECTRAL, Partitions, silhouettes
from ._graph import links, modularity
from ._one_factor import one_factor_p_values
from ._one_group import SIGNIFICANCE, tightness

_COLUMNS = ["eigengap", "silhouette", "modularity", "quality", "score", "p_value"]
# By inter, the test against one factor decides; that against a continuum only has to concur.
_CONTINUUM_SLACK = 3
# All partitions are judged on one graph, which suits four clusters.
_CLUSTERS_OF_GRAPH = 4
# Another level is the clearest within this factor of its k, and about as clear as the best k.
_LEVEL_RATIO, _LEAST_CLARITY = 1.4, 0.75


def evidence_for_k(partitions: Partitions, by: str = "intra") -> pd.DataFrame:
    """A row for each candidate k; see `CopulaClustering.evidence`."""
    distances, ks = partitions.distances, _candidates(partitions)
    table = pd.DataFrame(index=pd.Index(ks, name="k"), columns=_COLUMNS, dtype=float)
    if not len(ks):
        return table.assign(level=False)
    graph = links(distances, len(distances) / _CLUSTERS_OF_GRAPH)
    found = [partitions.labels(k, "auto")[0] for k in ks.tolist()]
    table["eigengap"] = [partitions.eigengap(k) for k in ks.tolist()]
    fits = np.array([silhouettes(distances, labels) for labels in found])
    table["silhouette"] = fits.mean(axis=1)
    table["modularity"] = [modularity(graph, labels) for labels in found]
    # Both are means over the series, in which a small group hardly counts. The worst fit sees it.
    worst = np.maximum(fits.min(axis=1), 0)
    table["quality"] = table["modularity"] + 2 * table["silhouette"] + worst / 2
    table["score"], table["p_value"] = tightness(distances, ks)
    if by == "inter":
        continuum = table["p_value"].min() / _CONTINUUM_SLACK
        table["p_value"] = np.maximum(one_factor_p_values(distances, ks), continuum)
    return table.assign(level=np.isin(ks, _levels(partitions, table)))


def best_k(evidence: pd.DataFrame) -> int:
    """The k of the best quality, or 1 if the series pass as one population."""
    return int(evidence["quality"].idxmax()) if (evidence["p_value"] <= SIGNIFICANCE).any() else 1


def _candidates(partitions: Partitions) -> Array:
    """Every k up to `MOST_SPECTRAL`, and past it the one at which Ward's tree jumps most."""
    ks = np.arange(2, len(partitions.distances) // 2 + 1)
    few, many = ks[ks <= MOST_SPECTRAL], ks[ks > MOST_SPECTRAL]
    if not len(many):
        return few
    heights = partitions.ward[::-1, 2]
    return np.append(few, many[np.argmax(heights[many - 2] / (heights[many - 1] + 1e-300))])


def _levels(partitions: Partitions, evidence: pd.DataFrame) -> list[int]:
    """The best k, and those at which clarity peaks. A finer one must divide a mixed cluster."""
    best = best_k(evidence)
    if best == 1:
        return []
    clarity = evidence["silhouette"] + evidence["eigengap"].fillna(0)
    levels, finest = [best], best
    for k in evidence.index[clarity >= _LEAST_CLARITY * clarity[best]].tolist():
        around = clarity.loc[k / _LEVEL_RATIO : k * _LEVEL_RATIO]
        if around.idxmax() != k or best in around.index:
            continue
        if k < best:
            levels.append(k)
        elif _divides_a_mixture(partitions, finest, k):
            levels.append(finest := k)
    return levels


def _divides_a_mixture(partitions: Partitions, coarse: int, fine: int) -> bool:
    """Whether the coarse cluster that the fine level divides most is more than one population."""
    whole, parts = (partitions.labels(k, "auto")[0] for k in (coarse, fine))
    shared = np.eye(coarse)[whole].T @ np.eye(fine)[parts]
    members = np.flatnonzero(whole == np.argmax(shared.sum(axis=1) - shared.max(axis=1)))
    inside: Floats = partitions.distances[np.ix_(members, members)]
    ks = np.arange(2, min(len(members) // 2, fine) + 1)
    return bool(len(ks) and (tightness(inside, ks)[1] <= SIGNIFICANCE).any())
