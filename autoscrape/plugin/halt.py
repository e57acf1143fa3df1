"""Ending a crawl that can no longer keep what it finds."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from weakref import WeakKeyDictionary

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import call_later
from scrapy.utils.defer import deferred_from_coro

from autoscrape.errors import AutoscrapeError

logger = logging.getLogger("autoscrape")
_CAUSES: WeakKeyDictionary[Crawler, str] = WeakKeyDictionary()


def halt(crawler: Crawler, cause: str) -> None:
    """Close the crawl, at once or as soon as it has started. The first cause is kept."""
    if halted(crawler):
        return
    _CAUSES[crawler] = cause
    logger.error("%s", cause, extra={"is_repeated": True})

    def close() -> None:
        if crawler.engine and crawler.engine.spider:
            deferred_from_coro(crawler.engine.close_spider_async(reason="halted"))

    def close_soon() -> None:
        call_later(0, close)

    if _is_running(crawler):
        close()
    else:
        crawler.signals.connect(close_soon, signals.engine_started, weak=False)


def _is_running(crawler: Crawler) -> bool:
    with suppress(RuntimeError):  # Scrapy raises it until there is an engine.
        return bool(crawler.engine and crawler.engine.running)
    return False


def halted(crawler: Crawler) -> str | None:
    """Return why the crawl was halted, if it was."""
    return _CAUSES.get(crawler)


@contextmanager
def halting(crawler: Crawler) -> Iterator[None]:
    """Turn one of our errors into a halt. Scrapy would only log it, and go on."""
    try:
        yield
    except AutoscrapeError as error:
        halt(crawler, str(error))
