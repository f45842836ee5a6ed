"""Matching the channels of several files or sheets by name."""

from collections.abc import Iterator
from dataclasses import replace

from .._errors import InputError, listing
from ..data._convert import SINGLE_CHANNEL
from ..data._names import pick
from ..data._notes import Note
from ._hints import tenor_in
from ._options import Options, option
from ._part import Part
from .table._names import without_own_name

Namings = list[list[str]]


def share_channels(parts: list[Part], options: Options) -> list[Note]:
    """Give every part the same channels in the same order, or say how they differ."""
    readings = list(_readings(parts))
    namings, notes = next((each for each in readings if _alike(each[0])), readings[0])
    if not _alike(namings):
        namings, notes = next((each for each in readings if _shared(each[0])), readings[0])
    kept = [list(range(len(names))) for names in namings]
    if options.channels is not None:
        for i, part in enumerate(parts):
            kept[i] = pick(options.channels, namings[i], f"channel of {part.name!r}")
            namings[i] = [namings[i][j] for j in kept[i]]
    if not _alike(namings):
        raise InputError(_mismatch(parts, namings))
    for part, names, rows in zip(parts, namings, kept, strict=True):
        place = dict(zip(_folded(names), rows, strict=True))
        order = [place[name] for name in _folded(namings[0])]
        if order != list(range(len(part.panel.channels))):
            part.panel = replace(part.panel, values=[v[order] for v in part.panel.values])
        part.panel = replace(part.panel, channels=[*namings[0]])
    return notes


def _readings(parts: list[Part]) -> Iterator[tuple[Namings, list[Note]]]:
    """Ways to name each part's channels, best first, each with its note."""
    plain = [[str(channel) for channel in part.panel.channels] for part in parts]
    corners = [each for each in parts[0].rows if all(each in part.rows for part in parts)]
    by_row = [[part.rows[corner] for part in parts] for corner in corners]
    # Rows headed "months" and "years" may hold the same numbers for different things.
    numbered = all(name[0].isdigit() for name in plain[0] if name)
    if not (by_row and numbered) or plain in by_row:
        yield plain, []
    if all(len(names) == 1 for names in plain):
        names = dict.fromkeys(names[0] for names in plain)
        yield (
            [[SINGLE_CHANNEL]] * len(parts),
            [Note("channels", f"Took {listing(names)} as the same channel.")],
        )
    if not _shared(plain):
        cores, owners = zip(*map(without_own_name, plain), strict=True)
        said = "; ".join(f"{p.name}: {own}" for p, own in zip(parts[:12], owners, strict=False))
        yield (
            list(cores),
            [
                Note(
                    "channels",
                    f"Matched the columns after removing each series' own name ({said}).",
                )
            ],
        )
        tenors = [[tenor_in(name) for name in names] for names in plain]
        if all(len(set(names)) == len(names) for names in tenors):
            yield (
                tenors,
                [
                    Note(
                        "channels",
                        f"Matched the columns by the tenor in names like {plain[0][0]!r}.",
                    )
                ],
            )
    for namings in by_row:
        yield (
            namings,
            [
                Note(
                    "channels",
                    f"Named the channels by the header row with {listing(namings[0], 3)}.",
                )
            ],
        )


def _folded(names: list[str]) -> list[str]:
    folded = [name.casefold() for name in names]
    return folded if len(set(folded)) == len(folded) else names


def _alike(namings: Namings) -> bool:
    return len({frozenset(_folded(names)) for names in namings}) == 1


def _shared(namings: Namings) -> bool:
    return bool(set.intersection(*(set(_folded(names)) for names in namings)))


def _mismatch(parts: list[Part], namings: Namings) -> str:
    groups: dict[frozenset[str], list[int]] = {}
    for i, names in enumerate(namings):
        groups.setdefault(frozenset(_folded(names)), []).append(i)
    first, second = sorted(groups.values(), key=len, reverse=True)[:2]
    usual, odd = namings[first[0]], namings[second[0]]
    lacking = [n for n, f in zip(usual, _folded(usual), strict=True) if f not in _folded(odd)]
    extra = [n for n, f in zip(odd, _folded(odd), strict=True) if f not in _folded(usual)]
    faults = [f"lacks channel {listing(lacking, 4)}"] if lacking else []
    faults += [f"also has {listing(extra, 4)}"] if extra else []
    remedies = [f"keep the channels that all have with {option('channels')}"]
    if all(part.sheet for part in parts):
        sheets = (" ".join(f"--sheet {parts[i].sheet!r}" for i in g[:4]) for g in (first, second))
        remedies.insert(0, "choose sheets that match, with " + " or with ".join(sheets))
    if any(part.loose for part in parts):
        remedies.append("read each column as a series of its own with --layout wide")
    return (
        f"The series do not share their channels: compared with {parts[first[0]].title!r}, "
        f"{listing((parts[i].title for i in second), 3)} {' and '.join(faults)}. "
        f"You can {'; or '.join(remedies)}."
    )
