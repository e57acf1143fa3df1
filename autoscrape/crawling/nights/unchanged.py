"""Asking only for pages that have changed, and checking that a site's 304 can be believed."""

from __future__ import annotations

from decimal import Decimal
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler

from autoscrape.catalogue.history import History
from autoscrape.catalogue.sightings import Sighting, now
from autoscrape.crawling.answer import Answer
from autoscrape.crawling.nights.stored_pages import StoredPages
from autoscrape.crawling.plan import SitePlan, digest
from autoscrape.crawling.records.items import item_from
from autoscrape.crawling.records.state import StoredPage
from autoscrape.crawling.requests import is_ours, request_for
from autoscrape.crawling.scheduling.site_crawl import SiteCrawl
from autoscrape.crawling.visit import GUESSES, UNCHANGED_PRIORITY, Kind, Visit
from autoscrape.items import Product
from autoscrape.plugin.analysis import AnalysisRegistry
from autoscrape.plugin.component import Component
from autoscrape.urls.page_key import PageKey

_IS_CHECK = "autoscrape_checks_304"  # This is a key in a request's meta.
_CHECKS = 3  # So many of a site's 304s are checked each night.
_SHUFFLE = 500


class UnchangedPages:
    """It only reads the history. What it learns goes into the site's record."""

    def __init__(self, crawler: Crawler, history: History, pages: StoredPages) -> None:
        self._crawler, self._history, self._pages = crawler, history, pages
        self._registry = AnalysisRegistry.of(crawler)
        self._has_cache = crawler.settings.getbool("HTTPCACHE_ENABLED")

    def defer(self, crawl: SiteCrawl, request: Request) -> None:
        """Pages that may answer 304 go late, so that a lie on any other comes to light first.

        Their order differs each night, and with it the ones that are checked.
        """
        if self._reusable(crawl, request):
            rank = int(digest([crawl.record.state.token, request.url]), 16) % _SHUFFLE
            request.priority = UNCHANGED_PRIORITY - rank

    def make_conditional(self, crawl: SiteCrawl, request: Request) -> None:
        stored = self._reusable(crawl, request)
        if stored and stored.vary != _variety(request, [*stored.vary]):
            stored = None
        validators = {"If-None-Match": "etag", "If-Modified-Since": "modified"}
        for header, name in validators.items():
            request.headers.pop(header, None)  # It may be of the page that redirected here.
            if value := stored and getattr(stored, name):
                request.headers[header] = value.encode("latin-1")
                request.meta["handle_httpstatus_list"] = [304]

    def products_or_check(self, answer: Answer) -> list[Product] | Request:
        """After a 304, return the page's product and variants, or a request that checks it."""
        crawl, visit, request, *_ = answer
        stored = self._reusable(crawl, request)
        if not stored or crawl.record.state.checks_passed < _CHECKS:
            assert self._crawler.spider
            check = request_for(self._crawler.spider, request.url, visit)
            check.meta[_IS_CHECK] = True
            return check.replace(dont_filter=True)
        rows = [values | {"scraped_at": now(), "site": str(visit.site)} for values in stored.items]
        key = PageKey.of_product(request.url)
        crawl.record.variants[key] = rows[1:]
        crawl.record.stored_pages[key] = stored._replace(read_at=now())
        return [*map(item_from, rows)]

    def remember(self, answer: Answer) -> None:
        """Keep a page's product and variants, and compare them with what was kept before."""
        crawl, _, request, response, analysis = answer
        assert analysis
        etag, modified, control, vary = (
            b", ".join(response.headers.getlist(name)).decode("latin-1")
            for name in ("ETag", "Last-Modified", "Cache-Control", "Vary")
        )
        drafts = [*analysis.result.drafts[:1], *analysis.variants]
        # What a script loads may change behind a 304, and so may a price that is not shown.
        is_whole = vars(drafts[0].item).get("price") and not analysis.is_rendered
        is_allowed = "no-store" not in control.lower() and "*" not in vary
        if not (is_whole and is_allowed):
            etag = modified = ""
        items = [dict(vars(draft.complete(self._registry.elected))) for draft in drafts]
        names = [name.strip().lower() for name in vary.split(",") if name.strip()]
        fingerprint, variety = self._pages.fingerprint(crawl.plan), _variety(request, names)
        page = StoredPage(etag, modified, fingerprint, variety, items, items[0]["scraped_at"])
        key = PageKey.of_product(response.url)
        crawl.record.variants[key] = items[1:]
        if earlier := self._with_validator(crawl.plan, key):
            self._compare(crawl, earlier, page, is_check=_IS_CHECK in request.meta)
        crawl.record.stored_pages[key] = page

    def _compare(self, crawl: SiteCrawl, old: StoredPage, new: StoredPage, is_check: bool) -> None:
        state = crawl.record.state
        has_same_tags = (old.etag, old.modified, old.vary) == (new.etag, new.modified, new.vary)
        if _offers(old) == _offers(new):
            state.checks_passed += is_check
        elif is_check or has_same_tags:
            state.has_lied = True

    def _reusable(self, crawl: SiteCrawl, request: Request) -> StoredPage | None:
        """Return the stored page, if a 304 for this request would be believed."""
        visit, record, strategy = Visit.of(request), crawl.record, crawl.plan.strategy
        is_for_product = (
            visit.kind in (Kind.KNOWN, Kind.TARGET)
            or (visit.kind in GUESSES and strategy.covers_site)
            or not strategy.follows_lists
        )
        is_direct = not ("redirect_urls" in request.meta or _IS_CHECK in request.meta)
        # Under a tight cap the cards come too late to contradict a page.
        if not (is_for_product and is_direct) or self._has_cache or record.state.has_tight_cap:
            return None
        stored = self._with_validator(crawl.plan, PageKey.of_product(request.url))
        if not stored or record.state.has_lied or self._has_lied_before(crawl.plan):
            return None
        card = record.cards.get(visit.key)
        is_contradicted = card and card.price and Decimal(card.price) != _offers(stored)[0][0]
        return None if is_contradicted else stored

    def _with_validator(self, plan: SitePlan, key: PageKey) -> StoredPage | None:
        stored = self._pages.get(plan, key)
        return stored if stored and (stored.etag or stored.modified) else None

    def _has_lied_before(self, plan: SitePlan) -> bool:
        query = "SELECT 1 FROM site_runs WHERE site = ? AND has_lied LIMIT 1"
        return self._history.row(query, plan.site) is not None


def is_conditional(request: Request) -> bool:
    return "If-None-Match" in request.headers or "If-Modified-Since" in request.headers


def _variety(request: Request, names: list[str]) -> dict[str, str]:
    """Return digests of the headers that a page varies by, which may be cookies."""
    return {name: digest(request.headers.getlist(name)) for name in names}


def _offers(page: StoredPage) -> list[tuple[Decimal, str | None, str | None]]:
    sightings = filter(None, map(Sighting.of, page.items))
    return [(Decimal(s.price or 0), s.currency, s.availability) for s in sightings]


class Conditional(Component):
    """Downloader middleware: it stands late, where a request has all its headers."""

    def process_request(self, request: Request) -> None:
        spider: Any = self._crawler.spider
        if spider.unchanged and is_ours(request):
            spider.unchanged.make_conditional(spider.crawls[Visit.of(request).site], request)
