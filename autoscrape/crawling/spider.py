"""The spiders that follow links, with a callback for each kind of page."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from autoscrape.crawling.answer import Answer
from autoscrape.crawling.base import GenericSpider
from autoscrape.crawling.exporting.neighbours import is_neighbour, note_home
from autoscrape.crawling.exporting.selection import Harvest, Selection
from autoscrape.crawling.links import dead_ends, indexes, languages, sitemaps, subcategories
from autoscrape.crawling.problems import Cause
from autoscrape.crawling.requests import request_for
from autoscrape.crawling.scheduling.site_crawl import SiteCrawl
from autoscrape.crawling.strategies import Strategy
from autoscrape.crawling.visit import MAX_FRUITLESS_HOPS, Kind, Lead, Visit
from autoscrape.plugin.analysis import Analysis
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

_HUB_LINKS = 3


class SiteSpider(GenericSpider):
    def _assemble(self, crawler: Crawler) -> None:
        super()._assemble(crawler)
        self._sitemaps = sitemaps.Sitemaps(crawler)

    def roles(self, answer: Answer) -> list[str]:
        """Return the roles of the items to export."""
        return self._registry.roles

    def targets(self, crawl: SiteCrawl, analysis: Analysis, visit: Visit) -> Iterable[Lead]:
        """Yield the pages that probably hold an item."""
        raise NotImplementedError

    def next_page(self, analysis: Analysis) -> str | None:
        raise NotImplementedError

    def explores(self, strategy: Strategy, analysis: Analysis, visit: Visit) -> bool:
        """Tell whether to follow this page's other links too."""
        return strategy.explores

    def feeds(self, analysis: Analysis) -> Iterable[str]:
        return ()

    async def parse_start(self, response: Response) -> Iterable[Any]:
        """Read a listed URL. Where it ends decides the site's scope and language."""
        visit = Visit.of(response.request)._replace(scope=Site.of(response.url))
        crawl = self.crawls[visit.site]
        if visit.scope != visit.site and self._is_another_sites(crawl, response.url):
            assert response.request
            crawl.admission.note(response.request, Cause.DUPLICATE)
            return ()
        if indexes.is_index(response):
            crawl.pace.note_answer(visit.scope)
            return self._follow(crawl, sitemaps.leads_in(response, visit))
        answer = await self._read(response)
        if answer and answer.analysis:
            note_home(crawl.record, answer.analysis.extractor.page)
        return self._from_start(answer._replace(visit=visit)) if answer else ()

    async def parse_target(self, response: Response) -> Iterable[Any]:
        """Read a page that a card, a headline or the history promised."""
        if not (answer := await self._read(response)):
            return ()
        crawl, analysis = answer.crawl, answer.analysis
        if self.reads_shops and analysis and is_neighbour(crawl.record, analysis.extractor.page):
            crawl.admission.note(answer.request, Cause.OTHER_SHOP)
            return ()
        return self._from_page(answer)

    async def parse_link(self, response: Response) -> Iterable[Any]:
        """Read a next page or a guess, unless it turns out to lie outside the crawl."""
        if not (answer := await self._read(response)):
            return ()
        if not (analysis := answer.analysis):
            return self._from_page(answer)
        crawl, visit, page = answer.crawl, answer.visit, analysis.extractor.page
        if visit.kind == Kind.FOREIGN:
            answer = answer._replace(visit=visit._replace(language=""))
        elif visit.language and languages.is_foreign_page(crawl.record, page, visit):
            last = request_for(self, response.url, visit._replace(kind=Kind.FOREIGN))
            return [last.replace(dont_filter=True)]
        if crawl.plan.strategy.descends and visit.kind == Kind.LINK:
            is_stray = visit.category and not subcategories.lies_under(page, visit.category)
            if is_stray or analysis.result.page_type in ("product", "article"):
                return ()
        return self._from_page(answer)

    def parse_index(self, response: Response) -> Iterable[Request]:
        """Read robots.txt, a sitemap or a feed."""
        visit = Visit.of(response.request)
        crawl = self.crawls[visit.site]
        crawl.pace.note_answer(visit.scope)
        return self._follow(crawl, sitemaps.leads_in(response, visit))

    def _after_failure(
        self, crawl: SiteCrawl, request: Request, cause: Cause, is_gone: bool
    ) -> Iterator[Request]:
        return self._follow(crawl, sitemaps.without_robots_txt(request.url, Visit.of(request)))

    def _is_another_sites(self, crawl: SiteCrawl, url: str) -> bool:
        plan = crawl.plan
        return plan.leaves_to_another(url) or not self.job.is_first_at(PageKey.of(url), plan.site)

    def _follow(self, crawl: SiteCrawl, leads: Iterable[Lead]) -> Iterator[Request]:
        for url, visit in crawl.navigator.visits(leads):
            yield from self._requests(crawl, url, visit)

    def _from_start(self, answer: Answer) -> Iterator[Any]:
        yield from self._from_page(answer)
        if answer.analysis and answer.crawl.plan.strategy.covers_site:
            page = answer.analysis.extractor.page
            visit = languages.speaking_as(answer.visit, page)
            yield from self._follow(answer.crawl, self._sitemaps.first_leads(page.url or "", visit))

    def _from_page(self, answer: Answer) -> Iterator[Any]:
        """Yield a page's items, and then the requests that it leads to."""
        crawl, visit, request, _, analysis = answer
        if not analysis:
            return
        page, record, tokens = analysis.extractor.page, crawl.record, crawl.navigator.tokens
        if not visit.language:
            visit = languages.speaking_as(visit, page)
        tokens.watch(page)
        record.reserve(tokens.key(page.url or ""), visit.key)
        if analysis.result.page_type == "listing":
            record.listings.add(PageKey.of(page.url))

        roles = self.roles(answer)
        harvest = Selection(crawl.plan, record, analysis, visit).harvest(roles)
        self._note_harvest(answer, analysis, harvest)
        for item in harvest.items:
            self._registry.link(item, analysis)
            yield item
        if harvest.is_capped:  # A higher cap continues from here.
            crawl.leave(request, Cause.MAX_ITEMS)
        elif crawl.plan.strategy.follows_lists and visit.kind != Kind.KNOWN:
            # A false item of an earlier night must not lead the crawl ever further.
            yield from self._go_on(crawl, analysis, visit._replace(category=""), harvest)

    def _note_harvest(self, answer: Answer, analysis: Analysis, harvest: Harvest) -> None:
        """A subclass looks at the harvest here, before the pipelines can change its items."""

    def _go_on(
        self, crawl: SiteCrawl, analysis: Analysis, visit: Visit, harvest: Harvest
    ) -> Iterator[Request]:
        navigator, page_type = crawl.navigator, analysis.result.page_type
        own = [Lead(harvest.true_page, visit, Kind.TARGET)] if harvest.true_page else []
        targets = [*self.targets(crawl, analysis, visit)]
        promising = targets if harvest.is_repeated else own + targets
        is_fruitful = navigator.meet(promising) or bool(harvest.items)
        yield from self._follow(crawl, own + targets)
        onward = visit._replace(fruitless_hops=0 if is_fruitful else visit.fruitless_hops + 1)
        next_page = self.next_page(analysis)
        yield from self._follow(crawl, navigator.turn_page(analysis, onward, next_page))
        explored = [*self._follow(crawl, self._explore(crawl, analysis, onward, next_page))]
        yield from explored

        url = navigator.tokens.removed(analysis.extractor.page.url or "")
        if is_fruitful:
            dead_ends.note_fruitful(crawl.record, url, visit)
        elif visit.kind != Kind.NEXT:
            outcome: dead_ends.Outcome = "hub" if len(explored) >= _HUB_LINKS else "other"
            if harvest.is_repeated or page_type == "product":
                outcome = "wasted"
            elif page_type in ("listing", "article"):
                outcome = "listing" if page_type == "listing" else "article"
            dead_ends.note_fruitless(crawl.record, url, visit, outcome)

    def _explore(
        self, crawl: SiteCrawl, analysis: Analysis, visit: Visit, next_page: str | None
    ) -> Iterator[Lead]:
        if visit.fruitless_hops > MAX_FRUITLESS_HOPS:
            return
        if self.explores(crawl.plan.strategy, analysis, visit):
            yield from crawl.navigator.explore(analysis, visit, next_page)
            if visit.kind == Kind.START:
                yield from (Lead(url, visit, Kind.FEED) for url in self.feeds(analysis))
        elif crawl.plan.strategy.descends and visit.kind in (Kind.START, Kind.LINK):
            yield from crawl.navigator.descend(analysis, visit)
