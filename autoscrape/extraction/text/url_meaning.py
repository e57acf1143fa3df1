"""What a URL's words say that it does."""

from __future__ import annotations

import re

from autoscrape.extraction.text.url_identity import url_identity
from autoscrape.extraction.text.vocabulary import any_of

_ACTIONS = any_of("urls", "actions")
_ACTION_PATH = re.compile(rf"/{_ACTIONS}(?:[-_]?add)?(?:\.\w+)?(?:[/;]|$)", re.I)
_CATALOGUE = re.compile(rf"/{any_of('urls', 'catalogue folders')}/[^/]+", re.I)
_ACTION_QUERY = re.compile(
    rf"(?:^|&)(?:{any_of('urls', 'adding parameters')}=|{any_of('urls', 'routing parameters')}="
    rf"(?:\w+(?:/|%2f))?(?:{_ACTIONS}|{any_of('urls', 'routed actions')})\b)",
    re.I,
)
_PAGE_NUMBER = re.compile(
    rf"[?&;/_,-]{any_of('urls', 'page parameters')}[=/_-]?(\d{{1,5}})(?!\d)", re.I
)


def is_action(url: str) -> bool:
    """Whether the link leads to a cart, a login, a wishlist or a comparison."""
    address, _, query = url.partition("?")
    path = "/" + (address.partition("//")[2].partition("/")[2] if "//" in address[:8] else address)
    if _ACTION_PATH.search(path) and _ACTION_PATH.search(_CATALOGUE.sub("/-", path)):
        return True
    return bool(query and _ACTION_QUERY.search(query))


def page_number(url: str | None) -> int | None:
    """Only in a list's URL is it sure to be one: `/p/3` may as well be a product."""
    numbers = _PAGE_NUMBER.findall(url or "")
    return int(numbers[-1]) if numbers else None


def list_identity(url: str) -> str:
    """What all the pages of one list share."""
    unnumbered = _PAGE_NUMBER.sub(lambda number: "?" * number[0].startswith("?"), url)
    return url_identity(unnumbered)
