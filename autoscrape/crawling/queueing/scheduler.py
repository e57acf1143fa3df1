"""A scheduler that serves sites in turn, and forgets a request only once it is fully handled."""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice
from typing import TYPE_CHECKING, Any, Protocol

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from autoscrape._halt import halted
from autoscrape._scrapy_internals import Alarm, requests_in_progress
from autoscrape.crawling.frontier import Frontier, StoreError
from autoscrape.crawling.queueing.admission import Admission
from autoscrape.crawling.queueing.pace import Pace
from autoscrape.crawling.queueing.stored import LEFT, Shelf
from autoscrape.crawling.visit import TICKET, Visit

if TYPE_CHECKING:
    from typing_extensions import Self

_ACTIVE_SITES = 200  # more would only push one another's style sheets and connections out
_MAX_DROPS = 200  # in one go, so that other sites get their turn
_REFRESH = 1.0  # seconds between looks for what other workers have queued


class _QueueingSpider(Protocol):
    frontier: Frontier
    admission: Admission
    pace: Pace

    def request(self, url: str, priority: int, meta: dict[str, Any]) -> Request: ...


class SiteScheduler(BaseScheduler):
    """Few requests a site are in flight, so a slow or huge site holds few of the connections."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._per_site = crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._in_flight: dict[Request, tuple[int, str]] = {}
        self._turns: dict[str, int] = {}  # the sites with work, in the order of their arrival
        self._drained: set[str] = set()  # those with nothing to send for now
        self._clock = count(1)
        self._refreshed = -math.inf
        self._alarm = Alarm(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> None:
        owner: _QueueingSpider = spider  # type: ignore[assignment]
        self._frontier, self._admission, self._pace = owner.frontier, owner.admission, owner.pace
        self._shelf = Shelf(owner.request)

    def close(self, reason: str) -> None:
        self._alarm.cancel()
        with suppress(StoreError):
            self._settle()

    def has_pending_requests(self) -> bool:
        with suppress(StoreError):
            self._settle()
            return not self._frontier.is_finished()
        return False

    def enqueue_request(self, request: Request) -> bool:
        visit, stored = Visit.of(request), self._shelf.pack(request)
        with suppress(StoreError):
            if cause := request.meta.get(LEFT):
                self._frontier.leave(visit.site, cause, (request.priority, stored))
                return True
            self._turns.setdefault(visit.site, 0)
            self._drained.discard(visit.site)
            # With a ticket, it is a retry or a redirect of a request that was let in.
            key = None if TICKET in request.meta else visit.key
            return self._frontier.push(key, visit.site, request.priority, stored)
        return False

    def next_request(self) -> Request | None:
        if halted(self._crawler):
            return None
        with suppress(StoreError):
            self._settle()
            busy = Counter(site for _, site in self._in_flight.values())
            self._refresh()
            active = islice(self._unpaused(), _ACTIVE_SITES)
            for site in sorted(active, key=lambda site: (busy[site], self._turns[site])):
                if self._has_room(site, busy[site]) and (request := self._next_of(site)):
                    return request
                if site in self._drained and not busy[site]:
                    self._drained.remove(site)
                    del self._turns[site]
                    self._alarm.set(0)  # for the site that takes its place
            self._alarm.set(_REFRESH)
        return None

    def _refresh(self) -> None:
        if time.monotonic() - self._refreshed >= _REFRESH:
            self._refreshed = time.monotonic()
            for site in self._frontier.sites():
                self._turns.setdefault(site, 0)
                self._drained.discard(site)

    def _unpaused(self) -> Iterator[str]:
        now = time.monotonic()
        for site in self._turns:
            if (wait := self._pace.ready_at(site) - now) <= 0:
                yield site
            else:
                self._alarm.set(wait)

    def _has_room(self, site: str, busy: int) -> bool:
        if site in self._drained or busy >= self._per_site:
            return False
        return not (busy and self._pace.is_single_file(site))

    def _next_of(self, site: str) -> Request | None:
        frontier = self._frontier
        for _ in range(_MAX_DROPS):
            if not (taken := frontier.take(site)):
                self._drained.add(site)
                return None
            ticket, stored = taken
            request = self._shelf.unpack(stored)
            if not (request and self._admission.is_wanted(request)):
                frontier.done(ticket)
            elif cause := self._pace.given_up(site) or self._admission.cap_reached(request):
                frontier.release(ticket)
                frontier.leave(site, cause)
            elif (wait := Visit.of(request).not_before - time.time()) > 0:
                frontier.release(ticket)
                self._pace.wait(site, wait)
                self._alarm.set(wait)
                return None
            else:
                request.meta[TICKET] = ticket
                self._in_flight[request] = ticket, site
                self._turns[site] = next(self._clock)
                return request
        self._alarm.set(0)
        return None

    def _settle(self) -> None:
        """After a halt nothing is acknowledged, since its items may not be in the feed."""
        for request in self._in_flight.keys() - requests_in_progress(self._crawler):
            ticket, site = self._in_flight.pop(request)
            self._pace.wait(site, self._pace.gap(site))
            self._drained.discard(site)  # a lone request may have waited for this one
            if not halted(self._crawler):
                self._frontier.done(ticket)
