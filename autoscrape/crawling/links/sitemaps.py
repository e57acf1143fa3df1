"""From a site's robots.txt, through its sitemaps and feeds, to its pages."""

from __future__ import annotations

from collections.abc import Iterator

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from autoscrape.crawling.links import indexes, page_links
from autoscrape.crawling.links.languages import is_foreign_sitemap
from autoscrape.crawling.network.robots import FOR_ROBOTS
from autoscrape.crawling.visit import MAX_FRUITLESS_HOPS, Kind, Lead, Place, Visit
from autoscrape.extraction.text import urls
from autoscrape.urls.site import Site


class Sitemaps:
    def __init__(self, crawler: Crawler) -> None:
        self._named: dict[Site, list[str]] = {}
        crawler.signals.connect(self._note_robots_txt, signals.response_received)

    def _note_robots_txt(self, response: Response, request: Request) -> None:
        """The file is fetched for its rules anyway, so its sitemaps cost no request."""
        if (origin := request.meta.get(FOR_ROBOTS)) and response.status in (200, 404, 410):
            self._named[Site.of(origin)] = indexes.sitemaps_in_robots(response)

    def first_leads(self, url: str, visit: Visit) -> Iterator[Lead]:
        return _leads(url, visit, self._named.get(visit.scope))


def without_robots_txt(url: str, visit: Visit) -> Iterator[Lead]:
    if url.endswith("/robots.txt"):
        yield from _leads(url, visit, [])


def leads_in(response: Response, visit: Visit) -> Iterator[Lead]:
    if visit.key.endswith("/robots.txt?"):
        yield from _leads(response.url, visit, indexes.sitemaps_in_robots(response))
    hops = visit.fruitless_hops
    for url, is_sitemap in indexes.entries(response):
        if is_sitemap:
            if hops < MAX_FRUITLESS_HOPS and not is_foreign_sitemap(url, visit):
                yield Lead(url, visit._replace(fruitless_hops=hops + 1), Kind.SITEMAP)
        elif page_links.is_page(url) and not page_links.is_small_print(url):
            kind = Kind.TARGET if visit.kind == Kind.FEED else Kind.MAPPED
            yield Lead(url, visit._replace(fruitless_hops=0, place=Place.SITEMAP), kind)


def _leads(url: str, visit: Visit, named: list[str] | None) -> Iterator[Lead]:
    """`named` holds the sitemaps in robots.txt, and is None while that is unread."""
    for href in ["/robots.txt"] if named is None else named or ["/sitemap.xml"]:
        yield Lead(urls.absolute(url, href) or url, visit._replace(fruitless_hops=0), Kind.SITEMAP)
