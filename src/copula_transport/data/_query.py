"""One series that is asked about, by its name or as data."""

from collections.abc import Hashable
from difflib import get_close_matches
from numbers import Real
from typing import Any

import pandas as pd

from .._errors import InputError, listing
from ._convert import with_channels
from ._panel import Panel


def resolve_query(query: Any, names: list[Hashable], channels: list[Hashable]) -> int | Panel:
    """The position of a named series, or a new one as a panel."""
    if pd.api.types.is_hashable(query):
        if query in names:
            return names.index(query)
        is_tuple = isinstance(query, tuple) and not all(isinstance(item, Real) for item in query)
        if is_tuple or pd.api.types.is_scalar(query):
            by_text = {str(name): name for name in names}
            close = [repr(by_text[text]) for text in get_close_matches(str(query), by_text)]
            hint = f"Did you mean {' or '.join(close)}?" if close else f"Try {listing(names)}."
            raise InputError(f"No series is called {query!r}. {hint}")
    panel = with_channels(query if isinstance(query, Panel) else {"query": query}, channels)
    if len(panel) > 1:
        raise InputError(f"Neighbours are found for one series at a time; got {len(panel)}.")
    return panel
