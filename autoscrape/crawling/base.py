"""A generic spider's start and end, whether it crawls or leaves that to workers."""

from __future__ import annotations

import difflib
import logging
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from autoscrape._analysis import AnalysisRegistry
from autoscrape._scrapy_internals import is_run_by_scrapy_crawl, is_run_by_scrapy_parse
from autoscrape.addon import Addon
from autoscrape.crawling import settings
from autoscrape.crawling.frontier import StoreError
from autoscrape.crawling.job import IS_WORKER, Job
from autoscrape.crawling.plan import ARGUMENTS, Plan
from autoscrape.crawling.revisits import Revisits
from autoscrape.crawling.summary import SiteSummary, SiteTally, announce
from autoscrape.errors import AutoscrapeError

if TYPE_CHECKING:
    from typing_extensions import Self

logger = logging.getLogger("autoscrape")


class PlannedSpider(Spider):
    strategies: ClassVar[tuple[str, ...]] = ("site", "category", "urls")

    def __init__(self, **arguments: Any) -> None:
        self.summaries: list[SiteSummary] = []
        self.is_idle = is_run_by_scrapy_parse(type(self))  # that command fetches for itself
        if not self.is_idle:
            ours = {name: arguments.pop(name) for name in ARGUMENTS if name in arguments}
            self._check_names(arguments)
            self.plan = Plan.read(self.strategies, **ours)
        super().__init__(**arguments)

    def _check_names(self, arguments: dict[str, Any]) -> None:
        for name in arguments:
            if close := difflib.get_close_matches(name, ARGUMENTS, 1, 0.75):
                raise AutoscrapeError(f"there is no argument {name}; did you mean {close[0]}?")
            if not (name.startswith("_") or hasattr(self, name)):
                logger.warning("The argument %s is none of %s", name, ", ".join(ARGUMENTS))

    @classmethod
    def update_settings(cls, crawl_settings: BaseSettings) -> None:
        super().update_settings(crawl_settings)
        if is_run_by_scrapy_parse(cls):
            Addon().update_settings(crawl_settings)
        else:
            settings.configure(crawl_settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        try:
            spider = super().from_crawler(crawler, *args, **kwargs)
            if not spider.is_idle:
                spider._assemble(crawler)
        except AutoscrapeError as error:
            if is_run_by_scrapy_crawl():  # which would print a traceback
                raise SystemExit(f"autoscrape: {error}") from None
            raise
        return spider

    def _assemble(self, crawler: Crawler) -> None:
        self._registry = registry = AnalysisRegistry.of(crawler)
        self.plan = plan = replace(self.plan, rules=registry.sites)
        self._job = Job(crawler, self.name, plan)
        self.frontier = frontier = self._job.frontier
        self._tally = SiteTally(frontier, registry.wanted)
        self.revisits = Revisits(crawler, plan, frontier) if registry.has_history else None

    def _resume(self) -> None:
        for problem in self.plan.problems:
            self.logger.warning("%s", problem)
        with suppress(StoreError):
            for site, values in self._job.resume():
                self._tally.sample(site, values)
                if self.revisits:  # a killed run may not have recorded it
                    self.revisits.recorder.note(site, values)

    def closed(self, reason: str) -> None:
        self.close_reason = reason
        if not self.is_idle:
            with suppress(StoreError):  # it has halted the crawl, and said why
                self._finish(reason)
                self.summaries = [self._tally.summary(site, reason) for site in self.plan.sites]
                self.frontier.close()
            for summary in () if self.settings.getbool(IS_WORKER) else self.summaries:
                announce(self.crawler, summary)

    def _finish(self, reason: str) -> None:
        if self.revisits:
            for site in self.plan.sites:
                self.revisits.settle(self._tally.summary(site, reason), reason)
            self.revisits.recorder.end(reason)
