"""The generic spider for news sites and blogs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from scrapy.settings import BaseSettings

from autoscrape.crawling.links import indexes, page_links
from autoscrape.crawling.scheduling.site_crawl import SiteCrawl
from autoscrape.crawling.spider import SiteSpider
from autoscrape.crawling.visit import Kind, Lead, Visit
from autoscrape.extraction.fields.listing.next_page import NEXT_PAGE
from autoscrape.plugin.analysis import Analysis

_STORY_PATH = re.compile(r"\d{5}|(?:[^/-]+-){4}|/20\d\d/\d\d?/.*[^\d/]")
_HEADLINE_BYTES = 30


class ArticlesSpider(SiteSpider):
    name = "articles"

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        # A project's roles are for its product spiders; the command line can still ask for more.
        settings.set("AUTOSCRAPE_ROLES", ["article"], "spider")

    def targets(self, crawl: SiteCrawl, analysis: Analysis, visit: Visit) -> Iterator[Lead]:
        """Yield the links that read like a headline, or whose address looks like a story's."""
        is_article = analysis.result.page_type == "article"
        if is_article and crawl.plan.strategy.descends:
            return
        for url, text, *_ in page_links.page_links(analysis.extractor.page):
            if len(text.encode()) >= _HEADLINE_BYTES or _STORY_PATH.search(url.split("/", 3)[-1]):
                yield Lead(url, visit, Kind.TARGET)

    def next_page(self, analysis: Analysis) -> str | None:
        is_article = analysis.result.page_type == "article"
        return None if is_article else analysis.extractor.elect(NEXT_PAGE).value

    def feeds(self, analysis: Analysis) -> Iterable[str]:
        return indexes.feeds_of(analysis.extractor.page)
