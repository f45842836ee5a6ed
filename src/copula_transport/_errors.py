"""The errors that the package raises on purpose."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from itertools import islice
from numbers import Integral
from types import ModuleType

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

_PADDED = re.compile(r"^([A-Za-z]{1,2}(?:\d{1,2}|z))\.+$")


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause and the remedy."""


class LimitError(InputError):
    """The job is past a documented limit of size."""


class SolverError(RuntimeError):
    """A transport solver did not reach the optimum."""

    #: In a matrix, the row and the column at which it failed.
    cell: tuple[int, int] | None = None


@contextmanager
def naming_pair(rows: Sequence[object] | None, columns: Sequence[object] | None) -> Iterator[None]:
    """Say in a `SolverError` between which series of a matrix it arose, as far as that is known."""
    try:
        yield
    except SolverError as error:
        if error.cell is None:
            raise
        sides = zip((rows, columns), error.cell, strict=True)
        pair = " and ".join(f"series {listing([s[i]])}" if s else "another" for s, i in sides)
        raise SolverError(f"Between {pair}: {error}") from error


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a name cannot command a terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def titled(noun: str, name: object) -> str:
    """A name, after its noun if it is a bare number. An electrode loses the dots that pad it."""
    text = _PADDED.sub(r"\1", str(name)) if noun == "channel" else str(name)
    return f"{noun} {text}" if text.isdecimal() else text


def listing(items: Iterable[object], most: int = 8) -> str:
    """Quote the first few items for a message, and count the rest."""
    items = list(items)
    shown = ", ".join(repr(str(item)) for item in islice(items, most))
    return shown if len(items) <= most else f"{shown} and {len(items) - most} more"


def check_choice(option: str, value: object, choices: Collection[str]) -> str:
    """Return ``value`` if it is one of ``choices``; otherwise list them."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{option} must be one of {listing(choices, 99)}; got {value!r}.")
    return value


def check_count(option: str, value: object, least: int = 1) -> int:
    """Return ``value`` as an int if it is a whole number of at least ``least``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{option} must be a whole number of at least {least}; got {value!r}.")
    return int(value)


def require(module: str, purpose: str, package: str | None = None) -> ModuleType:
    """Import an optional library, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        package = package or module
        raise InputError(
            f"{purpose} needs the {package} package. Install it with: pip install {package}"
        ) from error
