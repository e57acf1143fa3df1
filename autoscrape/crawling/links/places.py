"""What in a product's URL names the product, and what only the way to it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container

from autoscrape.crawling.records.tables import KeySet
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_meaning import (
    is_identifying,
    is_language,
    is_rearranging,
    page_number,
)
from autoscrape.extraction.text.url_parameters import is_referral, without_parameters
from autoscrape.urls.page_key import PageKey

_DIGIT = re.compile(r"\d")
_OF_MANY = re.compile(r"^\w+\.(?:php|cgi|do|jsp|cfm)$|=[a-z_/.]*$")  # a script or a route
_RANDOM = re.compile(r"(?=.*\d)[^-_]{6,}|[\da-f-]{32,}|[a-f]{6,}|(?:[a-z]*[A-Z]){2}\w{4,}")


def _may_be_token(name: str, value: str) -> bool:
    return bool(_RANDOM.fullmatch(value)) and not (is_identifying(name) and value.isdigit())


def without_tokens(url: str) -> PageKey:
    """Leave out what may change on every visit. It may as well be an id, so this is only a hint."""
    key = PageKey.of(without_parameters(url, _may_be_token))
    host, *steps = key.address.split("/")
    return PageKey(
        "/".join([host, *(s for s in steps if not _RANDOM.fullmatch(s))]) + f"?{key.query}"
    )


def card_keys(cards: list[str], idle: KeySet[str]) -> list[PageKey]:
    """Where the rest tells a page's cards apart, other parameters only say what was clicked.

    Their names are noted in `idle`, since a lone card cannot show which of its parts is a token.
    """
    whole = list(map(PageKey.of, cards))
    if len(set(whole)) <= 1:
        return [key_without_tokens(url, idle) for url in cards]
    for plainer in (PageKey.of_ids, lambda url: PageKey.of(without_parameters(url, _may_be_token))):
        if len(set(keys := list(map(plainer, cards)))) == len(set(whole)):
            for name in urls.query_of(whole[0].url).keys() - urls.query_of(keys[0].url):
                idle.add(name)
            return keys
    return whole


def key_without_tokens(url: str, idle: Container[str]) -> PageKey:
    """Leave out the tokens that the site's cards have shown to name nothing."""
    return PageKey.of(without_parameters(url, lambda n, v: _may_be_token(n, v) and n in idle))


def parts_of(key: PageKey) -> list[str]:
    """Return the last step of its path, the steps with a number, and its parameters."""
    *folders, last = key.address.split("/")[1:] or [""]
    return [*filter(None, [last, *filter(_DIGIT.search, folders), *key.query.split("&")])]


def marks(keys: list[PageKey]) -> list[list[str]]:
    """Return for each of a page's cards the parts of its address that no other card there has."""
    naming = {key: [p for p in parts_of(key) if not _OF_MANY.search(p)] for key in keys}
    if len(naming) == 1:  # With nothing to compare, the last id or the path's end must do.
        return [naming[key][-1:] if key.query else naming[key][:1] for key in keys]
    uses = Counter(part for parts in naming.values() for part in {*parts})
    return [[part for part in naming[key] if uses[part] == 1] for key in keys]


def steady(url: str, key: PageKey) -> str:
    """Drop the parameters that `key` lacks and that may differ on the next crawl."""
    needed = urls.query_of(key.url)

    def is_passing(name: str, value: str) -> bool:
        is_arranging = is_rearranging(name) and not is_language(name)
        is_noise = is_referral(name) or _RANDOM.fullmatch(value) or page_number(f"?{name}={value}")
        return name not in needed and not is_identifying(name) and bool(is_arranging or is_noise)

    return without_parameters(url, is_passing)


def place_of(key: PageKey) -> str:
    """Return what holds under any category or language: a path's numbers and end, and its query."""
    return " ".join(part for part in parts_of(key) if not is_language(part.partition("=")[0]))


def repeats(url: str, product: str) -> bool:
    """Tell whether the URL holds what names the product in another: its ids, or its path's end."""
    steps, query = urls.split(product).path.strip("/").split("/"), urls.query_of(product)
    names = {value for name, value in query.items() if _DIGIT.search(value)} or {
        *steps[-1:],
        *query.values(),
    }
    return names <= {*urls.split(url).path.split("/"), *urls.query_of(url).values()}
