"""Ending a crawl that can no longer keep what it finds."""

from __future__ import annotations

import logging

from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro

logger = logging.getLogger("autoscrape")
_STAT = "autoscrape/halted"


def halt(crawler: Crawler, cause: str) -> None:
    if crawler.stats and not halted(crawler):
        crawler.stats.set_value(_STAT, cause)
        logger.error("%s", cause, extra={"is_repeated": True})
        if crawler.engine and crawler.engine.spider:
            deferred_from_coro(crawler.engine.close_spider_async(reason="halted"))


def halted(crawler: Crawler) -> str | None:
    """The cause."""
    return crawler.stats.get_value(_STAT) if crawler.stats else None
