"""Which links are worth a request, and which URLs are the same page."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lxml import etree
from scrapy.linkextractors import IGNORED_EXTENSIONS

from autoscrape.extraction.document.page import Page
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.normalising import squash, tidy
from autoscrape.extraction.text.sites import site_of
from autoscrape.extraction.text.url_identity import url_identity
from autoscrape.extraction.text.url_meaning import is_action, list_identity, page_number
from autoscrape.extraction.text.vocabulary import any_of
from autoscrape.items import Article, Product

_FILES = tuple(f".{extension}" for extension in (*IGNORED_EXTENSIONS, "json", "txt", "xml", "gz"))
_SMALL_PRINT = re.compile(rf"/{any_of('urls', 'small print')}(?:\.\w+)?/?$", re.I)
_REARRANGING = re.compile(any_of("urls", "rearranging parameters"), re.I)
_IDENTIFYING = re.compile(any_of("urls", "identifying parameters"), re.I)
_DIGITS = re.compile(r"\d+")
_ACTION_WORDS = frozenset({"login", "basket", "wishlist", "buy"})
_MAX_LINKS = 3000


class Link(NamedTuple):
    url: str
    text: str
    is_facet: bool


def host_of(url: str) -> str:
    return urls.split(url).netloc.rpartition("@")[2].lower().removeprefix("www.")


def is_within(url: str, scope: str) -> bool:
    """On the host or under it. Its siblings may be other shops on one hosting domain."""
    host = host_of(url)
    return host == scope or (
        host.endswith("." + scope) and site_of(url) == site_of(f"http://{scope}")
    )


def is_page(url: str) -> bool:
    path = urls.split(url).path
    return not (path.lower().endswith(_FILES) or is_action(url) or _SMALL_PRINT.search(path))


def page_links(page: Page) -> Iterator[Link]:
    """Links to pages. None leads to a cart or an account, or only rearranges a list."""
    seen = set[str]()
    for element, text, is_facet in islice(_anchors(page), _MAX_LINKS):
        if (href := element.get("href", "")) in seen or not (url := page.link(href)):
            continue
        if not is_page(url) or rearranges(url) or _is_command(page, text):
            seen.add(href)
            continue
        if text:  # the same link may follow with words, after its picture
            seen.add(href)
        yield Link(url, text, is_facet or "nofollow" in element.get("rel", ""))


def _anchors(page: Page) -> Iterator[tuple[etree._Element, str, bool]]:
    """Each link's element and text, and whether it stands among filters."""
    tree = page.tree
    for node in sorted([*tree.by_tag["a"], *tree.by_tag["area"]]):
        yield tree.elements[node], tree.text_of(node)[:200], "filter" in page.region(node)
    for menu in tree.menus:
        for element in menu.iter("a"):
            text = etree.tostring(element, method="text", encoding="unicode", with_tail=False)
            yield element, tidy(text)[:200], False


def rearranges(url: str) -> bool:
    """Whether the URL only sorts or filters a list."""
    return any(map(_REARRANGING.search, urls.query_of(url)))


def is_left_to_the_pager(url: str, listing: str | None, next_page: str | None) -> bool:
    """A listing's own numbered pages: the chain of next pages is never given up on."""
    number = page_number(url)
    if number is None or list_identity(url) != list_identity(next_page or listing or ""):
        return False
    return bool(next_page) or number == 1


def _is_command(page: Page, text: str) -> bool:
    return len(text) < 30 and any(
        not _ACTION_WORDS.isdisjoint(concepts) and stop - start > 0.6 * len(text)
        for start, stop, concepts in page.lexicon.find(text)
    )


def bare_identity(url: str) -> str:
    """A URL's identity without those parameters that name no product."""
    kept = (f"{key}={value}" for key, value in urls.query_of(url).items() if is_identifying(key))
    return url_identity(f"{url.partition('?')[0]}?{'&'.join(kept)}")


def item_identity(item: Product | Article) -> str:
    """The same for one product under any category's path, with or without a canonical URL."""
    path, _, query = bare_identity(item.url or "").partition("?")
    *folders, last = path.split("/")[1:] or [""]
    place = [*filter(_DIGITS.search, folders), last, query]
    if isinstance(item, Article):
        return " ".join([*place, squash(item.headline or "")])
    return " ".join([*place, squash(item.name or ""), str(item.price), urls.split(item.image).path])


def is_identifying(parameter: str) -> bool:
    """Whether a query parameter names a product or a category."""
    return bool(_IDENTIFYING.search(parameter))


def digest(texts: list[str]) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16]
