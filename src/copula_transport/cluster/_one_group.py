"""A test of whether series form one population.

The null is the lumpiest thing that is still one population: an even spread along a main axis, which
may bend, with Gaussian scatter that may widen along it. Given the variances on the principal axes,
such a cloud is a random orthogonal frame, so it can be redrawn however few the series.
"""

import numpy as np
from scipy.cluster.hierarchy import linkage

from .._eigen import leading_eigen
from .._types import Array, Floats

SIGNIFICANCE = 0.02
MOST_TESTED = 120
_DRAWS, _MOST_AXES = 199, 30
# The bend is a polynomial of up to this degree, with so many series for each of its terms.
_DEGREE, _SERIES_PER_TERM = 3, 8
# No real population fits the null exactly, and the more series, the more that shows. So the odds
# of the scatter that clusters leave are raised by this share for each series.
_MARGIN = 0.0005


def tightness(distances: Floats, ks: Array) -> tuple[Floats, Floats]:
    """For each k, how much tighter Ward's clusters are than those of one population.

    Returns standard scores, and p-values that allow for the search over ``ks``. The series are in
    `canonical_order`. Both are NaN for a k that leaves fewer than two tested series to a cluster.
    """
    scores, p_values = np.full((2, len(ks)), np.nan)
    picked = _sample(len(distances))
    n, tested = len(picked), ks <= len(picked) // 2
    degree = int(np.clip(n // _SERIES_PER_TERM, 1, _DEGREE))
    gram = _inner_products(distances[np.ix_(picked, picked)])
    (first,), main = leading_eigen(gram, 1)
    if first <= 1e-18:
        return np.zeros(len(ks)), np.ones(len(ks))
    bend = np.linalg.qr(main ** np.arange(degree + 1))[0]
    straight = np.eye(n) - bend @ bend.T
    rest, frame = leading_eigen(straight @ gram @ straight, min(n - 1 - degree, _MOST_AXES))
    lengths = np.sqrt(np.maximum(np.append(first, rest), 1e-12 * first))
    blur = np.clip(np.median(np.linalg.eigvalsh(gram)) / first, 0, 1)
    spreads = np.linalg.norm(frame * lengths[1:], axis=1)[np.argsort(main[:, 0], kind="stable")]
    frames = (np.hstack([main, frame]), *_null_frames(spreads, len(rest), degree, blur))
    scatter = np.cumsum([linkage(one * lengths, "ward")[:, 2] ** 2 for one in frames], axis=1)
    left = scatter[:, n - 1 - ks[tested]] / scatter[:, -1:]
    left[0] += _MARGIN * n * left[0] * (1 - left[0])
    logs = np.log(left + 1e-300)
    z = (logs[1:].mean(axis=0) - logs) / np.maximum(logs[1:].std(axis=0), 1e-12)
    scores[tested], p_values[tested] = z[0], (z.max(axis=1)[:, None] >= z[0]).mean(axis=0)
    return scores, p_values


def _sample(n: int) -> Array:
    """Evenly spaced series and the remotest few, among which a rare group would be."""
    even = np.linspace(0, n - 1, MOST_TESTED - 4).astype(int)
    return np.arange(n) if n <= MOST_TESTED else np.union1d(even, np.arange(n - 5, n))


def _inner_products(distances: Floats) -> Floats:
    """Classical scaling, less the floor that sampling noise puts under every distance.

    A noisier series is far from all others, and a common floor curls a line into a horseshoe,
    whose ends look like clusters. So the first is removed, and half of the second.
    """
    floors = np.sort(distances)[:, 1:3].mean(axis=1)
    squares = np.maximum(distances - (floors + floors[:, None] - floors.mean()) / 2, 0) ** 2
    np.fill_diagonal(squares, 0)
    means = squares.mean(axis=0)
    return (means + means[:, None] - means.mean() - squares) / 2


def _null_frames(spreads: Floats, axes: int, degree: int, blur: float) -> Floats:
    """An even main axis, of which the share ``blur`` is noise; then scatter free of its bend."""
    rng, n = np.random.default_rng(0), len(spreads)
    even, noise = rng.uniform(-(3**0.5), 3**0.5, (_DRAWS, n, 1)), rng.normal(size=(_DRAWS, n, 1))
    main = np.sort(np.sqrt(1 - blur) * even + np.sqrt(blur) * noise, axis=1)
    scatter = rng.normal(size=(_DRAWS, n, axes)) * spreads[:, None]
    frames = np.linalg.qr(np.concatenate([main ** np.arange(degree + 1), scatter], axis=2))[0]
    return np.delete(frames, [0, *range(2, degree + 1)], axis=2)
