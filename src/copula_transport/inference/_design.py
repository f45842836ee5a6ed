"""What may be relabelled in a comparison of conditions, given who was recorded in which."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, listing
from .._types import Array
from ..data._notes import Note
from ..data._panel import Panel
from ..data._schema import option
from ..data._windows import Windows


@dataclass(frozen=True, eq=False)
class Design:
    """The units of a test: one for each subject and condition, in the order of their names.

    ``units`` gives each series' unit, or -1. Each unit has one of the ``labels``, which number the
    ``conditions`` and are shuffled within ``strata``.
    """

    kind: str
    conditions: list[Any]
    n_subjects: int
    units: Array
    labels: Array
    strata: Array
    notes: list[Note]
    unit: str


def design_of(panel: Panel, fingerprints: Array) -> Design:
    """Relabel within subjects if most have several conditions, and otherwise whole subjects."""
    assert panel.labels is not None
    subjects, unit, notes = _subjects(panel, fingerprints)
    rows = pd.DataFrame({"subject": subjects, "label": panel.labels.map(str).to_numpy()})
    cells = rows.drop_duplicates().sort_values(["subject", "label"])
    several = cells["subject"].duplicated(keep=False)
    within = cells["subject"][several].nunique() > (~several).sum()
    if others := cells["subject"][several != within].unique().tolist():
        had = "only one condition" if within else "several conditions, unlike most"
        names = [name for name, own in zip(panel.names, subjects, strict=True) if own in others]
        notes.append(Note("left_out", f"Left out subject {listing(others)}, with {had}.", names))
    cells = cells[several == within]
    labels, texts = pd.factorize(cells["label"], sort=True)
    people = pd.factorize(cells["subject"])[0]
    if len(texts) < 2 or np.bincount(labels).min() < 2:
        counts = ", ".join(f"{n} in {text!r}" for text, n in cells["label"].value_counts().items())
        raise InputError(
            f"A comparison needs two or more conditions with at least two subjects each, and has "
            f"{counts}. Check {option('labels')} and --groups."
        )
    units = pd.MultiIndex.from_frame(cells).get_indexer(pd.MultiIndex.from_frame(rows))
    known = {str(label): label for label in panel.labels.unique()}
    kind, strata = ("within", people) if within else ("between", 0 * people)
    conditions = [known[text] for text in texts]
    return Design(kind, conditions, int(people.max()) + 1, units, labels, strata, notes, unit)


def _subjects(panel: Panel, fingerprints: Array) -> tuple[list[str], str, list[Note]]:
    """What is independent: the groups or, failing those, the recordings, spells or series."""
    assert panel.labels is not None
    sources = None if panel.origins is None else panel.origins["source"].map(str)
    if panel.groups is not None and panel.groups.nunique() > 1:
        return panel.groups.map(str).tolist(), "subject", []
    if sources is not None and sources.nunique() > 1:
        subjects, unit = sources.tolist(), "recording"
    elif panel.origins is not None and any(isinstance(step, Windows) for step in panel.steps):
        # Neighbouring windows are alike whatever their label, so a spell of them counts once.
        labels = panel.labels[panel.origins["start"].sort_values().index]
        subjects, unit = (labels != labels.shift()).cumsum()[panel.names].map(str).tolist(), "spell"
    else:
        places = np.argsort(np.argsort(fingerprints, kind="stable"))
        subjects, unit = [*map(str, places)], "series"
    text = (
        f"Each {unit} was taken as independent of the others. If several people gave several "
        f"each, say whose they are with {option('groups')}, or the p-values are too small."
    )
    return subjects, unit, [Note("independent", text)]
