"""The generic spider for news sites and blogs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from scrapy import Request
from scrapy.settings import BaseSettings

from autoscrape.crawling.answer import Answer
from autoscrape.crawling.links import indexes, page_links, places
from autoscrape.crawling.scheduling.site_crawl import SiteCrawl
from autoscrape.crawling.spider import SiteSpider
from autoscrape.crawling.visit import Kind, Lead, Visit
from autoscrape.extraction.fields.listing.next_page import NEXT_PAGE
from autoscrape.extraction.text.normalising import squash
from autoscrape.items import Article
from autoscrape.plugin.analysis import Analysis
from autoscrape.urls.page_key import PageKey

_STORY_PATH = re.compile(r"\d{5}|(?:[^/-]+-){4}|/20\d\d/\d\d?/.*[^\d/]")
_HEADLINE_BYTES = 30


class ArticlesSpider(SiteSpider):
    name = "articles"

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        # A project's roles are for its product spiders; the command line can still ask for more.
        settings.set("AUTOSCRAPE_ROLES", ["article"], "spider")

    def _requests(self, crawl: SiteCrawl, url: str, visit: Visit) -> Iterator[Request]:
        is_for_links = visit.kind == Kind.START and crawl.plan.strategy.follows_lists
        if is_for_links or not self._was_exported(crawl, visit.key):
            yield from super()._requests(crawl, url, visit)

    def roles(self, answer: Answer) -> list[str]:
        """An article that was exported before is known by its own URL, whatever led to it."""
        items = answer.analysis.result.items if answer.analysis else []
        if not (self.history and items and isinstance(items[0], Article)):
            return super().roles(answer)
        crawl = answer.crawl
        own = PageKey.of(items[0].url or "")
        for alias in (own, answer.visit.key, PageKey.of(answer.response.url)):
            crawl.record.articles[alias] = own
        return [] if self._was_exported(crawl, own) else super().roles(answer)

    def _was_exported(self, crawl: SiteCrawl, key: PageKey) -> bool:
        query = "SELECT 1 FROM articles WHERE site = ? AND key = ?"
        is_known = bool(self.history and self.history.row(query, crawl.plan.site, key))
        crawl.record.state.skipped += is_known
        return is_known

    def targets(self, crawl: SiteCrawl, analysis: Analysis, visit: Visit) -> Iterator[Lead]:
        """Yield the links that read like a headline, or whose address looks like a story's."""
        is_article = analysis.result.page_type == "article"
        if is_article and crawl.plan.strategy.descends:
            return
        record, links = crawl.record, page_links.page_links(analysis.extractor.page)
        stories = [link for link in links if _is_a_story(link) and not link.is_spare]
        keys = places.card_keys([story.url for story in stories], crawl.record.idle_parameters)
        for link, key in zip(stories, keys, strict=True):
            look = f"{squash(link.text) or key} {places.without_tokens(link.url)}"
            is_a_twin = (
                len(link.text) > _HEADLINE_BYTES and record.card_looks.setdefault(look, key) != key
            )
            if not is_a_twin and record.carded.add(key):
                yield Lead(link.url, visit, Kind.TARGET, key)

    def next_page(self, analysis: Analysis) -> str | None:
        is_article = analysis.result.page_type == "article"
        return None if is_article else analysis.extractor.elect(NEXT_PAGE).value

    def feeds(self, analysis: Analysis) -> Iterable[str]:
        return indexes.feeds_of(analysis.extractor.page)


def _is_a_story(link: page_links.Link) -> bool:
    is_a_headline = len(link.text.encode()) >= _HEADLINE_BYTES
    return is_a_headline or bool(_STORY_PATH.search(link.url.split("/", 3)[-1]))
