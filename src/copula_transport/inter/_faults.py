"""Why a pair of series cannot be scored."""

from .._errors import listing
from ..data._collection import MIN_ROWS
from ..data._panel import Panel


def pair_fault(panel: Panel, i: int, j: int, channel: int | None, n_rows: int) -> str:
    """Say why a pair cannot be scored: too few shared rows, or else no variation on them."""
    pair = f"Series {listing([panel.names[i]])} and {listing([panel.names[j]])}"
    named = channel is not None and len(panel.channels) > 1
    place = f" in channel {listing([panel.channels[channel or 0]])}" if named else ""
    if i == j:
        fault = "too few" if n_rows < MIN_ROWS else "constant or nearly so"
        return f"Series {listing([panel.names[i]])} has {n_rows} rows{place}, which are {fault}."
    if n_rows < MIN_ROWS:
        zones = {str(getattr(panel.time(side), "tz", None)) for side in (i, j)}
        hint = " Their time zones differ; for daily data, drop both with tz_localize(None)."
        fault = f"{pair} share {n_rows} rows{place}, and at least {MIN_ROWS} are needed."
        return fault + hint * (len(zones) > 1)
    return f"{pair} share {n_rows} rows{place}, on which one of them is constant or nearly so."
