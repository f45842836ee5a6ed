"""The TDC of every series of one side with every series of another, in tiles."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from .._errors import InputError, naming_pair
from .._types import Array, Floats
from ..prepare._recipe import Prepared
from ._engine import Engine, first_faults, pair_null_levels, pair_scores
from ._faults import pair_fault
from ._pair_tiles import OfPairs, pair_matrix
from ._ranked_pairs import Aligned, align, map_pairs
from ._scorer import Scores

# The variance of a signed TDC, times its rows.
_NOISE = 0.5


@dataclass(frozen=True)
class Comparison:
    """Prepared series to be scored against each other, or the first so many against the rest."""

    engine: Engine
    series: Prepared
    n_jobs: int | None
    n_first: int | None = None

    @cached_property
    def sides(self) -> tuple[Aligned, Aligned | None]:
        """The rows, and the columns if they are other series."""
        whole, n = align(self.series), self.n_first
        return (whole, None) if n is None else (whole.cut(np.s_[:n]), whole.cut(np.s_[n:]))

    def scores(self) -> Scores:
        """Those of each row with each column."""
        return Scores.unstacked(self.table(partial(pair_scores, self.engine), "TDC"))

    def null_levels(self) -> Floats:
        """The mean value of each pair under independence."""
        return self.table(partial(pair_null_levels, self.engine), "Null levels")

    def table(self, function: OfPairs, label: str, extra_seconds: float = 0) -> Floats:
        """A function of each row with each column, which takes so much longer than their TDC."""
        names = self.series.panel.names
        with naming_pair(names, names[self.n_first :]):
            return self._fill(function, *self.sides, label, extra_seconds)

    def distances(self, scores: Scores, signed: bool) -> Floats:
        """``sqrt((1 - s) / 2)``, where s is the mean of both directions."""
        field, (rows, columns) = "signed" if signed else "value", self.sides
        similarity, back = getattr(scores, field), scores
        if not self.engine.scorer.symmetric:
            if columns is not None:
                table = self._fill(partial(pair_scores, self.engine), columns, rows, "TDC")
                back = Scores.unstacked(table)
            similarity = (similarity + getattr(back, field).T) / 2
        if self.series.recipe.cleans:
            similarity = _shrunk(similarity, scores.n_rows, square=columns is None)
        distances = np.sqrt((1 - similarity) / 2)
        if columns is None:
            np.fill_diagonal(distances, 0.0)
        return distances

    def faults(self, scores: Scores, strict: bool) -> dict[tuple[Hashable, Hashable], str]:
        """The reason for each pair that has no value. If ``strict``, the first is raised."""
        missing, (rows, columns) = np.isnan(scores.value), self.sides
        i, j = np.nonzero(np.triu(missing) if columns is None else missing)
        if not len(i):
            return {}
        panel, some, reasons = self.series.panel, np.s_[: 1 if strict else None], {}
        found = map_pairs(
            partial(first_faults, self.engine), rows, columns or rows, i[some], j[some]
        )
        for x, y, (channel, n_rows) in zip(i.tolist(), j.tolist(), found, strict=False):
            y += self.n_first or 0
            reason = pair_fault(panel, x, y, channel if self.engine.by_channel else None, n_rows)
            if strict:
                others = f" In all, {len(i):,} pairs have such a fault." * (len(i) > 1)
                remedy = "that series" if x == y else "one of the two series"
                raise InputError(f"{reason} Leave out {remedy}.{others}")
            reasons[panel.names[x], panel.names[y]] = reason
        return reasons

    def _fill(
        self,
        function: OfPairs,
        rows: Aligned,
        columns: Aligned | None,
        label: str,
        extra_seconds: float = 0,
    ) -> Floats:
        table = pair_matrix(
            function,
            rows,
            columns,
            seconds=extra_seconds + self.engine.seconds(*rows.codes.shape[1:]),
            mirror=self.engine.scorer.symmetric,
            n_jobs=self.n_jobs,
            label=label,
        )
        return self.with_links(table, function)

    def with_links(self, table: Floats, function: OfPairs, mirror: bool = False) -> Floats:
        """Put into a table of all pairs the results of those that have residuals of their own."""
        if (links := self.series.links) is not None and len(links.first):
            own, x = self._linked, np.arange(len(links.first))
            found = map_pairs(function, own, own, x, x + len(x))
            table[links.first, links.second] = found
            if not (mirror or self.engine.scorer.symmetric):
                found = map_pairs(function, own, own, x + len(x), x)
            table[links.second, links.first] = found
        return table

    @cached_property
    def _linked(self) -> Aligned:
        assert self.series.links is not None
        return align(self.series.changed_to(self.series.links.panel))


def _shrunk(similarity: Floats, n_rows: Array, square: bool) -> Floats:
    """Move a series' values on under a quarter of its usual rows towards its usual value.

    A short overlap gives a value far from the truth, and so the nearest of many. Each keeps the
    share of its distance from the median that is signal (empirical Bayes).
    """
    if 4 * n_rows.min() >= n_rows.max():
        return similarity
    result, enough = similarity.copy(), np.zeros(len(similarity))
    for i, (values, rows) in enumerate(zip(result, n_rows, strict=True)):
        known = ~np.isnan(values) & (np.arange(len(values)) != (i if square else -1))
        if known.any():
            enough[i] = np.median(rows[known]) / 4
            usual, few = values[known & (rows >= enough[i])], known & (rows < enough[i])
            middle, signal = np.median(usual), usual.var()
            noise = _NOISE * (1 / rows[few] - 1 / enough[i])
            values[few] = middle + signal / (signal + noise) * (values[few] - middle)
    # Of a pair, the series with more rows knows better what is usual.
    weights = (1 + np.sign(enough[:, None] - enough)) / 2
    return weights * result + (1 - weights) * result.T if square else result
