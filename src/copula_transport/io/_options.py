"""What the user says about the files, and how messages name those options."""

from collections.abc import Sequence
from dataclasses import dataclass

from .._errors import InputError, check_choice, check_count

LAYOUTS = ("auto", "long", "wide", "one-series", "rows")
DATE_ORDERS = ("dmy", "mdy", "ymd")

Names = str | Sequence[str] | None


@dataclass(frozen=True)
class Options:
    """The reading options of `read`, which documents them."""

    layout: str = "auto"
    time_column: str | None = None
    series_column: Names = None
    channel_column: Names = None
    value_column: Names = None
    label_column: str | None = None
    split: str | None = None
    sheet: Names = None
    header_row: int | None = None
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    date_format: str | None = None
    missing: tuple[str, ...] = ()
    duplicates: str = "error"
    rate: float | None = None
    channels: Names = None

    def __post_init__(self) -> None:
        check_choice("layout", self.layout, LAYOUTS)
        check_choice("duplicates", self.duplicates, ("error", "first", "last"))
        if self.decimal is not None:
            check_choice("decimal", self.decimal, (".", ","))
        if self.date_order is not None:
            check_choice("date_order", self.date_order, DATE_ORDERS)
        if self.header_row is not None:
            check_count("header_row", self.header_row, least=0)
        if self.separator not in (None, "tab") and len(str(self.separator)) != 1:
            raise InputError(f"separator must be one character or 'tab'; got {self.separator!r}.")


def option(name: str, value: object = None) -> str:
    """Spell an option for both the command and Python."""
    flag = "--" + name.replace("_", "-")
    if value is None:
        return f"{flag} (in Python, {name}=)"
    typed = str(value) if str(value).replace("-", "").isalnum() else repr(value)
    return f"{flag} {typed} (in Python, {name}={value!r})"
