"""Why a request is made. It travels in the request's meta, as plain JSON."""

from __future__ import annotations

from typing import NamedTuple

from scrapy import Request

RETRY_PRIORITY = -3000
LONE_PRIORITY = -3500  # after the retries, and only while its site has nothing else under way
# What may be a product or an article goes first; sitemaps mop up what links did not reach.
PRIORITIES = {
    "probe": 60,  # a page that worked, to tell a broken page from a broken site
    "start": 50,
    "known": 45,  # a product of the history
    "target": 40,
    "next": 30,
    "feed": 25,
    "link": 20,
    "variation": 12,  # a page's own URL with another parameter
    "sitemap": 10,
    "mapped": 5,
    "suspect": LONE_PRIORITY,  # a variation that other pages may yet show to be a switch
    "check": -4000,  # a product of the history, only to learn whether it has gone
    "foreign": -5000,  # in another language
}
INDEXES = ("sitemap", "feed")  # the kinds that list pages, and are none
LINKS = ("link", "variation", "suspect")
GUESSES = (*LINKS, "mapped")
MAX_BARREN_HOPS = 4
TICKET = "autoscrape_ticket"
_META_KEY = "autoscrape_visit"


class Visit(NamedTuple):
    """Job folders hold these by position, so new fields come last."""

    site: str  # as the list names it
    scope: str  # the host to stay on, which differs after a start URL's redirect
    kind: str  # a key of PRIORITIES
    key: str  # the identity of the URL that was first asked for
    barren: int = 0  # pages in a row that led here and brought nothing new
    language: str = ""  # the start page's
    locale: str = ""  # what stands for that language in URLs
    parent: str = ""  # the category that this page must prove to lie under
    failures: int = 0
    not_before: float = 0  # on the wall clock

    @classmethod
    def of(cls, request: Request | None) -> Visit:
        assert request is not None
        return cls(*request.meta[_META_KEY])

    @staticmethod
    def is_of(request: Request) -> bool:
        return _META_KEY in request.meta

    def meta(self) -> dict[str, object]:
        return {_META_KEY: list(self)}


class Lead(NamedTuple):
    """A URL that may be worth a visit."""

    url: str
    parent: Visit
    kind: str
    key: str = ""  # its identity, where that is not the URL's
