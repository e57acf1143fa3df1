"""Dates in text, in any locale's spelling."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from babel import Locale, UnknownLocaleError

_YEAR = re.compile(r"(?:19[89]|20\d|25[4-9])\d(?<!\d{5})(?!\d)")
_BUDDHIST_FROM, _BUDDHIST_LEAD = 2500, 543
_ERAS = {"令和": 2018, "平成": 1988, "民國": 1911, "民国": 1911}  # the year before their first
_ERA_DATE = re.compile(rf"({'|'.join(_ERAS)})\s?(元|\d{{1,3}})\s?年\s?(\d\d?)\s?月\s?(\d\d?)\s?日")
_THAI = re.compile("[\u0e01-\u0e4e]")
_YEAR_FIRST = re.compile(r"\d{4}\s?[-/.年년]\s?(\d\d?)\s?[-/.月월]\s?(\d\d?)(?!\d)")
_NUMERIC = re.compile(r"(?<![\d.])(\d\d?)([-/.])\s?(\d\d?)\2\s?$")
_MONTH = r"([^\W\d][^\s\d.,/-]{1,14}|[\u0e01-\u0e4e]{1,3}\.[\u0e01-\u0e4e])\.?"
_DAY = r"(?<![\d:])(\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_DAY_MONTH = re.compile(rf"{_DAY}[\s-]?(?:de |of )?{_MONTH},?[\s-]{{1,2}}(?:de |พ\.ศ\. ?)?$")
_MONTH_DAY = re.compile(rf"{_MONTH}\s{_DAY}\s?,?\s?$")
_MAX_YEARS = 2000


class Dated(NamedTuple):
    day: date
    start: int
    stop: int
    form: str


def find_dates(text: str, language: str) -> Iterator[Dated]:
    """Whole dates only. `03/04/2024` yields both readings, marked by what the language prefers."""
    for year in islice(_YEAR.finditer(text), _MAX_YEARS):
        number, spoken = int(year[0]), language
        if number > _BUDDHIST_FROM:
            if language[:2] != "th" and not _THAI.search(
                text, max(year.start() - 28, 0), year.end()
            ):
                continue
            number, spoken = number - _BUDDHIST_LEAD, "th"
        for month, day, start, stop, form in _readings(text, year, spoken):
            with suppress(ValueError):
                yield Dated(date(number, int(month), int(day)), start, stop, form)
    for dated in islice(_ERA_DATE.finditer(text), _MAX_YEARS) if "年" in text else ():
        era, count, month, day = dated.groups()
        with suppress(ValueError):
            number = _ERAS[era] + int(count.replace("元", "1"))
            yield Dated(date(number, int(month), int(day)), *dated.span(), "year first")


def _readings(
    text: str, year: re.Match[str], language: str
) -> Iterator[tuple[str | int, str, int, int, str]]:
    start, stop = year.span()
    window = max(start - 28, 0), start
    if match := _YEAR_FIRST.match(text, start):
        yield match[1], match[2], start, match.end(), "year first"
    elif match := _NUMERIC.search(text, *window):
        month_first = match[2] != "." and language.lower() in ("", "en", "en-us", "en_us")
        first, second = (match[1], match[3]) if month_first else (match[3], match[1])
        yield first, second, match.start(), stop, "usual order"
        is_ambiguous = int(first) <= 12
        yield second, first, match.start(), stop, "other order" if is_ambiguous else "usual order"
    elif (match := _DAY_MONTH.search(text, *window)) and match[2].lower() in _months(language):
        yield _months(language)[match[2].lower()], match[1], match.start(), stop, "month named"
    elif (match := _MONTH_DAY.search(text, *window)) and match[1].lower() in _months(language):
        yield _months(language)[match[1].lower()], match[2], match.start(), stop, "month named"


@lru_cache(maxsize=64)
def _months(language: str) -> dict[str, int]:
    """Month names in the page's language, and in those that pages most often fail to declare."""
    names = {"sept": 9}
    for code in ("pt", "it", "es", "fr", "de", "ru", "en", language[:2].lower()):
        try:
            contexts = Locale.parse(code).months
        except (ValueError, UnknownLocaleError):
            continue
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                names |= {
                    name.lower().rstrip("."): n for n, name in contexts[context][width].items()
                }
    return names
