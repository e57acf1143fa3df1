"""The process that starts the workers, and writes their items into the one feed."""

from __future__ import annotations

import json
import logging
import sqlite3
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.asyncio import call_later
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import Deferred

from autoscrape._halt import halt, halted
from autoscrape.crawling.base import PlannedSpider
from autoscrape.crawling.feeds import Feeds
from autoscrape.crawling.frontier import StoreError
from autoscrape.crawling.job import IS_WORKER, kept_item
from autoscrape.crawling.plan import Plan
from autoscrape.crawling.queueing.local_frontier import LocalFrontier
from autoscrape.crawling.spider import SiteSpider
from autoscrape.crawling.workers.shares import Share
from autoscrape.crawling.workers.worker import Worker
from autoscrape.extraction.text.sites import site_of
from autoscrape.extraction.text.url_identity import host_of

logger = logging.getLogger("autoscrape")

_POLL = 0.2  # seconds
_MAX_STARTS = 4


def split(plan: Plan, count: int) -> list[list[str]]:
    """The start URLs, with a domain's all in one share, so that its politeness and caps hold."""
    by_domain = defaultdict(list)
    for start in plan.starts:
        by_domain[site_of(f"//{host_of(start.url)}")].append(
            start.url.removeprefix("https://" * start.guessed_scheme)
        )
    groups = list(by_domain.values())
    return [
        [url for group in groups[n::count] for url in group] for n in range(min(count, len(groups)))
    ]


class _NoRequests(BaseScheduler):
    def has_pending_requests(self) -> bool:
        return False

    def enqueue_request(self, request: Request) -> bool:
        return False

    def next_request(self) -> None:
        return None


class Coordinator(PlannedSpider):
    """A subclass names the spider that the workers run."""

    crawler_class: type[SiteSpider]
    worker_settings: dict[str, Any]
    worker_count: int

    @classmethod
    def update_settings(cls, crawl_settings: BaseSettings) -> None:
        super().update_settings(crawl_settings)
        crawl_settings.set("SCHEDULER", _NoRequests, "cmdline")

    def _assemble(self, crawler: Crawler) -> None:
        super()._assemble(crawler)
        assert isinstance(self.frontier, LocalFrontier)
        assert self._job.folder
        self._whole, self._folder = self.frontier, self._job.folder
        self._shares: dict[Share, Worker] = {}

    async def start(self) -> AsyncIterator[Any]:
        self._resume()
        with self._halting():
            for share in Share.left_in(self._folder):
                if share.is_usable():
                    self._export(share)
                share.merge_into(self._whole)
            self._whole.reopen()
            for number, urls in enumerate(split(self.plan, self.worker_count)):
                self._launch(number, urls)
        while not halted(self.crawler) and any([*map(self._tend, self._shares)]):
            tick = Deferred[None]()
            call_later(_POLL, tick.callback, None)
            await maybe_deferred_to_future(tick)
        return
        yield

    def _launch(self, number: int, urls: list[str]) -> None:
        plan = self.plan
        sites = sorted({host_of(url if "://" in url else f"https://{url}") for url in urls})
        share = Share.cut(self._folder, self._whole, number, sites)
        own = {"JOBDIR": str(share.folder), "FEEDS": {}, IS_WORKER: True}
        arguments = {
            "strategy": plan.strategy,
            "max_pages": plan.max_pages,
            "max_items": plan.max_items,
        }
        self._shares[share] = Worker(
            self.crawler_class, self.worker_settings | own, arguments | {"urls": urls}
        )

    def _tend(self, share: Share) -> bool:
        """Whether its worker is still at work."""
        worker = self._shares[share]
        is_alive = worker.process.is_alive()
        with self._halting():
            self._export(share)
        if self.crawler.stats:
            pages = sum(worker.pages.value for worker in self._shares.values())
            self.crawler.stats.set_value("response_received_count", pages)
        if cause := worker.failure():
            halt(self.crawler, cause)
        elif not is_alive and worker.process.exitcode:
            if worker.starts == _MAX_STARTS:
                halt(self.crawler, f"a worker died {_MAX_STARTS} times; try --workers 1")
            else:
                logger.warning("A worker died, so another takes over its sites")
                worker.start()
                return True
        return is_alive

    def _export(self, share: Share) -> None:
        """Into the feed first, and then into the job: a kill may repeat an item but loses none."""
        feeds, kept = self.crawler.get_extension(Feeds), []
        for ticket, stored in share.new_items(self._whole):
            site, values, *_ = entry = json.loads(stored)
            # Two listed sites may turn out to be one.
            if self._whole.claim(f"exported {values.get('url')} {values.get('variant')}", site):
                self._tally.sample(site, values)
                kept.append((ticket, stored))
                if feeds:
                    feeds.item_scraped(kept_item(entry), self)
        if kept and not halted(self.crawler):
            for ticket, stored in kept:
                self._whole.keep(ticket, stored)
            self._whole.commit()

    def _finish(self, reason: str) -> None:
        for worker in self._shares.values():
            worker.process.terminate()  # Scrapy finishes the pages in flight
        for share, worker in self._shares.items():
            worker.process.join()
            with self._halting():
                self._export(share)
                if not halted(self.crawler):  # or else the next run exports what is left in it
                    share.merge_into(self._whole)

    @contextmanager
    def _halting(self) -> Iterator[None]:
        try:
            with suppress(StoreError):
                yield
        except (sqlite3.Error, OSError) as error:
            halt(self.crawler, f"cannot keep the crawl's state in {self._folder}: {error}")
