"""Which of a page's links lead to other pages, and do nothing else."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from lxml import etree
from scrapy.linkextractors import IGNORED_EXTENSIONS

from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.text import currencies, urls
from autoscrape.extraction.text.domains import domain_of
from autoscrape.extraction.text.normalising import tidy
from autoscrape.extraction.text.url_meaning import (
    is_action,
    is_filtering,
    is_identifying,
    is_language,
    is_rearranging,
    is_routing,
    may_act,
    page_number,
    without_referrals,
)
from autoscrape.extraction.text.url_parameters import (
    is_referral,
    without_parameters,
)
from autoscrape.extraction.text.vocabulary import any_of
from autoscrape.urls.page_key import PageKey

_FILES = tuple(f".{extension}" for extension in (*IGNORED_EXTENSIONS, "json", "txt", "xml", "gz"))
_SMALL_PRINT = re.compile(
    rf"(?:/[a-z]{{2}}(?:-[a-z]{{2}})?)?(?:/(?:pages?|info\w*|content))?"
    rf"/{any_of('urls', 'small print')}(?:\.\w+)?/?",
    re.I,
)
_ACTION_WORDS = frozenset({"login", "basket", "wishlist", "buy", "notify", "command"})
_MAX_LINKS = 3000
_REMEMBERED_LINKS = 20_000
_MAX_TEXT = 200
_MAX_COMMAND = 30  # characters
_MOST_OF_A_TEXT = 0.6
_NEARLY_ALL = 0.8  # of a page's links


class Link(NamedTuple):
    url: str
    text: str
    element: etree._Element
    node: int  # NOWHERE in a large menu
    is_spare: bool = False  # It filters, is small print or asks robots to stay away.


def is_page(url: str) -> bool:
    return not (urls.split(url).path.lower().endswith(_FILES) or is_action(url))


def is_small_print(url: str) -> bool:
    return bool(_SMALL_PRINT.fullmatch(urls.split(url).path))


@memoized
def all_links(page: Page) -> list[Link]:
    """Those within the site, once for each text."""
    links, site = dict[tuple[str, str], Link](), domain_of(page.url)
    home = urls.absolute(page.url, "/") or ()
    for element, text, node in islice(_anchors(page), _MAX_LINKS):
        url = page.link(element.get("href", ""))
        if url and (url.startswith(home) or domain_of(url) == site):
            links.setdefault((url, text), Link(url, text, element, node))
    return list(links.values())


def _anchors(page: Page) -> Iterator[tuple[etree._Element, str, int]]:
    tree = page.tree
    for node in sorted([*tree.by_tag["a"], *tree.by_tag["area"]]):
        yield tree.elements[node], tree.text_of(node)[:_MAX_TEXT], node
    for menu in tree.menus:
        for element in menu.iter("a"):
            text = etree.tostring(element, method="text", encoding="unicode", with_tail=False)
            yield element, tidy(text)[:_MAX_TEXT], NOWHERE


@memoized
def site_parameters(page: Page) -> dict[str, str]:
    """What nearly all links carry with one value, such as `language=en`, belongs to the site."""
    addresses = {link.url for link in all_links(page)}
    carried = Counter(pair for url in addresses for pair in urls.query_of(url).items())
    # Links that only change such a parameter must not outvote it.
    switching = Counter(name for name, _ in carried)
    return {
        name: value
        for (name, value), count in carried.items()
        if count > 1
        and count >= _NEARLY_ALL * (len(addresses) - min(switching[name] - 1, count / 2))
        if not (is_routing(name, value) or is_identifying(name))
    }


def page_links(page: Page, known: Container[PageKey] = ()) -> list[Link]:
    """None plainly acts. Sorting and filters are left out of each, and a filter is a spare.

    Most of a page's links are its site's menus, so those to `known` pages are not judged again.
    """
    links = all_links(page)
    heeds_nofollow = sum(map(_is_nofollow, links)) < _NEARLY_ALL * len(links)
    links = [link for link in links if not ((key := _fixed_key(link.url)) and key in known)]
    acting = {link.url for link in links if _is_command(page, link) or _is_a_cart(page, link)}

    def is_idle(name: str, value: str) -> bool:
        return _may_be_idle(name, value) and site_parameters(page).get(name) != value

    found = []
    for link in links:
        if link.url in acting or not is_page(link.url) or _relays(page, link):
            continue
        plain = without_parameters(link.url, is_idle)
        dropped = urls.query_of(link.url).keys() - urls.query_of(plain)
        is_shunned = heeds_nofollow and _is_nofollow(link) and page_number(plain) is None
        keeps_the_site = not dropped or dropped.isdisjoint(site_parameters(page))
        if keeps_the_site and not (is_shunned and "?" in plain):
            found.append(link._replace(url=plain, is_spare=is_shunned or is_small_print(plain)))
        if dropped and all(map(is_filtering, dropped)):
            found.append(link._replace(is_spare=True))
    return found


def restyles(page: Page, url: str) -> bool:
    """Tell whether the link only shows its own page in another order, look or currency."""
    plain = _without_styles(url)
    return plain != url and PageKey.of(plain) == PageKey.of(_without_styles(page.url or ""))


def _without_styles(url: str) -> str:
    return without_parameters(url, lambda name, _: is_rearranging(name) and not is_filtering(name))


def _may_be_idle(name: str, value: str) -> bool:
    is_a_label = is_referral(name) and value.isalpha() and value.islower()
    return (is_rearranging(name) or is_a_label) and not is_language(name)


@lru_cache(maxsize=_REMEMBERED_LINKS)
def _fixed_key(url: str) -> PageKey | None:
    """Return the link's page, unless that depends on the page that holds the link."""
    is_fixed = without_parameters(url, _may_be_idle) == url
    return PageKey.of(without_referrals(url)) if is_fixed else None


