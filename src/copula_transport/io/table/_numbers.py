"""Numbers as people write them: decimal commas, grouping, signs, and marks for no value."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from ..._errors import InputError
from ..._types import Array, Floats
from ...data._schema import option

_MISSING = re.compile(
    r"[-.?:*_\u2010-\u2015\u2212]*|n[./]?a\.?|n[./]?d\.?|n\.?c\.?|-?nan|nat|null|none|nil|<na>"
    r"|missing|\\n|#(n/a|nv|value|wert|div/0|ref|num|name|null|error|spill|calc)\b.*|\$\$er:.*",
    re.IGNORECASE,
)
_SIGN = r"[-+\u2212\u2013]"
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>{_SIGN})?(?:[$€£¥] ?(?P<inner>{_SIGN})?)?"
    r"(?P<digits>\d{1,3}(?:[ '\u2019]\d{3})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+)"
    r"(?P<exponent>[eE][-+]?\d{1,3})?"
    r"(?P<scale>(?<=[.,]\d\d)[KMB])?(?: ?(?:%|[$€£¥]|bps?))?(?P<trailing>-)?(?(open)\))",
    re.ASCII,
)
_DIGITS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(,\d\d)*(,\d{3})+)(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?"),
}
PLAIN = {
    mark: re.compile(rf"[-+]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][-+]?\d{{1,3}})?", re.ASCII)
    for mark in ".,"
}
_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
_SCALES = {None: 1.0, "K": 1e3, "M": 1e6, "B": 1e9}
_LONGEST = 400


def is_missing(text: str) -> bool:
    """Whether the text is empty, or a usual mark for no value."""
    return _MISSING.fullmatch(text) is not None


def _match(text: str) -> re.Match[str] | None:
    text = text if text.isascii() else unicodedata.normalize("NFKC", text)
    return _NUMBER.fullmatch(text) if len(text) <= _LONGEST else None


def _digits(match: re.Match[str]) -> str:
    return re.sub("[ '\u2019]", "", match["digits"])


def to_number(text: str, decimal: str) -> float | None:
    """The value of the text under this decimal mark, or None if it is no number."""
    if PLAIN[decimal].fullmatch(text[:_LONGEST]) and len(text) <= _LONGEST:
        return float(text.replace(",", "."))
    if (match := _match(text)) is None:
        return float(text) if text.isascii() and _INFINITY.fullmatch(text) else None
    if not _DIGITS[decimal].fullmatch(digits := _digits(match)):
        return None
    plain = digits.replace("," if decimal == "." else ".", "").replace(",", ".")
    signs = {match["sign"], match["inner"], match["open"], match["trailing"]} - {None, "+"}
    size = float(plain + (match["exponent"] or "")) * _SCALES[match["scale"]]
    return -size if signs else size


def is_number(text: str) -> bool:
    """Whether the text is a number under either decimal mark."""
    return to_number(text, ".") is not None or to_number(text, ",") is not None


def to_numbers(texts: Sequence[str], decimal: str, missing: Sequence[str]) -> tuple[Floats, Array]:
    """The values of the texts, and which of them are neither a number nor missing."""
    values, bad = np.full(len(texts), np.nan), np.zeros(len(texts), bool)
    if decimal == "." and not missing and re.fullmatch(r"[-+.0-9e]*", "".join(texts)):
        with suppress(ValueError):
            return np.array([text or "nan" for text in texts], float), bad
    for i, text in enumerate(texts):
        if text not in missing and (value := to_number(text, decimal)) is not None:
            values[i] = value
        else:
            bad[i] = text not in missing and not is_missing(text)
    return values, bad


def evident_decimal(texts: Iterable[str]) -> str | None:
    """The decimal mark under which more of the texts are numbers, if there is one."""
    lead = 0
    for text in texts:
        lead += (to_number(text, ".") is not None) - (to_number(text, ",") is not None)
        if abs(lead) >= 50:
            break
    return "." if lead > 0 else "," if lead < 0 else None


def choose_decimal(texts: Sequence[str], separator: str | None) -> str | None:
    """The decimal mark, if any is written. Numbers like 1,234 are settled by the separator."""
    marked = [text for text in texts if "." in text or "," in text]
    if (mark := evident_decimal(marked)) or not marked:
        return mark
    digits = [_digits(match) for match in map(_match, texts) if match]
    doubtful = next((text for text in digits if not text.isdigit()), None)
    if doubtful is None or separator == "," or ("." in doubtful and separator != ";"):
        return "."
    # Grouping leaves small numbers bare, while three fixed decimals never do.
    if separator == ";" and not any(text.isdigit() for text in digits):
        return "." if "." in doubtful else ","
    raise InputError(
        f"{doubtful!r} could have three decimals or a thousands separator. Name the decimal "
        f"mark with {option('decimal', ',')} or --decimal '.'."
    )
