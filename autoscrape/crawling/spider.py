"""What the generic spiders share: from a start page to items and further pages."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import suppress
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from autoscrape._analysis import Analysis
from autoscrape.crawling.base import PlannedSpider
from autoscrape.crawling.browser.trials import Trials
from autoscrape.crawling.choosing import dead_ends, impostors, indexes, languages, subcategories
from autoscrape.crawling.choosing.exports import Exporting, Harvest
from autoscrape.crawling.choosing.navigation import Navigator
from autoscrape.crawling.choosing.sitemaps import Sitemaps
from autoscrape.crawling.frontier import StoreError
from autoscrape.crawling.network.private import allow_hosts
from autoscrape.crawling.queueing.admission import Admission
from autoscrape.crawling.queueing.failures import Failures
from autoscrape.crawling.queueing.pace import Pace
from autoscrape.crawling.routes import as_fragment, as_query
from autoscrape.crawling.visit import INDEXES, MAX_BARREN_HOPS, PRIORITIES, TICKET, Lead, Visit
from autoscrape.extraction.text.url_identity import host_of, url_identity

_HUB_LINKS = 3


class SiteSpider(PlannedSpider):
    def _assemble(self, crawler: Crawler) -> None:
        super()._assemble(crawler)
        plan, frontier = self.plan, self.frontier
        allow_hosts(crawler, [start.url for start in plan.starts])
        self.navigator = Navigator(plan, frontier, self.request)
        self.admission = Admission(plan, frontier, self.navigator)
        self.pace = Pace(crawler, plan)
        self._failures = Failures(crawler, frontier, self.pace, self.request)
        self._trials, self._sitemaps = Trials(crawler, plan, frontier), Sitemaps(crawler)
        crawler.signals.connect(self._note_exported, signals.item_scraped)

    def roles(self, strategy: str) -> list[str]:
        """Which items to export."""
        return self._registry.roles

    def targets(self, analysis: Analysis, visit: Visit) -> Iterable[Lead]:
        """The pages that probably hold an item."""
        raise NotImplementedError

    def next_page(self, analysis: Analysis) -> str | None:
        raise NotImplementedError

    def explores(self, analysis: Analysis, visit: Visit) -> bool:
        """Whether to follow a page's other links too."""
        return self.plan.of(visit.site).strategy in ("site", "cards")

    def feeds(self, analysis: Analysis) -> Iterable[str]:
        return ()

    async def start(self) -> AsyncIterator[Any]:
        self._resume()
        for url, guessed_scheme in self.plan.starts:
            site = host_of(url)
            meta = Visit(site, site, "start", url_identity(as_query(url))).meta()
            yield self.request(url, PRIORITIES["start"], meta | {"guessed_scheme": guessed_scheme})

    def _note_exported(self, item: Any, response: Any) -> None:
        """`response` is a failure for an errback's item."""
        if response is not None:
            site, values = Visit.of(response.request).site, ItemAdapter(item).asdict()
            with suppress(StoreError):
                self._tally.count(site, values)
                self._job.keep(response.request.meta[TICKET], site, item)
            if self.revisits:
                self.revisits.recorder.note(site, values)

    def request(self, url: str, priority: int, meta: dict[str, Any]) -> Request:
        request = Request(
            as_fragment(url), self.parse, errback=self._fail, priority=priority, meta=meta
        )
        visit = Visit.of(request)
        request.meta["dont_retry"] = True  # `Failures` does, later and more gently
        if visit.kind in INDEXES:
            request.meta["autoscrape"] = False
        if visit.failures or visit.kind == "probe":
            request.meta["dont_cache"] = True
        return request

    async def parse(self, response: Response, **_: Any) -> AsyncIterator[Any]:
        if not self.is_idle:
            with suppress(StoreError):
                async for output in self._read(response, Visit.of(response.request)):
                    yield output

    async def _read(self, response: Response, visit: Visit) -> AsyncIterator[Any]:
        assert response.request
        analysis = self._registry.analysis_of(response)
        if analysis and impostors.is_challenge(analysis.extractor.page):
            for request in self._failures.after(response.request, "blocked"):
                yield request
            return
        self.pace.note_answer(visit, response.url)
        if visit.kind == "probe":
            return
        if visit.kind == "start":
            visit = visit._replace(scope=host_of(response.url))
        if visit.kind in INDEXES or (visit.kind == "start" and indexes.is_index(response)):
            outputs = self.navigator.follow(self._sitemaps.leads_in(response, visit))
        elif response.status == 304:
            self.frontier.count(visit.site, "pages")
            outputs = self._read_unchanged(response.request, visit)
        else:
            self.frontier.count(visit.site, "pages")
            analysis = analysis and await self._trials.best_reading(response, analysis, visit)
            outputs = self._read_page(response, analysis, visit)
        for output in outputs:
            yield output

    def _read_unchanged(self, request: Request, visit: Visit) -> Iterator[Any]:
        return iter(())

    def _read_page(
        self, response: Response, analysis: Analysis | None, visit: Visit
    ) -> Iterator[Any]:
        if not (analysis and (request := response.request)):
            return
        page, plan = analysis.extractor.page, self.plan.of(visit.site)
        if visit.kind in ("start", "foreign") or not visit.language:
            visit = languages.speaking_as(visit, page)
        elif visit.kind not in ("target", "known") and languages.is_foreign_page(
            self.frontier, page, visit
        ):
            yield self._again(request, visit._replace(kind="foreign"))
            return
        if plan.strategy == "category" and visit.kind == "link":
            is_stray = visit.parent and not subcategories.lies_under(page, visit.parent)
            if is_stray or analysis.result.page_type in ("product", "article"):
                return
        tokens = self.navigator.tokens[visit.site]
        tokens.watch(page)
        self.frontier.claim(tokens.identity(page.url or ""), visit.key)
        if analysis.result.page_type == "listing":
            self.frontier.claim(f"listing {url_identity(page.url or '')}", "")

        harvest = Exporting(self.frontier, tokens, analysis, visit, request.meta[TICKET]).harvest(
            self.roles(plan.strategy), plan.max_items, plan.strategy != "urls"
        )
        self._note_harvest(response, analysis, visit, harvest)
        for item in harvest.items:
            self._registry.link(item, analysis)
            yield item
        if harvest.is_capped:  # a higher cap continues from here
            yield self._again(request, visit)
        elif plan.strategy != "urls":
            yield from self._go_on(analysis, visit._replace(parent=""), harvest)
        if visit.kind == "start" and plan.strategy == "site":
            yield from self.navigator.follow(self._sitemaps.first_leads(page.url or "", visit))

    def _note_harvest(
        self, response: Response, analysis: Analysis, visit: Visit, harvest: Harvest
    ) -> None:
        """Before its items leave."""

    def _again(self, request: Request, visit: Visit) -> Request:
        meta = visit.meta() | {TICKET: request.meta[TICKET]}
        return self.request(request.url, PRIORITIES[visit.kind], meta)

    def _go_on(self, analysis: Analysis, visit: Visit, harvest: Harvest) -> Iterator[Request]:
        navigator, page_type = self.navigator, analysis.result.page_type
        own = [Lead(harvest.true_page, visit, "target")] if harvest.true_page else []
        targets = [*self.targets(analysis, visit)]
        promising = targets if harvest.is_repeated else own + targets
        is_fruitful = navigator.meet(promising) or bool(harvest.items)
        yield from navigator.follow(own + targets)
        onward = visit._replace(barren=0 if is_fruitful else visit.barren + 1)
        next_page = self.next_page(analysis)
        yield from navigator.follow(navigator.turn_page(analysis, onward, next_page))
        explored = [*navigator.follow(self._explore(analysis, onward, next_page))]
        yield from explored

        url = navigator.tokens[visit.site].removed(analysis.extractor.page.url or "")
        if is_fruitful:
            dead_ends.note_fruitful(self.frontier, url, visit)
        elif visit.kind != "next":
            outcome: dead_ends.Outcome = "hub" if len(explored) >= _HUB_LINKS else "other"
            if harvest.is_repeated or page_type == "product":
                outcome = "wasted"
            elif page_type in ("listing", "article"):
                outcome = "listing" if page_type == "listing" else "article"
            dead_ends.note_barren(self.frontier, url, visit, outcome)

    def _explore(self, analysis: Analysis, visit: Visit, next_page: str | None) -> Iterator[Lead]:
        if visit.barren > MAX_BARREN_HOPS:
            return
        if self.explores(analysis, visit):
            yield from self.navigator.explore(analysis, visit, next_page)
            for url in self.feeds(analysis) if visit.kind == "start" else ():
                yield Lead(url, visit, "feed")
        elif self.plan.of(visit.site).strategy == "category" and visit.kind in ("start", "link"):
            yield from self.navigator.descend(analysis, visit)

    def _fail(self, failure: Failure) -> Iterator[Any]:
        request: Request = failure.request  # type: ignore[attr-defined]
        with suppress(StoreError):
            yield from self._failures.of(request, failure.value)
            leads = self._sitemaps.without_robots_txt(request.url, Visit.of(request))
            yield from self.navigator.follow(leads)