def _is_nofollow(link: Link) -> bool:
    return "nofollow" in link.element.get("rel", "")


def _is_a_cart(page: Page, link: Link) -> bool:
    """A category named `/bag` has plain words for a link. A cart has an icon, a sum or a class."""
    if not may_act(link.url):
        return False
    is_styled = link.node != NOWHERE and "basket" in page.region(link.node)
    has_icon = next(link.element.iter("i", "svg"), None) is not None
    is_wordless = not any(map(str.isalpha, link.text))
    return is_styled or has_icon or is_wordless or any(map(str.isdigit, link.text))


def _relays(page: Page, link: Link) -> bool:
    """An advert's counter, or a link that does something and then sends the visitor on."""
    element, here = link.element, urls.split(page.url)
    is_advert = link.node != NOWHERE and not link.text and "advert" in page.region(link.node)
    if "sponsored" in element.get("rel", "") or (is_advert and element.get("target") == "_blank"):
        return True
    returns = {here.path, f"{here.path}?{here.query}"}
    values = urls.query_of(link.url).values()
    return any(value in returns or value.startswith(("http:", "https:")) for value in values)


def _is_command(page: Page, link: Link) -> bool:
    element = link.element
    if element.get("data-method", element.get("data-turbo-method", "get")).lower() != "get":
        return True
    text = link.text or element.get("title") or element.get("aria-label") or ""
    text = text or next((picture.get("alt", "") for picture in element.iter("img")), "")
    ending = urls.split(link.url).path.rpartition("/")[2]
    if {text.strip("$€£¥ "), ending} & (currencies.codes() - currencies.local_signs()):
        return True
    hits = (*page.lexicon.find(text), *page.lexicon.qualifiers.find(text))
    return any(
        (len(text) < _MAX_COMMAND and stop - start > _MOST_OF_A_TEXT * len(text))
        or ("command" in concepts and start < 3 and " " in text[start:stop])
        for start, stop, concepts in hits
        if not _ACTION_WORDS.isdisjoint(concepts)
    )


def is_facet(page: Page, link: Link) -> bool:
    """Sidebars of filters also hold categories, but those have other paths."""
    is_a_filter = link.node != NOWHERE and "filter" in page.region(link.node)
    return is_a_filter and urls.split(link.url).path == urls.split(page.url).path


def is_in_footer(page: Page, link: Link) -> bool:
    return link.node != NOWHERE and not {"footer", "<footer>"}.isdisjoint(page.region(link.node))


def is_left_to_the_pager(url: str, listing: str | None, next_page: str | None) -> bool:
    """A listing's own numbered pages, which the chain of next pages reaches."""
    number = page_number(url)
    linked, own = (
        PageKey.of_list(without_parameters(address, lambda name, _: is_rearranging(name)))
        for address in (url, next_page or listing or "")
    )
    if number is None or linked != own:
        return False
    return bool(next_page) or number == 1
