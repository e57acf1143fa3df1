"""Why a request is made. The reason travels in the request's meta, as plain JSON."""

from __future__ import annotations

from enum import Enum
from typing import Any, NamedTuple

from scrapy import Request

from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

VISIT = "autoscrape_visit"  # This is the key in a request's meta.
MAX_FRUITLESS_HOPS = 4
UNCHANGED_PRIORITY = -2000
RETRY_PRIORITY = -3000


class Kind(str, Enum):
    """What led to a page. Likely items go first, and sitemaps find what links did not."""

    priority: int

    def __new__(cls, name: str, priority: int = 0) -> Kind:
        kind = str.__new__(cls, name)
        kind._value_, kind.priority = name, priority
        return kind

    PROBE = "probe", 60  # A page that worked tells a broken page from a broken site.
    START = "start", 50  # The user listed it.
    KNOWN = "known", 45  # The history has a product there.
    CHECK = "check", 44  # A known product is fetched only to learn whether it has gone.
    SHOWN = "shown", 41  # A guest saw an item there, which is now read in the session.
    SEARCH = "search", 35  # It is a page of the shop's own search.
    CONFIRMED = "confirmed", 43  # Cards have confirmed some stored pages, which are now exported.
    TARGET = "target", 40  # A card or a headline leads there.
    NEXT = "next", 30  # It is a list's next page.
    TRIAL = "trial", 29  # It may be the next page of a list that links none.
    FEED = "feed", 25  # It is an RSS or Atom feed.
    LINK = "link", 20  # Any other link leads there.
    SITEMAP = "sitemap", 10
    MAPPED = "mapped", 5  # A sitemap lists it.
    CUSTOM = "custom", 0  # The user's own code made the request.
    CUE = "cue", -1100  # It stands for no page, and marks that the lists have been read.
    ODD = "odd", -1500  # The link has an unknown parameter, a token or a doubtful word.
    STAND_IN = "stand-in", -4000  # It is probably another address of a card's product.
    SPARE = "spare", -4500  # It is a filter or small print, and is tried only if all else fails.
    FOREIGN = "foreign", -5000  # It is in another language.


class Place(str, Enum):
    """Where a guessed link stands."""

    MENU = "menu"  # It is on a start page, or on a page of links under that.
    FOOTER = "footer"
    DEEP = "deep"
    SITEMAP = "sitemap"
    SPARE = "spare"
    TWIN = "twin"  # A link with the same words differed only in what looks like a token.
    ALIAS = "alias"  # Wherever it stands, its address names a known product.

    def __str__(self) -> str:
        return self.value


INDEXES = (Kind.SITEMAP, Kind.FEED)
LINKS = (Kind.LINK, Kind.ODD, Kind.SPARE)
PAGES = (Kind.NEXT, Kind.TRIAL)
REVISITS = (Kind.KNOWN, Kind.CHECK)
UNSENT = (Kind.CONFIRMED, Kind.CUE)  # They are answered on the spot.
GUESSES = (*LINKS, Kind.MAPPED)


class Visit(NamedTuple):
    site: Site
    scope: Site  # The crawl stays on this host, which differs after a start URL's redirect.
    kind: Kind
    key: PageKey  # This page was asked for, before any redirect.
    fruitless_hops: int = 0  # So many pages in a row led here and brought nothing new.
    language: str = ""  # The start page is in this language.
    locale: str = ""  # This stands for that language in URLs.
    category: str = ""  # The page must prove to lie under the list with this key.
    place: str = ""  # The guessed link stands in this `Place`.
    label: str = ""  # These are its words.
    url_kind: str = ""  # What the page brings counts for this kind of URL.
    is_guest: bool = False  # It is fetched outside the session in which prices are read.
    stands_in_for: str = ""  # The card with this key probably shows the same product.
    list_url: str = ""  # The page belongs to the list that begins here.
    turns: int = 0  # So many of that list's pages have been read.
    listed: int = 0  # They had so many cards.
    counted: int = 0  # The list says that it has so many.
    pager: str = ""  # Its pages are numbered in this form, which we guessed.
    wanted: int = 0  # The search is for the product with this number.
    tries: int = 0  # So many other words were tried for it.

    @classmethod
    def of(cls, request: Request | None) -> Visit:
        assert request is not None
        return cls.from_values(request.meta[VISIT])

    @classmethod
    def from_values(cls, values: dict[str, Any]) -> Visit:
        typed = {name: kind(values[name]) for name, kind in _TYPES.items()}
        return cls(**values | typed)

    @classmethod
    def to_start(cls, url: str) -> Visit:
        return cls(Site.of(url), Site.of(url), Kind.START, PageKey.of(url))

    def onward(self) -> Visit:
        """Return what the visits that this page leads to take from it."""
        kept = self.site, self.scope, self.kind, self.key, self.fruitless_hops
        return Visit(*kept, self.language, self.locale, is_guest=self.is_guest)

    def meta(self) -> dict[str, Any]:
        return {VISIT: self._asdict()}


_TYPES: dict[str, Any] = {"site": Site, "scope": Site, "kind": Kind, "key": PageKey}


class Lead(NamedTuple):
    """A URL that may be worth a visit."""

    url: str
    parent: Visit
    kind: Kind
    key: PageKey | None = None  # It is given where the URL alone does not tell it.


def asked_url(request: Request) -> str:
    """Return the URL as it was before any redirect."""
    return str(request.meta.get("redirect_urls", [request.url])[0])
