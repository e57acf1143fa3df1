"""A crawl's main process: it holds the job, and reads the feed, report and history from it."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scrapy import signals
from scrapy.utils.asyncio import create_looping_call

from autoscrape.crawling import old_jobs
from autoscrape.crawling.deadline import TimeLimit
from autoscrape.crawling.plan import Plan, SitePlan
from autoscrape.crawling.problems import LEFT_FOR_LATER
from autoscrape.crawling.records.database import FILE_NAME
from autoscrape.crawling.records.job import Job
from autoscrape.crawling.results.feeds import Feeds
from autoscrape.crawling.results.locks import locked
from autoscrape.crawling.results.recorder import Recorder
from autoscrape.crawling.results.summary import SiteSummary, announce
from autoscrape.crawling.workers.coordinator import Coordinator
from autoscrape.plugin.analysis import AnalysisRegistry
from autoscrape.plugin.halt import halted, halting
from autoscrape.urls.site import Site

logger = logging.getLogger("autoscrape")
_INTERRUPTIONS = ("shutdown", "memusage_exceeded")


class Run:
    def __init__(self, spider: Any, plan: Plan, workers: int, limit: TimeLimit | None) -> None:
        self.limit = limit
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
        job.renew()
        purpose = f"{spider.name} with strategy={plan.purpose}"
        job.check_purpose(purpose, plan.start_keys(plan.sites), plan.sites)
        self._recorder: Recorder | None = None
        self.coordinator = Coordinator(spider, plan, job, workers) if workers else None
        spider.crawler.signals.connect(self._begin, signals.engine_started)

    def _folder(self, workers: int) -> Path | None:
        folder, is_shared = map(self._spider.settings.get, ("JOBDIR", "REDIS_URL"))
        if folder and is_shared:
            logger.warning("REDIS_URL is set, so Redis holds the state and JOBDIR is not used")
        elif folder:
            self._resources.enter_context(
                locked(Path(folder, FILE_NAME), f"the job folder {folder}")
            )
            return Path(folder)
        return Path(self._resources.enter_context(TemporaryDirectory())) if workers else None

    def _begin(self) -> None:
        """Give the feeds the items of the job's earlier runs."""
        if self.limit:
            clock = create_looping_call(self._keep_time_to_end)
            clock.start(1)
            self._resources.callback(clock.stop)
        for line in self._plan.bad_lines:
            logger.warning("%s", line)
        for host in self._registry.site_rules.unmatched(self._plan.listed):
            logger.warning("The sites file has a table for %s, which matches no listed site", host)
        with halting(self._crawler):
            if feeds := self._crawler.get_extension(Feeds):
                feeds.catch_up(self.job)
            if history := self._spider.history:
                origins = {site: self._plan_of(site).origin for site in self._plan.sites}
                self._recorder = Recorder(self._crawler, history, origins)

    def _keep_time_to_end(self) -> None:
        """The more items there are, the longer it takes to write them."""
        assert self.limit
        with halting(self._crawler):
            items = self.job.total("found") + self.job.total("held")
            self._spider.deadline.move_to(self.limit.last_request_at(items))

    async def end(self, reason: str) -> None:
        """The history and the job's end wait for the feeds, so that a rerun repeats nothing."""
        crawler, feeds = self._crawler, self._crawler.get_extension(Feeds)
        is_interrupted = reason in _INTERRUPTIONS
        with self._resources:
            with halting(crawler):
                self._sum_up(feeds, is_interrupted)
            if feeds:
                feeds.is_interrupted = is_interrupted
                feeds.may_be_empty = any(summary.skipped for summary in self.summaries)
                await feeds.finish(self._spider)
            with halting(crawler):
                self._conclude(reason, is_kept=not (is_interrupted or halted(crawler)))
        for summary in self.summaries:
            announce(crawler, summary)

    def _sum_up(self, feeds: Feeds | None, is_interrupted: bool) -> None:
        if self.coordinator:
            self.coordinator.stop()
        if feeds and not is_interrupted:
            for item in self._spider.last_items():
                feeds.item_scraped(item, self._spider)
        wanted, is_shop = self._registry.wanted, self._spider.reads_shops
        self.summaries = [
            SiteSummary(self.job.record(site), self._plan_of(site), wanted, is_shop)
            for site in self._sites()
        ]

    def _sites(self) -> Iterator[Site]:
        """A mall is no site itself where only its stores are listed."""
        for host in self._plan.sites:
            stores = self.job.stores(host)
            if self._plan.starts(host, stores) or any(self.job.record(host).items()):
                yield host
            yield from stores

    def _plan_of(self, site: Site) -> SitePlan:
        return self._plan.of(site, self._registry.site_rules)

    def _conclude(self, reason: str, is_kept: bool) -> None:
        if self._recorder:
            for summary in self.summaries if is_kept else ():
                self._record(self._recorder, summary)
            self._recorder.end(reason)
        if is_kept and reason == "finished":
            troubled = [summary for summary in self.summaries if summary.trouble]
            is_capped = any(summary.account.is_capped for summary in self.summaries)
            to_redo = [summary.site for summary in troubled if not _can_continue(summary)]
            self.job.note_end(is_finished=not (troubled or is_capped), to_redo=to_redo)

    def _record(self, recorder: Recorder, summary: SiteSummary) -> None:
        record = self.job.record(summary.site)
        run = recorder.site_run(record, summary.plan.origin)
        run.trouble, run.has_explored = summary.trouble, summary.has_explored
        run.is_complete, run.unread = run.has_explored and not run.trouble, summary.account.unread
        run.cards_mislead = not summary.has_sound_cards
        summary.jumped, summary.vanished, summary.last_time = recorder.write(record, run)


def _can_continue(summary: SiteSummary) -> bool:
    """Tell whether the site gave something, and its queue holds what it lacks."""
    return bool(summary.found) and any(summary.causes[cause] for cause in LEFT_FOR_LATER)
