"""What the generic spiders share: starting, staying on a site, caps, and giving up on dead ends."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

from autoscrape._analysis import Analysis, AnalysisRegistry, role_of
from autoscrape.crawling import browser, dead_ends, indexes, links, settings
from autoscrape.crawling.frontier import Frontier, LocalFrontier
from autoscrape.crawling.journal import Journal
from autoscrape.crawling.plan import ARGUMENTS, Plan
from autoscrape.crawling.summary import SiteSummary
from autoscrape.crawling.visit import PRIORITIES, TICKET, Visit
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.sites import site_of
from autoscrape.extraction.text.url_identity import url_identity, without_tracking
from autoscrape.extraction.text.url_meaning import is_action
from autoscrape.items import Article, Product

if TYPE_CHECKING:
    from typing_extensions import Self

Item = Product | Article
_INDEXES = ("sitemap", "feed")
_REFUSALS = (401, 403, 429, 451, 503)
_MAX_REFUSALS_IN_A_ROW = 30
_MAX_BARREN_HOPS = 4
_HUB_LINKS = 3


class SiteSpider(Spider):
    strategies: ClassVar[tuple[str, ...]] = ("site", "category", "urls")
    frontier: Frontier
    journal: Journal

    def __init__(self, **arguments: Any) -> None:
        self.plan = Plan.read(
            self.strategies, **{k: arguments.pop(k) for k in ARGUMENTS if k in arguments}
        )
        super().__init__(**arguments)
        self.summaries: list[SiteSummary] = []
        self._sitemaps: dict[str, list[str]] = {}
        self._refusals: dict[str, int] = {}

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
            spider.frontier = LocalFrontier(crawler.settings.get("JOBDIR"))
        spider.journal = Journal(crawler, spider.frontier, spider.plan.sites)
        crawler.signals.connect(spider._note_sitemaps, signals.response_received)
        return spider

    def prepare(self, analysis: Analysis, visit: Visit) -> None:
        """Called before the page's items are elected."""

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
        self.journal.replay(self)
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
        self.summaries = self.journal.summaries()
        self.frontier.close()

    def request(self, url: str, priority: int, meta: dict[str, Any]) -> Request:
        if meta.get("playwright"):
            meta = meta | browser.rendering_meta()
        return Request(url, self.parse, errback=self._fail, priority=priority, meta=meta)

    def wants(self, request: Request) -> bool:
        """Asked just before a download, when most is known."""
        visit, count = Visit.of(request), self.frontier.count
        if count(visit.site, "taken", 0) >= self.plan.max_items:
            return False
        if self._refusals.get(visit.site, 0) >= _MAX_REFUSALS_IN_A_ROW:
            return False
        if TICKET in request.meta:
            return "redirect_urls" not in request.meta or self._may_redirect(request.url, visit)
        if visit.kind in _INDEXES:
            return count(visit.site, "requested", 0) < self.plan.max_pages
        is_a_guess = visit.kind in ("link", "mapped")
        if is_a_guess and dead_ends.is_exhausted(self.frontier, visit.site, request.url):
            return False
        return count(visit.site, "requested") <= self.plan.max_pages

    def _may_redirect(self, url: str, visit: Visit) -> bool:
        if visit.kind in _INDEXES:
            return True
        is_start = visit.kind == "start"
        if is_action(url) or not (is_start or self._is_on_site(url, visit, visit.kind)):
            self.frontier.count(visit.site, "redirected")
            return False
        is_new = self.frontier.claim(url_identity(url), visit.key)
        if is_start and not is_new:
            self.frontier.count(visit.site, "duplicate")
        return is_new

    def _is_on_site(self, url: str, visit: Visit, kind: str) -> bool:
        """A shop may keep its product pages on a sibling host."""
        return links.is_within(url, visit.scope) or (
            kind == "target"
            and visit.kind != "target"
            and site_of(url) == site_of(f"http://{visit.scope}")
        )

    def parse(self, response: Response, **_: Any) -> Iterator[Any]:
        visit = Visit.of(response.request)
        self._refusals[visit.site] = 0
        if visit.kind in _INDEXES:
            yield from self._read_index(response, visit)
            return
        if visit.kind == "start":
            visit = visit._replace(scope=links.host_of(response.url))
        registry = AnalysisRegistry.of(self.crawler)
        if analysis := registry.analyse(response):
            with registry.guard(response.url):
                self.prepare(analysis, visit)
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
            yield from self._ask_for_sitemaps(response.url, visit)

    def _read_page(self, analysis: Analysis, visit: Visit) -> Iterator[Any]:
        page = analysis.extractor.page
        wanted = [item for item in analysis.result.items if role_of(item) in self.roles()]
        items = list(self._new_items(wanted, visit))
        yield from items
        if not items and "blocked" in page.lexicon.concepts(f"{page.title} {page.tree.text[:200]}"):
            self.frontier.count(visit.site, "blocked")
        if self.plan.strategy == "urls":
            return
        targets: list[Request] = []
        for url, key in self.targets(analysis):
            targets += self._follow(url, visit, "target", key)
        yield from targets
        barren = 0 if items or targets else visit.barren + 1
        onward = visit._replace(barren=barren)
        yield from self._turn_page(analysis, onward)
        explored = list(self._explore(analysis, onward)) if self.explores(analysis, visit) else []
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

    def _turn_page(self, analysis: Analysis, visit: Visit) -> Iterator[Request]:
        """Not from a page that repeats another's cards: past its end, a pager may go on forever."""
        if url := self.next_page(analysis):
            cards = sorted(map(links.item_identity, analysis.result.items))
            if not cards and visit.barren > 1:
                return
            key = f"cards {visit.site} {links.digest(cards)}"
            if not cards or self.frontier.claim(key, visit.key):
                yield from self._follow(url, visit, "next")

    def next_page(self, analysis: Analysis) -> str | None:
        return analysis.result.next_page

    def _explore(self, analysis: Analysis, visit: Visit) -> Iterator[Request]:
        if visit.barren > _MAX_BARREN_HOPS:
            return
        is_listing = analysis.result.page_type == "listing"
        for link in links.page_links(analysis.extractor.page):
            # Numbered pages are left to the next-page chain, which is never given up on.
            number = links.page_number(link.url)
            is_paged = number == 1 or (number and analysis.result.next_page)
            if not is_paged and not (link.is_facet and is_listing):
                yield from self._follow(link.url, visit, "link")
        for url in self.feeds(analysis) if visit.kind == "start" else ():
            yield from self._follow(url, visit, "feed")

    def _follow(self, url: str, parent: Visit, kind: str, key: str = "") -> Iterator[Request]:
        key = key or url_identity(url)
        is_allowed = kind in _INDEXES or self._is_on_site(url, parent, kind)
        if is_allowed and not self.frontier.knows(key):
            visit = parent._replace(kind=kind, key=key)
            priority = PRIORITIES[kind] - (parent.barren if kind == "link" else 0)
            meta = visit.meta() | ({"autoscrape": False} if kind in _INDEXES else {})
            yield self.request(without_tracking(url), priority, meta)

    def _note_sitemaps(self, response: Response, request: Request) -> None:
        """Scrapy fetches robots.txt anyway."""
        if request.meta.get("dont_obey_robotstxt"):
            asked = request.meta.get("redirect_urls", [request.url])[0]
            self._sitemaps[links.host_of(asked)] = indexes.sitemaps_in_robots(response)

    def _ask_for_sitemaps(self, url: str, visit: Visit) -> Iterator[Request]:
        named = self._sitemaps.get(visit.scope)
        for href in ["/robots.txt"] if named is None else named or ["/sitemap.xml"]:
            yield from self._follow(urls.absolute(url, href) or url, visit, "sitemap")

    def _read_index(self, response: Response, visit: Visit) -> Iterator[Request]:
        if response.url.endswith("/robots.txt"):
            self._sitemaps[visit.scope] = indexes.sitemaps_in_robots(response)
            yield from self._ask_for_sitemaps(response.url, visit)
        for url, is_sitemap in indexes.entries(response):
            if is_sitemap:
                if visit.barren < _MAX_BARREN_HOPS:
                    yield from self._follow(url, visit._replace(barren=visit.barren + 1), "sitemap")
            elif links.is_page(url):
                yield from self._follow(
                    url, visit._replace(barren=0), "target" if visit.kind == "feed" else "mapped"
                )

    def _fail(self, failure: Failure) -> Iterator[Request]:
        request: Request = failure.request  # type: ignore[attr-defined]
        visit, error = Visit.of(request), failure.value
        if visit.kind in _INDEXES:
            return
        if isinstance(error, HttpError):
            cause = "blocked" if error.response.status in _REFUSALS else "http_error"
            self._refusals[visit.site] = self._refusals.get(visit.site, 0) + (cause == "blocked")
        elif isinstance(error, IgnoreRequest):
            cause = "robots" if "robots.txt" in str(error) else "redirected"
        elif request.meta.get("guessed_scheme") and request.url.startswith("https"):
            meta = visit.meta() | {TICKET: request.meta[TICKET]}
            yield self.request(request.url.replace("https", "http", 1), request.priority, meta)
            return
        else:
            cause = "unreachable"
        self.logger.info("Could not fetch %s: %s", request.url, str(error))
        self.frontier.count(visit.site, cause)


def _needs_rendering(analysis: Analysis) -> bool:
    """A shell's script state may already hold the product."""
    is_priced = any(isinstance(item, Product) and item.price for item in analysis.result.items)
    return not is_priced and browser.is_shell(analysis.extractor.page)
