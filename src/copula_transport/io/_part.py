"""What one file or sheet holds, before it is combined with the others."""

from dataclasses import dataclass, field
from pathlib import Path

from .._errors import InputError
from ..data._notes import Note
from ..data._panel import Panel
from ..data._schema import Schema


class NoTable(InputError):
    """The file or sheet holds no series, so among others it can be skipped."""


class Notes(list[Note]):
    """Notes as they are gathered, each once."""

    def add(self, code: str, text: str) -> None:
        if text not in self:
            self.append(Note(code, text))


@dataclass
class Part:
    """A panel and its source.

    A ``loose`` part is a bare table, held as one series with a channel per column. Whether those
    columns are series or channels depends on what else is read. ``rows`` holds the rows
    of its header by their first cell, since another may match other tables better. ``pairs`` gives
    each column a series and a channel, for when the table is read alone. ``bad`` lists the
    channels that the file marks so.
    """

    panel: Panel
    schema: Schema
    loose: bool = False
    rows: dict[str, list[str]] = field(default_factory=dict)
    pairs: list[tuple[str, str]] | None = None
    bad: list[str] = field(default_factory=list)
    name: str = "table"
    file: Path = Path()
    sheet: str | None = None

    @property
    def title(self) -> str:
        """The part in a note."""
        return self.sheet or self.file.name
