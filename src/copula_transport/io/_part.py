"""What one file or sheet holds, before it is combined with the others."""

from dataclasses import dataclass, field
from pathlib import Path

from ..data._panel import Panel


@dataclass
class Part:
    """A panel and its source.

    A ``loose`` part is a bare table, held as one series with a channel per column. Whether those
    columns are series or channels depends on what else is read. ``rows`` holds the rows
    of its header by their first cell, since another may match other tables better. ``pairs`` gives
    each column a series and a channel, for when the table is read alone.
    """

    panel: Panel
    loose: bool = False
    rows: dict[str, list[str]] = field(default_factory=dict)
    pairs: list[tuple[str, str]] | None = None
    name: str = "table"
    file: Path = Path()
    sheet: str | None = None

    @property
    def title(self) -> str:
        """The part in a note."""
        return self.sheet or self.file.name
