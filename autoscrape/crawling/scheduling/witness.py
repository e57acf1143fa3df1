"""Puts what Scrapy's signals tell of a page into its site's record."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Request, signals
from scrapy.crawler import Crawler

from autoscrape.crawling.problems import Cause, Problem
from autoscrape.crawling.records.items import StoredItem
from autoscrape.crawling.scheduling.site_crawl import SiteCrawl
from autoscrape.crawling.visit import VISIT, Visit
from autoscrape.errors import PageLimitError
from autoscrape.plugin.analysis import reading_failed
from autoscrape.urls.site import Site


class Witness:
    def __init__(self, crawler: Crawler, crawls: Mapping[Site, SiteCrawl], has_feeds: bool) -> None:
        self._crawls, self._has_feeds = crawls, has_feeds
        for receiver, signal in (
            (self._note_response, signals.response_received),
            (self._note_item, signals.item_scraped),
            (self._note_dropped_item, signals.item_dropped),
            (self._note_failed_item, signals.item_error),
            (self._note_failed_callback, signals.spider_error),
            (self._note_failed_reading, reading_failed),
        ):
            crawler.signals.connect(receiver, signal)

    def _crawl_of(self, request: Request | None) -> SiteCrawl | None:
        is_a_visit = request is not None and VISIT in request.meta
        return self._crawls.get(Visit.of(request).site) if is_a_visit else None

    def _crawl_of_item(self, response: Any) -> SiteCrawl | None:
        """`response` is a failure for an errback's item, and None for one from `start`."""
        first = next(iter(self._crawls.values()), None)
        return self._crawl_of(getattr(response, "request", None)) or first

    def _note_response(self, request: Request) -> None:
        if crawl := self._crawl_of(request):
            crawl.begin_reading(request)

    def _note_item(self, item: Any, response: Any) -> None:
        if crawl := self._crawl_of_item(response):
            crawl.record.add_item(StoredItem.of(item), self._has_feeds)

    def _note_dropped_item(self, item: Any, response: Any) -> None:
        self._note_lost_item(item, response, Cause.DROPPED)

    def _note_failed_item(self, item: Any, response: Any) -> None:
        self._note_lost_item(item, response, Cause.PIPELINE_ERROR)

    def _note_lost_item(self, item: Any, response: Any, cause: Cause) -> None:
        if crawl := self._crawl_of_item(response):
            url = ItemAdapter(item).get("url") or (response and response.request.url)
            crawl.record.note(Problem(str(url or crawl.record.site), cause))

    def _note_failed_callback(self, response: Any) -> None:
        if crawl := self._crawl_of(response.request):
            crawl.admission.note(response.request, Cause.SPIDER_ERROR)

    def _note_failed_reading(self, request: Request, error: Exception) -> None:
        if crawl := self._crawl_of(request):
            is_past_limit = isinstance(error, PageLimitError)
            crawl.admission.note(
                request, Cause.PAST_LIMIT if is_past_limit else Cause.EXTRACTION_ERROR
            )
