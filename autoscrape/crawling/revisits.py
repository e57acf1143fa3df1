"""A crawl with a history: known products first, unchanged pages for free, and what has gone."""

from __future__ import annotations

import hashlib
import json
import zlib
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from autoscrape.catalogue.history import History
from autoscrape.catalogue.sightings import now
from autoscrape.crawling.exporting.false_pages import has_gone
from autoscrape.crawling.plan import SitePlan, digest
from autoscrape.crawling.records.items import item_from
from autoscrape.crawling.records.state import StoredPage
from autoscrape.crawling.requests import is_ours
from autoscrape.crawling.scheduling.site_crawl import SiteCrawl
from autoscrape.crawling.visit import Kind, Lead, Visit, asked_url
from autoscrape.items import Product
from autoscrape.plugin.analysis import Analysis, AnalysisRegistry
from autoscrape.plugin.component import Component
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.routes import as_query
from autoscrape.urls.site import Site

_VALIDATORS = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}


class Revisits:
    """It only reads the history. What it learns goes into the site's record."""

    def __init__(self, crawler: Crawler) -> None:
        settings, self._registry = crawler.settings, AnalysisRegistry.of(crawler)
        self._history = History(settings["AUTOSCRAPE_HISTORY"], creates=True)
        paths = filter(None, map(settings.get, ("AUTOSCRAPE_MODEL", "AUTOSCRAPE_WORDS")))
        files = [hashlib.sha256(Path(path).read_bytes()).hexdigest() for path in paths]
        wanted, least = self._registry.wanted, self._registry.min_confidence
        self._setup = [version("scrapy-autoscrape"), files, wanted, least]

    def leads(self, crawl: SiteCrawl) -> Iterator[Lead]:
        """A crawl of part of a site only checks, at its end, those that it did not meet."""
        plan, state = crawl.plan, crawl.record.state
        if state.has_queued_known or not plan.strategy.follows_lists:
            return
        state.has_queued_known = True
        for key, url in self._history.known_pages(plan.site, plan.origin):
            visit = Visit(plan.site, Site.of(url), Kind.START, PageKey())
            if plan.strategy.covers_site:
                yield Lead(as_query(url), visit, Kind.KNOWN, PageKey.of_product(url))
            else:
                yield Lead(as_query(url), visit, Kind.CHECK, key)

    def _stored(self, plan: SitePlan, request: Request) -> Any:
        """A stored page will do only where its links are not needed."""
        if Visit.of(request).kind in (Kind.KNOWN, Kind.TARGET) or not plan.strategy.follows_lists:
            return self._history.page(PageKey.of_product(request.url), self._fingerprint(plan))
        return None

    def _fingerprint(self, plan: SitePlan) -> str:
        return digest([self._setup, plan.rules.written])

    def make_conditional(self, plan: SitePlan, request: Request) -> None:
        stored = self._stored(plan, request)
        for header, column in zip(_VALIDATORS, ("etag", "modified"), strict=True):
            request.headers.pop(header, None)  # It may be of the page that redirected here.
            if stored and stored[column]:
                request.headers[header] = stored[column].encode("latin-1")
                request.meta["handle_httpstatus_list"] = [304]

    def unchanged(self, crawl: SiteCrawl, request: Request) -> list[Product]:
        """After a 304, return the page's product and then its variants."""
        stored = self._stored(crawl.plan, request)
        rows = json.loads(zlib.decompress(stored["items"])) if stored else []
        rows = [values | {"scraped_at": now(), "site": str(crawl.plan.site)} for values in rows]
        crawl.record.variants[PageKey.of_product(request.url)] = rows[1:]
        return [*map(item_from, rows)]

    def remember(self, crawl: SiteCrawl, response: Response, analysis: Analysis) -> None:
        """Keep a page's product and variants. What a script loaded may change behind a 304."""
        etag, modified = (
            (response.headers.get(name) or b"").decode("latin-1") for name in _VALIDATORS.values()
        )
        is_keepable = (etag or modified) and not analysis.is_rendered
        wanted = self._registry.elected if is_keepable else ("currency",)
        drafts = [*analysis.result.drafts[:1], *analysis.variants]
        items = [dict(vars(draft.complete(wanted))) for draft in drafts]
        key = PageKey.of_product(response.url)
        crawl.record.variants[key] = items[1:]
        if is_keepable:
            fingerprint = self._fingerprint(crawl.plan)
            crawl.record.stored_pages[key] = StoredPage(etag, modified, fingerprint, items)

    def note_whereabouts(self, crawl: SiteCrawl, request: Request, analysis: Analysis) -> None:
        """Note whether the page that was asked for has gone or moved."""
        asked, earlier = PageKey.of(asked_url(request)), request.meta.get("redirect_urls", [])
        if has_gone(analysis, earlier):
            crawl.record.gone.add(asked)
        elif earlier:
            crawl.record.moved[asked] = PageKey.of(request.url)


class Conditional(Component):
    """Downloader middleware: asks only for what has changed since it was stored."""

    def process_request(self, request: Request) -> None:
        spider: Any = self._crawler.spider
        if spider.revisits and is_ours(request):
            spider.revisits.make_conditional(spider.crawls[Visit.of(request).site].plan, request)
