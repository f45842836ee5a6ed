"""The memory that this process may still take, and the refusal of work that needs more."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ._errors import LimitError

# Less than this is taken without asking the system, which costs a millisecond.
_TRIFLE = 50e6
_CGROUPS, _OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def fits(size: float) -> bool:
    """Whether this process may take so many more bytes."""
    return size < _TRIFLE or size <= free_memory()[0]


def check_memory(size: float, action: str, remedy: str) -> None:
    """Refuse an action that needs ``size`` more bytes than this process may take."""
    if not fits(size):
        free, bound = free_memory()
        raise LimitError(
            f"{action} needs about {size / 1e9:,.1f} GB of memory, and {bound} leaves "
            f"{max(free, 0) / 1e9:,.1f} GB. {remedy}"
        )


def free_memory() -> tuple[float, str]:
    """The bytes that may still be taken, and what sets that bound."""
    import psutil

    bounds = [(float(psutil.virtual_memory().available), "this machine")]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for kind, taken, flag in (
            (psutil.RLIMIT_AS, used.vms, "-v"),
            (psutil.RLIMIT_DATA, used.data, "-d"),
        ):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                bounds.append((limit - taken, f"the limit of this process (ulimit {flag})"))
        bounds += [(free, "the limit of this container or job") for free in _free_in_cgroups()]
    return min(bounds)


def _free_in_cgroups() -> Iterator[float]:
    """In each control group above this process. Cached files give way, so they count as free."""
    with suppress(OSError):
        for line in _OWN_GROUPS.read_text().splitlines():
            _, kind, path = line.split(":", 2)
            if kind not in ("", "memory"):
                continue
            most, held = ("limit_in_bytes", "total_rss") if kind else ("max", "anon")
            for group in (Path(path.lstrip("/")), *Path(path.lstrip("/")).parents):
                folder = _CGROUPS / kind / group
                with suppress(OSError, ValueError):  # A group without a limit says "max".
                    words = (folder / "memory.stat").read_text().split()
                    limit = int((folder / f"memory.{most}").read_text())
                    yield limit - int(words[words.index(held) + 1])
