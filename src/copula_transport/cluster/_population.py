"""Whether series are described all at once, or fitted on a sample and streamed."""

from dataclasses import replace
from hashlib import blake2b

import numpy as np
import pandas as pd

from .._types import Array
from ..copulas._batch import Batch
from ..data._notes import Note
from ..data._panel import Panel
from ..data._stored import stacks
from ..prepare._prepare import screened
from ..prepare._usable import check_usable
from ._intra_space import IntraSpace
from ._landmarks import is_large, most_landmarks
from ._settings import Settings
from ._space import Population
from ._stream import Stream, bare, replay_notes


def population(
    settings: Settings, panel: Panel, least: int | None
) -> tuple[Population, Panel, Panel]:
    """The series to cluster; their panel with all its notes; and the same with its values as read.

    Given ``least``, unusable series are left out if so many remain.
    """
    if settings.align or not is_large(panel) or settings.dependence(panel) != "intra":
        series = settings.prepare(panel, least)
        return settings.space(series), series.panel, series.as_read(panel)
    panel = screened(panel, "intra", least)
    whole, (keys, signs) = bare(panel), _survey(panel)
    order = np.argsort(keys, kind="stable")
    sample = order[: most_landmarks(settings.k)]
    # Log changes need every series to be positive, so the sample shows any channel that is not.
    sample = pd.unique(np.append(sample, order[signs[order].argmax(axis=0)]))
    series = settings.prepare(panel.take(sample))
    # What was done to particular series is said of them all, and not of the sample.
    notes = [Note(n.code, n) for n in series.recipe.notes if n.code in ("changes", "holidays")]
    notes += [note for note in replay_notes(series.recipe, whole) if note.code != "changes"]
    space = settings.space(replace(series, recipe=replace(series.recipe, notes=tuple(notes))))
    assert isinstance(space, IntraSpace)
    stream = Stream(space, sample, len(panel), whole, keys, settings.n_jobs)
    return stream, panel.noting(*notes), panel


def newcomers(
    space: Population, panel: Panel, n_jobs: int | None
) -> tuple[Population, tuple[Note, ...]]:
    """New series that the recipe has `shaped`, treated as those of ``space`` were; their notes."""
    known = space.known if isinstance(space, Stream) else space
    if type(known) is not IntraSpace or not is_large(panel):
        new, series = space.place(panel, n_jobs)
        return new, series.panel.notes
    whole = bare(check_usable(panel, stuck_allowed=True))
    notes = *panel.notes, *replay_notes(space.recipe, whole)
    return Stream(known.take(none := np.arange(0)), none, len(panel), whole, None, n_jobs), notes


def _survey(panel: Panel) -> tuple[Array, Array]:
    """A hash of each series' ranks, and whether each of its channels is ever zero or less."""
    keys, signs = np.empty(len(panel), np.uint64), np.empty(panel.shape[:2], bool)
    for positions, stack in stacks(panel.values):
        keys[positions], signs[positions] = Batch(stack).fingerprints(), (stack <= 0).any(axis=2)
    # Running totals all have the same ranks, and must not enter the sample all or none.
    alike = np.flatnonzero(pd.Index(keys).duplicated(keep=False))
    for position, values in zip(alike, panel.take(alike).values, strict=True):
        digest = blake2b(np.nan_to_num(values).tobytes(), digest_size=8).digest()
        keys[position] = int.from_bytes(digest, "little")
    return keys, signs
