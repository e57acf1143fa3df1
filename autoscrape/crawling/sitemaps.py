"""From a site's robots.txt, through its sitemaps and feeds, to its pages."""

from __future__ import annotations

from collections.abc import Iterator

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from autoscrape._scrapy_internals import is_for_robots_txt
from autoscrape.crawling import indexes, links
from autoscrape.crawling.visit import MAX_BARREN_HOPS, Lead, Visit
from autoscrape.extraction.text import urls


class Sitemaps:
    def __init__(self, crawler: Crawler) -> None:
        self._named: dict[str, list[str]] = {}  # by host
        crawler.signals.connect(self._note_robots_txt, signals.response_received)

    def _note_robots_txt(self, response: Response, request: Request) -> None:
        """Scrapy fetches it anyway."""
        if is_for_robots_txt(request):
            asked = request.meta.get("redirect_urls", [request.url])[0]
            self._named[links.host_of(asked)] = indexes.sitemaps_in_robots(response)

    def first_leads(self, url: str, visit: Visit) -> Iterator[Lead]:
        named = self._named.get(visit.scope)
        for href in ["/robots.txt"] if named is None else named or ["/sitemap.xml"]:
            yield Lead(urls.absolute(url, href) or url, visit, "sitemap")

    def leads_in(self, response: Response, visit: Visit) -> Iterator[Lead]:
        if response.url.endswith("/robots.txt"):
            self._named[visit.scope] = indexes.sitemaps_in_robots(response)
            yield from self.first_leads(response.url, visit)
        for url, is_sitemap in indexes.entries(response):
            if is_sitemap:
                if visit.barren < MAX_BARREN_HOPS:
                    yield Lead(url, visit._replace(barren=visit.barren + 1), "sitemap")
            elif links.is_page(url):
                kind = "target" if visit.kind == "feed" else "mapped"
                yield Lead(url, visit._replace(barren=0), kind)
