"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a serial function that releases the GIL, cached on disk where possible.

    Numba's cache does not notice a changed callee in another file, so kernels that call
    each other stay in one module. Division by zero gives NaN or infinity, as in NumPy.
    """
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, njit(cache=True, **options)(function))
    except RuntimeError:  # No cache folder is writable.
        return cast(Function, njit(**options)(function))
