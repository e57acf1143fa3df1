"""Running one spider in this process."""

from __future__ import annotations

import gc
from asyncio import Task
from typing import Any

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess, CrawlerProcess
from scrapy.settings import Settings
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

_OBJECTS_A_COLLECTION = 30_000  # A page makes thousands, and few of them are in cycles.


class Launch:
    def __init__(self, spider: type[Spider], settings: Settings) -> None:
        is_asyncio = "asyncio" in (settings["TWISTED_REACTOR"] or "")
        self._process = AsyncCrawlerProcess(settings) if is_asyncio else CrawlerProcess(settings)
        self.crawler = self._process.create_crawler(spider)

    def run(self, arguments: dict[str, Any]) -> None:
        """Raises what kept the crawl from starting."""
        crawl, failures = self._process.crawl(self.crawler, **arguments), list[Failure]()
        if isinstance(crawl, Deferred):
            crawl.addErrback(failures.append)
        gc.freeze()  # What is loaded by now stays, and need not be scanned.
        gc.set_threshold(_OBJECTS_A_COLLECTION, 2, 2)
        self._process.start()
        for failure in failures:
            failure.raiseException()
        if isinstance(crawl, Task) and crawl.done() and not crawl.cancelled():
            crawl.result()

    @property
    def reason(self) -> str:
        """Why it ended."""
        stats = self.crawler.stats
        return str(stats.get_value("finish_reason", "shutdown")) if stats else "shutdown"
