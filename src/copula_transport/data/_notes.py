"""What was done to the data, or found in them, as data."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any, Self

from .._errors import listing


class Note(str):
    """One sentence about the data. It prints and compares as its text.

    Attributes
    ----------
    code : str
        The kind of note, such as ``"changes"`` or ``"outliers"``. Programs should test this, and
        not the words, which may change.
    series : tuple
        The names of the series concerned; empty if it concerns them all.
    text : str

    Examples
    --------
    >>> import copula_transport as ct
    >>> note = ct.take_changes(ct.simulate_cds(), "log").notes[0]
    >>> note.code, note.text
    ('changes', 'Took log changes.')
    """

    code: str
    series: tuple[Hashable, ...]

    def __new__(cls, code: str, text: str, series: Iterable[Hashable] = ()) -> Self:
        note = super().__new__(cls, text)
        note.code, note.series = code, tuple(series)
        return note

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.code, self.text, self.series

    @property
    def text(self) -> str:
        """The sentence alone."""
        return str(self)

    def to_dict(self) -> dict[str, Any]:
        """The note as plain values."""
        return {"code": self.code, "series": list(self.series), "text": self.text}


def merged(batches: Iterable[Iterable[Note]]) -> list[Note]:
    """The notes on several batches of series, each kind once, and with all that it concerns."""
    kinds: dict[tuple[str, int], list[Note]] = {}
    for notes in batches:
        seen = Counter[str]()
        for note in notes:
            seen[note.code] += 1
            kinds.setdefault((note.code, seen[note.code]), []).append(note)
    return [_joined(*notes) for notes in kinds.values()]


def _joined(first: Note, *others: Note) -> Note:
    more = [name for note in others for name in note.series]
    differ = more and any(note != first for note in others)
    rest = f" The like holds for {len(more):,} more series: {listing(more, 5)}." if differ else ""
    return Note(first.code, first + rest, (*first.series, *more))
