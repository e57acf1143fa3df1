"""A page as a callback gets it."""

from __future__ import annotations

from typing import NamedTuple

from scrapy import Request
from scrapy.http import Response

from autoscrape.crawling.scheduling.site_crawl import SiteCrawl
from autoscrape.crawling.visit import Visit
from autoscrape.plugin.analysis import Analysis


class Answer(NamedTuple):
    crawl: SiteCrawl
    visit: Visit
    request: Request
    response: Response
    analysis: Analysis | None  # A 304, or what is no web page, has none.
