"""Removing what is particular to each subject from embedded series.

A series is modelled as its state's centre, plus its subject's offset, plus noise. A subject's mean
is its offset only if it has the usual mix of states, so the mean is corrected for the mix that it
does have, as far as the mixes differ by more than chance. Within a subject, k states span k - 1
directions; the others are mostly noise, and are shrunk.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .._types import Array, Floats
from ._offsets import centres_of, cost_of, counts_of, prior_of, refined, states_of


@dataclass(frozen=True, eq=False)
class Alignment:
    """The ``centres`` of the states, each one's share of the series, and the offsets' ``prior``.

    Vectors are flat, and their coordinates are weighted as in the distance.
    """

    centres: Array
    shares: Floats
    prior: float

    @classmethod
    def fit(cls, vectors: Array, groups: Array, guesses: list[Array]) -> tuple[Self, Array]:
        """From the guess at the states that explains most: the alignment, and aligned vectors."""
        prior = prior_of(vectors, groups)
        guesses = [refined(vectors, groups, guess, prior) for guess in guesses]
        states = min(guesses, key=lambda guess: cost_of(vectors, groups, guess, prior))
        centres = centres_of(vectors, groups, states, prior)
        shares = np.bincount(states) / len(states)
        # Moved so that the states' mean is that of the vectors, which new subjects are near.
        centres += vectors.mean(axis=0, dtype=float) - shares @ centres
        alignment = cls(centres.astype(np.float32), shares, prior)
        counts = counts_of(groups, states, len(shares))
        trust = alignment._trust(counts, len(counts) - 1)
        aligned = np.empty_like(vectors)
        for group, own in enumerate(counts):
            aligned[groups == group] = alignment._moved(vectors[groups == group], own, trust)
        return alignment, aligned

    def apply(self, vectors: Array, groups: Array) -> Array:
        """Align new subjects to the fitted states, each on its own."""
        aligned = np.empty_like(vectors)
        for group in np.unique(groups):
            own = vectors[groups == group]
            states = states_of(own, self.centres, self.shares, self.prior)
            counts = np.bincount(states, minlength=len(self.shares))
            aligned[groups == group] = self._moved(own, counts, self._trust(counts[None], 1))
        return aligned

    def _trust(self, counts: Array, subjects: int) -> float:
        """The share of the mixes' spread that is beyond chance, as in James and Stein's rule."""
        expected = np.outer(counts.sum(axis=1), self.shares)
        spread = ((counts - expected) ** 2 / expected).sum()
        return float(max(1 - subjects * (len(self.shares) - 1) / max(spread, 1e-9), 0))

    def _moved(self, vectors: Array, counts: Array, trust: float) -> Array:
        """One subject's vectors. A lone one says nothing of its subject, and stays."""
        if len(vectors) < 2:
            return vectors
        mix = self.shares + trust * (counts / counts.sum() - self.shares)
        centred, kept = vectors - vectors.mean(axis=0, dtype=float), len(self.shares) - 1
        if 0 < kept < min(centred.shape) - 1:
            centred = _shrunk(centred, kept)
        return centred + mix @ self.centres


def _shrunk(centred: Floats, kept: int) -> Floats:
    """Each principal axis after the first ``kept``, scaled by its size against the last of them."""
    wide = len(centred) <= centred.shape[1]
    squares, frame = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    scales = np.sqrt(np.clip(squares / max(squares[-kept], 1e-300), 0, 1))
    shrink = (frame * scales) @ frame.T
    return shrink @ centred if wide else centred @ shrink
