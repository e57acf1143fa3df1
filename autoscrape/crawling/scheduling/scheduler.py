"""A scheduler that serves sites in turn."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import count, islice
from typing import Any, cast

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from autoscrape.crawling.requests import aim, is_ours
from autoscrape.crawling.scheduling.site_crawl import TICKET, SiteCrawl
from autoscrape.crawling.visit import VISIT, Kind, Visit
from autoscrape.plugin.component import Component
from autoscrape.plugin.halt import halted, halting
from autoscrape.plugin.internals import Alarm, requests_in_progress
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

_ACTIVE_SITES = 200  # More would only push one another's style sheets and connections out.
_ROTATIONS = 4


class SiteScheduler(Component, BaseScheduler):
    """Few requests a site are in flight, so a slow or huge site holds few of the connections."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider = cast(Any, crawler.spider)
        self._spider.check_components()  # Only now are the settings final.
        self._crawls: dict[Site, SiteCrawl] = self._spider.crawls
        self._in_flight: dict[Request, tuple[SiteCrawl, int]] = {}
        self._turns = dict.fromkeys(self._crawls.values(), 0)  # These sites may have work.
        self._clock = count(1)
        self._rotates_at = math.inf  # It is the time that will then be left.
        self._alarm = Alarm(crawler)

    def close(self, reason: str) -> None:
        self._alarm.cancel()
        with halting(self._crawler):
            self._finish_requests()
            if not halted(self._crawler):
                for crawl in self._crawls.values():
                    crawl.commit()

    def has_pending_requests(self) -> bool:
        return bool(self._turns)

    def enqueue_request(self, request: Request) -> bool:
        with halting(self._crawler):
            if not (crawl := self._crawl_of(request)):
                return False
            self._turns.setdefault(crawl, 0)
            if crawl.continues_fetch(request):
                return crawl.follow_up(request)
            if not is_ours(request):
                self._adopt(request, crawl.record.site)
                crawl.record.state.session.is_chosen = True  # It may be a login.
            return crawl.enqueue(request)
        return False

    def _crawl_of(self, request: Request) -> SiteCrawl | None:
        """A request of the user's own to an unlisted host counts for the first site."""
        if VISIT in request.meta:
            return self._crawls.get(Visit.of(request).site)
        sites = (site for site in Site.at(request.url).lineage() if site.holds(request.url))
        crawls = filter(None, map(self._crawls.get, sites))
        return next(crawls, None) or next(iter(self._crawls.values()), None)

    def _adopt(self, request: Request, site: Site) -> None:
        """Give a visit to a request of the user's own. One without a callback is a start page."""
        assert self._crawler.request_fingerprinter
        visit = Visit.to_start(request.url)._replace(site=site)
        if request.method != "GET" or request.callback:
            fingerprint = self._crawler.request_fingerprinter.fingerprint(request).hex()
            visit = visit._replace(key=PageKey(f"{visit.key}#{fingerprint}"))
        if request.callback:
            request.meta.update(visit._replace(kind=Kind.CUSTOM).meta())
            request.meta["dont_retry"] = request.meta.get("dont_retry") or not request.errback
            request.errback = request.errback or self._spider.parse_failure
        else:
            aim(request, self._spider, visit)

    def next_request(self) -> Request | None:
        with halting(self._crawler):
            self._finish_requests()
            if not halted(self._crawler):
                return self._next_in_turn()
        return None

    def _next_in_turn(self) -> Request | None:
        self._rotate()
        active = islice(self._unpaused(), _ACTIVE_SITES)
        for crawl in sorted(active, key=lambda crawl: (crawl.in_flight, self._turns[crawl])):
            if request := crawl.next_request():
                self._in_flight[request] = crawl, request.meta[TICKET]
                self._turns[crawl] = next(self._clock)
                return request
            if crawl.is_idle():
                del self._turns[crawl]
            if (
                not crawl.pace.in_flight or crawl.pace.time_left()
            ):  # No answer will wake the engine.
                self._alarm.set(crawl.pace.time_left())
        return None

    def _rotate(self) -> None:
        """Under a time limit, the active sites make way for others when they have had a share."""
        deadline, rounds = self._spider.deadline, math.ceil(len(self._turns) / _ACTIVE_SITES)
        if rounds > 1 and 0 < deadline.seconds_left() < self._rotates_at:
            for crawl in [*islice(self._turns, _ACTIVE_SITES * math.isfinite(self._rotates_at))]:
                self._turns[crawl] = self._turns.pop(crawl)
            self._rotates_at = deadline.seconds_left() * (1 - 1 / rounds / _ROTATIONS)

    def _unpaused(self) -> Iterator[SiteCrawl]:
        for crawl in self._turns:
            if wait := crawl.pace.time_left():
                self._alarm.set(wait)
            else:
                yield crawl

    def _finish_requests(self) -> None:
        """After a halt nothing is committed, since its items may not be in the feed."""
        if not halted(self._crawler):
            for request in self._in_flight.keys() - requests_in_progress(self._crawler):
                crawl, ticket = self._in_flight.pop(request)
                crawl.finish(ticket)
