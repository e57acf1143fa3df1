"""Parameters that different pages add to their own URLs: they only switch or filter."""

from __future__ import annotations

from typing import NamedTuple
from urllib.parse import urlencode
from zlib import crc32

from autoscrape.crawling.links import page_links
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_meaning import is_identifying, is_routing, page_number
from autoscrape.extraction.text.url_parameters import without_parameters
from autoscrape.urls.page_key import PageKey

_FLAGS = ("0", "1")


class Variation(NamedTuple):
    added: dict[str, str]
    base: str  # the page's URL without those parameters


def variation(url: str, page_url: str) -> Variation | None:
    """Return what a link adds, where it only adds to the page's own URL."""
    added = dict(sorted(urls.query_of(url).items() - urls.query_of(page_url).items()))
    if not added or page_number(f"?{urlencode(added)}"):
        return None
    if any(is_identifying(name) or is_routing(name, value) for name, value in added.items()):
        return None
    base, linked = (
        without_parameters(address, lambda name, _: name in added) for address in (page_url, url)
    )
    return Variation(added, base) if PageKey.of(base) == PageKey.of(linked) else None


def is_suspect(page: Page, varied: Variation) -> bool:
    """It adds no id, and not just what all links carry and this page's URL happens to lack."""
    return not varied.added.items() <= page_links.site_parameters(page).items() and all(
        name not in _counting(page) if value in _FLAGS else not value[-1].isdigit()
        for name, value in varied.added.items()
    )


@memoized
def _counting(page: Page) -> set[str]:
    """The parameters whose 0 or 1 is one value among others."""
    pairs = (
        pair for link in page_links.all_links(page) for pair in urls.query_of(link.url).items()
    )
    return {name for name, value in pairs if value not in _FLAGS}


def note(record: SiteRecord, page: Page, varied: Variation, is_product: bool) -> None:
    """A suspect is a switch once two pages offer it that differ both in place and in name."""
    query = urlencode(varied.added)
    # A 0 or 1 may also number listings' pages or products' variants, but hardly both.
    is_a_flag = all(value in _FLAGS for value in varied.added.values())
    place = is_product, "" if is_a_flag else PageKey.of_ids(varied.base)
    name = page.title, [page.tree.text_of(node) for node in page.tree.by_tag["h1"][:2]]
    own = [str(crc32(repr(trait).encode())) for trait in (place, name)]
    first = record.suspects.setdefault(query, own)
    if set(own).isdisjoint(first):
        for pair in varied.added.items():
            record.switches.setdefault("=".join(pair), query)


def is_switched(record: SiteRecord, url: str) -> bool:
    """Tell whether the URL carries all the parameters of a known switch."""
    carried = urls.query_of(url).items()
    known = filter(None, (record.switches.get("=".join(pair)) for pair in carried))
    return any(urls.query_of(f"?{query}").items() <= carried for query in known)
