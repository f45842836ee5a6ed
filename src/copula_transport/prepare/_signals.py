"""Bringing signals to one sampling rate, so that a lag is the same time in all of them."""

from collections.abc import Sequence

import numpy as np

from ..data._artefacts import flagged
from ..data._collection import SAME_RATE, Step
from ..data._notes import Note
from ..data._panel import Panel
from ..data._rates import with_rate
from ..data._resample import Resampling


def at_one_rate(panel: Panel) -> Panel:
    """Signals at the lowest of their rates, with notes on likely artefacts."""
    if panel.rate is None and not np.isnan(panel.rates).any():
        low, high = panel.rates.min(), panel.rates.max()
        text = f"The series are sampled at {low:g} to {high:g} Hz, so all were taken at the lowest."
        panel = panel.noting(Note("rate", text)).after(Resampling(f"{low:.7g}Hz", "filter"))
    return flagged(panel)


def like_fitted(panel: Panel, rate: float | None, steps: Sequence[Step]) -> Panel:
    """New signals at the fitted ``rate``, unless one of the ``steps`` will see to that."""
    pending = not any(isinstance(step, Resampling) for step in panel.steps)
    if rate is None or (pending and any(isinstance(step, Resampling) for step in steps)):
        return panel
    if panel.time(0).dtype.kind in "iu":
        return with_rate(panel, rate)
    if (np.abs(panel.rates / rate - 1) > SAME_RATE).any():
        return panel.after(Resampling(f"{rate:.7g}Hz", "filter"))
    return panel
