"""Whether a sibling host is part of a shop, or another shop on the same hosting domain."""

from __future__ import annotations

from autoscrape.crawling.links.page_links import all_links
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.signals.titles import title_parts
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.normalising import squash
from autoscrape.urls.site import Site


def note_home(record: SiteRecord, page: Page) -> None:
    """Keep what a start page says about its shop."""
    home = record.state.home
    home.hosts = sorted({*home.hosts, record.site, Site.of(page.url or "")})
    home.stated_name = home.stated_name or _stated_name(page)
    home.title_parts = home.title_parts or [*map(squash, title_parts(page.title))]


def is_sibling(record: SiteRecord, url: str | None) -> bool:
    hosts = record.state.home.hosts
    return bool(url and hosts) and not any(Site(host).holds(url or "") for host in hosts)


def is_neighbour(record: SiteRecord, page: Page) -> bool:
    """A shop's own page gives the shop's name, or its first link to a home page leads there."""
    home = record.state.home
    if record.site.folder or not is_sibling(record, page.url):  # A store's folder tells it.
        return False
    if home.stated_name and (name := _stated_name(page)):
        return name != home.stated_name
    homes = (link.url for link in all_links(page) if urls.split(link.url).path in ("", "/"))
    if (first := next(homes, None)) and not is_sibling(record, first):
        return False
    _, *after_the_product = [*map(squash, title_parts(page.title))] or [""]
    return not (after_the_product and {*after_the_product} <= {*home.title_parts})


def _stated_name(page: Page) -> str:
    return squash(page.markup.first("og:site_name"))
