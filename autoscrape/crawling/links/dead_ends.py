"""Giving up on a kind of URL whose pages keep bringing nothing new."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.records.state import KindScore
from autoscrape.crawling.visit import Kind, Visit
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_meaning import (
    is_identifying,
    is_language,
    is_routing,
    page_number,
)
from autoscrape.extraction.text.url_parameters import without_tracking

# A wasted page is an error or a product seen before, and a hub is one with new links.
Outcome = Literal["wasted", "listing", "hub", "article", "other"]

_DATE_AT_END = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d?){1,2}/?$")
_SCRIPT = re.compile(r"\w+\.(?:php|aspx?|jsp|cgi|do|cfm)$")
_DIGITS = re.compile(r"\d+")
# So many such pages in a row close a kind, by its shape and then by what they were.
_STREAKS: dict[str, dict[Outcome, int]] = {
    "dated": {"wasted": 3, "listing": 3, "hub": 3, "article": 3, "other": 3},
    "unknown": {"wasted": 4, "listing": 4, "hub": 6, "article": 6, "other": 6},
    "deep": {"wasted": 6, "listing": 60, "hub": 60, "article": 12, "other": 12},
    "top": {"wasted": 20, "listing": 60, "hub": 60, "article": 60, "other": 60},
    "mapped": {"wasted": 20, "listing": 300, "hub": 300, "article": 60, "other": 300},
}
_BUDGET = 600  # Each streak above divides it.
_ONCE_FRUITFUL = 5  # A kind that has held items gets so many budgets.


class _UrlKind(NamedTuple):
    name: str
    shape: str


def _kind_of(url: str) -> _UrlKind:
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
    return _UrlKind(name, shape)


def _score(record: SiteRecord, kind: _UrlKind) -> KindScore:
    return record.url_kinds.get(kind.name) or KindScore()


def is_exhausted(record: SiteRecord, url: str, visit: Visit) -> bool:
    """A sitemap's pages get their own chance, apart from links of the same kind."""
    score = _score(record, _kind_of(url))
    spent = score.spent_by_sitemaps if visit.kind == Kind.MAPPED else score.spent_by_links
    return spent >= _BUDGET * (_ONCE_FRUITFUL if score.is_fruitful else 1)


def is_of_products(record: SiteRecord, url: str) -> bool:
    """Tell whether URLs of this kind, which is not just any top-level page, have held items."""
    kind = _kind_of(url)
    return kind.name != "top" and _score(record, kind).is_fruitful


def note_fruitful(record: SiteRecord, url: str, visit: Visit) -> None:
    kind = _kind_of(url)
    score = _score(record, kind)._replace(is_fruitful=True)
    if visit.kind == Kind.MAPPED:
        record.url_kinds[kind.name] = score._replace(spent_by_sitemaps=0)
    else:
        record.url_kinds[kind.name] = score._replace(spent_by_links=0)


def note_fruitless(record: SiteRecord, url: str, visit: Visit, outcome: Outcome) -> None:
    kind = _kind_of(url)
    is_fruitful, by_links, by_sitemaps = _score(record, kind)
    if visit.kind == Kind.MAPPED:
        by_sitemaps += _BUDGET // _STREAKS["mapped"][outcome]
    else:
        by_links += _BUDGET // _STREAKS[kind.shape][outcome]
    record.url_kinds[kind.name] = KindScore(is_fruitful, by_links, by_sitemaps)
