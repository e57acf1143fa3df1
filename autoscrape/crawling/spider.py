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
from autoscrape.crawling.links import indexes, kinds, languages, pagers, sitemaps, subcategories
from autoscrape.crawling.problems import Cause
from autoscrape.crawling.requests import request_for
from autoscrape.crawling.scheduling import guests
from autoscrape.crawling.scheduling.site_crawl import SiteCrawl, Step
from autoscrape.crawling.visit import MAX_FRUITLESS_HOPS, Kind, Lead, Visit
from autoscrape.plugin.analysis import Analysis
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site


class SiteSpider(GenericSpider):
    def _assemble(self, crawler: Crawler) -> None:
        super()._assemble(crawler)
        self._sitemaps = sitemaps.Sitemaps(crawler)

    def roles(self, answer: Answer) -> list[str]:
        """Return the roles of the items to export."""
        return self._registry.roles

    def targets(self, crawl: SiteCrawl, analysis: Analysis, visit: Visit) -> Iterable[Lead]:
        """Yield the pages that probably hold an item. A target comes only when it is news."""
        raise NotImplementedError

    def extent(self, analysis: Analysis) -> tuple[int, int]:
        """Return how many items a list shows on this page, and how many it says that it has."""
        return 0, 0

    def next_page(self, analysis: Analysis) -> str | None:
        raise NotImplementedError

    def _explores(self, crawl: SiteCrawl, analysis: Analysis, visit: Visit) -> bool:
        """Tell whether to follow this page's other links too."""
        return crawl.plan.strategy.explores

    def feeds(self, analysis: Analysis) -> Iterable[str]:
        return ()

    async def parse_start(self, response: Response) -> Iterable[Any]:
        """Read a listed URL. Where it ends decides the site's scope and language."""
        visit = Visit.of(response.request)
        crawl = self.crawls[visit.site]
        is_in_store = visit.site.folder and visit.site.holds(response.url)
        visit = visit._replace(scope=visit.site if is_in_store else Site.of(response.url))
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
        if answer.analysis and self._explores(answer.crawl, answer.analysis, answer.visit):
            page = answer.analysis.extractor.page
            visit = languages.speaking_as(answer.visit, page)
            yield from self._follow(answer.crawl, self._sitemaps.first_leads(page.url or "", visit))

    def _last_steps(self, crawl: SiteCrawl, cut_by: Cause | None) -> list[Step]:
        return (
            [] if cut_by else [lambda: self._follow(crawl, guests.guesses_to_repeat(crawl.record))]
        )

    def _from_page(self, answer: Answer) -> Iterator[Any]:
        """Yield a page's items, and then the requests that it leads to."""
        crawl, visit, request, response, analysis = answer
        if not analysis:
            return
        page, record = analysis.extractor.page, crawl.record
        if not visit.language:
            visit = languages.speaking_as(visit, page)
        record.reserve(PageKey.of(page.url), visit.key)
        if analysis.result.page_type == "listing":
            record.listings.add(PageKey.of(page.url))

        harvest = Harvest()
        for shown in (analysis, *analysis.later_pages):
            earlier = len(harvest.items)
            Selection(crawl.plan, record, shown, visit).gather(self.roles(answer), harvest)
            for item in harvest.items[earlier:]:
                self._registry.link(item, shown)
        self._note_harvest(answer, analysis, harvest)
        yield from harvest.items
        if harvest.needs_session:
            again = visit._replace(kind=Kind.SHOWN, is_guest=False)
            yield request_for(self, response.url, again).replace(dont_filter=True)
        elif harvest.is_capped:  # A higher cap continues from here.
            crawl.leave(request, Cause.MAX_ITEMS)
        elif crawl.plan.strategy.follows_lists and visit.kind != Kind.KNOWN:
            # A false item of an earlier night must not lead the crawl ever further.
            yield from self._follow(crawl, self._leads(crawl, analysis, visit, harvest))

    def _note_harvest(self, answer: Answer, analysis: Analysis, harvest: Harvest) -> None:
        """A subclass looks at the harvest here, before the pipelines can change its items."""

    def _leads(
        self, crawl: SiteCrawl, analysis: Analysis, visit: Visit, harvest: Harvest
    ) -> Iterator[Lead]:
        record, page, onward = crawl.record, analysis.extractor.page, visit.onward()
        if harvest.true_page:
            yield Lead(harvest.true_page, onward, Kind.TARGET)
        shown = analysis, *analysis.later_pages
        listed = pagers.along_its_list(visit, page, *self.extent(analysis))
        on_list = onward._replace(list_url=listed.list_url)
        targets = [lead for each in shown for lead in self.targets(crawl, each, on_list)]
        news = len(harvest.items) + sum(lead.kind == Kind.TARGET for lead in targets)
        yield from targets
        outcome = kinds.note_page(record, analysis, visit, news, harvest.has_own)
        hops = 0 if news else visit.fruitless_hops + 1
        if analysis.result.page_type == "listing":
            pagers.note_list(record, listed)
        listed = listed._replace(
            fruitless_hops=hops, url_kind=kinds.of_next_page(visit, outcome), stands_in_for=""
        )
        next_page = self.next_page(analysis)
        if (next_page or analysis.result.page_type == "listing") and pagers.is_new_to_its_list(
            record, analysis, listed
        ):
            if next_page:
                del record.shortfalls[PageKey.of(listed.list_url)]
                yield Lead(next_page, listed._replace(category=""), Kind.NEXT)
            elif self.reads_shops:
                yield from pagers.trials(record, analysis, listed, news)
        if hops <= MAX_FRUITLESS_HOPS:
            onward = onward._replace(fruitless_hops=hops, place=visit.place)
            yield from self._explore(crawl, analysis, onward, next_page)

    def _explore(
        self, crawl: SiteCrawl, analysis: Analysis, visit: Visit, next_page: str | None
    ) -> Iterator[Lead]:
        if self._explores(crawl, analysis, visit):
            yield from crawl.navigator.explore(analysis, visit, next_page)
            if visit.kind == Kind.START:
                yield from (Lead(url, visit, Kind.FEED) for url in self.feeds(analysis))
        elif crawl.plan.strategy.descends and visit.kind in (Kind.START, Kind.LINK, Kind.SHOWN):
            yield from crawl.navigator.descend(analysis, visit)
