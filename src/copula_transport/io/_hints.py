"""What the usual names of columns say about their roles."""

import re


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def _among(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns).replace(" ", " ?"))


_SUFFIX = "( (id|name|code|no|key))?"
_PATTERNS = {
    "date": _among(
        r"(.+ )?(dates?|datum|fecha|date time)( .+)?|year|jahr|yyyymm(dd)?|as of|dt|日付|日期"
    ),
    "time": _among(
        r"(.+ )?time stamp( .+)?|((elapsed|unix|epoch|sample|open) )?(time|zeit)( .+)?",
        "seconds|elapsed( .+)?",
    ),
    "counter": _among(
        "t|ts|ds|t m?s|index|idx|tick|period|day|week|month",
        "(step|sample|frame|row|obs|record|reading|time point)s?( (id|no|index))?",
    ),
    "series": _among(
        "(series|name|ticker|symbol|isin|cusip|sedol|ric|permno|gvkey|security|instrument|asset"
        "|stock|entity|reference entity|issuer|company|firm|bank|fund|country|geo|ref area|region"
        "|city|station|site|subject|participant|patient|user|device|machine|trial|recording|case"
        f"|instance|session|item|store|unique){_SUFFIX}",
        "id|key|code",
    ),
    "channel": _among(
        "(channel|tenor|maturity|horizon|term|variable|field|metric|measure|feature|indicator"
        f"|attribute|parameter|axis|dimension|dim|signal|sensor|electrode|laufzeit){_SUFFIX}"
    ),
    "label": _among("label|class|class label|sector|category|activity"),
    "value": _among("value|obs value|val|wert"),
    "remark": _among(r"(.+ )?(flags?|status|comments?|notes?|remarks?|quality|units?|source)"),
    "field": _among(r"(px )?(open|high|low|close|last|bid|ask|mid|volume)|adj close|price"),
}
_TENOR = re.compile(r"\d+([.,]\d+)? ?([dwmy]|mo|yr|(day|week|month|year)s?)", re.IGNORECASE)
_UNIT = re.compile(r"(?:^| )(?:(?P<ms>ms|millis|milliseconds)|(?P<s>s|secs?|seconds))$")


def named(name: str, *roles: str) -> bool:
    """Whether a column of this name usually has one of these roles."""
    words = _words(name[:200])
    return any(_PATTERNS[role].fullmatch(words) for role in roles)


def like_channels(names: list[str]) -> bool:
    """Whether the names are all tenors or price fields."""
    return all(_TENOR.fullmatch(name) or named(name, "field") for name in names)


def tenor_in(name: str) -> str:
    """The one tenor among the words of a vendor's long name, else the name."""
    tenors = [word for word in re.split(r"[\s_:|/-]+", name) if _TENOR.fullmatch(word)]
    return tenors[0] if len(tenors) == 1 else name


def time_unit(name: str) -> str | None:
    """The unit that ends a name such as ``Time (s)``."""
    match = _UNIT.search(_words(name))
    return match.lastgroup if match else None
