"""Making the request for a visit."""

from __future__ import annotations

from zlib import crc32

from scrapy import Request, Spider

from autoscrape.crawling.links.load_more import TURNS_PAGE
from autoscrape.crawling.network.site_requests import AS_GUEST
from autoscrape.crawling.visit import INDEXES, PAGES, VISIT, Kind, Visit
from autoscrape.plugin.analysis import FROM_CARD
from autoscrape.urls.routes import as_fragment

_SHUFFLE = 1000  # A sitemap's pages are spread over so many priorities.
_CALLBACKS = {
    Kind.START: "parse_start",
    Kind.PROBE: "parse_probe",
    Kind.CHECK: "parse_check",
    Kind.CONFIRMED: "parse_confirmed",
    Kind.CUE: "parse_cue",
    **dict.fromkeys((Kind.KNOWN, Kind.TARGET, Kind.STAND_IN), "parse_target"),
    **dict.fromkeys(INDEXES, "parse_index"),
}


def request_for(spider: Spider, url: str, visit: Visit) -> Request:
    return aim(Request(as_fragment(url), priority=priority_of(visit)), spider, visit)


def aim(request: Request, spider: Spider, visit: Visit) -> Request:
    """Give the request this visit, and the callback and meta that go with its kind."""
    request.callback = getattr(spider, _callback_name(visit.kind))
    request.errback = getattr(spider, "parse_failure")  # noqa: B009
    request.meta.update(visit.meta(), dont_retry=True)  # We retry later and more gently.
    request.meta[AS_GUEST] = visit.is_guest
    if visit.kind in INDEXES:
        request.meta["autoscrape"] = False
    elif getattr(spider, "reads_shops", False):
        request.meta[FROM_CARD] = visit.kind in (Kind.TARGET, Kind.STAND_IN)
        request.meta[TURNS_PAGE] = visit.kind in PAGES
    return request


def is_ours(request: Request) -> bool:
    """The user's code may copy our meta into a request with a callback of its own."""
    name = getattr(request.callback, "__name__", None)
    return VISIT in request.meta and name == _callback_name(Visit.of(request).kind)


def priority_of(visit: Visit) -> int:
    if visit.kind == Kind.MAPPED:  # Sitemaps have no order, so a streak must be a fair sample.
        return visit.kind.priority - crc32(visit.key.partition("/")[2].encode()) % _SHUFFLE
    return visit.kind.priority - (visit.fruitless_hops if visit.kind == Kind.LINK else 0)


def _callback_name(kind: Kind) -> str:
    return _CALLBACKS.get(kind, "parse_link")
