"""The pairs of one tile of `fill_matrix`, joined on their shared dates."""

from collections.abc import Iterator, Sequence

import numpy as np

from .._types import Array
from ._shared_rows import Aligned, Joined, gapless_parts, shared_codes


class Tile:
    """Hands out its pairs in batches, and remembers where their results belong."""

    def __init__(
        self, rows: Sequence[Array], columns: Sequence[Array], upper_only: bool, kind: str
    ) -> None:
        x, y = Aligned(*rows), Aligned(*columns)
        wanted = np.ones((len(x.codes), len(y.codes)), bool)
        self._shape = wanted.shape
        self._i, self._j = np.nonzero(np.triu(wanted) if upper_only else wanted)
        self._batches = shared_codes(x, y, self._i, self._j, kind)
        self._handed_out: list[Array] = []

    def __iter__(self) -> Iterator[Joined]:
        for pairs, batch in self._batches:
            self._handed_out.append(pairs)
            yield batch

    def without_gaps(self) -> Iterator[Joined]:
        """The pairs on the rows that have every channel, in batches of equally many rows."""
        for pairs, batch in self._batches:
            for some, part in gapless_parts(batch):
                self._handed_out.append(pairs[some])
                yield part

    def arrange(self, results: Array) -> Array:
        """The tile, from a result for each pair in the order in which they were handed out."""
        tile = np.zeros(self._shape + results.shape[1:], results.dtype)
        pairs = np.concatenate(self._handed_out)
        tile[self._i[pairs], self._j[pairs]] = results
        return tile
