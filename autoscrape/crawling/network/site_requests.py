"""Giving each request its own site's slot, headers and cookies."""

from __future__ import annotations

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.redirect import MetaRefreshMiddleware
from scrapy.http import Response

from autoscrape.crawling.visit import asked_url
from autoscrape.plugin.component import Component
from autoscrape.plugin.site_rules import NO_RULES, RulesBySite
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

UNTHROTTLED = "autoscrape unthrottled"  # the slot of requests that keep their pace otherwise
FOR_BROWSER = "autoscrape_for_browser"  # in a request's meta
AS_GUEST = "autoscrape_as_guest"  # in a request's meta: it goes without the session's cookies
PAGE_COOKIES = "autoscrape_page_cookies"  # in a request's meta: those that its rendered page has
_OWN_COOKIES, _ADDED = "autoscrape_guest_cookies", "site_headers"


class SiteRequests(Component):
    """Downloader middleware: `www` shares its site's delay, and each port is a site."""

    def __init__(self, crawler: Crawler) -> None:
        self._sites = RulesBySite(crawler.settings.get("AUTOSCRAPE_SITES"))
        self._slots = crawler.settings.getdict("DOWNLOAD_SLOTS")
        self._slot_names: dict[str, str] = {Site.of(f"//{name}"): name for name in self._slots}

    def process_request(self, request: Request) -> None:
        rules, meta = self._sites.of(request.url), request.meta
        is_paced = rules.delay is not None or meta.get(FOR_BROWSER)
        host = Site.of(request.url)
        slot = self._slot_names.get(host) or self._slot_names.get(host.rpartition(":")[0]) or host
        meta["download_slot"] = slot = UNTHROTTLED if is_paced else slot
        meta["autothrottle_dont_adjust_delay"] = "delay" in self._slots.get(slot, ())
        if meta.get(AS_GUEST):
            meta["dont_merge_cookies"] = True
        for name in meta.pop(_ADDED, ()):  # a redirect may have left the site
            request.headers.pop(name, None)
        if rules.headers:
            request.headers.update(rules.headers)
            meta[_ADDED] = list(rules.headers)


class SiteCookies(SiteRequests):
    """Downloader middleware, after the cookie jar's: the user's cookies win over the site's."""

    def process_request(self, request: Request) -> None:
        is_same_site = Site.of(request.url) == Site.of(asked_url(request))
        of_page = request.meta.get(PAGE_COOKIES, {}) if is_same_site else {}
        rules = NO_RULES if request.meta.get(AS_GUEST) else self._sites.of(request.url)
        if request.meta.get(AS_GUEST):
            _as_guest(request)
        typed = [value for name, value in rules.headers.items() if name.lower() == "cookie"]
        if rules.cookies or typed or of_page:
            sent = (request.headers.get("Cookie") or b"").decode("latin-1")
            lines = [sent, *map("=".join, of_page.items()), *typed]
            pairs = (pair.strip().partition("=") for pair in ";".join(lines).split(";"))
            cookies = {name: value for name, _, value in pairs if name} | rules.cookies
            request.headers["Cookie"] = "; ".join(map("=".join, cookies.items()))

    def process_response(self, request: Request, response: Response) -> Response:
        """Ahead of redirects, which would carry them to another port of the host."""
        if self._sites.of(request.url).cookies or request.meta.get(PAGE_COOKIES):
            request.headers.pop("Cookie", None)
        if request.meta.get(AS_GUEST) and Site.of(request.url) == Site.of(asked_url(request)):
            given = [line.partition(b";")[0] for line in response.headers.getlist("Set-Cookie")]
            request.meta[_OWN_COOKIES] = [*request.meta.get(_OWN_COOKIES, ()), *given]
        return response


def _as_guest(request: Request) -> None:
    """Some sites set a cookie and redirect back. Other pages get none, or a switch would hold."""
    request.headers.pop("Cookie", None)
    is_back = PageKey.of(request.url) == PageKey.of(asked_url(request))
    if is_back and (cookies := request.meta.get(_OWN_COOKIES)):
        request.headers["Cookie"] = b"; ".join(cookies)


class Refreshes(MetaRefreshMiddleware):
    """A page that refreshes to itself is a page."""

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        result: Request | Response = super().process_response(request, response)
        return response if PageKey.of(result.url) == PageKey.of(response.url) else result
