"""The one labelled structure that every input becomes."""

from collections.abc import Hashable
from html import escape
from typing import Any, Self

import pandas as pd

from .._errors import listing
from ._collection import Collection
from ._resample import Resampling
from ._select import Selection
from ._windows import Windows


class Panel(Collection):
    """Named series that share their channels. Build one with `read` or `as_panel`.

    ``panel[name]`` is a DataFrame with time ascending in rows and channels in columns.

    Attributes
    ----------
    names, channels : list
        The series and their channels, in order.
    values : list of ndarray
        One float64 array of shape ``(channels, rows)`` per series; NaN is missing.
    times : list of pandas.Index, or None
        Each series' own ascending times. None when rows have only a position.
    shared_time : bool
        Whether the series were observed side by side (a table of prices), as opposed to
        being separate recordings.
    labels : pandas.Series or None
        Known classes, by series name. They are only ever compared with the clusters.
    origins : DataFrame or None
        For windows, the ``source`` and ``start`` of each, by series name.
    notes : tuple of Note
        How the input was read, and everything that was changed since.
    left_out : dict
        Series that were left out, each with the reason.
    schema : Schema or None
        How `read` read it, to save or to pass back for the next file.
    steps : tuple
        The selections, resampling and windows that made it. A model fitted on it replays them.

    Examples
    --------
    >>> import copula_transport as ct
    >>> weekly = ct.simulate_cds().select(channels="1Y,5Y", end="2020").resample("weekly")
    >>> len(weekly), weekly["SIM_BANK_1"].shape
    (12, (53, 2))
    """

    def __getitem__(self, name: Hashable) -> pd.DataFrame:
        position = self.position(name)
        return pd.DataFrame(
            self.values[position].T, index=self.time(position), columns=self.channels, copy=True
        )

    def __repr__(self) -> str:
        shortest, longest = self.lengths.min(), self.lengths.max()
        rows = f"{longest}" if shortest == longest else f"{shortest} to {longest}"
        lines = [
            f"Panel: {len(self)} series x {len(self.channels)} channels x {rows} rows",
            f"  series:   {listing(self.names)}",
            f"  channels: {listing(self.channels)}",
            *(f"  {note}" for note in self.notes),
        ]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        title, *lines = (escape(line.strip()) for line in repr(self).splitlines())
        lines += [escape(f"Left out {name}: {why}.") for name, why in self.left_out.items()]
        return f"<p><b>{title}</b></p><ul>{''.join(f'<li>{line}</li>' for line in lines)}</ul>"

    def select(
        self, *, series: Any = None, channels: Any = None, start: Any = None, end: Any = None
    ) -> Self:
        """Keep some series, some channels or a period.

        Parameters
        ----------
        series, channels : name or list of names, optional
            In the order wanted. Letter case is ignored, and patterns such as ``"EEG*"`` work.
        start, end : optional
            Both are included: dates with the year first (``end="2020"`` keeps all of 2020),
            durations such as ``"10s"`` for recordings, or row numbers counted from 0.
        """
        if series is None and channels is None and start is None and end is None:
            return self
        return self.after(Selection.of(self, series, channels, start, end))

    def resample(self, every: str, *, aggregate: str = "last") -> Self:
        """Keep one row per period, so that series on different calendars line up.

        Parameters
        ----------
        every : {"daily", "weekly", "monthly", "quarterly", "yearly"} or a duration like "5min"
            Weeks end on Friday. A period without rows stays absent.
        aggregate : {"last", "mean", "sum"}
            The last known value suits levels, and the sum suits changes.
        """
        return self.after(Resampling(every, aggregate))

    def windows(self, length: Any, *, step: Any = None) -> Self:
        """Cut every series into windows, named ``source@start`` and listed in ``origins``.

        Parameters
        ----------
        length, step : int or str
            Numbers of rows, or durations such as ``"10s"``, ``"30D"`` or ``"6M"``. By default
            the step is the length, so windows do not overlap.
        """
        return self.after(Windows(length, step))
