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

_FEW_SITEMAPS = 10


class Sitemaps:
    def __init__(self, crawler: Crawler) -> None:
        self._named: dict[Site, list[str]] = {}
        crawler.signals.connect(self._note_robots_txt, signals.response_received)

    def _note_robots_txt(self, response: Response, request: Request) -> None:
        """The file is fetched for its rules anyway, so its sitemaps cost no request."""
        if (origin := request.meta.get(FOR_ROBOTS)) and response.status in (200, 404, 410):
            self._named[Site.of(origin)] = indexes.sitemaps_in_robots(response)

    def first_leads(self, url: str, visit: Visit) -> Iterator[Lead]:
        return _leads(url, visit, self._named.get(visit.scope.host))


def without_robots_txt(url: str, visit: Visit) -> Iterator[Lead]:
    if url.endswith("/robots.txt"):
        yield from _leads(url, visit, [])


def leads_in(response: Response, visit: Visit) -> Iterator[Lead]:
    if visit.key.endswith("/robots.txt?"):
        yield from _leads(response.url, visit, indexes.sitemaps_in_robots(response))
    hops, entries = visit.fruitless_hops, [*indexes.entries(response)]
    for url in _of_its_store([url for url, is_sitemap in entries if is_sitemap], visit):
        if hops < MAX_FRUITLESS_HOPS and not is_foreign_sitemap(url, visit):
            yield Lead(url, visit._replace(fruitless_hops=hops + 1), Kind.SITEMAP)
    for url, is_sitemap in entries:
        if not is_sitemap and page_links.is_page(url) and not page_links.is_small_print(url):
            kind = Kind.TARGET if visit.kind == Kind.FEED else Kind.MAPPED
            yield Lead(url, visit._replace(fruitless_hops=0, place=Place.SITEMAP), kind)


def _leads(url: str, visit: Visit, named: list[str] | None) -> Iterator[Lead]:
    """`named` holds the sitemaps in robots.txt, and is None while that is unread."""
    usual = [f"{visit.scope.folder}/sitemap.xml"]
    for href in ["/robots.txt"] if named is None else _of_its_store(named, visit) or usual:
        yield Lead(urls.absolute(url, href) or url, visit._replace(fruitless_hops=0), Kind.SITEMAP)


def _of_its_store(sitemaps: list[str], visit: Visit) -> list[str]:
    """A mall may have thousands. Unless they are few, a store reads those that bear its name."""
    name = visit.scope.folder.rpartition("/")[2]
    return [url for url in sitemaps if name in url or len(sitemaps) <= _FEW_SITEMAPS]
