"""The channels' own distributions, on the scale of the whole collection."""

from collections.abc import Sequence

import numpy as np

from .._types import Floats

_LEVELS = 16
_KNOTS = np.linspace(0, 1, 257)
# The finest spread that the knots can resolve.
_LEAST_SPREAD = 1e-3


def quantiles(values: Floats, count: int = _LEVELS) -> Floats:
    """Evenly spaced quantiles along the last axis, ignoring NaN."""
    ordered, levels = np.sort(values), (np.arange(count) + 0.5) / count
    present = np.count_nonzero(~np.isnan(values), axis=-1)
    return np.take_along_axis(ordered, (present[..., None] * levels).astype(int), axis=-1)


def pooled_scale(series: Sequence[Floats]) -> Floats:
    """For each channel, quantiles of all series together, each series counting equally."""
    return np.quantile(np.hstack([quantiles(one) for one in series]), _KNOTS, axis=1).T.copy()


def margin_vectors(values: Floats, scale: Floats) -> Floats:
    """``(series, 2 * channels, levels)``: each channel's quantiles, then its log spread.

    Both are taken on the pooled rank scale, so units and a wild series do not matter. Among
    the quantiles, Euclidean distance is the Wasserstein-2 distance. That hardly sees a quiet
    series differ from a very quiet one, which the log spread does.
    """
    own = quantiles(values)
    ranks = np.stack(
        [np.interp(own[:, channel], knots, _KNOTS) for channel, knots in enumerate(scale)], axis=1
    )
    spread = np.log(ranks.std(axis=2, keepdims=True) + _LEAST_SPREAD) / 4
    return np.concatenate([ranks, np.broadcast_to(spread, ranks.shape)], axis=1) / np.sqrt(_LEVELS)
