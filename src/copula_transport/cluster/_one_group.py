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
DRAWS, _MOST_AXES = 199, 30
# The bend is a polynomial of up to this degree, with so many series for each of its terms.
_DEGREE, _SERIES_PER_TERM = 3, 4
# A bend holds at most this share of the main axis's variance. More would pass through any 3 groups.
_MOST_BENT = 0.25
# No real population fits the null exactly, and the more series, the more that shows. So the odds
# of the scatter that clusters leave are raised by this share for each series.
_MARGIN = 0.0002


def tightness(distances: Floats, ks: Array) -> tuple[Floats, Floats]:
    """For each k, how much tighter Ward's clusters are than those of one population.

    Returns standard scores, and p-values that allow for the search over ``ks``. The series are in
    `canonical_order`. Both are NaN for a k that leaves fewer than two tested series to a cluster.
    """
    scores, p_values = np.full((2, len(ks)), np.nan)
    picked = sample(len(distances))
    n, tested = len(picked), ks <= len(picked) // 2
    gram = _inner_products(distances[np.ix_(picked, picked)])
    if np.abs(gram).max() <= 1e-18:
        return np.zeros(len(ks)), np.ones(len(ks))
    frames, lengths = _frames(gram)
    scatter = np.cumsum([linkage(one * lengths, "ward")[:, 2] ** 2 for one in frames], axis=1)
    left = scatter[:, n - 1 - ks[tested]] / scatter[:, -1:]
    left[0] += _MARGIN * n * left[0] * (1 - left[0])
    scores[tested], p_values[tested] = scores_and_p_values(left)
    return scores, p_values


def scores_and_p_values(left: Floats) -> tuple[Floats, Floats]:
    """From the share of the scatter that each k leaves: in the series first, then in each draw."""
    logs = np.log(left + 1e-300)
    z = (logs[1:].mean(axis=0) - logs) / np.maximum(logs[1:].std(axis=0), 1e-12)
    return z[0], (z.max(axis=1)[:, None] >= z[0]).mean(axis=0)


def sample(n: int) -> Array:
    """Evenly spaced series and the remotest few, among which a rare group would be."""
    even = np.linspace(0, n - 1, MOST_TESTED - 4).astype(int)
    return np.arange(n) if n <= MOST_TESTED else np.union1d(even, np.arange(n - 5, n))


def _inner_products(distances: Floats) -> Floats:
    """Classical scaling, less the floor that sampling noise puts under every distance.

    A noisier series is far from all others, and a common floor curls a line into a horseshoe,
    whose ends look like clusters. So the first is removed, and most of the second.
    """
    floors = np.sort(distances)[:, 1:3].mean(axis=1)
    squares = np.maximum(distances - (floors + floors[:, None]) / 2 + floors.mean() / 4, 0) ** 2
    np.fill_diagonal(squares, 0)
    means = squares.mean(axis=0)
    return (means + means[:, None] - means.mean() - squares) / 2


def _frames(gram: Floats) -> tuple[list[Floats], Floats]:
    """The series' own frame and then the null's, and the lengths of the axes that they share."""
    n = len(gram)
    degree = int(np.clip(n // _SERIES_PER_TERM, 1, _DEGREE))
    (first,), main = leading_eigen(gram, 1)
    curve = np.linalg.qr(main ** np.arange(degree + 1))[0]
    off_curve = np.eye(n) - curve @ curve.T
    rest, frame = leading_eigen(off_curve @ gram @ off_curve, min(n - 1 - degree, _MOST_AXES))
    along = np.diag(curve.T @ gram @ curve)[1:]
    variances = np.maximum(np.append(along, rest), 1e-12 * first)
    # Of the variance on the curve's axes, the share that is neither noise nor too much for a bend.
    most = first * np.append(1, np.full(degree - 1, _MOST_BENT))
    firm = np.clip(along - np.median(np.linalg.eigvalsh(gram)), 0, most) / variances[:degree]
    spreads = np.sqrt(frame**2 @ variances[degree:])[np.argsort(main[:, 0], kind="stable")]
    null = _null_frames(spreads, len(rest), np.minimum(firm, 1))
    return [np.hstack([curve[:, 1:], frame]), *null], np.sqrt(variances)


def _null_frames(spreads: Floats, axes: int, firm: Floats) -> Floats:
    """An even main axis and its bends, each noise but for its ``firm`` share; then the scatter."""
    rng, n = np.random.default_rng(0), len(spreads)
    even = np.sort(rng.uniform(-1, 1, (DRAWS, n, 1)), axis=1)
    curve = np.linalg.qr(even ** np.arange(len(firm) + 1))[0]
    noise = rng.normal(size=(DRAWS, n, len(firm))) / np.sqrt(n)
    curve[..., 1:] = np.sqrt(firm) * curve[..., 1:] + np.sqrt(1 - firm) * noise
    scatter = rng.normal(size=(DRAWS, n, axes)) * spreads[:, None]
    return np.linalg.qr(np.concatenate([curve, scatter], axis=2))[0][..., 1:]
