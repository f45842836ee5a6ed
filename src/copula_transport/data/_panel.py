"""The one labelled structure that every input becomes."""

from html import escape
from typing import Any, Self

import numpy as np
import pandas as pd

from .._errors import listing
from ._artefacts import Rejection
from ._collection import Collection
from ._epochs import Epochs
from ._filters import Band, Envelope
from ._orientation import Orientation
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
    values : sequence of ndarray
        One float64 array of shape ``(channels, rows)`` per series; NaN is missing. A large
        collection stays in its file or its own type, and each series is converted as it is read.
    times : list of pandas.Index, or None
        Each series' own ascending times. None when rows have only a position.
    shared_time : bool
        Whether the series were observed side by side (a table of prices), as opposed to
        being separate recordings.
    labels : pandas.Series or None
        Known classes, by series name. They are only ever compared with the clusters.
    groups : pandas.Series or None
        The subject (or session, or device) of each series, by its name.
    rate : float or None
        The sampling rate in Hz, if the series are signals that share one.
    events : DataFrame or None
        Labelled spans: the ``series``, ``start``, ``end`` (not included) and ``label`` of each.
    origins : DataFrame or None
        For windows and epochs, the ``source`` and ``start`` of each, by series name.
    notes : tuple of Note
        How the input was read, and everything that was changed since.
    left_out : dict
        Series that were left out, each with the reason.
    schema : Schema or None
        How `read` read it, to save or to pass back for the next file.
    steps : tuple
        The selections, filters and cuts that made it. A model fitted on it replays them.

    Examples
    --------
    >>> import copula_transport as ct
    >>> weekly = ct.simulate_cds().select(channels="1Y,5Y", end="2020").resample("weekly")
    >>> len(weekly), weekly["SIM_BANK_1"].shape
    (12, (53, 2))
    """

    @property
    def shape(self) -> tuple[int, int, int]:
        """The numbers of series and channels, and the rows of the longest series."""
        return len(self), len(self.channels), int(self.lengths.max())

    def __getitem__(self, name: Any) -> pd.DataFrame:
        if isinstance(name, tuple) and len(name) == 2 and name[1] is ...:
            # How scikit-learn takes a fold from whatever has a shape.
            return self.take(np.arange(len(self))[name[0]])
        position = self.position(name)
        return pd.DataFrame(
            self.values[position].T, index=self.time(position), columns=self.channels, copy=True
        )

    def __repr__(self) -> str:
        shortest, longest = self.lengths.min(), self.lengths.max()
        rows = f"{longest}" if shortest == longest else f"{shortest} to {longest}"
        lines = [
            f"Panel: {len(self)} series x {len(self.channels)} channels x {rows} rows"
            + (f" at {self.rate:g} Hz" if self.rate else ""),
            f"  series:   {listing(self.names)}",
            f"  channels: {listing(self.channels)}",
            *([] if self.groups is None else [f"  groups:   {listing(self.groups.unique())}"]),
            *(
                []
                if self.events is None
                else [f"  events:   {listing(self.events['label'].unique())}"]
            ),
            *(f"  {note}" for note in self.notes),
        ]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        title, *lines = (escape(line.strip()) for line in repr(self).splitlines())
        lines += [escape(f"Left out {name}: {why}.") for name, why in self.left_out.items()]
        return f"<p><b>{title}</b></p><ul>{''.join(f'<li>{line}</li>' for line in lines)}</ul>"

    def select(
        self,
        *,
        series: Any = None,
        channels: Any = None,
        start: Any = None,
        end: Any = None,
        exclude: Any = None,
        last: int | None = None,
    ) -> Self:
        """Keep some series, some channels or a period.

        Parameters
        ----------
        series, channels : name or list of names, optional
            In the order wanted. Letter case is ignored, and patterns such as ``"EEG*"`` work.
        start, end : optional
            Both are included: dates with the year first (``end="2020"`` keeps all of 2020),
            durations such as ``"10s"`` for recordings, or row numbers counted from 0.
        exclude : name or list of names, optional
            Series to leave out.
        last : int, optional
            Keep only so many of the newest rows, up to ``end``.
        """
        choices = series, channels, start, end, exclude, last
        if all(choice is None for choice in choices):
            return self
        return self.after(Selection.of(self, *choices))

    def resample(self, every: str, *, aggregate: str = "auto") -> Self:
        """Keep one row per period, so that series on different calendars line up.

        Parameters
        ----------
        every : {"daily", "weekly", "monthly", "quarterly", "yearly"}, a duration or a rate
            Such as "5min" or "100Hz". Weeks end on Friday. A period without rows stays absent.
        aggregate : {"auto", "filter", "last", "mean", "sum"}
            The last known value suits levels, and the sum suits changes. "filter" suits signals:
            it removes all above 0.4 of the new rate, and interpolates. "auto" filters what is
            sampled faster than 1 Hz, and otherwise keeps the last value.
        """
        return self.after(Resampling.of(self, every, aggregate))

    def windows(self, length: Any, *, step: Any = None) -> Self:
        """Cut every series into windows, named ``source@start`` and listed in ``origins``.

        Windows are views of the series, so overlapping ones take no more memory. Those that overlap
        a bad span or a join are left out. Unless the series have labels, each window takes that of
        the events that cover more than half of it.

        Parameters
        ----------
        length, step : int or str
            Numbers of rows, or durations such as ``"10s"``, ``"30D"`` or ``"6M"``. By default
            the step is the length, so windows do not overlap.
        """
        return self.after(Windows(length, step))

    def band(self, low: Any, high: float | None = None) -> Self:
        """Keep a band of frequencies, by a Butterworth filter of order 4 run both ways.

        Filter whole recordings, before cutting them. Nothing crosses a join or a gap in the times.

        Parameters
        ----------
        low, high : float or None
            The edges in Hz; None leaves one open. ``low`` alone may be text such as "1-40", or
            "delta" (1 to 4), "theta" (to 8), "alpha" (to 13), "beta" (to 30) or "gamma" (to 45).

        Examples
        --------
        >>> import numpy as np, copula_transport as ct
        >>> waves = np.sin(2 * np.pi * np.outer([10, 50], np.arange(2560) / 256))
        >>> ct.as_panel([waves], rate=256).band("alpha").values[0].std(axis=1).round(1).tolist()
        [0.7, 0.0]
        """
        return self.after(Band.of(low, high))

    def envelope(self) -> Self:
        """Each channel's amplitude over time, by the Hilbert transform. Take a `band` first."""
        return self.after(Envelope())

    def orient(self, *, sensors: Any = None) -> Self:
        """Replace the axes of each sensor by its vertical part, horizontal part and norm.

        These do not depend on how it was turned. Gravity is what the accelerometer with the most
        similar name holds below 0.3 Hz or, without a rate, its mean.

        Parameters
        ----------
        sensors : list of lists of three channels, optional
            By default, names that differ only by x, y and z; unnamed channels go in threes.
        """
        return self.after(Orientation.of(self, sensors))

    def epochs(self, start: Any = None, end: Any = None, *, events: Any = None) -> Self:
        """Cut a series for each event, labelled by it and timed from it.

        Epochs that overlap a bad span or a join, or run past the recording, are left out.

        Parameters
        ----------
        start, end : seconds or durations such as "-200ms", optional
            Counted from each event; the end is not included. By default, the event's own span.
        events : label or list of labels, optional
            The events to use; patterns work. By default, all.
        """
        return self.after(Epochs.of(self, start, end, events))

    def reject(self, limit: float | str = "auto") -> Self:
        """Leave out the windows or epochs that hold an artefact, and list them in ``left_out``.

        Parameters
        ----------
        limit : float or "auto"
            The greatest range, peak to peak, that any channel may have. "auto" allows five robust
            standard deviations of the log range above that channel's median in the same group,
            and at least four times the median.
        """
        return self.after(Rejection(limit))
