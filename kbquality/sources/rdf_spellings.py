"""Times, languages and sites, which Wikibase spells otherwise in RDF than in JSON. Both ways."""

import re
from datetime import date
from functools import lru_cache
from typing import Any

from kbquality.sources.wikis import wiki_named, wiki_of_database

COMMONS_FILE = "http://commons.wikimedia.org/wiki/Special:FilePath/"
COMMONS_DATA = "http://commons.wikimedia.org/data/main/"
JULIAN = "Q1985786"
_YEAR_PRECISION, _DAY_PRECISION = 9, 11
_TIME = re.compile(r"([+-]?\d{1,16})-(\d\d)-(\d\d)(T.*)?")
_CYCLE_DAYS = 146_097  # the Gregorian calendar repeats every 400 years

_LANGUAGE_TAGS = {
    "simple": "en-simple",
    "cbk-zam": "cbk-x-zam",
    "map-bms": "jv-x-bms",
    "nrm": "fr-x-nrm",
    "roa-tara": "it-x-tara",
    "sr-ec": "sr-cyrl",
    "sr-el": "sr-latn",
    "nl-informal": "nl-x-informal",
    **{f"{code}-formal": f"{code}-x-formal" for code in ("de", "es", "hu")},
    **{f"zh-{region}": f"zh-hans-{region}" for region in ("cn", "sg", "my")},
    **{f"zh-{region}": f"zh-hant-{region}" for region in ("tw", "hk", "mo")},
}
_LANGUAGE_CODES = {tag: code for code, tag in _LANGUAGE_TAGS.items()}
# Codes whose tag is a code too, so that there is no way back.
_MERGED_LANGUAGES = {
    "als": "gsw",
    "bat-smg": "sgs",
    "be-x-old": "be-tarask",
    "crh": "crh-latn",
    "eml": "egl",
    "fiu-vro": "vro",
    "roa-rup": "rup",
    "zh-classical": "lzh",
    "zh-min-nan": "nan",
    "zh-yue": "yue",
}

_SPECIAL_HOSTS = {
    **{f"{name}wiki": f"{name}.wikimedia.org" for name in ("outreach", "wikimania")},
    "wikifunctionswiki": "www.wikifunctions.org",
    "be_x_oldwiki": "be-tarask.wikipedia.org",
}
_SPECIAL_SITES = {host: site for site, host in _SPECIAL_HOSTS.items()}


def language_code(tag: str) -> str:
    return _LANGUAGE_CODES.get(tag, tag)


def merged_language(code: str) -> str:
    """The same for codes that RDF cannot tell apart."""
    return _MERGED_LANGUAGES.get(code, code)


@lru_cache(maxsize=2048)
def site_host(site: str) -> str | None:
    return _SPECIAL_HOSTS.get(site) or wiki_of_database(site).host


@lru_cache(maxsize=2048)
def site_of(host: str) -> str:
    """The host itself, where it is not Wikimedia's."""
    return _SPECIAL_SITES.get(host) or wiki_named(host).database or host


def xsd_time(time: str, detail: dict[str, Any]) -> str | None:
    """None if it is no time."""
    if not (found := _TIME.fullmatch(time)):
        return None
    year, month, day = int(found[1]), max(int(found[2]), 1), max(int(found[3]), 1)
    precision = _precision(year, detail.get("precision"))
    if year < 0 and precision >= _YEAR_PRECISION:  # RDF has a year 0, and JSON has none
        year += 1
    if detail.get("calendar") == JULIAN and precision >= _DAY_PRECISION:
        year, month, day = _gregorian(year, month, day)
    return f"{'-' if year < 0 else ''}{abs(year):04}-{month:02}-{day:02}{found[4] or ''}"


def wikibase_time(xsd: str, precision: int | None = None, is_julian: bool = False) -> str | None:
    """None if it is no time."""
    if not (found := _TIME.fullmatch(xsd)):
        return None
    year, month, day = int(found[1]), int(found[2]), int(found[3])
    precision = _precision(year, precision)
    if is_julian and precision >= _DAY_PRECISION:
        year, month, day = _julian(year, month, day)
    if year <= 0 and precision >= _YEAR_PRECISION:
        year -= 1
    return f"{year:+05}-{month:02}-{day:02}{found[4] or 'T00:00:00Z'}"


def _precision(year: int, given: int | None) -> int:
    """A truthy triple gives none. Nobody knows a date before 10,000 BC to the year."""
    return given if given is not None else _DAY_PRECISION if year > -10_000 else 0


def _gregorian(year: int, month: int, day: int) -> tuple[int, int, int]:
    years, months = divmod(year * 12 + month - 3, 12)  # from March, so that leap days come last
    ordinal = years * 365 + years // 4 + (153 * months + 2) // 5 + day - 308
    cycles, rest = divmod(ordinal - 1, _CYCLE_DAYS)
    found = date.fromordinal(rest + 1)
    return found.year + 400 * cycles, found.month, found.day


def _julian(year: int, month: int, day: int) -> tuple[int, int, int]:
    cycles, rest = divmod(year - 1, 400)
    days = date(rest + 1, month, 1).toordinal() + day + cycles * _CYCLE_DAYS + 306
    years, days_into_year = divmod(4 * days + 3, 1461)
    months, days_into_month = divmod(5 * (days_into_year // 4) + 2, 153)
    year, month = divmod(years * 12 + months + 2, 12)
    return year, month + 1, days_into_month // 5 + 1
