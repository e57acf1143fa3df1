"""What a spider of shops does to have quick nights."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from autoscrape.crawling.answer import Answer
from autoscrape.crawling.exporting import once
from autoscrape.crawling.exporting.selection import Harvest
from autoscrape.crawling.links import languages
from autoscrape.crawling.nights.quick_night import Held, QuickNight
from autoscrape.crawling.problems import Cause
from autoscrape.crawling.records.items import item_from
from autoscrape.crawling.requests import request_for
from autoscrape.crawling.scheduling.site_crawl import SiteCrawl, Step
from autoscrape.crawling.shops import ShopSpider
from autoscrape.crawling.visit import Kind, Visit
from autoscrape.items import Product
from autoscrape.plugin.analysis import Analysis
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

_PAGES = "autoscrape_pages"  # In a request's meta, it names stored pages.
_AT_ONCE = 250  # So many confirmed products are exported in one transaction.


class QuickSpider(ShopSpider):
    def _assemble(self, crawler: Crawler) -> None:
        super()._assemble(crawler)
        self._nights: dict[Site, QuickNight] = {}

    def _night(self, crawl: SiteCrawl) -> QuickNight:
        assert self.history
        if (site := crawl.record.site) not in self._nights:
            parts = crawl.plan, crawl.record, self._known_cards(crawl), self.quick_nights or 1
            self._nights[site] = QuickNight(self.history, *parts)
        return self._nights[site]

    def _from_start(self, answer: Answer) -> Iterator[Any]:
        crawl, lists = answer.crawl, []
        if self.quick_nights and answer.analysis and crawl.plan.strategy.follows_lists:
            start = languages.speaking_as(answer.visit, answer.analysis.extractor.page).onward()
            lists = [*self._night(crawl).begin(start)]
        yield from super()._from_start(answer)
        yield from self._follow(crawl, lists)

    def _requests(self, crawl: SiteCrawl, url: str, visit: Visit) -> Iterator[Request]:
        if not (crawl.record.state.is_quick and self._night(crawl).holds_back(url, visit)):
            yield from super()._requests(crawl, url, visit)

    def _note_harvest(self, answer: Answer, analysis: Analysis, harvest: Harvest) -> None:
        super()._note_harvest(answer, analysis, harvest)
        page, record = PageKey.of_product(answer.response.url), answer.crawl.record
        if harvest.has_main and (fresh := record.stored_pages.get(page)):
            self._night(answer.crawl).check(page, fresh)

    def _from_page(self, answer: Answer) -> Iterator[Any]:
        for output in super()._from_page(answer):
            if self.quick_nights and isinstance(output, Product):
                output.page_read_at = output.scraped_at
            yield output

    def _last_steps(self, crawl: SiteCrawl, cut_by: Cause | None) -> list[Step]:
        """Even a crawl that is cut short exports what its cards have confirmed."""
        steps = super()._last_steps(crawl, cut_by)
        if not (self.history and crawl.record.state.is_quick):
            return steps
        night = self._night(crawl)
        if crawl.record.state.found >= crawl.plan.max_items:  # The held visits wait for a job.
            return [lambda: self._exports(crawl, night.take_confirmed())]
        return [
            lambda: self._released(crawl, night.pages_to_read()),
            lambda: self._released(crawl, night.pages_of_misleading_cards()),
            lambda: self._exports(crawl, night.take_confirmed()),
            *steps,
            lambda: self._released(crawl, night.remaining_visits()),
        ]

    def _released(self, crawl: SiteCrawl, visits: Iterable[Held]) -> Iterator[Request]:
        requests = super()._requests
        return chain.from_iterable(requests(crawl, url, visit) for url, visit in visits)

    def _exports(self, crawl: SiteCrawl, pages: list[PageKey]) -> Iterator[Request]:
        """Items must come from a callback, so requests that are never sent stand for them."""
        site = crawl.record.site
        for start in range(0, len(pages), _AT_ONCE):
            visit = Visit(site, site, Kind.CONFIRMED, pages[start])
            request = request_for(self, f"https:{pages[start].url}", visit)
            request.meta[_PAGES] = pages[start : start + _AT_ONCE]
            yield request

    def parse_confirmed(self, response: Response) -> Iterator[Product]:
        assert response.request
        crawl = self.crawls[Visit.of(response.request).site]
        record = crawl.record
        for page in map(PageKey, response.meta[_PAGES]):
            if record.state.found >= crawl.plan.max_items:
                crawl.leave(response.request, Cause.MAX_ITEMS)
                return
            assert self.stored_pages
            stored = self.stored_pages.get(crawl.plan, page)
            rows = self._night(crawl).rows(page, stored) if stored else []
            products = [*map(item_from, rows)]
            if products and once.is_first(record, once.Find.of(products[0])._replace(marks=[])):
                record.state.found += 1
                record.state.confirmed += 1
                record.carried[page] = PageKey.of_product(products[0].url)
                yield from (p for p in products if p.role in self._registry.roles)
