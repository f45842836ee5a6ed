"""The errors that the package raises on purpose."""

from collections.abc import Collection, Iterable
from importlib import import_module
from itertools import islice
from numbers import Integral
from types import ModuleType


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause and the remedy."""


class LimitError(InputError):
    """The job is past a documented limit of size."""


class SolverError(RuntimeError):
    """A transport solver did not reach the optimum."""


def titled(noun: str, name: object) -> str:
    """A name, after its noun if it is a bare number."""
    return f"{noun} {name}" if str(name).isdecimal() else str(name)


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
