"""The output folder: only our own files are ever replaced, and only by complete results.

A hidden folder inside it marks it as ours and holds::

    files.json    the names that the last run wrote
    lock          held while a run is using the folder
    staging/      results being written
    finished/     complete results on their way into place
    checkpoint/   tiles of an unfinished run
"""

import json
import shutil
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from .._atomic import atomic_write
from .._errors import InputError, listing

STATE = ".copula-transport"
FORMAT_VERSION = 1


def checkpoint_folder(out: Path) -> Path:
    """Where a run into ``out`` keeps its tiles."""
    return out / STATE / "checkpoint"


@contextmanager
def output_folder(out: Path, *, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield an empty folder whose files move into ``out`` if the block succeeds.

    ``inputs`` are paths that the run reads, and that it must therefore not replace.
    """
    _check(out, inputs)
    state = out / STATE
    created = [folder for folder in (out, *out.parents) if not folder.exists()]
    state.mkdir(parents=True, exist_ok=True)
    staging = state / "staging"
    with ExitStack() as after, _lock(out):
        after.callback(_leave_no_trace, state, created)  # Windows cannot delete an open lock.
        try:
            _publish(out)  # A run may have been killed while its files were being moved.
            shutil.rmtree(staging, ignore_errors=True)
            staging.mkdir()
            yield staging
            _write_names(staging / STATE, _files_in(staging))
            staging.rename(state / "finished")
            _publish(out)
            shutil.rmtree(checkpoint_folder(out), ignore_errors=True)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _leave_no_trace(state: Path, created: list[Path]) -> None:
    """Remove the folders if there is nothing to keep or resume, and no other run has begun."""
    with suppress(OSError):
        if {path.name for path in state.iterdir()} <= {"lock"}:
            (state / "lock").unlink(missing_ok=True)
            for folder in (state, *created):
                folder.rmdir()


def _check(out: Path, inputs: Iterable[Path]) -> None:
    if not out.exists():
        return
    if not out.is_dir():
        raise InputError(f"--out {out} is a file. Name a new or empty folder.")
    if not (out / STATE).is_dir() and (present := sorted(path.name for path in out.iterdir())):
        raise InputError(
            f"The folder {out} is not empty and was not written by copula-transport (it holds "
            f"{listing(present, 3)}). Nothing was changed. Give --out a new or empty folder."
        )
    ours = {(out / name).resolve() for name in _read_names(out / STATE / "files.json")}
    for path in inputs:
        if path.resolve() in ours or path.resolve() == out.resolve():
            raise InputError(
                f"Writing to {out} would replace {path}, which this run reads. "
                "Give --out another folder."
            )


@contextmanager
def _lock(out: Path) -> Iterator[None]:
    """The system's own file lock, which ends with a killed process."""
    try:
        held = FileLock(out / STATE / "lock").acquire(timeout=0)
    except OSError as error:
        cause = "another run is writing there" if isinstance(error, Timeout) else error.strerror
        raise InputError(f"Cannot use {out}: {cause}. Give --out another folder.") from error
    with held:
        yield


def _files_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _write_names(path: Path, names: set[str]) -> None:
    with atomic_write(path) as partial:
        record = {"format_version": FORMAT_VERSION, "files": sorted(names)}
        partial.write_text(json.dumps(record), encoding="utf-8")


def _read_names(path: Path) -> set[str]:
    if not path.exists():
        return set()
    with suppress(ValueError, KeyError, TypeError):
        record = json.loads(path.read_text(encoding="utf-8"))
        paths = [Path(name) for name in record["files"]]
        inside = all(name.parts and not name.anchor and ".." not in name.parts for name in paths)
        if record["format_version"] == FORMAT_VERSION and inside:
            return set(record["files"])
    raise InputError(f"{path} is damaged or from a newer version. Give --out another folder.")


def _publish(out: Path) -> None:
    """Move finished results into place. It needs no new space, and can be repeated."""
    finished, manifest = out / STATE / "finished", out / STATE / "files.json"
    if (finished / STATE).exists():
        old, new = _read_names(manifest), _read_names(finished / STATE)
        for name in sorted(new & _files_in(finished)):
            target = out / name
            if target.exists() and (name not in old or target.is_dir()):
                _set_aside(target)
            target.parent.mkdir(parents=True, exist_ok=True)
            (finished / name).replace(target)
        for name in old - new:
            with suppress(OSError):  # Already gone, or its folder holds other files.
                (out / name).unlink()
                for parent in Path(name).parents[:-1]:
                    (out / parent).rmdir()
        (finished / STATE).replace(manifest)
    shutil.rmtree(finished, ignore_errors=True)


def _set_aside(path: Path) -> None:
    names = (path.with_stem(f"{path.stem}.kept-{number}") for number in count(1))
    kept = path.rename(next(name for name in names if not name.exists()))
    warnings.warn(f"{path} was not written by an earlier run; it is now {kept}.", stacklevel=1)
