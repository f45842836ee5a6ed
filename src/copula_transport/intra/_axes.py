"""A view's principal axes, and which of them stand clear of sampling noise.

The axis on which series differ most, often the subject or the overall smoothness, would drown the
others. So lesser axes are stretched halfway to it on a log scale, unless noise could have made
them.
"""

from typing import NamedTuple

import numpy as np

from .._eigen import approximate_eigen
from .._types import Array, Floats

_AXES = 20
# An axis is stretched in full once a quarter of its variance is beyond the reach of noise.
_AMPLE_SIGNAL = 0.25


class Spectrum(NamedTuple):
    """What `spectrum` finds.

    Attributes
    ----------
    stretches : ndarray of shape (axes, coordinates)
        A difference's products with these are added to its coordinates.
    signal : float
        On the clearest axis, the share of the variance that noise cannot explain.
    variance, noise : float
        Of a series, and of its sampling error, once stretched.
    gram : ndarray
        The inner products of the centred series, once stretched.
    leading : ndarray
        Their places on the first axis.
    """

    stretches: Array
    signal: float
    variance: float
    noise: float
    gram: Array
    leading: Floats


def spectrum(vectors: Array, errors: Array, stretch: bool) -> Spectrum:
    """Examine centred ``vectors``, given centred draws of their sampling ``errors``."""
    n = len(vectors)
    gram = vectors @ vectors.T
    squares, frame = approximate_eigen(gram, _AXES)
    if squares[0] <= 0:
        return Spectrum(vectors[:0], 0.0, 0.0, 0.0, gram, np.zeros(n))
    real = squares > 1e-5 * squares[0]
    squares, frame = squares[real], frame[:, real]
    axes = (frame / np.sqrt(squares)).T.astype(vectors.dtype) @ vectors
    along = np.square(errors @ axes.T, dtype=float).sum(axis=0) / (len(errors) - 1)
    noise = np.square(errors, dtype=float).sum() / (len(errors) - 1)
    # Noise on all other axes leaks into a sample's leading ones, up to the Marchenko-Pastur edge.
    signal = 1 - (np.sqrt(along) + np.sqrt(noise / (n - 1))) ** 2 / (squares / (n - 1))
    added = (np.sqrt(squares[0] / squares) - 1) * np.clip(signal / _AMPLE_SIGNAL, 0, 1) * stretch
    further = (frame * np.sqrt(added * squares)).astype(gram.dtype)
    gram += further @ further.T
    return Spectrum(
        (axes * np.sqrt(added)[:, None])[added > 0].astype(np.float32),
        float(signal.max()),
        float(np.trace(gram, dtype=float) / (n - 1)),
        float(noise + added @ along),
        gram,
        frame[:, 0] * np.sqrt(squares[0] * (1 + added[0])),
    )
