"""What the option ``given`` names: the market, all other series, some of them, or outside data."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._errors import InputError, LimitError, listing
from ..data._convert import as_panel, with_channels
from ..data._panel import Panel
from ._timeline import channels_as_series, timed
from ._usable import check_usable

MAX_FACTORS = 100


class Given(NamedTuple):
    """What is to be held fixed."""

    factors: Panel | None = None
    market: bool = False
    others: bool = False


def as_given(given: Any, *data: Any) -> Any:
    """Names as they are; data as a panel whose rows go with those of ``data`` as it was passed."""
    if given is None or isinstance(given, Panel | str):
        return given
    if (names := _names(given)) is not None:
        return names
    items = [item for each in data for item in _items(each)]
    index = next((item.index for item in items if _is_pandas(item)), None)
    if (
        _is_pandas(given)
        and items
        and all(isinstance(item, np.ndarray | list | float) for item in items)
    ):
        given = given.reset_index(drop=True)
    is_vector = isinstance(given, pd.Series) or np.isscalar(next(iter(_items(given)), None))
    if is_vector or (isinstance(given, np.ndarray) and given.ndim == 1):
        given = {getattr(given, "name", None) or "given": given}
    factors = as_panel(given)
    if factors.times is None and index is not None and (factors.lengths == len(index)).all():
        frames = (pd.DataFrame(one.T, index, factors.channels) for one in factors.values)
        return as_panel(dict(zip(factors.names, frames, strict=True)))
    return factors


def split_given(panel: Panel, given: Any) -> tuple[Panel, Given]:
    """The series that remain to be compared, and what is held fixed.

    A series that is called "market" or "others" is meant before the word.
    """
    if given is None:
        return panel, Given()
    if (names := _names(given)) is None:
        return panel, Given(_beside(check_usable(as_given(given)), panel))
    own = {str(name): name for name in panel.names}
    words = {name for name in names if name in ("market", "others") and name not in own}
    if unknown := [name for name in names if name not in words and str(name) not in own]:
        raise InputError(
            f"given names {listing(unknown)}, but the series are {listing(panel.names)}. Give "
            "the names of series that were kept, 'market', 'others', or the factors' data (on the "
            "command line, a file that exists)."
        )
    held = sorted({panel.position(own[str(name)]) for name in names if name not in words})
    rest = np.setdiff1d(np.arange(len(panel)), held)
    if len(rest) < 2 + bool(words):
        raise InputError(
            f"given={given!r} needs at least {2 + bool(words)} series beside any that it names; "
            f"got {len(rest)}. Add series, or give the factor's own data."
        )
    panel = timed(panel)
    factors = _beside(check_usable(panel.take(held)), panel) if held else None
    return panel.take(rest), Given(factors, "market" in words, "others" in words)


def _beside(factors: Panel, panel: Panel) -> Panel:
    """The factors with the panel's channels or with one, and with times of the panel's kind."""
    if set(factors.channels) == set(panel.channels) and len(panel.channels) > 1:
        factors = with_channels(factors, panel.channels)
    else:
        factors = channels_as_series(factors)
    if len(factors) > MAX_FACTORS:
        raise LimitError(
            f"{len(factors)} factors were given; the limit is {MAX_FACTORS}. Choose fewer, or add "
            "them to the series and use given='others'."
        )
    times = panel.calendar()[0]
    if factors.times is None or panel.times is None:
        if (factors.lengths != len(times)).any():
            raise InputError(
                f"The given factors have {factors.lengths[0]} rows and the series {len(times)}, "
                "and not both have times to be joined on. Give both dates, or the same rows."
            )
        factors = replace(factors, times=[times] * len(factors))
    elif not times.isin(factors.calendar()[0]).any():
        raise InputError(
            f"The given factors ({listing(factors.names)}) share no date with the series. Give "
            "them the same period, and the same kind of index."
        )
    return replace(factors, notes=(), shared_time=True)


def _names(given: Any) -> list[Hashable] | None:
    if isinstance(given, str | int | np.integer):
        return [given]
    if not isinstance(given, list | tuple | set | pd.Index):
        return None
    numbers = all(isinstance(item, int) for item in given) and len(set(given)) == len(given)
    return list(given) if numbers or all(isinstance(item, str) for item in given) else None


def _items(data: Any) -> list[Any]:
    if isinstance(data, Mapping):
        return list(data.values())
    return list(data) if isinstance(data, list | tuple) else [data]


def _is_pandas(item: Any) -> bool:
    return isinstance(item, pd.Series | pd.DataFrame)
