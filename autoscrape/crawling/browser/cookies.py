"""The cookies that a page's scripts may read and set."""

from __future__ import annotations

from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware

from autoscrape.crawling.network.site_requests import AS_GUEST
from autoscrape.extraction.text import urls


def readable_cookies(crawler: Crawler, request: Request, url: str) -> list[dict[str, Any]]:
    """Return the session's cookies for the page's host, as the browser takes them."""
    middleware = crawler.get_downloader_middleware(CookiesMiddleware)
    if not middleware or request.meta.get(AS_GUEST):
        return []
    host = urls.split(url).hostname or ""
    return [
        {"name": cookie.name, "value": cookie.value or "", "domain": host, "path": cookie.path}
        for cookie in middleware.jars[request.meta.get("cookiejar")]
        if f".{host}".endswith("." + cookie.domain.strip(".").removesuffix(".local"))
        if not any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "Httponly")))
        if not cookie.name.startswith("__")  # The browser refuses these without their own flags.
    ]
