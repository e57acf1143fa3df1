"""What the generic spiders share: from a start page to items and further pages."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from autoscrape._analysis import Analysis, AnalysisRegistry, role_of
from autoscrape.crawling import browser, dead_ends, links, settings
from autoscrape.crawling.admission import Admission, is_on_site
from autoscrape.crawling.failures import cause_of
from autoscrape.crawling.frontier import Frontier, LocalFrontier
from autoscrape.crawling.job_items import JobItems
from autoscrape.crawling.plan import ARGUMENTS, Plan
from autoscrape.crawling.sitemaps import Sitemaps
from autoscrape.crawling.summary import SiteSummary, SiteTally
from autoscrape.crawling.visit import INDEXES, MAX_BARREN_HOPS, PRIORITIES, TICKET, Lead, Visit
from autoscrape.extraction.drafts import Item
from autoscrape.extraction.text.url_identity import url_identity, without_tracking
from autoscrape.items import Product

if TYPE_CHECKING:
    from typing_extensions import Self

_HUB_LINKS = 3


class SiteSpider(Spider):
    strategies: ClassVar[tuple[str, ...]] = ("site", "category", "urls")
    frontier: Frontier
    admission: Admission
    _tally: SiteTally
    _sitemaps: Sitemaps
    _job_items: JobItems | None = None

    def __init__(self, **arguments: Any) -> None:
        self.plan = Plan.read(
            self.strategies, **{k: arguments.pop(k) for k in ARGUMENTS if k in arguments}
        )
        super().__init__(**arguments)
        self.summaries: list[SiteSummary] = []

    @classmethod
    def update_settings(cls, crawl_settings: BaseSettings) -> None:
        super().update_settings(crawl_settings)
        settings.configure(crawl_settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        AnalysisRegistry.of(crawler)  # a bad model or setting must fail before the feed is emptied
        if crawler.settings.get("REDIS_URL"):
            from autoscrape.crawling.shared_frontier import SharedFrontier

            spider.frontier = SharedFrontier(crawler.settings, f"{cls.name}-{spider.plan.digest}")
        else:
            job_folder = crawler.settings.get("JOBDIR")
            spider.frontier = job = LocalFrontier(job_folder)
            spider._job_items = JobItems(crawler, job) if job_folder else None
        spider.admission = Admission(spider.plan, spider.frontier)
        spider._tally, spider._sitemaps = SiteTally(crawler, spider.frontier), Sitemaps(crawler)
        return spider

    def roles(self) -> list[str]:
        """Which items to export."""
        return AnalysisRegistry.of(self.crawler).roles

    def targets(self, analysis: Analysis) -> Iterable[tuple[str, str]]:
        """The URLs that probably hold an item, each with its identity."""
        raise NotImplementedError

    def explores(self, analysis: Analysis, visit: Visit) -> bool:
        """Whether to follow a page's other links too."""
        return self.plan.strategy == "site"

    def feeds(self, analysis: Analysis) -> Iterable[str]:
        return ()

    async def start(self) -> AsyncIterator[Any]:
        for problem in self.plan.problems:
            self.logger.warning("%s", problem)
        if self._job_items:
            self._job_items.replay(self._tally)
        if self.frontier.is_finished() and any(
            self.frontier.knows(url_identity(s.url)) for s in self.plan.starts
        ):
            self.logger.warning(
                "An earlier run with this job folder or Redis has finished these sites"
            )
        for url, guessed_scheme in self.plan.starts:
            site = links.host_of(url)
            meta = Visit(site, site, "start", url_identity(url)).meta()
            yield self.request(url, PRIORITIES["start"], meta | {"guessed_scheme": guessed_scheme})

    def closed(self, reason: str) -> None:
        self.summaries = [self._tally.summary(site) for site in self.plan.sites]
        self.frontier.close()

    def request(self, url: str, priority: int, meta: dict[str, Any]) -> Request:
        if meta.get("playwright"):
            meta = meta | browser.rendering_meta()
        return Request(url, self.parse, errback=self._fail, priority=priority, meta=meta)

    def parse(self, response: Response, **_: Any) -> Iterator[Any]:
        visit = Visit.of(response.request)
        self.admission.note_answer(visit.site)
        if visit.kind in INDEXES:
            yield from self._follow(self._sitemaps.leads_in(response, visit))
            return
        if visit.kind == "start":
            visit = visit._replace(scope=links.host_of(response.url))
        analysis = AnalysisRegistry.of(self.crawler).analysis_of(response)
        if analysis and _needs_rendering(analysis):
            if self.settings.getbool("AUTOSCRAPE_BROWSER") and not response.meta.get("playwright"):
                meta = visit.meta() | {"playwright": True, TICKET: response.meta[TICKET]}
                yield self.request(response.url, PRIORITIES["start"], meta)
                return
            self.frontier.count(visit.site, "shell")
        self.frontier.count(visit.site, "pages")
        if analysis:
            yield from self._read_page(analysis, visit)
        if visit.kind == "start" and self.plan.strategy == "site":
            yield from self._follow(self._sitemaps.first_leads(response.url, visit))

    def _read_page(self, analysis: Analysis, visit: Visit) -> Iterator[Any]:
        page = analysis.extractor.page
        wanted = [item for item in analysis.result.items if role_of(item) in self.roles()]
        items = list(self._new_items(wanted, visit))
        for item in items:
            AnalysisRegistry.of(self.crawler).link(item, analysis)
            yield item
        if not items and "blocked" in page.lexicon.concepts(f"{page.title} {page.tree.text[:200]}"):
            self.frontier.count(visit.site, "blocked")
        if self.plan.strategy == "urls":
            return
        targets = self._follow(
            Lead(url, visit, "target", key) for url, key in self.targets(analysis)
        )
        yield from targets
        barren = 0 if items or targets else visit.barren + 1
        onward = visit._replace(barren=barren)
        yield from self._follow(self._turn_page(analysis, onward))
        explored = self._follow(self._explore(analysis, onward))
        yield from explored

        if not barren:
            dead_ends.note_fruitful(self.frontier, visit.site, page.url or "")
        elif visit.kind != "next":
            is_hub = len(explored) >= _HUB_LINKS and analysis.result.page_type == "other"
            dead_ends.note_barren(self.frontier, visit.site, page.url or "", is_hub)

    def _new_items(self, items: list[Item], visit: Visit) -> Iterator[Item]:
        for key, item in {links.item_identity(item): item for item in items}.items():
            is_new = self.frontier.claim(f"item {visit.scope} {key}", visit.key)
            if is_new and self.frontier.count(visit.site, "taken") <= self.plan.max_items:
                item.site, item.url = visit.site, item.url and without_tracking(item.url)
                yield item

    def _turn_page(self, analysis: Analysis, visit: Visit) -> Iterator[Lead]:
        """Not from a page that repeats another's cards: past its end, a pager may go on forever."""
        if url := self.next_page(analysis):
            cards = sorted(map(links.item_identity, analysis.result.items))
            if not cards and visit.barren > 1:
                return
            key = f"cards {visit.site} {links.digest(cards)}"
            if not cards or self.frontier.claim(key, visit.key):
                yield Lead(url, visit, "next")

    def next_page(self, analysis: Analysis) -> str | None:
        return analysis.result.next_page

    def _explore(self, analysis: Analysis, visit: Visit) -> Iterator[Lead]:
        if visit.barren > MAX_BARREN_HOPS or not self.explores(analysis, visit):
            return
        page, result = analysis.extractor.page, analysis.result
        for link in links.page_links(page):
            if result.page_type != "listing" or not (
                link.is_facet or links.is_left_to_the_pager(link.url, page.url, result.next_page)
            ):
                yield Lead(link.url, visit, "link")
        for url in self.feeds(analysis) if visit.kind == "start" else ():
            yield Lead(url, visit, "feed")

    def _follow(self, leads: Iterable[Lead]) -> list[Request]:
        requests = []
        for url, parent, kind, key in leads:
            key = key or url_identity(url)
            is_allowed = kind in INDEXES or is_on_site(url, parent, kind)
            if is_allowed and not self.frontier.knows(key):
                visit = parent._replace(kind=kind, key=key)
                priority = PRIORITIES[kind] - (parent.barren if kind == "link" else 0)
                meta = visit.meta() | ({"autoscrape": False} if kind in INDEXES else {})
                requests.append(self.request(without_tracking(url), priority, meta))
        return requests

    def _fail(self, failure: Failure) -> Iterator[Request]:
        request: Request = failure.request  # type: ignore[attr-defined]
        visit, error = Visit.of(request), failure.value
        if visit.kind in INDEXES:
            return
        cause, guessed = cause_of(error), request.meta.get("guessed_scheme")
        if cause == "unreachable" and guessed and request.url.startswith("https"):
            meta = visit.meta() | {TICKET: request.meta[TICKET]}
            yield self.request(request.url.replace("https", "http", 1), request.priority, meta)
            return
        if cause == "blocked":
            self.admission.note_refusal(visit.site)
        self.logger.info("Could not fetch %s: %s", request.url, str(error))
        self.frontier.count(visit.site, cause)


def _needs_rendering(analysis: Analysis) -> bool:
    """A shell's script state may already hold the product."""
    is_priced = any(isinstance(item, Product) and item.price for item in analysis.result.items)
    return not is_priced and browser.is_shell(analysis.extractor.page)
