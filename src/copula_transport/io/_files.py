"""Paths to plain files: folders, patterns, compression, and the limit on size."""

import bz2
import glob
import gzip
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import unquote

from .._errors import InputError, LimitError, listing
from ._part import NoTable, Notes

MAX_BYTES = 4_000_000_000
FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".dat"), "text"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".npy", ".npz"), "array"),
    **dict.fromkeys((".edf", ".bdf"), "edf"),
    **dict.fromkeys((".vhdr", ".fif", ".set"), "mne"),
    ".ts": "ts",
}
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_REFUSED = re.compile(r"\.(pkl|pickle|jsonl?|mat|h5|hdf5|pdf|tar|zst|arff|tsf|xml|html?|vmrk)")
_BIDS = re.compile(r"sub-.*_(i?eeg|meg|emg)\.(edf|bdf|vhdr|set|fif)")


class File(NamedTuple):
    """A readable file, and the path under which the user knows it."""

    path: Path
    shown: Path
    partition: dict[str, str]

    @property
    def format(self) -> str:
        return FORMATS.get(self.path.suffix.lower(), "text")


@contextmanager
def blaming(source: object, empty: list[NoTable] | None = None) -> Iterator[None]:
    """Put the source before each error, and turn what libraries raise into `InputError`."""
    try:
        yield
    except InputError as error:
        if empty is None or not isinstance(error, NoTable):
            raise type(error)(f"{source}: {error}") from error
        empty.append(NoTable(f"{source}: {error}"))  # to be skipped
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
def opened(paths: Sequence[Any], notes: Notes) -> Iterator[list[File]]:
    """The files that the paths name; compressed ones are unpacked until the block ends."""
    listed = [file for path in paths for file in _listed(Path(path).expanduser(), notes)]
    with TemporaryDirectory(prefix="copula-transport-", ignore_cleanup_errors=True) as scratch:
        files: list[File] = []
        for number, file in enumerate({file.path.resolve(): file for file in listed}.values()):
            with blaming(file.path):
                files += _unpacked(file, Path(scratch, str(number)), notes)
        yield files


def _listed(path: Path, notes: Notes) -> list[File]:
    if path.is_dir():
        return _readable(path, path, notes)
    if path.exists():
        return [File(path, path, {})]
    # Windows shells leave patterns to the program.
    matches = sorted(map(Path, glob.glob(str(path))), key=_natural)  # noqa: PTH207
    if not matches:
        raise InputError(f"There is no file or folder {str(path)!r}.")
    return [file for match in matches for file in _listed(match, notes)]


def _readable(folder: Path, shown: Path, notes: Notes) -> list[File]:
    inside = [each.relative_to(folder) for each in folder.rglob("*") if each.is_file()]
    visible = {p for p in inside if not any(s.startswith((".", "~$", "__")) for s in p.parts)}
    # The samples and markers of a recording are read through its header file.
    headers = [p for p in visible if p.suffix.lower() in (".vhdr", ".set")]
    visible -= {p.with_suffix(s) for p in headers for s in (".eeg", ".vmrk", ".dat", ".fdt")}
    bids = {p for p in visible if _BIDS.fullmatch(p.name)}
    bids = {p for p in bids if not {"derivatives", "sourcedata"} & {*p.parts}} or bids
    # These are read with their recording.
    stems = [p.with_name(p.stem.rpartition("_")[0]) for p in bids]
    visible -= {Path(f"{stem}_{kind}.tsv") for stem in stems for kind in ("events", "channels")}
    known = bids or {p for p in visible if _plain_name(p).suffix.lower() in (*FORMATS, ".zip")}
    if others := sorted(visible - known):
        reason = "not the recordings of this BIDS folder" if bids else "not a format that is read"
        notes.add("skipped", f"Skipped {listing(others)} in {shown.name}: {reason}.")
    if not known:
        raise InputError(f"{str(shown)!r} holds no file that ends in {listing(FORMATS, 99)}.")
    return [File(folder / p, shown / p, _partition(p)) for p in sorted(known, key=_natural)]


def _partition(path: Path) -> dict[str, str]:
    """The columns that the folders hold for a slice of a table, as in ``year=2024/part-0.csv``."""
    pairs = (unquote(name).partition("=") for name in path.parts[:-1] if "=" in name)
    keys = {key: value.replace("__HIVE_DEFAULT_PARTITION__", "") for key, _, value in pairs}
    return keys if re.match(r"part|data|\d+[._]|.*\.(parquet|pq)$", path.name) else {}


def _natural(path: Path) -> list[Any]:
    pieces = re.split(r"([0-9]+)", path.as_posix())
    return [[int(p) if i % 2 else p for i, p in enumerate(pieces)], path.as_posix()]


def _plain_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _OPENERS else path


def _unpacked(file: File, scratch: Path, notes: Notes) -> list[File]:
    path, suffix = file.path, file.path.suffix.lower()
    if found := _REFUSED.fullmatch(_plain_name(path).suffix.lower()):
        raise InputError(f"The {found[1].upper()} format is not read. Save it as CSV or Parquet.")
    if suffix == ".zip":
        check_archive(path)
        with zipfile.ZipFile(path) as archive:
            archive.extractall(scratch)
        return _readable(scratch, path, notes)
    size = path.stat().st_size
    if suffix not in (".npy", ".parquet", ".pq"):  # These need not be loaded whole.
        check_size(size)
    if suffix not in _OPENERS and path.is_file():
        return [file]
    scratch.mkdir()
    plain = scratch / _plain_name(path).name
    with path.open("rb") as packed, plain.open("wb") as out:
        # A pipe is copied, because it can be read only once.
        stream = _OPENERS[suffix](packed) if suffix in _OPENERS else packed
        while out.write(stream.read(1 << 24)):
            # The ratio so far tells the final size long before it is reached.
            check_size(out.tell() * (size / packed.tell() if size else 1))
    return [file._replace(path=plain)]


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
