"""Finding series and channels by name."""

from collections.abc import Hashable, Iterable, Sequence
from fnmatch import fnmatchcase
from numbers import Integral
from typing import Any

import pandas as pd

from .._errors import InputError, listing


def pick(wanted: Any, names: Sequence[Hashable], what: str) -> list[int]:
    """The positions of the names wanted: as typed, in any case, by pattern, or between commas."""
    exact = {str(name): position for position, name in enumerate(names)}

    def find(text: str) -> list[int]:
        if text in exact:
            return [exact[text]]
        folded = " ".join(text.split()).casefold()
        found = [i for name, i in exact.items() if name.casefold() == folded]
        found = found or [i for name, i in exact.items() if name.casefold().rstrip(".") == folded]
        found = found or [i for name, i in exact.items() if fnmatchcase(name.casefold(), folded)]
        if not found and "," in text:
            return [i for piece in text.split(",") for i in find(piece.strip())]
        if not found:
            raise InputError(f"No {what} is called {text!r}. There are {listing(names, 20)}.")
        return found

    several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
    positions = [i for each in (wanted if several else [wanted]) for i in find(str(each))]
    if not positions:
        raise InputError(f"Choose at least one {what}.")
    return list(dict.fromkeys(positions))


def name_index(names: Iterable[Hashable], title: str | None = None) -> pd.Index:
    """An index of names, in which a tuple stays one name."""
    return pd.Index(list(names), name=title, tupleize_cols=False)


def channel_position(channel: Any, names: list[Any]) -> int:
    """The position of one channel, given by name or by position."""
    if channel in names:
        return names.index(channel)
    if isinstance(channel, Integral) and 0 <= int(channel) < len(names):
        return int(channel)
    raise InputError(f"No channel is called {channel!r}. The channels are {listing(names)}.")
