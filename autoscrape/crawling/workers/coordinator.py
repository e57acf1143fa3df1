"""The main process starts a worker for each batch of sites, and feeds what they record."""

from __future__ import annotations

import logging
from dataclasses import replace
from typing import Any

from scrapy.settings import Settings
from scrapy.utils.asyncio import call_later
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import Deferred

from autoscrape.crawling.deadline import Deadline
from autoscrape.crawling.plan import Plan, digest
from autoscrape.crawling.records.job import Job
from autoscrape.crawling.results.feeds import Feeds
from autoscrape.crawling.workers.batches import Batch, Batches, split
from autoscrape.crawling.workers.worker import Worker
from autoscrape.errors import AutoscrapeError
from autoscrape.plugin.analysis import AnalysisRegistry
from autoscrape.plugin.halt import halted, halting

logger = logging.getLogger("autoscrape")

_POLL = 0.2  # This is in seconds.
_MAX_STARTS = 4
_LEAST_BATCHES = 4  # A short list is still worth sharing among machines.
_ABOVE_ALL = 100  # This priority of a setting beats the command line's.


class Coordinator:
    def __init__(self, spider: Any, plan: Plan, job: Job, count: int) -> None:
        self._spider, self._crawler = spider, spider.crawler
        self._plan, self._job, self._count = plan, job, count
        self._workers: dict[Batch, Worker] = {}
        self._is_stopped = False
        is_shared = spider.settings.get("REDIS_URL")
        self._batches = self._shared_batches() if is_shared else Batches(split(plan.sites, count))

    def _shared_batches(self) -> Batches:
        from autoscrape.crawling.workers.shared_batches import SharedBatches  # It needs an extra.

        plan, settings = self._plan, self._spider.settings
        size = max(settings.getint("AUTOSCRAPE_REDIS_BATCH", 10), 1)
        batches = split(sorted(plan.sites), max(-(-len(plan.sites) // size), _LEAST_BATCHES))
        registry = AnalysisRegistry.of(self._crawler)
        asked = [plan.start_keys(plan.sites), plan.purpose, plan.max_pages, plan.max_items]
        asked += [[entry.cells for entry in plan.entries], batches, registry.wanted, registry.roles]
        asked.append(self._spider.quick_nights)
        return SharedBatches(batches, self._job, f"{self._spider.name}:{digest(asked)}", settings)

    async def lead(self) -> None:
        """Return when the job holds every site's record, or the crawl is stopped."""
        while self._batches.unfinished and not (self._is_stopped or halted(self._crawler)):
            with halting(self._crawler):
                self._tend()
            tick = Deferred[None]()
            call_later(_POLL, tick.callback, None)
            await maybe_deferred_to_future(tick)

    def _tend(self) -> None:
        for batch, worker in list(self._workers.items()):
            if self._has_finished(worker):
                del self._workers[batch]
                self._batches.finish(batch)
        self._batches.tend()
        while len(self._workers) < self._count and (taken := self._batches.take()):
            self._workers[taken] = self._worker_for(taken)
        self._share_the_time()
        self._feed()
        self._crawler.stats.set_value("response_received_count", self._job.total("pages"))

    def _share_the_time(self) -> None:
        """A worker must leave the batches that still wait as much time as it takes itself."""
        if self._spider.deadline.is_set:
            end, rounds = self._spider.deadline.moment, self._batches.rounds()
            for worker in self._workers.values():
                worker.deadline.move_to(worker.began + (end - worker.began) / rounds)

    def _has_finished(self, worker: Worker) -> bool:
        status = worker.process.exitcode
        if cause := worker.failure():
            raise AutoscrapeError(cause)
        if status and worker.starts == _MAX_STARTS:
            raise AutoscrapeError(f"a worker died {_MAX_STARTS} times; try --workers 1")
        if status:
            logger.warning("A worker died, so another takes over its sites")
            worker.start()
        return status == 0

    def _worker_for(self, batch: Batch) -> Worker:
        settings = Settings(self._crawler.settings)
        own = {"JOBDIR": str(self._job.folder), "FEEDS": {}, "LOG_FILE_APPEND": True}
        settings.setdict(own, _ABOVE_ALL)
        arguments = self._spider.other_arguments | {"_batch": replace(self._plan, sites=[*batch])}
        deadline = Deadline(self._spider.deadline.moment)
        return Worker(type(self._spider), settings, arguments, deadline)

    def _feed(self) -> None:
        if feeds := self._crawler.get_extension(Feeds):
            feeds.catch_up(self._job)

    def stop(self) -> None:
        """A worker that is told to end first finishes its pages in flight."""
        self._is_stopped = True
        for worker in self._workers.values():
            worker.process.terminate()
        for worker in self._workers.values():
            worker.process.join()
        self._batches.close()
        self._feed()
