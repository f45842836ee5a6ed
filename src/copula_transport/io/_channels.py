"""Matching the channels of several files or sheets by name."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from .._errors import InputError, listing
from ..data._convert import SINGLE_CHANNEL
from ..data._names import pick
from ..data._schema import Names, option
from ._part import Notes, Part
from .table._hints import meaning, tenor_in

Namings = list[list[str]]


def share_channels(parts: list[Part], wanted: Names, notes: Notes) -> None:
    """Give every part the same channels in the same order, or say how they differ."""
    readings = [(_spelled_alike(namings), said) for namings, said in _readings(parts)]
    # Best is a reading in which all have the same channels, and next one in which they share any.
    namings, said = max(readings, key=lambda r: (len({*map(frozenset, r[0])}) == 1, _shared(r[0])))
    if said:
        notes.add("channels", said)
    if bad := sorted({name for part in parts for name in part.bad if wanted is None}):
        notes.add(
            "skipped", f"Skipped channels marked bad or not of the brain: {listing(bad, 99)}."
        )
    kept = [[name for name in names if name not in bad] for names in namings]
    for i, part in enumerate(parts if wanted is not None else []):
        kept[i] = [kept[i][j] for j in pick(wanted, kept[i], f"channel of {part.name!r}")]
    if not kept[0]:
        raise InputError(f"Every channel is marked bad. Choose some with {option('channels')}.")
    if len(set(map(frozenset, kept))) > 1:
        raise InputError(_mismatch(parts, kept))
    for part, names in zip(parts, namings, strict=True):
        if names != kept[0]:
            part.panel = part.panel.with_channels([names.index(name) for name in kept[0]])
        part.panel = replace(part.panel, channels=[*kept[0]])


def _readings(parts: list[Part]) -> Iterator[tuple[Namings, str]]:
    """Ways to name each part's channels, best first, each with its note."""
    plain = [[str(channel) for channel in part.panel.channels] for part in parts]
    corners = [each for each in parts[0].rows if all(each in part.rows for part in parts)]
    by_row = [[part.rows[corner] for part in parts] for corner in corners]
    # Rows headed "months" and "years" may hold the same numbers for different things.
    if not (by_row and all(name[0].isdigit() for name in plain[0] if name)) or plain in by_row:
        yield plain, ""
    if all(len(names) == 1 for names in plain):
        names = dict.fromkeys(names[0] for names in plain)
        yield [[SINGLE_CHANNEL]] * len(parts), f"Took {listing(names)} as the same channel."
    if not _shared(_spelled_alike(plain)):
        yield [*map(_without_own_name, plain)], "Matched the columns without each series' name."
        tenors = [[tenor_in(name) for name in names] for names in plain]
        if all(len(set(names)) == len(names) for names in tenors):
            yield tenors, f"Matched the columns by the tenor in names like {plain[0][0]!r}."
    for namings in by_row:
        yield namings, f"Named the channels by the header row with {listing(namings[0], 3)}."


def _spelled_alike(namings: Namings) -> Namings:
    """Each name as it is first spelled, unless that would merge two channels of one part."""
    first: dict[str, str] = {}
    spelled = [[first.setdefault(meaning(name), name) for name in names] for names in namings]
    return spelled if all(len(set(names)) == len(names) for names in spelled) else namings


def _shared(namings: Namings) -> bool:
    return bool(set.intersection(*map(set, namings)))


def _without_own_name(names: list[str]) -> list[str]:
    """The names less the words that begin and end them all."""
    words = [re.split(r"(?<=[ _.:|/-])|(?=[ _.:|/-])", name) for name in names]
    shortest = min(map(len, words))
    head = next((i for i in range(shortest) if len({w[i] for w in words}) > 1), shortest)
    tail = next((i for i in range(shortest) if len({w[-1 - i] for w in words}) > 1), 0)
    cores = ["".join(w[head : len(w) - tail]) for w in words]
    return cores if len(set(cores) - {""}) == len(names) else names


def _mismatch(parts: list[Part], namings: Namings) -> str:
    usual, odd = (names for names, _ in Counter(map(frozenset, namings)).most_common(2))
    sets = [(part.title, set(names)) for part, names in zip(parts, namings, strict=True)]
    first, second = ([title for title, own in sets if own == each] for each in (usual, odd))
    faults = {"lacks channel": usual - odd, "also has": odd - usual}
    said = " and ".join(f"{how} {listing(sorted(own), 4)}" for how, own in faults.items() if own)
    remedies = [f"keep the channels that all have with {option('channels')}"] * _shared(namings)
    if all(part.sheet for part in parts):
        sheets = (" ".join(f"--sheet {title!r}" for title in g[:4]) for g in (first, second))
        remedies.insert(0, "choose sheets that match, with " + " or with ".join(sheets))
    if any(part.loose for part in parts):
        remedies.append("read each column as a series of its own with --layout wide")
    return (
        f"The series do not share their channels: compared with {first[0]!r}, "
        f"{listing(second, 3)} {said}. You can {'; or '.join(remedies) or 'read them apart'}."
    )
