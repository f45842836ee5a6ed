"""What the usual names of columns say about their roles."""

import re
from functools import lru_cache

_SUFFIX = "( (id|name|code|no|key))?"
_ROLES = {
    "date": r"(.+ )?(dates?|datum|fecha|date time)( .+)?|year|jahr|yyyymm(dd)?|as of|dt|日付|日期",
    "time": r"(.+ )?time stamp( .+)?|((elapsed|unix|epoch|sample|open) )?(time|zeit)( .+)?"
    "|seconds|elapsed( .+)?",
    "counter": "t|ts|ds|t m?s|index|idx|tick|period|day|week|month"
    "|(step|sample|frame|row|obs|record|reading|time point)s?( (id|no|index))?",
    # These two are never taken for the time, and are skipped if their values agree.
    "clock": r"(.+ )?(time|stamp|clock|epoch|utc|uptime|elapsed|ts|(milli|micro|nano)s)\b.*"
    "|(milli|micro|nano)?sec(ond)?s?|minute|hour|quarter|weekday|doy",
    "tally": r"(.+ )?(sub( (frame|sample|step|index))?|counter|seq|sequence|packet)\b.*",
    "series": "(series|name|ticker|symbol|isin|cusip|sedol|ric|permno|gvkey|security|instrument"
    "|asset|stock|entity|reference entity|issuer|company|firm|bank|fund|country|geo|ref area"
    "|region|city|station|site|subject|participant|patient|user|device|machine|trial|recording"
    f"|case|instance|session|item|store|unique){_SUFFIX}|id|key|code",
    "channel": "(channel|tenor|maturity|horizon|term|variable|field|metric|measure|feature"
    f"|indicator|attribute|parameter|axis|dimension|dim|signal|sensor|electrode|laufzeit){_SUFFIX}",
    "label": "label|class|class label|sector|category|activity",
    "value": "value|obs value|val|wert",
    "remark": r"(.+ )?(flags?|status|comments?|notes?|remarks?|quality|units?|source)",
    "field": r"(px )?(open|high|low|close|last|bid|ask|mid|volume)|adj close|price",
    "total": r"((grand|sub) )?(totals?|sum|summe|gesamt|mean|average|avg|mittelwert)",
}
_PATTERNS = {role: re.compile(words.replace(" ", " ?")) for role, words in _ROLES.items()}
_TENOR = re.compile(r"(\d+(?:[.,]\d+)?) ?([dwmy]|(?:mo|mth|yr|wk|day|week|month|year)s?)", re.I)
_TENOR_WORD = re.compile(rf"(?<![^\s_:|/-]){_TENOR.pattern}(?![^\s_:|/-])", re.I)
_UNIT = re.compile(r"(?:^| )(?:(?P<ms>ms|millis|milliseconds)|(?P<s>s|secs?|seconds))$")


@lru_cache(maxsize=1024)
def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200])
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def named(name: str, *roles: str) -> bool:
    """Whether a column of this name usually has one of these roles."""
    return any(_PATTERNS[role].fullmatch(_words(name)) for role in roles)


def like_channels(names: list[str]) -> bool:
    """Whether the names are all tenors or price fields."""
    return all(_TENOR.fullmatch(name) or named(name, "field") for name in names)


def tenor_in(name: str) -> str:
    """The one tenor among the words of a vendor's long name, else the name."""
    tenors = [found[0] for found in _TENOR_WORD.finditer(name)]
    return tenors[0] if len(tenors) == 1 else name


def meaning(name: str) -> str:
    """One spelling for names that mean the same, such as ``2 Yr``, ``2y`` and ``24M``."""
    if not (found := _TENOR.fullmatch(name)):
        return name.casefold()
    size, unit = {"y": (12, "m"), "m": (1, "m"), "w": (7, "d"), "d": (1, "d")}[found[2][0].lower()]
    return f"{size * float(found[1].replace(',', '.')):g}{unit}"


def time_unit(name: str) -> str | None:
    """The unit that ends a name such as ``Time (s)``."""
    match = _UNIT.search(_words(name))
    return match.lastgroup if match else None
