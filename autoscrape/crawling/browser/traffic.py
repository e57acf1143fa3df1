"""A rendered page's requests. Scrapy makes them all, so they follow the crawl's own rules."""

from __future__ import annotations

import asyncio
import logging
from contextlib import suppress
from typing import Any

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from scrapy.http.request import NO_CALLBACK

from autoscrape.crawling.browser.loops import run_on
from autoscrape.crawling.network.site_requests import FOR_BROWSER
from autoscrape.extraction.document.parsing import MAX_SIZE
from autoscrape.extraction.text.url_meaning import is_action
from autoscrape.plugin.site_rules import SiteRules
from autoscrape.plugin.stylesheets import may_load
from autoscrape.urls.site import Site

logger = logging.getLogger("autoscrape")

_STATIC = ("script", "stylesheet")
_WANTED = (*_STATIC, "document", "xhr", "fetch")
_MAX_REQUESTS = 500  # of one page
_OURS = (
    "user-agent",
    "accept-language",
    "accept-encoding",
    "cookie",
    "host",
    "content-length",
    "sec-",
)
_UNDONE = (
    "content-encoding",
    "content-length",
    "transfer-encoding",
    "set-cookie",
    "refresh",
    "link",
)
_CACHE_SIZE = 50_000_000  # bytes of scripts and sheets


def resource_cache() -> LRUCache[str, Response]:
    return LRUCache(_CACHE_SIZE, lambda response: len(response.body) + 1000)


class Traffic:
    def __init__(
        self, crawler: Crawler, page: TextResponse, rules: SiteRules, cache: LRUCache[str, Response]
    ) -> None:
        self._crawler, self._page, self._rules, self._cache = crawler, page, rules, cache
        self._scrapys_loop = asyncio.get_running_loop()  # The other methods run on the browser's.
        self.pending = self.count = 0
        self.may_navigate = True

    async def answer(self, route: Any) -> None:
        self.pending += 1
        self.count += 1
        try:
            if self.count == 1:  # the page itself is already here
                await route.fulfill(body=self._page.text, content_type="text/html; charset=utf-8")
            elif self._is_allowed(route.request):
                response = await self._fetch(route.request)
                sent = response.headers.to_unicode_dict()
                headers = {name: sent[name] for name in sent if name.lower() not in _UNDONE}
                await route.fulfill(status=response.status, headers=headers, body=response.body)
            else:
                await route.abort("aborted")
        except Exception as error:  # whatever it is, the page goes on without this
            logger.debug("The browser did not get %s: %r", route.request.url, error)
            with suppress(Exception):
                await route.abort("aborted")
        finally:
            self.pending -= 1

    def _is_allowed(self, request: Any) -> bool:
        url, kind = request.url, request.resource_type
        if kind not in _WANTED or self.count > _MAX_REQUESTS or not may_load(url, self._page.url):
            return False
        if kind == "document":
            is_own = request.frame.parent_frame is None and Site.of(url) == Site.of(self._page.url)
            if not (is_own and self.may_navigate and request.method == "GET"):
                return False
        is_denied = any(pattern.search(url) for pattern in self._rules.deny)
        return not is_denied and (kind in _STATIC or not is_action(url))

    async def _fetch(self, asked: Any) -> Response:
        if asked.url in self._cache:
            return self._cache[asked.url]
        assert self._page.request
        assert self._crawler.engine
        first = self._page.request
        headers = {name: v for name, v in asked.headers.items() if not name.startswith(_OURS)}
        meta = {FOR_BROWSER: True, "allow_offsite": True, "dont_retry": True}
        meta |= {k: first.meta[k] for k in ("proxy", "cookiejar") if k in first.meta}
        if "proxy" in meta and "Proxy-Authorization" in first.headers:
            headers["Proxy-Authorization"] = first.headers["Proxy-Authorization"]
        request = Request(
            asked.url,
            NO_CALLBACK,
            asked.method,
            headers,
            asked.post_data_buffer,
            meta=meta | {"download_maxsize": MAX_SIZE},
        )
        response = await run_on(self._scrapys_loop, self._crawler.engine.download_async(request))
        if asked.resource_type in _STATIC and response.status == 200:
            self._cache[asked.url] = response
        return response
