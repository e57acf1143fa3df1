"""Kinds of URL earn their requests: a kind is given up when its pages bring nothing new.

A kind is a URL's shape and the place where its link stands. Filters, searches, calendars, tokens
and further addresses of known products all end in this one way.
"""

from __future__ import annotations

import re
from enum import Enum, auto

from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.records.state import KindScore
from autoscrape.crawling.visit import Kind, Place, Visit
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.signals.titles import title_parts
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.text.url_meaning import (
    is_identifying,
    is_language,
    is_routing,
    page_number,
)
from autoscrape.plugin.analysis import Analysis
from autoscrape.urls.page_key import PageKey

_SCRIPT = re.compile(r"(?<=/)\w+\.(?:php|aspx?|jsp|cgi|do|cfm)$")
_ROUTE = re.compile(r"[a-z_]+/[a-z_./]+")
_LOCALE = re.compile(r"^/[a-z]{2}(?:[-_][a-z]{2})?(?=/.)", re.I)
_DIGITS = re.compile(r"\w*\d\w*")
_TOP = "/0"  # At the top of a site, one shape holds categories, products and everything else.
_BUDGET = 120  # Each streak below divides it.
_ONCE_FRUITFUL = 3  # A kind that has brought something gets so many budgets.


class Outcome(Enum):
    """What a page was that brought nothing new."""

    SECTION = auto()  # It bears its link's name, and is or may be a list.
    LISTING = auto()
    ERROR = auto()
    OTHER = auto()


def shape_of(url: str) -> str:
    """Return its first folder, depth and parameters, or the first parameter that is unknown."""
    key = PageKey.of(url)
    path, query = _LOCALE.sub("", urls.split(key.url).path), urls.query_of(key.url)
    routes = [v for name, v in query.items() if is_routing(name, v) or _ROUTE.fullmatch(v)]
    names = [
        name
        for name, value in query.items()
        if not (value in routes or is_language(name) or page_number(f"?{name}={value}"))
    ]
    if unknown := [name for name in names if not is_identifying(name)]:
        return "?" + unknown[0]  # Their combinations have no end.
    first, *deeper = _DIGITS.sub("0", path).strip("/").split("/")
    place = _SCRIPT.findall(path) or [f"{first * bool(deeper)}/{len(deeper)}"]
    return " ".join([*place, *routes, *names])


def kind_of(place: str, url: str) -> str:
    return place if place in (Place.SPARE, Place.TWIN) else f"{place}:{shape_of(url)}"


def is_exhausted(record: SiteRecord, kind: str) -> bool:
    is_fruitful, spent = _score(record, kind)
    return spent >= _BUDGET * (_ONCE_FRUITFUL if is_fruitful else 1)


def is_of_products(record: SiteRecord, url: str) -> bool:
    """Tell whether URLs of this shape, which is not just any top-level page's, have held items."""
    shape = shape_of(url)
    return shape != _TOP and shape in record.item_shapes


def is_of_lists(record: SiteRecord, url: str) -> bool:
    shape = shape_of(url)
    return shape != _TOP and shape in record.list_shapes


def note_page(
    record: SiteRecord, analysis: Analysis, visit: Visit, news: int, has_own_item: bool
) -> Outcome | None:
    """Count a page for its kind. Return what it was, if it brought no `news`."""
    page, is_listing = analysis.extractor.page, analysis.result.page_type == "listing"
    if is_listing or (has_own_item and (news or visit.kind == Kind.TARGET)):
        (record.list_shapes if is_listing else record.item_shapes).add(shape_of(visit.key.url))
    if news:
        if visit.url_kind:
            record.url_kinds[visit.url_kind] = KindScore(is_fruitful=True)
        return None
    outcome = Outcome.LISTING if is_listing else Outcome.OTHER
    if (is_listing or is_of_lists(record, visit.key.url)) and _bears_name(page, visit.label):
        outcome = Outcome.SECTION
    note_fruitless(record, visit, outcome)
    return outcome


def _bears_name(page: Page, label: str) -> bool:
    """A category is named as its link is, but for a count. A filter keeps its list's name."""
    tree, name = page.tree, label.rstrip("0123456789")
    headings = [*map(tree.text_of, [*tree.by_tag["h1"][:2], *tree.by_tag["h2"][:2]])]
    texts = (squash(text) for text in (*headings, *title_parts(page.title)[:1]))
    return bool(name) and any(text.rstrip("0123456789") == name for text in texts)


def of_next_page(visit: Visit, outcome: Outcome | None) -> str:
    """A real list is read to its end. The pages of a barren filter or search count for its kind."""
    is_real = outcome in (None, Outcome.SECTION) or (
        visit.kind in (Kind.LINK, Kind.MAPPED) and visit.place != Place.DEEP
    )
    return "" if is_real else visit.url_kind


def note_fruitless(record: SiteRecord, visit: Visit, outcome: Outcome) -> None:
    if kind := visit.url_kind:
        is_fruitful, spent = _score(record, kind)
        streak = _streak(kind, outcome, is_needed=is_fruitful or not record.state.listed_cards)
        record.url_kinds[kind] = KindScore(is_fruitful, spent + _BUDGET // streak)


def _streak(kind: str, outcome: Outcome, is_needed: bool) -> int:
    """Return how many such pages in a row close the kind. Menus and sitemaps have an end."""
    place, _, shape = kind.partition(":")
    if place == Place.TWIN or (place == Place.ALIAS and outcome == Outcome.OTHER):
        return 2
    if outcome == Outcome.SECTION:
        return 120
    if place == Place.SITEMAP:  # It is needed where it has products that no list has.
        return 30 if is_needed or outcome != Outcome.OTHER or shape == _TOP else 4
    if place == Place.MENU and outcome == Outcome.LISTING and not shape.startswith("?"):
        return 30
    return 15 if place == Place.MENU and shape == _TOP else 3


def _score(record: SiteRecord, kind: str) -> KindScore:
    return record.url_kinds.get(kind) or KindScore()
