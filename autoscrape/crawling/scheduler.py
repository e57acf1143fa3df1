"""A scheduler that serves sites in turn, and forgets a request only once it is fully handled."""

from __future__ import annotations

import json
import logging
from collections import Counter
from itertools import count
from typing import TYPE_CHECKING, Any, Protocol

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from autoscrape._scrapy_internals import requests_in_progress
from autoscrape.crawling.admission import Admission
from autoscrape.crawling.frontier import Frontier
from autoscrape.crawling.links import host_of
from autoscrape.crawling.visit import TICKET, Visit
from autoscrape.extraction.text import urls

if TYPE_CHECKING:
    from typing_extensions import Self

logger = logging.getLogger("autoscrape")


class _QueueingSpider(Protocol):
    frontier: Frontier
    admission: Admission

    def request(self, url: str, priority: int, meta: dict[str, Any]) -> Request: ...


class SiteScheduler(BaseScheduler):
    """Few requests a site are in flight, so a slow or huge site holds few of the connections."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._per_site = crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._in_flight: dict[Request, tuple[int, str]] = {}
        self._turns: dict[str, int] = {}
        self._clock = count(1)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> None:
        self._spider: _QueueingSpider = spider  # type: ignore[assignment]
        self._frontier = self._spider.frontier

    def close(self, reason: str) -> None:
        self._settle()

    def has_pending_requests(self) -> bool:
        self._settle()
        return not self._frontier.is_finished()

    def enqueue_request(self, request: Request) -> bool:
        visit, meta = Visit.of(request), request.meta
        # With a ticket, it is a retry, a redirect or a rendering of a request that was let in.
        key = None if TICKET in meta else visit.key
        stored = json.dumps([request.url, request.priority, meta], default=lambda _: None)
        return self._frontier.push(key, visit.site, request.priority, stored)

    def next_request(self) -> Request | None:
        self._settle()
        busy = Counter(site for _, site in self._in_flight.values())
        ready = [site for site in self._frontier.sites() if busy[site] < self._per_site]
        for site in sorted(ready, key=lambda site: (busy[site], self._turns.get(site, 0))):
            while taken := self._frontier.take(site):
                ticket, stored = taken
                if (request := self._restore(stored)) and self._spider.admission.admits(request):
                    request.meta[TICKET] = ticket
                    self._in_flight[request] = ticket, site
                    self._turns[site] = next(self._clock)
                    return request
                self._frontier.done(ticket)
        return None

    def _restore(self, stored: str) -> Request | None:
        """Only data is read back: no callback, class or scheme of the store's choosing."""
        try:
            url, priority, meta = json.loads(stored)
            if urls.absolute(None, url):
                return self._spider.request(url, priority, meta)
        except (ValueError, TypeError, AttributeError):
            logger.warning("Dropped a queued entry that is not a request: %.80r", stored)
        return None

    def _settle(self) -> None:
        for request in self._in_flight.keys() - requests_in_progress(self._crawler):
            self._frontier.done(self._in_flight.pop(request)[0])


class SlotBySite:
    """Downloader middleware: `www` shares its site's delay, and each port is a site."""

    def process_request(self, request: Request) -> None:
        request.meta["download_slot"] = host_of(request.url)
