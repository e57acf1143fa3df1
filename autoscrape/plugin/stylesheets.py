"""Fetching the style sheets that a crawl's pages link, each once."""

from __future__ import annotations

import logging
from collections import Counter, defaultdict

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from twisted.internet.defer import DeferredList, DeferredLock

from autoscrape.extraction.document.css.sheet import MAX_SHEET, Sheet
from autoscrape.extraction.document.css.sources import sources_of
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.domains import domain_of, is_public_name
from autoscrape.urls.site import Site

logger = logging.getLogger("autoscrape")

CACHE_SIZE = 60_000_000  # characters of CSS
MAX_A_SITE = 200  # downloads
_MAX_VERSIONS = 5  # queries of one path; more mean a time stamp that changes on every page
_ENTRY_SIZE = 1000
_TIMEOUT = 15  # seconds
_MISSING = Sheet("")


class Stylesheets:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._cache = LRUCache[str, Sheet](CACHE_SIZE, lambda sheet: len(sheet.css) + _ENTRY_SIZE)
        self._locks: dict[Site, DeferredLock] = defaultdict(DeferredLock)
        self._fetched: dict[Site, Counter[str]] = defaultdict(Counter)  # paths, by site

    def known(self, url: str) -> Sheet | None:
        return self._cache.get(url)

    async def of(self, page: Page) -> dict[str, Sheet]:
        """The page's sheets by URL. One that cannot be had is empty."""
        sheets: dict[str, Sheet] = {}
        lock = self._locks[Site.of(page.url or "")]
        # A site's next pages wait for its first one, rather than fetch the same sheets.
        await maybe_deferred_to_future(lock.acquire())
        try:
            while wanted := self._gather(page, sheets):  # a sheet may import more
                loads = [deferred_from_coro(self._load(url, page, sheets)) for url in wanted]
                await maybe_deferred_to_future(DeferredList(loads))
        finally:
            lock.release()
        return sheets

    def _gather(self, page: Page, sheets: dict[str, Sheet]) -> list[str]:
        """Put the known sheets into `sheets`, and return the URLs of the others."""
        fetched, wanted = self._fetched[Site.of(page.url or "")], []

        def find(url: str) -> Sheet:
            if url not in sheets:
                path = url.partition("?")[0]
                key = path if url not in self._cache and fetched[path] >= _MAX_VERSIONS else url
                sheets[url] = self._cache.get(key, _MISSING)
                if key not in self._cache and fetched.total() < MAX_A_SITE:
                    fetched[path] += 1
                    wanted.append(url)
            return sheets[url]

        sources_of(page.tree, page.base, find)
        return wanted

    async def _load(self, url: str, page: Page, sheets: dict[str, Sheet]) -> None:
        css = None
        try:
            css = _css_of(await self._download(url, page))
        except Exception as error:  # whatever it is, the page is read without this sheet
            logger.debug("No style sheet from %s: %r", url, error)
        sheets[url] = self._cache[url] = _MISSING if css is None else Sheet(css)
        if self._fetched[Site.of(page.url or "")][path := url.partition("?")[0]] >= _MAX_VERSIONS:
            self._cache[path] = sheets[url]
        if stats := self._crawler.stats:
            stats.inc_value(f"autoscrape/stylesheets/{'missing' if css is None else 'read'}")

    async def _download(self, url: str, page: Page) -> Response | None:
        engine = self._crawler.engine
        if not (engine and may_load(url, page.url)):
            return None
        meta = {"allow_offsite": True, "download_maxsize": MAX_SHEET, "download_timeout": _TIMEOUT}
        headers = {"Accept": "text/css,*/*;q=0.1"}
        return await engine.download_async(Request(url, NO_CALLBACK, headers=headers, meta=meta))


def may_load(url: str, page_url: str | None) -> bool:
    """A page's resources may lie on a delivery network, but not on a host with no public name."""
    return domain_of(url) == domain_of(page_url) or is_public_name(urls.split(url).hostname or "")


def _css_of(response: Response | None) -> str | None:
    """Not from an error page, whatever status it has."""
    if isinstance(response, TextResponse) and response.status == 200:
        return None if response.text.lstrip().startswith("<") else response.text
    return None
