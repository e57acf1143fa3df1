"""Giving up on a kind of URL whose pages keep bringing nothing new."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from autoscrape.crawling.frontier import Frontier
from autoscrape.crawling.visit import Visit
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_identity import without_tracking
from autoscrape.extraction.text.url_meaning import (
    is_identifying,
    is_language,
    is_routing,
    page_number,
)

# An error or a product seen before; known cards; new links; an article; anything else.
Outcome = Literal["wasted", "listing", "hub", "article", "other"]

_DATE_AT_END = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d?){1,2}/?$")
_SCRIPT = re.compile(r"\w+\.(?:php|aspx?|jsp|cgi|do|cfm)$")
_DIGITS = re.compile(r"\d+")
# How many such pages in a row close a kind: by its shape, then by what they were.
_STREAKS: dict[str, dict[Outcome, int]] = {
    "dated": {"wasted": 3, "listing": 3, "hub": 3, "article": 3, "other": 3},
    "unknown": {"wasted": 4, "listing": 4, "hub": 6, "article": 6, "other": 6},
    "deep": {"wasted": 6, "listing": 60, "hub": 60, "article": 12, "other": 12},
    "top": {"wasted": 20, "listing": 60, "hub": 60, "article": 60, "other": 60},
    "mapped": {"wasted": 20, "listing": 300, "hub": 300, "article": 60, "other": 300},
}
_BUDGET = 600  # counters hold whole numbers
_ONCE_FRUITFUL = 5  # times as many


class _Kind(NamedTuple):
    name: str
    shape: str
    streak: str  # its counter


def _kind_of(url: str, visit: Visit) -> _Kind:
    url = without_tracking(url)
    path, query = urls.split(url).path, urls.query_of(url)
    first, *deeper = _DIGITS.sub("0", path).strip("/").split("/")
    routes = sorted(value for name, value in query.items() if is_routing(name, value))
    routes += _SCRIPT.findall(path)
    names = sorted(
        name
        for name, value in query.items()
        if not (is_routing(name, value) or is_language(name) or page_number(f"?{name}={value}"))
    )
    if unknown := [name for name in names if not is_identifying(name)]:
        shape, name = "unknown", "?" + unknown[0]  # filters and calendars multiply without end
    elif _DATE_AT_END.search(path):
        shape, name = "dated", f"dated {first}"
    elif deeper or names:
        shape, name = "deep", " ".join([f"{first}/{len(deeper)}", *routes, *names])
    else:
        shape, name = "top", "top"
    if visit.kind == "mapped":  # a sitemap's pages get their own chance, in a random order
        return _Kind(name, "mapped", f"spent mapped {name}")
    return _Kind(name, shape, f"spent {name}")


def is_exhausted(frontier: Frontier, url: str, visit: Visit) -> bool:
    kind = _kind_of(url, visit)
    spent = frontier.count(visit.site, kind.streak, 0)
    return spent >= _BUDGET and (
        spent >= _ONCE_FRUITFUL * _BUDGET
        or not frontier.count(visit.site, f"fruitful {kind.name}", 0)
    )


def is_of_products(frontier: Frontier, url: str, visit: Visit) -> bool:
    """Whether URLs of this kind, which is not just any top-level page, have held items."""
    name = _kind_of(url, visit).name
    return name != "top" and frontier.count(visit.site, f"fruitful {name}", 0) > 0


def note_fruitful(frontier: Frontier, url: str, visit: Visit) -> None:
    kind = _kind_of(url, visit)
    frontier.count(visit.site, f"fruitful {kind.name}")
    frontier.count(visit.site, kind.streak, -frontier.count(visit.site, kind.streak, 0))


def note_barren(frontier: Frontier, url: str, visit: Visit, outcome: Outcome) -> None:
    kind = _kind_of(url, visit)
    frontier.count(visit.site, kind.streak, _BUDGET // _STREAKS[kind.shape][outcome])
