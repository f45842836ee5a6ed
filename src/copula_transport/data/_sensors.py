"""What the names of channels say of the sensors behind them."""

import re
from collections.abc import Hashable, Sequence

_AXIS = re.compile(r"(?<![a-z])[xyz](?![a-z])|(?<=[a-z])[XYZ](?![a-z])|(?<![A-Za-z])[XYZ]|[xyz]$")
_MOTION = re.compile(r"acc|gyr|mag|grav|^[agm]\|$", re.IGNORECASE)
_ELECTRODE = re.compile(r"eeg.*|(fp|af|f|fc|ft|c|cp|t|tp|p|po|o)(z|\d\d?)\.*", re.IGNORECASE)
_NOT_BRAIN = re.compile(r"(eeg )?([vhlr]?eog|e[ck]g|emg).*", re.IGNORECASE)


def triples(channels: Sequence[Hashable]) -> dict[str, list[int]]:
    """The positions of each sensor's x, y and z, by its name with a bar in place of the axis."""
    axes: dict[str, dict[str, int]] = {}
    for position, name in enumerate(map(str, channels)):
        if found := [*_AXIS.finditer(name)]:
            stem = f"{name[: found[-1].start()]}|{name[found[-1].end() :]}"
            axes.setdefault(stem, {})[found[-1][0].lower()] = position
    return {stem: [own[axis] for axis in "xyz"] for stem, own in axes.items() if len(own) == 3}


def is_recording(channels: Sequence[Hashable]) -> bool:
    """Whether these are the axes of motion sensors or the electrodes of one head."""
    names = [str(name).casefold() for name in channels]
    scalp = any(name.startswith(("fp", "eeg")) or name.endswith("z") for name in names)
    return any(map(_MOTION.search, triples(channels))) or (scalp and _is_eeg(channels))


def not_brain(channels: Sequence[Hashable]) -> list[Hashable]:
    """Among EEG, the channels that are named for the eyes, heart or muscles."""
    others = [name for name in channels if _NOT_BRAIN.fullmatch(str(name))]
    return others if others and _is_eeg([name for name in channels if name not in others]) else []


def _is_eeg(channels: Sequence[Hashable]) -> bool:
    return 2 * sum(bool(_ELECTRODE.fullmatch(str(name))) for name in channels) > len(channels)
