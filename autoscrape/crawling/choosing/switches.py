"""Parameters that different pages add to their own URLs: they only switch or filter."""

from __future__ import annotations

from typing import NamedTuple
from urllib.parse import urlencode
from zlib import crc32

from autoscrape.crawling.choosing import links, places
from autoscrape.crawling.frontier import Frontier
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_identity import url_identity, without_parameters
from autoscrape.extraction.text.url_meaning import is_identifying, is_routing, page_number

_FLAGS = ("0", "1")


class Variation(NamedTuple):
    added: dict[str, str]
    base: str  # the page's URL without those parameters


def variation(url: str, page_url: str) -> Variation | None:
    """For a link that only adds to the page's own URL."""
    added = dict(sorted(urls.query_of(url).items() - urls.query_of(page_url).items()))
    if not added or page_number(f"?{urlencode(added)}"):
        return None
    if any(is_identifying(name) or is_routing(name, value) for name, value in added.items()):
        return None
    base, linked = (
        without_parameters(address, lambda name, _: name in added) for address in (page_url, url)
    )
    return Variation(added, base) if url_identity(base) == url_identity(linked) else None


def is_suspect(page: Page, varied: Variation) -> bool:
    """It adds no id, and not just what all links carry and this page's URL happens to lack."""
    return not varied.added.items() <= links.site_parameters(page).items() and all(
        name not in _counting(page) if value in _FLAGS else not value[-1].isdigit()
        for name, value in varied.added.items()
    )


@memoized
def _counting(page: Page) -> set[str]:
    """The parameters whose 0 or 1 is one value among others."""
    pairs = (pair for link in links.all_links(page) for pair in urls.query_of(link.url).items())
    return {name for name, value in pairs if value not in _FLAGS}


def note(frontier: Frontier, site: str, page: Page, varied: Variation, is_product: bool) -> None:
    """A suspect is a switch once two pages offer it that differ both in place and in name."""
    query = urlencode(varied.added)
    # A 0 or 1 may also number listings' pages or products' variants, but hardly both.
    is_a_flag = all(value in _FLAGS for value in varied.added.values())
    place = is_product, "" if is_a_flag else places.bare_identity(varied.base)
    name = page.title, [page.tree.text_of(node) for node in page.tree.by_tag["h1"][:2]]
    own = [str(crc32(repr(trait).encode())) for trait in (place, name)]
    first = frontier.first(f"offered {site} {query}", " ".join(own)).split()
    if set(own).isdisjoint(first):
        for pair in varied.added.items():
            frontier.claim(_key(site, *pair), query)


def is_switched(frontier: Frontier, site: str, url: str) -> bool:
    """Whether the URL carries all the parameters of a known switch."""
    carried = urls.query_of(url).items()
    keys = filter(frontier.knows, (_key(site, *pair) for pair in carried))
    return any(urls.query_of(f"?{frontier.first(key, '')}").items() <= carried for key in keys)


def _key(site: str, name: str, value: str) -> str:
    return f"switch {site} {name}={value}"
