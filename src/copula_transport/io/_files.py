"""Paths to plain files: folders, patterns, compression, and the limit on size."""

import bz2
import glob
import gzip
import lzma
import re
import shutil
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from .._errors import InputError, LimitError, listing
from ..data._notes import Note

MAX_BYTES = 4_000_000_000
FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".dat"), "text"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".npy", ".npz"), "array"),
    **dict.fromkeys((".edf", ".bdf"), "edf"),
    ".ts": "ts",
}
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_REFUSED = (".pkl", ".pickle", ".json", ".jsonl", ".mat", ".h5", ".hdf5", ".pdf", ".tar", ".zst")
_CHUNK = 1 << 24


class File(NamedTuple):
    """A readable file, and the path under which the user knows it."""

    path: Path
    shown: Path

    @property
    def format(self) -> str:
        return FORMATS.get(self.path.suffix.lower(), "text")

    @property
    def stem(self) -> str:
        return self.path.stem


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Put the source before each error, and turn what libraries raise into `InputError`."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{source}: {error}") from error
    except UnicodeError as error:
        raise InputError(f"{source}: {error}. Name its encoding with --encoding.") from error
    except MemoryError:
        raise
    except Exception as error:
        # Decoders signal damage with every kind of exception, from KeyError to zlib.error.
        raise InputError(
            f"{source} cannot be read ({type(error).__name__}: {str(error).strip()[:200]}). "
            "Check that the file is complete, and that its extension matches its format."
        ) from error


@contextmanager
def opened(paths: Sequence[Any], notes: list[Note]) -> Iterator[list[File]]:
    """The files that the paths name; compressed ones are unpacked until the block ends."""
    listed = [file for path in paths for file in _listed(Path(path).expanduser(), notes)]
    with TemporaryDirectory(prefix="copula-transport-") as scratch:
        files: list[File] = []
        for number, path in enumerate({path.resolve(): path for path in listed}.values()):
            with blaming(path):
                files += _unpacked(path, Path(scratch, str(number)), notes)
        yield files


def _listed(path: Path, notes: list[Note]) -> list[Path]:
    if path.is_dir():
        inside = [each.relative_to(path) for each in path.rglob("*") if each.is_file()]
        return [path / each for each in _readable(inside, path, notes)]
    if path.exists():
        return [path]
    # The Windows shells leave patterns to the program.
    matches = sorted(map(Path, glob.glob(str(path))), key=_natural)  # noqa: PTH207
    if not matches:
        raise InputError(f"There is no file or folder {str(path)!r}.")
    return [file for match in matches for file in _listed(match, notes)]


def _readable(inside: list[Path], parent: Path, notes: list[Note]) -> list[Path]:
    visible = [p for p in inside if not any(s.startswith((".", "~$", "__")) for s in p.parts)]
    known = {p for p in visible if _plain_name(p).suffix.lower() in (*FORMATS, ".zip")}
    if others := sorted(set(visible) - known):
        notes.append(
            Note(
                "skipped", f"Skipped {listing(others)} in {parent.name}: not a format that is read."
            )
        )
    if not known:
        raise InputError(f"{str(parent)!r} holds no file that ends in {listing(FORMATS, 99)}.")
    return sorted(known, key=_natural)


def _natural(path: Path) -> list[Any]:
    pieces = re.split(r"([0-9]+)", path.as_posix())
    return [[int(p) if i % 2 else p for i, p in enumerate(pieces)], path.as_posix()]


def _plain_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _OPENERS else path


def _unpacked(path: Path, scratch: Path, notes: list[Note]) -> list[File]:
    suffix = path.suffix.lower()
    if _plain_name(path).suffix.lower() in _REFUSED:
        raise InputError(f"This format is not read. Save it as one of {listing(FORMATS, 99)}.")
    if suffix == ".zip":
        check_archive(path)
        with zipfile.ZipFile(path) as archive:
            archive.extractall(scratch)
        inside = [each.relative_to(scratch) for each in scratch.rglob("*") if each.is_file()]
        return [File(scratch / each, path / each) for each in _readable(inside, path, notes)]
    size = path.stat().st_size
    check_size(size)
    if suffix not in _OPENERS and path.is_file():
        return [File(path, path)]
    scratch.mkdir()
    plain = scratch / _plain_name(path).name
    with path.open("rb") as packed, plain.open("wb") as out:
        if suffix not in _OPENERS:  # a pipe, which can be read only once
            shutil.copyfileobj(packed, out)
            return [File(plain, path)]
        with _OPENERS[suffix](packed) as stream:
            while out.write(stream.read(_CHUNK)):
                # The ratio so far tells the final size long before it is reached.
                check_size(out.tell() * size / packed.tell())
    return [File(plain, path)]


def check_archive(path: Path) -> None:
    """Refuse a zip archive whose members are too large, before any is unpacked."""
    with zipfile.ZipFile(path) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))


def check_size(size: float) -> None:
    """Refuse a file past `MAX_BYTES`."""
    if size > MAX_BYTES:
        raise LimitError(
            f"It holds about {size / 1e9:,.1f} GB, uncompressed; the limit for one file is "
            f"{MAX_BYTES / 1e9:g} GB. Split it, or keep fewer series or a shorter period."
        )
