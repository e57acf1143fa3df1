"""A crawl's main process: it holds the job, and reads the feed, report and history from it."""

from __future__ import annotations

import logging
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scrapy import signals

from autoscrape.crawling import old_jobs
from autoscrape.crawling.plan import Plan
from autoscrape.crawling.records.job import Job
from autoscrape.crawling.results.feeds import Feeds, lock
from autoscrape.crawling.results.recorder import Recorder
from autoscrape.crawling.results.summary import SiteSummary, announce
from autoscrape.crawling.workers.coordinator import Coordinator
from autoscrape.plugin.analysis import AnalysisRegistry
from autoscrape.plugin.halt import halted, halting
from autoscrape.urls.site import Site

logger = logging.getLogger("autoscrape")


class Run:
    def __init__(self, spider: Any, plan: Plan, workers: int) -> None:
        self._spider, self._crawler, self._plan = spider, spider.crawler, plan
        self._registry, settings = AnalysisRegistry.of(spider.crawler), spider.settings
        self._resources = ExitStack()
        self.summaries: list[SiteSummary] = []
        if settings.get("REDIS_URL"):
            workers = max(workers, 1)
        self.job = job = Job(self._folder(workers))
        self._resources.callback(job.close)
        job.open(lambda whole: old_jobs.Migration(spider, job, whole).run())
        old_jobs.remove_worker_folders(job.folder)
        purpose = f"{spider.name} with strategy={plan.strategy.name}"
        job.check_purpose(purpose, plan.start_keys(plan.sites), plan.sites)
        self._recorder = Recorder(spider.crawler, job) if self._registry.has_history else None
        self.coordinator = Coordinator(spider, plan, job, workers) if workers else None
        spider.crawler.signals.connect(self._begin, signals.engine_started)

    def _folder(self, workers: int) -> Path | None:
        folder, is_shared = map(self._spider.settings.get, ("JOBDIR", "REDIS_URL"))
        if folder and is_shared:
            logger.warning("REDIS_URL is set, so Redis holds the state and JOBDIR is not used")
        elif folder:
            self._resources.callback(lock(Path(folder), "the job folder").release)
            return Path(folder)
        return Path(self._resources.enter_context(TemporaryDirectory())) if workers else None

    def _begin(self) -> None:
        """Give the feeds the items of the job's earlier runs."""
        for line in self._plan.bad_lines:
            logger.warning("%s", line)
        with halting(self._crawler):
            if feeds := self._crawler.get_extension(Feeds):
                feeds.catch_up(self.job)
            if (
                self._plan.sites
                and self.job.is_queue_empty()
                and all(map(self._has_begun, self._plan.sites))
            ):
                logger.warning(
                    "This crawl has already finished, so nothing is fetched: the feed holds the "
                    "old prices of %s. For new ones use a new job folder",
                    self.job.last_scraped()[:10],
                )

    def _has_begun(self, site: Site) -> bool:
        pages = self.job.record(site).pages
        return all(key in pages for key in self._plan.start_keys([site]))

    def end(self, reason: str) -> None:
        crawler, feeds = self._crawler, self._crawler.get_extension(Feeds)
        with self._resources, halting(crawler):
            if self.coordinator:
                self.coordinator.stop()
            if feeds and reason != "shutdown":
                for item in self._spider.last_items():
                    feeds.item_scraped(item, self._spider)
            self.summaries = [
                SiteSummary(self.job.record(site), self._registry.wanted)
                for site in self._plan.sites
            ]
            if self._recorder:
                for summary in self.summaries:
                    self._record(
                        self._recorder, summary, reason == "finished" and not halted(crawler)
                    )
                self._recorder.end(reason)
        for summary in self.summaries:
            announce(crawler, summary)

    def _record(self, recorder: Recorder, summary: SiteSummary, has_finished: bool) -> None:
        plan = self._plan.of(summary.site, self._registry.site_rules)
        was_seen = summary.pages > 0 or not plan.strategy.follows_lists
        is_complete = has_finished and summary.is_complete and was_seen
        verdict = recorder.write(self.job.record(summary.site), plan.origin, is_complete)
        summary.held, summary.last_time = verdict
