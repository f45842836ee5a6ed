"""Each series and channel as a reader looks it up: its neighbours, copulas and differences."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._types import Array, Floats
from ._estimator import CopulaClustering
from ._explain import Explanation
from ._graph import nearest_others
from ._inter_sample import InterSample
from ._intra_sample import IntraSample

NEIGHBOURS, COPULAS = 8, 3


class Portrait(NamedTuple):
    """Series are given by position. Each of the ``copulas`` is a name and a mass."""

    position: int
    neighbours: Array
    distances: Floats
    copulas: list[tuple[str, Floats]]


def portraits(model: CopulaClustering, explanation: Explanation) -> list[Portrait]:
    """Of each landmark. Its copulas are those with its nearest, or its cluster's telling ones."""
    landmarks, names = model.landmarks_, model.names_
    columns, gaps = nearest_others(model.distances_.to_numpy(), NEIGHBOURS)
    near = landmarks[columns]
    found = [Portrait(int(at), near[i], gaps[i], []) for i, at in enumerate(landmarks)]
    sample = explanation._sample
    if isinstance(sample, InterSample):
        own, partners = np.broadcast_arrays(np.c_[: len(landmarks)], columns[:, :COPULAS])
        masses = sample.between(own.ravel(), partners.ravel())
        for row, partner, mass in zip(own.flat, landmarks[partners].flat, masses, strict=True):
            found[row].copulas.append((f"{names[landmarks[row]]} with {names[partner]}", mass))
        return found
    assert isinstance(sample, IntraSample)
    for cluster in explanation.clusters:
        rows = np.flatnonzero(model.labels_[landmarks] == cluster.cluster)
        for feature in cluster.features[:COPULAS]:
            masses = sample.within(rows, sample.names.index(feature.name))
            for row, mass in zip(rows, masses, strict=True):
                found[row].copulas.append((feature.name, mass))
    return found


def channel_effects(model: CopulaClustering, explanation: Explanation, most: int) -> pd.DataFrame:
    """For the ``most`` largest clusters, the mean effect of the copulas that hold each channel."""
    sample = explanation._sample
    if not isinstance(sample, IntraSample) or model.n_clusters_ == 1:
        return pd.DataFrame()
    clusters = range(min(most, model.n_clusters_))
    return pd.DataFrame({c: sample.channel_effects(c) for c in clusters}, model.channels_)
