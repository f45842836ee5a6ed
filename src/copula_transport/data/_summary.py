"""What a command found, in words. The terminal and the page both render it."""

import textwrap
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

_MOST_LEFT_OUT = 10


@dataclass(frozen=True)
class Summary:
    """The findings of a run.

    Attributes
    ----------
    headline, verdict : str
        The finding, without a full stop; and how far to trust it.
    lines : sequence of str
        Further findings. An indented line is an item under the line before it.
    warnings : sequence of Note
        What to know before relying on the result.
    notes : sequence of Note
        What was done to the data.
    left_out : mapping
        Series that were left out, each with the reason.
    """

    headline: str
    verdict: str = ""
    lines: Sequence[str] = ()
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()
    left_out: Mapping[Hashable, str] = field(default_factory=dict)

    @property
    def finding(self) -> str:
        """The headline and the verdict."""
        return f"{self.headline}. {self.verdict}".rstrip()

    def text(self, details: Sequence[str] = (), width: int | None = None) -> str:
        """For the terminal. ``details`` are lines that a page shows as a table or picture."""
        left_out = [f"Left out {str(name)!r}: {why}." for name, why in self.left_out.items()]
        if others := left_out[_MOST_LEFT_OUT:]:
            left_out[_MOST_LEFT_OUT:] = [f"Left out {len(others):,} more series."]
        parts = (
            [self.finding],
            [f"! {warning}" for warning in self.warnings],
            details,
            self.lines,
            [f"- {note}" for note in (*self.notes, *left_out)],
        )
        return "\n\n".join(
            "\n".join(_wrapped(line, width) if width else line for line in part)
            for part in parts
            if part
        )


def _wrapped(line: str, width: int) -> str:
    return textwrap.fill(line, width, subsequent_indent="  ", break_on_hyphens=False)
