"""The generic spider for shops."""

from __future__ import annotations

from typing import Any

from scrapy.crawler import Crawler

from autoscrape.crawling.quick import QuickSpider
from autoscrape.crawling.strategies import WATCH
from autoscrape.crawling.watch import WatchSpider


class ProductsSpider(QuickSpider):
    name = "products"

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Any:
        """A watch list and a search have spiders of their own, which go by this one's name."""
        names = ("strategy", "search", "start_urls")
        given = {name: getattr(cls, name) for name in names if hasattr(cls, name)} | kwargs
        if given.get("search") is not None:
            from autoscrape.crawling.search.spider import SearchSpider  # It is slow to import.

            return SearchSpider.from_crawler(crawler, *args, **given)
        if given.get("strategy", "").strip().lower() == WATCH.name:
            return WatchSpider.from_crawler(crawler, *args, **given)
        return super().from_crawler(crawler, *args, **kwargs)
