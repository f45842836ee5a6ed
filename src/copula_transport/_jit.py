"""The one way in which kernels are compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache
from numpy.typing import DTypeLike

from ._types import Array

Function = TypeVar("Function", bound=Callable[..., Any])


class _Cache(FunctionCache):
    """Numba's cache, to which a file that a crash or a full disk cut short is only a miss."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except (EOFError, UnpicklingError):
            self.flush()
            return None


def kernel(function: Function, **options: Any) -> Function:
    """Compile a serial function that releases the GIL, cached on disk where possible.

    Numba's cache does not notice a changed callee in another file, so kernels that call
    each other stay in one module. Division by zero gives NaN or infinity, as in NumPy.
    """
    compiled: Any = njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # No cache folder is writable.
        compiled._cache = _Cache(function)  # what cache=True does, with Numba's own class
    return cast(Function, compiled)


def lean_kernel(function: Function) -> Function:
    """A `kernel` that counts no references to arrays, and so may neither make nor return one.

    Counting them takes a quarter of the time of a short copula.
    """
    return kernel(function, _nrt=False)


def inlined(function: Function) -> Function:
    """A `kernel` whose code becomes its caller's, so that a lean one can get views from it."""
    return kernel(function, inline="always")


def plain(array: Array, dtype: DTypeLike | None = None) -> Array:
    """The array as kernels take it. A strided or read-only one would be compiled for anew."""
    array = np.asarray(array, dtype, order="C")
    return array if array.flags.writeable else array.copy()


class _FirstCompile(event.Listener):
    def __init__(self, callback: Callable[[bool], None]) -> None:
        self._callback = callback
        self._called = False

    def on_start(self, started: event.Event) -> None:
        dispatcher = started.data["dispatcher"]
        if not self._called and dispatcher.py_func.__module__.startswith(f"{__package__}."):
            self._called = True
            self._callback(dispatcher.stats.cache_path is not None)

    def on_end(self, ended: event.Event) -> None:
        pass


@contextmanager
def on_first_compile(callback: Callable[[bool], None]) -> Iterator[None]:
    """Call ``callback(will_be_cached)`` when a kernel is first compiled, not merely loaded."""
    with event.install_listener("numba:compile", _FirstCompile(callback)):
        yield
