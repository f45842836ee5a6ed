"""What is known of each series: its group, such as its subject, and its label."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._errors import InputError, listing
from .._types import Array
from ._collection import C, Collection
from ._events import from_row_labels, with_events
from ._names import name_index
from ._schema import option


def per_series(panel: Collection, given: Any, what: str) -> pd.Series:
    """One value for each series: from a list in their order, or by name.

    The names may be those of the series, of the recordings that they were cut from, or of their
    groups.
    """
    keys: list[Any] = [panel.names]
    keys += [] if panel.origins is None else [panel.origins["source"]]
    keys += [] if panel.groups is None else [panel.groups]
    counted = isinstance(given, pd.Series) and given.index.dtype.kind in "iu"
    if isinstance(given, Mapping | pd.Series):
        known = {str(name): value for name, value in given.items()}
        options = [[known.get(str(name)) for name in names] for names in keys]
        values = max(options, key=lambda found: sum(value is not None for value in found))
        # A column of a table of trials has row numbers for names, and goes by position.
        if counted and len(given) == len(panel) and any(value is None for value in options[0]):
            values = list(given)
        if all(value is None for value in values):
            raise InputError(f"The {what} name none of the series ({listing(panel.names)}).")
    else:
        values = [given] if isinstance(given, str) or not np.iterable(given) else list(given)
        if len(values) != len(panel):
            raise InputError(
                f"There are {len(values):,} {what} for {len(panel):,} series. Give one for each "
                "series, in their order, or a mapping from their names."
            )
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    return pd.Series(values, name_index(panel.names), object)


def with_groups(panel: C, groups: Any) -> C:
    """The panel with a group for every series; as it is for None."""
    if groups is None:
        return panel
    found = per_series(panel, groups, "groups")
    if found.hasnans:
        lacking = listing(found.index[found.isna()])
        raise InputError(f"Series {lacking} has no group. Give it one, or leave it out.")
    return replace(panel, groups=found)


def with_labels(panel: C, labels: Any) -> C:
    """The panel with a label for each series or, as events, for each row."""
    if not isinstance(labels, Mapping | str) and np.iterable(labels):
        rows: list[Any] = list(labels)
        rows = [rows] if len(panel) == 1 and len(rows) > 1 else rows
        if [np.shape(each) for each in rows] == [(length,) for length in panel.lengths]:
            each = [from_row_labels(name, panel.time(i), rows[i]) for i, name in enumerate(panel)]
            return with_events(panel, pd.concat(each, ignore_index=True))
    return replace(panel, labels=per_series(panel, labels, "labels"))


def group_codes(panel: Collection, purpose: str) -> Array:
    """Each series' group as a number, in the order of the groups' names."""
    if panel.groups is None:
        raise InputError(
            f"{purpose} needs the subject of each series. Give it with {option('groups')}."
        )
    return pd.factorize(panel.groups.map(str), sort=True)[0]
