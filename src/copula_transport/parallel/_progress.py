"""Progress bars, switched on from outside the functions that do the work."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_delay: ContextVar[float | None] = ContextVar("progress_delay", default=None)


@contextmanager
def progress(*, delay: float = 2.0) -> Iterator[None]:
    """Show a progress bar on standard error for long work inside the block.

    Parameters
    ----------
    delay : float
        Work that ends within this many seconds shows nothing.

    Examples
    --------
    >>> import copula_transport as ct
    >>> with ct.progress():
    ...     distances = ct.distance_matrix(ct.simulate_cds())
    """
    token = _delay.set(delay)
    try:
        yield
    finally:
        _delay.reset(token)


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[], object]]:
    """Yield a function to call after each of ``total`` steps."""
    delay = _delay.get()
    if delay is None or total < 2:
        yield lambda: None
        return
    from tqdm import tqdm

    with tqdm(
        desc=label,
        total=total,
        file=sys.stderr,
        delay=delay,
        # A log file keeps every redrawing.
        mininterval=0.2 if sys.stderr.isatty() else max(delay, 0.2),
        miniters=1,
        bar_format="{l_bar}{bar}| {elapsed} elapsed, {remaining} left",
    ) as bar:
        yield bar.update
