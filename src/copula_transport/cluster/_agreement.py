"""How far a clustering agrees with plain correlation, and with known labels."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from .._errors import InputError, listing
from .._types import Array
from ._algorithms import cut, tree
from ._solution import Solution
from ._space import Population


def agreement(
    space: Population | None, solution: Solution, known: pd.Series | None
) -> pd.DataFrame:
    """The ARI and AMI with a correlation clustering (given a ``space``), and ``known`` labels."""
    labels, landmarks, rows = solution.labels, solution.landmarks, {}
    if space is not None:
        # Any two methods agree on one cluster, and on a cluster for each series.
        k = labels.max() + 1
        rows["correlation"] = [np.nan, np.nan]
        if 1 < k < len(landmarks):
            plain = cut(tree(space.take(landmarks).correlation_distances(), "ward"), k)
            rows["correlation"] = _scores(plain, labels[landmarks])
    if known is not None:
        classes = pd.factorize(known)[0]
        rows["labels"] = _scores(classes[classes >= 0], labels[classes >= 0])
    return pd.DataFrame.from_dict(rows, orient="index", columns=["ari", "ami"])


def known_labels(labels: Any, names: Sequence[Hashable]) -> pd.Series:
    """One label for each series, by name or by position; missing where there is none."""
    if isinstance(labels, Mapping | pd.Series):
        by_name = dict(labels.items())
        known = pd.Series([by_name.get(name) for name in names], dtype=object)
    elif np.ndim(labels) == 1 and len(labels) == len(names):
        known = pd.Series(list(labels), dtype=object)
    else:
        raise InputError(
            f"labels must hold one label for each of the {len(names)} series, or map their names "
            f"to labels; got the shape {np.shape(labels)}."
        )
    if known.count() < min(2, len(names)):
        raise InputError(
            f"labels cover {known.count()} of the series, which are called {listing(names, 4)}. "
            "Index them by those names, or pass a list in the order of the series."
        )
    return known


def _scores(a: Array, b: Array) -> list[float]:
    return [adjusted_rand_score(a, b), adjusted_mutual_info_score(a, b)]
