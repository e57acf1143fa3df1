"""The categories under a category."""

from __future__ import annotations

from collections.abc import Iterator

from lxml import etree

from autoscrape.crawling.links.page_links import Link, all_links, page_links
from autoscrape.extraction.blocks.cards import card_around
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_meaning import is_identifying
from autoscrape.urls.page_key import PageKey

_SITE_WIDE = frozenset(
    "<nav> <header> <footer> <aside> nav header footer side crumb pager related".split()
)


def subcategories(page: Page) -> Iterator[tuple[Link, bool]]:
    """Each likely one's link, and whether it surely is one."""
    here = page.url or ""
    entries = {
        entry
        for link in all_links(page)
        if PageKey.of_list(link.url) == PageKey.of_list(here) and not _is_crumb(page, link)
        if (entry := next(link.element.iterancestors("li"), None)) is not None
    }
    for link in (link for link in page_links(page) if not link.is_spare):
        card = card_around(page, link.node)
        if PageKey.of_list(link.url) == PageKey.of_list(here) or (
            card and page.prices_in(card.node)
        ):
            continue
        if _extends(link.url, here) or _is_nested(link.element, entries):
            yield link, True
        elif link.node != NOWHERE and _follows_heading(page, link.node):
            yield link, False


def lies_under(page: Page, category: str) -> bool:
    """Judge by its breadcrumb trail. Without one, the link that led here is trusted."""
    trail = [link.url for link in all_links(page) if _is_crumb(page, link)]
    return not trail or any(PageKey.of_list(url) == category for url in trail)


def _is_crumb(page: Page, link: Link) -> bool:
    return link.node != NOWHERE and "crumb" in page.region(link.node)


def _is_nested(link: etree._Element, entries: set[etree._Element]) -> bool:
    """In a menu's list under the current category's own entry."""
    return not entries.isdisjoint(list(link.iterancestors("li"))[1:])


def _follows_heading(page: Page, node: int) -> bool:
    heading = next(iter(page.tree.by_tag["h1"]), NOWHERE)
    return node > heading and _SITE_WIDE.isdisjoint(page.region(node))


def _extends(url: str, category: str) -> bool:
    """As `/desk/trays` does `/desk`, and `?path=20_26` does `?path=20`."""
    path, own = (PageKey.of(address).address for address in (url, category))
    ids = {name: v for name, v in urls.query_of(category).items() if is_identifying(name)}
    if path != own:
        stem = own.removesuffix(".html")
        return "/" in stem and not ids and path.startswith(stem + "/")
    theirs = urls.query_of(url)
    longer = [name for name, value in ids.items() if theirs.get(name) != value]
    return len(longer) == 1 and theirs.get(longer[0], "").startswith(ids[longer[0]] + "_")
