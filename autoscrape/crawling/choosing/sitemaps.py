"""From a site's robots.txt, through its sitemaps and feeds, to its pages."""

from __future__ import annotations

from collections.abc import Iterator

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from autoscrape.crawling.choosing import indexes, links
from autoscrape.crawling.choosing.languages import is_foreign_sitemap
from autoscrape.crawling.network.robots import FOR_ROBOTS
from autoscrape.crawling.visit import MAX_BARREN_HOPS, Lead, Visit
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_identity import host_of


class Sitemaps:
    def __init__(self, crawler: Crawler) -> None:
        self._named: dict[str, list[str]] = {}  # by host
        crawler.signals.connect(self._note_robots_txt, signals.response_received)

    def _note_robots_txt(self, response: Response, request: Request) -> None:
        """It is fetched anyway."""
        if (origin := request.meta.get(FOR_ROBOTS)) and response.status in (200, 404, 410):
            self._named[host_of(origin)] = indexes.sitemaps_in_robots(response)

    def first_leads(self, url: str, visit: Visit) -> Iterator[Lead]:
        named = self._named.get(visit.scope)
        for href in ["/robots.txt"] if named is None else named or ["/sitemap.xml"]:
            yield Lead(urls.absolute(url, href) or url, visit._replace(barren=0), "sitemap")

    def without_robots_txt(self, url: str, visit: Visit) -> Iterator[Lead]:
        if url.endswith("/robots.txt"):
            self._named[visit.scope] = []
            yield from self.first_leads(url, visit)

    def leads_in(self, response: Response, visit: Visit) -> Iterator[Lead]:
        if visit.key.endswith("/robots.txt?"):
            self._named[visit.scope] = indexes.sitemaps_in_robots(response)
            yield from self.first_leads(response.url, visit)
        for url, is_sitemap in indexes.entries(response):
            if is_sitemap:
                if visit.barren < MAX_BARREN_HOPS and not is_foreign_sitemap(url, visit):
                    yield Lead(url, visit._replace(barren=visit.barren + 1), "sitemap")
            elif links.is_page(url):
                kind = "target" if visit.kind == "feed" else "mapped"
                yield Lead(url, visit._replace(barren=0), kind)
