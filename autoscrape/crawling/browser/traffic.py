"""A rendered page's requests. Scrapy makes them all, so they follow the crawl's own rules."""

from __future__ import annotations

import asyncio
import json
import logging
import re
from contextlib import suppress
from typing import Any

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response, TextResponse
from scrapy.http.request import NO_CALLBACK

from autoscrape.crawling.browser.cookies import readable_cookies
from autoscrape.crawling.browser.loops import run_on
from autoscrape.crawling.network.site_requests import AS_GUEST, FOR_BROWSER, PAGE_COOKIES
from autoscrape.extraction.document.parsing import MAX_SIZE
from autoscrape.extraction.text.domains import domain_of
from autoscrape.extraction.text.url_meaning import is_action
from autoscrape.plugin.site_rules import SiteRules
from autoscrape.plugin.stylesheets import may_load
from autoscrape.urls.page_key import PageKey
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
_BUSY = (408, 429, 500, 502, 503, 504)
_PAUSES = (0.5, 1.5, 0)  # So many seconds follow each failed try.
_MODULE = re.compile(
    rb"""(?:^|[;}])\s*(?:import\s*["'{*]|import \w+ ?(?:,|from)|export[\s{*])|import\.meta""", re.M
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
        self.may_navigate = self.may_send = True
        self.refused_page: str | None = None  # A script wanted to go there.
        self.failed: list[str] = []  # The site itself failed on these requests, however often.
        assert page.request
        self._cookies = readable_cookies(crawler, page.request, page.url)

    async def attach(self, context: Any) -> None:
        self._context = context
        await context.add_cookies(self._cookies)
        await context.route("**", self._answer)

    async def _answer(self, route: Any) -> None:
        self.pending += 1
        self.count += 1
        try:
            if self.count == 1:  # the page itself is already here
                headers = {"content-type": "text/html; charset=utf-8"} | _set_cookies(self._page)
                await route.fulfill(body=self._page.text, headers=headers)
            elif self._is_allowed(route.request):
                response = await self._fetch(route.request)
                sent = response.headers.to_unicode_dict()
                headers = {str(n): str(sent[n]) for n in sent if n.lower() not in _UNDONE}
                body = _forwarding(route.request, response) or response.body
                headers |= _set_cookies(response)
                await route.fulfill(status=response.status, headers=headers, body=body)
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
        if kind not in _STATIC and not self.may_send:
            return False
        if kind == "document":
            is_own = request.frame.parent_frame is None and Site.of(url) == Site.of(self._page.url)
            if not (is_own and request.method == "GET"):
                return False
            if not self.may_navigate:
                self.refused_page = url
                return False
        is_denied = any(pattern.search(url) for pattern in self._rules.deny)
        return not is_denied and (kind in _STATIC or not is_action(url))

    async def _fetch(self, asked: Any) -> Response:
        """A page seldom asks twice, so what the site fails on is tried again here."""
        if asked.url in self._cache:
            return self._cache[asked.url]
        if domain_of(asked.url) != domain_of(self._page.url):
            return await self._download(asked)
        response = None
        for pause in _PAUSES:
            try:
                if (response := await self._download(asked)).status not in _BUSY:
                    return response
            except IgnoreRequest:
                raise
            except Exception as error:
                logger.debug("%s failed: %r", asked.url, error)
            await asyncio.sleep(pause)
        self.failed.append(asked.url.partition("?")[0])
        return response or Response(asked.url, status=504)

    async def _download(self, asked: Any) -> Response:
        assert self._page.request
        assert self._crawler.engine
        first = self._page.request
        headers = {name: v for name, v in asked.headers.items() if not name.startswith(_OURS)}
        cookies = {c["name"]: c["value"] for c in await self._context.cookies(asked.url)}
        meta = {FOR_BROWSER: True, "allow_offsite": True, "dont_retry": True}
        meta |= {k: first.meta[k] for k in ("proxy", "cookiejar", AS_GUEST) if k in first.meta}
        if "proxy" in meta and "Proxy-Authorization" in first.headers:
            headers["Proxy-Authorization"] = first.headers["Proxy-Authorization"]
        request = Request(
            asked.url,
            NO_CALLBACK,
            asked.method,
            headers,
            asked.post_data_buffer,
            meta=meta | {"download_maxsize": MAX_SIZE, PAGE_COOKIES: cookies},
        )
        response = await run_on(self._scrapys_loop, self._crawler.engine.download_async(request))
        if asked.resource_type in _STATIC and response.status == 200:
            self._cache[asked.url] = self._cache[response.url] = response
        return response


def _set_cookies(response: Response) -> dict[str, str]:
    lines = b"\n".join(response.headers.getlist("Set-Cookie")).decode("latin-1")
    return {"set-cookie": lines} if lines else {}


def _forwarding(asked: Any, response: Response) -> str | None:
    """The browser sees no redirect. A moved module is imported, so it resolves from its place."""
    is_moved = asked.resource_type == "script" and PageKey.of(asked.url) != PageKey.of(response.url)
    if not (is_moved and _MODULE.search(response.body)):
        return None
    place = json.dumps(response.url)
    return f"import * as all from {place}; export * from {place}; export default all.default;"
