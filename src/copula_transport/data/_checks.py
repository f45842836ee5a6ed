"""Numbers that are not what they seem. `read` acts on these checks, and `inspect` reports them."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from .._errors import InputError, listing
from .._types import Array, Floats
from ._collection import MIN_ROWS
from ._notes import Note
from ._panel import Panel
from ._stored import extremes, gathered, held_like, views_of

_NINES = [10.0**whole - 10.0**-decimals for whole in range(2, 10) for decimals in range(5)]
_OTHERS = (-999.25, -7777, -8888, -32767, -32768, -1e20, 1e20)  # 1e20 stands for all beyond it
_CODES = np.array([*(-n for n in _NINES), *(n for n in _NINES if n >= 999), *_OTHERS], "f4")
_PRICE = re.compile(r"prc|price|(?<![a-z])(px|close|bid|ask)(?![a-z])", re.IGNORECASE)
_OVERRULE = "--as-written (in Python, as_written=True)"
_VALUES_CHECKED = 2**22

Places = list[tuple[int, int]]


def mended(panel: Panel) -> Panel:
    """The panel without its missing codes and the minus signs that only mark a price."""
    # One code can hide another, as -999 does -99.99.
    while found := missing_codes(panel):
        for code, places in found.items():
            said = f"Took the far-off values {code:g} as missing"
            panel = _mend(panel, places, partial(_without, code), "missing_code", said)
    for j, channel in enumerate(panel.channels):
        prices = [i for i, name in enumerate(panel.names) if _PRICE.search(f"{name} {channel}")]
        signed = [i for i in prices if (panel.values[i][j] < 0).any()]
        # One clear series shows the convention, and then those that keep their size follow it.
        if any(signs_are_marks(panel.values[i][j]) for i in signed):
            places = [(i, j) for i in signed if _keeps_size(panel.values[i][j])]
            said = "Dropped the negative signs, which only mark the prices,"
            panel = _mend(panel, places, np.abs, "signs", said)
    return panel


def _mend(
    panel: Panel, places: Places, treat: Callable[[Floats], Floats], code: str, done: str
) -> Panel:
    channels: dict[int, list[int]] = {}
    for i, j in places:
        channels.setdefault(i, []).append(j)

    def treated(i: int) -> Floats:
        series = panel.values[i].copy()
        series[channels[i]] = treat(series[channels[i]])
        return series

    new = gathered(map(treated, channels), panel.values)
    changed = dict(zip(channels, views_of(new), strict=True))
    views = [changed.get(i, view) for i, view in enumerate(views_of(panel.values))]
    names = [panel.names[i] for i in channels]
    note = Note(code, f"{done} in {listing(names, 5)} (--as-written keeps them).", names)
    return replace(panel, values=held_like(views, panel.values)).noting(note)


def _without(code: float, values: Floats) -> Floats:
    return np.where(values == code, np.nan, values)


def missing_codes(panel: Panel) -> dict[float, Places]:
    """Numbers like -999 that stand far from a channel's other values, and where they are."""
    found: dict[float, Places] = {}
    for ends, positive in zip(extremes(panel.values), (False, True), strict=True):
        coded = np.isin(ends.clip(-1e20, 1e20).astype("f4"), _CODES) & np.isfinite(ends)
        for i, j in np.argwhere(coded).tolist():
            if (ends[i, j] > 0) == positive:
                found.setdefault(float(ends[i, j]), []).append((i, j))
    return {
        code: places
        for code, places in found.items()
        if any(_stands_apart(code, panel.values[i][j]) for i, j in places)
    }


def _stands_apart(code: float, values: Floats) -> bool:
    rest = values[(values != code) & ~np.isnan(values)]
    nearest = (rest / code).max(initial=0)
    # Among whole numbers, one spike can land on -99 by chance.
    once = abs(code) < 9999 and (values == code).sum() == 1 and nearest > 0.1
    return bool(nearest < (0.5 if abs(code) < 1e20 else 1e-6)) and not (once and _whole(rest))


def _whole(values: Floats) -> bool:
    return bool((values == np.round(values)).all())


def signs_are_marks(values: Floats) -> bool:
    """Whether the sign flips while the size moves on smoothly, far from zero."""
    known = values[~np.isnan(values)]
    flips = np.diff(known < 0).any() and len(known) >= 2 * MIN_ROWS
    return bool(flips and _keeps_size(known) and _smoothness(np.abs(known)) > 0.5)


def _keeps_size(values: Floats) -> bool:
    known = values[~np.isnan(values) & (values != 0)]
    size, flips = np.abs(known), np.diff(known < 0)
    steps = np.abs(np.diff(size))
    if not flips.any():
        return True
    # A series that passes through zero is no larger than its steps as it does so.
    crossings = size[1:][flips] < 5 * np.maximum(steps[flips], np.quantile(steps, 0.9))
    return bool(crossings.mean() <= 0.25)


def _smoothness(values: Floats) -> float:
    """The correlation of neighbours along the last axis, pooled over the other axes."""
    centred = np.nan_to_num(values - values.mean(axis=-1, keepdims=True))
    return float((centred[..., 1:] * centred[..., :-1]).sum() / ((centred**2).sum() or 1))


def check_not_matrix(values: Floats, same_names: bool = False) -> None:
    """Refuse an undated square table that is symmetric, or has the same names on both sides."""
    if values.ndim != 2 or not 2 < len(values) == values.shape[1]:
        return
    if same_names or (np.isclose(values, values.T) | np.isnan(values) | np.isnan(values.T)).all():
        raise InputError(
            f"It is a matrix of {len(values)} by {len(values)}, such as correlations or distances, "
            f"and not series. Pass the series that it was computed from, or else {_OVERRULE}."
        )


def check_time_is_last(array: Array) -> None:
    """Neighbours in time resemble each other, and a recording has more rows than channels."""
    shape = array.shape
    if array.ndim == 2:
        check_not_matrix(np.asarray(array, float))
    if array.ndim < 2 or shape[-2] <= shape[-1]:
        return
    if array.ndim == 3:  # A few series are enough.
        array = array[:: max(array.size // _VALUES_CHECKED, 1)]
    array = np.asarray(array, float)
    last, before = _smoothness(array), _smoothness(array.swapaxes(-1, -2))
    if before > max(last, 0) + 0.4 or (array.ndim == 3 and last < 0.2):
        raise InputError(
            f"The array of shape {shape} looks transposed: arrays have time last. Save "
            f"array.swapaxes(-1, -2), or pass {_OVERRULE} if it is right."
        )
